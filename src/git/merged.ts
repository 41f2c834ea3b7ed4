// A session is merged once the default branch, or the branch that it was planned against, has every one of its
// entries, as a turn file or as a line of the record.

import { LIMITS } from "../base/limits.ts";
import { readFrontMatter, readRecordLines } from "../transcript/codec.ts";
import { isBesidePlan } from "../transcript/kinds.ts";
import { isNamedFor, planningBranchOf } from "./branch-names.ts";
import { readCache, writeCache } from "./cache.ts";
import { recordIn, sessionFolders } from "./log.ts";
import { copiesOf, defaultBranches, headBranch, type Mainline } from "./mainline.ts";
import type { Repo } from "./repo.ts";
import { isFolder, readTree, type TreeItem, treeAt } from "./trees.ts";
import { isTurnFile } from "./turns.ts";

/** The largest entry whose front matter is read. One that `bf verify` wrote may hold a whole copy of the plan. */
const LARGEST_READ = 2 * LIMITS.plan;

/** A session's name, and the git tree id of its folder. */
interface Copy {
  name: string;
  tree: string;
}

/**
 * The branch that a session is merged into, if any: `origin/main` where both that and the local `main` have it.
 * `defaults` and `bases` save work for a caller that asks about many sessions.
 */
export async function mergedInto(
  repo: Repo,
  { name, tree }: Copy,
  defaults?: Mainline[],
  bases?: Bases,
): Promise<Mainline | undefined> {
  const base = bases?.get(tree) ?? (await baseOf(repo, tree));
  for (const line of await mergeTargets(repo, { name, base: base || undefined }, defaults)) {
    const theirs = (await sessionFolders(repo, line.commit)).get(name);
    if (theirs && (await hasEntries(repo, theirs, tree))) return line;
  }
  return undefined;
}

/** The branches that a session could be merged into. `base` is the one that it was planned against. */
export async function mergeTargets(
  repo: Repo,
  { name, base }: { name: string; base?: string },
  defaults?: Mainline[],
): Promise<Mainline[]> {
  const lines = defaults ?? (await defaultBranches(repo));
  const remotes = new Set(["origin", ...lines.flatMap(({ remote }) => remote ?? [])]);
  const bases =
    base === undefined || lines.some(({ branch }) => branch === base) ? [] : await copiesOf(repo, base, remotes);
  // Where nothing says which branch is the default, the one that is checked out is the best guess.
  const guess = lines.length + bases.length === 0 ? await headBranch(repo) : undefined;
  const all = guess === undefined ? [...bases, ...lines] : await copiesOf(repo, guess, []);
  // A host makes the first branch pushed to it the default. If that was `plan/export`, `export` is still not merged.
  return all.filter(({ branch }) => !isNamedFor(planningBranchOf(branch), name));
}

/** The branch that each session was planned against, by the tree id of its folder. See `baseOf`. */
type Bases = ReadonlyMap<string, string | undefined>;

/** `baseOf` for several sessions. The answers are cached, so the next command reads only sessions that have changed. */
export async function basesOf(repo: Repo, copies: readonly Copy[]): Promise<Bases> {
  const byName = readCache<Map<string, [tree: string, base: string]>>(repo, "bases") ?? new Map();
  const changed = copies.filter(({ name, tree }) => byName.get(name)?.[0] !== tree);
  const read = changed.map(async ({ name, tree }) => {
    const base = await baseOf(repo, tree);
    if (base !== undefined) byName.set(name, [tree, base]);
  });
  await Promise.all(read);
  if (changed.length > 0) writeCache(repo, "bases", byName);
  return new Map(byName.values());
}

/** The `base` of the session's first entry: empty if it has none, and undefined if that entry cannot be read. */
async function baseOf(repo: Repo, tree: string): Promise<string | undefined> {
  const first = (await treeAt(repo, tree, "turns/000").catch(() => undefined))?.items.find(isTurnFile);
  const lines = await recordLines(repo, tree).catch(() => []);
  const fields = lines.find(({ kind }) => kind === "session") ?? (first && (await entryFields(repo, first)));
  return fields && String(fields.base ?? "");
}

/** A turn file's front matter, unchecked, so that a session from a newer bf is still listed. Undefined if unreadable. */
async function entryFields(repo: Repo, { id }: TreeItem): Promise<Record<string, unknown> | undefined> {
  // Offline, a partial clone may not have the file.
  const file = await repo.objects.read(id, LARGEST_READ).catch(() => undefined);
  const read = readFrontMatter(file?.data.toString() ?? "");
  return "fields" in read ? read.fields : undefined;
}

/** The entries in the record of the session's folder `tree`, unchecked like `entryFields`. */
async function recordLines(repo: Repo, tree: string): Promise<Record<string, unknown>[]> {
  const record = await recordIn(repo, await readTree(repo, tree));
  return readRecordLines(record ?? "").flatMap(({ fields }) => (fields.id === undefined ? [] : [fields]));
}

/** The turn files in a session's folder, by the entry's id that ends each one's name. */
async function turnFiles(repo: Repo, tree: string): Promise<Map<unknown, TreeItem>> {
  const top = (await treeAt(repo, tree, "turns"))?.items ?? [];
  const below = await Promise.all(top.filter(isFolder).map(({ id }) => readTree(repo, id)));
  const files = [...top, ...below.flatMap(({ items }) => items)].filter(isTurnFile);
  return new Map(files.map((item) => [item.name.replace(/^.*-|\.md$/gi, ""), item]));
}

/**
 * Whether the session's folder `theirs` has every entry of `ours`, but for those that `isBesidePlan`. Only ids are
 * compared, so a turn whose text a reviewer corrected before the merge still counts.
 */
async function hasEntries(repo: Repo, theirs: string, ours: string): Promise<boolean> {
  // Every ask and `bf why` asks this of each planning branch that was kept after its merge. A no is not cached, since
  // it may mean only that a file could not be read.
  const key = `merged-${theirs}-${ours}`;
  if (theirs === ours || readCache(repo, key)) return true;
  const [theirFiles, theirLines] = await Promise.all([turnFiles(repo, theirs), recordLines(repo, theirs)]);
  const known = new Set([...theirFiles.keys(), ...theirLines.map(({ id }) => id)]);
  for (const [id, file] of await turnFiles(repo, ours)) {
    if (!known.has(id) && !isBesidePlan((await entryFields(repo, file)) ?? {})) return false;
  }
  const hasAll = (await recordLines(repo, ours)).every((line) => known.has(line.id) || isBesidePlan(line));
  if (hasAll) writeCache(repo, key, true);
  return hasAll;
}
