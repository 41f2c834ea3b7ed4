// Puts a prompt together: the entries that the seat's native chat has not seen, the record, the plan, and the task.

import { fenced, part, quote } from "../../base/text.ts";
import type { Memory, Told } from "../../session/chat-memory.ts";
import { amendmentAtHand } from "../../transcript/amendments.ts";
import type { Entry } from "../../transcript/entry.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import type { Choice, Session } from "../../transcript/session.ts";
import { openFindings } from "../../transcript/standing.ts";
import { overlapPart } from "../overlap.ts";
import { refusedReply } from "../planning/lead.ts";
import { planPart, sinceReviewPart } from "../planning/prompt-plan.ts";
import { reachPart } from "./access.ts";
import { fillTemplate, type PromptRequest, renderTask, taskText } from "./instructions.ts";
import { paragraphs } from "./messages.ts";
import { attachmentsText, isShownToSeat, renderEntries } from "./prompt-log.ts";
import {
  conflictsPart,
  decisionsPart,
  findingsPart,
  listedIn,
  questionsPart,
  rolePart,
  rulingsPart,
} from "./prompt-record.ts";

/**
 * Starts every prompt. Without it, Claude Code would run a prompt that begins with `/` as a command. `bf adopt` also
 * uses it to leave the council's own chats out of its list.
 */
export const PROMPT_PREFIX = "[Botference council]";

/** In characters. */
const ROOM = {
  /** The whole prompt. Codex refuses more than 1,048,576. */
  prompt: 1_040_000,
  /** Kept free for the headings of the entries that are always sent. */
  headings: 2000,
  /** The entries since a resumed chat's last turn. */
  unseen: 400_000,
  /** The entries that a new chat is briefed with. */
  briefing: 200_000,
  /** The last few turns before a chat summary, which a new chat is sent along with the summary. */
  beforeSummary: 24_000,
  /** The session's first question is always sent, if it is no longer than this. */
  firstMessage: 8000,
};

interface Prompt {
  text: string;
  /** What the native chat will know once it has this prompt. */
  told: Told;
  /** Whether a new chat, started from a summary, would need much less context than this turn does. */
  shrinkable: boolean;
}

/**
 * Everything that a native chat needs for this task and does not have yet. `memory` is what the chat knows: without it,
 * the chat is new, and is briefed on the whole session. `hidden` are entries that it must not see yet.
 */
