// Local state is kept by a session's name, and a name is free again once its branch is deleted.
import { existsSync, lstatSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { errnoOf } from "../base/errors.ts";
import { onDisk } from "./failures.ts";
import { LocalState } from "./local.ts";
import type { Repo } from "./repo.ts";
import { WorkingCopy } from "./working-copy.ts";

/** The id of the session that the local state of a name belongs to. */
const OWNER = "owner";

/**
 * Makes the local state of a name this session's. What an earlier session left (a plan being edited, replies that were
 * never committed, admitted reviewers) is renamed, not deleted. Returns where a working copy was put, if there was one.
 */
export async function takeOverName(repo: Repo, name: string, id: string, isNew: boolean): Promise<string[]> {
  const local = new LocalState(repo, name);
  const owner = local.read<string>(OWNER);
  // A session whose first entry is damaged has no id. State with no owner is from a release that noted none.
  if (owner === id || id === "") return [];
  const kept: string[] = [];
  if (owner !== undefined || isNew) {
    const suffix = `~${Date.now()}`;
    for (const root of await worktreeRoots(repo)) {
      const folder = dirname(new WorkingCopy(root, name).planPath);
      // A stranger's repository could make a link of a folder above it.
      const linked = [dirname(folder), dirname(dirname(folder))].some(isLink);
      if (!linked && setAside(folder, suffix)) kept.push(folder + suffix);
    }
    setAside(local.folder, suffix);
  }
  local.write(OWNER, id);
  return kept;
}

async function worktreeRoots(repo: Repo): Promise<Set<string>> {
  const linked = existsSync(join(repo.commonDir, "worktrees"));
  const listed = linked ? await repo.query(["worktree", "list", "--porcelain"]) : "";
  return new Set([repo.root, ...[...listed.matchAll(/^worktree (.+)$/gm)].map(([, root = ""]) => root)]);
}

function isLink(path: string): boolean {
  return existsSync(path) && lstatSync(path).isSymbolicLink();
}

function setAside(folder: string, suffix: string): boolean {
  return onDisk(() => {
    try {
      renameSync(folder, folder + suffix);
      return true;
    } catch (error) {
      if (errnoOf(error) === "ENOENT" || errnoOf(error) === "ENOTDIR") return false;
      throw error;
    }
  });
}
