// Keeps a seat's copy of the readable files up to date. Only what has changed is copied again.

import * as fs from "node:fs";
import { dirname, join, relative } from "node:path";
import { setImmediate } from "node:timers/promises";
import { attempt, errnoOf } from "../base/errors.ts";
import { realPath } from "../base/paths.ts";
import { slashed } from "../base/windows.ts";
import { namesIn } from "./chat-files.ts";
import { isUnder } from "./denies.ts";
import type { ReadableFiles, Tree } from "./readable.ts";

/** Beside each copy, a file with this ending holds the original's path. It is written at every use. */
export const SOURCE = ".source";
const UNUSED_COPY_MS = 14 * 24 * 3_600_000;
/** Other seats stream, and Ctrl-C is heard, between batches of this many files. */
const BATCH = 200;

export interface Copy {
  tree: Tree;
  /** The folder that stands for `tree.top`. */
  place: string;
  /** The dependency folders that it has links to. They are too large to copy. */
  dependencies: string[];
}

export async function updateCopies(copies: Copy[], readable: ReadableFiles, stop: AbortSignal): Promise<void> {
  for (const copy of copies) await updateCopy(copy, readable, stop);
  if (copies[0]) removeUnusedCopies(dirname(copies[0].place));
}

/** Removes those whose original is gone, and those that no seat has used for two weeks. */
function removeUnusedCopies(folder: string): void {
  for (const name of namesIn(folder).filter((each) => each.endsWith(SOURCE))) {
    // Another bf may be removing the same one.
    attempt(() => {
      const source = join(folder, name);
      const isRecent = Date.now() - fs.statSync(source).mtimeMs < UNUSED_COPY_MS;
      if (isRecent && fs.existsSync(fs.readFileSync(source, "utf8"))) return;
      fs.rmSync(source.slice(0, -SOURCE.length), { recursive: true, force: true });
      fs.rmSync(source);
    });
  }
}

/** Makes `place` hold the tree's readable files, links among them, and links to the `dependencies`. Nothing else stays. */
async function updateCopy(
  { tree, place, dependencies }: Copy,
  readable: ReadableFiles,
  stop: AbortSignal,
): Promise<void> {
  const inCopy = (path: string) => place + path.slice(tree.top.length);
  const files = new Map(tree.files.map((path) => [inCopy(path), path]));
  const links = new Map(dependencies.map((folder) => [inCopy(folder), folder]));
  for (const link of tree.links) {
    const target = slashed(realPath(link));
    if (!isUnder(tree.top, target) || !readable.canRead(target)) continue;
    links.set(inCopy(link), relative(dirname(link), target) || ".");
  }

  removeOthers(place, (path, entry) =>
    entry.isSymbolicLink() ? links.get(path) === fs.readlinkSync(path) : files.has(path) || path === `${place}/.git`,
  );
  let count = 0;
  for (const [destination, source] of files) {
    if (++count % BATCH === 0) await setImmediate(undefined, { signal: stop });
    copyIfChanged(source, destination);
  }
  for (const [path, target] of links) {
    fs.mkdirSync(dirname(path), { recursive: true });
    // It may be there already. And Windows lets only some users make links.
    attempt(() => fs.symlinkSync(target, path));
  }
}

/** Removes the files and links that `isWanted` refuses, and the folders that this leaves empty. */
function removeOthers(folder: string, isWanted: (path: string, entry: fs.Dirent) => boolean): boolean {
  let isEmpty = true;
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    const path = `${folder}/${entry.name}`;
    const isUnwanted =
      entry.isDirectory() && entry.name !== ".git" ? removeOthers(path, isWanted) : !isWanted(path, entry);
    if (isUnwanted) fs.rmSync(path, { recursive: true, force: true });
    else isEmpty = false;
  }
  return isEmpty;
}

/** A copy's modification time is set to its source's change time, which even `cp -p` or `touch -r` moves on. */
function copyIfChanged(source: string, destination: string): void {
  const [original, copied] = [source, destination].map((path) => fs.lstatSync(path, { throwIfNoEntry: false }));
  if (original && copied?.size === original.size && Math.abs(copied.mtimeMs - original.ctimeMs) < 0.01) return;
  if (copied) fs.rmSync(destination, { force: true });
  if (!original?.isFile()) return;
  try {
    fs.mkdirSync(dirname(destination), { recursive: true });
    // Not a hard link, which would make the user's next `git status` read every file again.
    fs.copyFileSync(source, destination, fs.constants.COPYFILE_FICLONE);
    fs.utimesSync(destination, original.atime, original.ctimeMs / 1000);
  } catch (error) {
    // The user cannot read the file either, or has just deleted it.
    if (!["EACCES", "EPERM", "ENOENT"].includes(errnoOf(error) ?? "")) throw error;
  }
}
