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

export interface Built {
  /** HEAD, and a hash of whatever differs from it. */
  commit?: string;
  dirty?: string;
  /** The commit that the work is measured from. There is none in a repository that began with the plan. */
  since?: string;
  files: string[];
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
  /** Added and removed. */
  lines: number;
}

const ROOM = { characters: 240_000, files: 400 };
const LARGEST_HASHED = 5_000_000;
const MOST_FILES_STORED = 200;

/** `from` is a commit as the user typed it, in place of the plan's base. */
export async function builtSince(repo: Repo, located: Located, from?: string): Promise<Built> {
  const commit = await findCommit(repo, "HEAD");
  const since = from === undefined ? commit && (await baseOf(repo, located, commit)) : await commitNamed(repo, from);
  const [all, uncommitted] = await Promise.all([changesSince(repo, since), changesSince(repo, commit)]);
  const state = createHash("sha256");
  for (const { path } of uncommitted) {
    const content = contentOf(repo, path, LARGEST_HASHED) ?? "";
    state.update(`${path}\0${content.length}\0`).update(content);
  }
  const dirty = uncommitted.length > 0 ? state.digest("hex").slice(0, 16) : undefined;
  return { commit, dirty, since, files: all.map(({ path }) => path) };
}

export async function commitNamed(repo: Repo, typed: string): Promise<string> {
  const commit = (await findCommit(repo, typed)) ?? (await findCommit(repo, `refs/remotes/origin/${typed}`));
  if (commit) return commit;
  throw usageError(
    "unknown-commit",
    `There is no branch or commit "${oneLine(typed, 80)}" here.`,
    "Fetch it first. In GitHub Actions, check out with `fetch-depth: 0`.",
  );
}

/** Where HEAD stood before the session's first commit. After a squash and a fresh clone, that is before the merge. */
async function baseOf(repo: Repo, { name, commit }: Located, head: string): Promise<string | undefined> {
  const listed = await repo.query(["rev-list", "--topo-order", "--reverse", commit, "--", sessionFolder(name)]);
  const [first = commit] = listed.split("\n").filter(Boolean);
  const parent = await findCommit(repo, `${first}^`);
  if (parent) return repo.lookUp(["merge-base", parent, head]);
  // The oldest commit of a shallow clone only seems to add every file.
  return (await isShallow(repo)) ? first : undefined;
}

async function treeOf(repo: Repo, commit: string | undefined): Promise<string> {
  return commit ?? emptyTree(repo);
}

/** Unlike `git diff`, this never refreshes the index, and runs no program that the user's settings name for diffs. */
const DIFF = ["-c", "core.quotePath=false", "diff-index", "--no-renames", "--no-ext-diff", "--no-textconv"];

async function changesSince(repo: Repo, since: string | undefined): Promise<ChangedFile[]> {
  const paths = ["--", ".", ":(exclude).botference"];
  const [counted, others] = await Promise.all([
    repo.query([...DIFF, "--numstat", "-z", await treeOf(repo, since), ...paths]),
    repo.query(["ls-files", "--others", "--exclude-standard", "-z", ...paths]),
  ]);
  const tracked = [...counted.matchAll(/([\d-]+)\t([\d-]+)\t([^\0]+)\0/g)].map(([, added, removed, path = ""]) => ({
    path,
    tracked: true,
    lines: Number(added) + Number(removed) || 0,
  }));
  const untracked = others.split("\0").filter(Boolean);
  return [...tracked, ...untracked.map((path) => ({ path, tracked: false, lines: 0 }))];
}

/** A link is never followed. Undefined for what is too large, gone, or no file. */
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

/** Each file is sent whole or not at all. Those in `first` get their room before the others, and then the smallest. */
export async function diffSince(
  repo: Repo,
  since: string | undefined,
  findWithheld: (paths: string[]) => Promise<Set<string>>,
  first: string[],
): Promise<Diff> {
  const [all, tree] = await Promise.all([changesSince(repo, since), treeOf(repo, since)]);
  const withheld = await findWithheld(all.map(({ path }) => path));
  const readable = all.filter(({ path }) => !withheld.has(path));
  const rank = ({ path }: ChangedFile) => Number(!isAmong(path, first));
  const patches: string[] = [];
  const tooLarge: string[] = [];
  let room = ROOM.characters;
  for (const [at, change] of readable.toSorted((a, b) => rank(a) - rank(b) || a.lines - b.lines).entries()) {
    const patch = at < ROOM.files && change.lines < room ? await patchOf(repo, tree, change, room) : undefined;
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

/** A plan may name a file by the end of its path, or name its folder. */
export function isAmong(path: string, named: readonly string[]): boolean {
  return named.some((name) => `/${path}`.endsWith(`/${name}`) || path.startsWith(name.replace(/\/?$/, "/")));
}

/** The changed files that may be this task's work: its own first, then those that no other task names. */
export function filesOf(task: Task, tasks: readonly Task[], { files }: Built): string[] {
  const named = tasks.flatMap((each) => each.files);
  const own = files.filter((path) => isAmong(path, task.files));
  return [...own, ...files.filter((path) => !isAmong(path, named))].slice(0, MOST_FILES_STORED);
}
