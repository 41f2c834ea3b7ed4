// Moves ticks from one version of a plan to another. Builders tick tasks while seats and teammates change the text, so
// a tick has to follow its task. same-task.ts says which task that is; each export here says when the tick still holds.
import { BfError } from "../base/errors.ts";
import { type Box, boxesIn, ticklessLines } from "../transcript/boxes.ts";
import { fencedLines } from "../transcript/fence.ts";
import { withoutFormatting } from "../transcript/formatting.ts";
import { MARKER } from "./fields.ts";
import { readPlan, type Task, tasksIn, tryReadPlan } from "./read.ts";
import { intactPairs, pairTasks, type TaskPair } from "./same-task.ts";

/** A plan's text, with the tasks that were read from it. */
interface Version {
  text: string;
  tasks: Task[];
}

/**
 * `to`, with the ticks of `from` added. A task's ticks are carried if `keepsTicks` says so of its two versions, which by
 * default it does while the title is the same. Nothing is unticked, and a plan that cannot be read carries nothing.
 */
export function carryTicks(
  from: string,
  to: string,
  keepsTicks = ({ before, after }: TaskPair) => before.title === after.title,
): string {
  return carry(from, to, (earlier, later) => pairTasks(earlier, later).filter(keepsTicks));
}

/** Like `carryTicks`, but only for a task whose text is unchanged, as is that of every task that it depends on. */
export function carryKeptTicks(from: string, to: string, keepsTicks = (_pair: TaskPair) => true): string {
  return carry(from, to, (earlier, later) => intactPairs(earlier, later).filter(keepsTicks));
}

/**
 * The lead's `revised` plan with the ticks of the `previous` one, whatever the lead did to the boxes: a seat neither
 * ticks a task nor unticks it. A task that the lead rewords is open. Throws for a plan that cannot be read.
 */
export function withTicksAfterRevision(previous: string, revised: string): string {
  const [earlier, later] = [readPlan(previous).tasks, readPlan(revised).tasks];
  const pairs = pairTasks(earlier, later).filter(isSameWork);
  const done = pairs.filter(({ before }) => before.done);
  return copyTicks({ text: previous, tasks: earlier }, untickAllBut(done, { text: revised, tasks: later }), pairs);
}

/** The `amended` plan, in which a task is ticked only if the amendment left it, and all that it depends on, alone. */
export function withTicksAfterAmendment(previous: string, amended: string): string {
  const [earlier, later] = [tasksIn(previous), tasksIn(amended)];
  const pairs = intactPairs(earlier, later);
  return copyTicks({ text: previous, tasks: earlier }, untickAllBut(pairs, { text: amended, tasks: later }), pairs);
}

/**
 * Prepares the three texts of a merge, so that a tick cannot be a conflict. Git sees a tick in `theirs` and a reworded
 * line beside it in `ours` as clashing changes. Once `base` and `ours` have that tick too, only the rewording differs.
 */
export function withTicksAgreed({ base, ours, theirs }: Record<"base" | "ours" | "theirs", string>) {
  // A task that is ticked in `base` and open in `ours` was reopened on purpose, so it does not get its tick back.
  const doneInBase = new Set(tasksIn(base).flatMap((task) => (task.done ? task.hash : [])));
  const tickedBase = carryKeptTicks(theirs, base);
  const tickedOurs = carryKeptTicks(tickedBase, ours, ({ after }) => !doneInBase.has(after.hash));
  return { base: tickedBase, ours: tickedOurs, theirs };
}

/**
 * Whether a revised task is still the work that was ticked: it has the same text, apart from the numbers of tasks. Those
 * change when the lead inserts a task, as when `T2. Write (Depends: T1)` becomes `T3. Write (Depends: T2)`.
 */
function isSameWork({ before, after }: TaskPair): boolean {
  const unnumbered = ({ source, line, last }: Task) =>
    withoutFormatting(ticklessLines(source.split("\n", last - line + 1)))
      .replace(MARKER, "")
      .replace(/(?:^|\b(?:T|task |step |phase ))\d+(?:\.\d+)*/gi, "#");
  if (before.hash === after.hash) return true;
  return unnumbered(before) === unnumbered(after) && before.verify === after.verify;
}

