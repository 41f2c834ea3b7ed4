import { BfError } from "../base/errors.ts";
import type { PlanOutline } from "../transcript/pages/checkpoint.ts";
import { nextToBuild, progressOf } from "./progress.ts";
import { openBoxesNote, tryReadPlan } from "./read.ts";

/**
 * What checkpoint.md and a pull request quote from a plan. It goes by ticks and not by evidence. A plan past a limit
 * must still be finalized and published, so its outline has no tasks and says why.
 */
export function outlineOf(text: string): PlanOutline {
  const plan = tryReadPlan(text);
  if (plan instanceof BfError) return { tasks: [], stopped: plan.message };
  const stopped = plan.tasks.length > 0 && plan.tasks.every(({ done }) => done) ? openBoxesNote(plan) : undefined;
  const next = nextToBuild(progressOf({ entries: [], undone: [] }, plan));
  return { goal: plan.goal, tasks: plan.tasks, next: next?.task.source, stopped };
}
