// What the working tree's files hold now, as the ids that git would give them. Evidence is compared by these ids, so a
// commit, a rebase or a squash of the same code changes nothing.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { accessSync, constants, existsSync, lstatSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../base/errors.ts";
import { shortHash } from "../base/ids.ts";
import { LIMITS } from "../base/limits.ts";
import { pathWithin } from "../base/paths.ts";
import { readCache, writeCache } from "./cache.ts";
import { gitFailure } from "./failures.ts";
import type { Repo } from "./repo.ts";

/** In bytes. A larger file is never read, and is known by its size alone. */
export const LARGEST_READ = 5_000_000;
const PATHS_PER_COMMAND = 200;

/** Synchronous, like all that works out a task's state. */
function gitNow({ root, env }: Repo, args: string[], variables = {}): string {
  const options = { cwd: root, env: { ...env, ...variables }, encoding: "utf8", maxBuffer: LIMITS.gitOutput } as const;
  const { status, stdout, stderr, error } = spawnSync("git", args, options);
  if (status !== 0) throw gitFailure(args, error?.message ?? stderr);
  return stdout;
}

/** The files that git tracks, in submodules too, and the untracked ones that it does not ignore. */
export function listFiles(repo: Repo, folder = ""): string[] {
  const list = (...flags: string[]) => gitNow(repo, ["-C", folder, "ls-files", "-z", ...flags]).split("\0");
  const tracked = list("--stage").flatMap((line) => {
    const path = line.slice(line.indexOf("\t") + 1);
    const isModule = line.startsWith("160000") && existsSync(join(repo.root, folder, path, ".git"));
    return isModule ? listFiles(repo, `${folder}${path}/`) : path ? folder + path : [];
  });
  return [...tracked, ...list("--others", "--exclude-standard").flatMap((path) => (path ? folder + path : []))];
}

/** The blob id of each of `paths` that is a file or a link. One that is too large or unreadable gets `size:<bytes>`. */
export function contentIds(repo: Repo, paths: Iterable<string>): Map<string, string> {
  const ids = new Map<string, string>();
  const readable: string[] = [];
  for (const path of new Set(paths)) {
    const file = join(repo.root, path);
    const stats = pathWithin(repo.root, file) ? attempt(() => lstatSync(file)) : undefined;
    if (stats?.isSymbolicLink()) {
      const target = readlinkSync(file, "buffer");
      ids.set(path, createHash(repo.objectFormat).update(`blob ${target.length}\0`).update(target).digest("hex"));
    } else if (stats?.isFile()) {
      if (stats.size <= LARGEST_READ && isReadable(file)) readable.push(path);
      else ids.set(path, `size:${stats.size}`);
    }
  }
  for (const [at, id] of hashObjects(repo, readable).entries()) ids.set(readable[at] ?? "", id);
  return ids;
}

export function isReadable(file: string): boolean {
  return attempt(() => accessSync(file, constants.R_OK) ?? true) === true;
}

/** git does the hashing, since it alone knows what it would do to a file's line endings. */
export function hashObjects(repo: Repo, paths: string[], flags: string[] = [], variables = {}): string[] {
  const ids: string[] = [];
  for (let at = 0; at < paths.length; at += PATHS_PER_COMMAND) {
    const args = [
      "-c",
      "core.safecrlf=false",
      "hash-object",
      ...flags,
      "--",
      ...paths.slice(at, at + PATHS_PER_COMMAND),
    ];
    ids.push(...gitNow(repo, args, variables).trimEnd().split("\n"));
  }
  return ids;
}

/** Evidence names a file by the `shortHash` of its path, since an untracked file's name is private. */
export function pathsNamed(names: Set<string>, paths: string[]): string[] {
  return [...new Set(paths)].filter((path) => names.has(shortHash(path)));
}

/** The paths that have these `names`. The working tree is listed only if `likelyPaths` and the cache lack one. */
export function findPaths(repo: Repo, names: string[], likelyPaths: string[]): string[] {
  const wanted = new Set(names);
  const cached = readCache<string[]>(repo, "checked-paths") ?? [];
  const known = pathsNamed(wanted, [...likelyPaths, ...cached]);
  if (known.length === wanted.size) return known;
  const all = pathsNamed(wanted, [...known, ...listFiles(repo)]);
  if (all.length > known.length) writeCache(repo, "checked-paths", [...new Set([...cached, ...all])]);
  return all;
}

/** Like `contentIds`, but keyed by the names that evidence uses. */
export function contentIdsByName(repo: Repo, paths: string[]): Map<string, string> {
  return new Map([...contentIds(repo, paths)].map(([path, id]) => [shortHash(path), id]));
}
