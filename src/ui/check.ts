// What `bf check` found: for a person, for a script, and for GitHub's annotations.
import { relative, sep } from "node:path";
import { harmless, oneLine, plural } from "../base/text.ts";
import type { Checked } from "../check/check.ts";
import type { Examined } from "../check/examine.ts";
import { committedPath } from "../check/subject.ts";
import { fold, roomOn } from "./fold.ts";
import { formatPath, lines } from "./format.ts";
import type { Screen } from "./screen.ts";

const WHY: Partial<Record<Checked["by"], string>> = {
  current: "the current one",
  changed: "which this checkout changes",
  all: "which this checkout holds",
};

/** With `strict`, every warning is an error. */
export function graded({ by, plans }: Checked, strict: boolean): Checked {
  const grade = (problem: Examined["problems"][number]) =>
    strict && problem.severity === "warning" ? { ...problem, severity: "error" as const } : problem;
  return { by, plans: plans.map((plan) => ({ ...plan, problems: plan.problems.map(grade) })) };
}

export function countOf(plans: Examined[], wanted: "error" | "warning"): number {
  return plans.flatMap(({ problems }) => problems).filter(({ severity }) => severity === wanted).length;
}

/** Relative to `cwd` for a file in the plan's repository, so that logs read the same on every machine. */
function fileOf(cwd: string, { path, root }: Examined): string {
  return `${cwd}${sep}`.startsWith(root + sep) && path.startsWith(root + sep)
    ? relative(cwd, path)
    : formatPath(cwd, path);
}

/** The fields are a promise; see docs/check.md. */
export function checkJson(cwd: string, { by, plans }: Checked): object {
  const about = (plan: Examined) => ({ file: fileOf(cwd, plan), session: plan.stored?.view.located.name ?? null });
  return {
    ok: countOf(plans, "error") === 0,
    errors: countOf(plans, "error"),
    warnings: countOf(plans, "warning"),
    chosenBy: by,
    plans: plans.map((each) => ({
      ...about(each),
      tasks: each.plan.tasks.length,
      citations: each.plan.citations.length,
    })),
    problems: plans.flatMap((plan) => plan.problems.map((problem) => ({ ...about(plan), ...problem }))),
  };
}

export function checkText(screen: Screen, cwd: string, checked: Checked): string {
  const { chalk } = screen;
  const colours = { error: chalk.red.bold, warning: chalk.yellow, notice: chalk.dim };
  const text = lines(
    checked.plans.flatMap((plan) => [
      ...plan.problems.map(
        ({ line, severity, message, rule }) =>
          `${flat(fileOf(cwd, plan))}:${line}: ${colours[severity](`${severity}:`)} ${flat(message)} ${chalk.dim(`[${rule}]`)}`,
      ),
      summaryOf(cwd, checked, plan),
    ]),
  );
  return fold(text, roomOn(screen), "  ");
}

/** Workflow commands. GitHub finds a file by its path in the repository, and has no working copy. */
export function checkAnnotations(cwd: string, checked: Checked): string {
  const data = (text: string) => text.replace(/[%\r\n]/g, encodeURIComponent);
  const property = (text: string) => harmless(text.replace(/[%\r\n:,]/g, encodeURIComponent));
  return lines(
    checked.plans.flatMap((plan) => {
      const { stored, root, path, problems } = plan;
      const file = stored ? committedPath(stored.view.located.name) : relative(root, path).replaceAll(sep, "/");
      return [
        ...problems.map(
          ({ line, severity, message, rule }) =>
            `::${severity} file=${property(file)},line=${line},title=${property(`bf check: ${rule}`)}::${data(harmless(message))}`,
        ),
        summaryOf(cwd, checked, plan),
      ];
    }),
  );
}

function flat(text: string): string {
  return oneLine(text, 4000);
}

function summaryOf(cwd: string, { by }: Checked, examined: Examined): string {
  const { stored, root, plan } = examined;
  const elsewhere = `${cwd}${sep}`.startsWith(root + sep) ? "" : `, against the files in ${flat(root)}`;
  const what = stored
    ? `session ${stored.view.located.name}${WHY[by] ? `, ${WHY[by]}` : ""}`
    : `${flat(fileOf(cwd, examined))}${elsewhere}`;
  const counts = (["error", "warning"] as const).map((kind) => plural(countOf([examined], kind), kind));
  const size = `${plural(plan.tasks.length, "task")}, ${plural(plan.citations.length, "citation")}`;
  return `Checked ${what} (${size}): ${counts.join(", ")}.`;
}
