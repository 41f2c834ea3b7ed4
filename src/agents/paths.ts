// Paths as the rule for seats compares them: absolute, with forward slashes on every system.

import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { attempt } from "../base/errors.ts";
import { realPath } from "../base/paths.ts";
import { slashed } from "../base/windows.ts";

/** `path` with its links resolved, and with forward slashes. */
export const canonical = (path: string): string => slashed(realPath(path));

/** Whether `path` is `folder` or lies in it. Both are absolute and normalised, so this is quicker than `pathWithin`. */
export function isUnder(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** `folder`, then each folder above it. */
export function ancestors(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...ancestors(dirname(folder))];
}

/** Empty for a folder that is not there, or cannot be read. */
export function namesIn(folder: string): string[] {
  return attempt(() => readdirSync(folder)) ?? [];
}
