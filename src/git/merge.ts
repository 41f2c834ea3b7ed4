// Three-way merges of trees and texts. Nothing here needs a worktree or moves a ref.

import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { newId } from "../base/ids.ts";
import { sessionFolder } from "../transcript/entry.ts";
import { checkSessionName } from "./branch-names.ts";
import { explainDiskErrors } from "./failures.ts";
import { sessionTree } from "./log.ts";
import { storeTree } from "./objects.ts";
import { type Repo, stdoutOrThrow } from "./repo.ts";
import { FOLDER, isFolder, readTree, type TreeItem } from "./trees.ts";

export type Side = "ours" | "theirs";

/** The three sides of a merge. `base` is undefined where the two share no history, or the file is new. */
export interface Three<T> {
  base: T | undefined;
  ours: T;
  theirs: T;
}

export type Texts = Record<"base" | Side, string>;

type Items = Three<TreeItem | undefined>;

interface FolderRules {
  /** Asked of a file that only `holder` has, and that would usually be kept. True drops it, as when it was undone. */
  isRemoved(path: string, holder: Side): boolean;
  /** What to keep of a file that both sides changed. */
  settle(path: string, items: Items): TreeItem | undefined;
}

function same(a: TreeItem | undefined, b: TreeItem | undefined): boolean {
  return a?.id === b?.id && a?.mode === b?.mode;
}

/**
 * Merges three trees file by file, and returns the merged tree's id, or undefined if it is empty.
 * `git merge-tree` is not used here, because it would take two similar turn files for one file that was renamed.
 */
export async function mergeFolders(
  repo: Repo,
  trees: Three<string | undefined>,
  rules: FolderRules,
  prefix = "",
): Promise<string | undefined> {
  const itemsOf = async (id: string | undefined) =>
    new Map(id === undefined ? [] : (await readTree(repo, id)).items.map((item) => [item.name, item]));
  const [base, ours, theirs] = await Promise.all([itemsOf(trees.base), itemsOf(trees.ours), itemsOf(trees.theirs)]);
  const merged: TreeItem[] = [];
  for (const name of new Set([...ours.keys(), ...theirs.keys()])) {
    const items = { base: base.get(name), ours: ours.get(name), theirs: theirs.get(name) };
    const item = await mergeItem(repo, items, rules, { name, path: `${prefix}${name}` });
    if (item) merged.push(item);
  }
  if (merged.length === 0) return undefined;
  const isTheirs = merged.length === theirs.size && merged.every((item) => same(item, theirs.get(item.name)));
  return isTheirs ? trees.theirs : storeTree(repo, merged);
}

async function mergeItem(
  repo: Repo,
  items: Items,
  rules: FolderRules,
  { name, path }: { name: string; path: string },
): Promise<TreeItem | undefined> {
  const { base, ours, theirs } = items;
  if (same(ours, theirs)) return ours;
  if ([base, ours, theirs].every((item) => !item || isFolder(item))) {
    const id = await mergeFolders(repo, { base: base?.id, ours: ours?.id, theirs: theirs?.id }, rules, `${path}/`);
    return id === undefined ? undefined : { mode: FOLDER, name, id };
  }
  if (!base && !(ours && theirs)) return rules.isRemoved(path, ours ? "ours" : "theirs") ? undefined : (ours ?? theirs);
  if (same(base, ours)) return theirs;
  return same(base, theirs) ? ours : rules.settle(path, items);
}

/** The root tree of `onto`, with `folder` as the session's folder. Undefined removes the session's folder. */
export function withSessionFolder(repo: Repo, onto: string, name: string, folder: string | undefined): Promise<string> {
  const put = async (tree: string | undefined, [first = "", ...rest]: string[]): Promise<string> => {
    const items = tree === undefined ? [] : (await readTree(repo, tree)).items;
    const inner = items.find((item) => item.name === first && isFolder(item));
    const id = rest.length > 0 ? await put(inner?.id, rest) : folder;
    const others = items.filter((item) => item.name !== first);
    return storeTree(repo, id === undefined ? others : [...others, { mode: FOLDER, name: first, id }]);
  };
  return put(`${onto}^{tree}`, sessionFolder(checkSessionName(name)).split("/"));
}

/** The root tree of `commit`, with the folder of the session `from` called `to`. */
export async function withFolderRenamed(repo: Repo, commit: string, from: string, to: string): Promise<string> {
  const folder = await sessionTree(repo, from, commit);
  return withSessionFolder(repo, await withSessionFolder(repo, commit, from, undefined), to, folder?.id);
}

/** Git's merge of two commits, and the files outside the session's folder that it could not merge. */
export async function mergeOutside(
  repo: Repo,
  name: string,
  { ours, theirs }: Record<Side, string>,
): Promise<{ tree: string; conflicts: string[] }> {
  const flags = ["--write-tree", "--allow-unrelated-histories", "--name-only", "--no-messages", "-z"];
  const args = ["-c", "merge.directoryRenames=false", "merge-tree", ...flags, ours, theirs];
  const ran = await repo.tryGit(args);
  const [tree = "", ...paths] = (ran.status === 1 && ran.stdout ? ran.stdout : stdoutOrThrow(args, ran)).split("\0");
  return { tree, conflicts: paths.filter((path) => path !== "" && !path.startsWith(`${sessionFolder(name)}/`)) };
}

/**
 * Merges text as `git merge-file` does. Each text ends in a newline, or is empty where there is no file. Lines that both
 * sides changed get conflict markers, with `label` naming theirs, unless a side is preferred.
 */
export async function mergeText(
  repo: Repo,
  texts: Texts,
  { label = "theirs", prefer }: { label?: string; prefer?: Side } = {},
): Promise<{ text: string; clean: boolean }> {
  const { base, ours, theirs } = texts;
  if (ours === theirs || theirs === base) return { text: ours, clean: true };
  if (ours === base) return { text: theirs, clean: true };
  // Two first drafts, or a change against a deletion, clash as a whole.
  if (base === "" || ours === "" || theirs === "") {
    if (prefer) return { text: texts[prefer], clean: true };
    return { text: `<<<<<<< yours\n${ours}=======\n${theirs}>>>>>>> ${label}\n`, clean: false };
  }
  const folder = join(repo.stateDir, "merges", newId());
  const files = (["ours", "base", "theirs"] as const).map((side) => ({ path: join(folder, side), text: texts[side] }));
  try {
    explainDiskErrors(() => {
      mkdirSync(folder, { recursive: true });
      // Git would refuse a file with a NUL in it as binary.
      for (const { path, text } of files) writeFileSync(path, text.replaceAll("\0", ""));
    });
    const named = ["yours", "before", label].flatMap((each) => ["-L", each]);
    const args = ["merge-file", "-p", ...named, ...(prefer ? [`--${prefer}`] : []), ...files.map(({ path }) => path)];
    const ran = await repo.tryGit(args);
    // The exit code counts the conflicts, up to 127.
    const conflicted = ran.status !== undefined && ran.status > 0 && ran.status < 128;
    return { text: `${conflicted ? ran.stdout : stdoutOrThrow(args, ran)}\n`, clean: !conflicted };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
