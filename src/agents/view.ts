// The two ways in which a CLI is held to `ReadableFiles`:
//
//   in place   it works in the user's folder, and is given the list of withheld paths to refuse
//   in a copy  it works in a folder of bf's own that has only the readable files
//
// Claude Code and Codex work in place while the list suits them. The searches of Gemini CLI and opencode obey no list.

import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { writeAtomic } from "../base/files.ts";
import { realPath } from "../base/paths.ts";
import { listOf, oneLine, plural } from "../base/text.ts";
import { slashed } from "../base/windows.ts";
import { type Copy, SOURCE } from "./copy.ts";
import { isUnder } from "./denies.ts";
import { ancestors, cacheFolder } from "./environment.ts";
import { TurnFailure } from "./failures.ts";
import type { Launch } from "./process.ts";
import type { ReadableFiles, Tree } from "./readable.ts";

/** How many paths `describeView` spells out. */
const NAMED = 5;

/** Where one seat finds what it may read. Every path is absolute and real. */
export interface SeatView {
  /** The checkout, or its copy. */
  root: string;
  /** The other places that it may read: added folders or their copies, and dependencies that a copy links to. */
  folders: string[];
  /** What its CLI has to refuse inside `root` and `folders`. */
  withheld: string[];
  copies: Copy[];
  readable: ReadableFiles;
}

/** Decides where the seat finds each tree. Nothing is copied until `updateCopies` is called. */
export function viewOf(readable: ReadableFiles, launch: Launch, canWithhold?: (tree: Tree) => boolean): SeatView {
  checkSomethingIsReadable(readable);
  const [checkout] = readable.trees;
  const view: SeatView = { root: checkout.top, folders: [], withheld: [], copies: [], readable };
  for (const tree of readable.trees) {
    const hasOnlyReadableFiles = tree.withheld.length + tree.links.length + tree.dependencies.length === 0;
    let place = tree.top;
    if (canWithhold ? canWithhold(tree) : tree !== checkout && hasOnlyReadableFiles) {
      view.withheld = view.withheld.concat(tree.withheld);
    } else {
      // A CLI with no `canWithhold` would follow a link in `node_modules` to anywhere.
      const isWhollyReadable = (folder: string) => !tree.withheld.some((path) => isUnder(folder, path));
      const dependencies = canWithhold ? tree.dependencies.filter(isWhollyReadable) : [];
      // Seats that would make the same copy share it.
      const contents = [tree.top, readable.added.filter((each) => isUnder(tree.top, each)), !canWithhold];
      const name = createHash("sha256").update(JSON.stringify(contents)).digest("hex").slice(0, 16);
      place = slashed(makeSeatFolder(launch, `copies/${name}`));
      makeEmptyRepository(place);
      writeAtomic(place + SOURCE, tree.top);
      view.copies.push({ tree, place, dependencies });
      view.folders.push(...dependencies);
    }
    if (tree === checkout) view.root = place;
    else view.folders.push(place);
  }
  return view;
}

function checkSomethingIsReadable({ trees: [checkout], deniedBy }: ReadableFiles): void {
  if (checkout.files.length > 0 || deniedBy.size === 0) return;
  throw new TurnFailure("blocked", "", {
    cause: `was not started, since your settings for ${[...deniedBy].join(" and ")} deny every file here`,
    remedy: "What one CLI is denied binds every seat. Narrow that rule.",
  });
}

/** For the prompt, which names the added folders as the user gave them. Empty unless one of them was copied. */
export function copiedFoldersNote({ copies, readable }: SeatView): string {
  return copies
    .flatMap(({ tree, place }) =>
      readable.added
        .filter((folder) => isUnder(tree.top, folder))
        .map((folder) => [folder, place + folder.slice(tree.top.length)].map((path) => JSON.stringify(path))),
    )
    .map(([folder, copy]) => `\n\nRead ${folder} in its copy, ${copy}.`)
    .join("");
}

/** Turns the paths in a reply into those that the user knows, as if the seat had worked in place. */
export function withOriginalPaths({ copies }: SeatView, text: string): string {
  return copies.reduce((result, { tree, place }) => result.replaceAll(place, () => tree.top), text);
}

/** For the instructions of a CLI that is started in a folder of its own. */
export function whereTheFilesAre({ root, readable }: SeatView): string {
  const checkout = JSON.stringify(readable.trees[0].top);
  return `The repository is at ${JSON.stringify(root)}. That is a copy of the user's ${checkout}, which you cannot read, and it has no installed dependencies. Your working folder is not part of it, so give tools absolute paths. In your replies, give paths from the repository's root.\n`;
}

/**
 * Makes a folder for a seat outside the repository, and gives its real path. It is not among the temporary files,
 * since the CLIs read settings from every folder above their own, and anybody can write there.
 */
export function makeSeatFolder({ env, cwd }: Launch, name: string): string {
  const folder = join(cacheFolder(env), name);
  const existing = [...ancestors(folder)].find(fs.existsSync) ?? folder;
  if (isUnder(slashed(realPath(cwd)), slashed(realPath(existing)))) {
    throw new TurnFailure("blocked", "", {
      cause: `must be started outside the repository, which holds ${cacheFolder(env)}`,
      remedy: "Set XDG_CACHE_HOME to a folder outside it.",
    });
  }
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  return fs.realpathSync.native(folder);
}

/** Without this, a CLI would take `folder` for part of any repository above it, such as the user's dotfiles. */
export function makeEmptyRepository(folder: string): void {
  if (fs.existsSync(join(folder, ".git/HEAD"))) return;
  for (const name of ["objects", "refs"]) fs.mkdirSync(join(folder, ".git", name), { recursive: true });
  writeAtomic(join(folder, ".git/HEAD"), "ref: refs/heads/main\n");
}

/** For `bf doctor`, such as `120 files and node_modules; not .env, .git or anything outside`. */
export function describeView({ readable, copies }: SeatView, isWide: boolean): string {
  const [{ top, files, withheld, dependencies }, ...others] = readable.trees;
  const copy = copies.find(({ tree }) => tree.top === top);
  const some = (paths: string[]) => [
    ...paths.slice(0, NAMED).map((path) => oneLine(path.slice(top.length + 1), 60)),
    ...(paths.length > NAMED ? [`${paths.length - NAMED} more`] : []),
  ];
  const own = `${copy ? "a copy of " : ""}${plural(files.length, "file")} of this checkout`;
  const sees = listOf([own, ...some(copy?.dependencies ?? dependencies), ...others.map((tree) => tree.top)]);
  if (isWide) return `${sees}, and any other file that you can read, since you set codex_wide_view`;
  return `${sees}; not ${listOf([...some(withheld), "your other files"], "or")}`;
}
