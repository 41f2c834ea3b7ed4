// An outer agent in plan mode is about to show its plan to the person. This has the council review the plan first, and
// decides whether it goes back to the agent.

import { BfError } from "../../base/errors.ts";
import { currentSession, LocalState } from "../../git/local.ts";
import {
  checkOutsidePlan,
  type OutsidePlan,
  outsidePlanTitle,
  recordOutsidePlan,
  revises,
  sessionOfSource,
} from "../../session/changes/outside-plan.ts";
import type { Context } from "../../session/context.ts";
import type { Ended, Pause } from "../../session/events.ts";
import type { Journal } from "../../session/journal/journal.ts";
import { journalAt, startSession } from "../../session/journal/open.ts";
import { storable } from "../../session/journal/stamp.ts";
import { locate } from "../../session/load/find.ts";
import { loadSession } from "../../session/load/load.ts";
import { outerAgentOf, outerName, type Seat } from "../../transcript/entry.ts";
import type { Session } from "../../transcript/session.ts";
import { isSerious, openFindings, reviewsOf } from "../../transcript/standing.ts";
import { convene } from "../loop.ts";
import { takeAttendance } from "../seats/attendance.ts";
import { beginReview } from "./review.ts";

export interface Proposal {
  text: string;
  /** The agent that wrote it, and the id of its chat. */
  author: string;
  chat: string;
  /** The id of the chat's turn. It stays the same while the agent answers findings. Empty if the CLI gives none. */
  turn: string;
  /** What the user has typed since plan mode began, oldest first. */
  typed: TypedWords[];
}

export interface TypedWords {
  /** The same in every call of the hook. */
  id: string;
  text: string;
}

export interface ProposalOutcome extends Ended {
  /** Whether its session is the clone's current one. */
  current: boolean;
  reviewers: string[];
  /** Whether this very text has had its review. */
  reviewed: boolean;
  /** Whether the plan goes back to the agent for revision. Otherwise it is shown to the person. */
  sendBack: boolean;
  /** How many times it has gone back since the person last saw it, and how many it may. */
  round: number;
  rounds: number;
}

/** What one call of the hook leaves for the next. It is kept in the session's local state, under `LAST_CALL`. */
interface LastCall {
  /** How many times the plan has been sent back since the person last saw it. */
  sentBack: number;
  turn?: string;
  /** The ids of the `TypedWords` that are recorded already, in this session or for the chat's earlier plan. */
  recorded: string[];
}
const LAST_CALL = "plan-mode";
/** In characters. A message may be a pasted log. */
const MOST_TYPED = 100_000;

/**
 * As in `bf draft`, a round is one review and one revision. As in `bf finalize`, the last revision is then checked too,
 * and what still stands is for the person to judge. So is a text that comes back unchanged, as its author's refusal.
 */
export async function proposePlan(context: Context, proposal: Proposal): Promise<ProposalOutcome> {
  const { text, author, chat, turn, typed } = proposal;
  const plan = { text, author, key: `plan-mode ${chat}` };
  checkOutsidePlan(plan);
  const { rounds } = context.config;
  const last = await sessionOfSource(context, plan.key);
  const stored = last && new LocalState(context.repo, last.located.name).read<LastCall>(LAST_CALL);
  const before: LastCall = { sentBack: 0, recorded: [], ...stored };
  const newWords = typed.filter(({ id }) => !before.recorded.includes(id));
  // The user may have cut the revision short, and asked for something else.
  const isSameTurn = turn !== "" && turn === before.turn;
  const followsFindings = before.sentBack > 0 && (isSameTurn || newWords.length === 0);
  const goesOn = last && !last.located.merged && (followsFindings || revises(context, last.session, plan));
  const journal = goesOn ? await journalAt(context, last.located) : await newSession(context, plan);
  const sentBack = goesOn ? before.sentBack : 0;
  // Whatever fails from here on, the person is shown the plan, and the count starts again.
  const call: LastCall = { sentBack: 0, turn, recorded: before.recorded };
  journal.local.write(LAST_CALL, call);

  let reviewers: string[] = [];
  const ended = await convene(journal, async (): Promise<Pause | undefined> => {
    if (newWords.length > 0) await journal.write({ kind: "typed", body: bodyOf(context, newWords) });
    call.recorded = typed.map(({ id }) => id);
    journal.local.write(LAST_CALL, call);
    await recordOutsidePlan(journal, plan);
    reviewers = otherSeats(context, journal.session.seats, author);
    if (isReviewed(journal.session, reviewers)) return { reason: "idle" };
    if (rounds === 0) return { reason: "rounds" };
    await beginReview(journal, { seats: reviewers, cold: false }, outerName(author));
    return undefined;
  });
  const isFaulted = ended.pause.reason === "reviewed" && openFindings(journal.session).some(isSerious);
  const sendBack = isFaulted && sentBack < rounds;
  if (sendBack) journal.local.write(LAST_CALL, { ...call, sentBack: sentBack + 1 });
  return {
    ...ended,
    current: currentSession(context.repo)?.name === ended.session,
    reviewers,
    reviewed: isReviewed(journal.session, reviewers),
    sendBack,
    round: sentBack + Number(sendBack),
    rounds,
  };
}

function bodyOf(context: Context, words: TypedWords[]): string {
  const share = Math.floor(MOST_TYPED / words.length);
  // Masked first, since half a credential is not recognised.
  const texts = words.map(({ text }) => storable(context, text).trim());
  return texts.map((text) => (text.length <= share ? text : `${text.slice(0, share)}… [cut]`)).join("\n\n");
}

function isReviewed(session: Session, seats: string[]): boolean {
  return seats.every((seat) => reviewsOf(session).some(({ by }) => by === seat));
}

function otherSeats(context: Context, seats: readonly Seat[], author: string): string[] {
  const others = seats.filter(({ agent }) => agent !== author);
  if (others.length > 0) return takeAttendance(context, others).present;
  throw new BfError("no-reviewer", `Every seat is filled by ${author}, which wrote the plan.`, {
    hint: "Add a seat of another vendor to `seats` in the config.",
  });
}

async function newSession(context: Context, plan: OutsidePlan & { author: string }): Promise<Journal> {
  otherSeats(context, context.config.seats, plan.author);
  const current = !(await userHasSession(context));
  return startSession(context, { title: outsidePlanTitle(plan), current, source: plan.key });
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
