// Finds and fingerprints the files that a plan cites, so that `bf check` can tell a wrong citation or a changed file.

import { createHash } from "node:crypto";
import { constants, lstatSync } from "node:fs";
import { open, realpath, stat } from "node:fs/promises";
import { isAbsolute, join, posix, relative, sep } from "node:path";
import { attempt, BfError, errnoOf, isMissing, messageOf, tolerate } from "../base/errors.ts";
import { shortHash } from "../base/ids.ts";
import type { Cite } from "../transcript/entry.ts";
import { listFiles } from "./contents.ts";
import { Repo } from "./repo.ts";
import { spawnGit } from "./run.ts";

/** The folder that a plan's citations start from, where that is in no repository. */
export interface PlainFolder {
  root: string;
  env: NodeJS.ProcessEnv;
}

interface Measure {
  hash: string;
  lines: number;
}

/** A plain folder may be a whole home folder, so its search is cut off. */
const PLAIN_FOLDER_MS = 10_000;
const MAX_NAMESAKES = 200;
const LARGEST_BLOB = 100_000_000;

function staysInside(path: string): boolean {
  return !isAbsolute(path) && !path.split(/[\\/]/).some((part) => part === ".." || part.toLowerCase() === ".git");
}

/** Hashes a file with CRLF read as LF, and counts its lines. The chunks are Latin-1: one character for each byte. */
async function measureChunks(chunks: AsyncIterable<string> | string[]): Promise<Measure> {
  const hash = createHash("sha256");
  let lines = 0;
  let last = "\n";
  // A `\r` at the end of a chunk is held back, since the next chunk may start with its `\n`.
  for await (const chunk of chunks) {
    const text: string = (last === "\r" ? `\r${chunk}` : chunk).replaceAll("\r\n", "\n");
    last = text.slice(-1);
    hash.update(last === "\r" ? text.slice(0, -1) : text, "latin1");
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines++;
  }
  if (last === "\r") hash.update(last);
  return { hash: hash.digest("hex").slice(0, 16), lines: last === "\n" ? lines : lines + 1 };
}

