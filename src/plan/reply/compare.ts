// What a revision has lost. Asked for a whole plan, a model may send only the parts that it changed, or write "(unchanged)"
// in place of the rest. Storing that would delete work. This goes by tasks, headings and the shape of lines, and not by
// words, so that it holds in any language.
import { oneLine } from "../../base/text.ts";
import { readPlan, type Task } from "../read.ts";
import { pairTasks } from "../same-task.ts";
import { shapeOf } from "../shape.ts";

interface Comparison {
  /** The tasks and sections that are gone, named for a reader: `T1 (Add the reader)`, `the section "Risks"`. */
  removed: string[];
  /** Those that are still there, with most of their text gone. */
  thinned: string[];
  /** Whether the revision looks like an extract that points at the earlier text, rather than a plan with less in it. */
  isAbridged: boolean;
}

/** What lies between one heading and the next. */
interface Part {
  /** The heading's name, by which the part is found in the other version. */
  name: string;
  /** How the part is named for a reader. */
  label: string;
  /** Its lines that belong to no task, as `comparableLines` gives them. */
  lines: string[];
  tasks: Task[];
}

/** What became of a task or a part. A `stubbed` one has a note such as `(unchanged)` in place of its text. */
type Fate = "kept" | "removed" | "thinned" | "stubbed";

/** What is known of the two versions together, for judging one task or part. */
interface Diff {
  /** Of the given lines, those that only the revision has. */
  added(lines: string[]): string[];
  /** Of the given lines, those that only the earlier plan has. */
  gone(lines: string[]): string[];
  /** The revision's lines, by the name of their part. */
  revisedParts: Map<string, string[]>;
  /** The lines that are all that two or more parts of the revision say, such as `No change.` */
  repeatedNotes: Set<string>;
  /** The earlier plan's tasks that the revision lacks. */
  lostTasks: Set<Task>;
}

/**
 * A line that stands in for text left out. It is all in brackets or italics, or starts with dots: `[... as before]`.
 * An element, such as GSD's `<name>Add a store</name>`, is none.
 */
const STAND_IN = /^(?!.*<\/[\w-]+>$)(?:[-*+] )?(?:[_*]?[([（<].*[)\]）>]\.?[_*]?|_[^_]+_|\*[^*]+\*|(?:\.{3}|…).*)$/;
const LIST_ITEM = /^(?:[-*+]|\d+[.)]) /;
/** In characters. A note that something is left out is shorter than this. */
const NOTE_LENGTH = 100;

const isShort = (line: string) => line.length < NOTE_LENGTH;
const sizeOf = (lines: string[]) => lines.join("").length;

/** Throws for a plan that cannot be read. */
export function comparePlans(previous: string, revised: string): Comparison {
  const [oldParts, newParts] = [divideIntoParts(previous), divideIntoParts(revised)];
  const [oldLines, newLines] = [new Set(comparableLines(previous)), new Set(comparableLines(revised))];
  const [oldTasks, newTasks] = [oldParts.flatMap(({ tasks }) => tasks), newParts.flatMap(({ tasks }) => tasks)];
  const revisedTasks = new Map(pairTasks(oldTasks, newTasks).map(({ before, after }) => [before, after]));
  const revisedParts = linesByName(newParts);
  const diff: Diff = {
    added: (lines) => lines.filter((line) => !oldLines.has(line)),
    gone: (lines) => lines.filter((line) => !newLines.has(line)),
    revisedParts,
    repeatedNotes: findRepeatedNotes(revisedParts),
    lostTasks: findLostTasks(oldTasks, newTasks, revisedTasks),
  };
  const { added, lostTasks } = diff;

  const fates = [
    ...oldTasks.map((task) => ({
      label: `${task.id} (${oneLine(task.title.replace(/\.$/, ""), 60)})`,
      fate: fateOfTask(task, lostTasks.has(task) ? undefined : revisedTasks.get(task), diff),
    })),
    ...oldParts.map((part) => ({ label: part.label, fate: fateOfPart(part, diff) })),
  ];
  const labelsOf = (...wanted: Fate[]) => fates.filter(({ fate }) => wanted.includes(fate)).map(({ label }) => label);
  const removed = labelsOf("removed");
  const lostSections = removed.length > lostTasks.size;

  // The signs of an extract. First: much is gone, little is new, and it ends in a remark such as "The rest stays."
  const endsInNote = added(comparableLines(revised).slice(-1)).some((line) => isShort(line) && !LIST_ITEM.test(line));
  const lostMuch = lostSections || lostTasks.size * 2 >= Math.max(1, oldTasks.length);
  const pointsBack = endsInNote && lostMuch && added([...newLines]).length * 2 <= newLines.size;
  // Second: less than half of the text is left, in half of the parts or fewer.
  const isFragment = lostSections && revised.length * 2 < previous.length && newParts.length * 2 <= oldParts.length;
  // Third: a part has lost tasks and gained a short line, which may say "T1 to T4 as before".
  const hasNoteForTasks = ({ name, tasks }: Part) =>
    tasks.some((task) => lostTasks.has(task)) && added(revisedParts.get(name) ?? []).some(isShort);
  return {
    removed,
    thinned: labelsOf("thinned", "stubbed"),
    isAbridged: labelsOf("stubbed").length > 0 || pointsBack || isFragment || oldParts.some(hasNoteForTasks),
  };
}

