// A unified diff for people to read.
import type { ChalkInstance } from "chalk";
import { diffWordsWithSpace } from "diff";
import type { Screen } from "./screen.ts";
import { wrapLine } from "./wrap.ts";

/** Past this many changed words, a passage counts as rewritten, and none of it is marked. */
const MAX_CHANGED_WORDS = 400;
/** Lines that were removed, then those that took their place. */
const REPLACEMENT = /^((?:-.*\n)+)((?:\+.*\n)*)|^.*\n/gm;

/** On a terminal, colours a diff of one file, marks the words that changed, and wraps at words. A pipe gets it as it is. */
export function diffForScreen(screen: Screen, diff: string): string {
  if (!screen.rich || diff === "") return diff;
  const { chalk } = screen;
  const colours: Record<string, ChalkInstance> = { "@": chalk.cyan, "+": chalk.green, "-": chalk.red };
  const hunks = diff.split("\n");
  const names = hunks.splice(0, diff.startsWith("--- ") ? 2 : 0);
  const marked = hunks
    .join("\n")
    .replace(REPLACEMENT, (lines, removed, added) => (added ? withWordsMarked(chalk, removed, added) : lines));
  // Each row of a wrapped line keeps the line's sign, so that it can be read without colour too.
  const rows = marked
    .split("\n")
    .slice(0, -1)
    .flatMap((line) => {
      const [, sign = "", indent = "", text = ""] = /^(.?)( {0,20})(.*)/s.exec(line) ?? [];
      const rows = wrapLine(text, Math.max(1, screen.width() - 1 - indent.length));
      return rows.map((row) => (colours[sign] ?? String)(sign + indent + row));
    });
  const heads = names.flatMap((line) => wrapLine(line.replace("\t", "  "), screen.width()));
  return `${[...heads.map((row) => chalk.bold(row)), ...rows].join("\n")}\n`;
}

/** `removed` and `added` are whole lines, with their signs. Without colour, the marks are git's: `[-old-]` and `{+new+}`. */
function withWordsMarked(chalk: ChalkInstance, removed: string, added: string): string {
  const unsigned = (lines: string) => lines.replace(/^./gm, "").slice(0, -1);
  const parts = diffWordsWithSpace(unsigned(removed), unsigned(added), { maxEditLength: MAX_CHANGED_WORDS });
  if (!parts) return removed + added;
  const side = (sign: "-" | "+", [open, close]: string) => {
    const own = parts.filter((part) => (sign === "-" ? !part.added : !part.removed));
    // Changed words with only a space between them are one mark.
    const isChanged = (at: number) => own[at]?.added || own[at]?.removed;
    const runs: { text: string; changed: boolean }[] = [];
    own.forEach(({ value }, at) => {
      const changed = Boolean(isChanged(at) || (value === " " && isChanged(at - 1) && isChanged(at + 1)));
      const last = runs.at(-1);
      if (last?.changed === changed) last.text += value;
      else runs.push({ text: value, changed });
    });
    const mark = (words: string) => (chalk.level > 0 ? chalk.inverse(words) : `${open}${sign}${words}${sign}${close}`);
    const text = runs.map(({ text, changed }) => (changed ? text.replace(/\S(?:.*\S)?/g, mark) : text)).join("");
    return `${text.replace(/^/gm, sign)}\n`;
  };
  return side("-", "[]") + side("+", "{}");
}
