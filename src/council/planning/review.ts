// `bf review`: has the session's plan reviewed once more, with no revision after it.

import { type Context, notify } from "../../session/context.ts";
import type { Ended } from "../../session/events.ts";
import type { Journal } from "../../session/journal/journal.ts";
import { openJournal } from "../../session/journal/open.ts";
import { noPlan } from "../../session/load/plan-file.ts";
import type { Seat } from "../../transcript/entry.ts";
import { authorOf } from "../../transcript/standing.ts";
import { convene } from "../loop.ts";
import { agentOf, namesOf, noteAbsence, seatNamed, takeAttendance } from "../seats/attendance.ts";

export interface ReviewRequest {
  /** As the user gave them, `@all` among them. With none, all but the plan's author review. */
  seats: string[];
  cold: boolean;
  /** What to look at most. */
  focus?: string;
}

export async function review(context: Context, request: ReviewRequest): Promise<Ended> {
  const journal = await openJournal(context);
  return convene(journal, () => beginReview(journal, request));
}

function seatsNamed(seats: readonly Seat[], typed: string[]): Seat[] {
  return typed.filter((name) => !/^@?all$/i.test(name)).map((name) => seatNamed(seats, name));
}

/** Fails unless the seats that were named, and at least one seat, can speak on this machine. */
export function checkReviewers(context: Context, seats: readonly Seat[], typed: string[]): void {
  for (const seat of seatsNamed(seats, typed)) agentOf(context, seat);
  takeAttendance(context, seats);
}

/** `by` is who asks for it, if that is not the user. */
export async function beginReview(journal: Journal, request: ReviewRequest, by?: string): Promise<undefined> {
  const { seats: typed, cold, focus = "" } = request;
  const { session, context } = journal;
  const named = seatsNamed(session.seats, typed);
  if (!session.plan) throw noPlan();
  checkReviewers(context, session.seats, typed);

  const attendance = takeAttendance(context, session.seats);
  const { present, absent } = attendance;
  const author = authorOf(session);
  const others = present.filter((seat) => seat !== author);
  let reviewers = [...new Set(namesOf(named))];
  if (named.length === 0 || named.length < typed.length) {
    noteAbsence(context, attendance);
    reviewers = typed.length === 0 && others.length > 0 ? others : present;
  }
  if (author && reviewers.includes(author))
    notify(context, `@${author} wrote the plan, so it reviews in a fresh chat.`);
  await journal.begin({ kind: "start-review", reviewers, cold: cold || undefined, absent, body: focus }, { by });
}
