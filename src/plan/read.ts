// Reads a plan's text into its parts. The steps, in order: markdown.ts parses it, headings.ts finds its sections,
// blocks.ts lists what could be a task, choose-tasks.ts picks the tasks with formats/, and tasks.ts reads each one.
import { BfError } from "../base/errors.ts";
import { listOf } from "../base/text.ts";
import { type Citation, type Cited, citedIn } from "./citations.ts";
import { readSections, type Section, withoutBold } from "./headings.ts";
import { linesBetween, type ParsedPlan, parsePlan } from "./markdown.ts";
import { findPlaceholders, type Placeholder } from "./placeholders.ts";
import { taskFinderForNames } from "./task-ids.ts";
import { readTasks, type Task, type TaskList } from "./tasks.ts";

export type { Citation, Task };

export interface Plan extends Cited, TaskList {
  title?: string;
  /** The Markdown under a heading such as `Goal`. */
  goal?: string;
  /** The Markdown under a heading such as `Risks`. */
  risks?: string;
  placeholders: Placeholder[];
}

const GOAL = /^(?:the )?(?:goals?|objectives?|purpose)\b/;
const RISKS = /^(?:(?:known|key|main|accepted|open) )?risks?\b/;

/** Throws a BfError for a plan that is too large or too complex to read. For `checked`, see `readTasks`. */
export function readPlan(text: string, checked?: ReadonlySet<string>): Plan {
  const parsed = parsePlan(text);
  const all = readSections(parsed);
  const title = all[0] && isTitle(all[0], parsed) ? all[0] : undefined;
  const sections = title ? all.slice(1) : all;
  return {
    title: title && withoutBold(title.text),
    goal: textUnder(GOAL, sections, parsed),
    risks: textUnder(RISKS, sections, parsed),
    ...readTasks(parsed, sections, checked),
    ...citedIn(parsed.prose),
    placeholders: findPlaceholders(parsed.prose),
  };
}

/**
 * Whether a plan's first heading is its title. A `#` is, and so is a deeper heading that has all the rest under it,
 * unless it is the plan's only section, such as `## Tasks` or `## Step 1`.
 */
function isTitle({ name, depth, last }: Section, { lines }: ParsedPlan): boolean {
  if (/^(?:goals?|approach|tasks|risks)$/.test(name)) return false;
  return depth === 1 || (last === lines.length && !/^(?:t|task |step )\d|^implementation$/.test(name));
}

/** The Markdown of the outermost section with such a name, so that a task's own `#### Goal` is not the plan's. */
function textUnder(name: RegExp, sections: Section[], { lines }: ParsedPlan): string | undefined {
  const [section] = sections.filter((each) => name.test(each.name)).sort((a, b) => a.depth - b.depth);
  const text = section ? linesBetween(lines, section.first, section.last) : "";
  return text.replace(/^\s*\n/, "").trimEnd() || undefined;
}

/** Like `readPlan`, but a plan past a limit gives the error in place of throwing it. */
export function tryReadPlan(text: string, checked?: ReadonlySet<string>): Plan | BfError {
  try {
    return readPlan(text, checked);
  } catch (error) {
    if (error instanceof BfError) return error;
    throw error;
  }
}

/** A plan's tasks. A plan past a limit has none. */
export function tasksIn(text: string, checked?: ReadonlySet<string>): Task[] {
  const plan = tryReadPlan(text, checked);
  return plan instanceof BfError ? [] : plan.tasks;
}

/** Whether every task is ticked and no other box is open. */
export function isFinished({ tasks, openBoxes }: Plan): boolean {
  return tasks.length > 0 && tasks.every(({ done }) => done) && openBoxes.length === 0;
}

/** The task that somebody means by `T3`, `t03`, `3` or `2.1`. There are two if the plan repeats that id. */
export function findTasks({ tasks }: Plan, typed: string): Task[] {
  return taskFinderForNames(tasks)(typed);
}

/** The highest line that is cited in each file: 30 for a plan that cites `a.ts:12` and `a.ts:25-30`. */
export function citedLines({ citations }: Plan): Map<string, number> {
  const highest = new Map<string, number>();
  for (const { path, line, endLine = 0 } of citations) {
    highest.set(path, Math.max(highest.get(path) ?? 0, line, endLine));
  }
  return highest;
}

/** Why a plan has no tasks. */
export function noTasksNote({ unclear }: Pick<Plan, "unclear">): string {
  if (unclear.length === 0) return "The plan has no tasks.";
  const lines = listOf(
    unclear
      .toSorted((a, b) => a - b)
      .slice(0, 5)
      .map(String),
  );
  return `It is unclear what the plan's tasks are: ${unclear.length > 1 ? "the lists on lines" : "the list on line"} ${lines} may or may not be them.`;
}
