// A session's plan as it is now. `bf tasks`, `verify`, `handoff`, `status` and `show` all go by it, so they agree.
//
// Besides the stored text (`LoadedSession.plan`), a person can edit or tick two files:
//
//   the checked-out file   .botference/sessions/<name>/implementation-plan.md   there if HEAD has the session
//   the working copy       .botference/local/<name>/implementation-plan.md      ignored by git; `bf edit` opens it
//
// `newestPlanText` picks the one whose words count. `currentPlanText` adds the ticks of the others, and those of the file
// that `bf review` took the plan from.

import { join } from "node:path";
import { BfError, errnoOf, usageError } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { bf } from "../../base/hints.ts";
import { LIMITS } from "../../base/limits.ts";
import { listOf, oneLine } from "../../base/text.ts";
import { readCache, writeCache } from "../../git/cache.ts";
import { withCheckOutput } from "../../git/check-output.ts";
import { contentIdsByName, findPaths } from "../../git/contents.ts";
import { SessionLock } from "../../git/lock.ts";
import type { Repo } from "../../git/repo.ts";
import { WorkingCopy } from "../../git/working-copy.ts";
import { isBuilt, progressOf, type TaskProgress } from "../../plan/progress.ts";
import { findTasks, type Plan, readPlan, type Task, tasksIn } from "../../plan/read.ts";
import { pairTasks } from "../../plan/same-task.ts";
import { checkedHashes } from "../../plan/stamps.ts";
import { carryKeptTicks } from "../../plan/ticks.ts";
import type { Checkout } from "../../plan/work.ts";
import { plainPlan, tickless } from "../../transcript/plan-hash.ts";
import type { PlanEntry, Session } from "../../transcript/session.ts";
import { lastApproved } from "../../transcript/standing.ts";
import type { LoadedSession } from "./load.ts";
import { checkedOutPlan, committedPath } from "./plan-file.ts";
import { doneBySummary, tickedInSource } from "./source-file.ts";

export interface CurrentPlan {
  text: string;
  /** `text`, parsed. */
  plan: Plan;
  /** Each of its tasks with its state, such as `ticked` or `verified`. */
  progress: TaskProgress[];
  /** The ids of the tasks that the approved plan has and `text` lacks. Deleting a failed task does not finish a plan. */
  removed: string[];
}

/** Throws if the plan is too large or too complex to read. */
export function currentPlan(repo: Repo, loaded: LoadedSession): CurrentPlan {
  const text = currentPlanText(repo, loaded);
  // Parsing would be a quarter of the time of `bf status`, so each session's latest text is parsed only once.
  const cacheKey = `plan-${loaded.located.name}`;
  const cached = readCache<{ text: string; plan: Plan }>(repo, cacheKey);
  const parsed = cached?.text === text ? cached.plan : readPlan(text, checkedHashes(loaded.session.entries));
  if (parsed !== cached?.plan) writeCache(repo, cacheKey, { text, plan: parsed });
  const plan = { ...parsed, tasks: doneBySummary(repo, loaded, parsed.tasks) };
  const { session } = loaded;
  const approved = lastApproved(session);
  const before = approved && tickless(approved.body) !== tickless(text) ? tasksOfVersion(session, approved) : [];
  const remaining = new Set(pairTasks(before, plan.tasks).map((pair) => pair.before));
  const removed = before.filter((task) => !remaining.has(task)).map(({ id }) => id);
  return { text, plan, progress: progressOf(session, plan, checkoutOf(repo)), removed };
}

/** Lets `progressOf` compare evidence with the working tree. */
export function checkoutOf(repo: Repo): Checkout {
  return (names, likelyPaths) => contentIdsByName(repo, findPaths(repo, names, likelyPaths));
}

/** `currentPlan`, but undefined if the plan cannot be read. */
export function tryCurrentPlan(repo: Repo, loaded: LoadedSession): CurrentPlan | undefined {
  try {
    return currentPlan(repo, loaded);
  } catch (error) {
    if (error instanceof BfError) return undefined;
    throw error;
  }
}

/** Those of `sessions` whose plans have something left to build. If none has, those with ticks left to verify. */
export function withWorkLeft(repo: Repo, sessions: LoadedSession[]): LoadedSession[] {
  const unfinished = sessions.filter((loaded) => {
    const current = tryCurrentPlan(repo, loaded);
    // A plan that cannot be read is not known to be finished, so it counts.
    if (!current) return true;
    const { plan, progress } = current;
    return progress.length > 0 && (plan.openBoxes.length > 0 || progress.some(({ state }) => !isBuilt(state)));
  });
  if (unfinished.length > 0) return unfinished;
  return sessions.filter((loaded) => currentPlan(repo, loaded).progress.some(({ state }) => state === "ticked"));
}

/** Adds the output of each check that ran on this clone. Only the user and the builder are shown that. */
export function withOutput(repo: Repo, progress: TaskProgress[]): TaskProgress[] {
  return progress.map(({ run, ...rest }) => ({ ...rest, run: run && { ...run, ...withCheckOutput(repo, run) } }));
}

