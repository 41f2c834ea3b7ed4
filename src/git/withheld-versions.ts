// Which versions of files the history tools keep from a seat. A rule names today's paths, but it is meant for their
// content: after `git mv prod.key keys/`, or `cp settings.json .env`, older commits have the secret under another name.

import { createHash } from "node:crypto";
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../base/errors.ts";
import type { Repo } from "./repo.ts";

/** In bytes. A larger file of the checkout is not compared with those in history. */
const MAX_COMPARED = 1_000_000;

/** What a seat may read of the checkout today. `ReadableFiles` is one. */
export interface Rule {
  /** Those of `paths`, from the repository's root, whose content a seat must not see. */
  withheldAmong(paths: string[]): Promise<Set<string>>;
  /** The absolute paths of withheld files that are on the disk. */
  withheldFiles(): string[];
}

/** A file's content, as its blob's id, under one name. */
export interface Version {
  path: string;
  blob: string;
}

/** The two sides of a change have different paths only if it is a rename. */
export type Change = [before: Version, after: Version];

/** Reads the output of `git diff` or `git log` with `--raw --no-abbrev -z`. */
export function changesIn(raw: string): Change[] {
  const change = /:\d+ \d+ (\w+) (\w+) (?:R\d+\0([^\0]+)|\w+)\0([^\0]+)/g;
  return [...raw.matchAll(change)].map(([, before = "", after = "", from, path = ""]) => [
    { path: from ?? path, blob: before },
    { path, blob: after },
  ]);
}

/** The paths of those `versions` that a seat must not see. `history` has the changes that may tie one to a withheld file. */
export async function withheldPaths(repo: Repo, rule: Rule, history: Change[], versions: Version[]) {
  const idOf = (bytes: Buffer) =>
    createHash(repo.objectFormat).update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
  const idOnDisk = (file: string) =>
    attempt(() => (lstatSync(file).size > MAX_COMPARED ? undefined : idOf(readFileSync(file))));
  const empty = idOf(Buffer.alloc(0));
  // Git gives an id of zeros for the side of a change that has no file.
  const known = [...history.flat(), ...versions].filter(({ blob }) => blob !== empty && /[^0]/.test(blob));
  const renames = history.filter(([before, after]) => before.path !== after.path);

  const paths = await rule.withheldAmong([...new Set([...known, ...versions].map(({ path }) => path))]);
  const blobs = new Set(rule.withheldFiles().flatMap((file) => idOnDisk(file) ?? []));
  blobs.delete(empty);
  // A secret under a name that is gone makes that an earlier name, whose other versions are secret too.
  for (let size = -1; size !== paths.size + blobs.size; ) {
    size = paths.size + blobs.size;
    for (const [before, after] of renames) if (paths.has(after.path)) blobs.add(before.blob);
    for (const { path, blob } of known) {
      if (paths.has(path)) blobs.add(blob);
      else if (blobs.has(blob) && !existsSync(join(repo.root, path))) paths.add(path);
    }
  }
  // After `cp .env.example .env`, the example is still the project's.
  const isCopy = ({ path, blob }: Version) => blobs.has(blob) && idOnDisk(join(repo.root, path)) !== blob;
  return new Set(versions.filter((version) => paths.has(version.path) || isCopy(version)).map(({ path }) => path));
}
