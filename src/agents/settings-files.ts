// Reading the CLIs' settings files.

import { readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { attempt } from "../base/errors.ts";
import { notStarted } from "./failures.ts";
import { type Json, object } from "./json.ts";

const MAX_BYTES = 2_000_000;

/** The main checkout, if `folder` is a linked worktree. Claude Code and Codex read settings from there too. */
export function mainCheckout(folder: string): string[] {
  const target = attempt(() => /^gitdir: (.+)\/worktrees\/[^/\n]+$/m.exec(readFileSync(join(folder, ".git"), "utf8")));
  return target?.[1] ? [resolve(folder, target[1], "..")] : [];
}

/** Settings that cannot be parsed stop every seat, since they may be the ones that deny a secret. */
export function parseSettings(name: string, parse: () => unknown): Json {
  try {
    return object(parse());
  } catch {
    // A parser's own message quotes the text, which may hold a key.
    throw notStarted("these settings cannot be read", "Mend their syntax, or remove them.", name);
  }
}

/** Empty where there is no such file. A folder does not count: `.env` is often a Python environment. */
export function readSettingsFile(path: string, parse: (text: string) => unknown): Json {
  const stats = attempt(() => statSync(path));
  if (!stats?.isFile()) return {};
  return parseSettings(path, () => {
    if (stats.size > MAX_BYTES) throw new Error("too large");
    const text = new TextDecoder().decode(readFileSync(path));
    return text.trim() === "" ? {} : parse(text);
  });
}
