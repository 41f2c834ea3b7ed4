import { shortHash } from "../base/ids.ts";
import { boxesIn, ticklessLines } from "../transcript/boxes.ts";
import { type Block, blocksIn } from "./blocks.ts";
import { chooseTasks, parentNumber } from "./choose-tasks.ts";
import { citedIn } from "./citations.ts";
import { addOrders, type Order, phaseOrders, referencesAmong, statedOrders } from "./dependencies.ts";
import { type Check, checksOf, fieldsOf, fieldText, labelsIn, MARKER } from "./fields.ts";
import { between, type Page, tooComplex } from "./markdown.ts";
import { type Section, withoutBold } from "./sections.ts";
import { type Names, taskNamesOf } from "./task-ids.ts";

export interface Task extends Names {
  title: string;
  /** It has a box, of its own or under it, and none of them is open. */
  done: boolean;
  /** The plan says that it may be left out. */
  optional: boolean;
  /** Its own lines, which end where a task inside it begins. */
  line: number;
  last: number;
  /** Names its own text. Ticks, line endings and changes to other tasks leave it as it is. */
  hash: string;
  /** The repository-relative paths that it names. */
  files: string[];
  /** All that it says about checking it, as written. */
  verify?: string;
  checks: Check[];
  /** False for a task that only groups others, and for a lone box after the plan's list of tasks. */
  needsCheck: boolean;
  /** Task 2 also waits for its parts, 2.1 and 2.2, and they for whatever it waits for. */
  depends: string[];
  /** Its Markdown. */
  source: string;
}

const MAX_TASKS = 5000;

/** Whether each box in these lines is ticked. A box before `Verify:` is a bullet's style, and no work of its own. */
function ticksIn(lines: string[]): boolean[] {
  return lines.flatMap((line, at) => {
    const boxes = boxesIn(line);
    if (at === 0) return boxes.map(({ ticked }) => ticked);
    const isField = boxes.length > 0 && labelsIn(line.slice(boxes[0]?.end).trimStart())[0]?.index === 0;
    const isOptional = line.slice(boxes[0]?.end).startsWith("* ");
    // In a task's details, `✅` is as often a decoration.
    return isField || isOptional ? [] : boxes.filter(({ start }) => line[start] !== "✅").map(({ ticked }) => ticked);
  });
}

/** The mark of a numbered list is left out, since it changes when a task is put in above. */
function hashOf(lines: string[]): string {
  const text = ticklessLines(lines).join("\n").replace(MARKER, "").trimEnd();
  return shortHash(text.replace(/\n(?:-{3,}|\*{3,})$/, "").trimEnd());
}

function titleOf({ words }: Block): string {
  return withoutBold(words.slice(0, labelsIn(words)[0]?.index)).replace(/^[-–—:]\s+| ?[(;|—–-]$/g, "");
}

export function tasksOf(page: Page, sections: Section[]): { tasks: Task[]; openBoxes: number[] } {
  const chosen = chooseTasks(page, sections, blocksIn(page, sections));
  const { tasks: blocks, strays, loose } = chosen;
  if (blocks.length > MAX_TASKS) throw tooComplex(`it has more than ${MAX_TASKS} tasks`);
  const names = taskNamesOf(chosen);
  const references = referencesAmong(names, blocks[0]?.naming === "phase");
  const orders: Order[] = [];
  const ticks = new Map<Task, boolean[]>();
  const tasks = blocks.map((block, at): Task => {
    const { line, optional } = block;
    const { id = "", aliases = [] } = names[at] ?? {};
    const last = Math.min(block.last, (blocks[at + 1]?.line ?? Number.POSITIVE_INFINITY) - 1);
    const [prose, lines] = [page.prose.slice(line - 1, last), page.lines.slice(line - 1, last)];
    const fields = block.fields ? fieldsOf(block.fields) : fieldsOf(prose, lines);
    const named = (name: "depends" | "blocks") => references(fieldText(fields, name).replaceAll("\n", ", "));
    const verify = fieldText(fields, "verify", "accept");
    orders.push([[id], named("blocks")]);
    const task = {
      id,
      aliases,
      title: titleOf(block),
      done: false,
      optional,
      line,
      last,
      hash: hashOf(lines),
      files: citedIn(prose).files,
      ...(verify && { verify }),
      checks: checksOf(fields),
      needsCheck: !strays.has(block),
      depends: named("depends"),
      source: between(page.lines, line, block.last).trimEnd(),
    };
    ticks.set(task, ticksIn(prose));
    return task;
  });

  const parents = parentsOf(blocks, tasks);
  for (const [part, parent] of parents) {
    const inherited = parent.depends.filter((id) => !id.startsWith(`${parentNumber(part.id)}.`));
    part.depends = [...new Set([...inherited, ...part.depends])].filter((id) => id !== parent.id);
    parent.needsCheck = false;
  }
  // From the end, so that a task's parts are judged before it is.
  for (const task of tasks.toReversed()) {
    const own = ticks.get(task) ?? [];
    task.done = own.length > 0 && own.every(Boolean);
    const parent = parents.get(task);
    if (parent && !task.optional) ticks.get(parent)?.push(task.done);
  }
  for (const [part, parent] of parents) if (!part.optional) orders.push([[part.id], [parent.id]]);
  addOrders(tasks, orders);
  addOrders(tasks, statedOrders(page, sections, references));
  addOrders(tasks, phaseOrders(page, sections, tasks));

  const openBoxes = loose.filter(({ line, last }) => ticksIn(page.prose.slice(line - 1, last)).includes(false));
  return { tasks, openBoxes: openBoxes.map(({ line }) => line) };
}

/** `2.1` is a part of the task 2 above it, indented or not. Tasks with written ids, such as `T2.1`, stand alone. */
function parentsOf(blocks: Block[], tasks: Task[]): Map<Task, Task> {
  const byNumber = new Map<string, Task>();
  const parents = new Map<Task, Task>();
  for (const [at, task] of tasks.entries()) {
    const { number, naming } = blocks[at] ?? {};
    const parent = naming !== "id" && byNumber.get(parentNumber(number) ?? "");
    if (parent) parents.set(task, parent);
    if (number) byNumber.set(number, task);
  }
  return parents;
}
