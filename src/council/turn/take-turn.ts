import { notify } from "../../session/context.ts";
import type { SeatFailure } from "../../session/events.ts";
import type { Journal } from "../../session/journal/journal.ts";
import type { Assignment } from "../../session/step.ts";
import type { Session } from "../../transcript/session.ts";
import { relay, summaryWriters } from "../chats/relay.ts";
import { seatNamed } from "../seats/attendance.ts";
import { readReply } from "./read-reply.ts";
import { speak } from "./speak.ts";

/** Takes a step's turns at once, all from the same state of the log. If one seat fails, the others still finish. */
export async function takeTurns(journal: Journal, turns: Assignment[]): Promise<SeatFailure[]> {
  const { session } = journal;
  const results = await Promise.allSettled(turns.map((turn) => takeTurn(journal, session, turn, turns.length === 1)));
  return results.flatMap((result) => {
    if (result.status === "rejected") throw result.reason;
    return result.value ?? [];
  });
}

async function takeTurn(
  journal: Journal,
  start: Session,
  assignment: Assignment,
  alone: boolean,
): Promise<SeatFailure | undefined> {
  const { context } = journal;
  const thread = start.work?.thread.id;
  const { task } = assignment;
  const inspectionMaterial =
    task.kind === "inspect" ? await context.parts.inspectionPrompt(context, start, task.opening) : undefined;
  const attempt = (session: Session, hidden: Assignment["hidden"]) =>
    speak(journal, {
      ...assignment,
      session,
      hidden,
      inspectionMaterial,
      thread,
      read: (messages, usage) => readReply(context, session, assignment, { messages, usage }),
    });

  let outcome = await attempt(start, assignment.hidden);
  const separateChat = "separateChat" in assignment.task && assignment.task.separateChat;
  if ("failure" in outcome && outcome.failure.kind === "context-overflow" && outcome.shrinkable && !separateChat) {
    const seat = seatNamed(start.seats, assignment.seat);
    notify(context, `@${seat.name} ran out of context. Relaying it to a fresh chat.`);
    // Also hides what other seats have answered in this same step.
    const hiddenNow = () => [
      ...assignment.hidden,
      ...(journal.session.work?.turns.filter(({ id }) => !start.byId.has(id)) ?? []),
    ];
    // Another seat can write the summary only if this is a lone turn. Otherwise it is busy with its own, or would give
    // away an answer that is still hidden. The seat itself cannot, since its chat is full.
    const writers = alone && assignment.hidden.length === 0 ? summaryWriters(journal, seat).slice(1) : [];
    await relay(journal, seat, { reason: "overflow", writers, thread, hidden: hiddenNow() });
    outcome = await attempt(journal.session, hiddenNow());
  }
  return "failure" in outcome ? { ...outcome.failure, seat: assignment.seat } : undefined;
}
