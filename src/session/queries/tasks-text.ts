// Tasks and their states, in the same words for every command.

import { escapeControls, listOf, oneLine, plural } from "../../base/text.ts";
import type { TaskState } from "../../plan/progress.ts";
import type { Proof } from "../../plan/work.ts";
import type { Screen } from "../../terminal/screen.ts";
import { endOf, joined } from "../../transcript/describe.ts";
import type { TaskJson, TasksSummary } from "./tasks.ts";

const COLOURS = {
  verified: "green",
  passing: "cyan",
  changed: "yellow",
  reviewed: "cyan",
  ticked: "yellow",
  failed: "red",
  stale: "yellow",
  todo: "reset",
  waiting: "dim",
} as const satisfies Record<TaskState, string>;

/** Why a pass proves nothing. Each follows "Not proven: ". */
const NOT_PROVEN: Record<Exclude<Proof, "proven">, string> = {
  "passes-without": "it passes without the work too",
  "no-work": "no code of this task's has changed since the plan or the previous proof",
  "unclear-work": "it fails without the changes, but they may be other work, and no seat has found this task in them",
  "no-test": "it ran no test",
  "not-tried": "it has not been tried without the work",
  "fails-in-copy": "it could not be tried, since it fails in a copy of the working tree even with the work",
  "absolute-path": "it could not be tried in a copy, since it names this checkout by an absolute path",
  "too-large": "it could not be tried, since the working tree is too large to copy (over 200,000 files or 2 GB)",
  "no-copy": "it could not be tried, since the working tree could not be copied",
};

/** Of the failure that made a proof. It is no error, so it gets less room than one. `--json` has more. */
const PROOF_LINES = 5;

/** How many tasks are in each state, as in `1 verified, 1 failed (T2), 3 todo`. */
export function stateCounts({ states }: TasksSummary): string {
  const counts = Object.keys(COLOURS).flatMap((counted) => {
    const ids = states.filter(({ state }) => state === counted).map(({ id }) => id);
    const named = counted === "failed" || counted === "stale" ? ` (${oneLine(ids.join(", "), 80)})` : "";
    return ids.length > 0 ? `${ids.length} ${counted}${named}` : [];
  });
  return counts.join(", ") || "none";
}

/** Whether anything has been ticked or checked yet. */
export function hasBuildingBegun({ states }: TasksSummary): boolean {
  return states.some(({ state }) => state !== "todo" && state !== "waiting");
}

/** With `tails`, a failure is followed by the end of its output. So is the one that proved a task in `provenNow`. */
export function taskLines(
  { chalk }: Screen,
  tasks: TaskJson[],
  { tails = false, provenNow = [] as string[] } = {},
): string[] {
  const width = Math.max(0, ...tasks.map(({ id }) => id.length));
  const indent = " ".repeat(width + 2);
  return tasks.flatMap((task) => [
    `${escapeControls(task.id).padEnd(width)}  ${chalk[COLOURS[task.state]](task.state.padEnd(8))}  ${oneLine(task.title, 200)}`,
    ...reasonsForState(task, tails, provenNow.includes(task.id)).map((line) => indent + chalk.dim(line)),
  ]);
}

/** The lines under a task that say why it has its state: the results of its commands, a seat's verdict, "Waits for T1." */
function reasonsForState(
  { state, evidence, review, waitsFor }: TaskJson,
  tails: boolean,
  isNewProof: boolean,
): string[] {
  if (state === "stale") return ["It, or a task that it depends on, has changed since it was checked."];
  const run = evidence?.stale ? undefined : evidence;
  if (run?.proof && run.code === "gone") return ["It passed once, but that work is not in this working tree."];
  const where = run && ` at ${run.commit?.slice(0, 7) ?? "no commit"}${run.dirty ? " with uncommitted changes" : ""}`;
  const tailLines = (tail: string | null) =>
    tails && tail ? escapeControls(tail).replace(/^/gm, "│ ").split("\n") : [];
  const reasons = (run?.commands ?? []).flatMap((result) => [
    `\`${oneLine(result.command, 120)}\` ${endingOfRun(result)}${where}`,
    ...tailLines(result.tail),
  ]);
  if (run?.proof) reasons.push(proofLine(run.proof));
  const expected = tailLines(run?.proof?.tail?.replace(/\n\s*\n/g, "\n") ?? null).slice(-PROOF_LINES);
  if (isNewProof && expected.length > 0) reasons.push("That failure was expected. It ended with:", ...expected);
  if (state === "todo" && run?.proof) reasons.push("Tick it if it is built.");
  if (state === "changed") reasons.push("Its files have changed since.");
  if (review && !review.stale) {
    const said = joined(`${review.verdict}${review.where ? ` (${review.where})` : ""}`, review.why ?? undefined);
    reasons.push(oneLine(`@${review.by}${run ? "'s opinion" : ""}: ${said}`, 600));
  }
  if (state === "waiting") reasons.push(oneLine(`Waits for ${listOf(waitsFor)}.`));
  return reasons;
}

/** For example, `Proven together with T2: it fails without their work.` */
export function proofLine({ result, together }: { result: Proof; together: string[] }): string {
  if (result !== "proven") return `Not proven: ${NOT_PROVEN[result]}.`;
  if (together.length === 0) return "Proven: it fails without the work.";
  return `Proven together with ${oneLine(listOf(together))}: it fails without their work.`;
}

/** How a command ended, fit for one line of a terminal: whether it passed, failed or timed out. */
export function endingOfRun(run: Parameters<typeof endOf>[0]): string {
  return oneLine(endOf(run));
}

/** For example, `5 tasks in export: 2 verified, 3 todo.` */
export function totalLine(summary: TasksSummary): string {
  const { states, session, note } = summary;
  if (states.length === 0) return note ?? `The plan of ${session} lists no tasks.`;
  return `${plural(states.length, "task")} in ${session}: ${stateCounts(summary)}.${note ? ` ${note}` : ""}`;
}

/** The warning for the result of `unapprovedTaskIds`. */
export function unapprovedLine(ids: string[]): string {
  return `The text of ${oneLine(listOf(ids))} is not the one that was approved. Read it before you trust a result.`;
}
