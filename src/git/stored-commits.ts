// Reads commits that are about to be made again, as a rebase would, and keeps the old ones where git does not prune them.

import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { explainDiskErrors } from "./failures.ts";
import type { Repo } from "./repo.ts";
import { readObject } from "./trees.ts";

export interface StoredCommit {
  id: string;
  parents: string[];
  message: string;
  /** The variables, such as `GIT_AUTHOR_NAME`, that give a new commit the author and dates of this one. */
  authorship: NodeJS.ProcessEnv;
  /** git's letter for each changed path: `A`, `M` or `D`. A merge has only the paths that differ from all its parents. */
  changes: Map<string, string>;
}

export async function readCommits(repo: Repo, ids: readonly string[]): Promise<StoredCommit[]> {
  if (ids.length === 0) return [];
  const flags = ["--stdin", "--root", "-r", "-c", "-z", "--name-status", "--no-renames", "--ignore-submodules=none"];
  const listed = await repo.git(["diff-tree", ...flags], { input: `${ids.join("\n")}\n` });
  // The output is a commit's id, then a status and a path for each change, all ended by NUL.
  const changes = new Map(ids.map((id) => [id, new Map<string, string>()]));
  const words = listed.split("\0").values();
  let current: Map<string, string> | undefined;
  for (const word of words) {
    if (changes.has(word)) current = changes.get(word);
    else if (word !== "") current?.set(words.next().value ?? "", word.charAt(0));
  }
  return Promise.all(
    [...changes].map(async ([id, changed]) => ({ ...(await readCommit(repo, id)), changes: changed })),
  );
}

async function readCommit(repo: Repo, id: string): Promise<Omit<StoredCommit, "changes">> {
  const text = (await readObject(repo, id, "commit")).data.toString();
  const [header = ""] = text.split("\n\n", 1);
  const [, name, email, authored] = /^author (.*?) ?<(.*)> (.*)$/m.exec(header) ?? [];
  const [, committed] = /^committer .*> (.*)$/m.exec(header) ?? [];
  return {
    id,
    parents: header.match(/(?<=^parent )\w+/gm) ?? [],
    message: text.slice(header.length + 2),
    authorship: {
      GIT_AUTHOR_NAME: name,
      GIT_AUTHOR_EMAIL: email,
      GIT_AUTHOR_DATE: `@${authored}`,
      GIT_COMMITTER_DATE: `@${committed}`,
    },
  };
}

/**
 * Saves `commits`, oldest first, as a pack file in `folder`. A ref would keep them too, but `git push --mirror` would
 * then publish them, and `git log --all` would show them.
 */
export async function packCommits(repo: Repo, folder: string, commits: readonly StoredCommit[]): Promise<void> {
  const ids = new Set(commits.map(({ id }) => id));
  const older = commits.flatMap(({ parents }) => parents.filter((parent) => !ids.has(parent)));
  const tip = commits.at(-1)?.id ?? "";
  explainDiskErrors(() => mkdirSync(folder, { recursive: true }));
  const input = [tip, ...older.map((id) => `^${id}`), ""].join("\n");
  await repo.git(["-c", "core.fsync=pack", "pack-objects", "--quiet", "--revs", join(folder, tip)], { input });
}

/** Puts the commits that `packCommits` saved in `folder` back in the repository, with no ref. Returns each pack's tip. */
export async function unpackCommits(repo: Repo, folder: string): Promise<string[]> {
  const packs = explainDiskErrors(() => (existsSync(folder) ? readdirSync(folder) : [])).filter((file) =>
    file.endsWith(".pack"),
  );
  for (const pack of packs) {
    await repo.git(["unpack-objects", "-q"], { input: explainDiskErrors(() => readFileSync(join(folder, pack))) });
  }
  return packs.map((pack) => pack.slice(0, pack.indexOf("-")));
}
