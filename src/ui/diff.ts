import { Chalk } from "chalk";
import { structuredPatch } from "diff";
import { harmless, oneLine } from "../base/text.ts";
import type { PlanVersion } from "../session/versions.ts";
import { PLAN_FILE } from "../transcript/entry.ts";
import { lines } from "./format.ts";

/** A unified diff. Empty when the texts are the same. */
export function diffText(from: PlanVersion, to: PlanVersion, chalk = new Chalk({ level: 0 })): string {
  const { hunks } = structuredPatch("", "", from.text, to.text, "", "", { context: 3 });
  if (hunks.length === 0) return "";
  const header = (mark: string, side: string, { number, about }: PlanVersion) =>
    chalk.bold(`${mark} ${side}/${PLAN_FILE}\tversion ${number} (${oneLine(about)})`);
  const range = (start: number, count: number) => `${count === 0 ? start - 1 : start},${count}`;
  const paint = (line: string) => (line[0] === "+" ? chalk.green(line) : line[0] === "-" ? chalk.red(line) : line);
  return lines([
    header("---", "a", from),
    header("+++", "b", to),
    ...hunks.flatMap((hunk) => [
      chalk.cyan(`@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`),
      ...hunk.lines.map((line) => paint(harmless(line))),
    ]),
  ]);
}
