import * as fs from "node:fs";
import { isAbsolute, relative, sep } from "node:path";
import { attempt } from "./errors.ts";
import { harmless } from "./text.ts";

/** Short for a file below `cwd`, and whole for any other, so that it can be opened as printed. */
export function formatPath(cwd: string, path: string): string {
  const short = relative(cwd, path);
  return harmless(short.startsWith("..") || isAbsolute(short) ? path : short);
}

/** Through any links. A path that is not there stays as it is. */
export function realPath(path: string): string {
  return attempt(() => fs.realpathSync.native(path)) ?? path;
}

/** The way from `folder` to `path`, with forward slashes. Undefined if it leads outside. It follows no link. */
export function pathWithin(folder: string, path: string): string | undefined {
  const inside = relative(folder, path);
  return inside.split(sep)[0] === ".." || isAbsolute(inside) ? undefined : inside.replaceAll(sep, "/");
}
