import type { ChalkInstance } from "chalk";
import { harmless } from "../base/text.ts";
import type { Check } from "../council/doctor.ts";
import { lines } from "./format.ts";

export function doctorText(chalk: ChalkInstance, checks: Check[]): string {
  const marks = { ok: chalk.green("ok     "), warning: chalk.yellow("warning"), error: chalk.red("error  ") };
  const width = Math.max(...checks.map(({ name }) => name.length));
  return lines(
    checks.flatMap(({ name, state, detail, hint }) => [
      `${marks[state]}  ${name.padEnd(width)}  ${harmless(detail)}`,
      ...(hint ? [`${" ".repeat(width + 11)}${chalk.dim(harmless(hint))}`] : []),
    ]),
  );
}
