// The order of work in `bf draft`, `bf review` and `bf finalize`. The rules are in docs/protocol.md.

import { type Assignment, pause, type Step, turnsOf } from "../../session/step.ts";
import type { Entry } from "../../transcript/entry.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import { isSameText } from "../../transcript/plan-hash.ts";
import { isSeated, stillSits } from "../../transcript/seating.ts";
import type { Session, Spoken, Work } from "../../transcript/session.ts";
import {
  authorOf,
  isIncomplete,
  isSignOff,
  lastWritten,
  needsAnswer,
  openBlockers,
  signedOffBy,
  stageOf,
} from "../../transcript/standing.ts";

type Planning = Work<Entry<"start-draft" | "start-finalize">>;

export function draftStep(session: Session, work: Work<Entry<"start-draft">>): Step {
  if (work.checkpointed) return pause(openBlockers(session).length > 0 ? "blockers" : "finalized");
  const step = roundsStep(session, work);
  const isApproved = step.kind === "pause" && step.reason === "signed-off" && openBlockers(session).length === 0;
  // An amendment leaves a plan as final as it found it.
  const wasFinal = work.opening.amend && session.checkpoint;
  return isApproved && wasFinal && stageOf(session) !== "finalized" ? { kind: "checkpoint" } : step;
}

function roundsStep(session: Session, work: Work<Entry<"start-draft">>): Step {
  const { lead, rounds } = work.opening;
  const write = turnsOf([lead], { kind: "write", again: false });
  const held = afterLead(work);
  if (held) return held;
  const writes = work.turns.filter(isWrite);
  const lastWrite = writes.at(-1);
  if (!lastWrite || !session.plan) return write;

  const reviewers = reviewersOf(work);
  const reviews = work.turns.slice(work.turns.indexOf(lastWrite) + 1).filter((turn) => turn.kind === "review");
  const signed = signedOffBy(session);
  const approved = reviewers.every((seat) => signed.includes(seat));
  if (reviews.length === 0) {
    if (approved) return pause("signed-off");
    if (writes.length > rounds) return pause(rounds === 0 ? "drafted" : "rounds");
  }
  const reviewing = reviewRound(session, work, reviewers, reviews, { cold: false, author: lastWrite.by });
  if (reviewing) return reviewing;
  // What `bf check` found goes back to the lead even past a sign-off, before a person reads it.
  return approved && problemsIn(session).length === 0 ? pause("signed-off") : write;
}

export function reviewStep(session: Session, work: Work<Entry<"start-review">>): Step {
  if (!session.plan) return pause("idle");
  const { reviewers, cold = false } = work.opening;
  const reviews = work.turns.filter((turn) => turn.kind === "review");
  return reviewRound(session, work, reviewers, reviews, { cold, author: authorOf(session) }) ?? pause("reviewed");
}

export function finalizeStep(session: Session, work: Work<Entry<"start-finalize">>): Step {
  if (work.checkpointed) return pause("finalized");
  if (!session.plan) return pause("idle");
  const { lead } = work.opening;
  const held = afterLead(work);
  if (held) return held;

  const reviews = work.turns.filter((turn) => turn.kind === "review");
  if (reviews.length === 0 && !work.turns.some(isWrite) && owesAnswer(session)) {
    return turnsOf([lead], { kind: "write", again: false });
  }
  const due = checkersOf(session, work).filter((seat) => !reviews.some(({ by }) => by === seat));
  const reviewing = reviewRound(session, work, due, reviews, { cold: false, author: authorOf(session) ?? lead });
  if (reviewing) return reviewing;
  return openBlockers(session).length > 0 ? pause("blockers") : { kind: "checkpoint" };
}

/** The errors that `bf check` found in the plan when it was written. */
export function problemsIn({ plan }: Session): string[] {
  return plan?.problems ?? [];
}

/** A turn in which the lead wrote the plan, or answered for leaving it as it is. */
function isWrite(entry: Entry): boolean {
  return hasTrait(entry, "writesPlan") || (entry.kind === "answer" && !entry.incomplete);
}

/** With no other seat to ask, the lead's own agent reviews, in a fresh native chat. */
function reviewersOf({ opening, absent }: Planning): string[] {
  const present = opening.reviewers.filter((seat) => !absent.includes(seat));
  return present.length > 0 ? present : [opening.lead];
}

