// Makes a plan's tasks from the blocks that choose-tasks.ts picks: their ids, ticks, checks and dependencies.
import { shortHash } from "../base/ids.ts";
import { boxesIn, ticklessLines } from "../transcript/boxes.ts";
import { withoutFormatting } from "../transcript/formatting.ts";
import { type Block, type Outline, parentNumber, readOutline } from "./blocks.ts";
import { type Check, readChecks } from "./checks.ts";
import { type Chosen, chooseTasks } from "./choose-tasks.ts";
import { citedIn } from "./citations.ts";
import { closingCheck } from "./closing.ts";
import { addOrders, type Order, referenceReader } from "./dependencies.ts";
import { readPhaseOrders, readTaskOrders } from "./dependency-section.ts";
import { fieldText, findLabels, MARKER, readFields } from "./fields.ts";
import { type Section, withoutBold } from "./headings.ts";
import { linesBetween, type ParsedPlan, tooComplex } from "./markdown.ts";
import { linesSaidDone } from "./said-done.ts";
import { proseOf } from "./shape.ts";
import { assignIds } from "./task-ids.ts";

export interface Task {
  /** Such as `T3` or `2.1`. See `assignIds`. */
  id: string;
  title: string;
  /** Whether it is ticked: it has a box, of its own or under it, and none of them is open. Evidence plays no part. */
  done: boolean;
  /** For a task that is not done, the line that says that it is, or that cancels it. Such a task is not handed out. */
  closedAt?: number;
  /** If it is GSD's summary that says so, that file's name. `closedAt` is then the task's own line. */
  summary?: string;
  /** The plan says that it may be left out, as Kiro does with `- [ ]*`. */
  optional: boolean;
  /** It is the plan's own section of checks, such as `## Verification`. See closing.ts. */
  closing?: true;
  /** Its first and last lines, from 1. They end where a task inside it begins: task 2 stops above task 2.1. */
  line: number;
  last: number;
  /** A hash of those lines. Ticks, formatting and changes to other tasks leave it as it is. Evidence stores it. */
  hash: string;
  /** The hash that 0.2 stored, which formatting does change. */
  exactHash: string;
  /** The repository-relative paths that it names. */
  files: string[];
  /** The text of its `Verify:`, `Done when:` and `Run:` fields, as written. */
  verify?: string;
  /** The same, divided into commands and prose. */
  checks: Check[];
  /** Whether `bf check` warns if it has no check. Not so for a task that only groups others, or for a stray box. */
  needsCheck: boolean;
  /** The ids of the tasks that it waits for. Task 2 also waits for its parts 2.1 and 2.2, and they for what it does. */
  depends: string[];
  /** Its Markdown, with any tasks inside it. */
  source: string;
}

const MAX_TASKS = 5000;
/** A short `Depends: T1-T4999` stands for thousands, so the limit on a plan's size is no limit on their number. */
const MAX_DEPENDENCIES = 100_000;

export interface TaskList {
  tasks: Task[];
  /** The lines of the open boxes that belong to no task, such as those of a final checklist. */
  openBoxes: number[];
  /** If it is unclear which list is the tasks, there are none, and this has the first line of each that might be. */
  unclear: number[];
  /** The orders that the plan states in words, and that were left out because they would close a circle. */
  ignoredOrders: Order[];
}

