// `bf pr status`: the request as the forge has it now. It moves no ref and commits nothing.

import type { Comment, Feedback, Forge, Pull, PullSearch, Review } from "../forge/forge.ts";
import { parseRemote } from "../forge/remote.ts";
import { amendmentBranch, amendmentNumber } from "../git/amendment-branch.ts";
import { LocalState } from "../git/local.ts";
import { readSessionFile } from "../git/log.ts";
import type { Repo } from "../git/repo.ts";
import { chooseRemote, type Remote } from "../git/route.ts";
import { findCommit } from "../git/trees.ts";
import type { Context } from "../session/context.ts";
import { loadCurrent } from "../session/load/choose.ts";
import type { LoadedSession } from "../session/load/load.ts";
import { planVersions } from "../session/queries/diff.ts";
import { isAmendment } from "../transcript/amendments.ts";
import { PLAN_FILE } from "../transcript/entry.ts";
import { hashIn } from "../transcript/plan-hash.ts";
import { type CommentProgress, commentProgressOf } from "./answers.ts";
import type { Stranger, TrackedComment } from "./comments.ts";
import { type ForgeRequest, findRequest, forgeFor, pullJson, readRequest, searchFor } from "./request.ts";
import type { PullOptions } from "./run.ts";
import { safeToRepeat } from "./run.ts";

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
  const { signal } = context;
  const view = await loadCurrent(context);
  const { name, branch } = view.located;
  const usual = context.config.branchPrefix + name;
  const remote = await chooseRemote(context.repo, { name, branch, usual, base: view.session.base }, wanted.remote);
  const choice = await forgeFor(context, remote);
  const local = new LocalState(context.repo, name);
  const search = await searchFor(context, choice, local, wanted.repo);
  const request =
    (await laterAmendment(context, view, choice.forge, search)) ?? (await findRequest(choice, remote.branch, search));
  const { pull } = request;
  const { feedback, compareWith } = await readRequest(request, local);
  const { tracked, strangers } = await compareWith(view.session);

  async function planAt(commit: string | undefined): Promise<string | undefined> {
    if (!commit || !(await fetchCommit(context.repo, remote, pull, commit, signal))) return undefined;
    const text = await readSessionFile(context.repo, name, commit, PLAN_FILE);
    return text === undefined ? undefined : hashIn(view.session, text);
  }

  const versions = new Map(
    (view.plan ? planVersions(view) : []).map(({ text, number }) => [hashIn(view.session, text), number]),
  );
  const pushed = await planAt(pull.head);
  const differs = pushed !== undefined && pushed !== view.plan?.hash;
  const ahead = differs ? await sideAhead(context.repo, view.located.commit, pull, versions.has(pushed)) : undefined;
  const newest = ahead === "remote" ? pushed : view.plan?.hash;
  const verdicts: PlanReview[] = [];
  for (const review of feedback.reviews.filter(({ standing }) => standing)) {
    const plan = await planAt(review.commit);
    verdicts.push(plan ? { ...review, plan, version: versions.get(plan), current: plan === newest } : review);
  }
  const unanswered = unansweredIn(tracked, feedback, pull);
  const status: PullStatus = { pull, plan: newest, ahead, verdicts, unanswered, strangers };
  return { json: pullStatusJson(status), status };
});

/** The request of a teammate's amendment that has been merged, if this clone never had that amendment's branch. */
async function laterAmendment(
  { config }: Context,
  { located, snapshot }: LoadedSession,
  forge: Forge | undefined,
  search: PullSearch,
): Promise<ForgeRequest | undefined> {
  const { name, branch, merged } = located;
  if (!merged || !forge) return undefined;
  for (let number = snapshot.entries.filter(isAmendment).length; number > amendmentNumber(name, branch); number--) {
    const pull = await forge.findPull(amendmentBranch(config.branchPrefix, name, number), search);
    if (pull) return { forge, pull };
  }
  return undefined;
}

/**
 * Which side has the newer plan. The commits decide, not the texts, since an undo makes an earlier text the newer one.
 * If each side has commits that the other lacks, this clone is ahead when the request's text is `known` to its log.
 */
async function sideAhead(repo: Repo, local: string, { head }: Pull, known: boolean): Promise<"local" | "remote"> {
  const base = await repo.lookUp(["merge-base", local, head]);
  return base === head || (base !== local && known) ? "local" : "remote";
}

/**
 * Fetches a commit without moving any ref, and returns whether the repository now has it. After a squash merge, only
 * the forge's `refs/pull/<number>/head` still leads to it.
 */
async function fetchCommit(
  repo: Repo,
  remote: Remote,
  pull: Pull,
  commit: string,
  signal: AbortSignal,
): Promise<boolean> {
  if (!/^[\da-f]{40,64}$/.test(commit)) return false;
  // For a fork, that ref is on the parent. Its URL is the remote's, with the parent's `owner/name` in place of the
  // fork's.
  const own = parseRemote(remote.url)?.repository ?? pull.repository;
  const at = remote.url.lastIndexOf(own);
  const parent = remote.url.slice(0, at) + pull.repository + remote.url.slice(at + own.length);
  const home = own === pull.repository || at < 0 ? remote.address : parent;
  const flags = [
    "--quiet",
    "--no-tags",
    "--no-write-fetch-head",
    "--no-auto-gc",
    "--recurse-submodules=no",
    "--refmap=",
  ];
  for (const source of [
    [home, `refs/pull/${pull.number}/head`],
    [remote.address, commit],
  ]) {
    if (await findCommit(repo, commit)) return true;
    await repo.tryGit(["fetch", ...flags, "--", ...source], { terminal: true, signal });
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
