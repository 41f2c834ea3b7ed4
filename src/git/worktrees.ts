// Finds where a planning branch is checked out. Moving only the ref of such a branch would leave its worktree behind,
// and the user's next commit there would delete the new turns.

import { existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { BfError } from "../base/errors.ts";
import { shellWord } from "../base/text.ts";
import { CHECKPOINT_FILE, DECISIONS_FILE, PLAN_FILE, sessionFolder, TRANSCRIPT_FILE } from "../transcript/entry.ts";
import { explainDiskErrors } from "./failures.ts";
import type { Repo } from "./repo.ts";

const REBASE_FILES = ["rebase-merge/head-name", "rebase-merge/update-refs", "rebase-apply/head-name"];
const UNFINISHED = { MERGE_HEAD: "merge", CHERRY_PICK_HEAD: "cherry-pick", REVERT_HEAD: "revert" };

/** The top of each worktree that has the branch checked out. */
async function checkoutsOf(repo: Repo, branch: string): Promise<string[]> {
  if (!mayBeCheckedOut(repo, branch)) return [];
  const blocks = `\n\n${await repo.query(["worktree", "list", "--porcelain"])}`.split("\n\nworktree ").slice(1);
  return blocks.flatMap((block, index) => {
    if (!block.split("\n").includes(`branch refs/heads/${branch}`)) return [];
    // For a submodule, git lists the git folder in place of the main worktree.
    if (index === 0 && repo.gitDir === repo.commonDir) return [repo.root];
    return [resolve(block.slice(0, block.indexOf("\nHEAD ")))];
  });
}

/** The worktree to fast-forward, if there is one. Throws while the branch must not move at all. */
export async function checkoutToUpdate(repo: Repo, branch: string): Promise<string | undefined> {
  const [path, second] = await checkoutsOf(repo, branch);
  if (isBeingRebased(repo, branch)) {
    throw new BfError("branch-busy", `${branch} is being rebased.`, {
      hint: "Finish with `git rebase --continue` or `git rebase --abort`, then try again. Nothing was lost.",
    });
  }
  if (second !== undefined) {
    throw new BfError("branch-busy", `${branch} is checked out in both ${path} and ${second}.`, {
      hint: "Switch one of them to another branch, then try again. Nothing was lost.",
    });
  }
  if (path !== undefined && !existsSync(path)) {
    throw new BfError("branch-busy", `${branch} is checked out in ${path}, which is not there.`, {
      hint: "If that worktree is gone for good, run `git worktree prune`, then try again. Nothing was lost.",
    });
  }
  return path;
}

function gitDirsOf({ commonDir }: Repo): string[] {
  const linked = join(commonDir, "worktrees");
  return [commonDir, ...(existsSync(linked) ? readdirSync(linked) : []).map((id) => join(linked, id))];
}

/** False only if the HEAD files show that no worktree has the branch, which saves running git. In doubt, it is true. */
function mayBeCheckedOut(repo: Repo, branch: string): boolean {
  const leadsThere = (path: string, isHead: boolean): boolean => {
    const stat = lstatSync(path, { throwIfNoEntry: false });
    if (!stat?.isFile()) return stat !== undefined;
    const target = /^ref:\s*(\S+)/.exec(readFileSync(path, "utf8"))?.[1];
    if (target === undefined) return false;
    return !isHead || target === `refs/heads/${branch}` || leadsThere(join(repo.commonDir, target), false);
  };
  try {
    if (existsSync(join(repo.commonDir, "reftable"))) return true;
    return gitDirsOf(repo).some((dir) => leadsThere(join(dir, "HEAD"), true));
  } catch {
    return true;
  }
}

/** A rebase would drop turns added while it runs. It detaches HEAD, so only git's rebase folders name its branch. */
function isBeingRebased(repo: Repo, branch: string): boolean {
  return explainDiskErrors(() =>
    gitDirsOf(repo)
      .flatMap((dir) => REBASE_FILES.map((file) => join(dir, file)))
      .some((path) => existsSync(path) && readFileSync(path, "utf8").split("\n").includes(`refs/heads/${branch}`)),
  );
}

/** Throws if the worktree at `path` has something that a new commit of the session could not be put over. */
export async function checkCheckout(repo: Repo, name: string, branch: string, path: string): Promise<void> {
  const folder = sessionFolder(name);
  const rewritten = [PLAN_FILE, CHECKPOINT_FILE, DECISIONS_FILE, TRANSCRIPT_FILE].map((file) => `${folder}/${file}`);
  const [status, unmerged, ...heads] = await Promise.all([
    repo.query(["status", "--porcelain", "-z", "--no-renames", "--ignored", "-uall", "--", ...rewritten], path),
    repo.query(["ls-files", "--unmerged"], path),
    ...Object.keys(UNFINISHED).map((head) => repo.lookUp(["rev-parse", "--quiet", "--verify", head], path)),
  ]);
  const git = path === repo.root ? "git" : `git -C ${shellWord(path)}`;
  const unfinished = Object.values(UNFINISHED).find((_, index) => heads[index] !== undefined);
  if (unfinished !== undefined || unmerged !== "") {
    const what = unfinished === undefined ? "unresolved conflicts" : `an unfinished ${unfinished}`;
    throw new BfError("branch-busy", `${branch} is checked out in ${path}, with ${what}.`, {
      hint: `\`${git} status\` says how to finish. Then try again. Nothing was lost.`,
    });
  }
  // A file that the user deleted (` D`) is no obstacle: the fast-forward writes it again.
  const changed = status.split("\0").flatMap((line) => (line === "" || line.startsWith(" D") ? [] : [line.slice(3)]));
  const file = rewritten.find((file) => changed.includes(file));
  if (file === undefined) return;
  const commit = `${git} add -f :/${file} && ${git} commit -m "Edit the plan" :/${file}`;
  throw new BfError("uncommitted-edit", `${branch} is checked out in ${path}, where ${file} has uncommitted changes.`, {
    hint: `Commit them with \`${commit}\`, then try again. Nothing was overwritten.`,
  });
}
