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
  /** Set if teammates have changed the file too: those of its commits that are the builders'. */
  ownCommits?: string[];
}

interface Diff {
  text: string;
  /** Changed files that are not in `text`: they are withheld from the seats, or there is no room. */
  denied: string[];
  tooLarge: string[];
}

/** The most of a diff that a seat is sent. */
const DIFF_LIMITS = { characters: 240_000, files: 400 };
/** With these, no program runs that the user's settings name for diffs. Unlike `git diff`, `diff-index` never refreshes the index. */
const PLAIN = ["--no-renames", "--no-ext-diff", "--no-textconv"];
/** Past the threshold, git calls a file's earlier version binary, and does not read it. */
const DIFF_SETTINGS = ["-c", "core.quotePath=false", "-c", `core.bigFileThreshold=${LARGEST_READ}`];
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

/** Where the work begins. If teammates have committed after `since`, `commits` are those that are the builders'. */
interface WorkRange {
  since?: string;
  commits?: string[];
}

/** `changesSince`, without the files that only teammates have changed. */
export async function workSince(repo: Repo, { since, commits }: WorkRange): Promise<Change[]> {
  const changes = await changesSince(repo, since);
  if (!since || !commits) return changes;
  const commitsOf = new Map<string, string[]>();
  for (const { id, files } of await commitsSince(repo, since, PROJECT)) {
    for (const { path } of files) commitsOf.set(path, [...(commitsOf.get(path) ?? []), id]);
  }
  const uncommitted = new Set((await changesSince(repo, "HEAD")).map(({ path }) => path));
  return changes.flatMap((change) => {
    const all = commitsOf.get(change.module?.folder.slice(0, -1) ?? change.path) ?? [];
    const ownCommits = all.filter((id) => commits.includes(id));
    if (ownCommits.length === all.length) return change;
    return ownCommits.length > 0 || uncommitted.has(change.path) ? { ...change, ownCommits } : [];
  });
}

/** The commits of `since..HEAD` that `filter` picks, parents first, each with its author's email and the files it changed. */
export async function commitsSince(repo: Repo, since: string, filter: string[]) {
  const order = ["--no-merges", "--full-history", "--topo-order", "--reverse"];
  const format = ["--no-show-signature", "--no-follow", "--no-renames", "--name-only", "-z", "--format=%x01%H%x00%ae"];
  const log = await repo.query(["log", ...order, ...format, `${since}..HEAD`, ...filter]);
  const [, ...commits] = log.split("\x01");
  return commits.map((commit) => {
    const [id = "", email = "", ...paths] = commit.split(/\0\n?/);
    return { id, email, files: paths.map((path) => ({ path })) };
  });
}

/** git reads no file for this, so it also lists one that was only touched. `isSure` says that the content does not matter. */
async function suspectedChanges(repo: Repo, since: string, module?: Change["module"]) {
  const folder = module?.folder ?? "";
  const [raw, others] = await Promise.all([
    repo.query(
      ["diff-index", ...PLAIN, "--raw", "--ignore-submodules=none", "-z", since, ...PROJECT],
      resolve(repo.root, folder),
    ),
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
  range: WorkRange,
  findWithheld: (paths: string[]) => Promise<Set<string>>,
  first: string[],
): Promise<Diff> {
  const tree = range.since ?? (await emptyTree(repo));
  const all = await workSince(repo, range);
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
  { path, tracked, after, module, ownCommits }: Change,
): Promise<string | undefined> {
  if (after?.startsWith("size:")) return undefined;
  if (tracked) {
    const folder = module?.folder ?? "";
    const name = path.slice(folder.length);
    const options = [...PLAIN, "--patch", `--src-prefix=a/${folder}`, `--dst-prefix=b/${folder}`];
    // A pathspec that names a deleted file would also match a folder that has taken its place.
    const only = ["--", `:(literal)${name}`, `:(exclude,literal)${name}/`];
    const diff = (command: string, ...commits: string[]) =>
      repo.query([...DIFF_SETTINGS, command, ...options, ...commits, ...only], resolve(repo.root, folder));
    if (!ownCommits || module) return diff("diff-index", module?.since ?? tree);
    const patches = [];
    for (const commit of ownCommits) patches.push(await diff("diff-tree", `${commit}^`, commit));
    return [...patches, await diff("diff-index", "HEAD")].filter(Boolean).join("\n");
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
