// How a CLI is held to `ReadableFiles`: it works in a copy that has only those. In the user's own folder it would find
// whatever appeared there after its turn began, and the searches of Gemini CLI and opencode obey no list of paths.
//
// Dependency folders are too large to copy. Claude Code and Codex get links to them, and a list of what to refuse there.

import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { realPath } from "../base/paths.ts";
import { listOf, oneLine, plural } from "../base/text.ts";
import { type Copy, makePlace, pathInCopy } from "./copy.ts";
import { cacheFolder } from "./environment.ts";
import { notStarted, TurnFailure } from "./failures.ts";
import { ancestors, canonical, isUnder } from "./paths.ts";
import type { Launch } from "./process.ts";
import type { ReadableFiles, Tree } from "./readable.ts";

/** How many paths `describeView` spells out. */
const NAMED = 5;
/** Each denied path slows every command of Codex's, and is spelled out in its prompt: 500 cost a second and 78 KB. */
const MAX_WITHHELD = 200;
/** Codex takes a path with one of these for a pattern, which can match files but not a folder. U+FFFD stands for bytes that are not UTF-8. */
export const LIKE_A_PATTERN = /[[\]*?\ufffd]/;

/** Where one seat finds what it may read. Every path is absolute and real. */
export interface SeatView {
  /** The copy of the checkout. */
  root: string;
  /** The other places that it may read: the copies of added folders, and the dependencies that the copies link to. */
  folders: string[];
  /** What its CLI has to refuse in those dependencies. */
  withheld: string[];
  copies: Copy[];
  readable: ReadableFiles;
}

/** Decides where the seat finds each tree. Nothing is copied until `updateCopies` is called. */
export function viewOf(readable: ReadableFiles, env: NodeJS.ProcessEnv, withDependencies = false): SeatView {
  const [checkout, ...added] = readable.trees;
  if (checkout.files.length === 0 && readable.deniedBy.size > 0) {
    throw notStarted(
      `your settings for ${[...readable.deniedBy].join(" and ")} deny every file here`,
      "What one CLI is denied binds every seat. Narrow that rule.",
    );
  }
  const withheld: string[] = [];
  function link(tree: Tree, folder: string): boolean {
    const closed = tree.withheld.filter((path) => isUnder(folder, path));
    const isListable = withheld.length + closed.length <= MAX_WITHHELD && !closed.some((p) => LIKE_A_PATTERN.test(p));
    if (!isListable || !readable.canRead(folder)) return false;
    withheld.push(...closed);
    return true;
  }
  const copyOf = (tree: Tree): Copy => ({
    tree,
    place: makePlace(env, tree.top, [readable.added.filter((each) => isUnder(tree.top, each)), withDependencies]),
    dependencies: withDependencies ? tree.dependencies.filter((folder) => link(tree, folder)) : [],
  });
  const [own, others] = [copyOf(checkout), added.map(copyOf)];
  const copies = [own, ...others];
  const folders = [...others.map(({ place }) => place), ...copies.flatMap(({ dependencies }) => dependencies)];
  return { root: own.place, folders, withheld, copies, readable };
}

/** Ends a prompt that may name the user's own folders: the added ones, and the checkout if `prompt` has its path. */
export function copiedFoldersNote({ copies, readable }: SeatView, prompt: string): string {
  const { top } = readable.trees[0];
  const named = new Set([...(prompt.includes(top) ? [top] : []), ...readable.added]);
  return [...named]
    .map((folder) => `\n\nRead ${JSON.stringify(folder)} in its copy, ${JSON.stringify(pathInCopy(copies, folder))}.`)
    .join("");
}

/** Turns the paths in a reply into those that the user knows. */
export function withOriginalPaths({ copies }: SeatView, text: string): string {
  return copies.reduce((result, { tree, place }) => result.replaceAll(place, () => tree.top), text);
}

/** For the instructions of a CLI that is started in a folder of its own. */
export function whereTheFilesAre({ root, readable }: SeatView): string {
  const checkout = JSON.stringify(readable.trees[0].top);
  return `The repository is at ${JSON.stringify(root)}. That is a copy of the user's ${checkout}, which you cannot read, and it has no installed dependencies. Your working folder is not part of it, so give tools absolute paths. In your replies, give paths from the repository's root.\n`;
}

/**
 * Makes a folder for Gemini CLI or opencode to start in, and gives its real path. They read settings from every folder
 * above their own, so it is neither in the repository nor among the temporary files, where anybody can write.
 */
export function makeSeatFolder({ env, cwd }: Launch, name: string): string {
  const folder = join(cacheFolder(env), name);
  const existing = ancestors(folder).find(existsSync) ?? folder;
  if (isUnder(canonical(cwd), canonical(existing))) {
    throw new TurnFailure("blocked", "", {
      cause: `must be started outside the repository, which holds ${cacheFolder(env)}`,
      remedy: "Set XDG_CACHE_HOME to a folder outside it.",
    });
  }
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return realPath(folder);
}

/** For `bf doctor`, such as `120 files of this checkout and node_modules; not .env, .git or your other files`. */
export function describeView({ readable, copies }: SeatView, isWide: boolean): string {
  const [{ top, files, withheld }, ...others] = readable.trees;
  const some = (paths: string[] = []) => [
    ...paths.slice(0, NAMED).map((path) => oneLine(path.slice(top.length + 1), 60)),
    ...(paths.length > NAMED ? [`${paths.length - NAMED} more`] : []),
  ];
  const own = `${plural(files.length, "file")} of this checkout`;
  const sees = listOf([own, ...some(copies[0]?.dependencies), ...others.map((tree) => tree.top)]);
  if (isWide) return `${sees}, and any other file that you can read, since you set codex_wide_view`;
  return `${sees}; not ${listOf([...some(withheld), "your other files"], "or")}`;
}
