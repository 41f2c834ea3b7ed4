// Where a plan's boxes can be. Hashing and the reader of tasks share this, so that they agree on what a tick is.
import { fencedLines } from "./fence.ts";

export interface Box {
  /** Its place in the line. */
  start: number;
  end: number;
  ticked: boolean;
}

/** Any sign between brackets is a box: tools write `[-]`, `[~]` or `[/]` for work that is under way. */
export const BOX = String.raw`(?:\[(?:[xX]|[^\p{L}\p{N}\]\[])\ufe0f?\](?![(\[:])|\[\](?=[\s|]|$)|[✅☑☐⬜]\ufe0f?)`;
const MARKS = String.raw`(?:[ \t]*(?:#{1,6}|[-*+•]|\d{1,9}[.)])[ \t]+){1,3}| {0,3}`;
const NAME = String.raw`[*_\x60]{0,3}(?:(?:task|step|phase)[ -]?T?|T-?)\d[\d.]{0,15}[a-z]?[*_\x60.:)]{0,4}`;

const LEADING = new RegExp(String.raw`^((?:${MARKS})(?:~~|\*\*)?(?:${NAME} +|\d[\d.]{0,15} +)?)(${BOX})`, "iu");
const ENDING_A_HEADING = new RegExp(
  String.raw`(?<= )(?:\(?✅\ufe0f? [(*]{0,2}(?:done|completed?)[)*]{0,2}|${BOX})(?=[ \t]*$)`,
  "giu",
);
const STARTING_A_CELL = new RegExp(String.raw`(?=[\[✅☑☐⬜])(?<=\|[ \t]{0,80})${BOX}`, "gu");
/** A line that is a task with or without a box, so that a builder may have to add one. */
const NEEDS_NO_BOX = new RegExp(String.raw`^[-*+] |^[ \t]*(?:#{1,6} |\d{1,9}[.)] |(?:[-*+•|][ \t]*)?${NAME})`, "iu");

export function isTick(box: string): boolean {
  return /[xX✓✔✅☑]/u.test(box);
}

/** The boxes of one line of prose: before or after a task's number, at the end of a heading, or in a table's cells. */
export function boxesIn(line: string): Box[] {
  if (!/[[✅☑☐⬜]/u.test(line)) return [];
  const found = new Map<number, string>();
  const [, before, first] = LEADING.exec(line) ?? [];
  if (before !== undefined && first) found.set(before.length, first);
  const withoutCode = line.replace(/`[^`]*`/g, (code) => "`".repeat(code.length));
  const others = /^ {0,3}#/.test(line) ? ENDING_A_HEADING : STARTING_A_CELL;
  for (const { 0: box, index } of withoutCode.matchAll(others)) found.set(index, box);
  return [...found].map(([start, box]) => ({ start, end: start + box.length, ticked: isTick(box) }));
}

/** The line with each box, and the space after it, replaced. */
export function replaceBoxes(line: string, replacement: string): string {
  const boxes = boxesIn(line);
  const after = boxes.map(({ end }, at) => line.slice(end, boxes[at + 1]?.start).trimStart());
  return [line.slice(0, boxes[0]?.start), ...after].join(replacement).trimEnd();
}

/** The lines as they are whatever has been ticked. They are for comparing, and not to be shown. */
export function ticklessLines(lines: readonly string[]): string[] {
  const fenced = fencedLines(lines);
  return lines.map((line, at) => {
    if (fenced[at]) return line;
    const bare = replaceBoxes(line, "");
    const same = NEEDS_NO_BOX.test(bare) ? bare : replaceBoxes(line, "[ ] ");
    // Editors line a table's columns up again when a cell changes.
    return /^\s*\|/.test(same) ? same.replace(/[ \t]+/g, " ").replace(/-{2,}/g, "-") : same;
  });
}
