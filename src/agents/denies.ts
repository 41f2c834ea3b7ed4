// What the user's settings for one CLI keep from it, in a form that can be applied to every seat.
import { posix } from "node:path";
import ignore from "ignore";
import { realPath } from "../base/paths.ts";
import { slashed, withDriveAsFolder } from "../base/windows.ts";
import { isUnder } from "./paths.ts";
import type { Surroundings } from "./process.ts";

/**
 * Whether a file is denied. `path` is absolute. `inside` is its path from the top of the checkout or of the added folder
 * that holds it, such as `keys/prod.pem`. Both have forward slashes, and the file need not exist.
 */
export type Deny = (path: string, inside: string) => boolean;

/** A CLI, as far as its settings keep files from every seat. */
export interface Denier {
  title: string;
  /** The files and folders in which a project keeps its settings for this CLI, such as `.claude`. */
  settingsNames: string[];
  /** What it would be denied if the user started it in `cwd`. Throws if its settings cannot be parsed. */
  denies(surroundings: Surroundings): Deny;
}

/** `*.{pem,key}` gives itself, `*.pem` and `*.key`. Some CLIs take the braces as part of a name, and others as a list. */
function spellings(pattern: string): string[] {
  const [, before = "", list, after = ""] =
    /^(.*?)\{([^{}]*,[^{}]*)\}([^{}]*(?:\{[^{}]*\}[^{}]*){0,2})$/s.exec(pattern) ?? [];
  return [pattern, ...(list?.split(",") ?? []).flatMap((item) => spellings(before + item + after))];
}

/** Denies what the lines of a `.gitignore` would ignore, in any letter case. */
export function denyLikeGitignore(lines: string | string[]): Deny {
  const rules = ignore({ allowRelativePaths: true }).add(lines);
  return (_path, inside) => rules.ignores(inside);
}

/** Denies a pattern such as `.env` or `keys/*.pem` at any depth, and all that is in a folder that it matches. */
export function denyAtAnyDepth(patterns: string[]): Deny {
  // In `app/[id]/key`, the brackets may be meant as they stand.
  const all = patterns.flatMap(spellings).flatMap((pattern) => [pattern, pattern.replace(/(?<!\\)\[/g, "\\[")]);
  return denyLikeGitignore([...new Set(all)].map((pattern) => `**/${pattern}`));
}

/**
 * Denies a pattern that starts at `folder`, and all that is in a folder that it matches. Links are resolved as far as
 * the first wildcard, so on macOS `/tmp/app/*.key` also denies `/private/tmp/app/a.key`. From `/`, both
 * `/c/app` and `C:/app` name a folder on a drive of Windows.
 */
export function denyFrom(folder: string, pattern: string): Deny {
  const tests = spellings(pattern).flatMap((spelling) => {
    const parts = withDriveAsFolder(spelling).split("/").filter(Boolean);
    const firstWildcard = (signs: RegExp) => parts.findIndex((part) => signs.test(part));
    // Brackets are tried both as a wildcard and as they stand. -1 is a pattern with no wildcard.
    return [...new Set([firstWildcard(/[*?[\\]/), firstWildcard(/[*?\\]/)])].flatMap((at) => {
      const start = posix.join(slashed(folder), ...(at === -1 ? parts : parts.slice(0, at)));
      const rest = at === -1 ? undefined : denyLikeGitignore(`/${parts.slice(at).join("/")}`);
      return [...new Set([start, realPath(start)])].map((base) => ({
        base: withDriveAsFolder(base).toLowerCase(),
        rest,
      }));
    });
  });
  return (path) => {
    const lower = withDriveAsFolder(path).toLowerCase();
    return tests.some(({ base, rest }) => {
      if (!isUnder(base, lower)) return false;
      return !rest || (lower !== base && rest(path, lower.slice(base.length).replace(/^\//, "")));
    });
  };
}

export function anyOf(denies: Deny[]): Deny {
  return (path, inside) => denies.some((deny) => deny(path, inside));
}
