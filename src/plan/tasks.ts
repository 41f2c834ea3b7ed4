// Makes a plan's tasks from the blocks that choose-tasks.ts picks: their ids, ticks, checks and dependencies.
import { shortHash } from "../base/ids.ts";
import { boxesIn, ticklessLines } from "../transcript/boxes.ts";
import { withoutFormatting } from "../transcript/formatting.ts";
import { type Block, parentNumber, readOutline } from "./blocks.ts";
import { type Check, readChecks } from "./checks.ts";
import { chooseTasks } from "./choose-tasks.ts";
import { citedIn } from "./citations.ts";
import { closingCheck } from "./closing.ts";
import { addOrders, type Order, type ReferenceReader, referenceReader } from "./dependencies.ts";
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
  const readIds = referenceReader(ids, blocks[0]?.naming === "phase");
  const withinLimit = dependencyCounter();
  const references = (text: string) => withinLimit(readIds(text));
  const drafts = blocks.map((block, at) => {
    const last = Math.min(block.last, (blocks[at + 1]?.line ?? Number.POSITIVE_INFINITY) - 1);
    return draftTask(parsed, block, { id: ids[at] ?? "", last, needsCheck: !strays.has(block) }, references);
  });
  const tasks = drafts.map(({ task }) => task);
  const orders = drafts.map(({ task, blocks }): Order => ({ first: [task.id], later: blocks, line: task.line }));

  // Task 2.1 waits for what task 2 waits for, unless that is another part of task 2. Task 2 waits for 2.1.
  const parents = findParents(drafts);
  for (const [{ task: part }, { task: parent }] of parents) {
    const inherited = withinLimit(parent.depends).filter((id) => !id.startsWith(`${parentNumber(part.id)}.`));
    part.depends = [...new Set([...inherited, ...part.depends])].filter((id) => id !== parent.id);
    parent.needsCheck = false;
    if (!part.optional) orders.push({ first: [part.id], later: [parent.id], line: part.line });
  }
  const stated = [orders, readTaskOrders(parsed, sections, references), readPhaseOrders(parsed, sections, tasks)];
  const ignoredOrders = stated.flatMap((some) => addOrders(tasks, some));

  const saidDone = linesSaidDone(outline, chosen);
  const settle = (task: Task, ticks: boolean[]) => {
    task.done = ticks.length > 0 ? ticks.every(Boolean) : saidDone[task.line] !== undefined;
    if (!task.done && saidDone[task.line]) task.closedAt = saidDone[task.line];
  };
  // A part counts as one more box of its parent. Going from the last task up settles 2.1 before 2.
  for (const draft of drafts.toReversed()) {
    settle(draft.task, draft.ticks);
    if (!draft.task.optional) parents.get(draft)?.ticks.push(draft.task.done);
  }

  // Every required task counts as one more box of the closing check.
  const closing = closingCheck(outline, tasks);
  if (closing) {
    const { heading, ...checks } = closing;
    const id = assignIds([...blocks, heading], new Set([...strays, heading])).at(-1) ?? "";
    const { task, ticks } = draftTask(parsed, heading, { id, last: heading.last, needsCheck: false }, references);
    const required = tasks.filter(({ optional }) => !optional);
    settle(task, [...ticks, ...required.map((each) => each.done || !!each.closedAt)]);
    tasks.push({ ...task, ...checks, closing: true, files: [], depends: required.map((each) => each.id) });
  }
  const isOpen = ({ line, last }: Block) =>
    !(closing && line >= closing.heading.line && line <= closing.heading.last) &&
    readTicks(parsed.prose.slice(line - 1, last)).includes(false);
  return { tasks, openBoxes: loose.filter(isOpen).map(({ line }) => line), unclear, ignoredOrders };
}

/** A task as its own lines have it. Whether it is done, and all that it waits for, takes the other tasks too. */
interface Draft {
  block: Block;
  task: Task;
  /** For each of its boxes, whether it is ticked. */
  ticks: boolean[];
  /** The ids under its `Blocks:`. */
  blocks: string[];
}

function draftTask(
  parsed: ParsedPlan,
  block: Block,
  place: Pick<Task, "id" | "last" | "needsCheck">,
  references: ReferenceReader,
): Draft {
  const { line, optional, kind } = block;
  const lines = parsed.lines.slice(line - 1, place.last);
  const prose = kind === "data" ? proseOf(lines) : parsed.prose.slice(line - 1, place.last);
  const fields = block.fields ?? readFields(prose, lines);
  const idsUnder = (name: "depends" | "blocks") => references(fieldText(fields, name).replaceAll("\n", ", "));
  const task = {
    ...place,
    title: readTitle(block),
    done: false,
    ...(block.status === "dropped" && { closedAt: line }),
    optional,
    line,
    ...hashLines(lines),
    files: citedIn(prose).files,
    ...readChecks(fields),
    depends: idsUnder("depends"),
    source: linesBetween(parsed.lines, line, block.last).trimEnd(),
  };
  // A list inside a `<task>` is part of its description, and nobody ticks it.
  const ticks = readTicks(kind === "data" ? prose.filter((each) => !/^\s*[-*] \[/.test(each)) : prose);
  return { block, task, ticks, blocks: idsUnder("blocks") };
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
function findParents(drafts: Draft[]): Map<Draft, Draft> {
  const byNumber = new Map<string, Draft>();
  const parents = new Map<Draft, Draft>();
  for (const draft of drafts) {
    const { number, naming } = draft.block;
    const parent = naming !== "id" && naming !== "phase" && byNumber.get(parentNumber(number) ?? "");
    if (parent) parents.set(draft, parent);
    if (number) byNumber.set(number, draft);
  }
  return parents;
}
