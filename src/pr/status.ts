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
import { versionsOf } from "../session/versions.ts";
import type { View } from "../session/view.ts";
import { isAmendment } from "../transcript/amendments.ts";
import { PLAN_FILE } from "../transcript/entry.ts";
import { hashIn } from "../transcript/plan-hash.ts";
import { type CommentProgress, commentProgressOf } from "./answers.ts";
import { type ForgeRequest, findRequest, forgeFor, readRequest, searchFor } from "./request.ts";
import type { ReviewPoint, Stranger } from "./survey.ts";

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

export async function pullStatus(
  context: Context,
  view: View,
  wanted: { remote?: string; repo?: string },
  signal: AbortSignal,
): Promise<PullStatus> {
  const { name, branch } = view.located;
  const usual = context.config.branchPrefix + name;
  const remote = await chooseRemote(context.repo, { name, branch, usual, base: view.session.base }, wanted.remote);
  const choice = await forgeFor(context, remote, signal);
  const local = new LocalState(context.repo, name);
  const search = await searchFor(context, choice, { local, repo: wanted.repo, signal });
  const request =
    (await laterAmendment(context, view, choice.forge, search)) ?? (await findRequest(choice, remote.branch, search));
  const { pull } = request;
  const { feedback, survey } = await readRequest(request, local);
  const { points, strangers } = await survey(view.session);

  async function planAt(commit: string | undefined): Promise<string | undefined> {
    if (!commit || !(await obtain(context.repo, remote, pull, commit, signal))) return undefined;
    const text = await readSessionFile(context.repo, name, commit, PLAN_FILE);
    return text === undefined ? undefined : hashIn(view.session, text);
  }

  const versions = new Map(
    (view.plan ? versionsOf(view) : []).map(({ text, number }) => [hashIn(view.session, text), number]),
  );
  const pushed = await planAt(pull.head);
  const differs = pushed !== undefined && pushed !== view.plan?.hash;
  const ahead = differs ? await sideAhead(context.repo, view.located.commit, pull, versions.has(pushed)) : undefined;
  const today = ahead === "remote" ? pushed : view.plan?.hash;
  const verdicts: PlanReview[] = [];
  for (const review of feedback.reviews.filter(({ standing }) => standing)) {
    const plan = await planAt(review.commit);
    verdicts.push(plan ? { ...review, plan, version: versions.get(plan), current: plan === today } : review);
  }
  return { pull, plan: today, ahead, verdicts, unanswered: unansweredIn(points, feedback, pull), strangers };
}

/** The request of a merged amendment whose branch this clone never had. */
async function laterAmendment(
  { config }: Context,
  { located, snapshot }: View,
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

/** History tells, since an undo makes an earlier text the newer one. Where it has parted, a `known` text is the older. */
async function sideAhead(repo: Repo, local: string, { head }: Pull, known: boolean): Promise<"local" | "remote"> {
  const base = await repo.lookUp(["merge-base", local, head]);
  return base === head || (base !== local && known) ? "local" : "remote";
}

/** Fetches a commit into no ref. After a squash merge, only the forge's own ref for the request still holds it. */
async function obtain(repo: Repo, remote: Remote, pull: Pull, commit: string, signal: AbortSignal): Promise<boolean> {
  if (!/^[\da-f]{40,64}$/.test(commit)) return false;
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

/** What the request's author wrote needs no answer, and answers what came before it in its thread. */
function unansweredIn(points: ReviewPoint[], feedback: Feedback, { author }: Pull): Unanswered[] {
  const threads = new Map<string, Unanswered>();
  for (const point of points) {
    const { comment, finding } = point;
    const progress = commentProgressOf(point, feedback);
    if (comment?.login === author) threads.delete(comment.conversation);
    else if (comment && progress !== "settled" && progress !== "posted" && !threads.has(comment.conversation)) {
      threads.set(comment.conversation, { comment, label: finding?.label, progress });
    }
  }
  return [...threads.values()];
}
