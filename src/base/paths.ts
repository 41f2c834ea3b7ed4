import * as fs from "node:fs";
import { isAbsolute, relative, sep } from "node:path";
import { attempt } from "./errors.ts";
import { escapeControls } from "./text.ts";

/** A path to print: relative for a file below `cwd`, and absolute for any other, so that it can be opened as printed. */
export function formatPath(cwd: string, path: string): string {
  const short = relative(cwd, path);
  return escapeControls(short.startsWith("..") || isAbsolute(short) ? path : short);
}

/** `path` with its symbolic links resolved. A path that does not exist is returned as it is. */
export function realPath(path: string): string {
  return attempt(() => fs.realpathSync.native(path)) ?? path;
}

/** `path` relative to `folder`, with forward slashes. Undefined if it is outside `folder`. Links are not resolved. */
export function pathWithin(folder: string, path: string): string | undefined {
  const inside = relative(folder, path);
  return inside.split(sep)[0] === ".." || isAbsolute(inside) ? undefined : inside.replaceAll(sep, "/");
}
