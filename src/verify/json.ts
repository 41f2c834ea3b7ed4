import { commandsOf, nextToBuild } from "../plan/progress.ts";
import type { Task } from "../plan/read.ts";
import { committedPath } from "../session/checked-out.ts";
import type { Context } from "../session/context.ts";
import { unapprovedOf } from "../session/current-plan.ts";
import type { CouncilEvent } from "../session/events.ts";
import { commandJson, summaryOf, tasksJson } from "../session/tasks.ts";
import type { CommandRun } from "../transcript/entry.ts";
import { allPassed } from "../transcript/entry.ts";
import { plansAtBase } from "./against-base.ts";
import { type Running, runTasks } from "./commands.ts";
import { riskJson, risksTouching } from "./risks.ts";
import { type VerifyRequest, verify as verifyTasks } from "./verify.ts";

/** Without `consent` it runs no command. The fields of `json` are a promise; see docs/scripting.md. */
export async function verify(context: Context, request: VerifyRequest = {}) {
  const notices: string[] = [];
  const emit = (event: CouncilEvent) => {
    if (event.type === "notice") notices.push(event.text);
    // The result says how a reading ended, unless it was cut short.
    if (event.type !== "pause" || event.reason !== "inspected") context.emit(event);
  };
  const verified = await verifyTasks({ ...context, emit }, request);
  const { name, view, progress, built, checked, evidence, unrecorded, review } = verified;
  const isRun = (task: Task) => evidence.some(({ hash }) => hash === task.hash);
  const failed = evidence.filter(({ commands }) => !allPassed(commands)).map(({ task }) => task);
  const notRun = checked.filter((task) => commandsOf(task).length > 0 && !isRun(task)).map(({ id }) => id);
  const json = {
    ok: failed.length + notRun.length === 0,
    session: name,
    failed,
    notRun,
    unapproved: unapprovedOf(verified).filter((id) => checked.some((task) => task.id === id)),
    recorded: unrecorded === undefined,
    commit: built.commit ?? null,
    dirty: built.dirty !== undefined,
    since: built.since ?? null,
    tasks: tasksJson(progress).filter((_, at) => checked.some((task) => task === progress[at]?.task)),
    next: nextToBuild(progress)?.task.id ?? null,
    review: review ? { seat: review.seat, reason: review.reason, failures: review.failures ?? [] } : null,
    risks: (await risksTouching(context, view, built.files)).map(riskJson),
    notices: [...notices, ...(unrecorded ? [`Not recorded. ${unrecorded.message}`] : [])],
  };
  return { json, summary: summaryOf(verified), unrecorded: unrecorded?.message, interrupted: context.signal.aborted };
}

/** Runs the commands of the plans on `base`, for CI. It needs no seat or identity, and records nothing. */
export async function verifyAgainst(context: Context, request: Running & { base: string; tasks?: string[] }) {
  const { base, plans } = await plansAtBase(context, request.base, request.tasks ?? []);
  const runs = new Map<Task, CommandRun[]>();
  const due = plans.flatMap(({ tasks }) => tasks);
  for await (const { task, commands } of runTasks(context.repo, due, request, context.signal)) runs.set(task, commands);

  const reports = plans.map(({ name, change, tasks }) => ({
    session: name,
    file: committedPath(name),
    changed: change === "text",
    amended: change === "amendment",
    tasks: tasks.map((task) => {
      const commands = runs.get(task) ?? [];
      const state = commands.length === 0 ? "ticked" : !allPassed(commands) ? "failed" : "verified";
      const { id, title, line } = task;
      const notRun = commands.length === 0 && commandsOf(task).length > 0;
      return {
        id,
        title,
        line,
        state: state === "ticked" && !task.done ? "todo" : state,
        notRun,
        commands: commands.map(commandJson),
      };
    }),
  }));
  const ok = reports.every(
    ({ changed, tasks }) => !changed && tasks.every((one) => one.state !== "failed" && !one.notRun),
  );
  return { json: { ok, base, recorded: false, plans: reports }, interrupted: context.signal.aborted };
}
