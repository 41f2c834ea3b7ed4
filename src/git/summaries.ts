// Keeps a little about each of many sessions, so that a list or a search need not read them all again.

import { BfError } from "../base/errors.ts";
import { readCache, writeCache } from "./cache.ts";
import type { Located } from "./catalog.ts";
import { type Snapshot, snapshotOf } from "./log.ts";
import type { Repo } from "./repo.ts";
import { prefetch, readTree } from "./trees.ts";

const MOST_SUMMARIES = 5000;

const SUMMARIES_AT_ONCE = 16;

type Kept<T> = [name: string, { tree: string; summary: T & { bulk?: Buffer }; bulkSize?: number }];

/**
 * What `make` says of each session, by name, or why it cannot be read. A summary must be JSON, and must depend only on
 * the session's files: it is kept until they or `version` change. Each sort of summary needs a `cache` of its own.
 * It may have a `Buffer` in `bulk`, which costs next to nothing to read back.
 */
export async function summarize<T extends object>(
  repo: Repo,
  located: readonly Pick<Located, "name" | "commit" | "tree">[],
  version: string,
  make: (snapshot: Snapshot) => T | Promise<T>,
  cache = "summaries",
): Promise<Map<string, T | BfError>> {
  const kept = load<T>(repo, cache, version);
  const failures = new Map<string, BfError>();
  const stale = located.filter(({ name, tree }) => kept.get(name)?.tree !== tree);

  // Offline, a partial clone still lists the sessions that it has.
  await prefetch(
    repo,
    stale.map(({ tree }) => tree),
  ).catch(() => {});
  const queue = stale.values();
  const work = async () => {
    for (const { name, commit, tree } of queue) {
      kept.delete(name);
      try {
        const session = { name, commit, tree: await readTree(repo, tree) };
        kept.set(name, { tree, summary: await make(await snapshotOf({ repo, beforeFiles: async () => {} }, session)) });
      } catch (error) {
        if (!(error instanceof BfError)) throw error;
        failures.set(name, error);
      }
    }
  };
  await Promise.all(Array.from({ length: SUMMARIES_AT_ONCE }, work));
  if (stale.length > failures.size) save(repo, cache, version, [...kept].slice(-MOST_SUMMARIES));
  return new Map(located.map(({ name }) => [name, failures.get(name) ?? (kept.get(name)?.summary as T)]));
}

function load<T>(repo: Repo, cache: string, version: string): Map<string, Kept<T>[1]> {
  const stored = readCache<{ version: string; kept: Kept<T>[] }>(repo, cache);
  if (stored?.value.version !== version) return new Map();
  let at = 0;
  for (const [, { summary, bulkSize }] of stored.value.kept) {
    if (bulkSize === undefined) continue;
    summary.bulk = stored.bytes.subarray(at, at + bulkSize);
    at += bulkSize;
  }
  return new Map(stored.value.kept);
}

function save<T>(repo: Repo, cache: string, version: string, all: Kept<T>[]): void {
  const kept = all.map(([name, { tree, summary }]) => {
    const { bulk, ...rest } = summary;
    return [name, bulk ? { tree, summary: rest, bulkSize: bulk.length } : { tree, summary }];
  });
  const bulks = all.flatMap(([, { summary }]) => summary.bulk ?? []);
  writeCache(repo, cache, { version, kept }, bulks);
}
