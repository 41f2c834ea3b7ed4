// `bf pr reply`: post the lead's answers and the user's waivers, each in its thread.

import { requireOpen } from "../forge/adapter.ts";
import type { Pull, ReplyOutcome } from "../forge/forge.ts";
import type { CommitLine } from "../git/history.ts";
import { readSession } from "../git/log.ts";
import { shortDiff } from "../plan/changes.ts";
import { type Context, notify } from "../session/context.ts";
import type { Journal } from "../session/journal/journal.ts";
import { withSessionLock } from "../session/journal/locking.ts";
import type { Entry } from "../transcript/entry.ts";
import { hashIn } from "../transcript/plan-hash.ts";
import { signedOffBy } from "../transcript/standing.ts";
import {
  answeringEntry,
  type CommentProgress,
  type CommentReply,
  commentProgressOf,
  needsNoReply,
  type Rewording,
  replyTo,
} from "./answers.ts";
import type { PulledFinding } from "./comments.ts";
import { titleAndBodyOf } from "./description.ts";
import { requestOf } from "./find.ts";
import { pullJson, readRequest } from "./request.ts";
import { commitThatPublished, publishVersion, type Version } from "./review-branch.ts";
import { lockedUnlessDryRun, openRequest, type PullOptions, safeToRepeat } from "./run.ts";

/**
 * A key of the session's local state. The user's edits of replies are kept there, so that a failed post does not lose
 * them.
 */
const REWORDINGS = "reworded-replies";

export interface Outcome {
  answer: CommentReply;
  status: ReplyOutcome["status"];
  url?: string;
}

/** What there is to post. Nothing has left the machine until `post` is called. */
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
  /** Pushes, posts the `chosen` answers, and refreshes the description. `onOutcome` is told of each reply at once. */
  post(onOutcome: (outcome: Outcome) => void, chosen: CommentReply[]): Promise<void>;
}

interface ReplyOptions extends PullOptions {
  /** Is shown what would be posted. It returns the replies to post, or throws to stop. */
  approve(outbox: Outbox): Promise<CommentReply[]>;
  /** Is told of each reply as soon as it is posted, since the next one may fail. */
  onOutcome?(outcome: Outcome): void;
}

export const postReplies = safeToRepeat(async (context, { approve, onOutcome, ...options }: ReplyOptions) => {
  const outbox = await prepareReplies(context, options);
  const chosen = await approve(outbox);
  const outcomes: Outcome[] = [];
  if (!options.dryRun) {
    await outbox.post((outcome) => {
      outcomes.push(outcome);
      onOutcome?.(outcome);
    }, chosen);
  }
  return { json: outboxJson(outbox, outcomes, options.dryRun), outbox };
});

async function prepareReplies(context: Context, options: PullOptions): Promise<Outbox> {
  const { journal, review } = await openRequest(context, options);
  const { forge, pull } = requestOf(review);
  requireOpen(pull);
  const { feedback, compareWith } = await readRequest({ forge, pull }, journal.local);

  const rewordings = journal.local.read<Record<string, Rewording>>(REWORDINGS) ?? {};

  async function answersTo(
    findings: PulledFinding[],
    version: Version,
    commitOf: CommitFinder,
  ): Promise<CommentReply[]> {
    const answers: CommentReply[] = [];
    for (const finding of findings)
      answers.push(await replyTo(version.session, finding, forge, commitOf, rewordings[finding.raised.source]));
    return answers;
  }

  return lockedUnlessDryRun(journal, options, async () => {
    const { tracked } = await compareWith(journal.session);
    const at = (progress: CommentProgress) => tracked.filter((each) => commentProgressOf(each, feedback) === progress);
    const ready = at("ready").flatMap(({ finding }) => finding ?? []);
    const preview = await publishVersion(journal, review, pull, { dryRun: true });
    const commitOf = commitFinder(journal, preview, preview.outgoing);
    const before = await readSession(context.repo, journal.name, `${preview.commit}~${preview.outgoing.length}`);
    const published = new Set(before?.entries.map(({ id }) => id));
    const isUnpublished = (finding: PulledFinding) => !published.has(answeringEntry(finding)?.id ?? "");
    return {
      pull,
      isOld: !review.open,
      diff: shortDiff(before?.plan ?? "", preview.plan),
      isSignedOff: signedOffBy(preview.session, hashIn(preview.session, preview.plan)).length > 0,
      passedOver: tracked
        .flatMap(({ finding }) => finding ?? [])
        .filter(needsNoReply)
        .filter(isUnpublished),
      answers: await answersTo(ready, preview, commitOf),
      outgoing: preview.outgoing,
      open: at("open").length,
      unpulled: at("unpulled").length,
      async reword({ finding }, words) {
        const { name: by } = await context.repo.identity();
        const rewording = { of: answeringEntry(finding)?.id ?? "", by, words };
        rewordings[finding.raised.source] = rewording;
        journal.local.write(REWORDINGS, rewordings);
        return replyTo(preview.session, finding, forge, commitOf, rewording);
      },
      post: (onOutcome, chosen) =>
        withSessionLock(journal, false, async () => {
          const version = await publishVersion(journal, review, pull, { dryRun: false });
          // The commit is not the preview's, so make the replies again for their links. The words stay as the user saw them.
          const answers = await answersTo(
            chosen.map(({ finding }) => finding),
            version,
            commitFinder(journal, version),
          );
          let next = 0;
          for await (const outcome of answers.length > 0 ? forge.reply(pull, answers) : []) {
            const answer = answers[next++];
            if (answer) onOutcome({ answer, status: outcome.status, url: "url" in outcome ? outcome.url : undefined });
          }
          // Somebody may have added to the description while the user was reading.
          const latest = review.open && (await forge.findPull(review.remote.branch, review.search));
          if (latest) await forge.updatePull(latest, await titleAndBodyOf(journal, review, version, latest));
          else notify(context, `This version is on ${review.remote.branch}, and not on ${pull.url}.`);
        }),
    };
  });
}

type CommitFinder = (entry: Entry) => Promise<string | undefined>;

/** Finds the commit that published an entry. A preview's own commit is `unsent`: it is never pushed, so it gets no link. */
function commitFinder(journal: Journal, { commit }: Version, unsent: CommitLine[] = []): CommitFinder {
  return async (entry) => {
    const found = await commitThatPublished(journal, commit, entry);
    return unsent.some((each) => each.commit === found) ? undefined : found;
  };
}

/** What `bf pr reply --json` prints. Its fields are a promise; see docs/scripting.md. */
function outboxJson(
  { pull, answers, outgoing, diff, passedOver, open, unpulled }: Outbox,
  outcomes: Outcome[],
  dryRun: boolean,
) {
  const replies = answers.map((unposted) => {
    const outcome = outcomes.find(({ answer }) => answer.source === unposted.source);
    const { finding, source, action, text, edited } = outcome?.answer ?? unposted;
    const { status = "not-posted", url = null } = outcome ?? {};
    return { finding: finding.label, source, login: finding.raised.login, action, text, edited, status, url };
  });
  const noReply = passedOver.map(({ label }) => label);
  return { dryRun, pull: pullJson(pull), outgoing, diff, replies, noReply, open, unpulled };
}
