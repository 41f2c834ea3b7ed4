// Fits bf's own lines to a terminal.
import { GLUE, outdentToFit, widthOf, wrapLine } from "./wrap.ts";

/** The part of a `Screen` that says how wide it is. */
interface Sized {
  rich: boolean;
  width(): number;
}

/** Longer than this, a line is somebody's pasted text, and the terminal may wrap it. */
const MAX_FOLDED = 50_000;
/** The least room in which a table's last column is still readable. */
const MIN_COLUMN = 20;
/** A command with its arguments, as in `bf waive F3 "why"` or `/decide --answers Q1 "…"`. */
const COMMAND = /(?:bf |\/)[a-z]+(?: (?:--session [\w-]+|--[a-z]+|@[\w-]+|[FQRT]\d+|"[^"]*"))*/;
const CODE_SPAN = /`[^`]*`/;
const KEPT_TOGETHER = new RegExp(`${CODE_SPAN.source}|${COMMAND.source}`, "g");

/** Puts `GLUE` in place of the spaces in each command, which must be copied whole, and in each code span that fits `room`. */
function glued(text: string, room: number): string {
  return text.replace(KEPT_TOGETHER, (words) =>
    widthOf(words) <= room || /^`((bf|git|gh|npm) |\/[a-z]+ )/.test(words) ? words.replaceAll(" ", GLUE) : words,
  );
}

/** Wraps `text` one column short of `width`. The first row starts with `head`, and the others with `indent`, which is no narrower. */
function fill(head: string, text: string, indent: string, width: number): string[] {
  const room = Math.max(1, width - 1 - indent.length);
  return wrapLine(glued(text, width - 1), room).flatMap((row, index) => {
    const below = outdentToFit(indent + row, width - 1);
    if (index > 0) return below;
    if (head.trim() === "") return outdentToFit(head + row, width - 1);
    return widthOf(row) > room ? [head.trimEnd(), below] : head + row;
  });
}

function foldLine(line: string, width: number, hang: string): string[] {
  if (line.length > MAX_FOLDED || width === Number.POSITIVE_INFINITY || widthOf(line) < width) return [line];
  const indent = /^ */.exec(line)?.[0] ?? "";
  const next = indent === "" ? line.lastIndexOf(". Next: ") : -1;
  if (next > 0) return [line.slice(0, next + 1), line.slice(next + 2)].flatMap((part) => foldLine(part, width, hang));
  const gap = line.trimEnd().lastIndexOf("  ");
  if (gap < indent.length) return fill(indent, line.slice(indent.length), indent + hang, width);

  // Two spaces make it a row of a table, and `last` is its last cell.
  const [cells, last] = [line.slice(0, gap + 2), line.slice(gap + 2)];
  if (width - widthOf(cells) > MIN_COLUMN) return fill(cells, last, " ".repeat(widthOf(cells)), width);
  return [...fill(indent, cells.trim(), indent, width), ...fill(`${indent}    `, last, `${indent}    `, width)];
}

/**
 * Breaks long lines between words. A table's last cell stays in its column, and other lines go on below their own
 * indentation, plus `hang`. A long line is first broken before its "Next: …". A command, path or URL is never cut.
 */
export function fold(text: string, width: number, hang = ""): string {
  return text
    .split("\n")
    .flatMap((line) => foldLine(line, width, hang))
    .join("\n");
}

/** On a terminal, folds each line of `text` that is too wide. In a pipe, returns `text` as it is. */
export function foldToScreen(screen: Sized, text: string): string {
  if (!screen.rich) return text;
  const width = screen.width();
  return text.replace(/.+/g, (line) => (line.length > MAX_FOLDED || widthOf(line) <= width ? line : fold(line, width)));
}
