import { BfError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { listOf, oneLine } from "../base/text.ts";
import type { Entry } from "../transcript/entry.ts";
import type { PlanOutline } from "../transcript/pages/checkpoint.ts";
import { isBuilt, nextToBuild, progressOf, type TaskProgress } from "./progress.ts";
import { noTasksNote, type Plan, type Task, tryReadPlan } from "./read.ts";

/** Why no task can be handed out, where "every task is done" or "each waits for another" would be untrue. */
export function stoppedNote(plan: Plan, progress: readonly TaskProgress[]): string | undefined {
  if (plan.unclear.length > 0) return `${noTasksNote(plan)} ${bf("draft")} has the lead mark them.`;
  if (progress.length === 0 || nextToBuild(progress)) return undefined;
  const open = progress.filter(({ state }) => !isBuilt(state)).map(({ task }) => task);
  const closed = open.filter(({ closedAt }) => closedAt);
  if (closed.length > 0) {
    const ids = oneLine(listOf(closed.map(({ id }) => id)), 200);
    const where = closed[0]?.summary ? `in ${closed[0].summary}` : `as on line ${closed[0]?.closedAt}`;
    return `Not ticked, but called finished or cancelled, ${where}: ${ids}. Name such a task to have it built.`;
  }
  const [first, ...others] = plan.openBoxes;
  if (open.length > 0 || first === undefined) return undefined;
  const boxes =
    others.length === 0 ? "a box outside them is open, on" : `${others.length + 1} boxes outside them are open, from`;
  return `Work is left: the tasks are ticked, but ${boxes} line ${first}.`;
}

/** What is known from outside a plan's text: the ids of the tasks that are `built`, and the name of GSD's `summary`. */
export type Built = Pick<Entry<"checkpoint">, "built" | "summary">;

/** Beside a summary, a task that the council added or reworded may be built too, so it is handed out only by name. */
export function withBuilt(tasks: Task[], { built = [], summary }: Built): Task[] {
  const ids = new Set(built);
  return tasks.map((task) => {
    if (task.done || ids.has(task.id)) return { ...task, done: true };
    return summary ? { ...task, closedAt: task.line, summary } : task;
  });
}

/**
 * What checkpoint.md and a pull request quote from a plan. It goes by ticks and not by evidence. A plan past a limit
 * must still be finalized and published, so its outline has no tasks and says why.
 */
export function outlineOf(text: string, built: Built = {}): PlanOutline {
  const read = tryReadPlan(text);
  if (read instanceof BfError) return { tasks: [], stopped: read.message };
  const plan = { ...read, tasks: withBuilt(read.tasks, built) };
  const progress = progressOf({ entries: [], undone: [] }, plan);
  const next = nextToBuild(progress)?.task.source;
  return { goal: plan.goal, tasks: plan.tasks, next, stopped: stoppedNote(plan, progress) };
}
