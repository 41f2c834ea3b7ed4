// Fits bf's own lines to a terminal. `bf --help` uses it, so it loads no library.
import { stripVTControlCharacters } from "node:util";
import type { Screen } from "./screen.ts";

/** Longer than this, a line is somebody's pasted text, and the terminal may wrap it. */
const MAX_FOLDED = 4000;
/** The least room in which a table's last column is still readable. */
const MIN_COLUMN = 20;
/** A command with its arguments, as in `bf waive F3 "why"` or `/decide --answers Q1 "…"`. */
const COMMAND = /(?:bf |\/)[a-z]+(?: (?:--session [\w-]+|--[a-z]+|@[\w-]+|[FQRT]\d+|"[^"]*"))*/;
/** What is never broken, with the spaces after it: a command, a code span, or any other word, path or URL. */
const UNBROKEN = new RegExp(`(?:${COMMAND.source})?(?:\`[^\`]*\`|[^ ])* *`, "g");

export function sizeOf(text: string): number {
  return stripVTControlCharacters(text).length;
}

function fill(head: string, text: string, indent: string, width: number): string[] {
  const rows: string[] = [];
  for (const word of text.match(UNBROKEN)?.filter(Boolean) ?? []) {
    const row = rows.at(-1);
    if (row === undefined) rows.push(head + word);
    else if (sizeOf(row + word.trimEnd()) < width) rows[rows.length - 1] = row + word;
    else rows.push(indent + word);
  }
  return rows.map((row) => row.trimEnd());
}

function foldLine(line: string, width: number, hang: string): string[] {
  if (line.length > MAX_FOLDED || sizeOf(line) < width) return [line];
  const indent = /^ */.exec(line)?.[0] ?? "";
  const next = indent === "" ? line.lastIndexOf(". Next: ") : -1;
  if (next > 0) return [line.slice(0, next + 1), line.slice(next + 2)].flatMap((part) => foldLine(part, width, hang));
  // A hint may hold a command to copy, which a line break would spoil.
  if (/`git |`gh /.test(line)) return [line];
  const gap = line.trimEnd().lastIndexOf("  ");
  if (gap < indent.length) return fill(indent, line.slice(indent.length), indent + hang, width);

  const [cells, last] = [line.slice(0, gap + 2), line.slice(gap + 2)];
  if (width - sizeOf(cells) > MIN_COLUMN) return fill(cells, last, " ".repeat(sizeOf(cells)), width);
  return [cells.trimEnd(), ...fill(`${indent}    `, last, `${indent}    `, width)];
}

/**
 * Breaks long lines between words. A table's last cell stays in its column, and other lines go on below their own
 * indentation, plus `hang`. What to type next starts a line, and a command, path or URL is never cut.
 */
export function fold(text: string, width: number, hang = ""): string {
  return text
    .split("\n")
    .flatMap((line) => foldLine(line, width, hang))
    .join("\n");
}

/** The width to fold results to. A pipe gets each line whole. */
export function roomOn(screen: Screen): number {
  return screen.rich ? screen.width() : Number.POSITIVE_INFINITY;
}