/** Pauses for a blocked lead, and asks once more after a reply that could not be taken as a plan. */
function afterLead({ turns, unblocked, opening }: Planning): Step | undefined {
  const last = turns.at(-1);
  if (!hasTrait(last, "responds")) return undefined;
  const fresh = turns.slice(unblocked);
  if (last.status === "blocked" && fresh.length > 0) return pause("blocked", [last]);
  if (isWrite(last)) return undefined;
  const previous = fresh.at(-2);
  if (previous?.kind === "answer" && previous.incomplete) {
    // Whether a removal was meant is a question of its own, which the lead has not been asked yet.
    const isNewDoubt = last.kind === "answer" && last.drops && !previous.drops && !isIncomplete(fresh.at(-3));
    if (!isNewDoubt) return pause("no-plan");
  }
  return turnsOf([opening.lead], { kind: "write", again: last.status !== "blocked" });
}

/** The turns that one round of reviews still needs, or its pause. Undefined once the round is complete. */
function reviewRound(
  session: Session,
  work: Work,
  reviewers: string[],
  reviews: Entry<"review">[],
  { cold, author }: { cold: boolean; author: string | undefined },
): Step | undefined {
  const turns: Assignment[] = [];
  // What a removed seat found passes to the others, so they must be shown it.
  const blind = reviews.filter(({ by }) => isSeated(session, by));
  const assign = (seat: string, task: Assignment["task"]) =>
    turns.push({ seat, task, hidden: blind.filter(({ by }) => by !== seat) });
  for (const seat of new Set([...reviewers, ...reviews.map(({ by }) => by)])) {
    const review = reviews.findLast(({ by }) => by === seat);
    const aside = cold || seat === author;
    if (!review) assign(seat, { kind: "review", cold, aside });
    else if (!review.status && !review.amends && !work.absent.includes(seat)) {
      // An agent that has taken the seat over cannot give the verdict of a review that it did not make.
      assign(seat, stillSits(session, review) ? { kind: "footer", review, aside } : { kind: "review", cold, aside });
    }
  }
  if (turns.length > 0) return { kind: "turns", turns };
  const fresh: Spoken[] = work.turns.slice(work.unblocked);
  const blocked = reviews.filter(
    (review) => review.status === "blocked" && (review.questions || review.next === "user") && fresh.includes(review),
  );
  return blocked.length > 0 ? pause("blocked", blocked) : undefined;
}

/** A finding waits for the lead, or the last review objected in prose and has had no reply. */
function owesAnswer(session: Session): boolean {
  if (session.findings.some(needsAnswer)) return true;
  const since = session.entries.slice(session.entries.findLastIndex(isWrite) + 1);
  const last = new Map(since.filter((entry) => entry.kind === "review").map((review) => [review.by, review]));
  const hasFindings = (review: Entry) => session.findings.some((f) => f.raised === review || f.upheld === review);
  return [...last.values()].some((review) => !isSignOff(review) && !hasFindings(review));
}

/** The seats that have a revision to check, or an answer to one of their blockers. */
function checkersOf(session: Session, work: Planning): string[] {
  const written = lastWritten(session);
  const thread = written && session.byId.get(written.thread);
  const opening = thread && "continues" in thread ? session.byId.get(thread.continues) : thread;
  // `bf draft 0` asked for no review of a first draft, and finalizing does not overrule that.
  const exempt = !written || (written.kind === "draft" && opening?.kind === "start-draft" && opening.rounds === 0);
  // A review of a later hand edit has seen the revision too. One that merely sorts later, from another clone, has not.
  const texts = written ? session.plans.slice(session.plans.indexOf(written)) : [];
  const hasSeen = (seat: string) =>
    session.reviews.some(
      (review) => review.by === seat && texts.some(({ plan }) => isSameText(session, review.plan, plan)),
    );
  // Once the text has had a review, only the seats that were asked at the time still owe one.
  const reviewed = [...new Set(session.reviews.map(({ by }) => by))].some(hasSeen);
  const owes = (seat: string) =>
    !reviewed || (hasTrait(opening, "opensWork") && "lead" in opening && opening.reviewers.includes(seat));
  const unseen = exempt ? [] : reviewersOf(work).filter((seat) => owes(seat) && !hasSeen(seat));
  const verifiers = openBlockers(session)
    .filter(({ state, upheld }) => state === "answered" && !upheld)
    .flatMap(({ raised }) => (isSeated(session, raised.by) ? [raised.by] : reviewersOf(work)))
    .filter((seat) => !work.absent.includes(seat));
  return [...new Set([...unseen, ...verifiers])];
}
