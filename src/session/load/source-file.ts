// The file that a session's plan was brought in from, such as `specs/cache/tasks.md`. bf never writes to it, but the tool
// that made it has the builder tick the tasks there.

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { attempt } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { LIMITS } from "../../base/limits.ts";
import { pathWithin } from "../../base/paths.ts";
import { listFiles } from "../../git/contents.ts";
import { LocalState } from "../../git/local.ts";
import type { Repo } from "../../git/repo.ts";
import { GSD_TASK } from "../../plan/formats/gsd.ts";
import { type Task, tasksIn } from "../../plan/read.ts";
import { isSamePlan } from "../../plan/same-plan.ts";
import type { TaskPair } from "../../plan/same-task.ts";
import { carryTicks } from "../../plan/ticks.ts";
import { ticklessLines } from "../../transcript/boxes.ts";
import { withoutFormatting } from "../../transcript/formatting.ts";
import { plainPlan } from "../../transcript/plan-hash.ts";
import type { LoadedSession } from "./load.ts";

/** The key, in the session's local state, of the path of a file outside the repository. The log has only its name. */
export const OUTSIDE_FILE = "outside-file";

interface Source {
  /** The file's absolute path, and the text that it has now. */
  path: string;
  text: string;
  /** The plan as it was brought in. */
  reviewed: string;
}

/** Undefined if the file is gone or holds another plan. */
function sourceOf(repo: Repo, loaded: LoadedSession): Source | undefined {
  const origin = originOf(repo, loaded);
  const text = origin && attempt(() => readText(origin.path, { name: origin.path, limit: LIMITS.plan }));
  return origin && text !== undefined && isSamePlan(origin.reviewed, text) ? { ...origin, text } : undefined;
}

function originOf(repo: Repo, { located, session }: LoadedSession): Omit<Source, "text"> | undefined {
  const brought = session.plans.findLast((entry) => "from" in entry && entry.from);
  if (!brought || !("from" in brought) || !brought.from) return undefined;
  if (!pathWithin(repo.root, join(repo.root, brought.from))) return undefined;
  const path = new LocalState(repo, located.name).read<string>(OUTSIDE_FILE) ?? whereNow(repo, brought.from);
  // A clone that has only the pull request's record has the last version's text, and no other.
  return { path, reviewed: brought.body || (session.plan?.body ?? "") };
}

/**
 * The absolute path of the repository's file `from`. OpenSpec and GSD archive a finished plan within their own folder:
 * `openspec/changes/cache/tasks.md` becomes `openspec/changes/archive/2026-05-01-cache/tasks.md`.
 */
function whereNow(repo: Repo, from: string): string {
  const [top, ...rest] = from.split("/");
  const exists = (path: string) => existsSync(join(repo.root, path));
  if (exists(from) || rest.length < 2) return join(repo.root, from);
  const ending = rest.slice(-2).join("/");
  const isMoved = (path: string) => path.startsWith(`${top}/`) && path.endsWith(ending) && exists(path);
  return join(repo.root, listFiles(repo).findLast(isMoved) ?? from);
}

/** The plan as it was brought in, with the ticks that its file has now. Undefined if the file adds nothing. */
export function tickedInSource(repo: Repo, loaded: LoadedSession): string | undefined {
  const source = sourceOf(repo, loaded);
  if (!source || plainPlan(source.text) === plainPlan(source.reviewed)) return undefined;
  return carryTicks(source.text, source.reviewed, isOnlyAddedTo);
}

/**
 * GSD ticks nothing: it writes `01-02-SUMMARY.md` beside `01-02-PLAN.md` once that is built. Then each of `tasks` that
 * the file has is done. One that the council has added or reworded may be the same work, so it is handed out only by name.
 */
export function doneBySummary(repo: Repo, loaded: LoadedSession, tasks: Task[]): Task[] {
  const origin = originOf(repo, loaded);
  if (!origin?.path.endsWith("PLAN.md")) return tasks;
  const summary = origin.path.replace(/PLAN\.md$/, "SUMMARY.md");
  if (!existsSync(summary)) return tasks;
  const inFile = [origin.reviewed, sourceOf(repo, loaded)?.text ?? ""].flatMap((text) => tasksIn(text));
  // Any project may have a `PLAN.md` and a `SUMMARY.md`. GSD's have its elements, or a number in their names.
  if (!/\d-PLAN\.md$/.test(origin.path) && !inFile.some(({ source }) => GSD_TASK.test(source))) return tasks;
  const built = new Set(inFile.map(({ hash }) => hash));
  return tasks.map((task) =>
    built.has(task.hash) ? { ...task, done: true } : { ...task, closedAt: task.line, summary: basename(summary) },
  );
}

/** A builder may add to a task as it ticks it, such as `- Done in 3f2a1c`. A task with a line changed is another task. */
function isOnlyAddedTo({ before: inFile, after: reviewed }: TaskPair): boolean {
  const linesOf = ({ source }: Task) => ticklessLines(source.split("\n")).map((line) => withoutFormatting([line]));
  const now = linesOf(inFile).join("\n");
  return inFile.hash === reviewed.hash || linesOf(reviewed).every((line) => now.includes(line));
}
