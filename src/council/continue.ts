// `bf continue`: takes up work that failed, was interrupted, ran out of budget, or paused for the user.

import type { Context } from "../session/context.ts";
import type { Ended } from "../session/events.ts";
import type { Journal } from "../session/journal/journal.ts";
import { openJournal } from "../session/journal/open.ts";
import { authorIn } from "../session/journal/stamp.ts";
import { outerName } from "../transcript/entry.ts";
import { wordsNotHere } from "../transcript/record.ts";
import type { Budget, Session, Work } from "../transcript/session.ts";
import { continuation, convene } from "./loop.ts";
import { nextStep } from "./next-step.ts";
import { noteAbsence, takeAttendance } from "./seats/attendance.ts";

/**
 * Goes on from wherever the log stops. It writes a `continue` entry only if something is different: a new budget, a
 * pause that is overruled, other work than the latest, another person, or other seats present.
 *
 * `author` is set if an outer agent asks. It may finish work that was cut short, but only the user overrules a pause.
 * `inspection` is the journal of a `bf verify` that was cut short, to be continued in place of the current session.
 */
export async function continueCouncil(
  context: Context,
  wanted: Partial<Budget>,
  author?: string,
  inspection?: Journal,
): Promise<Ended> {
  const journal = inspection ?? (await openJournal(context));
  return convene(journal, async (cutShort) => {
    const { session } = journal;
    // `inspection` was chosen before the lock was taken. Taking it commits what a killed run left in the spool, and
    // that may be newer work than the inspection. Then this is an ordinary run, which keeps the plan's files up to
    // date.
    journal.leavesPlan &&= session.work?.opening.kind === "start-verify";
    // A pause that the user has not seen, such as a seat's question, is reported and not overruled.
    if ((cutShort || author) && session.work && nextStep(session).kind === "pause") return undefined;
    const planning = journal.leavesPlan ? undefined : session.planning;
    // The latest work if it can go on, else the latest work on the plan, such as a draft that a `bf ask` interrupted.
    const work = [session.work, planning].find((candidate) => candidate && canGoOn(session, candidate));
    if (!work) {
      const step = nextStep(session);
      return { reason: step.kind === "pause" && step.reason === "blockers" ? "blockers" : "idle" };
    }
    await takeUp(journal, work, wanted, author);
    return undefined;
  });
}

/** Makes `work` the latest work again, ready for its next turn. The caller holds the session's lock. */
export async function takeUp(journal: Journal, work: Work, wanted: Partial<Budget> = {}, author?: string) {
  const { context, session } = journal;
  if (work.opening.abridged) throw wordsNotHere(`The thread of turn ${work.opening.seq}`);

  const attendance = takeAttendance(context, session.seats);
  noteAbsence(context, attendance);
  const step = nextStep(session, work);
  const paused = step.kind === "pause" ? step.reason : undefined;
  const asked = wanted.turns !== undefined || wanted.tokens !== undefined;
  const { turns = context.config.budget.turns, tokens = context.config.budget.tokens } = wanted;
  const budget = work.opening.kind === "message" && (paused || asked) ? { turns, tokens } : undefined;
  const sameTerms =
    work === session.work &&
    work.thread.author === (await authorIn(context)) &&
    String(work.absent) === String(attendance.absent ?? []);
  if (paused || budget || !sameTerms) {
    const unblock = paused === "blocked" || paused === "no-plan" || undefined;
    const content = continuation(work, { budget, unblock, absent: attendance.absent });
    await journal.write(content, { by: author && outerName(author) });
  }
}

function canGoOn(session: Session, work: Work): boolean {
  const step = nextStep(session, work);
  return step.kind !== "pause" || ["budget", "blocked", "no-plan"].includes(step.reason);
}
