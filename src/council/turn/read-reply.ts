// Makes a log entry of a seat's reply. `readReply` reads what every kind of turn can say: a status, a vote, decisions
// and questions. A plan or an edit of it, a review and an inspection have readers of their own.

import type { Message } from "../../agents/agent.ts";
import { bf } from "../../base/hints.ts";
import { nonEmpty } from "../../base/lists.ts";
import { listOf, oneLine } from "../../base/text.ts";
import { type Context, notify } from "../../session/context.ts";
import type { Assignment } from "../../session/step.ts";
import { type Content, USER, type Usage } from "../../transcript/entry.ts";
import type { Footer } from "../../transcript/footer.ts";
import { sourceOf } from "../../transcript/precedent.ts";
import { readProse } from "../../transcript/prose.ts";
import { agentMark } from "../../transcript/seating.ts";
import type { Session } from "../../transcript/session.ts";
import { byLabel, openQuestions } from "../../transcript/standing.ts";
import { leadInTalk } from "../planning/lead.ts";
import { splitProposal } from "../planning/read-edits.ts";
import { reviewEntry } from "../planning/read-review.ts";
import { readWriting } from "../planning/read-writing.ts";
import { namesOf } from "../seats/attendance.ts";
import { type ReplyPart, raisesFindings, readMessages, type SeatReply, wordsToStore } from "./messages.ts";

/**
 * `session` is the log as it was when the prompt was made. A label in the reply, such as F2, then means what it meant
 * to the seat, even if a sync has since brought another F2. A reply that 0.1 spooled has a `text`, and no `messages`.
 */
export async function readReply(
  context: Context,
  session: Session,
  { seat, task }: Omit<Assignment, "hidden">,
  reply: { messages?: Message[]; text?: string; usage?: Usage },
): Promise<Content> {
  const read = readMessages(reply.messages ?? [{ text: reply.text ?? "" }], task.kind);
  const plan = task.kind === "write" || task.kind === "inspect" ? undefined : session.plan?.body;
  const { parts, proposal } = plan ? splitProposal(read.parts, plan) : { parts: read.parts, proposal: undefined };
  const isReview = raisesFindings(task.kind);
  const words = wordsToStore(isReview ? parts : [...parts, responsesAsWords(read.footer)]);
  const { body, earlier = "" } = words;
  const footer = isReview ? read.footer : withoutDoubtfulAgreement(context, seat, read);
  const seats = namesOf(session.seats);
  const { next, writer } = footer ?? (task.kind !== "write" && !isReview ? readProse(body, seats, seat) : {});
  const isTalking = task.kind === "answer" || task.kind === "debate";
  const isLeadsEdit = isTalking && proposal !== undefined && seat === leadInTalk(session);
  // What a seat would decide before it has read the others is only its position.
  const isBlind = task.kind === "answer" ? task.blind && !isLeadsEdit : task.kind === "caucus" && task.round === 0;
  const positions = isBlind ? footer?.decisions?.map(({ replaces: _, ...position }) => position) : undefined;
  const askedByTool = reply.messages?.flatMap(({ text, isQuestion }) => (isQuestion ? oneLine(text, 2000) : []));
  const said = {
    status: footer?.status,
    next: next === "all" ? seats.find((name) => name !== seat) : [...seats, USER].find((name) => name === next),
    writer: seats.find((name) => name === writer),
    summary: footer?.summary,
    ...readRecord(context, session, seat, { ...footer, ...(isBlind && { decisions: undefined }) }, askedByTool),
    usage: reply.usage,
    agent: agentMark(session, seat),
    ...words,
    proposal,
  };
  if (task.kind === "write" || isLeadsEdit) return readWriting(context, session, said, { ...read, footer });
  const tokens = visibleTokens(earlier + body);

  switch (task.kind) {
    case "answer":
    case "debate":
      return { kind: "reply", tokens, positions, ...said };
    case "caucus":
      return { kind: "reply", round: task.round, tokens, positions, ...said };
    case "outcome":
    case "verdict":
      return { kind: task.kind, ...said };
    case "inspect": {
      const verdict = await context.parts.readInspection(session, task, read);
      if (verdict.doubt) {
        const outcome = task.first ? "What is in doubt does not count as done." : "Asking again.";
        notify(context, `The verdict of @${seat} is unclear: ${verdict.doubt}. ${outcome}`);
      }
      // An inspection is about the code, so any vote, decision or question in its footer is left out.
      const { status, summary, usage, agent } = said;
      const inspection = { kind: "inspection" as const, status, summary, usage, agent, ...words, ...verdict };
      return context.parts.withoutStrayFiles(context, inspection);
    }
    case "footer":
    case "review":
      return reviewEntry(context, session, { seat, task }, said, read);
  }
}

