import { realpathSync } from "node:fs";
import { relative, sep } from "node:path";
import { formatPath } from "../base/paths.ts";
import { isBuilt, progressOf } from "../plan/progress.ts";
import { committedPath } from "../session/checked-out.ts";
import type { ContextOptions } from "../session/context.ts";
import { check as checkPlans } from "./check.ts";
import type { Examined } from "./examine.ts";

export interface CheckInput {
  /** A file, a folder that holds a plan, or a session. With none, the checkout decides. */
  target?: string;
  /** Counts every warning as an error. */
  strict?: boolean;
  /** The folder that file names are given from, where that is not the one opened. */
  relativeTo?: string;
}

/** The fields of `json` are a promise; see docs/scripting.md. */
export async function check(options: ContextOptions, { target, strict = false, relativeTo }: CheckInput = {}) {
  const checked = await checkPlans(options, target);
  const from = realpathSync(relativeTo ?? options.cwd);
  const plans = checked.plans.map((examined) => reportOn(examined, from, strict));

  const problems = plans.flatMap(({ file, session, problems }) => problems.map((one) => ({ file, session, ...one })));
  const count = (wanted: string) => problems.filter(({ severity }) => severity === wanted).length;
  const json = {
    ok: count("error") === 0,
    errors: count("error"),
    warnings: count("warning"),
    chosenBy: checked.by,
    plans: plans.map(({ file, session, tasks, citations }) => ({ file, session, tasks, citations })),
    problems,
  };
  return { json, plans, notes: checked.plans.flatMap((examined) => [...examined.notes, ...doubtedTicks(examined)]) };
}

/** The verdict is about the plan, so evidence about the code never changes it. */
function doubtedTicks({ stored, plan }: Examined): string[] {
  return (stored ? progressOf(stored.view.session, plan) : [])
    .filter(({ task, state }) => task.done && !isBuilt(state))
    .map(({ task, state }) => `${task.id} is ticked, but \`bf tasks\` has it as ${state}.`);
}

function reportOn({ path, root, stored, plan, problems }: Examined, from: string, strict: boolean) {
  const session = stored?.view.located.name ?? null;
  const inside = `${from}${sep}`.startsWith(root + sep);
  return {
    // Relative for a file in the plan's repository, so that logs read the same on every machine.
    file: inside && path.startsWith(root + sep) ? relative(from, path) : formatPath(from, path),
    /** The path that a forge knows the plan by. A session's working copy is not in the repository. */
    committedFile: session === null ? relative(root, path).replaceAll(sep, "/") : committedPath(session),
    /** The folder that citations were looked up in, if the user is outside it. */
    otherRoot: inside ? undefined : root,
    session,
    tasks: plan.tasks.length,
    citations: plan.citations.length,
    problems: problems.map((problem) =>
      strict && problem.severity === "warning" ? { ...problem, severity: "error" as const } : problem,
    ),
  };
}
