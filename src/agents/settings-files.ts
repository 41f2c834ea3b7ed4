// Where the CLIs look for settings.
import { readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { attempt } from "./chat-files.ts";

/** `folder`, then each folder above it. */
export function* ancestors(folder: string): Generator<string> {
  yield folder;
  if (dirname(folder) !== folder) yield* ancestors(dirname(folder));
}

/** In a linked worktree, both CLIs also look at the main checkout. Empty anywhere else. */
export function mainCheckout(folder: string): string[] {
  const target = attempt(() => /^gitdir: (.+)\/worktrees\/[^/\n]+$/m.exec(readFileSync(join(folder, ".git"), "utf8")));
  return target?.[1] ? [resolve(folder, target[1], "..")] : [];
}
