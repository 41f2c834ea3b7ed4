// A shallow clone lacks the history before some commits.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Repo } from "./repo.ts";

export async function isShallow(repo: Repo): Promise<boolean> {
  return (await repo.query(["rev-parse", "--is-shallow-repository"])) === "true";
}

/** The ids of the commits at which a shallow clone's history ends, one on each line. Empty for a full clone. */
export function shallowBoundary(repo: Repo): string {
  try {
    return readFileSync(join(repo.commonDir, "shallow"), "utf8");
  } catch {
    return "";
  }
}