function carry(from: string, to: string, choosePairs: (earlier: Task[], later: Task[]) => TaskPair[]): string {
  const [earlier, later] = [tryReadPlan(from), tryReadPlan(to)];
  if (earlier instanceof BfError || later instanceof BfError) return to;
  const pairs = choosePairs(earlier.tasks, later.tasks);
  return copyTicks({ text: from, tasks: earlier.tasks }, { text: to, tasks: later.tasks }, pairs);
}

/** The text of `to`, with each line ticked that is ticked in `from` and belongs to one of `pairs` or to no task. */
function copyTicks(from: Version, to: Version, pairs: TaskPair[]): string {
  // The two versions of a task get one name, which is the number of its first line in `from`.
  const earlierLines = new Map(pairs.map(({ before, after }) => [after, before.line]));
  const oldLines = from.text.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
  const oldKeys = lineKeys(oldLines, from.tasks, ({ line }) => String(line));
  const ticked = new Set(oldKeys.filter((key, at) => key && isTicked(oldLines[at])));
  const endings = to.text.match(/\r\n?|\n/g) ?? [];
  const lines = to.text.split(/\r\n?|\n/);
  return lineKeys(lines, to.tasks, (task) => String(earlierLines.get(task) ?? "new"))
    .map((key, at) => (ticked.has(key) && lines[at]?.trim() ? tick(lines[at] ?? "") : lines[at]) + (endings[at] ?? ""))
    .join("");
}

/**
 * A key for each line, by which it is found again in another version: its task's name, its words, and how many lines
 * of that task have had those words so far. So the `- [ ] Commit` of task 2 is not that of task 1. A task's first line
 * is keyed without its words, since a reworded title may keep its tick. A line of code has no key.
 */
function lineKeys(lines: string[], tasks: Task[], nameOf: (task: Task) => string): (string | undefined)[] {
  const owners = new Array<string>(lines.length).fill("");
  for (const task of tasks) owners.fill(nameOf(task), task.line - 1, task.last);
  const firstLines = new Set(tasks.map(({ line }) => line - 1));
  const fenced = fencedLines(lines);
  const seen = new Map<string, number>();
  return ticklessLines(lines).map((words, at) => {
    const key = `${owners[at]}\n${firstLines.has(at) ? "head" : `:${withoutFormatting([words])}`}`;
    seen.set(key, (seen.get(key) ?? 0) + 1);
    return fenced[at] ? undefined : `${key}\n${seen.get(key)}`;
  });
}

/** Opens every box in the tasks of a version, apart from the tasks in `pairs`. */
function untickAllBut(pairs: TaskPair[], { text, tasks }: Version): Version {
  const spared = new Set(pairs.map(({ after }) => after));
  const lines = text.split("\n");
  const fenced = fencedLines(lines);
  for (const { line, last } of tasks.filter((task) => !spared.has(task))) {
    for (let at = line - 1; at < last; at++) if (!fenced[at]) lines[at] = untick(lines[at] ?? "", at === line - 1);
  }
  return { text: lines.join("\n"), tasks };
}

function isTicked(line = ""): boolean {
  const boxes = boxesIn(line);
  return boxes.length > 0 && boxes.every(({ ticked }) => ticked);
}

/** Ticks every box of a line. A line that has no box is given one: `1. Add a store` becomes `1. [x] Add a store`. */
function tick(line: string): string {
  const boxes = boxesIn(line);
  if (boxes.length === 0) return line.replace(/^\s*(?:\||<name>)\s*/.exec(line)?.[0] ?? MARKER, "$&[x] ");
  return flipBoxes(
    line,
    boxes.filter(({ ticked }) => !ticked),
  );
}

/** Opens every box of a line. A `✅` is a tick only on a task's first line; further down it is left as a decoration. */
function untick(line: string, isFirstLine: boolean): string {
  return flipBoxes(
    line,
    boxesIn(line).filter(({ start, ticked }) => ticked && (isFirstLine || line[start] !== "✅")),
  );
}

/** Ticks those of `boxes` that are open, and opens the others, each in its own style. */
function flipBoxes(line: string, boxes: Box[]): string {
  return boxes.reduceRight((text, { start, end, ticked }) => {
    const [open, done] =
      line[start] === "[" ? ["[ ]", "[x]"] : /^[\w"']/.test(line.slice(start)) ? ["pending", "completed"] : ["☐", "☑"];
    return text.slice(0, start) + (ticked ? open : done) + text.slice(end);
  }, line);
}
