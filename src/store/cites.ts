import { createHash } from "node:crypto";
import { constants } from "node:fs";
import { open, readdir, realpath, stat } from "node:fs/promises";
import { isAbsolute, join, posix, relative, sep } from "node:path";
import { BfError, errnoOf, messageOf } from "../base/errors.ts";
import type { Cite } from "../transcript/entry.ts";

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

function staysInside(path: string): boolean {
  return !isAbsolute(path) && !path.split(/[\\/]/).some((part) => part === ".." || part.toLowerCase() === ".git");
}

async function measureFile(file: string): Promise<Measure> {
  const handle = await open(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  const hash = createHash("sha256");
  let lines = 0;
  let last = "\n";
  // Latin-1 keeps every byte as it is. A carriage return that ends a chunk waits to see what follows it.
  for await (const chunk of handle.createReadStream({ encoding: "latin1" })) {
    const text: string = (last === "\r" ? `\r${chunk}` : chunk).replaceAll("\r\n", "\n");
    last = text.slice(-1);
    hash.update(last === "\r" ? text.slice(0, -1) : text, "latin1");
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines++;
  }
  if (last === "\r") hash.update(last);
  return { hash: hash.digest("hex").slice(0, 16), lines: last === "\n" ? lines : lines + 1 };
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

/** The paths of the files that have one of these names, by name. Links to folders are not followed. */
async function filesNamed(root: string, names: string[]): Promise<Map<string, string[]>> {
  const found = new Map(names.map((name) => [name, [] as string[]]));
  const folders = names.length > 0 ? [""] : [];
  let seen = 0;
  for (const folder of folders) {
    const entries = await readdir(root + sep + folder, { withFileTypes: true }).catch(() => []);
    for (const entry of entries) {
      if (entry.isFile()) found.get(entry.name)?.push(folder + entry.name);
      else if (entry.isDirectory() && !NOT_SEARCHED.test(entry.name)) folders.push(`${folder}${entry.name}/`);
    }
    seen += entries.length;
    if (seen > MAX_SEARCHED) break;
  }
  return found;
}

/** Files that share a short name count as one: a line exists if any has it, and a change to any is a change. */
function together(measures: Measure[]): Measure | undefined {
  if (measures.length < 2) return measures[0];
  const hash = createHash("sha256").update(measures.map((each) => each.hash).join());
  return { hash: hash.digest("hex").slice(0, 16), lines: Math.max(...measures.map((each) => each.lines)) };
}

/**
 * Records each path as it is in the working tree, once. A path that is not there from the root stands for the files
 * that end with it, since `export.ts:12` is how people cite `src/export.ts`.
 */
export async function citeFiles(root: string, paths: string[]): Promise<Cite[]> {
  const top = await realpath(root);
  const measures = new Map<string, Measure | undefined>();
  for (const path of new Set(paths)) measures.set(path, staysInside(path) ? await measure(top, path) : undefined);

  const short = [...measures.keys()].filter((path) => !measures.get(path) && staysInside(path));
  const named = await filesNamed(
    top,
    short.map((path) => posix.basename(path)),
  );
  for (const path of short) {
    const matches = named.get(posix.basename(path))?.filter((file) => file.endsWith(`/${path}`)) ?? [];
    const found: Measure[] = [];
    for (const file of matches.sort().slice(0, MAX_NAMESAKES)) {
      const each = await measure(top, file);
      if (each) found.push(each);
    }
    measures.set(path, together(found));
  }
  return [...measures].map(([path, found]) => ({ path, ...found }));
}
