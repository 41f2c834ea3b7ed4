// `bf pr status`: the request as the forge has it now. It moves no ref and commits nothing.

import type { Comment, Feedback, Pull, Review } from "../forge/forge.ts";
import { LocalState } from "../git/local.ts";
import { readSession, type Snapshot } from "../git/log.ts";
import { FETCH } from "../git/remote.ts";
import type { Remote } from "../git/route.ts";
import { findCommit } from "../git/trees.ts";
import type { Context } from "../session/context.ts";
import { loadCurrent } from "../session/load/choose.ts";
import type { LoadedSession } from "../session/load/load.ts";
import { planVersions } from "../session/queries/diff.ts";
import { missingFrom } from "../sync/survey.ts";
import { hasTrait } from "../transcript/kinds.ts";
import { hashIn, tickless } from "../transcript/plan-hash.ts";
import { loggedPlan } from "../transcript/replay.ts";
import { type CommentProgress, commentProgressOf } from "./answers.ts";
import type { Stranger, TrackedComment } from "./comments.ts";
import { findReviewBranch, requestOf } from "./find.ts";
import { pullJson, readRequest, repositoryBeside } from "./request.ts";
import { type PullOptions, safeToRepeat } from "./run.ts";

export interface PlanReview extends Review {
  /** The hash of the plan that was reviewed, and its number in `bf diff`. Absent if they cannot be found. */
  plan?: string;
  version?: number;
  current?: boolean;
}

export interface Unanswered {
  /** The thread's first comment that has no answer. */
  comment: Comment;
  label?: string;
  progress: Exclude<CommentProgress, "settled" | "posted">;
}

export interface PullStatus {
  pull: Pull;
  plan?: string;
  /** Which side has a plan that the other lacks. */
  ahead?: "local" | "remote";
  verdicts: PlanReview[];
  unanswered: Unanswered[];
  strangers: Stranger[];
}

export const pullStatus = safeToRepeat(async (context, wanted: Omit<PullOptions, "dryRun">) => {
  const view = await loadCurrent(context);
  const { name, branch } = view.located;
  const review = await findReviewBranch(context, { name, branch, session: view.session }, wanted);
  const request = requestOf(review);
  const local = new LocalState(context.repo, name);
  const { pull } = request;
  const { feedback, compareWith } = await readRequest(request, local);
  const { tracked, strangers } = await compareWith(view.session);

  const home = await repositoryBeside(review, pull.repository);
  async function sessionAt(commit: string | undefined): Promise<Snapshot | undefined> {
    const isHere = commit && (await fetchCommit(context, [home, review.remote], pull, commit));
    return isHere ? readSession(context.repo, name, commit) : undefined;
  }
  const hashOf = (snapshot?: Snapshot) => snapshot?.plan && hashIn(view.session, snapshot.plan);

  const versions = new Map(planVersions(view).map(({ hash, number }) => [hash, number]));
  const head = await sessionAt(pull.head);
  const pushed = hashOf(head);
  const ahead = head && pushed && pushed !== view.plan?.hash ? sideAhead(view, head, versions.has(pushed)) : undefined;
  const newest = ahead === "remote" ? pushed : view.plan?.hash;
  const verdicts: PlanReview[] = [];
  for (const review of feedback.reviews.filter(({ standing }) => standing)) {
    const plan = hashOf(await sessionAt(review.commit));
    verdicts.push(plan ? { ...review, plan, version: versions.get(plan), current: plan === newest } : review);
  }
  const unanswered = unansweredIn(tracked, feedback, pull);
  const status: PullStatus = { pull, plan: newest, ahead, verdicts, unanswered, strangers };
  return { json: pullStatusJson(status), status };
});

/**
 * Which side has the newer plan. The entries decide, not the texts, since an undo makes an earlier text the newer one.
 * `isKnown` says that the request's text is a version in this clone's log.
 */
function sideAhead({ snapshot }: LoadedSession, head: Snapshot, isKnown: boolean): "local" | "remote" {
  const hasNews = missingFrom(snapshot, head).some((entry) => hasTrait(entry, "holdsPlan") || entry.kind === "undo");
  const hasNewEdit = !isKnown && tickless(head.plan ?? "") !== tickless(loggedPlan(head.entries));
  return hasNews || hasNewEdit ? "remote" : "local";
}

/**
 * Fetches a commit without moving any ref, and returns whether the repository now has it. After a squash merge, only
 * the forge's `refs/pull/<number>/head` still leads to it. For a fork, that ref is on the parent, `home`.
 */
async function fetchCommit({ repo, signal }: Context, [home, remote]: [Remote, Remote], pull: Pull, commit: string) {
  if (!/^[\da-f]{40,64}$/.test(commit)) return false;
  for (const source of [
    [home.address, `refs/pull/${pull.number}/head`],
    [remote.address, commit],
  ]) {
    if (await findCommit(repo, commit)) return true;
    await repo.tryGit([...FETCH.split(" "), "--", ...source], { terminal: true, signal });
    signal.throwIfAborted();
  }
  return (await findCommit(repo, commit)) !== undefined;
}

/** The threads that wait for an answer. A comment by the request's author needs none, and answers those before it. */
function unansweredIn(tracked: TrackedComment[], feedback: Feedback, { author }: Pull): Unanswered[] {
  const threads = new Map<string, Unanswered>();
  for (const each of tracked) {
    const { comment, finding } = each;
    const progress = commentProgressOf(each, feedback);
    if (comment?.login === author) threads.delete(comment.conversation);
    else if (comment && progress !== "settled" && progress !== "posted" && !threads.has(comment.conversation)) {
      threads.set(comment.conversation, { comment, label: finding?.label, progress });
    }
  }
  return [...threads.values()];
}

/** What `bf pr status --json` prints. Its fields are a promise; see docs/scripting.md. */
function pullStatusJson({ pull, plan, ahead, verdicts, unanswered, strangers }: PullStatus) {
  return {
    pull: pullJson(pull),
    plan: plan ?? null,
    ahead: ahead ?? null,
    verdicts: verdicts.map(({ login, state, access, url, at, commit = null, ...seen }) => {
      const { plan = null, version = null, current = null } = seen;
      return { login, state, access, url, at, commit, plan, version, current };
    }),
    unanswered: unanswered.map(({ comment, label = null, progress }) => {
      const { source, login, url, path = null, line = null, body, blocking } = comment;
      return { finding: label, progress, source, login, url, path, line, body, blocking };
    }),
    strangers,
  };
}
