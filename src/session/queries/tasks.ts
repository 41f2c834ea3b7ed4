// `bf tasks`, and the summary of the tasks that `bf status`, `show` and `verify` print.

import { tolerate } from "../../base/errors.ts";
import { listOf, oneLine } from "../../base/text.ts";
import type { Located } from "../../git/catalog.ts";
import { stoppedNote } from "../../plan/outline.ts";
import { builtIds, isBuilt, nextToBuild, type TaskProgress } from "../../plan/progress.ts";
import { proofOf, type Runs } from "../../plan/work.ts";
import { allPassed, type CommandRun } from "../../transcript/entry.ts";
import type { Context } from "../context.ts";
import { choosePlan, tryChoosePlan } from "../load/choose.ts";
import { type CurrentPlan, currentPlan, tryCurrentPlan, unapprovedTaskIds, withOutput } from "../load/current-plan.ts";
import { loadSession, warnOfDamage } from "../load/load.ts";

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
    removed: current.removed,
  };
  return { json, summary: tasksSummary(located.name, current) };
}

/** Part of the `--json` output: see docs/scripting.md before changing a field. */
export function tasksJson(progress: TaskProgress[]) {
  const built = builtIds(progress);
  const partners = proofPartners(progress);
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
          code: run.fate,
          proof: proofJson({ ...run, together: partners(task.id) }),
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

/** Gives the ids of the tasks that one was proven together with, whichever of the two results says so. */
function proofPartners(progress: TaskProgress[]): (id: string) => string[] {
  // A task whose own check failed, or passed without that work, has no part in another's proof.
  const sharing = progress.filter(
    ({ run }) => !run || (allPassed(run.commands) && run.unproven !== "passes-without" && run.isCredited),
  );
  const together = new Map(progress.map(({ task, run }) => [task.id, run?.together ?? []]));
  const names = (one: string, other: string) => together.get(one)?.includes(other);
  return (id) => sharing.map(({ task }) => task.id).filter((other) => names(id, other) || names(other, id));
}

export function commandJson({ command, exit, ended, tail }: CommandRun) {
  return { command, exit: exit ?? null, ended: ended ?? null, tail: (exit !== 0 && tail) || null };
}

/** Null for a run that failed. `command` is the one that failed without the work, and `tail` the end of that failure. */
export function proofJson(run: Runs & { together?: string[] }) {
  if (!allPassed(run.commands)) return null;
  const result = proofOf(run);
  const proof = result === "proven" ? run.commands.find(({ failedWithout }) => failedWithout) : undefined;
  return {
    result,
    command: proof?.command ?? null,
    tail: proof?.tail ?? null,
    together: (proof && run.together) ?? [],
  };
}

/** Only each task's state, and the next to build. `name` is the session's. */
export function tasksSummary(name: string, { plan, progress, removed }: Omit<CurrentPlan, "text">) {
  const next = nextToBuild(progress)?.task;
  return {
    session: name,
    next: next ? { id: next.id, title: next.title } : null,
    states: progress.map(({ task, state }) => ({ id: task.id, state })),
    /** Set if an approved task is gone, or with `stoppedNote` if no task can be handed out. */
    note: removedNote(removed) ?? stoppedNote(plan, progress) ?? null,
  };
}

/** For `CurrentPlan.removed`. */
export function removedNote(ids: string[]): string | undefined {
  if (ids.length === 0) return undefined;
  return `${oneLine(listOf(ids))} of the approved plan ${ids.length === 1 ? "is" : "are"} gone from it, with no amendment.`;
}

/** The `tasks` field of `bf status --json`. It is left out where `bf tasks` would fail, as when there is no plan. */
export async function tasksForStatus(context: Context, located?: Located): Promise<{ tasks?: TasksSummary }> {
  const loaded = await (located ? loadSession(context, located, "checkout").catch(tolerate()) : tryChoosePlan(context));
  const current = loaded && tryCurrentPlan(context.repo, loaded);
  return loaded && current ? { tasks: tasksSummary(loaded.located.name, current) } : {};
}
