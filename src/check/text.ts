// What `bf check` found: for a person, and for GitHub's annotations.

import { escapeControls, oneLine, plural } from "../base/text.ts";
import { fold } from "../terminal/fold.ts";
import { lines } from "../terminal/format.ts";
import { type Screen, terminalWidth } from "../terminal/screen.ts";
import type { check } from "./check.ts";

type CheckResult = Awaited<ReturnType<typeof check>>;

/** Ends "Checked session export, …", where the user did not name the session. */
const WHY_CHOSEN: Partial<Record<CheckResult["json"]["chosenBy"], string>> = {
  current: "the current one",
  changed: "which this checkout changes",
  all: "which this checkout holds",
};

export function checkText(screen: Screen, checked: CheckResult): string {
  const { chalk } = screen;
  const colours = { error: chalk.red.bold, warning: chalk.yellow, notice: chalk.dim };
  const text = lines(
    checked.plans.flatMap((plan) => [
      ...plan.problems.map(
        ({ line, severity, message, rule }) =>
          `${flat(plan.file)}:${line}: ${colours[severity](`${severity}:`)} ${flat(message)} ${chalk.dim(`[${rule}]`)}`,
      ),
      summaryLine(checked, plan),
    ]),
  );
  return fold(text, terminalWidth(screen), "  ");
}

/** A line that GitHub Actions turns into an annotation on a pull request. */
export function annotation(severity: string, place: { file: string; line: number; title: string }, message: string) {
  const data = (text: string) => text.replace(/[%\r\n]/g, encodeURIComponent);
  const property = (text: string) => escapeControls(text.replace(/[%\r\n:,]/g, encodeURIComponent));
  return `::${severity} file=${property(place.file)},line=${place.line},title=${property(place.title)}::${data(escapeControls(message))}`;
}

export function checkAnnotations(checked: CheckResult): string {
  return lines(
    checked.plans.flatMap((plan) => [
      ...plan.problems.map(({ line, severity, message, rule }) =>
        annotation(severity, { file: plan.committedFile, line, title: `bf check: ${rule}` }, message),
      ),
      summaryLine(checked, plan),
    ]),
  );
}

function flat(text: string): string {
  return oneLine(text, 4000);
}

/** For example, `Checked session export (5 tasks, 3 citations): 0 errors, 1 warning.` */
function summaryLine({ json }: CheckResult, plan: CheckResult["plans"][number]): string {
  const { session, file, otherRoot, problems } = plan;
  const why = WHY_CHOSEN[json.chosenBy];
  const what =
    session === null
      ? `${flat(file)}${otherRoot ? `, against the files in ${flat(otherRoot)}` : ""}`
      : `session ${session}${why ? `, ${why}` : ""}`;
  const counts = ["error", "warning"].map((kind) =>
    plural(problems.filter(({ severity }) => severity === kind).length, kind),
  );
  const size = `${plural(plan.tasks, "task")}, ${plural(plan.citations, "citation")}`;
  return `Checked ${what} (${size}): ${counts.join(", ")}.`;
}