/** A review with an unclear footer is asked again. No other turn is, so there an unclear "converged" is "continuing". */
function withoutDoubtfulAgreement(context: Context, seat: string, { footer, faults }: SeatReply): Footer | undefined {
  const fault = faults.find(({ words, slight }) => words && !slight);
  if (!fault) return footer;
  notify(context, `The reply of @${seat} was read only in part: ${fault.problem}. The log has its words.`);
  return footer?.status === "converged" ? { ...footer, status: "continuing" } : footer;
}

/** Only `readWriting` records answers to findings. In talk or a caucus they stay as words, and the findings still wait. */
function responsesAsWords(footer: Footer | undefined): ReplyPart {
  const lines = (footer?.responses ?? []).flatMap(({ finding, why }) => (why ? `- On ${finding}: ${why}` : []));
  return { text: lines.join("\n"), isEarlier: false };
}

/** An estimate at four bytes a token: the CLIs' own counts include reasoning and tool calls. */
function visibleTokens(body: string): number {
  return Math.ceil(Buffer.byteLength(body) / 4);
}

type Recorded = Pick<Content<"reply">, "decisions" | "questions" | "recommended" | "answered">;

/**
 * The decisions and questions in a footer, as the entry stores them. A label such as D1 is stored as the ref of what it
 * names, since another clone may have given out D1 too.
 */
export function readRecord(
  context: Context,
  session: Session,
  seat: string,
  footer: Partial<Footer> | undefined,
  askedByTool: string[] = [],
): Recorded {
  const decisions = footer?.decisions?.map(({ replaces = [], ...decision }) => {
    const refs = replaces.flatMap((label) => refToReplace(context, session, seat, label, decision.choice) ?? []);
    return refs.length > 0 ? { ...decision, replaces: refs } : decision;
  });
  const named = (footer?.answered ?? []).flatMap((label) => byLabel(openQuestions(session), label) ?? []);
  const own = named.filter(({ askers }) => askers.includes(seat));
  const others = named.filter((question) => !own.includes(question)).map(({ label }) => label);
  if (others.length > 0) notify(context, `@${seat} did not ask ${listOf(others)}, and so cannot close it.`);
  const asked = footer?.questions ?? [];
  return {
    decisions,
    questions: nonEmpty([...new Set([...askedByTool, ...asked.map(({ question }) => question)])]),
    recommended: nonEmpty(asked.flatMap(({ question, recommended: answer }) => (answer ? { question, answer } : []))),
    answered: nonEmpty(own.map(({ ref }) => ref)),
  };
}

/** The ref of what `seat` would replace with `choice`. The user is told unless that is one of the council's decisions. */
function refToReplace(context: Context, session: Session, seat: string, label: string, choice: string) {
  const words = oneLine(choice, 200);
  const precedent = byLabel(session.precedents, label);
  if (precedent) {
    const what = `${precedent.label}, ${sourceOf(precedent)}, with "${words}"`;
    notify(context, `@${seat} goes against ${what}. The old one stands until this plan is merged.`);
    return precedent.ref;
  }
  const old = byLabel([...session.decisions, ...session.rulings], label);
  if (!old) notify(context, `@${seat} would replace "${oneLine(label, 60)}", which names no decision.`);
  if (old?.kind === "ruling") {
    const wish = `@${seat} would replace your ruling ${old.label} with "${words}"`;
    notify(context, `${wish}. Only you can, with ${bf(`decide --replaces ${old.label}`)}.`);
  }
  return old?.ref;
}
