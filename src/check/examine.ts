// All the problems of one plan. Those of its text come from `plan/check.ts`; this adds what needs the repository or
// the session: cited files, drift, open blockers and sign-offs.

import { bf } from "../base/hints.ts";
import { oneLine } from "../base/text.ts";
import { citeFiles, type PlainFolder } from "../git/cites.ts";
import type { Repo } from "../git/repo.ts";
import { checkPlan, type Problem } from "../plan/check.ts";
import { citedLines, isFinished, type Plan, readPlan } from "../plan/read.ts";
import { checkedHashes } from "../plan/stamps.ts";
import { tryCurrentPlan } from "../session/load/current-plan.ts";
import type { LoadedSession } from "../session/load/load.ts";
import { committedPath } from "../session/load/plan-file.ts";
import { gradeOf } from "../transcript/finding.ts";
import { hashIn } from "../transcript/plan-hash.ts";
import { openBlockers, raiserOf, signedOffBy } from "../transcript/standing.ts";
import { type Drift, driftOf } from "./drift.ts";

export interface PlanToCheck {
  text: string;
  /** The absolute path of the file that holds `text`. */
  path: string;
  /** The folder that its citations start from. */
  root: string;
  /** For a plain file, the package in which its citations are looked up first. A session has its own. */
  folder?: string;
  /** The session that it belongs to. Left out for a plain file. */
  stored?: { repo: Repo; loaded: LoadedSession };
  /** Remarks for the user that are not problems of the plan. */
  notes: string[];
}

export interface Examined extends PlanToCheck {
  plan: Plan;
  /** In the order of their lines. */
  problems: (Problem & { drift?: Drift })[];
}

/** `tree` is where the plan's citations are looked up. */
export async function examine(subject: PlanToCheck, tree: Repo | PlainFolder): Promise<Examined> {
  const { text, stored } = subject;
  const plan = readPlan(text, stored && checkedHashes(stored.loaded.session.entries));
  const today = await citeFiles(
    tree,
    plan.files,
    citedLines(plan),
    stored ? stored.loaded.session.folder : subject.folder,
  );
  if (!stored) return { ...subject, plan, problems: checkPlan(plan, today, subject.root) };

  // `export.ts:90` is judged by the file as the seats saw it: if the file has shrunk since, that is drift, and no error.
  // A file that only a later hand edit cites has no stored record, and is judged as it is today.
  const planned = new Map(stored.loaded.session.plan?.cites?.map((cite) => [cite.path, cite]));
  const cites = today.flatMap((cite) => {
    const then = planned.get(cite.path);
    // The stored plan names the file and has no record of it, so it was withheld, as one that git ignores is.
    if (!then && stored.loaded.session.plan?.body.includes(cite.path)) return [];
    return then && then.hash !== cite.hash ? then : cite;
  });
  // A plan with every task ticked has no drift: building it is what changed the files, and nobody will follow it again.
  const isBuilt = isFinished(tryCurrentPlan(stored.repo, stored.loaded)?.plan ?? plan) || isFinished(plan);
  const drift = isBuilt ? [] : await driftOf(stored, { text, plan, today });
  const problems = [
    ...sessionProblems(stored.loaded, hashIn(stored.loaded.session, text)),
    ...checkPlan(plan, cites, subject.root),
    ...drift,
  ];
  return { ...subject, plan, problems: problems.sort((a, b) => a.line - b.line) };
}

/** Damaged files, open blockers and a missing sign-off. No line of the plan is at fault, so they go on line 1. */
function sessionProblems({ session, snapshot, located }: LoadedSession, hash: string): Problem[] {
  const problems: Omit<Problem, "line">[] = snapshot.damaged.map(({ path, problem }) => ({
    severity: path === committedPath(located.name) ? "error" : "warning",
    rule: "damaged",
    message: `${path} could not be checked: ${problem}. Restore it with git.`,
  }));
  for (const finding of openBlockers(session)) {
    const { label, title } = finding;
    const message = `${label}, a ${gradeOf(finding)} from ${oneLine(raiserOf(finding), 60)}, is neither ${finding.comment ? "answered" : "closed"} nor waived: ${oneLine(title)}`;
    problems.push({ severity: "error", rule: "open-blocker", message });
  }
  if (signedOffBy(session, hash).length === 0) {
    const changed = session.plans.some(({ plan }) => signedOffBy(session, plan).length > 0);
    const message = `This text has no sign-off${changed ? ": it has changed since the last one" : ""}. ${bf("review")} asks for one.`;
    problems.push({ severity: "warning", rule: "no-sign-off", message });
  }
  return problems.map((problem) => ({ ...problem, line: 1 }));
}
