import { BfError, usageError } from "../base/errors.ts";
import { listOf, oneLine, plural } from "../base/text.ts";
import {
  findTasks,
  isFinished,
  nextTask,
  openBoxesNote,
  type Plan,
  readPlan,
  type Task,
  tryReadPlan,
} from "../plan/read.ts";
import { carryTicks } from "../plan/ticks.ts";
import type { Place } from "../session/workspace.ts";
import { hasTrait } from "../transcript/kinds.ts";
import { hashIn } from "../transcript/plan-hash.ts";
import type { Session } from "../transcript/session.ts";
import { openBlockers, signedOffBy, stageOf, standingRulings } from "../transcript/standing.ts";
import { chooseSessions } from "./choose.ts";
import { type Examined, examine } from "./examine.ts";
import { subjectOf } from "./subject.ts";

/** What a builder is to be told. */
export interface WorkOrder extends Examined {
  name: string;
  session: Session;
  finalized: boolean;
  /** Undefined when none can start. */
  task: Task | undefined;
  /** In bf's own words, for the builder and the user alike. */
  cautions: string[];
  /** The errors of `bf check`, apart from open blockers, which are told as findings. */
  errors: Examined["problems"];
}

export async function workOrderFor(place: Place, typed: string | undefined): Promise<WorkOrder> {
  const { views } = await chooseSessions(place);
  const all = views.map((view) => ({ view, subject: subjectOf(place.repo, view) }));
  const unfinished = all.length > 1 ? all.filter(({ subject }) => mayHaveWork(subject.text)) : all;
  const [chosen] = unfinished;
  if (!chosen || unfinished.length > 1) {
    const names = (chosen ? unfinished : all).map(({ view }) => view.located.name);
    throw usageError(
      "ambiguous-session",
      `No session is current, and this checkout holds several plans:\n${names.map((name) => `  ${name}`).join("\n")}`,
      `Choose one, as in \`bf handoff --session ${names[0]}\`.`,
    );
  }
  const { session, located } = chosen.view;
  const examined = await examine(chosen.subject);
  // A task that is ticked in any copy of the plan is done.
  const plan = readPlan(examined.copies.reduce((text, copy) => carryTicks(copy, text), examined.text));
  const task = typed === undefined ? nextTask(plan) : taskNamed(plan, typed);
  const hash = hashIn(session, examined.text);
  const cautions = [...recordCautions(session, hash), ...taskCautions(plan, task)];
  const errors = examined.problems.filter(({ severity, rule }) => severity === "error" && rule !== "open-blocker");
  if (errors.length > 0) cautions.push(`\`bf check\` finds ${plural(errors.length, "error")} in the plan's text.`);
  return {
    ...examined,
    plan,
    name: located.name,
    session,
    finalized: stageOf(session, hash) === "finalized",
    task,
    cautions,
    errors,
  };
}

function mayHaveWork(text: string): boolean {
  const plan = tryReadPlan(text);
  return plan instanceof BfError || (plan.tasks.length > 0 && !isFinished(plan));
}

function taskNamed(plan: Plan, typed: string): Task {
  const { tasks } = plan;
  const [task, twin] = findTasks(plan, typed);
  if (task && twin) {
    throw new BfError(
      "repeated-task",
      `The plan has a task ${task.id} on both line ${task.line} and line ${twin.line}.`,
      {
        hint: "Give one another id with `bf edit`.",
      },
    );
  }
  if (task) return task;
  const ids = oneLine(listOf(tasks.map(({ id }) => id)));
  const hint = tasks.length > 0 ? `Its tasks are ${ids}.` : "It has none: see `bf check`.";
  throw usageError("unknown-task", `The plan has no task "${oneLine(typed, 40)}".`, hint);
}

function recordCautions(session: Session, hash: string): string[] {
  const { checkpoint, entries } = session;
  const cautions: string[] = [];
  if (!checkpoint) cautions.push("The plan is not finalized, so it may still change.");
  else if (checkpoint.plan !== hash)
    cautions.push("The plan has changed since its checkpoint: this text is not finalized.");
  if (signedOffBy(session, hash).length === 0) cautions.push("No reviewer has signed off this text.");
  const blockers = openBlockers(session).map(({ label }) => label);
  if (blockers.length > 0) cautions.push(`Blockers that are neither closed nor waived: ${listOf(blockers)}.`);
  const since = new Set(entries.slice(entries.findLastIndex((entry) => hasTrait(entry, "writesPlan"))));
  const late = standingRulings(session).flatMap(({ label, entry }) => (since.has(entry) ? [label] : []));
  if (late.length > 0)
    cautions.push(`The plan was written before ${listOf(late)}. Where they differ, the ruling holds.`);
  return cautions;
}

function taskCautions(plan: Plan, task: Task | undefined): string[] {
  const { tasks } = plan;
  const done = new Set(tasks.filter((each) => each.done).map(({ id }) => id));
  if (!task) {
    if (tasks.length === 0) return ["The plan lists no tasks."];
    const finished = tasks.every((each) => each.done);
    return [
      finished ? (openBoxesNote(plan) ?? "Every task is done.") : "No task can start: each open one waits for another.",
    ];
  }
  if (task.done) return [`${task.id} is already ticked as done.`];
  const waiting = task.depends.filter((id) => !done.has(id));
  const verb = waiting.length === 1 ? "is" : "are";
  return waiting.length > 0 ? [`${task.id} depends on ${listOf(waiting)}, which ${verb} not ticked as done.`] : [];
}
