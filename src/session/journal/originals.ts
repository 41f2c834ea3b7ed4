// The commits that hold taken-back turns are replaced (see withhold/withhold.ts). The original commits stay in
// the session's local state, so that `bf undo` of a retry and `bf fork --commit` can still bring those turns back.

import { join } from "node:path";
import { LocalState } from "../../git/local.ts";
import { readSession, type Snapshot } from "../../git/log.ts";
import type { Repo } from "../../git/repo.ts";
import { packCommits, type StoredCommit, unpackCommits } from "../../git/stored-commits.ts";
import type { Entry } from "../../transcript/entry.ts";

/** A key of the local state: the names of the session's folder in the original commits, since it may be renamed. */
const FOLDER_NAMES = "withheld-names";

function folderOf(local: LocalState): string {
  return join(local.folder, "withheld");
}

export async function keepOriginalCommits(repo: Repo, name: string, commits: StoredCommit[]): Promise<void> {
  const local = new LocalState(repo, name);
  local.write(FOLDER_NAMES, [...new Set([name, ...(local.read<string[]>(FOLDER_NAMES) ?? [])])]);
  await packCommits(repo, folderOf(local), commits);
}

/** Lets git find the original commits again, even after `git gc`. Returns the tip that the branch had each time. */
export function restoreOriginalCommits(repo: Repo, name: string): Promise<string[]> {
  return unpackCommits(repo, folderOf(new LocalState(repo, name)));
}

/** Like `readSession`, for a commit that may be from before the session was renamed. */
export async function readUnderAnyName(repo: Repo, name: string, commit: string): Promise<Snapshot | undefined> {
  for (const each of [name, ...(new LocalState(repo, name).read<string[]>(FOLDER_NAMES) ?? [])]) {
    const snapshot = await readSession(repo, each, commit);
    if (snapshot) return snapshot;
  }
  return undefined;
}

/** The whole entry for each stub among `entries`, as far as this clone has them. */
export async function originalsOf(repo: Repo, name: string, entries: readonly Entry[]): Promise<Entry[]> {
  const wanted = new Set(entries.filter(({ withheld }) => withheld).map(({ id }) => id));
  const originals: Entry[] = [];
  for (const tip of wanted.size > 0 ? await restoreOriginalCommits(repo, name) : []) {
    for (const entry of (await readUnderAnyName(repo, name, tip))?.entries ?? []) {
      if (!entry.withheld && wanted.delete(entry.id)) originals.push(entry);
    }
  }
  return originals;
}
