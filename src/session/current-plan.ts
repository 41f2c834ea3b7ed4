// The one plan that `bf tasks`, `bf verify`, `bf handoff`, `bf status` and `bf show` all go by.
import { BfError, usageError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { listOf, oneLine } from "../base/text.ts";
import { findSessions } from "../git/catalog.ts";
import { withCheckOutput } from "../git/check-output.ts";
import { currentSession } from "../git/local.ts";
import type { Repo } from "../git/repo.ts";
import { isBuilt, progressOf, type TaskProgress } from "../plan/progress.ts";
import { findTasks, type Plan, readPlan, type Task, tasksIn, tryReadPlan } from "../plan/read.ts";
import { carryKeptTicks } from "../plan/ticks.ts";
import { isSameText } from "../transcript/plan-hash.ts";
import { signedOffBy } from "../transcript/standing.ts";
import { type ChosenView, chooseSessions } from "./choose.ts";
import type { Context } from "./context.ts";
import { type PlanSource, subjectOf } from "./plan-source.ts";
import type { View } from "./view.ts";

export interface CurrentPlan {
  name: string;
  view: ChosenView;
  /** Its `text` has the ticks of every copy of the plan. */
  subject: PlanSource;
}

export interface Building extends CurrentPlan {
  plan: Plan;
  progress: TaskProgress[];
}

/** `view` has a plan. */
export function currentPlanOf(repo: Repo, view: ChosenView): CurrentPlan {
  const subject = subjectOf(repo, view, false);
  // A tick says nothing of a task that has been rewritten since.
  const text = subject.copies.reduce((to, copy) => carryKeptTicks(copy, to), subject.text);
  return { name: view.located.name, view, subject: { ...subject, text } };
}

/**
 * The named or current session, which the caller may have `opened` already; else the one plan of this checkout that has
 * work left. `verb` is for the hint.
 */
export async function chooseOne(context: Context, verb: string, opened?: View): Promise<CurrentPlan> {
  const { views } = await chooseSessions(context, opened).catch(async (error: unknown) => {
    throw (error instanceof BfError && error.code === "no-plan" && (await otherPlanMeant(context, verb))) || error;
  });
  const all = views.map((view) => currentPlanOf(context.repo, view));
  const open = all.length > 1 ? all.filter(mayHaveWork) : all;
  // Where every task is ticked, what is left is to check the claims.
  const likely = open.length > 0 ? open : all.filter(hasClaims);
  if (likely[0] && likely.length === 1) return likely[0];
  const names = (likely.length > 0 ? likely : all).map(({ name }) => name);
  throw usageError(
    "ambiguous-session",
    `No session is current, and this checkout holds several plans:\n${names.map((name) => `  ${name}`).join("\n")}`,
    `Choose one, as in \`bf ${verb} --session ${names[0]}\`.`,
  );
}

/** A `bf ask` about a merged plan starts a new session, which is then the current one. */
async function otherPlanMeant({ repo, config, wanted }: Context, verb: string): Promise<BfError | undefined> {
  if (wanted !== undefined || !currentSession(repo)) return undefined;
  const merged = (await findSessions(repo, config.branchPrefix)).filter(({ merged }) => merged);
  if (merged.length === 0) return undefined;
  const command = verb.replace(
    /^\w+/,
    (word) => `${word} --session ${merged.length === 1 ? merged[0]?.name : "<name>"}`,
  );
  return new BfError("no-plan", "The current session has no plan yet.", {
    hint: `For a merged plan, use ${bf(command)}. For this one, have a plan written with ${bf("draft")}.`,
  });
}

/** Undefined where there is no one plan, for a command that can do without. */
export function chooseIfAny(context: Context, opened?: View): Promise<CurrentPlan | undefined> {
  return chooseOne(context, "tasks", opened).catch((error: unknown) => {
    if (error instanceof BfError) return undefined;
    throw error;
  });
}

/** Adds what each failed check printed, as far as it ran on this clone. Only the user and the builder are shown that. */
export function withOutput<T extends Building>(repo: Repo, building: T): T {
  const progress = building.progress.map(({ run, ...rest }) => ({
    ...rest,
    run: run && { ...run, ...withCheckOutput(repo, run) },
  }));
  return { ...building, progress };
}

/** Throws for a plan that is too large or too complex to read. */
export function buildingOf(current: CurrentPlan): Building {
  const plan = readPlan(current.subject.text);
  return { ...current, plan, progress: progressOf(current.view.session, plan) };
}

/**
 * The ids of the tasks that the plan did not have, as they are, when it was last finalized or signed off. A builder
 * can edit the plan, and so turn a check that fails into one that passes.
 */
export function unapprovedOf({ view: { session }, plan }: Building): string[] {
  const approved = session.plans.findLast(
    ({ plan: hash }) => isSameText(session, hash, session.checkpoint?.plan) || signedOffBy(session, hash).length > 0,
  );
  if (!approved) return [];
  const hashes = new Set(tasksIn(approved.body).map(({ hash }) => hash));
  return plan.tasks.filter(({ hash }) => !hashes.has(hash)).map(({ id }) => id);
}

function mayHaveWork({ view, subject }: CurrentPlan): boolean {
  const plan = tryReadPlan(subject.text);
  if (plan instanceof BfError) return true;
  const progress = progressOf(view.session, plan);
  return progress.length > 0 && (plan.openBoxes.length > 0 || progress.some(({ state }) => !isBuilt(state)));
}

function hasClaims(current: CurrentPlan): boolean {
  return buildingOf(current).progress.some(({ state }) => state === "ticked");
}

/** The tasks that somebody typed, in the plan's order. `T1,T3` names two. */
export function tasksNamed(plan: Plan, typed: readonly string[]): Task[] {
  const named = new Set(typed.flatMap((word) => word.split(/,(?=.)/)).map((word) => taskNamed(plan, word)));
  return plan.tasks.filter((task) => named.has(task));
}

function taskNamed(plan: Plan, typed: string): Task {
  const { tasks } = plan;
  const [task, twin] = findTasks(plan, typed);
  if (task && twin) {
    throw new BfError(
      "repeated-task",
      `The plan has a task ${task.id} on both line ${task.line} and line ${twin.line}.`,
      { hint: `Give one another id with ${bf("edit")}.` },
    );
  }
  if (task) return task;
  const ids = oneLine(listOf(tasks.map(({ id }) => id)));
  const hint = tasks.length > 0 ? `Its tasks are ${ids}.` : `It has none: see ${bf("check")}.`;
  throw usageError("unknown-task", `The plan has no task "${oneLine(typed, 40)}".`, hint);
}
