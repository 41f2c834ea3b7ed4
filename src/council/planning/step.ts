// The order of work in `bf draft`, `bf review` and `bf finalize`. The rules are in docs/protocol.md.

import { type Assignment, pause, type Step, turnsOf } from "../../session/step.ts";
import type { Entry } from "../../transcript/entry.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import { isSeated, stillSits } from "../../transcript/seating.ts";
import type { Session, Spoken, Work } from "../../transcript/session.ts";
import {
  authorOf,
  isSignOff,
  lastWritten,
  needsAnswer,
  openBlockers,
  reviewsOf,
  signedOffBy,
  stageOf,
  waitingComments,
} from "../../transcript/standing.ts";
import { unheardRulings } from "../../transcript/up-to-date.ts";
import { stepAfterRefusal } from "./lead.ts";

type Planning = Work<Entry<"start-draft" | "start-finalize">>;

export function draftStep(session: Session, work: Work<Entry<"start-draft">>): Step {
  return finalizingAgain(session, work, roundsStep(session, work));
}

/** Adds a checkpoint before the pause `step`, if the plan was finalized before and every reviewer has signed it off again. */
function finalizingAgain(session: Session, work: Work, step: Step): Step {
  const isBlocked = openBlockers(session).length > 0;
  if (work.checkpointed) return pause(isBlocked ? "blockers" : "finalized");
  const isOver = step.kind === "pause" && (step.reason === "signed-off" || step.reason === "reviewed");
  if (!isOver || isBlocked || !session.checkpoint || stageOf(session) === "finalized") return step;
  const signed = signedOffBy(session);
  const reviews = reviewsOf(session);
  const isApproved = reviews.length > 0 && reviews.every(({ by }) => signed.includes(by) || !isSeated(session, by));
  // `bf finalize` would have the lead answer a person's comment first.
  const isAwaited = session.findings.some((finding) => finding.raised.kind !== "review" && needsAnswer(finding));
  return isApproved && !isAwaited ? { kind: "checkpoint" } : step;
}

/** The lead writes and the others review, in turn, until they all sign off or the rounds run out. */
function roundsStep(session: Session, work: Work<Entry<"start-draft">>): Step {
  const { lead, rounds } = work.opening;
  const write = turnsOf([lead], { kind: "write", again: false });
  const pending = stepAfterLeadReply(work) ?? stepForMissedAnswers(session, work);
  if (pending) return pending;
  // Two writes in a row, as after `stepForMissedAnswers`, are one round.
  const writes = work.turns.filter((turn, at) => isWrite(turn) && !work.turns.slice(at + 1, at + 2).some(isWrite));
  const revision = revisionToReview(session, work);
  if (revision) writes.unshift(revision);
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
  if (work.opening.answering) return pause(approved ? "signed-off" : "reviewed");
  // Even a plan that is signed off goes back to the lead if `bf check` found errors in it.
  return approved && !session.plan.problems?.length ? pause("signed-off") : write;
}

/**
 * After `bf ask "Make T5 mention the README"`, the lead has already revised the plan, so `bf draft` can start with the
 * review. This returns that revision, to count as the draft's first write. It returns none if the lead has more to take
 * in: a finding, a ruling, a proposal, or a message since the last review that led to no revision.
 */
function revisionToReview(session: Session, { opening, turns }: Work<Entry<"start-draft">>): Spoken | undefined {
  const before = session.entries.slice(0, session.entries.indexOf(opening));
  const since = before.slice(before.findLastIndex(({ kind }) => ["draft", "review", "checkpoint"].includes(kind)) + 1);
  const revisions = since.filter((entry) => entry.kind === "revision");
  // Once the draft has begun, its first turn shows which way it went.
  if (turns[0]) return turns[0].kind === "review" ? revisions.at(-1) : undefined;
  const isTakenIn = (entry: Entry) =>
    session.byId.get(entry.thread)?.kind === "message" &&
    revisions.some(({ thread }) => thread === entry.thread) &&
    !("proposal" in entry && entry.proposal);
  const hasWork = opening.amend || opening.rounds === 0 || session.findings.some(needsAnswer);
  return hasWork || unheardRulings(session).length > 0 || !since.every(isTakenIn) ? undefined : revisions.at(-1);
}

export function reviewStep(session: Session, work: Work<Entry<"start-review">>): Step {
  if (!session.plan) return pause("idle");
  const { reviewers, cold = false } = work.opening;
  const reviews = work.turns.filter((turn) => turn.kind === "review");
  const reviewing = reviewRound(session, work, reviewers, reviews, { cold, author: authorOf(session) });
  return finalizingAgain(session, work, reviewing ?? pause("reviewed"));
}

/** The lead answers what is still open, the seats that owe a review give it, and then the checkpoint is written. */
export function finalizeStep(session: Session, work: Work<Entry<"start-finalize">>): Step {
  if (work.checkpointed) return pause("finalized");
  if (!session.plan) return pause("idle");
  const { lead } = work.opening;
  const pending = stepAfterLeadReply(work) ?? stepForMissedAnswers(session, work);
  if (pending) return pending;

  const reviews = work.turns.filter((turn) => turn.kind === "review");
  if (reviews.length === 0 && !work.turns.some(isWrite) && leadOwesAnswer(session)) {
    return turnsOf([lead], { kind: "write", again: false });
  }
  const due = seatsDueToReview(session, work).filter((seat) => !reviews.some(({ by }) => by === seat));
  const reviewing = reviewRound(session, work, due, reviews, { cold: false, author: authorOf(session) ?? lead });
  if (reviewing) return reviewing;
  return openBlockers(session).length > 0 ? pause("blockers") : { kind: "checkpoint" };
}