export function composePrompt(request: PromptRequest, hidden: readonly Entry[], memory: Memory | undefined): Prompt {
  const { context, session, seat, task, overlaps = [], replaced = "" } = request;
  const wording = taskText(request);
  const header = `${PROMPT_PREFIX} You are @${seat}. Task: ${wording.name}.`;
  const reach = reachPart(context);
  if (task.kind === "inspect") {
    // A second request, for a clearer verdict, goes to the chat that has the material already.
    const hasMaterial = task.first && memory?.entries.includes(task.first.id);
    const text = paragraphs([
      header,
      request.aboutFolder,
      !hasMaterial && paragraphs([request.inspectionMaterial, replaced]),
      reach,
      rolePart(session, seat),
      part("Your task", renderTask(request, wording)),
    ]);
    return { text, told: { entries: [] }, shrinkable: false };
  }
  const review = task.kind === "footer" ? task.review : undefined;
  const cold = task.kind === "review" ? task.cold : review?.cold === true;
  const planning = task.kind === "write" || task.kind === "review";
  const withFindings = planning || !memory;
  const withRulings = withFindings || session.conflicts.length > 0;

  const hiddenIds = new Set(hidden.map(({ id }) => id));
  const seen = new Set([...(memory?.entries ?? []), ...hiddenIds]);
  const retried = session.work?.thread.kind === "retry" ? session.work.thread : undefined;
  const isForSeat = (entry: Entry) => {
    if (entry.kind === "precedent") return request.withPrecedent;
    return cold ? entry === review || entry === retried || hasTrait(entry, "asks") : isShownToSeat(entry, seat);
  };
  const unseen = session.entries.filter((entry) => !seen.has(entry.id) && isForSeat(entry));
  const known = { hidden: hiddenIds, seen, listed: memory?.listed ?? [] };
  const findings = withFindings && !cold ? openFindings(session).filter(({ raised }) => !hiddenIds.has(raised.id)) : [];
  // An edit block that did not match shows that the lead misremembers the text, so it is sent the whole plan again.
  const editsFailed = task.kind === "write" && refusedReply(session.work)?.misses !== undefined;
  const plan = planPart(session, editsFailed ? undefined : memory?.plan);
  const problems = task.kind === "write" ? session.plan?.problems?.join("\n") : undefined;
  const amendment = planning ? amendmentAtHand(session) : undefined;

  const before = [
    header,
    !memory && fillTemplate(request, "council"),
    request.aboutFolder,
    memory?.unfinished && "Your last turn was cut off, and nothing of it was recorded. Do the task below in full.",
  ];
  const after = [
    context.parts.precedentPrompt(session, unseen, cold),
    withRulings && rulingsPart(session, { waivers: !cold }),
    (withRulings || !known.listed.includes(replaced)) && replaced,
    !cold && decisionsPart(session, known),
    conflictsPart(cold ? { ...session, conflicts: session.conflicts.filter(isAmongRulings) } : session),
    findingsPart(findings, seen),
    !cold && questionsPart(session, known),
    !cold && overlapPart(overlaps, known.listed),
    plan,
    task.kind === "review" && !cold && !memory && !amendment && sinceReviewPart(session, seat),
    planning && amendment && context.parts.amendmentPrompt(session, amendment, task.kind, memory?.plan),
    problems && part("Errors that `bf check` found in the plan (mend them)", quote(problems)),
    task.kind === "review" && !cold && !plan && "The plan's text is the same as when you last saw it.",
    !known.listed.includes(reach) && reach,
    rolePart(session, seat),
    part(
      "Your task",
      amendment ? fillTemplate(request, task.kind === "write" ? "amend" : "amend-review") : "",
      renderTask(request, wording),
    ),
  ];

  const summary = memory ? undefined : unseen.findLast((entry) => entry.kind === "handoff" && entry.for === seat);
  const pinned = alwaysSent(unseen, session, summary, review);
  const pinnedTexts = [...pinned].map((entry) => fenced(entry.body) + attachmentsText(entry, session));
  const taken = paragraphs([...before, ...after, ...pinnedTexts]).length;
  const wanted = memory ? ROOM.unseen : briefingRoom(summary, unseen);
  const room = Math.min(wanted, ROOM.prompt - taken - ROOM.headings);
  const talk = renderEntries(unseen, { session, seat, pinned, room, listed: { findings, rulings: withRulings } });

  const heading = memory ? "Since your last turn" : "The session so far";
  return {
    text: paragraphs([...before, part(heading, talk), ...after]),
    told: {
      entries: unseen.map(({ id }) => id),
      plan: session.plan?.plan,
      listed: cold ? [] : [...listedIn(session, known), ...overlaps, reach, replaced].filter(Boolean),
    },
    shrinkable: memory !== undefined || talk.length - taken > ROOM.beforeSummary,
  };
}

function isAmongRulings(choices: Choice[]): boolean {
  return choices.every(({ kind }) => kind === "ruling");
}

/**
 * The entries that are sent whole, however little room there is: the message that the seat is answering, the summary of
 * an adopted chat, the session's first question, and `more`.
 */
function alwaysSent(unseen: Entry[], session: Session, ...more: (Entry | undefined)[]): Set<Entry> {
  const first = session.entries.find((entry) => hasTrait(entry, "asks"));
  const adopted = unseen.find((entry) => entry.kind === "handoff" && entry.reason === "adopt");
  const wanted = [session.work?.opening, adopted, first && first.body.length <= ROOM.firstMessage && first, ...more];
  return new Set(unseen.filter((entry) => wanted.includes(entry)));
}

/**
 * How many characters of entries a new chat is sent. A `summary` stands in for all but the last few turns before it.
 */
function briefingRoom(summary: Entry | undefined, entries: Entry[]): number {
  if (!summary) return ROOM.briefing;
  let room = ROOM.beforeSummary;
  for (const { body } of entries.slice(entries.indexOf(summary) + 1)) {
    // An estimate of the entry once it has its heading and is quoted.
    room += body.length * 1.1 + 100;
    if (room >= ROOM.briefing) return ROOM.briefing;
  }
  return room;
}
