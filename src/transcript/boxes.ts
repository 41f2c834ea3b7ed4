// Finds a plan's checkboxes. Comparing two texts of a plan and reading its tasks both use this, so they agree on what a
// tick is. A box may be in a list (`- [x] T1`), in a heading (`### T1. [x]`, `### Step 1 ✅`) or in a table (`| [x] |`).
// GSD's task has it in its name (`<name>[x] Task 1`), and the `status` of one of Cursor's todos counts as a box too.
import { fencedLines } from "./fence.ts";

export interface Box {
  /** Its characters in the line, from `start` up to `end`. */
  start: number;
  end: number;
  ticked: boolean;
}

/**
 * A pattern for one box. Any sign between brackets counts, since tools write `[-]`, `[~]` or `[/]` for work that is under
 * way. A link such as `[x](a.md)` does not.
 */
export const BOX = String.raw`(?:\[(?:[xX]|[^\p{L}\p{N}\]\[])\ufe0f?\](?![(\[:])|\[\](?=[\s|]|$)|[✅☑☐⬜]\ufe0f?)`;
/** What may come before a box: heading or list marks, as in `### ` or `  - `, and then a task's name, as in `**T1.**`. */
const MARKS = String.raw`(?:[ \t]*(?:#{1,6}|[-*+•]|\d{1,9}[.)])[ \t]+){1,3}|[ \t]*<name>| {0,3}`;
const NAME = String.raw`[*_\x60]{0,3}(?:(?:task|step|phase)[ -]?T?|T-?)\d[\d.]{0,15}[a-z]?[*_\x60.:)]{0,4}`;

const LEADING = new RegExp(String.raw`^((?:${MARKS})(?:~~|\*\*)?(?:${NAME} +|\d[\d.]{0,15} +)?)(${BOX})`, "iu");
const TODO_STATUS = /^( +(?:- )?status: )(["']?(?:pending|in.progress|completed)["']?)\s*$/;
const ENDING_A_HEADING = new RegExp(
  String.raw`(?<= )(?:\(?✅\ufe0f? [(*]{0,2}(?:done|completed?)[)*]{0,2}|${BOX})(?=[ \t]*$)`,
  "giu",
);
const STARTING_A_CELL = new RegExp(String.raw`(?=[\[✅☑☐⬜])(?<=\|[ \t]{0,80})${BOX}`, "gu");
/** A line that can be a task even with no box, such as `1. Add a store`. A builder who ticks it has to add the box. */
const NEEDS_NO_BOX = new RegExp(
  String.raw`^[-*+] |^[ \t]*(?:#{1,6} |\d{1,9}[.)] |<name>|\| ?\d+ ?\||(?:[-*+•|][ \t]*)?${NAME})`,
  "iu",
);

/** Whether a box, as written, is ticked: `[x]` and `✅` are, and `[ ]` and `[-]` are not. */
export function isTick(box: string): boolean {
  return /[xX✓✔✅☑]|completed/u.test(box);
}

/** The boxes of one line of prose: before or after a task's number, at the end of a heading, or in a table's cells. */
export function boxesIn(line: string): Box[] {
  const [, key, status] = TODO_STATUS.exec(line) ?? [];
  if (key && status) return [{ start: key.length, end: key.length + status.length, ticked: isTick(status) }];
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

/**
 * A form of the lines that no ticking changes, for comparing and hashing but not for showing. `1. A`, `1. [ ] A` and
 * `1. [x] A` all become `1. A`. Where adding a box would change the plan, as on a task's nested bullet, it stays, open.
 */
export function ticklessLines(lines: readonly string[]): string[] {
  const fenced = fencedLines(lines);
  return lines.map((line, at) => {
    if (fenced[at]) return line;
    // A todo that has no `status` is given one when it is done.
    if (TODO_STATUS.test(line) && !line.includes("- ")) return "";
    const bare = replaceBoxes(line, "");
    const same = NEEDS_NO_BOX.test(bare) ? bare : replaceBoxes(line, "[ ] ");
    // Editors line a table's columns up again when a cell changes.
    return /^\s*\|/.test(same) ? same.replace(/[ \t]+/g, " ").replace(/-{2,}/g, "-") : same;
  });
}
