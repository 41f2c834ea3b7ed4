// Wraps styled text by display width. wrap-ansi does the work; what is decided here is which words may be cut.
import type CliTruncate from "cli-truncate";
import type StringWidth from "string-width";
import type WrapAnsi from "wrap-ansi";

// Required on first use: loading these builds Unicode tables, which takes as long as starting Node. `bf --help` and the
// queries would miss their speed goals, and most output is plain ASCII that needs none of them.
const stringWidth: typeof StringWidth = (text) => require("string-width").default(text);
const wrapAnsi: typeof WrapAnsi = (...input) => require("wrap-ansi").default(...input);
export const truncate: typeof CliTruncate = (...input) => require("cli-truncate").default(...input);

/** Joins words that must stay on one line, and comes out as a space. A noncharacter, so no text has a use for it. */
export const GLUE = "\ufdd0";

/** Node takes quadratic time to find the characters in a word, so the libraries get a huge one in pieces. */
const PIECE = /.{1,1000}/gsu;
/** What bf's own lines are made of. Measuring anything else first loads the emoji tables, which takes 25 ms. */
const ONE_COLUMN = /^[ -~·…]*$/;
/** Chinese and Japanese put no spaces between words, so a slash there may be in a sentence and not in a path. */
const SENTENCE_MARK = /[，。、；：！？]/;
const BEFORE_PATH = /(?<=[^ -~])(?=[!-~]*\/)/;

export function widthOf(text: string): number {
  if (ONE_COLUMN.test(text)) return text.length;
  return (text.match(PIECE) ?? []).reduce((sum, piece) => sum + stringWidth(piece), 0);
}

/** A path, URL or command, which is no use to anybody in two halves. */
export function staysWhole(word: string): boolean {
  return word.includes(GLUE) || (/[/\\]/.test(word) && !SENTENCE_MARK.test(word));
}

/**
 * Breaks one line between words. A word that no row could hold is cut, unless it `staysWhole`: then it has a row to
 * itself, wider than `width`. With `keepSpaces`, the rows put together give the line again.
 */
export function wrapLine(line: string, width: number, { keepSpaces = false } = {}): string[] {
  const rowsOf = (text: string, hard: boolean) => wrapAnsi(text, width, { hard, trim: !keepSpaces }).split("\n");
  const inPieces = (word: string) => (ONE_COLUMN.test(word) ? word : (word.match(PIECE) ?? []).join("\n"));
  const cutIfNeeded = (row: string) =>
    widthOf(row) <= width || staysWhole(row) ? row : rowsOf(row.split(BEFORE_PATH).join("\n"), true);
  const rows = widthOf(line) <= width ? [line] : rowsOf(line.replace(/\S{1000,}/g, inPieces), false);
  return rows.flatMap(cutIfNeeded).map((row) => row.replaceAll(GLUE, " "));
}

/**
 * Removes as much of the indentation of `row` as it takes to fit `width`, as for a long path. One space always stays:
 * quoted words are indented so that they cannot be mistaken for a line of bf's own.
 */
export function outdentToFit(row: string, width: number): string {
  const spare = row.search(/[^ ]/) - 1;
  return spare < 1 ? row : row.slice(Math.min(spare, Math.max(0, widthOf(row) - width)));
}
