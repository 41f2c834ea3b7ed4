// The files as they were when a task passed, for the next task's proof to go back to. They may never be committed like
// that, so they are kept as git objects in the user's cache. Where one is missing, a proof takes less out.

import { existsSync, lstatSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { cacheFolder } from "../agents/environment.ts";
import { attempt } from "../base/errors.ts";
import { shortHash } from "../base/ids.ts";
import { pathWithin } from "../base/paths.ts";
import { deleteOldest } from "../git/cache.ts";
import { hashObjects, isReadable, LARGEST_READ } from "../git/contents.ts";
import type { Repo } from "../git/repo.ts";

/** For all repositories together. docs/building.md states these. */
const KEPT_LIMITS = { files: 2000, bytes: 100_000_000, days: 30 };

/** Each repository has its own, so that evidence cannot bring in a file from another. Only the user can read it. */
export function keptObjects({ env, stateDir }: Repo): string {
  return join(dirname(cacheFolder(env)), "proofs", shortHash(stateDir));
}

export function keepFiles(repo: Repo, paths: string[]): void {
  const folder = keptObjects(repo);
  // In a repository that holds the home folder, the kept files would be the next task's work.
  if (pathWithin(repo.root, folder) !== undefined) return;
  const files = paths.slice(0, KEPT_LIMITS.files).filter((path) => {
    const stats = attempt(() => lstatSync(join(repo.root, path)));
    return stats?.isFile() && stats.size <= LARGEST_READ && isReadable(join(repo.root, path));
  });
  attempt(() => {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    hashObjects(repo, files, ["-w"], { GIT_OBJECT_DIRECTORY: folder });
  });
  deleteOldest(dirname(folder), KEPT_LIMITS);
}

export function isKept(repo: Repo, id: string): boolean {
  return /^[0-9a-f]{40,64}$/.test(id) && existsSync(join(keptObjects(repo), id.slice(0, 2), id.slice(2)));
}
