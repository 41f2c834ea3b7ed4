import { bf } from "../base/hints.ts";
import { oneLine } from "../base/text.ts";
import { citeFiles, type PlainFolder } from "../git/cites.ts";
import type { Repo } from "../git/repo.ts";
import { checkPlan, type Problem } from "../plan/check.ts";
import { citedLines, isFinished, type Plan, readPlan } from "../plan/read.ts";
import { committedPath } from "../session/checked-out.ts";
import type { PlanSource } from "../session/plan-source.ts";
import type { View } from "../session/view.ts";
import { hashIn } from "../transcript/plan-hash.ts";
import { openBlockers, raiserOf, signedOffBy } from "../transcript/standing.ts";
import { type Drift, driftOf } from "./drift.ts";

export interface Examined extends PlanSource {
  plan: Plan;
  /** In the order of their lines. */
  problems: (Problem & { drift?: Drift })[];
}

/** `tree` is where the plan's citations are looked up. */
export async function examine(subject: PlanSource, tree: Repo | PlainFolder): Promise<Examined> {
  const { text, stored } = subject;
  const plan = readPlan(text);
  const today = await citeFiles(tree, plan.files, citedLines(plan));
  if (!stored) return { ...subject, plan, problems: checkPlan(plan, today) };

  // Only a file that a hand edit brought in is judged as it is today.
  const planned = new Map(stored.view.session.plan?.cites?.map((cite) => [cite.path, cite]));
  const cites = today.map((cite) => {
    const then = planned.get(cite.path);
    return then && then.hash !== cite.hash ? then : cite;
  });
  // Building a plan changes the files that it cites, and a finished one has nobody left to mislead.
  const drift = isFinished(plan) ? [] : await driftOf(stored, { text, plan, today });
  const problems = [
    ...recordProblems(stored.view, hashIn(stored.view.session, text)),
    ...checkPlan(plan, cites),
    ...drift,
  ];
  return { ...subject, plan, problems: problems.sort((a, b) => a.line - b.line) };
}

/** These are about the plan as a whole, so they go on its first line. */
function recordProblems({ session, snapshot, located }: View, hash: string): Problem[] {
  const problems: Omit<Problem, "line">[] = snapshot.damaged.map(({ path, problem }) => ({
    severity: path === committedPath(located.name) ? "error" : "warning",
    rule: "damaged",
    message: `${path} could not be checked: ${problem}. Restore it with git.`,
  }));
  for (const finding of openBlockers(session)) {
    const { label, title } = finding;
    const message = `${label}, a blocker from ${oneLine(raiserOf(finding), 60)}, is neither closed nor waived: ${oneLine(title)}`;
    problems.push({ severity: "error", rule: "open-blocker", message });
  }
  if (signedOffBy(session, hash).length === 0) {
    const changed = session.plans.some(({ plan }) => signedOffBy(session, plan).length > 0);
    const message = `This text has no sign-off${changed ? ": it has changed since the last one" : ""}. ${bf("review")} asks for one.`;
    problems.push({ severity: "warning", rule: "no-sign-off", message });
  }
  return problems.map((problem) => ({ ...problem, line: 1 }));
}
