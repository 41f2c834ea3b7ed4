// The copies that seats read, in bf's cache folder. Only what has changed is copied again.

import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join, relative } from "node:path";
import { setImmediate } from "node:timers/promises";
import { attempt, errnoOf, messageOf } from "../base/errors.ts";
import { writeAtomic } from "../base/files.ts";
import { cacheFolder } from "./environment.ts";
import { notStarted } from "./failures.ts";
import { canonical, isUnder, namesIn } from "./paths.ts";
import type { ReadableFiles, Tree } from "./readable.ts";

/** Beside each copy, a file with this ending holds the original's path. It is written at every use. */
const SOURCE = ".source";
const UNUSED_COPY_MS = 14 * 24 * 3_600_000;
/** Other seats stream, and Ctrl-C is heard, between batches of this many files. */
const BATCH = 200;
/** Past this many bytes, the largest files of a copy hold only `LEFT_OUT`. */
const MAX_BYTES = 1_000_000_000;
const LEFT_OUT = "This file exists, but it is too large to be in your copy of the project.\n";

export interface Copy {
  tree: Tree;
  /** The folder that stands for `tree.top`. */
  place: string;
  /** The dependency folders that it has links to. They are too large to copy. */
  dependencies: string[];
}

/** Makes the folder for a copy of `top`, and gives its real path. Seats share a copy if they give the same `variant`. */
export function makePlace(env: NodeJS.ProcessEnv, top: string, variant: unknown): string {
  const name = createHash("sha256")
    .update(JSON.stringify([top, variant]))
    .digest("hex");
  const folder = join(cacheFolder(env), "copies", name.slice(0, 16));
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    makeEmptyRepository(folder);
    writeAtomic(folder + SOURCE, top);
  } catch (error) {
    cannotWrite(error);
  }
  return canonical(folder);
}

function cannotWrite(error: unknown): never {
  const remedy = "Set XDG_CACHE_HOME to a folder that you can write to, on a disk with room.";
  throw notStarted("its copy of the project could not be written", remedy, messageOf(error));
}

/** Without this, a CLI would take `folder` for part of any repository above it, such as the user's dotfiles. */
export function makeEmptyRepository(folder: string): void {
  if (fs.existsSync(join(folder, ".git/HEAD"))) return;
  for (const name of ["objects", "refs"]) fs.mkdirSync(join(folder, ".git", name), { recursive: true });
  writeAtomic(join(folder, ".git/HEAD"), "ref: refs/heads/main\n");
}

/** Where a seat finds the user's `path`. Undefined if none of the copies covers it. */
export function pathInCopy(copies: Copy[], path: string): string | undefined {
  const copy = copies.find(({ tree }) => isUnder(tree.top, path));
  return copy && copy.place + path.slice(copy.tree.top.length);
}

/** Every copy in the cache, with the folder that it was made of and when a seat last used it. */
export function storedCopies(env: NodeJS.ProcessEnv): { place: string; top: string; usedAt: number }[] {
  const folder = join(cacheFolder(env), "copies");
  const read = (source: string) => ({
    place: source.slice(0, -SOURCE.length),
    top: fs.readFileSync(source, "utf8"),
    usedAt: fs.statSync(source).mtimeMs,
  });
  return namesIn(folder)
    .filter((name) => name.endsWith(SOURCE))
    .flatMap((name) => attempt(() => read(join(folder, name))) ?? []);
}

/** Removes those whose original is gone, and those that no seat has used for two weeks. */
export function removeUnusedCopies(env: NodeJS.ProcessEnv): void {
  for (const { place, top, usedAt } of storedCopies(env)) {
    if (Date.now() - usedAt < UNUSED_COPY_MS && fs.existsSync(top)) continue;
    // Another bf may be removing the same one.
    for (const path of [place, place + SOURCE]) attempt(() => fs.rmSync(path, { recursive: true }));
  }
}

/** Seats that start together have the same `ReadableFiles`, and wait for one update of the copy that they share. */
const updates = new WeakMap<ReadableFiles, Map<string, Promise<void>>>();

