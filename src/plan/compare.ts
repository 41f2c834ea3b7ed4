// Holds a revised plan against the one before it, by task ids, headings and lines.
import { oneLine } from "../base/text.ts";
import { readPlan, type Task } from "./read.ts";
import { proseOf, shapeOf } from "./shape.ts";
import { carryTicks } from "./ticks.ts";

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

/** What became of a task or a part. A `stubbed` one has a note in place of its text. */
type Fate = "kept" | "removed" | "thinned" | "stubbed";

/** Picks the lines that only the later plan has, or only the earlier. */
type LineDiff = Record<"added" | "gone", (lines: string[]) => string[]>;

/** The shape of a line that stands in for text left out, in any language: all in brackets or italics, or dots. */
const STAND_IN = /^(?:[-*+] )?(?:[_*]?[([（<].*[)\]）>]\.?[_*]?|_[^_]+_|\*[^*]+\*|(?:\.{3}|…).*)$/;
const TICK = /^(\W*(?:\d+\W+)?)\[[xX]\]/;
const LIST_ITEM = /^(?:[-*+]|\d+[.)]) /;
/** In characters. A note that something is left out is no longer than this. */
const NOTE = 100;

const isNote = (line: string) => line.length < NOTE;
const sizeOf = (lines: string[]) => lines.join("").length;

export function comparePlans(before: string, after: string): Comparison {
  const [old, now] = [partsOf(before), partsOf(after)];
  const [oldLines, newLines] = [new Set(linesOf(before)), new Set(linesOf(after))];
  const sections = new Map<string, string[]>();
  for (const { name, lines } of now) sections.set(name, [...(sections.get(name) ?? []), ...lines]);
  const diff: LineDiff = {
    added: (lines) => lines.filter((line) => !oldLines.has(line)),
    gone: (lines) => lines.filter((line) => !newLines.has(line)),
  };
  const [oldTasks, newTasks] = [old.flatMap(({ tasks }) => tasks), now.flatMap(({ tasks }) => tasks)];
  const heirs = laterTasks(oldTasks, newTasks);
  const ids = new Set(newTasks.map(({ id }) => id));
  // When the tasks after a deleted one move up, the id that is gone is not that of the task that is.
  const orphans = oldTasks.filter((task) => !heirs.has(task));
  const lost = new Set(orphans.length > 0 ? orphans : oldTasks.filter(({ id }) => !ids.has(id)));

  const fates = [
    ...oldTasks.map((task) => ({
      label: `${task.id} (${oneLine(task.title.replace(/\.$/, ""), 60)})`,
      fate: fateOfTask(task, lost.has(task) ? undefined : heirs.get(task), diff),
    })),
    ...old.map((part) => ({ label: part.label, fate: fateOfPart(part, sections, lost, diff) })),
  ];
  const labelsOf = (...wanted: Fate[]) => fates.filter(({ fate }) => wanted.includes(fate)).map(({ label }) => label);
  const removed = labelsOf("removed");
  const lostSections = removed.length > lost.size;

  // Much is gone, little is new, and the last line is a short remark.
  const endsInNote = diff.added(linesOf(after).slice(-1)).some((line) => isNote(line) && !LIST_ITEM.test(line));
  const lostMuch = lostSections || lost.size * 2 >= Math.max(1, oldTasks.length);
  const pointsBack = endsInNote && lostMuch && diff.added([...newLines]).length * 2 <= newLines.size;
  const isFragment = lostSections && after.length * 2 < before.length && now.length * 2 <= old.length;
  const notesLoss = (part: Part) =>
    part.tasks.some((task) => lost.has(task)) && diff.added(sections.get(part.name) ?? []).some(isNote);
  return {
    removed,
    thinned: labelsOf("thinned", "stubbed"),
    isAbridged: labelsOf("stubbed").length > 0 || pointsBack || isFragment || old.some(notesLoss),
  };
}

function fateOfTask(task: Task, heir: Task | undefined, { added }: LineDiff): Fate {
  if (!heir) return "removed";
  const lines = linesOf(heir.source);
  const standsIn = [heir.title, ...added(lines)].some((line) => STAND_IN.test(line));
  if (standsIn && heir.source.length < task.source.length) return "stubbed";
  if (task.verify === undefined || heir.verify !== undefined) return "kept";
  return lines.length === 1 && heir.title !== task.title ? "stubbed" : "thinned";
}

/** `sections` has the lines of the later plan, by the name of their part. */
function fateOfPart(
  part: Part,
  sections: Map<string, string[]>,
  lost: ReadonlySet<Task>,
  { added, gone }: LineDiff,
): Fate {
  const missing = gone(part.lines);
  const lines = sections.get(part.name);
  if (!lines) {
    // A heading whose text lives on was only reworded.
    const isEmpty = part.lines.length + part.tasks.length === 0;
    const livesOn = part.tasks.some((task) => !lost.has(task)) || missing.length * 2 < part.lines.length;
    return isEmpty || livesOn ? "kept" : "removed";
  }
  if (missing.length === 0) return "kept";
  const notes = added(lines).filter(isNote);
  const onlyNote = lines.length === 1 ? notes[0] : undefined;
  const isRepeated =
    onlyNote && [...sections.values()].filter((each) => each.length === 1 && each[0] === onlyNote).length > 1;
  if (isRepeated || notes.some((line) => STAND_IN.test(line))) return "stubbed";
  const wasList = onlyNote && !LIST_ITEM.test(onlyNote) && part.lines.every((line) => LIST_ITEM.test(line));
  const shrank = sizeOf(missing) - sizeOf(added(lines)) > Math.max(sizeOf(part.lines) / 2, NOTE / 4);
  return lines.length === 0 || wasList || shrank ? "thinned" : "kept";
}

/** The revised plan with the ticks of the one before: a seat neither ticks a task nor unticks it. */
export function withTicksOf(before: string, after: string): string {
  const { tasks } = readPlan(after);
  const pairs = [...laterTasks(readPlan(before).tasks, tasks)].filter(([task, heir]) => isSameWork(task, heir));
  const forebears = new Map(pairs.map(([task, heir]) => [heir.line, task]));
  const lines = after.split("\n");
  const prose = proseOf(lines);
  for (const { line, last } of tasks.filter((task) => !forebears.get(task.line)?.done)) {
    for (const [at, text] of prose.slice(line - 1, last).entries()) {
      if (TICK.test(text)) lines[line - 1 + at] = text.replace(TICK, "$1[ ]");
    }
  }
  return carryTicks(before, lines.join("\n"), (task, heir) => forebears.get(heir.line)?.line === task.line);
}

/** An id can pass to other work, which is not done: that has another check, and no word of the title. */
function isSameWork(task: Task, heir: Task): boolean {
  const wordsOf = ({ title }: Task): string[] => title.toLowerCase().match(/\p{L}{4,}/gu) ?? [];
  const sharesWord = wordsOf(task).some((word) => wordsOf(heir).includes(word));
  return task.title === heir.title || sharesWord || (task.verify !== undefined && task.verify === heir.verify);
}

/** What became of each task: the one with its title, since tasks get renumbered, or else the one with its id. */
function laterTasks(before: Task[], after: Task[]): Map<Task, Task> {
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
  return starts.flatMap(({ at, name, label }, index) => {
    const end = starts[index + 1]?.at ?? lines.length;
    const under = tasks.filter(({ line }) => line > at && line <= end);
    const part = { name, label, lines: linesOf(own.slice(at + 1, end).join("\n")), tasks: under };
    return at <= (title?.at ?? -1) && part.lines.length + under.length === 0 ? [] : part;
  });
}
