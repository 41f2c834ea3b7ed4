import { BfError } from "../base/errors.ts";
import type { PlanOutline } from "../transcript/pages/checkpoint.ts";
import { type Citation, type Cited, citedIn } from "./citations.ts";
import { between, parsePage } from "./markdown.ts";
import { type Placeholder, placeholdersIn } from "./placeholders.ts";
import { sectionsOf, withoutBold } from "./sections.ts";
import { finderOf } from "./task-ids.ts";
import { type Task, tasksOf } from "./tasks.ts";

export type { Citation, Task };

export interface Plan extends Cited {
  title?: string;
  /** The Markdown under the heading, as is `risks`. */
  goal?: string;
  risks?: string;
  tasks: Task[];
  /** The lines of the open boxes that belong to no task, such as those of a final checklist. */
  openBoxes: number[];
  placeholders: Placeholder[];
}

const GOAL = /^(?:the )?(?:goals?|objectives?|purpose)\b/;
const RISKS = /^(?:(?:known|key|main|accepted|open) )?risks?\b/;

/** Throws a BfError for a plan that is too large or too complex to read. */
export function readPlan(text: string): Plan {
  const page = parsePage(text);
  const sections = sectionsOf(page);
  const [first] = sections;
  const isTitle = first && !/^(?:goals?|approach|tasks|risks)$/.test(first.name);
  const holdsAll = first?.last === page.lines.length && !/^(?:t|task |step )\d|^implementation$/.test(first.name);
  const top = isTitle && (first.depth === 1 || holdsAll) ? first : undefined;
  const below = sections.filter((section) => section !== top);
  const sourceOf = (name: RegExp) => {
    const [section] = below.filter((each) => name.test(each.name)).sort((a, b) => a.depth - b.depth);
    return (
      (section &&
        between(page.lines, section.first, section.last)
          .replace(/^\s*\n/, "")
          .trimEnd()) ||
      undefined
    );
  };
  return {
    title: top && withoutBold(top.heading),
    goal: sourceOf(GOAL),
    risks: sourceOf(RISKS),
    ...tasksOf(page, below),
    ...citedIn(page.prose),
    placeholders: placeholdersIn(page.prose),
  };
}

/** For commands that can do without a plan's parts: a plan past a limit gives the error in place of throwing it. */
export function tryReadPlan(text: string): Plan | BfError {
  try {
    return readPlan(text);
  } catch (error) {
    if (error instanceof BfError) return error;
    throw error;
  }
}

/** The first unticked task whose dependencies are done. Optional tasks come last. */
export function nextTask({ tasks }: Plan): Task | undefined {
  const done = new Set(tasks.filter((task) => task.done).map((task) => task.id));
  const ready = tasks.filter((task) => !task.done && task.depends.every((id) => done.has(id)));
  return ready.find(({ optional }) => !optional) ?? ready[0];
}

/** Whether every task is ticked and no other box is open. */
export function isFinished({ tasks, openBoxes }: Plan): boolean {
  return tasks.length > 0 && tasks.every(({ done }) => done) && openBoxes.length === 0;
}

/** The task that somebody means by `T3`, `t03`, `3` or `2.1`. There are two if the plan repeats that id. */
export function findTasks({ tasks }: Plan, typed: string): Task[] {
  return finderOf(tasks)(typed);
}

/** The furthest line that is cited in each file. */
export function citedLines({ citations }: Plan): Map<string, number> {
  const furthest = new Map<string, number>();
  for (const { path, line, endLine = 0 } of citations)
    furthest.set(path, Math.max(furthest.get(path) ?? 0, line, endLine));
  return furthest;
}

/** What to say in place of "every task is done" while a box outside the tasks is open. */
export function openBoxesNote({ openBoxes: [first, ...others] }: Pick<Plan, "openBoxes">): string | undefined {
  if (first === undefined) return undefined;
  const boxes =
    others.length === 0 ? "a box outside them is open, on" : `${others.length + 1} boxes outside them are open, from`;
  return `Work is left: the tasks are ticked, but ${boxes} line ${first}.`;
}

/** What a checkpoint or a pull request quotes from a plan. Neither is held up by one that is past a limit. */
export function outlineOf(text: string): PlanOutline {
  const plan = tryReadPlan(text);
  if (plan instanceof BfError) return { tasks: [], stopped: plan.message };
  const stopped = plan.tasks.length > 0 && plan.tasks.every(({ done }) => done) ? openBoxesNote(plan) : undefined;
  return { goal: plan.goal, tasks: plan.tasks, next: nextTask(plan)?.source, stopped };
}
