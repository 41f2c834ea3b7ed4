// The file that a session's plan was brought in from, such as `specs/cache/tasks.md`. bf never writes to it, but the tool
// that made it has the builder tick the tasks there.

import { join } from "node:path";
import { attempt } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { LIMITS } from "../../base/limits.ts";
import { pathWithin } from "../../base/paths.ts";
import { LocalState } from "../../git/local.ts";
import type { Repo } from "../../git/repo.ts";
import { isSamePlan } from "../../plan/same-plan.ts";
import type { LoadedSession } from "./load.ts";

/** The key, in the session's local state, of the path of a file outside the repository. The log has only its name. */
export const OUTSIDE_FILE = "outside-file";

/** The text of that file as it is now. Undefined if it is gone or cannot be read, or now holds another plan. */
export function sourceFileText(repo: Repo, { located, session }: LoadedSession): string | undefined {
  const brought = session.plans.findLast((entry) => "from" in entry && entry.from);
  if (!brought || !("from" in brought) || !brought.from) return undefined;
  const inRepo = join(repo.root, brought.from);
  if (!pathWithin(repo.root, inRepo)) return undefined;
  const path = new LocalState(repo, located.name).read<string>(OUTSIDE_FILE) ?? inRepo;
  const text = attempt(() => readText(path, { name: path, limit: LIMITS.plan }));
  // A clone that has only the pull request's record has the last version's text, and no other.
  return text !== undefined && isSamePlan(brought.body || (session.plan?.body ?? ""), text) ? text : undefined;
}
