import { usageError } from "../../base/errors.ts";
import { bringIn, checkOutsidePlan, type OutsidePlan, titleOf, viewOfSource } from "../../session/bring-in.ts";
import { type Context, notify } from "../../session/context.ts";
import type { Ended } from "../../session/events.ts";
import type { Journal } from "../../session/journal/journal.ts";
import { endedByMerge, journalAt, makeCurrent, openJournal, startSession } from "../../session/journal/open.ts";
import { outerName } from "../../transcript/entry.ts";
import { convene } from "../loop.ts";
import { beginReview, checkReviewers, type ReviewRequest } from "./review.ts";

export interface PlanReviewRequest extends OutsidePlan, ReviewRequest {
  /** Whether its session becomes the current one. */
  current: boolean;
}

/** Has a plan that was written elsewhere reviewed, in the session of its source or a new one. */
export async function reviewPlan(context: Context, request: PlanReviewRequest): Promise<Ended> {
  checkOutsidePlan(request);
  const journal = await journalFor(context, request);
  return convene(journal, async () => {
    checkReviewers(context, journal.session.seats, request.seats);
    await bringIn(journal, request);
    // Whoever last revised it here, the new text is not theirs, and every seat may have findings to verify.
    const seats = request.seats.length > 0 ? request.seats : ["all"];
    await beginReview(journal, { ...request, seats }, request.author && outerName(request.author));
    return undefined;
  });
}

async function journalFor(context: Context, request: PlanReviewRequest): Promise<Journal> {
  const { key, text, seats, current, responses = [] } = request;
  if (context.wanted !== undefined || (key === undefined && text === undefined)) return openJournal(context);
  const known = key === undefined ? undefined : (await viewOfSource(context, key))?.located;
  if (known && !endedByMerge(context, known)) {
    const journal = await journalAt(context, known);
    checkReviewers(context, journal.session.seats, seats);
    if (current) makeCurrent(context, known);
    return journal;
  }
  if (text === undefined || responses.length > 0) {
    throw usageError("no-session", "No plan from here has been reviewed yet.", "Send the plan first, with no answers.");
  }
  checkReviewers(context, context.config.seats, seats);
  if (known) notify(context, `The session ${known.name} has been merged, so this starts a new one.`);
  return startSession(context, { title: titleOf(request), current, source: key });
}
