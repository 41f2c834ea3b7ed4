import { createHash } from "node:crypto";
import { constants } from "node:fs";
import { open, readdir, realpath, stat } from "node:fs/promises";
import { isAbsolute, join, posix, relative, sep } from "node:path";
import { BfError, errnoOf, messageOf } from "../base/errors.ts";
import { shortHash } from "../base/ids.ts";
import type { Cite } from "../transcript/entry.ts";
import type { Repo } from "./repo.ts";

interface Measure {
  hash: string;
  lines: number;
}

const NO_SUCH_FILE = ["ENOENT", "ENOTDIR", "ELOOP", "ENAMETOOLONG", "ERR_INVALID_ARG_VALUE"];
/** Folders of installed or generated files, which differ between machines and which a short name never means. */
const NOT_SEARCHED =
  /^(?:\.(?!github$|gitlab$|circleci$|ci$|config$).*|node_modules|dist|target|coverage|venv|__pycache__)$/;
const MAX_SEARCHED = 500_000;
const MAX_NAMESAKES = 200;
const LARGEST_BLOB = 100_000_000;

function staysInside(path: string): boolean {
  return !isAbsolute(path) && !path.split(/[\\/]/).some((part) => part === ".." || part.toLowerCase() === ".git");
}

/** The chunks are Latin-1, which keeps every byte as it is. */
async function measureChunks(chunks: AsyncIterable<string> | string[]): Promise<Measure> {
  const hash = createHash("sha256");
  let lines = 0;
  let last = "\n";
  // A carriage return that ends a chunk waits to see what follows it.
  for await (const chunk of chunks) {
    const text: string = (last === "\r" ? `\r${chunk}` : chunk).replaceAll("\r\n", "\n");
    last = text.slice(-1);
    hash.update(last === "\r" ? text.slice(0, -1) : text, "latin1");
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines++;
  }
  if (last === "\r") hash.update(last);
  return { hash: hash.digest("hex").slice(0, 16), lines: last === "\n" ? lines : lines + 1 };
}

async function measureFile(file: string): Promise<Measure> {
  const handle = await open(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  return measureChunks(handle.createReadStream({ encoding: "latin1" }));
}

async function measure(root: string, path: string): Promise<Measure | undefined> {
  try {
    const file = await realpath(join(root, path));
    return staysInside(relative(root, file)) && (await stat(file)).isFile() ? await measureFile(file) : undefined;
  } catch (error) {
    if (NO_SUCH_FILE.includes(errnoOf(error) ?? "")) return undefined;
    // A file that the user cannot read is one that the seats did not see.
    if (errnoOf(error) === "EACCES" || errnoOf(error) === "EPERM") return undefined;
    throw new BfError("unreadable", `Cannot read ${path}, which the plan cites: ${messageOf(error)}.`, {
      hint: "Check the file and try again.",
      cause: error,
    });
  }
}

/** The paths of the files whose name, or its last word, is one of these. Links to folders are not followed. */
async function filesNamed(root: string, names: string[]): Promise<Map<string, string[]>> {
  const found = new Map(names.map((name) => [name, [] as string[]]));
  const folders = names.length > 0 ? [""] : [];
  let seen = 0;
  for (const folder of folders) {
    const entries = await readdir(root + sep + folder, { withFileTypes: true }).catch(() => []);
    for (const entry of entries) {
      if (entry.isDirectory() && !NOT_SEARCHED.test(entry.name)) folders.push(`${folder}${entry.name}/`);
      if (!entry.isFile()) continue;
      for (const name of new Set([entry.name, entry.name.slice(entry.name.lastIndexOf(" ") + 1)])) {
        found.get(name)?.push(folder + entry.name);
      }
    }
    seen += entries.length;
    if (seen > MAX_SEARCHED) break;
  }
  return found;
}

function meantBy(path: string, files: readonly string[]): string[] {
  const isSearched = (file: string) =>
    !posix
      .dirname(`/${file}`)
      .split("/")
      .some((folder) => NOT_SEARCHED.test(folder));
  const matches = files.filter((file) => (file.endsWith(`/${path}`) || file.endsWith(` ${path}`)) && isSearched(file));
  return matches.sort().slice(0, MAX_NAMESAKES);
}

/** What git must be asked for to find every file that a short name may stand for. */
export function pathspecsOf(path: string): string[] {
  const literal = path.replace(/[*?[\]\\]/g, "\\$&");
  return [`:(glob)**/${literal}`, `:(glob)**/* ${literal}`];
}

/** Files that share a short name count as one: a line exists if any has it, and a change to any is a change. */
function together(measures: Measure[]): Measure | undefined {
  if (measures.length < 2) return measures[0];
  const hash = shortHash(measures.map((each) => each.hash).join());
  return { hash, lines: Math.max(...measures.map((each) => each.lines)) };
}

/**
 * Records each path as it is in the working tree, once. A path that is not there from the root stands for the files
 * that end with it, since `export.ts:12` is how people cite `src/export.ts`. It may start after a space
 * too: no reader of `see My Docs/a.md:3` can tell where the path begins.
 *
 * `citedLines` has the furthest line cited in each. A file at the root that ends before it may not be the one meant, as
 * with `index.php:3` for `admin/index.php`, so the lines of its namesakes count too. Its hash stays its own.
 */
export async function citeFiles(
  root: string,
  paths: string[],
  citedLines = new Map<string, number>(),
): Promise<Cite[]> {
  const top = await realpath(root);
  const measures = new Map<string, Measure | undefined>();
  for (const path of new Set(paths)) measures.set(path, staysInside(path) ? await measure(top, path) : undefined);

  const fallsShort = (path: string) => (measures.get(path)?.lines ?? -1) < (citedLines.get(path) ?? 0);
  const short = [...measures.keys()].filter((path) => fallsShort(path) && staysInside(path));
  const named = await filesNamed(
    top,
    short.map((path) => posix.basename(path)),
  );
  for (const path of short) {
    const matches = meantBy(path, named.get(posix.basename(path)) ?? []);
    const found: Measure[] = [];
    for (const file of matches) {
      const each = await measure(top, file);
      if (each) found.push(each);
    }
    const [exact, others] = [measures.get(path), together(found)];
    measures.set(path, exact ? { ...exact, lines: Math.max(exact.lines, others?.lines ?? 0) } : others);
  }
  return [...measures].map(([path, found]) => ({ path, ...found }));
}

/** The path from the root of the file that `path` leads to, through any links. Undefined if there is none. */
export async function realFile(root: string, path: string): Promise<string | undefined> {
  const file = await realpath(join(root, path)).catch(() => undefined);
  const inside = file && relative(await realpath(root), file);
  return inside && staysInside(inside) && (await stat(file)).isFile() ? inside.replaceAll(sep, "/") : undefined;
}

/** The hash that `citeFiles` would give `path` in a checkout of `commit`. `namesakes` are the files it may stand for. */
export async function hashAt(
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
  const found = await Promise.all(meantBy(path, namesakes).map(measureBlob));
  return together(found.filter((each) => each !== undefined))?.hash;
}
