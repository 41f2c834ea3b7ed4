import { isAbsolute, relative } from "node:path";
import { harmless } from "./text.ts";

/** Short for a file below `cwd`, and whole for any other, so that it can be opened as printed. */
export function formatPath(cwd: string, path: string): string {
  const short = relative(cwd, path);
  return harmless(short.startsWith("..") || isAbsolute(short) ? path : short);
}
