// A session is merged once the default branch, or the branch that it was planned against, has every one of its turns.

import { LIMITS } from "../base/limits.ts";
import { readFrontMatter } from "../transcript/codec.ts";
import { isBesidePlan } from "../transcript/kinds.ts";
import { amendmentNumber } from "./amendment-branch.ts";
import { readCache, writeCache } from "./cache.ts";
import { sessionFolders } from "./log.ts";
import { copiesOf, defaultLines, headBranch, type Mainline } from "./mainline.ts";
import type { Repo } from "./repo.ts";
import { isFolder, readTree, type TreeItem, treeAt } from "./trees.ts";
import { isTurnFile } from "./turns.ts";

/** The largest entry whose front matter is read. One that `bf verify` wrote may hold a whole copy of the plan. */
const LARGEST_READ = 2 * LIMITS.plan;

/** True for the session `export` and the branch `plan/export` or `team-export`, but not `reexport`. */
export function isNamedFor(branch: string, name: string): boolean {
  return name !== "" && branch.endsWith(name) && /[^a-z0-9]/i.test(branch.at(-name.length - 1) ?? "a");
}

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
  defaults: Promise<Mainline[]> = defaultLines(repo),
  bases?: Bases,
): Promise<Mainline | undefined> {
  const [lines, base] = await Promise.all([defaults, bases?.get(tree) ?? baseOf(repo, tree)]);
  for (const line of await mergeTargets(repo, { name, base: base || undefined }, lines)) {
    const theirs = (await sessionFolders(repo, line.commit)).get(name);
    if (theirs && (await hasTurns(repo, theirs, tree, true))) return line;
  }
  return undefined;
}

/** The branches that a session could be merged into. `base` is the one that it was planned against. */
export async function mergeTargets(
  repo: Repo,
  { name, base }: { name: string; base?: string },
  defaults?: Mainline[],
): Promise<Mainline[]> {
  const lines = defaults ?? (await defaultLines(repo));
  const remotes = new Set(["origin", ...lines.flatMap(({ remote }) => remote ?? [])]);
  const bases =
    base === undefined || lines.some(({ branch }) => branch === base) ? [] : await copiesOf(repo, base, remotes);
  // Where nothing says which branch is the default, the one that is checked out is the best guess.
  const guess = lines.length + bases.length === 0 ? await headBranch(repo) : undefined;
  const all = guess === undefined ? [...bases, ...lines] : await copiesOf(repo, guess, []);
  // A host makes the first branch pushed to it the default. If that was `plan/export`, `export` is still not merged.
  return all.filter(({ branch }) => !isNamedFor(branch, name) && amendmentNumber(name, branch) === 0);
}

/** The branch that each session was planned against, by the tree id of its folder. See `baseOf`. */
export type Bases = ReadonlyMap<string, string | undefined>;

/** `baseOf` for all the sessions at once. The answer is cached, so the next list reads only sessions that have changed. */
export async function basesOf(repo: Repo, copies: readonly Copy[]): Promise<Bases> {
  const kept = readCache<Record<string, string>>(repo, "bases") ?? {};
  const read = copies.map(async ({ tree }) => [tree, kept[tree] ?? (await baseOf(repo, tree))] as const);
  const bases = new Map(await Promise.all(read));
  if ([...bases].some(([tree, base]) => base !== kept[tree])) writeCache(repo, "bases", Object.fromEntries(bases));
  return bases;
}

/** The `base` of the session's first entry: empty if it has none, and undefined if that entry cannot be read. */
async function baseOf(repo: Repo, tree: string): Promise<string | undefined> {
  const first = (await treeAt(repo, tree, "turns/000").catch(() => undefined))?.items.find(isTurnFile);
  const fields = first && (await entryFields(repo, first));
  return fields && String(fields.base ?? "");
}

/** A turn file's front matter, unchecked, so that a session from a newer bf is still listed. Undefined if unreadable. */
async function entryFields(repo: Repo, { id }: TreeItem): Promise<Record<string, unknown> | undefined> {
  // Offline, a partial clone may not have the file.
  const file = await repo.objects.read(id, LARGEST_READ).catch(() => undefined);
  const read = readFrontMatter(file?.data.toString() ?? "");
  return "fields" in read ? read.fields : undefined;
}

/**
 * Whether the tree `theirs` has every turn file of the tree `ours`. Only names are compared, since each holds its entry's
 * id: a turn whose text a reviewer corrected before the merge still counts. `top` is true for the session's own folder.
 */
async function hasTurns(repo: Repo, theirs: string | undefined, ours: string, top = false): Promise<boolean> {
  if (theirs === ours) return true;
  const [their, our] = await Promise.all([theirs ? readTree(repo, theirs) : undefined, readTree(repo, ours)]);
  const others = new Map(their?.items.map((item) => [item.name, item]));
  for (const item of our.items) {
    if (top ? item.name !== "turns" : !isFolder(item) && !isTurnFile(item)) continue;
    const other = others.get(item.name);
    if (other && isFolder(other) !== isFolder(item)) return false;
    if (!(isFolder(item) ? await hasTurns(repo, other?.id, item.id) : other || (await leavesMerged(repo, item)))) {
      return false;
    }
  }
  return true;
}

/** Whether this entry may be missing from the default branch with the session still merged, as a later `bf verify` may. */
async function leavesMerged(repo: Repo, item: TreeItem): Promise<boolean> {
  return isBesidePlan((await entryFields(repo, item)) ?? {});
}