/** A turn in which the lead wrote the plan, or answered for leaving it as it is. */
function isWrite(entry: Entry): boolean {
  return hasTrait(entry, "writesPlan") || (entry.kind === "answer" && !entry.incomplete);
}

/** The reviewers that are present. If there is none, the lead reviews its own plan, in a separate chat. */
function reviewersOf({ opening, absent }: Planning): string[] {
  const present = opening.reviewers.filter((seat) => !absent.includes(seat));
  return present.length > 0 ? present : [opening.lead];
}

/** The step that the lead's last reply forces, if any. A blocked lead pauses the work. */
function stepAfterLeadReply(work: Planning): Step | undefined {
  const last = work.turns.slice(work.unblocked).at(-1);
  if (hasTrait(last, "responds") && last.status === "blocked") return pause("blocked", [last]);
  return stepAfterRefusal(work, work.opening.lead);
}

/**
 * The lead is asked once more before any review if its last reply passed over a comment of the user's, or had answers
 * to findings that could not be read.
 */
function stepForMissedAnswers(session: Session, { turns, opening }: Planning): Step | undefined {
  const [last, previous] = [turns.at(-1), turns.at(-2)];
  if (!hasTrait(last, "responds") || !isWrite(last) || hasTrait(previous, "responds")) return undefined;
  const waiting = last.doubt ? session.findings.filter(needsAnswer) : waitingComments(session);
  const hasMissed = waiting.some(({ raised }) => raised.seq < last.seq);
  return hasMissed ? turnsOf([opening.lead], { kind: "write", again: false }) : undefined;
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
  // Reviewers do not see each other's reviews of this round. A removed seat's review is shown, since they inherit its
  // findings.
  const blind = reviews.filter(({ by }) => isSeated(session, by));
  const assign = (seat: string, task: Assignment["task"]) =>
    turns.push({ seat, task, hidden: blind.filter(({ by }) => by !== seat) });
  for (const seat of new Set([...reviewers, ...reviews.map(({ by }) => by)])) {
    const review = reviews.findLast(({ by }) => by === seat);
    const separateChat = cold || seat === author;
    const whole = { kind: "review", cold, separateChat } as const;
    if (!review) assign(seat, whole);
    else if (!review.status && !review.amends && !work.absent.includes(seat)) {
      // The review had no clear verdict, so ask for its footer. If another agent has taken over the seat, ask for a
      // whole review instead, since that agent did not write the first.
      assign(seat, stillSits(session, review) ? { kind: "footer", review, separateChat } : whole);
    }
  }
  if (turns.length > 0) return { kind: "turns", turns };
  const fresh: Spoken[] = work.turns.slice(work.unblocked);
  const blocked = reviews.filter(
    (review) => review.status === "blocked" && (review.questions || review.next === "user") && fresh.includes(review),
  );
  return blocked.length > 0 ? pause("blocked", blocked) : undefined;
}

/**
 * Whether a finding has no answer yet, or a review since the lead last wrote has proposed an edit, or withheld its
 * sign-off without raising a finding.
 */
function leadOwesAnswer(session: Session): boolean {
  if (session.findings.some(needsAnswer)) return true;
  const since = session.entries.slice(session.entries.findLastIndex(isWrite) + 1);
  const last = new Map(since.filter((entry) => entry.kind === "review").map((review) => [review.by, review]));
  const hasFindings = (review: Entry) => session.findings.some((f) => f.raised === review || f.upheld === review);
  return [...last.values()].some((review) => review.proposal || (!isSignOff(review) && !hasFindings(review)));
}

/**
 * The seats that `bf finalize` must still hear: those that have not reviewed the lead's last text, and those whose
 * blocker the lead has answered.
 */
function seatsDueToReview(session: Session, work: Planning): string[] {
  const written = lastWritten(session);
  const thread = written && session.byId.get(written.thread);
  const opening = thread && "continues" in thread ? session.byId.get(thread.continues) : thread;
  // `bf draft 0` asked for no review of a first draft, and finalizing does not overrule that.
  const exempt = !written || (written.kind === "draft" && opening?.kind === "start-draft" && opening.rounds === 0);
  // A review counts if it was of the lead's last text, or of a hand edit after that. Its place in the log proves
  // nothing: after a sync, another clone's review of an older text can come later.
  const texts = written ? session.plans.slice(session.plans.indexOf(written)) : [];
  const haveSeen = new Set(texts.flatMap(({ plan }) => reviewsOf(session, plan).map(({ by }) => by)));
  // Once any seat has reviewed the text, only the reviewers named when it was written still owe a review. A seat added
  // since does not.
  const owes = (seat: string) =>
    haveSeen.size === 0 || (hasTrait(opening, "opensWork") && "lead" in opening && opening.reviewers.includes(seat));
  const unseen = exempt ? [] : reviewersOf(work).filter((seat) => owes(seat) && !haveSeen.has(seat));
  const verifiers = openBlockers(session)
    .filter(({ state, upheld }) => state === "answered" && !upheld)
    .flatMap(({ raised }) => (isSeated(session, raised.by) ? [raised.by] : reviewersOf(work)))
    .filter((seat) => !work.absent.includes(seat));
  return [...new Set([...unseen, ...verifiers])];
}
