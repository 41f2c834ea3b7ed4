// Merges everything but the plan and the rendered pages, which are decided from the merged log.

import { BfError } from "../base/errors.ts";
import { shellWord } from "../base/text.ts";
import { changesOutside, deletedTurns } from "../git/history.ts";
import { readSession, type Snapshot, sessionTree, snapshotOf } from "../git/log.ts";
import { mergeFolders, mergeOutside, type Side, type Three, withSessionFolder } from "../git/merge.ts";
import { readTree } from "../git/trees.ts";
import { DERIVED_FILES } from "../session/journal/change.ts";
import type { Journal } from "../session/journal/journal.ts";
import { bestCopies } from "../transcript/record.ts";
import { indentedList, syncCommand } from "./survey.ts";

export interface MergeOptions {
  /** The remote's name, for messages. */
  remote: string;
  /** The side that wins a clash, from `--ours` or `--theirs`. */
  prefer?: Side;
  /** The side whose history was rebased or squashed. */
  rewritten?: Side;
}

/** Gives the merged root tree, and the entries in it. `isTheirs` means that our side added nothing. */
export async function mergeFiles(
  journal: Journal,
  commits: Three<string>,
  { remote, prefer, rewritten }: MergeOptions,
): Promise<{ root: string; entries: Snapshot["entries"]; isTheirs: boolean }> {
  const { name, context } = journal;
  const { repo } = context;
  const folderAt = async (commit?: string) => (commit ? (await sessionTree(repo, name, commit))?.id : undefined);
  const [base, ours, theirs, deletedHere, deletedThere, outside] = await Promise.all([
    folderAt(commits.base),
    folderAt(commits.ours),
    folderAt(commits.theirs),
    deletedTurns(repo, name, commits.base, commits.ours),
    deletedTurns(repo, name, commits.base, commits.theirs),
    changesOutside(repo, name, commits.base, commits.ours),
  ]);

  const clashes: string[] = [];
  const folder = await mergeFolders(
    repo,
    { base, ours, theirs },
    {
      // After a rebase the merge base has no turns. A turn that one side lacks is then new, unless a commit deleted it.
      isRemoved: (path, holder) => (holder === "ours" ? deletedThere : deletedHere).has(path),
      settle(path, items) {
        if (DERIVED_FILES.includes(path)) return items.theirs;
        // A turn that one side removed stays removed. If both changed it, the side that rewrote history wins, else theirs.
        if (path.startsWith("turns/")) return items.ours && items.theirs && items[rewritten ?? "theirs"];
        if (!prefer) clashes.push(path);
        return items[prefer ?? "theirs"];
      },
    },
  );
  if (clashes.length > 0 || folder === undefined) {
    const message = `Files in the session's folder were changed both here and on ${remote}:${indentedList(clashes)}`;
    throw new BfError("file-conflict", message, {
      hint: `Keep one side's with ${syncCommand(remote, "--ours")} or ${syncCommand(remote, "--theirs")}; git's history keeps the other. Nothing was merged or pushed.`,
    });
  }

  const { tree, conflicts } = outside
    ? await mergeOutside(repo, name, commits)
    : { tree: commits.theirs, conflicts: [] };
  if (conflicts.length > 0) {
    const { branch } = journal.branch;
    const message = `Files outside the session were changed on ${branch} both here and on ${remote}:${indentedList(conflicts)}`;
    throw new BfError("file-conflict", message, {
      hint: `Merge them with \`git switch ${shellWord(branch)} && git merge ${commits.theirs.slice(0, 12)}\`, then run ${syncCommand(remote)} again. Nothing was merged or pushed.`,
    });
  }
  const merged = await snapshotOf({ repo }, { name, commit: commits.theirs, tree: await readTree(repo, folder) });
  // The record is rendered again from the lines of both sides.
  const sides = await Promise.all([commits.ours, commits.theirs].map((commit) => readSession(repo, name, commit)));
  const lines = sides.flatMap((side) => side?.entries.filter(({ abridged }) => abridged) ?? []);
  const entries = bestCopies([...merged.entries, ...lines]);
  return { root: await withSessionFolder(repo, tree, name, folder), entries, isTheirs: !outside && folder === theirs };
}
