import { BfError } from "../base/errors.ts";
import { boxesIn, ticklessLines } from "../transcript/boxes.ts";
import { fencedLines } from "../transcript/fence.ts";
import { MARKER } from "./fields.ts";
import { type Task, tryReadPlan } from "./read.ts";

function isTicked(line = ""): boolean {
  const boxes = boxesIn(line);
  return boxes.length > 0 && boxes.every(({ ticked }) => ticked);
}

/** A line that has no box is given one, after its marks. */
function tick(line: string): string {
  const boxes = boxesIn(line);
  if (boxes.length === 0) return line.replace(/^\s*\|/.test(line) ? /^\s*\|\s*/ : MARKER, "$&[x] ");
  const rest = boxes.map(({ start, end, ticked }, at) => {
    const tickedBox = line[start] === "[" ? "[x]" : "☑";
    return (ticked ? line.slice(start, end) : tickedBox) + line.slice(end, boxes[at + 1]?.start);
  });
  return line.slice(0, boxes[0]?.start) + rest.join("");
}

/** Names each line of prose by its task, its words, and how often those have come before in that task. */
function keysOf(lines: string[], tasks: Task[], nameOf: (task: Task) => string): (string | undefined)[] {
  const owners = new Array<string>(lines.length).fill("");
  for (const task of tasks) owners.fill(nameOf(task), task.line - 1, task.last);
  const heads = new Set(tasks.map(({ line }) => line - 1));
  const fenced = fencedLines(lines);
  const seen = new Map<string, number>();
  return ticklessLines(lines).map((words, at) => {
    const key = `${owners[at]}\n${heads.has(at) ? "head" : `:${words.trim()}`}`;
    seen.set(key, (seen.get(key) ?? 0) + 1);
    return fenced[at] ? undefined : `${key}\n${seen.get(key)}`;
  });
}

/**
 * `to`, with what is ticked in `from` ticked too, wherever the boxes are. Nothing is unticked. `isSame` says whether a
 * task of `to` is still the task of `from` that has its id, its text or its title. A plan that cannot be read carries nothing.
 */
export function carryTicks(
  from: string,
  to: string,
  isSame = (before: Task, after: Task) => before.title === after.title,
): string {
  const [before, after] = [tryReadPlan(from), tryReadPlan(to)];
  if (before instanceof BfError || after instanceof BfError) return to;
  const unmatched = new Set(before.tasks);
  const matches = new Map<Task, Task>();
  for (const keyOf of [({ id }: Task) => id, ({ hash }: Task) => hash, ({ title }: Task) => title]) {
    const byKey = new Map([...unmatched].map((task) => [keyOf(task), task]));
    for (const task of after.tasks) {
      const old = byKey.get(keyOf(task));
      if (old && !matches.has(task) && isSame(old, task) && unmatched.delete(old)) matches.set(task, old);
    }
  }

  const oldLines = from.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
  const ticked = new Set(
    keysOf(oldLines, before.tasks, ({ line }) => String(line)).filter((key, at) => key && isTicked(oldLines[at])),
  );
  const endings = to.match(/\r\n?|\n/g) ?? [];
  const lines = to.split(/\r\n?|\n/);
  return keysOf(lines, after.tasks, (task) => String(matches.get(task)?.line ?? "new"))
    .map((key, at) => (ticked.has(key) ? tick(lines[at] ?? "") : lines[at]) + (endings[at] ?? ""))
    .join("");
}
