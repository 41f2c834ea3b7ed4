// A shallow clone lacks the history before some commits.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../base/errors.ts";
import type { Repo } from "./repo.ts";

export function isShallow(repo: Repo): boolean {
  return shallowBoundary(repo) !== "";
}

/** The ids of the commits at which a shallow clone's history ends, one on each line. Empty for a full clone. */
export function shallowBoundary(repo: Repo): string {
  return attempt(() => readFileSync(join(repo.commonDir, "shallow"), "utf8")) ?? "";
}
