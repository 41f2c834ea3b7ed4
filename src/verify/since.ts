// Where the builder's work begins. What teammates merged meanwhile must lie before that commit, or a seat would judge
// their code, a proof would take it out, and `bf why` would credit it to a task.

import { usageError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { headBranch, type Mainline } from "../git/mainline.ts";
import { mergeTargets } from "../git/merged.ts";
import type { Repo } from "../git/repo.ts";
import { isShallow } from "../git/shallow.ts";
import { findCommit, isAncestor } from "../git/trees.ts";
import { type Task, tasksIn } from "../plan/read.ts";
import type { LoadedSession } from "../session/load/load.ts";
import { committedPath } from "../session/load/plan-file.ts";
import { sessionFolder } from "../transcript/entry.ts";
import { type Change, changesSince, PROJECT } from "./changes.ts";
import { describedBy, namedBy } from "./ownership.ts";

export interface Start {
  /** There is none in a repository that began with the plan. */
  since?: string;
  /** From there to the working tree. */
  changes: Change[];
  /** The hashes of the tasks that are ticked at `since`, whose work that commit already has. */
  merged: Set<string>;
}

/**
 * The commit at which HEAD left the default branch. But if the work of one of `unchecked`, the tasks that have no result
 * yet, may have been merged before that, it is the commit before the plan, less what teammates have committed since.
 */
export async function findStart(repo: Repo, { located, session }: LoadedSession, unchecked: Task[]): Promise<Start> {
  const head = await findCommit(repo, "HEAD");
  if (!head) return startAt(repo, located.name, undefined);
  const [lines, branch] = await Promise.all([
    mergeTargets(repo, { name: located.name, base: session.base }),
    headBranch(repo),
  ]);
  const beforePlan = await commitBeforePlan(repo, located, lines, head);
  const others = lines.filter((line) => line.remote !== undefined || line.branch !== branch);
  const fork = others.length > 0 && (await repo.lookUp(["merge-base", head, ...others.map(({ commit }) => commit)]));
  if (fork && (!beforePlan || (await isAncestor(repo, beforePlan, fork)))) {
    const start = await startAt(repo, located.name, fork);
    // Whoever builds on the default branch itself may have pushed some of the work already.
    const isOnLine = lines.some((line) => line.branch === branch);
    const isAfterFork = (task: Task) =>
      !start.merged.has(task.hash) && (!isOnLine || namedBy(task, start.changes).length > 0);
    const hasWorkAfterFork = start.changes.length > 0 && (unchecked.length > 0 || !isOnLine);
    if (hasWorkAfterFork && unchecked.every(isAfterFork)) return start;
  }
  const whole = await startAt(repo, located.name, beforePlan);
  const own = await withoutTeammates(repo, located.name, whole);
  // A teammate may have built a task without ticking it. That shows if only they changed the files that it names.
  const isTheirs = (task: Task) =>
    describedBy(task, whole.changes).length > 0 && describedBy(task, own.changes).length === 0;
  return unchecked.some(isTheirs) ? whole : own;
}

/**
 * On the default branch, everybody's commits follow the plan. The builders are the user and whoever has ticked a task.
 * This moves `start` up to their first commit, and drops the files that only others have changed after that.
 */
async function withoutTeammates(repo: Repo, name: string, start: Start): Promise<Start> {
  if (!start.since) return start;
  const commits = await commitsSince(repo, start.since, PROJECT);
  const ticks = await commitsSince(repo, start.since, ["-G\\[[xX]\\]", "--", committedPath(name)]);
  const user = await repo.identity().catch(() => undefined);
  const builders = [...ticks, ...(user ? [user] : [])];
  const isOurs = ({ email }: { email: string }) =>
    builders.some((one) => one.email.toLowerCase() === email.toLowerCase());
  if (commits.every(isOurs)) return start;

  const ours = commits.filter(isOurs);
  const before = await findCommit(repo, ours[0] ? `${ours[0].id}^` : "HEAD");
  const since = before && (await isAncestor(repo, start.since, before)) ? before : start.since;
  const theirs = new Set(commits.flatMap(({ paths }) => paths));
  for (const path of ours.flatMap(({ paths }) => paths)) theirs.delete(path);
  for (const { path } of await changesSince(repo, "HEAD")) theirs.delete(path);
  return { ...start, since, changes: (await changesSince(repo, since)).filter(({ path }) => !theirs.has(path)) };
}

/** The commits of `since..HEAD` that `filter` picks, parents first, each with its author's email and the paths it changed. */
async function commitsSince(repo: Repo, since: string, filter: string[]) {
  const order = ["--no-merges", "--full-history", "--topo-order", "--reverse"];
  const format = ["--no-show-signature", "--no-follow", "--no-renames", "--name-only", "-z", "--format=%x01%H%x00%ae"];
  const log = await repo.query(["log", ...order, ...format, `${since}..HEAD`, ...filter]);
  const [, ...commits] = log.split("\x01");
  return commits.map((commit) => {
    const [id, email = "", ...paths] = commit.split(/\0\n?/);
    return { id, email, paths };
  });
}

/** `name` is the session's. */
export async function startAt(repo: Repo, name: string, since: string | undefined): Promise<Start> {
  const plan = since && (await repo.objects.read(`${since}:${committedPath(name)}`));
  const ticked = plan ? tasksIn(plan.data.toString()).filter(({ done }) => done) : [];
  return { since, changes: await changesSince(repo, since), merged: new Set(ticked.map(({ hash }) => hash)) };
}

/** The last commit that HEAD shares with the default branch as it was before the plan was merged, or else begun. */
async function commitBeforePlan(
  repo: Repo,
  { name, commit }: LoadedSession["located"],
  lines: Mainline[],
  head: string,
) {
  let first: string | undefined;
  for (const tip of [...lines.map((line) => line.commit), commit]) {
    const listed = await repo.query(["rev-list", "--first-parent", "--reverse", tip, "--", sessionFolder(name)]);
    first = listed.split("\n")[0];
    if (first) break;
  }
  first ||= commit;
  const parent = await findCommit(repo, `${first}^`);
  if (parent) return repo.lookUp(["merge-base", parent, head]);
  // The oldest commit of a shallow clone only seems to add every file.
  return isShallow(repo) ? first : undefined;
}

/** `main` may mean `origin/main`, since a CI checkout often has no local branches. */
export async function commitNamed(repo: Repo, typed: string): Promise<string> {
  const commit = (await findCommit(repo, typed)) ?? (await findCommit(repo, `refs/remotes/origin/${typed}`));
  if (commit) return commit;
  throw usageError(
    "unknown-commit",
    `There is no branch or commit "${oneLine(typed, 80)}" here.`,
    "Fetch it first. In GitHub Actions, check out with `fetch-depth: 0`.",
  );
}
