// `bf tasks`, and the summary of the tasks that `bf status`, `show` and `verify` print.

import { builtIds, isBuilt, nextToBuild, type TaskProgress } from "../../plan/progress.ts";
import { openBoxesNote } from "../../plan/read.ts";
import type { CommandRun } from "../../transcript/entry.ts";
import type { Context } from "../context.ts";
import { choosePlan, tryChoosePlan } from "../load/choose.ts";
import { type CurrentPlan, currentPlan, tryCurrentPlan, unapprovedTaskIds, withOutput } from "../load/current-plan.ts";
import { warnOfDamage } from "../load/load.ts";

export type TaskJson = ReturnType<typeof tasksJson>[number];
export type TasksSummary = ReturnType<typeof tasksSummary>;

/** Each task with its state, and the next to build. It runs no command and writes nothing. */
export async function listTasks(context: Context) {
  const loaded = await choosePlan(context, "tasks");
  const current = currentPlan(context.repo, loaded);
  warnOfDamage(context, loaded);
  const { located, session } = loaded;
  const json = {
    session: located.name,
    title: session.title,
    next: nextToBuild(current.progress)?.task.id ?? null,
    tasks: tasksJson(withOutput(context.repo, current.progress)),
    unapproved: unapprovedTaskIds(session, current.plan),
  };
  return { json, summary: tasksSummary(located.name, current) };
}

/** Part of the `--json` output: see docs/scripting.md before changing a field. */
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

/** Only each task's state, and the next to build. `name` is the session's. */
export function tasksSummary(name: string, { plan, progress }: Pick<CurrentPlan, "plan" | "progress">) {
  const next = nextToBuild(progress)?.task;
  const finished = progress.every(({ state }) => isBuilt(state));
  return {
    session: name,
    next: next ? { id: next.id, title: next.title } : null,
    states: progress.map(({ task, state }) => ({ id: task.id, state })),
    /** Set if every task is built, but boxes elsewhere in the plan are not ticked. */
    note: (finished && openBoxesNote(plan)) || null,
  };
}

/** The `tasks` field of `bf status --json`. It is left out where `bf tasks` would fail, as when there is no plan. */
export async function tasksForStatus(context: Context): Promise<{ tasks?: TasksSummary }> {
  const loaded = await tryChoosePlan(context);
  const current = loaded && tryCurrentPlan(context.repo, loaded);
  return loaded && current ? { tasks: tasksSummary(loaded.located.name, current) } : {};
}
