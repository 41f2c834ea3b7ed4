import type { Pause } from "../../session/events.ts";
import { openJournal } from "../../session/journal/open.ts";
import { authorIn } from "../../session/journal/stamp.ts";
import type { Workspace } from "../../session/workspace.ts";
import type { Budget, Session, Work } from "../../transcript/session.ts";
import { nextStep } from "../floor/next-step.ts";
import { continuation, convene } from "../loop.ts";
import { noteAbsence, takeAttendance } from "../seats.ts";

/** Goes on from wherever the log stops. It adds an entry of its own only when it changes the terms. */
export async function carryOn(workspace: Workspace, wanted: Partial<Budget>): Promise<Pause> {
  const journal = await openJournal(workspace);
  return convene(journal, async (cutShort) => {
    const { session } = journal;
    // A pause that the user has not seen, such as a seat's question, is reported and not overruled.
    if (cutShort && session.work && nextStep(session).kind === "pause") return undefined;
    const work = [session.work, session.planning].find((candidate) => candidate && canGoOn(session, candidate));
    if (!work) {
      const step = nextStep(session);
      return { reason: step.kind === "pause" && step.reason === "blockers" ? "blockers" : "idle" };
    }

    const attendance = takeAttendance(workspace, session.seats);
    noteAbsence(workspace, attendance);
    const step = nextStep(session, work);
    const paused = step.kind === "pause" ? step.reason : undefined;
    const asked = wanted.turns !== undefined || wanted.tokens !== undefined;
    const { turns = workspace.config.budget.turns, tokens = workspace.config.budget.tokens } = wanted;
    const budget = work.opening.kind === "message" && (paused || asked) ? { turns, tokens } : undefined;
    const sameTerms =
      work === session.work &&
      work.thread.author === (await authorIn(workspace)) &&
      String(work.absent) === String(attendance.absent ?? []);
    if (paused || budget || !sameTerms) {
      const unblock = paused === "blocked" || paused === "no-plan" || undefined;
      await journal.write(continuation(work, { budget, unblock, absent: attendance.absent }));
    }
    return undefined;
  });
}

function canGoOn(session: Session, work: Work): boolean {
  const step = nextStep(session, work);
  return step.kind !== "pause" || ["budget", "blocked", "no-plan"].includes(step.reason);
}
