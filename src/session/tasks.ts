import { builtIds, isBuilt, nextToBuild, progressOf, type TaskProgress } from "../plan/progress.ts";
import { openBoxesNote } from "../plan/read.ts";
import type { CommandRun } from "../transcript/entry.ts";
import type { Context } from "./context.ts";
import {
  type Building,
  buildingOf,
  type CurrentPlan,
  chooseIfAny,
  chooseOne,
  unapprovedOf,
  withOutput,
} from "./current-plan.ts";
import { warnOfDamage } from "./current-view.ts";
import { keptTasks, type PlanTasks } from "./kept-tasks.ts";
import type { View } from "./view.ts";

export type TaskJson = ReturnType<typeof tasksJson>[number];
export type TasksSummary = ReturnType<typeof summaryOf>;

/** Each task with its state, and the next to build. It runs no command and writes nothing. */
export async function listTasks(context: Context) {
  const building = withOutput(context.repo, buildingOf(await chooseOne(context, "tasks")));
  warnOfDamage(context, building.view);
  const { name, view, progress } = building;
  const next = nextToBuild(progress)?.task.id ?? null;
  const json = {
    session: name,
    title: view.session.title,
    next,
    tasks: tasksJson(progress),
    unapproved: unapprovedOf(building),
  };
  return { json, summary: summaryOf(building) };
}

/** The fields are a promise; see docs/scripting.md. */
export function tasksJson(progress: TaskProgress[]) {
  const built = builtIds(progress);
  return progress.map(({ task, state, run, opinion }) => ({
    id: task.id,
    title: task.title,
    state,
    done: isBuilt(state),
    ticked: task.done,
    verify: task.verify ?? null,
    checks: task.checks,
    depends: task.depends,
    waitsFor: task.depends.filter((id) => !built.has(id)),
    text: task.source,
    evidence: run
      ? {
          commands: run.commands.map(commandJson),
          commit: run.commit ?? null,
          dirty: run.dirty !== undefined,
          files: run.files ?? [],
          at: run.at,
          stale: run.stale,
        }
      : null,
    review: opinion
      ? {
          by: opinion.entry.by,
          verdict: opinion.verdict,
          where: opinion.at ?? null,
          why: opinion.why ?? null,
          stale: opinion.stale,
        }
      : null,
  }));
}

export function commandJson({ command, exit, ended, tail }: CommandRun) {
  return { command, exit: exit ?? null, ended: ended ?? null, tail: tail ?? null };
}

/** The same states in brief, for commands that are about something else. */
export function summaryOf({ name, plan, progress }: Pick<Building, "name" | "progress"> & { plan: PlanTasks }) {
  const next = nextToBuild(progress)?.task;
  const finished = progress.every(({ state }) => isBuilt(state));
  return {
    session: name,
    next: next ? { id: next.id, title: next.title } : null,
    states: progress.map(({ task, state }) => ({ id: task.id, state })),
    /** Work that is left outside the tasks. */
    note: (finished && openBoxesNote(plan)) || null,
  };
}

/** Nothing where there is no one plan, or it cannot be read. */
export function summaryIn({ repo }: Context, current: CurrentPlan | undefined): { tasks?: TasksSummary } {
  const plan = current && keptTasks(repo, current);
  if (!current || !plan) return {};
  return { tasks: summaryOf({ ...current, plan, progress: progressOf(current.view.session, plan) }) };
}

export async function summaryAt(context: Context, opened?: View) {
  return summaryIn(context, await chooseIfAny(context, opened));
}