/** `checked` has the hashes for which a session holds evidence. See `chooseTasks`. */
export function readTasks(parsed: ParsedPlan, sections: Section[], checked?: ReadonlySet<string>): TaskList {
  const outline = readOutline(parsed, sections);
  const wasChecked = ({ line, last }: Block) =>
    Object.values(hashLines(parsed.lines.slice(line - 1, last))).some((hash) => checked?.has(hash));
  const chosen = chooseTasks(outline, checked?.size ? wasChecked : undefined);
  const { tasks: blocks, strays, loose, unclear } = chosen;
  if (blocks.length > MAX_TASKS) throw tooComplex(`it has more than ${MAX_TASKS} tasks`);
  const ids = assignIds(blocks, strays);
  const references = referenceReader(ids, blocks[0]?.naming === "phase");
  const withinLimit = dependencyCounter();
  const orders: Order[] = [];
  const ticks = new Map<Task, boolean[]>();
  const tasks = blocks.map((block, at): Task => {
    const { line, optional } = block;
    const id = ids[at] ?? "";
    const last = Math.min(block.last, (blocks[at + 1]?.line ?? Number.POSITIVE_INFINITY) - 1);
    const lines = parsed.lines.slice(line - 1, last);
    const prose = block.kind === "data" ? proseOf(lines) : parsed.prose.slice(line - 1, last);
    const fields = block.fields ?? readFields(prose, lines);
    const idsUnder = (name: "depends" | "blocks") =>
      withinLimit(references(fieldText(fields, name).replaceAll("\n", ", ")));
    orders.push({ first: [id], later: idsUnder("blocks"), line });
    const task = {
      id,
      title: readTitle(block),
      done: false,
      ...(block.status === "dropped" && { closedAt: line }),
      optional,
      line,
      last,
      ...hashLines(lines),
      files: citedIn(prose).files,
      ...readChecks(fields),
      needsCheck: !strays.has(block),
      depends: idsUnder("depends"),
      source: linesBetween(parsed.lines, line, block.last).trimEnd(),
    };
    // A list inside a `<task>` is part of its description, and nobody ticks it.
    ticks.set(task, readTicks(block.kind === "data" ? prose.filter((each) => !/^\s*[-*] \[/.test(each)) : prose));
    return task;
  });

  // Task 2.1 waits for what task 2 waits for, unless that is another part of task 2. Task 2 waits for 2.1.
  const parents = findParents(blocks, tasks);
  for (const [part, parent] of parents) {
    const inherited = withinLimit(parent.depends).filter((id) => !id.startsWith(`${parentNumber(part.id)}.`));
    part.depends = [...new Set([...inherited, ...part.depends])].filter((id) => id !== parent.id);
    parent.needsCheck = false;
    if (!part.optional) orders.push({ first: [part.id], later: [parent.id], line: part.line });
  }
  const saidDone = linesSaidDone(outline, chosen);
  // A part counts as one more box of its parent. Going from the last task up settles 2.1 before 2.
  for (const task of tasks.toReversed()) {
    const own = ticks.get(task) ?? [];
    task.done = own.length > 0 ? own.every(Boolean) : saidDone[task.line] !== undefined;
    if (!task.done && saidDone[task.line]) task.closedAt = saidDone[task.line];
    const parent = parents.get(task);
    if (parent && !task.optional) ticks.get(parent)?.push(task.done);
  }
  const ignoredOrders = [
    orders,
    readTaskOrders(parsed, sections, (text) => withinLimit(references(text))),
    readPhaseOrders(parsed, sections, tasks),
  ].flatMap((some) => addOrders(tasks, some));

  const closing = closingTask(outline, chosen, tasks, saidDone);
  const isOpen = ({ line, last }: Block) =>
    !(closing && line >= closing.line && line <= closing.last) &&
    readTicks(parsed.prose.slice(line - 1, last)).includes(false);
  const openBoxes = loose.filter(isOpen).map(({ line }) => line);
  return { tasks: closing ? [...tasks, closing] : tasks, openBoxes, unclear, ignoredOrders };
}

/** Undefined if one of `tasks` has a command. With no box of its own, it is ticked once they all are. */
function closingTask(
  outline: Outline,
  chosen: Chosen,
  tasks: Task[],
  saidDone: (number | undefined)[],
): Task | undefined {
  const hasCommand = tasks.some(({ checks }) => checks.some(({ kind }) => kind === "command"));
  const after = tasks.at(-1)?.last;
  const found = after === undefined || hasCommand ? undefined : closingCheck(outline, after);
  if (!found) return undefined;
  const { heading, checks, verify } = found;
  const { line, last } = heading;
  const [lines, prose] = [outline.parsed.lines.slice(line - 1, last), outline.parsed.prose.slice(line - 1, last)];
  const required = tasks.filter(({ optional }) => !optional);
  const ticks = readTicks(prose);
  const isFinished = required.every(({ done, closedAt }) => done || closedAt);
  const done = ticks.length > 0 ? ticks.every(Boolean) : isFinished;
  return {
    id: assignIds([...chosen.tasks, heading], new Set([...chosen.strays, heading])).at(-1) ?? "",
    title: readTitle(heading),
    done,
    ...(!done && saidDone[line] && { closedAt: saidDone[line] }),
    optional: false,
    closing: true,
    line,
    last,
    ...hashLines(lines),
    files: [],
    verify,
    checks,
    needsCheck: false,
    depends: required.map(({ id }) => id),
    source: lines.join("\n").trimEnd(),
  };
}

/** Returns a function that hands each list of ids back, and throws once they add up to more than `MAX_DEPENDENCIES`. */
function dependencyCounter(): (ids: string[]) => string[] {
  let total = 0;
  return (ids) => {
    total += ids.length;
    if (total > MAX_DEPENDENCIES) throw tooComplex(`it has more than ${MAX_DEPENDENCIES} dependencies`);
    return ids;
  };
}

/**
 * For each box in a task's lines, whether it is ticked. Below the first line, three things that look like boxes are no
 * work: the box in `- [ ] Verify: …`, which is only a style of bullet; an optional `[ ]*`; and `✅`, often a decoration.
 */
function readTicks(lines: string[]): boolean[] {
  return lines.flatMap((line, at) => {
    const boxes = boxesIn(line);
    if (at === 0) return boxes.map(({ ticked }) => ticked);
    const isField = boxes.length > 0 && findLabels(line.slice(boxes[0]?.end).trimStart())[0]?.index === 0;
    const isOptional = line.slice(boxes[0]?.end).startsWith("* ");
    return isField || isOptional ? [] : boxes.filter(({ start }) => line[start] !== "✅").map(({ ticked }) => ticked);
  });
}

/**
 * A task's two hashes. Two things are left out because adding another task changes them: the `3.` of a numbered list, and a
 * closing `---`, which some plans put between their tasks.
 */
function hashLines(lines: string[]): Pick<Task, "hash" | "exactHash"> {
  const bare = ticklessLines(lines);
  const hash = (text: string) =>
    shortHash(
      text
        .replace(MARKER, "")
        .trimEnd()
        .replace(/\n(?:-{3,}|\*{3,})$/, "")
        .trimEnd(),
    );
  return { hash: hash(withoutFormatting(bare)), exactHash: hash(bare.join("\n")) };
}

/** A task's first line up to its first label: `Write` for `**Write** (Depends: T1)`. */
function readTitle({ kind, words }: Block): string {
  if (kind === "data") return words;
  return withoutBold(words.slice(0, findLabels(words)[0]?.index)).replace(/^[-–—:]\s+| ?[(;|—–-]$/g, "");
}

/** Maps task `2.1` to the task `2` above it, whether or not it is indented. `T2.1` and `Phase 2.5` have no parent. */
function findParents(blocks: Block[], tasks: Task[]): Map<Task, Task> {
  const byNumber = new Map<string, Task>();
  const parents = new Map<Task, Task>();
  for (const [at, task] of tasks.entries()) {
    const { number, naming } = blocks[at] ?? {};
    const parent = naming !== "id" && naming !== "phase" && byNumber.get(parentNumber(number) ?? "");
    if (parent) parents.set(task, parent);
    if (number) byNumber.set(number, task);
  }
  return parents;
}
