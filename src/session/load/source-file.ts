// The file that a session's plan was brought in from, such as `specs/cache/tasks.md`. bf never writes to it, but the tool
// that made it has the builder tick the tasks there.

import { join } from "node:path";
import { attempt } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { LIMITS } from "../../base/limits.ts";
import { pathWithin } from "../../base/paths.ts";
import { LocalState } from "../../git/local.ts";
import type { Repo } from "../../git/repo.ts";
import type { Task } from "../../plan/read.ts";
import { isSamePlan } from "../../plan/same-plan.ts";
import type { TaskPair } from "../../plan/same-task.ts";
import { carryTicks } from "../../plan/ticks.ts";
import { ticklessLines } from "../../transcript/boxes.ts";
import { withoutFormatting } from "../../transcript/formatting.ts";
import { plainPlan } from "../../transcript/plan-hash.ts";
import type { LoadedSession } from "./load.ts";

/** The key, in the session's local state, of the path of a file outside the repository. The log has only its name. */
export const OUTSIDE_FILE = "outside-file";

/** The plan as it was brought in, with the ticks that its file has now. Undefined if that is gone or holds another plan. */
export function tickedInSource(repo: Repo, { located, session }: LoadedSession): string | undefined {
  const brought = session.plans.findLast((entry) => "from" in entry && entry.from);
  if (!brought || !("from" in brought) || !brought.from) return undefined;
  const inRepo = join(repo.root, brought.from);
  if (!pathWithin(repo.root, inRepo)) return undefined;
  const path = new LocalState(repo, located.name).read<string>(OUTSIDE_FILE) ?? inRepo;
  const text = attempt(() => readText(path, { name: path, limit: LIMITS.plan }));
  // A clone that has only the pull request's record has the last version's text, and no other.
  const reviewed = brought.body || (session.plan?.body ?? "");
  if (text === undefined || plainPlan(text) === plainPlan(reviewed) || !isSamePlan(reviewed, text)) return undefined;
  return carryTicks(text, reviewed, isOnlyAddedTo);
}

/** A builder may add to a task as it ticks it, such as `- Done in 3f2a1c`. A task with a line changed is another task. */
function isOnlyAddedTo({ before: inFile, after: reviewed }: TaskPair): boolean {
  const linesOf = ({ source }: Task) => ticklessLines(source.split("\n")).map((line) => withoutFormatting([line]));
  const now = linesOf(inFile).join("\n");
  return inFile.hash === reviewed.hash || linesOf(reviewed).every((line) => now.includes(line));
}
