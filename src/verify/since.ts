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
import { type Change, changesSince, commitsSince, PROJECT, workSince } from "./changes.ts";
import { describedBy, namedBy } from "./task-files.ts";

export interface Start {
  /** There is none in a repository that began with the plan. */
  since?: string;
  /** The builders' commits after `since`, if teammates have made others. */
  commits?: string[];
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
  return withoutTeammates(repo, located.name, await startAt(repo, located.name, beforePlan), unchecked);
}

/**
 * On the default branch, everybody's commits follow the plan. The builders are the user and whoever has ticked a task.
 * This moves `start` up to their first commit, and leaves out what others have committed after that.
 */
async function withoutTeammates(repo: Repo, name: string, start: Start, unchecked: Task[]): Promise<Start> {
  if (!start.since) return start;
  const all = await commitsSince(repo, start.since, PROJECT);
  const ticks = await commitsSince(repo, start.since, ["-G\\[[xX]\\]", "--", committedPath(name)]);
  const user = await repo.identity().catch(() => undefined);
  const builders = new Set([...ticks, ...(user ? [user] : [])].map(({ email }) => email.toLowerCase()));
  const byBuilders = new Set(all.filter(({ email }) => builders.has(email.toLowerCase())));
  if (byBuilders.size === all.length) return start;

  // A teammate may have built a task without ticking it. That shows if only they changed the files that it names.
  const built = [...[...byBuilders].flatMap(({ files }) => files), ...(await changesSince(repo, "HEAD"))];
  const theirTasks = unchecked.filter((task) => describedBy(task, built).length === 0);
  const commits = all
    .filter((commit) => byBuilders.has(commit) || theirTasks.some((task) => describedBy(task, commit.files).length > 0))
    .map(({ id }) => id);
  const before = await findCommit(repo, commits[0] ? `${commits[0]}^` : "HEAD");
  const since = before && (await isAncestor(repo, start.since, before)) ? before : start.since;
  return { ...start, since, commits, changes: await workSince(repo, { since, commits }) };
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
