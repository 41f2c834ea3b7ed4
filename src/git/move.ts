// Moves a planning branch safely: never over another process's commit, and never under a checkout without updating it.

import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BfError, isBfError, isMissing } from "../base/errors.ts";
import { checkSessionName } from "./branch-names.ts";
import { explainDiskErrors } from "./failures.ts";
import { readJson, removeFile, writeJson } from "./local.ts";
import { QueueLock } from "./lock.ts";
import { isRunning, processStamp } from "./processes.ts";
import { type Repo, stdoutOrThrow } from "./repo.ts";
import { findCommit, isAncestor, tipOf } from "./trees.ts";
import { checkCheckout, checkoutToUpdate } from "./worktrees.ts";

interface Move {
  /** The session's name. */
  name: string;
  branch: string;
  /** Where the branch must be now. Undefined means that it must not exist yet, and is created. */
  from: string | undefined;
  /** A descendant of `from`, unless it `replaces` that history. */
  to: string;
  replaces?: boolean;
}

/** Left on the disk while git moves the branch, so that the next bf can tell what a killed one was doing. */
interface Note {
  /** The `processStamp` of that git. */
  git: string;
  branch: string;
  to: string;
  at: number;
}

/** How long another git command's lock is waited for. */
const PATIENCE_MS = 3000;
/** How long the git of a killed bf is waited for. */
const ORPHAN_PATIENCE_MS = 30_000;
/** A living git writes in its ref lock within this long of creating it. */
const EMPTY_LOCK_MS = 2000;

/** Moves the branch if it is still at `from`, with its worktree if it has one. False means somebody else moved it. */
export async function moveBranch(repo: Repo, move: Move): Promise<boolean> {
  const folder = join(repo.stateDir, "moves", checkSessionName(move.name));
  const notePath = join(folder, "note.json");
  // In a checkout the branch is moved by `git merge`, which has no compare-and-swap, so two at once could lose a turn.
  const lock = new QueueLock(folder);
  await lock.acquire();
  try {
    for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(50)) {
      await clearUpAfter(repo, notePath);
      try {
        return await moveOnce(repo, move, notePath);
      } catch (error) {
        if (!isBfError(error, "git-locked") || Date.now() > deadline) throw error;
      }
    }
  } finally {
    lock.release();
  }
}

/**
 * One attempt: `update-ref`, or a fast-forward in the worktree that has the branch checked out. Only a successful
 * `update-ref` proves the move by its exit status. In every other case the branch is read again to see what happened.
 */
async function moveOnce(repo: Repo, move: Move, notePath: string): Promise<boolean> {
  const { name, branch, from, to } = move;
  const ref = `refs/heads/${branch}`;
  const cwd = await checkoutToUpdate(repo, branch);
  // `update-ref` checks that the branch is still at `from`. `git merge` does not, so that is checked here.
  if (cwd !== undefined && (await tipOf(repo, ref)) !== from) return false;

  const onSpawn = (pid: number) =>
    writeJson(notePath, { git: processStamp(pid), branch, to, at: Date.now() } satisfies Note);
  const args = cwd === undefined ? ["update-ref", "--create-reflog", "-m", "bf", "-z", "--stdin"] : inWorktree(move);
  const input = cwd === undefined ? `update ${ref}\0${to}\0${from ?? "0".repeat(to.length)}\0` : undefined;
  const ran = await repo.tryGit(args, { cwd, input, onSpawn });
  // The note stays if git was killed: it lets the next run prove that a leftover ref lock is bf's to remove.
  if (ran.status !== undefined) removeFile(notePath);
  if (ran.status === 0 && cwd === undefined) return true;

  const now = await tipOf(repo, ref);
  const refused = ran.status !== undefined && ran.status !== 0;
  if (now !== from) return !refused && now !== undefined && (await isAncestor(repo, to, now));
  if (cwd !== undefined && !ran.stderr.includes(".lock")) await checkCheckout(repo, name, branch, cwd);
  stdoutOrThrow(args, ran);
  return false;
}

/** The git command that moves a checked-out branch. Whatever the user's config says, it never overwrites their edits. */
function inWorktree({ branch, to, replaces }: Move): string[] {
  // A post-merge hook, often a build or an install, is not meant for every turn.
  const settings = ["core.hooksPath=/dev/null", "maintenance.auto=false", "gc.auto=0"];
  const flags = ["--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-squash", "--no-verify-signatures"];
  const command = replaces
    ? ["checkout", "--quiet", "--no-overwrite-ignore", "--no-recurse-submodules", "-B", branch, to, "--"]
    : ["merge", "--quiet", ...flags, to];
  return [...settings.flatMap((setting) => ["-c", setting]), ...command];
}

/** Waits for the git of a killed bf to end, and removes the ref lock if that git was killed too. */
async function clearUpAfter(repo: Repo, notePath: string): Promise<void> {
  const note = readJson<Note>(notePath);
  if (typeof note?.git !== "string" || typeof note.to !== "string") return;
  const running = () => isRunning(note.git) ?? Date.now() < note.at + ORPHAN_PATIENCE_MS;
  for (const deadline = Date.now() + ORPHAN_PATIENCE_MS; running(); await sleep(20)) {
    if (Date.now() < deadline) continue;
    throw new BfError("branch-busy", `A git that an earlier bf started is still moving ${note.branch}.`, {
      hint: `Wait for process ${Number.parseInt(note.git, 10)} or end it, then try again. Nothing was lost.`,
    });
  }
  const ref = `refs/heads/${note.branch}`;
  const path = join(repo.commonDir, `${ref}.lock`);
  if ((await findCommit(repo, ref)) !== note.to && (await isLeftBy(note, path))) removeFile(path);
  removeFile(notePath);
}

/** Whether the ref lock at `path` was left by the killed git of this note, and is not some other git's. */
async function isLeftBy(note: Note, path: string): Promise<boolean> {
  const lock = readLock(path);
  if (!lock) return false;
  // Git writes the new commit's id in the lock, and no other command was given that id.
  if (lock.text !== "") return lock.text === note.to;
  // An empty lock is ours only if it was made when our git ran, and stays empty. A living git would soon fill it.
  if (Math.abs(lock.time - note.at) > EMPTY_LOCK_MS) return false;
  await sleep(Math.max(0, lock.time + EMPTY_LOCK_MS - Date.now()));
  const later = readLock(path);
  return later?.text === "" && later.time === lock.time;
}

function readLock(path: string): { text: string; time: number } | undefined {
  return explainDiskErrors(() => {
    try {
      return { time: statSync(path).mtimeMs, text: readFileSync(path, "utf8").trim() };
    } catch (error) {
      if (isMissing(error)) return undefined;
      throw error;
    }
  });
}