/** Undefined if `path` leads to no file inside `root`. */
async function measure(root: string, path: string): Promise<Measure | undefined> {
  const file = await realFile(root, path);
  if (file === undefined) return undefined;
  try {
    const handle = await open(join(root, file), constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    return await measureChunks(handle.createReadStream({ encoding: "latin1" }));
  } catch (error) {
    // A file that the user cannot read is one that the seats did not see.
    if (isMissing(error) || errnoOf(error) === "EACCES" || errnoOf(error) === "EPERM") return undefined;
    throw new BfError("unreadable", `Cannot read ${path}, which the plan cites: ${messageOf(error)}.`, {
      hint: "Check the file and try again.",
      cause: error,
    });
  }
}

/** `git ls-files` needs a repository, but `git grep --no-index` does not. With no git, short names are not looked up. */
async function listPlainFolder({ root, env }: PlainFolder): Promise<string[]> {
  const flags = ["--no-index", "--exclude-standard", "--files-with-matches", "--no-color", "-z", "-e", ""];
  const args = ["grep", ...flags, "--", ":(exclude,glob)**/node_modules/**"];
  const ran = spawnGit({ cwd: root, env }, args, { signal: AbortSignal.timeout(PLAIN_FOLDER_MS) });
  return (await ran.catch(tolerate("git-missing")))?.stdout.split("\0") ?? [];
}

/** Those of `files` that the short name `path` may stand for: `io/a.ts` for `src/io/a.ts`, `a.md` for `My a.md`. */
function namesakesOf(path: string, files: readonly string[]): string[] {
  const [afterSlash, afterSpace] = [`/${path}`, ` ${path}`];
  const matches = files.filter((file) => file.endsWith(afterSlash) || file.endsWith(afterSpace));
  return matches.sort().slice(0, MAX_NAMESAKES);
}

/** The git pathspecs that match the same files as `namesakesOf`. */
export function pathspecsOf(path: string): string[] {
  const literal = path.replace(/[*?[\]\\]/g, "\\$&");
  return [`:(glob)**/${literal}`, `:(glob)**/* ${literal}`];
}

/** One measure for all the files that a short name matches: the longest one's lines, and a hash that covers them all. */
function together(measures: Measure[]): Measure | undefined {
  if (measures.length < 2) return measures[0];
  const hash = shortHash(measures.map((each) => each.hash).join());
  return { hash, lines: Math.max(...measures.map((each) => each.lines)) };
}

/**
 * The hash and line count of each path in the working tree. A path that is not there stands for the files that end with
 * it and that git does not ignore, since `export.ts:12` is how people cite `src/export.ts`. The match may start after a
 * space too, because in `see My Docs/a.md:3` the path could be `Docs/a.md` or `My Docs/a.md`.
 *
 * `citedLines` has the furthest line cited in each path. If `index.php:3` is cited and the root's `index.php` has two
 * lines, `admin/index.php` may be meant, so its lines count too. The hash is still that of the root's file.
 *
 * `folder` is the session's, such as `apps/web`. A path is tried from there before the root, and a short name that
 * matches files there does not stand for another package's.
 */
export async function citeFiles(
  tree: Repo | PlainFolder,
  paths: string[],
  citedLines = new Map<string, number>(),
  folder?: string,
): Promise<Cite[]> {
  const root = await realpath(tree.root);
  let listed: string[] | undefined;
  const cites: Cite[] = [];
  for (const path of new Set(paths)) {
    const file = folder && !isAbsolute(path) ? posix.join(folder, path) : undefined;
    const inFolder = file && staysInside(file) && (await measure(root, file));
    if (inFolder) {
      cites.push({ path, file, ...inFolder });
      continue;
    }
    const exact = staysInside(path) ? await measure(root, path) : undefined;
    if (!staysInside(path) || (exact && exact.lines >= (citedLines.get(path) ?? 0))) {
      cites.push({ path, ...exact });
      continue;
    }
    listed ??= tree instanceof Repo ? [...new Set(listFiles(tree))] : await listPlainFolder(tree);
    const near = namesakesOf(path, folder ? listed.filter((each) => each.startsWith(`${folder}/`)) : []);
    const found: (Measure | undefined)[] = [];
    for (const file of near.length > 0 ? near : namesakesOf(path, listed)) {
      // A link is left out: its target is a namesake in its own right, or has another name.
      if (attempt(() => lstatSync(join(root, file)).isFile())) found.push(await measure(root, file));
    }
    const others = together(found.filter((each) => each !== undefined));
    if (exact) cites.push({ path, ...exact, lines: Math.max(exact.lines, others?.lines ?? 0) });
    else cites.push({ path, ...(near.length === 1 && { file: near[0] }), ...others });
  }
  return cites;
}

/** Whether git ignores `path`, which need not exist. A tracked file is never ignored. */
export async function isIgnored(repo: Repo, path: string): Promise<boolean> {
  return (await repo.tryGit(["check-ignore", "--quiet", "--", `./${path}`])).status === 0;
}

/** The path from the root of the file that `path` leads to, through any links. Undefined if there is none. */
export async function realFile(root: string, path: string): Promise<string | undefined> {
  const file = await realpath(join(root, path)).catch(() => undefined);
  const inside = file && relative(await realpath(root), file);
  return inside && staysInside(inside) && (await stat(file)).isFile() ? inside.replaceAll(sep, "/") : undefined;
}

/** The hash that `citeFiles` would give `path` in a checkout of `commit`. `namesakes` are the files it may stand for. */
export async function citedHashAtCommit(
  repo: Repo,
  commit: string,
  path: string,
  namesakes: readonly string[],
): Promise<string | undefined> {
  const measureBlob = async (file: string) => {
    const blob = await repo.objects.read(`${commit}:${file}`, LARGEST_BLOB);
    return blob?.type === "blob" ? measureChunks([blob.data.toString("latin1")]) : undefined;
  };
  const exact = await measureBlob(path);
  if (exact) return exact.hash;
  const found = await Promise.all(namesakesOf(path, namesakes).map(measureBlob));
  return together(found.filter((each) => each !== undefined))?.hash;
}
