// `bf verify` for a pull request's CI. The pull request supplies the code and the ticks, and never the commands.

import { BfError, usageError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { sessionFolders } from "../git/log.ts";
import { findCommit } from "../git/trees.ts";
import { type Plan, readPlan, type Task } from "../plan/read.ts";
import { carryTicks } from "../plan/ticks.ts";
import { checkedOutPlan } from "../session/checked-out.ts";
import type { Context } from "../session/context.ts";
import { tasksNamed } from "../session/current-plan.ts";
import { viewAt } from "../session/view.ts";
import { sessionFolder } from "../transcript/entry.ts";
import { plainPlan, tickless } from "../transcript/plan-hash.ts";
import { commitNamed } from "./work.ts";

export interface BasePlan {
  name: string;
  /** As the base has it, with the pull request's ticks as well as its own. */
  plan: Plan;
  /** What the pull request did to the plan's file. An amendment is new text that the log records, with no code. */
  change: "none" | "ticks" | "text" | "amendment";
  /** Those to check. */
  tasks: Task[];
}

/** The plans that the pull request touches; else the base's only plan, or those that are still being built. */
export async function plansAtBase(context: Context, typed: string, wanted: string[]) {
  const { repo } = context;
  const base = await commitNamed(repo, typed);
  const head = await findCommit(repo, "HEAD");
  const fork = head && (await repo.lookUp(["merge-base", base, head]));
  const names = [...(await sessionFolders(repo, base)).keys()];
  const all: (BasePlan & { archived: boolean })[] = [];
  for (const name of context.wanted === undefined ? names : [nameAmong(names, context.wanted, typed)]) {
    const view = await viewAt(context, name, base);
    if (!view?.plan) continue;
    const { text } = view.plan;
    const proposed = checkedOutPlan(repo, name) ?? "";
    // A branch that is behind has the plan as it was when the branch was cut, or none.
    const before = fork ? [text, (await viewAt(context, name, fork))?.plan?.text ?? ""] : [text];
    const isSame = (form: (text: string) => string) => before.some((old) => form(old) === form(proposed));
    let change: BasePlan["change"] = isSame(plainPlan) ? "none" : isSame(tickless) ? "ticks" : "text";
    if (change === "text" && fork && head && (await isAmendment(context, name, proposed, { fork, head }))) {
      change = "amendment";
    }
    const plan = readPlan(carryTicks(proposed, text, () => true));
    // An amendment may be there to mend a task that fails, so it answers only for the ticks that it adds.
    const exempt = change === "amendment" ? readPlan(text).tasks.filter(({ done }) => done) : [];
    const tasks = plan.tasks.filter(({ done, hash }) => done && !exempt.some((task) => task.hash === hash));
    all.push({ name, plan, change, tasks, archived: view.session.archived });
  }
  const touched = all.filter(({ change }) => change !== "none");
  const open = all.filter(({ plan, archived }) => !archived && plan.tasks.some(({ done }) => !done));
  const chosen = touched.length > 0 ? touched : all.length === 1 ? all : open;
  if (wanted.length > 0 && chosen.length !== 1) {
    throw usageError("ambiguous-session", "The tasks could not be put to one plan.", "Name it with --session.");
  }
  const plans: BasePlan[] =
    wanted.length > 0 ? chosen.map((each) => ({ ...each, tasks: tasksNamed(each.plan, wanted) })) : chosen;
  return { base, plans };
}

/** By what the pull request holds. Its branch's name would prove nothing, since anybody can choose one. */
async function isAmendment(
  context: Context,
  name: string,
  proposed: string,
  { fork, head }: Record<"fork" | "head", string>,
) {
  const outside = ["--", ".", `:(exclude)${sessionFolder("")}`];
  if ((await context.repo.query(["diff-tree", "-r", "--name-only", fork, head, ...outside])) !== "") return false;
  const [before, after] = await Promise.all([viewAt(context, name, fork), viewAt(context, name, head)]);
  const recorded = after?.session.plan;
  return (
    recorded !== undefined && !before?.session.byId.has(recorded.id) && tickless(recorded.body) === tickless(proposed)
  );
}

function nameAmong(names: string[], wanted: string, base: string): string {
  const exact = names.find((name) => name.toLowerCase() === wanted.toLowerCase());
  const [name, other] = exact ? [exact] : names.filter((each) => each.toLowerCase().startsWith(wanted.toLowerCase()));
  if (name !== undefined && other === undefined) return name;
  throw new BfError("unknown-session", `${oneLine(base, 80)} has no one session called "${oneLine(wanted, 80)}".`, {
    hint: "Give the whole name of a plan that has been merged into it.",
  });
}
