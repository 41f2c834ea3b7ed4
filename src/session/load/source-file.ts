// The file that a session's plan was brought in from, such as `specs/cache/tasks.md`. bf never writes to it, but the tool
// that made it has the builder tick the tasks there.

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { attempt } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { LIMITS } from "../../base/limits.ts";
import { nonEmpty } from "../../base/lists.ts";
import { pathWithin } from "../../base/paths.ts";
import { listFiles } from "../../git/contents.ts";
import { LocalState } from "../../git/local.ts";
import type { Repo } from "../../git/repo.ts";
import { GSD_TASK } from "../../plan/formats/gsd.ts";
import { type Built, withBuilt } from "../../plan/outline.ts";
import { type Task, tasksIn } from "../../plan/read.ts";
import { isSamePlan } from "../../plan/same-plan.ts";
import type { TaskPair } from "../../plan/same-task.ts";
import { carryKeptTicks, carryTicks } from "../../plan/ticks.ts";
import { ticklessLines } from "../../transcript/boxes.ts";
import { withoutFormatting } from "../../transcript/formatting.ts";
import { plainPlan } from "../../transcript/plan-hash.ts";
import type { Session } from "../../transcript/session.ts";

/** The key, in the session's local state, of the path of a file outside the repository. The log has only its name. */
export const OUTSIDE_FILE = "outside-file";

/** A `LoadedSession` will do. */
type Named = { located: { name: string }; session: Session };

interface Source {
  /** The file's absolute path, and the text that it has now. */
  path: string;
  text: string;
  /** The plan as it was brought in. */
  reviewed: string;
}

/** Undefined if the file is gone or holds another plan. */
function sourceOf(repo: Repo, loaded: Named): Source | undefined {
  const origin = originOf(repo, loaded);
  const text = origin && attempt(() => readText(origin.path, { name: origin.path, limit: LIMITS.plan }));
  return origin && text !== undefined && isSamePlan(origin.reviewed, text) ? { ...origin, text } : undefined;
}

function originOf(repo: Repo, { located, session }: Named): Omit<Source, "text"> | undefined {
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
export function tickedInSource(repo: Repo, loaded: Named): string | undefined {
  const source = sourceOf(repo, loaded);
  if (!source || plainPlan(source.text) === plainPlan(source.reviewed)) return undefined;
  return carryTicks(source.text, source.reviewed, isOnlyAddedTo);
}

/**
 * GSD ticks nothing: it writes `01-02-SUMMARY.md` beside `01-02-PLAN.md` once that is built. This gives that file's name.
 * `tasks` are those of the plan at `path`.
 */
export function summaryBeside(path: string, tasks: () => Task[]): string | undefined {
  const summary = path.replace(/PLAN(?=\.md$)/, "SUMMARY").replace(/plan(?=\.md$)/, "summary");
  if (summary === path || !existsSync(summary)) return undefined;
  // Any project may have a `PLAN.md` and a `SUMMARY.md`. GSD's have a number in their names, or its elements.
  const isGsd = /\d-plan\.md$/i.test(path) || tasks().some(({ source }) => GSD_TASK.test(source));
  return isGsd ? basename(summary) : undefined;
}

/** `tasks` as GSD's summary has them, if there is one. A task that the file lacks is not among those that are built. */
export function doneBySummary(repo: Repo, loaded: Named, tasks: Task[]): Task[] {
  const origin = originOf(repo, loaded);
  const inFile = () => [origin?.reviewed, sourceOf(repo, loaded)?.text].flatMap((text) => tasksIn(text ?? ""));
  const summary = origin && summaryBeside(origin.path, inFile);
  if (!summary) return tasks;
  const hashes = new Set(inFile().map(({ hash }) => hash));
  return withBuilt(tasks, { built: tasks.filter(({ hash }) => hashes.has(hash)).map(({ id }) => id), summary });
}

/** What the file or its summary has as built, and the stored plan does not. A checkpoint keeps this. */
export function builtInSource(repo: Repo, loaded: Named): Built {
  const stored = loaded.session.plan?.body;
  if (stored === undefined || !originOf(repo, loaded)) return {};
  const ticked = carryKeptTicks(tickedInSource(repo, loaded) ?? "", stored);
  const [before, now] = [tasksIn(stored), doneBySummary(repo, loaded, tasksIn(ticked))];
  const built = now.filter(({ done }, at) => done && !before[at]?.done).map(({ id }) => id);
  return { built: nonEmpty(built), summary: now.find(({ summary }) => summary)?.summary };
}

/** A builder may add to a task as it ticks it, such as `- Done in 3f2a1c`. A task with a line changed is another task. */
function isOnlyAddedTo({ before: inFile, after: reviewed }: TaskPair): boolean {
  const linesOf = ({ source }: Task) => ticklessLines(source.split("\n")).map((line) => withoutFormatting([line]));
  const now = linesOf(inFile).join("\n");
  return inFile.hash === reviewed.hash || linesOf(reviewed).every((line) => now.includes(line));
}
