// `bf pr reply`: post the lead's answers and the user's waivers, each in its thread.

import { requireOpen } from "../forge/adapter.ts";
import type { Pull, ReplyOutcome } from "../forge/forge.ts";
import type { CommitLine } from "../git/history.ts";
import { readSession } from "../git/log.ts";
import { shortDiff } from "../plan/changes.ts";
import { notify } from "../session/context.ts";
import type { Journal } from "../session/journal/journal.ts";
import { withSessionLock } from "../session/journal/locking.ts";
import { hashIn } from "../transcript/plan-hash.ts";
import { signedOffBy } from "../transcript/standing.ts";
import {
  answeringEntry,
  type CommentProgress,
  type CommentReply,
  commentProgressOf,
  keepRewording,
  needsNoReply,
  replyTo,
} from "./answers.ts";
import type { PulledFinding, TrackedComment } from "./comments.ts";
import { titleAndBodyOf } from "./description.ts";
import { type ReviewBranch, requestOf } from "./find.ts";
import { pullJson, readRequest } from "./request.ts";
import { publishVersion } from "./review-branch.ts";
import { lockedUnlessDryRun, openRequest, type PullOptions, safeToRepeat } from "./run.ts";

export type Outcome = ReplyOutcome<CommentReply>;

/** What there is to post. Nothing has left the machine yet. */
export interface Outbox {
  pull: Pull;
  /** Whether release 0.2 opened `pull`, so that new versions do not appear on it. */
  isOld: boolean;
  answers: CommentReply[];
  outgoing: CommitLine[];
  /** What those commits do to the plan, as `shortDiff` gives it. It may be empty. */
  diff: string;
  /** Whether a seat has signed off the plan as it would be published. */
  isSignedOff: boolean;
  /** The comments that the lead has just said need no reply. */
  passedOver: PulledFinding[];
  /** How many comments wait for the lead, and how many for `bf pr pull`. */
  open: number;
  unpulled: number;
  /** Puts the user's words in place of an answer's, marked as theirs, and returns it as it now reads. */
  reword(answer: CommentReply, words: string): Promise<CommentReply>;
}

interface ReplyOptions extends PullOptions {
  /** Is shown what would be posted. It returns the replies to post, or throws to stop. */
  approve(outbox: Outbox): Promise<CommentReply[]>;
  /** Is told of each reply as soon as it is posted, since the next one may fail. */
  onOutcome?(outcome: Outcome): void;
}

export const postReplies = safeToRepeat(async (context, { approve, onOutcome, ...options }: ReplyOptions) => {
  const { journal, review } = await openRequest(context, options);
  requireOpen(requestOf(review).pull);
  const outbox = await fillOutbox(journal, review, options);
  const chosen = await approve(outbox);
  const outcomes = options.dryRun
    ? []
    : await withSessionLock(journal, false, () => post(journal, review, chosen, onOutcome));
  return { json: outboxJson(outbox, outcomes, options.dryRun), outbox };
});

async function fillOutbox(journal: Journal, review: ReviewBranch, options: PullOptions): Promise<Outbox> {
  const { forge, pull } = requestOf(review);
  const { feedback, compareWith } = await readRequest({ forge, pull }, journal.local);
  return lockedUnlessDryRun(journal, options, async () => {
    const { tracked } = await compareWith(journal.session);
    const at = (progress: CommentProgress) => tracked.filter((each) => commentProgressOf(each, feedback) === progress);
    const preview = await publishVersion(journal, review, pull, { dryRun: true });
    const replyFor = (finding: PulledFinding) => replyTo(journal, forge, preview, finding);
    const before = await readSession(
      journal.context.repo,
      journal.name,
      `${preview.commit}~${preview.outgoing.length}`,
    );
    const published = new Set(before?.entries.map(({ id }) => id));
    const isUnpublished = (finding: PulledFinding) => !published.has(answeringEntry(finding)?.id ?? "");
    return {
      pull,
      isOld: !review.open,
      diff: shortDiff(before?.plan ?? "", preview.plan),
      isSignedOff: signedOffBy(preview.session, hashIn(preview.session, preview.plan)).length > 0,
      passedOver: findingsOf(tracked).filter(needsNoReply).filter(isUnpublished),
      answers: await Promise.all(findingsOf(at("ready")).map(replyFor)),
      outgoing: preview.outgoing,
      open: at("open").length,
      unpulled: at("unpulled").length,
      async reword({ finding }, words) {
        await keepRewording(journal, finding, words);
        return replyFor(finding);
      },
    };
  });
}

function findingsOf(tracked: TrackedComment[]): PulledFinding[] {
  return tracked.flatMap(({ finding }) => finding ?? []);
}

/** Pushes, posts the `chosen` replies, and refreshes the description. */
async function post(
  journal: Journal,
  review: ReviewBranch,
  chosen: CommentReply[],
  onOutcome: ReplyOptions["onOutcome"],
) {
  const { forge, pull } = requestOf(review);
  const version = await publishVersion(journal, review, pull, { dryRun: false });
  // The commit is not the preview's, so make the replies again for their links. The words stay as the user saw them.
  const replies = await Promise.all(chosen.map(({ finding }) => replyTo(journal, forge, version, finding)));
  const outcomes: Outcome[] = [];
  for await (const outcome of replies.length > 0 ? forge.reply(pull, replies) : []) {
    outcomes.push(outcome);
    onOutcome?.(outcome);
  }
  // Somebody may have added to the description while the user was reading.
  const latest = review.open && (await forge.findPull(review.remote.branch, review.search));
  if (latest) await forge.updatePull(latest, await titleAndBodyOf(journal, review, version, latest));
  else notify(journal.context, `This version is on ${review.remote.branch}, and not on ${pull.url}.`);
  return outcomes;
}

/** What `bf pr reply --json` prints. Its fields are a promise; see docs/scripting.md. */
function outboxJson(
  { pull, answers, outgoing, diff, passedOver, open, unpulled }: Outbox,
  outcomes: Outcome[],
  dryRun: boolean,
) {
  const replies = answers.map((unposted) => {
    const outcome = outcomes.find(({ reply }) => reply.source === unposted.source);
    const { finding, source, action, text, edited } = outcome?.reply ?? unposted;
    const { status = "not-posted", url = null } = outcome ?? {};
    return { finding: finding.label, source, login: finding.raised.login, action, text, edited, status, url };
  });
  const noReply = passedOver.map(({ label }) => label);
  return { dryRun, pull: pullJson(pull), outgoing, diff, replies, noReply, open, unpulled };
}
