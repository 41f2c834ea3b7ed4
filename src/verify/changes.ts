// The files that differ between a commit and the working tree: committed, uncommitted and untracked, in submodules too.
// Nothing here writes, even in .git.

import { existsSync, lstatSync, readFileSync, readlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { attempt } from "../base/errors.ts";
import { contentIds, LARGEST_READ } from "../git/contents.ts";
import type { Repo } from "../git/repo.ts";
import { emptyTree } from "../git/trees.ts";
import { maskText } from "../transcript/secrets/mask.ts";

export interface Change {
  /** From the repository's root. */
  path: string;
  tracked: boolean;
  /** Its content ids, as `contentIds` gives them. A new file has no `before`, and a deleted one no `after`. */
  before?: string;
  after?: string;
  /** git's mode for it, such as `100755`: the earlier one, unless the file is new. */
  mode: string;
  /** It is a folder that cannot be looked into, such as a submodule that is not checked out. It has no content ids. */
  opaque?: boolean;
  /** The submodule that it is in: that one's folder with a closing slash, its earlier commit, and its object folder. */
  module?: { folder: string; since: string; objects: string };
}

interface Diff {
  text: string;
  /** Changed files that are not in `text`: they are withheld from the seats, or there is no room. */
  denied: string[];
  tooLarge: string[];
}

/** The most of a diff that a seat is sent. */
const DIFF_LIMITS = { characters: 240_000, files: 400 };
/** Unlike `git diff`, this never refreshes the index, and runs no program that the user's settings name for diffs. */
const DIFF = ["-c", "core.quotePath=false", "diff-index", "--no-renames", "--no-ext-diff", "--no-textconv"];
/** A pathspec for all but the sessions. */
export const PROJECT = ["--", ".", ":(exclude).botference"];
const [ABSENT, SUBMODULE] = ["000000", "160000"];

/** In the repository, or in the submodule at `folder`. */
export async function untrackedFiles(repo: Repo, folder = ""): Promise<string[]> {
  const args = ["ls-files", "--others", "--exclude-standard", "-z", ...PROJECT];
  return (await repo.query(args, resolve(repo.root, folder))).split("\0").filter(Boolean);
}

/** With no `since`, every file is new. */
export async function changesSince(repo: Repo, since: string | undefined): Promise<Change[]> {
  const suspects = await suspectedChanges(repo, since ?? (await emptyTree(repo)));
  const ids = contentIds(
    repo,
    suspects.map(({ path }) => path),
  );
  const changes = new Map<string, Change>();
  for (const { isSure, ...suspect } of suspects) {
    const after = ids.get(suspect.path);
    if (changes.has(suspect.path) || (!isSure && after === suspect.before)) continue;
    // After `git rm --cached`, git calls a file deleted although it is there. It may then be listed again, as untracked.
    changes.set(suspect.path, {
      ...suspect,
      after,
      tracked: suspect.tracked || (after === undefined && suspect.before !== undefined),
    });
  }
  return [...changes.values()];
}

/** git reads no file for this, so it also lists one that was only touched. `isSure` says that the content does not matter. */
async function suspectedChanges(repo: Repo, since: string, module?: Change["module"]) {
  const folder = module?.folder ?? "";
  const [raw, others] = await Promise.all([
    repo.query([...DIFF, "--raw", "--ignore-submodules=none", "-z", since, ...PROJECT], resolve(repo.root, folder)),
    untrackedFiles(repo, folder),
  ]);
  const found: (Change & { isSure?: boolean })[] = [];
  for (const [, was = "", is = "", id = "", name] of raw.matchAll(/:(\d+) (\d+) (\w+) \w+ \w+\0([^\0]+)\0/g)) {
    const change = { path: folder + name, tracked: true, mode: was === ABSENT ? is : was, module };
    const before = was === ABSENT ? undefined : id;
    if (was !== SUBMODULE && is !== SUBMODULE) {
      found.push({ ...change, before, tracked: is !== ABSENT, isSure: was !== is && was !== ABSENT });
      continue;
    }
    const inner = await openSubmodule(repo, change.path, before);
    found.push(
      ...(inner ? await suspectedChanges(repo, inner.since, inner) : [{ ...change, opaque: true, isSure: true }]),
    );
  }
  for (const name of others) {
    const opaque = name.endsWith("/");
    found.push({ path: folder + name, tracked: false, mode: "100644", opaque, isSure: opaque, module });
  }
  return found;
}

/** Undefined if it is not checked out, or lacks its earlier `commit`. */
async function openSubmodule(repo: Repo, path: string, commit: string | undefined): Promise<Change["module"]> {
  const cwd = join(repo.root, path);
  if (!existsSync(join(cwd, ".git"))) return undefined;
  const since = commit
    ? await repo.lookUp(["rev-parse", "--verify", "--quiet", `${commit}^{commit}`], cwd)
    : await emptyTree(repo);
  const objects = resolve(cwd, await repo.query(["rev-parse", "--git-path", "objects"], cwd));
  return since ? { folder: `${path}/`, since, objects } : undefined;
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
  const tree = since ?? (await emptyTree(repo));
  const all = await changesSince(repo, tree);
  const withheld = await findWithheld(all.map(({ path }) => path));
  const isFirst = new Set(first);
  const rank = ({ path }: { path: string }) => Number(!isFirst.has(path));
  const readable = all.filter(({ path }) => !withheld.has(path)).sort((a, b) => rank(a) - rank(b));
  const candidates: { path: string; patch: string }[] = [];
  for (const change of readable.slice(0, DIFF_LIMITS.files)) {
    const patch = await patchOf(repo, tree, change);
    if (patch !== undefined && patch.length <= DIFF_LIMITS.characters) candidates.push({ path: change.path, patch });
  }
  const patches = new Map<string, string>();
  let room = DIFF_LIMITS.characters;
  for (const { path, patch } of candidates.sort((a, b) => rank(a) - rank(b) || a.patch.length - b.patch.length)) {
    if (patch.length > room) continue;
    patches.set(path, patch);
    room -= patch.length;
  }
  return {
    text: maskText([...patches.values()].join("\n")).text,
    denied: all.map(({ path }) => path).filter((path) => withheld.has(path)),
    tooLarge: readable.map(({ path }) => path).filter((path) => !patches.has(path)),
  };
}

/** Undefined for a file that is past `LARGEST_READ`, or cannot be read. */
async function patchOf(
  repo: Repo,
  tree: string,
  { path, tracked, after, module }: Change,
): Promise<string | undefined> {
  if (after?.startsWith("size:")) return undefined;
  if (tracked) {
    const folder = module?.folder ?? "";
    const name = path.slice(folder.length);
    // Past the threshold, git calls the file's earlier version binary, and does not read it.
    const options = ["--patch", `--src-prefix=a/${folder}`, `--dst-prefix=b/${folder}`, module?.since ?? tree];
    // A pathspec that names a deleted file would also match a folder that has taken its place.
    const only = ["--", `:(literal)${name}`, `:(exclude,literal)${name}/`];
    const args = ["-c", `core.bigFileThreshold=${LARGEST_READ}`, ...DIFF, ...options, ...only];
    return repo.query(args, resolve(repo.root, folder));
  }
  const file = join(repo.root, path);
  const head = `New file, not yet added to git: ${JSON.stringify(path)}`;
  return attempt(() => {
    // A symbolic link is never followed.
    if (lstatSync(file).isSymbolicLink()) return `${head}\n+(a link to ${readlinkSync(file)})`;
    const content = readFileSync(file);
    return content.includes(0) ? `${head} (binary)` : `${head}\n${content.toString().trimEnd().replace(/^/gm, "+")}`;
  });
}