/**
 * The tasks that have no revised version. If T1 is deleted and T2 becomes T1, that is the old T1, though the id that is
 * gone is T2. If every task has a revised version, an id that is gone counts as a loss, since people refer to it.
 */
function findLostTasks(oldTasks: Task[], newTasks: Task[], revisedTasks: Map<Task, Task>): Set<Task> {
  const unpaired = oldTasks.filter((task) => !revisedTasks.has(task));
  const ids = new Set(newTasks.map(({ id }) => id));
  return new Set(unpaired.length > 0 ? unpaired : oldTasks.filter(({ id }) => !ids.has(id)));
}

function fateOfTask(task: Task, revised: Task | undefined, { added }: Diff): Fate {
  if (!revised) return "removed";
  const lines = comparableLines(revised.source);
  const hasStandIn = [revised.title, ...added(lines)].some((line) => STAND_IN.test(line));
  if (hasStandIn && revised.source.length < task.source.length) return "stubbed";
  if (task.verify === undefined || revised.verify !== undefined) return "kept";
  // The task has lost its check. If all that is left is one line with a new title, that is like `T1. Unchanged`.
  return lines.length === 1 && revised.title !== task.title ? "stubbed" : "thinned";
}

function fateOfPart(part: Part, { added, gone, revisedParts, repeatedNotes, lostTasks }: Diff): Fate {
  const missing = gone(part.lines);
  const lines = revisedParts.get(part.name);
  if (!lines) {
    // No heading has this name now. If a task or most of the lines are still somewhere, it was only reworded.
    const isEmpty = part.lines.length + part.tasks.length === 0;
    const livesOn = part.tasks.some((task) => !lostTasks.has(task)) || missing.length * 2 < part.lines.length;
    return isEmpty || livesOn ? "kept" : "removed";
  }
  if (missing.length === 0) return "kept";
  const notes = added(lines).filter(isShort);
  const onlyNote = lines.length === 1 ? notes[0] : undefined;
  if ((onlyNote && repeatedNotes.has(onlyNote)) || notes.some((line) => STAND_IN.test(line))) return "stubbed";
  const listBecameNote = onlyNote && !LIST_ITEM.test(onlyNote) && part.lines.every((line) => LIST_ITEM.test(line));
  const lostHalf = sizeOf(missing) - sizeOf(added(lines)) > Math.max(sizeOf(part.lines) / 2, NOTE_LENGTH / 4);
  return lines.length === 0 || listBecameNote || lostHalf ? "thinned" : "kept";
}

/** Parts whose headings have the same name are taken as one. */
function linesByName(parts: Part[]): Map<string, string[]> {
  const byName = new Map(parts.map(({ name }) => [name, [] as string[]]));
  for (const { name, lines } of parts) byName.get(name)?.push(...lines);
  return byName;
}

function findRepeatedNotes(parts: Map<string, string[]>): Set<string> {
  const onlyLines = [...parts.values()].flatMap((lines) => (lines.length === 1 ? lines : [])).sort();
  return new Set(onlyLines.filter((line, at) => line === onlyLines[at + 1]));
}

/** The lines that are not blank, trimmed and unticked. */
function comparableLines(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim().replace(/\[[xX]\]/, "[ ]"))
    .filter(Boolean);
}

function divideIntoParts(text: string): Part[] {
  const lines = text.split("\n");
  // The closing check is compared as the section that it is. It stops being a task once another task has a command.
  const tasks = readPlan(text).tasks.filter(({ closing }) => !closing);
  const { title, sections } = shapeOf(lines);
  const outsideTasks = [...lines];
  for (const { line, source } of tasks) outsideTasks.fill("", line - 1, line - 1 + source.split("\n").length);
  const taskByIndex = new Map(tasks.map((task) => [task.line - 1, task]));
  // No heading's name can be `^` or `#`, so the two parts at the top are found in the other version under any title.
  const starts = [
    { at: -1, name: "^", label: "the text above the title" },
    ...(title ? [{ at: title.at, name: "#", label: "the text under the title" }] : []),
    ...sections
      .filter(({ at }) => outsideTasks[at] !== "")
      .map(({ at, name, text }) => ({ at, name, label: `the section "${oneLine(text.replace(/[*`]/g, ""), 60)}"` })),
  ];
  return starts.flatMap(({ at, name, label }, index) => {
    const end = starts[index + 1]?.at ?? lines.length;
    const first = Math.max(0, at);
    const under = lines.slice(first, end).flatMap((_, offset) => taskByIndex.get(first + offset) ?? []);
    const part = { name, label, lines: comparableLines(outsideTasks.slice(at + 1, end).join("\n")), tasks: under };
    const isAtTop = at <= (title?.at ?? -1);
    return isAtTop && part.lines.length + under.length === 0 ? [] : part;
  });
}
