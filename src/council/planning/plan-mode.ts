// An outer agent in plan mode is about to show its plan to the person. This has the council review the plan first, and
// decides whether it goes back to the agent.

import { BfError } from "../../base/errors.ts";
import { currentSession, LocalState } from "../../git/local.ts";
import {
  checkOutsidePlan,
  outsidePlanTitle,
  recordOutsidePlan,
  sessionOfSource,
} from "../../session/changes/outside-plan.ts";
import type { Context } from "../../session/context.ts";
import type { Ended, Pause } from "../../session/events.ts";
import type { Journal } from "../../session/journal/journal.ts";
import { journalAt, startSession } from "../../session/journal/open.ts";
import { locate } from "../../session/load/find.ts";
import { loadSession } from "../../session/load/load.ts";
import { outerAgentOf, outerName, type Seat } from "../../transcript/entry.ts";
import { isSameText } from "../../transcript/plan-hash.ts";
import type { Finding, Session } from "../../transcript/session.ts";
import { openFindings } from "../../transcript/standing.ts";
import { convene } from "../loop.ts";
import { takeAttendance } from "../seats.ts";
import { beginReview } from "./review.ts";

export interface Proposal {
  text: string;
  /** The agent that wrote it, and the id of its chat. */
  author: string;
  chat: string;
}

export interface ProposalOutcome extends Ended {
  /** Whether its session is the clone's current one. */
  current: boolean;
  /** Whether this very text has had its review. */
  reviewed: boolean;
  /** Whether the plan goes back to the agent for revision. Otherwise it is shown to the person. */
  sendBack: boolean;
  /** How many times it has gone back since the person last saw it, and how many it may. */
  round: number;
  rounds: number;
}

/**
 * The key, in the session's local state, of how many times the plan has been sent back. The hook's input has no such
 * count.
 */
const SENT_BACK = "sent-back";

export function isSerious({ severity }: Finding): boolean {
  return severity !== "minor";
}

/**
 * As in `bf draft`, a round is one review and one revision, and the revision that follows the last round is recorded
 * with no review. A text that comes back unchanged is its author's refusal, which is for the person to judge.
 */
export async function proposePlan(context: Context, { text, author, chat }: Proposal): Promise<ProposalOutcome> {
  const plan = { text, author, key: `plan-mode ${chat}` };
  checkOutsidePlan(plan);
  const { rounds } = context.config;
  const journal = await journalFor(context, plan);
  const sentBack = journal.local.read<number>(SENT_BACK) ?? 0;
  // Whatever fails from here on, the person is shown the plan, and the count starts again.
  journal.local.remove(SENT_BACK);

  let reviewers: string[] = [];
  const ended = await convene(journal, async (): Promise<Pause | undefined> => {
    await recordOutsidePlan(journal, plan);
    reviewers = otherSeats(context, journal.session.seats, author);
    if (isReviewed(journal.session, reviewers)) return { reason: "idle" };
    if (sentBack >= rounds) return { reason: "rounds" };
    await beginReview(journal, { seats: reviewers, cold: false }, outerName(author));
    return undefined;
  });
  const sendBack = ended.pause.reason === "reviewed" && openFindings(journal.session).some(isSerious);
  if (sendBack) journal.local.write(SENT_BACK, sentBack + 1);
  return {
    ...ended,
    current: currentSession(context.repo)?.name === ended.session,
    reviewed: isReviewed(journal.session, reviewers),
    sendBack,
    round: sentBack + Number(sendBack),
    rounds,
  };
}

function isReviewed(session: Session, seats: string[]): boolean {
  const reviews = session.reviews.filter(({ plan }) => isSameText(session, plan, session.plan?.plan));
  return seats.every((seat) => reviews.some(({ by }) => by === seat));
}

function otherSeats(context: Context, seats: readonly Seat[], author: string): string[] {
  const others = seats.filter(({ agent }) => agent !== author);
  if (others.length > 0) return takeAttendance(context, others).present;
  throw new BfError("no-reviewer", `Every seat is filled by ${author}, which wrote the plan.`, {
    hint: "Add a seat of another vendor to `seats` in the config.",
  });
}

/**
 * The session for this plan. One chat may write several plans, so the chat's last session is used again only if its
 * plan was just sent back, or has the same title. Otherwise a new one is started.
 */
async function journalFor(context: Context, plan: { text: string; author: string; key: string }): Promise<Journal> {
  const last = await sessionOfSource(context, plan.key);
  if (last && !last.located.merged) {
    const awaited = new LocalState(context.repo, last.located.name).read(SENT_BACK) !== undefined;
    if (awaited || outsidePlanTitle({ text: last.plan?.text }) === outsidePlanTitle(plan))
      return journalAt(context, last.located);
  }
  otherSeats(context, context.config.seats, plan.author);
  return startSession(context, { title: outsidePlanTitle(plan), current: !(await userHasSession(context)) });
}

/**
 * Whether the current session is one that the user is working in. A hook runs unasked, so it must not switch away from
 * that.
 */
async function userHasSession(context: Context): Promise<boolean> {
  const located = await locate(context);
  if (!located || located.merged) return false;
  const { work } = (await loadSession(context, located)).session;
  return !work || outerAgentOf(work.opening.by) === undefined;
}