/** A tick in another copy counts only if its task is unchanged: ticking T2 says nothing of a T2 that was rewritten. */
export function currentPlanText(repo: Repo, loaded: LoadedSession): string {
  const { text, otherTexts } = newestPlanText(repo, loaded);
  const source = tickedInSource(repo, loaded);
  if (source !== undefined) otherTexts.push(source);
  return otherTexts.reduce((ticked, other) => carryKeptTicks(other, ticked), text);
}

interface NewestText {
  text: string;
  from: "working-copy" | "checked-out-file" | "commit";
  /** The copies that were passed over. Somebody may have ticked a task in them. */
  otherTexts: string[];
  /** The working copy has edits, but of another version of the plan than `text`. */
  hasStaleEdit: boolean;
}

/**
 * In order of preference:
 * 1. The working copy, if the user has edited it, starting from the text that 2 or 3 gives.
 * 2. The checked-out file, if the session was read from HEAD. Otherwise that file is out of date.
 * 3. The stored text.
 */
function newestPlanText(repo: Repo, { located, plan, inHead }: LoadedSession): NewestText {
  const file = checkedOutPlan(repo, located.name);
  const checkedOut = inHead && file?.trim() ? file : undefined;
  const text = checkedOut ?? plan?.text ?? "";
  const otherTexts = file && !inHead ? [file] : [];
  const edit = new WorkingCopy(repo.root, located.name).edit();
  if (edit && [edit.base ?? "", edit.text].some((other) => plainPlan(other) === plainPlan(text))) {
    return { text: edit.text, from: "working-copy", otherTexts, hasStaleEdit: false };
  }
  if (edit) otherTexts.push(edit.text);
  return { text, from: checkedOut ? "checked-out-file" : "commit", otherTexts, hasStaleEdit: edit !== undefined };
}

/**
 * The file that `bf check` and `bf handoff` point a person to, and its text. If only a commit has the plan, this writes
 * it to the working copy. `path` is absolute, and `notes` are warnings for the user.
 */
export function planOnDisk(repo: Repo, loaded: LoadedSession): { text: string; path: string; notes: string[] } {
  const { name } = loaded.located;
  const { text, from, hasStaleEdit } = newestPlanText(repo, loaded);
  const copy = new WorkingCopy(repo.root, name);
  if (from === "working-copy" || (from === "commit" && !hasStaleEdit && refreshWorkingCopy(repo, name, copy, text))) {
    return { text, path: copy.planPath, notes: [] };
  }
  const notes: string[] = [];
  if (hasStaleEdit) notes.push(`The working copy has edits to another version of the plan. ${bf("edit")} merges them.`);
  if (from === "commit") notes.push(`The plan is not in the working tree. ${bf("show", { session: name })} prints it.`);
  return { text, path: join(repo.root, committedPath(name)), notes };
}

/** Makes `copy` hold `text`. False if a running council has the session's lock, or the repository is read-only. */
function refreshWorkingCopy(repo: Repo, name: string, copy: WorkingCopy, text: string): boolean {
  const held = readText(copy.planPath, { name: copy.planPath, limit: LIMITS.plan });
  if (held !== undefined && plainPlan(held) === plainPlan(text)) return true;
  const lock = new SessionLock(repo, name);
  try {
    if (!lock.tryAcquire()) return false;
    try {
      copy.writePlan(text);
    } finally {
      lock.release();
    }
    return true;
  } catch (error) {
    if (error instanceof BfError || errnoOf(error)) return false;
    throw error;
  }
}

/**
 * The ids of the tasks that were added or reworded after the plan was last finalized or signed off. They get a warning,
 * because a builder could change `Verify: npm test` to `Verify: true`, and so make a failing task pass.
 */
export function unapprovedTaskIds(session: Session, plan: Plan): string[] {
  const approved = lastApproved(session);
  if (!approved) return [];
  const hashes = new Set(tasksOfVersion(session, approved).map(({ hash }) => hash));
  return plan.tasks.filter(({ hash }) => !hashes.has(hash)).map(({ id }) => id);
}

/** The record has only the ids and hashes of an approved version that is no longer the current one. */
export function tasksOfVersion({ entries }: Session, version: PlanEntry): Pick<Task, "id" | "hash">[] {
  return version.approvedTasks ?? tasksIn(version.body, checkedHashes(entries));
}

/** The tasks that the user typed, in the plan's order. `["T3", "T1"]` and `["T1,T3"]` both give T1 and T3. */
export function tasksNamed(plan: Plan, typed: readonly string[]): Task[] {
  const named = new Set(typed.flatMap((word) => word.split(/,(?=.)/)).map((word) => taskNamed(plan, word)));
  return plan.tasks.filter((task) => named.has(task));
}

/** The task that somebody means by `T3` or `2.1`. Throws if the plan has none, or two. */
export function taskNamed(plan: Plan, typed: string): Task {
  const { tasks } = plan;
  const [task, twin] = findTasks(plan, typed);
  if (task && twin) {
    throw new BfError(
      "repeated-task",
      `The plan has a task ${task.id} on both line ${task.line} and line ${twin.line}.`,
      { hint: `Give one another id with ${bf("edit")}.` },
    );
  }
  if (task) return task;
  const ids = oneLine(listOf(tasks.map(({ id }) => id)));
  const hint = tasks.length > 0 ? `Its tasks are ${ids}.` : `It has none: see ${bf("check")}.`;
  throw usageError("unknown-task", `The plan has no task "${oneLine(typed, 40)}".`, hint);
}
