// `bf verify --base`, for a pull request's CI. The code and the ticks come from the pull request. The commands come
// from the plan on the base branch, so a pull request cannot pass by weakening its own checks.

import { BfError, usageError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { sessionFolders } from "../git/log.ts";
import { findCommit } from "../git/trees.ts";
import { commandsOf, standingWork } from "../plan/progress.ts";
import { type Plan, readPlan, type Task, tasksIn } from "../plan/read.ts";
import { carryKeptTicks, carryTicks } from "../plan/ticks.ts";
import type { Runs } from "../plan/work.ts";
import type { Context } from "../session/context.ts";
import { checkoutOf, tasksNamed } from "../session/load/current-plan.ts";
import { loadSessionAt } from "../session/load/load.ts";
import { checkedOutPlan, committedPath } from "../session/load/plan-file.ts";
import { commandJson, proofJson } from "../session/queries/tasks.ts";
import { sessionFolder } from "../transcript/entry.ts";
import { plainPlan, tickless } from "../transcript/plan-hash.ts";
import type { Session } from "../transcript/session.ts";
import { type Running, runTasks } from "./commands.ts";
import { divideWork, keptShare } from "./ownership.ts";
import { Prover } from "./proof.ts";
import { commitNamed, type Start, startAt } from "./since.ts";
import { possibleWork } from "./work.ts";

interface BasePlan {
  name: string;
  /** As the base has it. */
  session: Session;
  /** As the base has it, with the pull request's ticks as well as its own. */
  plan: Plan;
  /** What the pull request did to the plan's file. An amendment is new text that the log records, with no code. */
  change: "none" | "ticks" | "text" | "amendment";
  /** The tasks whose commands are run: the ticked ones, unless the user named some. */
  tasks: Task[];
  /** What the request changed. It is read before any command runs, since a command may change the working tree. */
  start: Start;
}

/** Runs and proves the commands of the plans on `base`, for CI. It needs no seat or identity, and records nothing. */
export async function verifyAgainst(context: Context, request: Running & { base: string; tasks?: string[] }) {
  const { base, plans } = await plansAtBase(context, request.base, request.tasks ?? []);
  const prover = new Prover(context, request);
  const reports = [];
  try {
    for (const plan of plans) {
      reports.push({
        session: plan.name,
        file: committedPath(plan.name),
        folder: plan.session.folder ?? null,
        changed: plan.change === "text",
        amended: plan.change === "amendment",
        tasks: await checkTasks(context, plan, request, prover),
      });
    }
  } finally {
    await prover.close();
  }
  const ok = reports.every(
    ({ changed, tasks }) => !changed && tasks.every((one) => one.state !== "failed" && !one.notRun),
  );
  return { json: { ok, base, recorded: false, plans: reports }, interrupted: context.signal.aborted };
}

/** The work is what the request changed. A task that was ticked before it has none there, and so only the base's proof. */
async function checkTasks(context: Context, { session, plan, tasks, start }: BasePlan, how: Running, prover: Prover) {
  const shares = divideWork({
    tasks: plan.tasks,
    claimed: tasks.filter(({ hash }) => !start.merged.has(hash)),
    guesses: [],
    typed: true,
    changes: possibleWork(context.repo, session, plan.tasks, start.changes),
    merged: start.merged,
    standing: [],
    canRestore: () => false,
  });
  const earlier = standingWork(session, plan.tasks, checkoutOf(context.repo));
  const attempts = new Map<Task, Runs & { together?: string[] }>();
  for await (const { task, commands } of runTasks(context, session, tasks, how)) {
    const kept = earlier.find((work) => work.task === task && work.isWhole && work.last.hash === task.hash);
    const share = shares.get(task) ?? (kept && keptShare(kept));
    const attempt = share ? await prover.prove(commands, share, session.folder) : { commands };
    // No seat is asked here, so work that several ticked tasks share is credited to none.
    const isCredited = share?.kept?.isCredited ?? share?.ownership !== "shared";
    attempts.set(task, { ...attempt, isCredited, together: share?.together });
  }
  return tasks.map((task) => {
    const { id, title, line } = task;
    const attempt = attempts.get(task);
    const proof = attempt ? proofJson(attempt) : null;
    const claim = !task.done ? "todo" : attempt ? "passing" : "ticked";
    const state = attempt && !proof ? "failed" : proof?.result === "proven" ? "verified" : claim;
    const notRun = !attempt && commandsOf(task).length > 0;
    return { id, title, line, state, notRun, commands: (attempt?.commands ?? []).map(commandJson), proof };
  });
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
  const all: Omit<BasePlan, "start">[] = [];
  for (const name of context.wanted === undefined ? names : [nameAmong(names, context.wanted, typed)]) {
    const loaded = await loadSessionAt(context, name, base);
    if (!loaded?.plan) continue;
    const { text } = loaded.plan;
    const proposed = checkedOutPlan(repo, name) ?? "";
    // If the base has changed the plan since the pull request branched off, the request still has the older text, or
    // no plan at all. That is not a change that the request made.
    const atFork = fork ? ((await loadSessionAt(context, name, fork))?.plan?.text ?? "") : text;
    const before = [text, atFork];
    const isSame = (form: (text: string) => string) => before.some((old) => form(old) === form(proposed));
    let change: BasePlan["change"] = isSame(plainPlan) ? "none" : isSame(tickless) ? "ticks" : "text";
    if (change === "text" && fork && head && (await isAmendment(context, name, proposed, { fork, head }))) {
      change = "amendment";
    }
    // A tick of a text that the base has since amended says nothing of the new one. If the request itself changed the
    // text, its ticks all count, or it could dodge a check by rewording it.
    const plan = readPlan(change === "text" ? carryTicks(proposed, text, () => true) : carryKeptTicks(proposed, text));
    const ticksOf = (version: string) => tasksIn(version).flatMap(({ done, hash }) => (done ? hash : []));
    const [here, onBase] = [new Set([...ticksOf(proposed), ...ticksOf(atFork)]), new Set(ticksOf(text))];
    // The request lacks the code of a task that was ticked on the base after it branched off. And an amendment may be
    // there to mend a ticked task that fails, so only the ticks that it adds are checked.
    const isExempt = (hash: string) => onBase.has(hash) && (change === "amendment" || !here.has(hash));
    const tasks = plan.tasks.filter(({ done, hash }) => done && !isExempt(hash));
    all.push({ name, session: loaded.session, plan, change, tasks });
  }
  const touched = all.filter(({ change }) => change !== "none");
  const open = all.filter(({ plan, session }) => !session.archived && plan.tasks.some(({ done }) => !done));
  const chosen = touched.length > 0 ? touched : all.length === 1 ? all : open;
  if (typedTasks.length > 0 && chosen.length !== 1) {
    throw usageError("ambiguous-session", "The tasks could not be put to one plan.", "Name it with --session.");
  }
  const plans: BasePlan[] = [];
  for (const each of chosen) {
    const tasks = typedTasks.length > 0 ? tasksNamed(each.plan, typedTasks) : each.tasks;
    plans.push({ ...each, tasks, start: await startAt(repo, each.name, fork ?? base) });
  }
  return { base, plans };
}

/**
 * True if the pull request changes no code, and its new plan text is recorded in a new entry of the log. A branch named
 * `plan/export.review-2` would prove nothing, since anybody can choose a name.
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