export async function updateCopies(copies: Copy[], readable: ReadableFiles, stop: AbortSignal): Promise<void> {
  const byPlace = updates.get(readable) ?? new Map();
  updates.set(readable, byPlace);
  for (const copy of copies) {
    if (!byPlace.has(copy.place)) byPlace.set(copy.place, updateCopy(copy, linksOf(copy, copies, readable), stop));
    await byPlace.get(copy.place).catch(cannotWrite);
  }
}

/** The links that `copy` should have, with their targets: the user's that lead to something readable, and the dependencies. */
function linksOf(copy: Copy, copies: Copy[], readable: ReadableFiles): Map<string, string> {
  const inCopy = (path: string) => pathInCopy(copies, path) ?? path;
  const links = new Map(copy.dependencies.map((folder) => [inCopy(folder), folder]));
  for (const link of copy.tree.links.filter((each) => readable.canRead(each))) {
    links.set(inCopy(link), relative(dirname(inCopy(link)), inCopy(canonical(link))) || ".");
  }
  return links;
}

/** Makes `place` hold the tree's readable files and the `links`. Nothing else stays. Another bf may be doing the same. */
async function updateCopy({ tree, place }: Copy, links: Map<string, string>, stop: AbortSignal): Promise<void> {
  let count = 0;
  const breathe = () => (++count % BATCH === 0 ? setImmediate(undefined, { signal: stop }) : undefined);
  const originals = new Map<string, Original>();
  for (const path of tree.files) {
    await breathe();
    const stats = attempt(() => fs.lstatSync(path));
    if (!stats?.isFile()) continue;
    originals.set(place + path.slice(tree.top.length), { path, size: stats.size, changedAt: stats.ctimeMs });
  }

  removeOthers(place, (path, entry) =>
    entry.isSymbolicLink()
      ? links.has(path) && links.get(path) === attempt(() => fs.readlinkSync(path))
      : originals.has(path) || path === `${place}/.git`,
  );
  let bytes = 0;
  for (const [destination, original] of [...originals].sort(([, a], [, b]) => a.size - b.size)) {
    await breathe();
    bytes += original.size;
    copyIfChanged(original, destination, bytes <= MAX_BYTES);
  }
  for (const [path, target] of links) {
    attempt(() => fs.mkdirSync(dirname(path), { recursive: true }));
    // It may be there already. Windows lets only some users make links, but anybody a junction to a folder.
    attempt(() => fs.symlinkSync(target, path, tree.dependencies.includes(target) ? "junction" : undefined));
  }
}

/** Removes the files and links that `isWanted` refuses, and the folders that this leaves empty. */
function removeOthers(folder: string, isWanted: (path: string, entry: fs.Dirent) => boolean): void {
  // Another bf may have just removed the folder.
  for (const entry of attempt(() => fs.readdirSync(folder, { withFileTypes: true })) ?? []) {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory() && entry.name !== ".git") {
      removeOthers(path, isWanted);
      // This fails unless the folder is empty, so what another bf has just put there stays.
      attempt(() => fs.rmdirSync(path));
    } else if (!isWanted(path, entry)) fs.rmSync(path, { recursive: true, force: true });
  }
}

interface Original {
  path: string;
  size: number;
  /** Its change time, which even `cp -p` or `touch -r` moves on. The copy gets this as its modification time. */
  changedAt: number;
}

function copyIfChanged({ path, size, changedAt }: Original, destination: string, fits: boolean): void {
  const copied = fs.lstatSync(destination, { throwIfNoEntry: false });
  if (copied?.size === (fits ? size : LEFT_OUT.length) && Math.abs(copied.mtimeMs - changedAt) < 0.01) return;
  try {
    if (copied) fs.rmSync(destination);
    else fs.mkdirSync(dirname(destination), { recursive: true });
    // Not a hard link, which would make the user's next `git status` read every file again.
    if (fits) fs.copyFileSync(path, destination, fs.constants.COPYFILE_FICLONE);
    else fs.writeFileSync(destination, LEFT_OUT);
    fs.utimesSync(destination, changedAt / 1000, changedAt / 1000);
  } catch (error) {
    // The user cannot read the file either, or has just deleted it.
    if (!["EACCES", "EPERM", "ENOENT"].includes(errnoOf(error) ?? "")) throw error;
  }
}
