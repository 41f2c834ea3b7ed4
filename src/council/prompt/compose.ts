import { fenced, part, quote } from "../../base/text.ts";
import type { Memory, Told } from "../../session/chat-memory.ts";
import { amendmentAtHand } from "../../transcript/amendments.ts";
import type { Entry } from "../../transcript/entry.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import type { Choice, Session } from "../../transcript/session.ts";
import { openFindings } from "../../transcript/standing.ts";
import { problemsIn } from "../floor/planning.ts";
import { reachPart } from "../turn/access.ts";
import type { Asking } from "./asking.ts";
import { instructions, taskName, template } from "./instructions.ts";
import { planPart, sinceReviewPart } from "./plan.ts";
import { unheardPrecedent } from "./precedent.ts";
import { conflictsPart, decisionsPart, findingsPart, questionsPart, rulingsPart } from "./record.ts";
import { refusedReply } from "./retry.ts";
import { rolePart } from "./role.ts";
import { attached, concerns, tell } from "./talk.ts";

/** Starts every prompt: Claude Code would run a leading `/`, and `bf adopt` tells its own chats apart by it. */
export const MARK = "[Botference council]";

/** In characters. Codex refuses a prompt of more than 1,048,576. */
const ROOM = { prompt: 1_040_000, unseen: 400_000, briefing: 200_000, afterHandoff: 24_000, firstMessage: 8000 };

export interface Prompt {
  text: string;
  told: Told;
  /** Whether a handoff would make the next attempt's context much smaller than this one's. */
  shrinkable: boolean;
}

/** Everything that a native chat needs for this task and does not have. Without `memory`, that is a briefing. */
export function composePrompt(asking: Asking, hidden: readonly Entry[], memory: Memory | undefined): Prompt {
  const { session, seat, task } = asking;
  const header = `${MARK} You are @${seat}. Task: ${taskName(asking)}.`;
  if (task.kind === "inspect") {
    const knows = task.first && memory?.entries.includes(task.first.id);
    const parts = [
      header,
      !knows && asking.dossier,
      reachPart(asking.context),
      rolePart(session, seat),
      part("Your task", instructions(asking)),
    ];
    return { text: parts.filter(Boolean).join("\n\n"), told: { entries: [] }, shrinkable: false };
  }
  const review = task.kind === "footer" ? task.review : undefined;
  const cold = task.kind === "review" ? task.cold : review?.cold === true;
  const planning = task.kind === "write" || task.kind === "review";
  const standing = planning || !memory;
  const withRulings = standing || session.conflicts.length > 0;

  const seen = new Set([...(memory?.entries ?? []), ...hidden.map(({ id }) => id)]);
  const retried = session.work?.thread.kind === "retry" ? session.work.thread : undefined;
  const isForSeat = (entry: Entry) => {
    if (entry.kind === "precedent") return asking.context.reach.precedent !== false;
    return cold ? entry === review || entry === retried || hasTrait(entry, "asks") : concerns(entry, seat);
  };
  const unseen = session.entries.filter((entry) => !seen.has(entry.id) && isForSeat(entry));
  const hiddenIds = new Set(hidden.map(({ id }) => id));
  const findings = standing && !cold ? openFindings(session).filter(({ raised }) => !hiddenIds.has(raised.id)) : [];
  // Edits that miss show that the lead's idea of the text is wrong.
  const missed = task.kind === "write" && refusedReply(session)?.misses !== undefined;
  const plan = planPart(session, missed ? undefined : memory?.plan);
  const problems = task.kind === "write" ? problemsIn(session) : [];
  const amendment = planning ? amendmentAtHand(session) : undefined;

  const before = [
    header,
    !memory && template(asking, "council"),
    memory?.unfinished && "Your last turn was cut off, and nothing of it was recorded. Do the task below in full.",
  ];
  const after = [
    unheardPrecedent(session, unseen, cold),
    withRulings && rulingsPart(session, { waivers: !cold }),
    // A sync can change the labels, and a seat never knows those of its own last turn. So these go with every turn.
    !cold && decisionsPart(session, hiddenIds, seen),
    conflictsPart(cold ? { ...session, conflicts: session.conflicts.filter(isAmongRulings) } : session),
    findingsPart(findings, seen),
    !cold && questionsPart(session, hiddenIds),
    plan,
    task.kind === "review" && !cold && !memory && !amendment && sinceReviewPart(session, seat),
    planning && amendment && asking.context.parts.amendmentPrompt(session, amendment, task.kind, memory?.plan),
    problems.length > 0 && part("Errors that `bf check` found in the plan (mend them)", quote(problems.join("\n"))),
    task.kind === "review" && !cold && !plan && "The plan's text is the same as when you last saw it.",
    reachPart(asking.context),
    rolePart(session, seat),
    part(
      "Your task",
      amendment ? template(asking, task.kind === "write" ? "amend" : "amend-review") : "",
      instructions(asking),
    ),
  ];

  const handoff = memory ? undefined : unseen.findLast((entry) => entry.kind === "handoff" && entry.for === seat);
  const pinned = pinnedAmong(unseen, session, handoff, review);
  const taken = [
    ...before,
    ...after,
    ...[...pinned].map((entry) => fenced(entry.body) + attached(entry, session)),
  ].join("\n\n").length;
  const wanted = memory ? ROOM.unseen : roomAfter(handoff, unseen);
  const room = Math.min(wanted, ROOM.prompt - taken - 2000);
  const talk = tell(unseen, { session, seat, pinned, room, listed: { findings, rulings: withRulings } });

  const heading = memory ? "Since your last turn" : "The session so far";
  return {
    text: [...before, part(heading, talk), ...after].filter(Boolean).join("\n\n"),
    told: { entries: unseen.map(({ id }) => id), plan: session.plan?.plan },
    shrinkable: memory !== undefined || talk.length - taken > ROOM.afterHandoff,
  };
}

function isAmongRulings(choices: Choice[]): boolean {
  return choices.every(({ kind }) => kind === "ruling");
}

/** What the seat is answering, the handoffs that stand in for older talk, and the question that began it all. */
function pinnedAmong(unseen: Entry[], session: Session, ...more: (Entry | undefined)[]): Set<Entry> {
  const first = session.entries.find((entry) => hasTrait(entry, "asks"));
  const adopted = unseen.find((entry) => entry.kind === "handoff" && entry.reason === "adopt");
  const wanted = [session.work?.opening, adopted, first && first.body.length <= ROOM.firstMessage && first, ...more];
  return new Set(unseen.filter((entry) => wanted.includes(entry)));
}

/** A handoff replaces the talk before it, apart from the last few turns. */
function roomAfter(handoff: Entry | undefined, entries: Entry[]): number {
  if (!handoff) return ROOM.briefing;
  let room = ROOM.afterHandoff;
  for (const { body } of entries.slice(entries.indexOf(handoff) + 1)) {
    room += body.length * 1.1 + 100;
    if (room >= ROOM.briefing) return ROOM.briefing;
  }
  return room;
}
