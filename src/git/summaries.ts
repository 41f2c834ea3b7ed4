// Caches a little about each of many sessions, so that a list or a search need not read them all again.

import { BfError } from "../base/errors.ts";
import { escapeAsUnicode } from "../base/text.ts";
import { readCache, writeCache } from "./cache.ts";
import type { Located } from "./catalog.ts";
import { type Snapshot, snapshotOf } from "./log.ts";
import type { Repo } from "./repo.ts";
import { prefetch, readTree } from "./trees.ts";

const MOST_SUMMARIES = 5000;
const SUMMARIES_AT_ONCE = 16;

type SessionState = Pick<Located, "name" | "commit" | "tree">;

/**
 * What `make` returns for each of `sessions`, in their order, or the error that stopped one from being read.
 * A summary is cached under `cacheKey` until the session's files change, so it must be JSON data and depend on nothing else.
 */
export async function summarize<T>(
  repo: Repo,
  sessions: readonly SessionState[],
  cacheKey: string,
  make: (snapshot: Snapshot) => T | Promise<T>,
): Promise<(T | BfError)[]> {
  const keyOf = ({ name, tree }: SessionState) => `${name}/${tree}`;
  // As JSON, many small objects are read in two thirds of the time that the cache's own format takes.
  const summaries = new Map<string, T>(JSON.parse(readCache<string>(repo, cacheKey) ?? "[]"));
  const failures = new Map<string, BfError>();
  const missing = sessions.filter((session) => !summaries.has(keyOf(session)));

  // The fetch fails in a partial clone that is offline. The sessions whose files are here are still listed.
  const trees = missing.map(({ tree }) => tree);
  await prefetch(repo, trees).catch(() => {});
  const queue = missing.values();
  const work = async () => {
    for (const session of queue) {
      try {
        const tree = await readTree(repo, session.tree);
        summaries.set(keyOf(session), await make(await snapshotOf({ repo }, { ...session, tree })));
      } catch (error) {
        if (!(error instanceof BfError)) throw error;
        failures.set(keyOf(session), error);
      }
    }
  };
  await Promise.all(Array.from({ length: SUMMARIES_AT_ONCE }, work));

  if (missing.length > failures.size) {
    // Older states of these sessions are dropped. Other sessions stay, since the next caller may ask for them.
    const [keys, names] = [new Set(sessions.map(keyOf)), new Set(sessions.map(({ name }) => name))];
    const kept = [...summaries].filter(([key]) => keys.has(key) || !names.has(key.slice(0, key.indexOf("/"))));
    // One character that is not ASCII would double the size of the whole text, and the time to read it.
    writeCache(repo, cacheKey, escapeAsUnicode(JSON.stringify(kept.slice(-MOST_SUMMARIES)), /[\u0080-\uffff]/g));
  }
  return sessions.map((session) => failures.get(keyOf(session)) ?? (summaries.get(keyOf(session)) as T));
}
