// Lists the renames in HEAD's history. That means comparing commits, which is slow, so the list is cached and a later
// call looks only at the new commits.

import { readCache, writeCache } from "./cache.ts";
import type { Repo } from "./repo.ts";
import { shallowBoundary } from "./shallow.ts";
import { findCommit, isPartialClone } from "./trees.ts";

export interface Rename {
  from: string;
  to: string;
  /** In seconds since 1970. For a rename on a side branch, the time of its merge. Infinite if it is only staged. */
  time: number;
}

/** The cached list, with the HEAD, the earliest time and the shallow boundary for which it was made. */
interface Known {
  head: string;
  since: number;
  edge: string;
  renames: Rename[];
}

const MOST_COMMITS = 20_000;

/** Oldest first. `since` is in seconds. `withStaged` adds those that are not committed, and reads the whole index. */
export async function renamesSince(repo: Repo, since: number, withStaged: boolean): Promise<Rename[]> {
  const head = await findCommit(repo, "HEAD");
  if (!head) return [];
  // A partial clone would have to download files to judge how alike they are, so there only exact renames are found.
  const flags = [isPartialClone(repo) ? "-M100%" : "-M", "--diff-filter=R", "--name-status", "--no-relative", "-z"];
  const [committed, staged] = await Promise.all([
    committedRenames(repo, head, since, flags),
    withStaged ? repo.query(["diff-index", "--cached", ...flags, head, "--"]) : "",
  ]);
  return [...committed, ...renamesIn(staged)];
}

async function committedRenames(repo: Repo, head: string, since: number, flags: string[]): Promise<Rename[]> {
  const edge = shallowBoundary(repo);
  const cached = readCache<Known>(repo, "renames");
  const known =
    cached && cached.since <= since && cached.edge === edge && (await findCommit(repo, cached.head)) && cached;
  if (known && known.head === head) return known.renames;
  const from = known ? known.since : since;
  const walk = ["--first-parent", "-m", `--max-count=${MOST_COMMITS}`, `--max-age=${from}`, "--no-show-signature"];
  const range = known ? `${known.head}..${head}` : head;
  const log = ["-c", "log.diffMerges=separate", "log", "--format=%ct"];
  const listed = await repo.query([...log, ...walk, ...flags, range, "--"]);
  const all = [...(known ? known.renames : []), ...renamesIn(listed).reverse()];
  const renames = [...new Map(all.map((rename) => [JSON.stringify(rename), rename])).values()];
  writeCache(repo, "renames", { head, since: from, edge, renames } satisfies Known);
  return renames;
}

/** Reads times, each followed by its commit's `R100 old new` triples. With no time, a move is not committed yet. */
function renamesIn(listed: string): Rename[] {
  const fields = listed.split("\0");
  const renames: Rename[] = [];
  let time = Number.POSITIVE_INFINITY;
  for (let at = 0; at < fields.length; at++) {
    const field = fields[at]?.trim() ?? "";
    if (field.startsWith("R")) renames.push({ from: fields[++at] ?? "", to: fields[++at] ?? "", time });
    else if (field !== "") time = Number(field);
  }
  return renames;
}
