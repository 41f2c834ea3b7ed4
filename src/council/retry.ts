// `bf retry`: asks a seat again. Nothing is written until the new answer is in hand, so a retry that fails changes
// nothing.

import { BfError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { plural } from "../base/text.ts";
import { rescueText } from "../git/local.ts";
import { type Context, notify } from "../session/context.ts";
import type { Ended, Pause } from "../session/events.ts";
import type { Journal } from "../session/journal/journal.ts";
import { openJournal } from "../session/journal/open.ts";
import { refreshCheckpointCopy, settlePlan } from "../session/journal/plan-files.ts";
import { stamp } from "../session/journal/stamp.ts";
import type { Assignment } from "../session/step.ts";
import { beginWithholding, withholdAtOnce } from "../session/withhold/withhold.ts";
import type { Content, Entry } from "../transcript/entry.ts";
import { hasTrait } from "../transcript/kinds.ts";
import { wordsNotHere } from "../transcript/record.ts";
import { replay, replayWith } from "../transcript/replay.ts";
import type { Session, Spoken, Work } from "../transcript/session.ts";
import { isIncomplete, standingRulings } from "../transcript/standing.ts";
import { convene } from "./loop.ts";
import { checkMessageSize } from "./message-size.ts";
import { nextStep } from "./next-step.ts";
import { agentOf, seatNamed, takeAttendance } from "./seats/attendance.ts";
import { withReplacements } from "./seats/replacements.ts";
import { carryReach } from "./turn/access.ts";
import { readReply } from "./turn/read-reply.ts";
import { speak } from "./turn/speak.ts";

interface RetryRequest {
  /** As typed. With none, the seat that spoke last. */
  seat?: string;
  note?: string;
}

export async function retry(context: Context, request: RetryRequest): Promise<Ended> {
  checkMessageSize(request.note ?? "");
  const journal = await openJournal(context);
  return convene(journal, () => askAgain(journal, request));
}

/** Returns the pause if the turn fails. Otherwise it returns undefined, and the loop goes on from the new answer. */
async function askAgain(journal: Journal, { seat: typed, note = "" }: RetryRequest): Promise<Pause | undefined> {
  const { context, session } = journal;
  const { work, answer, assignment } = lastAnswer(session, typed);
  if (work.opening.abridged) throw wordsNotHere(`What turn ${answer.seq} answered`);
  const { seat } = assignment;
  agentOf(context, seatNamed(session.seats, seat));
  const discarded = [answer, ...entriesBuiltOn(session, work, answer)];
  checkPlanCanGoBack(session, discarded);

  const { absent } = takeAttendance(context, session.seats);
  const discards = discarded.map(({ id }) => id);
  const content: Content = { kind: "retry", continues: work.opening.id, seat, discards, absent, body: note };
  const entry = await stamp(context, content, session.nextSeq);
  const without = replayWith(session, [entry]);
  const hidden = [...assignment.hidden, ...work.turns.slice(work.turns.indexOf(answer))];
  carryReach(journal);
  beginWithholding(journal);
  const outcome = await speak(journal, {
    ...assignment,
    session: without,
    hidden,
    thread: entry.id,
    async read(messages, usage) {
      const reply = await readReply(context, without, assignment, { messages, usage });
      if (isIncomplete(reply) && !isIncomplete(answer)) throw noPlanAgain(journal, entry, seat, reply.body);
      await journal.keep(entry, { id: entry.id, at: entry.at });
      return reply;
    },
  });
  if ("failure" in outcome) {
    if (outcome.failure.kind === "interrupted") return { reason: "interrupted", retry: seat };
    const failures = withReplacements(context, session, [{ ...outcome.failure, seat }]);
    return { reason: "failed", failures, retry: seat };
  }
  const more = discards.length > 1 ? `, and ${plural(discards.length - 1, "entry", "entries")} that built on it` : "";
  notify(context, `Discarded turn ${answer.seq}${more}. ${bf("undo")} goes back to that.`);
  for (const { label, question } of standingRulings(session)) {
    if (!question || journal.session.questions.some(({ ref }) => ref === question.ref)) continue;
    const restate = bf(`decide --replaces ${label} "…"`);
    notify(
      context,
      `${label} stands, but the question that it answers will not be published. If it needs that, use ${restate}.`,
    );
  }
  await journal.flush();
  await settlePlan(journal);
  await refreshCheckpointCopy(journal);
  await withholdAtOnce(journal, "retry");
  return undefined;
}

/** The seat's last turn in the work that has the floor, and what it was asked then. */
function lastAnswer(session: Session, typed?: string): { work: Work; answer: Spoken; assignment: Assignment } {
  const { work, entries } = session;
  if (hasTrait(work?.opening, "building")) {
    throw new BfError("nothing-to-retry", "The last answer was about the code, which may have changed since.", {
      hint: `Run ${bf("verify")} again.`,
    });
  }
  const seat = typed === undefined ? undefined : seatNamed(session.seats, typed).name;
  const last = work?.turns.findLast(({ by }) => seat === undefined || by === seat);
  // A review and the footer that was asked for after it are one answer.
  const answer = work?.turns.find(({ id }) => last?.kind === "review" && id === last.amends) ?? last;
  const step = answer && nextStep(replay(entries.slice(0, entries.indexOf(answer))));
  // Replay the log up to the answer, to learn what its task was. If the answer came from an earlier retry, `nextStep`
  // may name another seat at that point. The seat is then simply asked to answer the message.
  const assignment =
    (step?.kind === "turns" && step.turns.find((turn) => turn.seat === answer?.by)) ||
    (answer && asDirectAnswer(answer));
  if (work && answer && assignment) return { work, answer, assignment };
  const who = seat ? `@${seat} has` : "The seats have";
  throw new BfError("nothing-to-retry", `${who} no answer in the latest piece of work to ask for again.`, {
    hint: `${bf("continue")} takes up a turn that failed. ${bf("undo")} and ${bf("fork")} go further back.`,
  });
}

function asDirectAnswer({ kind, by }: Spoken): Assignment | undefined {
  return kind === "reply" ? { seat: by, task: { kind: "answer", blind: false }, hidden: [] } : undefined;
}

/**
 * The entries that must be discarded along with `answer`: later chat summaries and checkpoints, the same seat's later
 * turns, and the later steps of a caucus or a plan, such as the revision that a review led to. Other seats' turns in
 * the same step stay, and so do their turns in a debate.
 */
function entriesBuiltOn({ entries }: Session, work: Work, answer: Spoken): Entry[] {
  const turns = work.turns.slice(work.turns.indexOf(answer) + 1);
  const roundOf = (turn: Spoken) => (turn.kind === "reply" ? turn.round : undefined);
  const isLaterStep = (turn: Spoken) => turn.kind !== answer.kind || roundOf(turn) !== roundOf(answer);
  const nextAt = work.opening.kind === "message" ? -1 : turns.findIndex(isLaterStep);
  const following = new Set<Entry>(turns.filter(({ by }, at) => by === answer.by || (nextAt >= 0 && at >= nextAt)));
  return entries
    .slice(entries.indexOf(answer) + 1)
    .filter((entry) => following.has(entry) || entry.kind === "handoff" || entry.kind === "checkpoint");
}

function checkPlanCanGoBack({ plans }: Session, discarded: Entry[]): void {
  const first = plans.findIndex((version) => discarded.includes(version));
  if (first < 0 || plans.slice(first).every((version) => discarded.includes(version))) return;
  const message = "The plan has been edited since that answer, and a retry would lose the edit.";
  const hint = `Have the lead revise it with ${bf("draft")}, or take the edit back with ${bf("undo")}. Nothing was changed.`;
  throw new BfError("plan-edited-since", message, { hint });
}

/**
 * The error for a retry that brought no usable plan. The reply gets no entry, so this moves it from the spool to a file
 * that the user can read.
 */
function noPlanAgain({ spool }: Journal, { id: thread }: Entry, seat: string, reply: string): BfError {
  const path = rescueText(`${seat}-${thread}.md`, reply);
  for (const { id, item } of spool.items()) {
    if (path && "unread" in item && item.unread.thread === thread) spool.remove(id);
  }
  const message = `@${seat} sent nothing that could be taken as the plan, so its earlier answer stands.`;
  const hint = `Try ${bf(`retry @${seat}`)} again.${path ? ` Its reply is in ${path}.` : ""}`;
  return new BfError("no-plan", message, { hint });
}
