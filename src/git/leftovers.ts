// Local state is filed under a session's name. A name can be used again once its branch is deleted, so a new session
// may find an old one's state there. This file records which session owns the state, and moves it on a rename.
import { cpSync, existsSync, lstatSync, readdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { isMissing } from "../base/errors.ts";
import { explainDiskErrors } from "./failures.ts";
import { LocalState } from "./local.ts";
import type { Repo } from "./repo.ts";
import { WorkingCopy } from "./working-copy.ts";

/** The id of the session that the local state of a name belongs to. */
const OWNER = "owner";
/** All that is left in the local state of a name once its session has been given another. */
const NEW_NAME = "new-name";

/**
 * Makes the local state of a name this session's. What an earlier session left (a plan being edited, replies that were
 * never committed, admitted reviewers) is renamed, not deleted. Returns where a working copy was put, if there was one.
 */
export async function claimLocalState(repo: Repo, name: string, id: string, isNew: boolean): Promise<string[]> {
  const local = new LocalState(repo, name);
  const owner = local.read<string>(OWNER);
  // `id` is "" if the session's first entry is damaged. `owner` is undefined in state that release 0.1 wrote, and
  // such state is taken to be this session's unless the session is new.
  if (owner === id || id === "") return [];
  const kept: string[] = [];
  if (owner !== undefined || isNew) {
    const suffix = `~${Date.now()}`;
    for (const folder of await workingFolders(repo, name)) if (setAside(folder, suffix)) kept.push(folder + suffix);
    setAside(local.folder, suffix);
  }
  local.write(OWNER, id);
  return kept;
}

/**
 * Gives the session `id` its local state and working copies under the name `to`, around `renameInGit`. They are copied
 * before it and removed after, so whichever name the session has after a kill, its state is there.
 */
export async function renameLocalState(
  repo: Repo,
  { id, from, to }: { id: string; from: string; to: string },
  renameInGit: () => Promise<boolean>,
): Promise<boolean> {
  const [old, renamed] = [new LocalState(repo, from), new LocalState(repo, to)];
  await claimLocalState(repo, to, id, true);
  const folders = [old.folder, ...(await workingFolders(repo, from))].filter(existsSync);
  old.remove(NEW_NAME);
  explainDiskErrors(() => {
    for (const folder of folders) {
      rmSync(join(dirname(folder), to), { recursive: true, force: true });
      cpSync(folder, join(dirname(folder), to), { recursive: true });
    }
  });
  renamed.write(OWNER, id);
  old.write(NEW_NAME, to);
  if (!(await renameInGit())) return false;
  explainDiskErrors(() => {
    const stale = readdirSync(old.folder).filter((file) => file !== `${NEW_NAME}.json` && file !== `${OWNER}.json`);
    const paths = [...folders.slice(1), ...stale.map((file) => join(old.folder, file))];
    for (const path of paths) rmSync(path, { recursive: true, force: true });
  });
  return true;
}

/** The name that `renameLocalState` gave the session that was called `name`, unless another session has taken it since. */
export function newNameOf(repo: Repo, name: string): string | undefined {
  const old = new LocalState(repo, name);
  const newName = old.read<string>(NEW_NAME);
  return newName && new LocalState(repo, newName).read(OWNER) === old.read(OWNER) ? newName : undefined;
}

/** `.botference/local/<name>` in each worktree, except where a stranger's repository has made a link of a folder above. */
async function workingFolders(repo: Repo, name: string): Promise<string[]> {
  const folders = [...(await worktreeRoots(repo))].map((root) => dirname(new WorkingCopy(root, name).planPath));
  return folders.filter((folder) => ![dirname(folder), dirname(dirname(folder))].some(isLink));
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
  return explainDiskErrors(() => {
    try {
      renameSync(folder, folder + suffix);
      return true;
    } catch (error) {
      if (isMissing(error)) return false;
      throw error;
    }
  });
}
