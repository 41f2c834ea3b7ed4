import { notify } from "../../session/context.ts";
import type { SeatFailure } from "../../session/events.ts";
import type { Journal } from "../../session/journal/journal.ts";
import type { Assignment } from "../../session/step.ts";
import type { Session } from "../../transcript/session.ts";
import { relay, writersFor } from "../relay.ts";
import { seatNamed } from "../seats.ts";
import { readReply } from "./reading.ts";
import { speak } from "./speak.ts";

/** Takes a step's turns at once, all from the same state of the log. One seat's failure never costs another its turn. */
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
  const dossier =
    task.kind === "inspect" ? await context.parts.inspectionPrompt(context, start, task.opening) : undefined;
  const attempt = (session: Session, hidden: Assignment["hidden"]) =>
    speak(journal, {
      ...assignment,
      session,
      hidden,
      dossier,
      thread,
      read: (messages, usage) => readReply(context, session, assignment, { messages, usage }),
    });

  let said = await attempt(start, assignment.hidden);
  const aside = "aside" in assignment.task && assignment.task.aside;
  if ("failure" in said && said.failure.kind === "context-overflow" && said.shrinkable && !aside) {
    const seat = seatNamed(start.seats, assignment.seat);
    notify(context, `@${seat.name} ran out of context. Relaying it to a fresh chat.`);
    const hiddenNow = () => [
      ...assignment.hidden,
      ...(journal.session.work?.turns.filter(({ id }) => !start.byId.has(id)) ?? []),
    ];
    // A peer that is speaking at the same time is busy, and one that has spoken would give its answer away.
    const writers = alone && assignment.hidden.length === 0 ? writersFor(journal, seat).slice(1) : [];
    await relay(journal, seat, { reason: "overflow", writers, thread, hidden: hiddenNow() });
    said = await attempt(journal.session, hiddenNow());
  }
  return "failure" in said ? { ...said.failure, seat: assignment.seat } : undefined;
}
