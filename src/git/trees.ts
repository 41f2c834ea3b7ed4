// Reads commits and trees through the repository's `git cat-file` process.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { attempt, BfError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { unreadableObject } from "./failures.ts";
import type { GitObject } from "./reader.ts";
import type { Repo } from "./repo.ts";

/** git's modes for the items of a tree. */
export const FOLDER = "40000";
export const FILE = "100644";

export interface TreeItem {
  mode: string;
  /** One character for each byte, because a name need not be UTF-8. */
  name: string;
  id: string;
}

export interface Tree {
  id: string;
  items: TreeItem[];
}

export function isFolder({ mode }: TreeItem): boolean {
  return mode === FOLDER || mode === `0${FOLDER}`;
}

export function isFile({ mode }: TreeItem): boolean {
  return mode.startsWith("100");
}

/** A tree is a run of `<mode> <name>\0<id as bytes>`. */
function parseTree({ id, data, size }: GitObject): Tree {
  // The reader gives no data for an object past its limit. That must not be taken for an empty folder.
  if (data.length < size) throw unreadableObject(`the tree ${id}`);
  const items: TreeItem[] = [];
  for (let at = 0; at < data.length; ) {
    const space = data.indexOf(32, at);
    const end = data.indexOf(0, at);
    const next = end + 1 + id.length / 2;
    if (space < 0 || end < space || next > data.length) throw unreadableObject(`the tree ${id}`);
    const mode = data.toString("latin1", at, space);
    items.push({ mode, name: data.toString("latin1", space + 1, end), id: data.toString("hex", end + 1, next) });
    at = next;
  }
  return { id, items };
}

/** Throws if the object is missing, damaged or of another type. */
export async function readObject(repo: Repo, name: string, type: string, limit?: number): Promise<GitObject> {
  const object = await repo.objects.read(name, limit);
  if (object?.type !== type) throw unreadableObject(`the ${type} ${name}`);
  return object;
}

export async function readTree(repo: Repo, name: string): Promise<Tree> {
  return parseTree(await readObject(repo, name, "tree"));
}

/** The folder at `path` in a commit. Undefined if there is none. A damaged tree throws, and is never taken for absent. */
export async function treeAt(repo: Repo, commit: string, path: string): Promise<Tree | undefined> {
  const found = await repo.objects.read(`${commit}:${path}`);
  if (found) return found.type === "tree" ? parseTree(found) : undefined;
  // git also says "missing" if a tree on the way to `path` is damaged. Reading them one by one tells the two apart.
  let tree = await readTree(repo, `${commit}^{tree}`);
  for (const name of Buffer.from(path).toString("latin1").split("/")) {
    const item = tree.items.find((item) => item.name === name);
    if (!item || !isFolder(item)) return undefined;
    tree = await readTree(repo, item.id);
  }
  return tree;
}

/** The full id of the commit that `rev` names, if any. `commitOf` is the same, but throws. */
export async function findCommit(repo: Repo, rev: string): Promise<string | undefined> {
  return (await repo.objects.read(`${rev}^{commit}`, 0))?.id;
}

export async function commitOf(repo: Repo, rev: string): Promise<string> {
  const commit = await findCommit(repo, rev);
  if (commit !== undefined) return commit;
  throw new BfError("unknown-commit", `git cannot find the commit ${JSON.stringify(oneLine(rev, 100))}.`, {
    hint: "Check the name with `git log`. In a shallow clone, `git fetch --unshallow` brings older commits.",
  });
}

/** Where a full ref name points. Undefined only if there is no such ref. */
export async function tipOf(repo: Repo, ref: string): Promise<string | undefined> {
  // If `refs/heads/plan/a-gaffe` does not exist, git reads it as `git describe` output, and may find the commit `affe`.
  const quick = /-g[0-9a-f]{4,64}$/i.test(ref) ? undefined : await findCommit(repo, ref);
  if (quick !== undefined) return quick;
  // Asking for `objecttype` makes git read the commit, and so report one that is lost.
  const listed = await repo.query(["for-each-ref", "--format=%(refname) %(objectname) %(objecttype)", ref]);
  return listed
    .split("\n")
    .map((line) => line.split(" "))
    .find(([name]) => name === ref)?.[1];
}

export function isPartialClone(repo: Repo): boolean {
  const packs = attempt(() => readdirSync(join(repo.commonDir, "objects", "pack"))) ?? [];
  return packs.some((file) => file.endsWith(".promisor"));
}

/** In a partial clone, fetches what these trees lack in one request, where git would make one for each file. */
export async function prefetch(repo: Repo, trees: readonly string[]): Promise<void> {
  if (trees.length === 0 || !isPartialClone(repo)) return;
  const listed = await repo.git(["rev-list", "--objects", "--missing=print", "--stdin"], {
    input: `${trees.join("\n")}\n`,
  });
  const missing = listed.split("\n").flatMap((line) => (line.startsWith("?") ? [`${line.slice(1)}\n`] : []));
  if (missing.length === 0) return;
  const config = await repo.lookUp(["config", "--get-regexp", "^(remote\\..*\\.promisor|extensions\\.partialclone)$"]);
  const [, marked, named] = /^remote\.(.+)\.promisor true$|^extensions\.partialclone (.+)$/m.exec(config ?? "") ?? [];
  const remote = marked ?? named;
  if (remote === undefined) return;
  const flags = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no"];
  await repo.git(
    ["-c", "fetch.negotiationAlgorithm=noop", "fetch", ...flags, "--filter=blob:none", "--stdin", "--", remote],
    { input: missing.join(""), terminal: true },
  );
}

/** Whether `commit` is `tip` or one of its ancestors. */
export async function isAncestor(repo: Repo, commit: string, tip: string): Promise<boolean> {
  return tip === commit || (await repo.lookUp(["merge-base", "--is-ancestor", commit, tip])) !== undefined;
}

/** The id of the tree with no files, which differs between SHA-1 and SHA-256 repositories. */
export function emptyTree(repo: Repo): Promise<string> {
  return repo.query(["hash-object", "-t", "tree", "--stdin"]);
}
