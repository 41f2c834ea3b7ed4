// Holds a revised plan against the one before it, by task ids, headings and lines.
import { oneLine } from "../base/text.ts";
import { readPlan, type Task } from "./read.ts";
import { shapeOf } from "./shape.ts";

export interface Comparison {
  /** The tasks and sections that are gone, named for a reader. */
  removed: string[];
  /** Those that are still there, with most of their text gone. */
  thinned: string[];
  /** Whether it looks like an extract that points at the earlier text, rather than a plan with less in it. */
  isAbridged: boolean;
}

/** A heading, with the lines up to the next one that belong to no task. */
interface Part {
  name: string;
  label: string;
  lines: string[];
  tasks: Task[];
}

/** The shape of a line that stands in for text left out, in any language: all in brackets or italics, or dots. */
const STAND_IN = /^(?:[-*+] )?(?:[_*]?[([（<].*[)\]）>]\.?[_*]?|_[^_]+_|\*[^*]+\*|(?:\.{3}|…).*)$/;
const LIST_ITEM = /^(?:[-*+]|\d+[.)]) /;
/** In characters. A note that something is left out is no longer than this. */
const NOTE = 100;

const sizeOf = (lines: string[]) => lines.join("").length;

export function comparePlans(before: string, after: string): Comparison {
  const [old, now] = [partsOf(before), partsOf(after)];
  const [oldLines, newLines] = [new Set(linesOf(before)), new Set(linesOf(after))];
  const [oldTasks, newTasks] = [old.flatMap(({ tasks }) => tasks), now.flatMap(({ tasks }) => tasks)];
  const heirs = heirsOf(oldTasks, newTasks);
  const ids = new Set(newTasks.map(({ id }) => id));
  const orphans = oldTasks.filter((task) => !heirs.has(task));
  const lost = orphans.length > 0 ? orphans : oldTasks.filter(({ id }) => !ids.has(id));
  const labelOf = ({ id, title }: Task) => `${id} (${oneLine(title.replace(/\.$/, ""), 60)})`;
  const result = { removed: lost.map(labelOf), thinned: [] as string[], isAbridged: false };
  const added = (lines: string[]) => lines.filter((line) => !oldLines.has(line));
  const gone = (lines: string[]) => lines.filter((line) => !newLines.has(line));
  const isNote = (line: string) => line.length < NOTE;

  for (const [task, heir] of heirs) {
    const isBare = task.verify !== undefined && heir.verify === undefined;
    const standsIn = [heir.title, ...added(linesOf(heir.source))].some((line) => STAND_IN.test(line));
    if (!isBare && !(standsIn && heir.source.length < task.source.length)) continue;
    result.thinned.push(labelOf(task));
    result.isAbridged ||= standsIn || linesOf(heir.source).length === 1;
  }

  let sectionsGone = 0;
  for (const part of old) {
    const namesakes = now.filter(({ name }) => name === part.name);
    const missing = gone(part.lines);
    if (namesakes.length === 0) {
      // A heading whose text lives on was only reworded.
      const livesOn = part.tasks.some((task) => heirs.has(task)) || missing.length * 2 < part.lines.length;
      if (livesOn) continue;
      result.removed.push(part.label);
      sectionsGone += 1;
      continue;
    }
    const lines = namesakes.flatMap((each) => each.lines);
    const fresh = added(lines);
    if (part.tasks.some((task) => lost.includes(task))) result.isAbridged ||= fresh.some(isNote);
    if (missing.length === 0) continue;
    const onlyNote = lines.length === 1 && fresh.some(isNote);
    const wasList = part.lines.every((line) => LIST_ITEM.test(line)) && !LIST_ITEM.test(lines[0] ?? "");
    const isRepeated = now.some((other) => other.name !== part.name && other.lines.join() === lines.join());
    const standsIn = fresh.some((line) => isNote(line) && STAND_IN.test(line)) || (onlyNote && isRepeated);
    const shrank = sizeOf(missing) - sizeOf(fresh) > Math.max(sizeOf(part.lines) / 2, NOTE / 4);
    if (!(standsIn || shrank || lines.length === 0 || (onlyNote && wasList))) continue;
    result.thinned.push(part.label);
    result.isAbridged ||= standsIn;
  }

  const closing = linesOf(after).at(-1) ?? "";
  const endsInNote = !oldLines.has(closing) && isNote(closing) && !LIST_ITEM.test(closing);
  if (endsInNote && (lost.length * 2 >= oldTasks.length || sectionsGone > 0) && result.removed.length > 0) {
    result.isAbridged ||= [...newLines].filter((line) => !oldLines.has(line)).length * 2 <= newLines.size;
  }
  result.isAbridged ||= after.length * 2 < before.length && sectionsGone > 0 && now.length * 2 <= old.length + 1;
  return result;
}

/** The revised plan with the ticks of the one before: a seat neither ticks a task nor unticks it. */
export function withTicksOf(before: string, after: string): string {
  const { tasks } = readPlan(after);
  const heirs = heirsOf(readPlan(before).tasks, tasks);
  const done = new Set([...heirs].flatMap(([task, heir]) => (task.done ? heir : [])));
  const lines = after.split("\n");
  for (const task of tasks.filter((each) => each.done !== done.has(each))) {
    lines[task.line - 1] = lines[task.line - 1]?.replace(/\[[ xX]\]/, task.done ? "[ ]" : "[x]") ?? "";
  }
  return lines.join("\n");
}

/** What became of each task: the one with its title, since tasks get renumbered, or else the one with its id. */
function heirsOf(before: Task[], after: Task[]): Map<Task, Task> {
  const heirs = new Map<Task, Task>();
  const free = new Set(after);
  for (const keyOf of [
    (task: Task) => `${task.id} ${task.title}`,
    (task: Task) => task.title,
    (task: Task) => task.id,
  ]) {
    const byKey = new Map([...free].map((task) => [keyOf(task), task]));
    for (const task of before) {
      const heir = heirs.has(task) ? undefined : byKey.get(keyOf(task));
      if (heir && free.delete(heir)) heirs.set(task, heir);
    }
  }
  return heirs;
}

function linesOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim().replace(/\[[xX]\]/, "[ ]"))
    .filter(Boolean);
}

function partsOf(text: string): Part[] {
  const lines = text.split("\n");
  const { tasks } = readPlan(text);
  const { title, sections } = shapeOf(lines);
  const own = [...lines];
  for (const { line, source } of tasks) own.fill("", line - 1, line - 1 + source.split("\n").length);
  const starts = [
    { at: -1, name: "^", label: "the text above the title" },
    ...(title ? [{ at: title.at, name: "#", label: "the text under the title" }] : []),
    ...sections
      .filter(({ at }) => own[at] !== "")
      .map(({ at, name, text }) => ({ at, name, label: `the section "${oneLine(text, 60)}"` })),
  ];
  return starts
    .map(({ at, name, label }, index) => {
      const end = starts[index + 1]?.at ?? lines.length;
      const under = tasks.filter(({ line }) => line > at && line <= end);
      return { name, label, lines: linesOf(own.slice(at + 1, end).join("\n")), tasks: under };
    })
    .filter((part, index) => index > (title ? 1 : 0) || part.lines.length + part.tasks.length > 0 || part.name === "#");
}
