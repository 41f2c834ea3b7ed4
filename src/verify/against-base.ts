// `bf verify --base`, for a pull request's CI. The code and the ticks come from the pull request. The commands come
// from the plan on the base branch, so a pull request cannot pass by weakening its own checks.

import { BfError, usageError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { sessionFolders } from "../git/log.ts";
import { findCommit } from "../git/trees.ts";
import { commandsOf } from "../plan/progress.ts";
import { type Plan, readPlan, type Task } from "../plan/read.ts";
import { carryTicks } from "../plan/ticks.ts";
import type { Context } from "../session/context.ts";
import { tasksNamed } from "../session/load/current-plan.ts";
import { loadSessionAt } from "../session/load/load.ts";
import { checkedOutPlan, committedPath } from "../session/load/plan-file.ts";
import { commandJson } from "../session/queries/tasks.ts";
import { allPassed, type CommandRun, sessionFolder } from "../transcript/entry.ts";
import { plainPlan, tickless } from "../transcript/plan-hash.ts";
import { type Running, runTasks } from "./commands.ts";
import { commitNamed } from "./work.ts";

interface BasePlan {
  name: string;
  /** As the base has it, with the pull request's ticks as well as its own. */
  plan: Plan;
  /** What the pull request did to the plan's file. An amendment is new text that the log records, with no code. */
  change: "none" | "ticks" | "text" | "amendment";
  /** The tasks whose commands are run: the ticked ones, unless the user named some. */
  tasks: Task[];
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

/**
 * The plans whose file the pull request touches; else the base's only plan; else those that are still being built.
 * `typed` is the value of `--base`, and `typedTasks` are ids such as T3.
 */
async function plansAtBase(context: Context, typed: string, typedTasks: string[]) {
  const { repo } = context;
  const base = await commitNamed(repo, typed);
  const head = await findCommit(repo, "HEAD");
  const fork = head && (await repo.lookUp(["merge-base", base, head]));
  const names = [...(await sessionFolders(repo, base)).keys()];
  const all: (BasePlan & { archived: boolean })[] = [];
  for (const name of context.wanted === undefined ? names : [nameAmong(names, context.wanted, typed)]) {
    const loaded = await loadSessionAt(context, name, base);
    if (!loaded?.plan) continue;
    const { text } = loaded.plan;
    const proposed = checkedOutPlan(repo, name) ?? "";
    // If the base has changed the plan since the pull request branched off, the request still has the older text, or
    // no plan at all. That is not a change that the request made.
    const before = fork ? [text, (await loadSessionAt(context, name, fork))?.plan?.text ?? ""] : [text];
    const isSame = (form: (text: string) => string) => before.some((old) => form(old) === form(proposed));
    let change: BasePlan["change"] = isSame(plainPlan) ? "none" : isSame(tickless) ? "ticks" : "text";
    if (change === "text" && fork && head && (await isAmendment(context, name, proposed, { fork, head }))) {
      change = "amendment";
    }
    const plan = readPlan(carryTicks(proposed, text, () => true));
    // An amendment may be there to mend a ticked task that fails, so only the ticks that it adds are checked.
    const tickedBefore = change === "amendment" ? readPlan(text).tasks.filter(({ done }) => done) : [];
    const exempt = new Set(tickedBefore.map(({ hash }) => hash));
    const tasks = plan.tasks.filter(({ done, hash }) => done && !exempt.has(hash));
    all.push({ name, plan, change, tasks, archived: loaded.session.archived });
  }
  const touched = all.filter(({ change }) => change !== "none");
  const open = all.filter(({ plan, archived }) => !archived && plan.tasks.some(({ done }) => !done));
  const chosen = touched.length > 0 ? touched : all.length === 1 ? all : open;
  if (typedTasks.length > 0 && chosen.length !== 1) {
    throw usageError("ambiguous-session", "The tasks could not be put to one plan.", "Name it with --session.");
  }
  const plans: BasePlan[] =
    typedTasks.length > 0 ? chosen.map((each) => ({ ...each, tasks: tasksNamed(each.plan, typedTasks) })) : chosen;
  return { base, plans };
}

/**
 * True if the pull request changes no code, and its new plan text is recorded in a new entry of the log. A branch named
 * `plan/export-amend-1` would prove nothing, since anybody can choose a name.
 */
async function isAmendment(
  context: Context,
  name: string,
  proposed: string,
  { fork, head }: Record<"fork" | "head", string>,
) {
  const outside = ["--", ".", `:(exclude)${sessionFolder("")}`];
  if ((await context.repo.query(["diff-tree", "-r", "--name-only", fork, head, ...outside])) !== "") return false;
  const [before, after] = await Promise.all([loadSessionAt(context, name, fork), loadSessionAt(context, name, head)]);
  const recorded = after?.session.plan;
  return (
    recorded !== undefined && !before?.session.byId.has(recorded.id) && tickless(recorded.body) === tickless(proposed)
  );
}

/** The one of `names` that `--session` gives, whole or by its start. */
function nameAmong(names: string[], wanted: string, base: string): string {
  const exact = names.find((name) => name.toLowerCase() === wanted.toLowerCase());
  const [name, other] = exact ? [exact] : names.filter((each) => each.toLowerCase().startsWith(wanted.toLowerCase()));
  if (name !== undefined && other === undefined) return name;
  throw new BfError("unknown-session", `${oneLine(base, 80)} has no one session called "${oneLine(wanted, 80)}".`, {
    hint: "Give the whole name of a plan that has been merged into it.",
  });
}
