// What has been built since a plan was begun: committed, uncommitted and untracked. Nothing here writes, even in .git.

import { createHash } from "node:crypto";
import { lstatSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { usageError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import type { Located } from "../git/catalog.ts";
import type { Repo } from "../git/repo.ts";
import { isShallow } from "../git/shallow.ts";
import { emptyTree, findCommit } from "../git/trees.ts";
import type { Task } from "../plan/read.ts";
import { sessionFolder } from "../transcript/entry.ts";
import { maskText } from "../transcript/secrets/mask.ts";

/** Which code a result is about. */
interface CodeState {
  /** HEAD. Undefined in a repository with no commit. */
  commit?: string;
  /** A hash of the uncommitted changes, if there are any. */
  dirty?: string;
  /** The commit that the work is measured from. There is none in a repository that began with the plan. */
  since?: string;
  /** The files that differ between `since` and the working tree. */
  files: string[];
  /** Those of `files` that git does not track. */
  untracked: string[];
}

export interface Diff {
  text: string;
  /** Changed files that are not in `text`: they are withheld from the seats, or there is no room. */
  denied: string[];
  tooLarge: string[];
}

interface ChangedFile {
  path: string;
  tracked: boolean;
  /** Added plus removed. 0 for a file that is untracked or binary. */
  lines: number;
}

/** The most of a diff that a seat is sent. */
const DIFF_LIMITS = { characters: 240_000, files: 400 };
/** In bytes. A larger file counts in `CodeState.dirty` by its name only. */
const LARGEST_HASHED = 5_000_000;
const MOST_FILES_STORED = 200;

/** `from` is the value of `--since`. Without it, work is measured from where the plan began. */
export async function readCodeState(repo: Repo, located: Located, from?: string): Promise<CodeState> {
  const commit = await findCommit(repo, "HEAD");
  const since =
    from === undefined ? commit && (await commitBeforePlan(repo, located, commit)) : await commitNamed(repo, from);
  const [all, uncommitted] = await Promise.all([changesSince(repo, since), changesSince(repo, commit)]);
  const state = createHash("sha256");
  for (const { path } of uncommitted) {
    const content = contentOf(repo, path, LARGEST_HASHED) ?? "";
    state.update(`${path}\0${content.length}\0`).update(content);
  }
  const dirty = uncommitted.length > 0 ? state.digest("hex").slice(0, 16) : undefined;
  const untracked = all.filter(({ tracked }) => !tracked).map(({ path }) => path);
  return { commit, dirty, since, files: all.map(({ path }) => path), untracked };
}

/** `main` may mean `origin/main`, since a CI checkout often has no local branches. */
export async function commitNamed(repo: Repo, typed: string): Promise<string> {
  const commit = (await findCommit(repo, typed)) ?? (await findCommit(repo, `refs/remotes/origin/${typed}`));
  if (commit) return commit;
  throw usageError(
    "unknown-commit",
    `There is no branch or commit "${oneLine(typed, 80)}" here.`,
    "Fetch it first. In GitHub Actions, check out with `fetch-depth: 0`.",
  );
}

/**
 * The last commit that HEAD shares with the parent of the session's first commit. If the session was squashed and its
 * branch is gone, its first commit is the squash, so this is the default branch just before the merge.
 */
async function commitBeforePlan(repo: Repo, { name, commit }: Located, head: string): Promise<string | undefined> {
  const listed = await repo.query(["rev-list", "--topo-order", "--reverse", commit, "--", sessionFolder(name)]);
  const [first = commit] = listed.split("\n").filter(Boolean);
  const parent = await findCommit(repo, `${first}^`);
  if (parent) return repo.lookUp(["merge-base", parent, head]);
  // The oldest commit of a shallow clone only seems to add every file.
  return (await isShallow(repo)) ? first : undefined;
}

async function commitOrEmptyTree(repo: Repo, commit: string | undefined): Promise<string> {
  return commit ?? emptyTree(repo);
}

/** Unlike `git diff`, this never refreshes the index, and runs no program that the user's settings name for diffs. */
const DIFF = ["-c", "core.quotePath=false", "diff-index", "--no-renames", "--no-ext-diff", "--no-textconv"];

const PROJECT = ["--", ".", ":(exclude).botference"];

export async function untrackedFiles(repo: Repo): Promise<string[]> {
  return (await repo.query(["ls-files", "--others", "--exclude-standard", "-z", ...PROJECT]))
    .split("\0")
    .filter(Boolean);
}

async function changesSince(repo: Repo, since: string | undefined): Promise<ChangedFile[]> {
  const [counted, untracked] = await Promise.all([
    repo.query([...DIFF, "--numstat", "-z", await commitOrEmptyTree(repo, since), ...PROJECT]),
    untrackedFiles(repo),
  ]);
  const tracked = [...counted.matchAll(/([\d-]+)\t([\d-]+)\t([^\0]+)\0/g)].map(([, added, removed, path = ""]) => ({
    path,
    tracked: true,
    lines: Number(added) + Number(removed) || 0,
  }));
  return [...tracked, ...untracked.map((path) => ({ path, tracked: false, lines: 0 }))];
}

/** A symbolic link gives a note of its target, and is never followed. Undefined if `path` is too large, gone, or no file. */
function contentOf({ root }: Repo, path: string, limit: number): Buffer | undefined {
  const file = join(root, path);
  try {
    const stats = lstatSync(file);
    if (stats.isSymbolicLink()) return Buffer.from(`(a link to ${readlinkSync(file)})`);
    return stats.isFile() && stats.size <= limit ? readFileSync(file) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * The diff to send to a seat, with secrets masked. Each file is in it whole or not at all. If there is not room for all,
 * those in `first` go in before the others, and small ones before large ones. `findWithheld` says which paths the
 * seats may not see.
 */
export async function diffSince(
  repo: Repo,
  since: string | undefined,
  findWithheld: (paths: string[]) => Promise<Set<string>>,
  first: string[],
): Promise<Diff> {
  const [all, tree] = await Promise.all([changesSince(repo, since), commitOrEmptyTree(repo, since)]);
  const withheld = await findWithheld(all.map(({ path }) => path));
  const readable = all.filter(({ path }) => !withheld.has(path));
  const rank = ({ path }: ChangedFile) => Number(!isAmong(path, first));
  const patches: string[] = [];
  const tooLarge: string[] = [];
  let room = DIFF_LIMITS.characters;
  for (const [at, change] of readable.toSorted((a, b) => rank(a) - rank(b) || a.lines - b.lines).entries()) {
    const patch = at < DIFF_LIMITS.files && change.lines < room ? await patchOf(repo, tree, change, room) : undefined;
    if (patch === undefined || patch.length > room) tooLarge.push(change.path);
    else {
      patches.push(patch);
      room -= patch.length;
    }
  }
  return {
    text: maskText(patches.join("\n")).text,
    denied: all.map(({ path }) => path).filter((path) => withheld.has(path)),
    tooLarge,
  };
}

async function patchOf(
  repo: Repo,
  tree: string,
  { path, tracked }: ChangedFile,
  room: number,
): Promise<string | undefined> {
  // A pathspec that names a deleted file would also match a folder that has taken its place.
  if (tracked) return repo.query([...DIFF, "--patch", tree, "--", `:(literal)${path}`, `:(exclude,literal)${path}/`]);
  const content = contentOf(repo, path, room);
  if (content === undefined) return undefined;
  const head = `New file, not yet added to git: ${JSON.stringify(path)}`;
  return content.includes(0) ? `${head} (binary)` : `${head}\n${content.toString().trimEnd().replace(/^/gm, "+")}`;
}

/** Whether a plan that names `named` means `path`. Both `export.ts` and `src/` mean `src/export.ts`. */
export function isAmong(path: string, named: readonly string[]): boolean {
  return named.some((name) => `/${path}`.endsWith(`/${name}`) || path.startsWith(name.replace(/\/?$/, "/")));
}

/**
 * Gives a function for the `changed` files that may be a task's work: those that it names, then the tracked ones that no
 * task names. The result is committed, so an `untracked` file, which may be private, counts only if the task names it.
 */
export function changedFilesByTask(tasks: readonly Task[], changed: string[], untracked: string[]) {
  const isUntracked = new Set(untracked);
  const named = [...new Set(tasks.flatMap(({ files }) => files))];
  const unclaimed = changed.filter((path) => !isAmong(path, named) && !isUntracked.has(path));
  return (task: Task) =>
    [...changed.filter((path) => isAmong(path, task.files)), ...unclaimed].slice(0, MOST_FILES_STORED);
}
