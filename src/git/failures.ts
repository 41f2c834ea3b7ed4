// Turns failures of git and of the disk into errors that say what to do next.

import { existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { BfError, errnoOf, messageOf } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";

function diskFull(detail: string): BfError {
  return new BfError("disk-full", `The disk that holds the repository is full: ${detail}`, {
    hint: "Free some space and try again. What was committed is safe.",
  });
}

function readOnly(detail: string): BfError {
  return new BfError("read-only", `The repository cannot be written: ${detail}`, {
    hint: "Check the permissions of its .git folder and try again. What was committed is safe.",
  });
}

/** Node's recursive mkdir reports ENOENT on a full or read-only disk. Repeating it without `recursive` gives the cause. */
function trueCause(error: unknown): unknown {
  let { code, syscall, path } = error as NodeJS.ErrnoException;
  if (code !== "ENOENT" || syscall !== "mkdir" || path === undefined) return error;
  while (!existsSync(dirname(path)) && dirname(path) !== path) path = dirname(path);
  try {
    mkdirSync(path);
    return error;
  } catch (cause) {
    return cause;
  }
}

/** Runs work on bf's own files in the git folder, and explains a failed system call. */
export function explainDiskErrors<T>(work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    const error = trueCause(thrown);
    const errno = errnoOf(error);
    if (error instanceof BfError || errno === undefined) throw error;
    if (errno === "ENOSPC" || errno === "EDQUOT") throw diskFull(messageOf(error));
    if (errno === "EROFS" || errno === "EACCES" || errno === "EPERM") throw readOnly(messageOf(error));
    throw new BfError("local-state", `Cannot use bf's files in the git folder: ${messageOf(error)}`, {
      hint: "Check that path and try again. What was committed is safe.",
      cause: error,
    });
  }
}

export function gitMissing(): BfError {
  return new BfError("git-missing", "bf needs git, and there is none on the PATH.", {
    hint: "Install git 2.38 or later, then try again.",
  });
}

/** Explains a failed git command from what it printed. */
export function gitFailure(args: readonly string[], stderr: string): BfError {
  const said = oneLine(stderr.replace(/^hint:.*$/gm, "").replace(/^(fatal|error): /gm, ""), 600) || "no reason given";
  // "couldn't write '…lock'" is all that git says when a full disk lets it create a ref's lock file but not write in it.
  if (/No space left on device|quota exceeded|Out of diskspace|couldn't write '/i.test(stderr)) return diskFull(said);
  if (/Read-only file system|insufficient permission|Unable to create .{0,999}Permission denied/i.test(stderr)) {
    return readOnly(said);
  }
  const lock = /Unable to create '(.{1,4096}\.lock)': File exists/.exec(stderr)?.[1];
  if (lock !== undefined || stderr.includes("cannot lock references")) {
    const file = lock ?? "reftable/tables.list.lock in the git folder";
    return new BfError("git-locked", `Another git command holds ${file}.`, {
      hint: "Let it finish and try again. If no git command is running, delete that file. Nothing was lost.",
    });
  }
  const verb = args.find((arg, index) => !arg.startsWith("-") && args[index - 1] !== "-c");
  return new BfError("git-failed", `git ${verb} failed: ${said}`, {
    hint: "Fix what git reports and try again. What was committed is safe.",
  });
}

export function unreadableObject(what: string): BfError {
  return new BfError("unreadable-object", `git cannot read ${what}.`, {
    hint: "Check the repository with `git fsck`; in a partial clone, check that the remote is in reach. Nothing was changed.",
  });
}
