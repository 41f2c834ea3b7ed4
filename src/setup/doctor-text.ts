import { escapeControls } from "../base/text.ts";
import { nextLine } from "../council/display/next.ts";
import { fold } from "../terminal/fold.ts";
import { lines } from "../terminal/format.ts";
import { type Screen, terminalWidth } from "../terminal/screen.ts";
import type { DoctorCheck } from "./doctor.ts";

export function doctorText(screen: Screen, checks: DoctorCheck[]): string {
  const { chalk } = screen;
  const marks = { ok: chalk.green("ok     "), warning: chalk.yellow("warning"), error: chalk.red("error  ") };
  const width = Math.max(...checks.map(({ name }) => name.length));
  const text = lines(
    checks.flatMap(({ name, state, detail, hint }) => [
      `${marks[state]}  ${name.padEnd(width)}  ${escapeControls(detail)}`,
      ...(hint ? [`${" ".repeat(width + 11)}${chalk.dim(escapeControls(hint))}`] : []),
    ]),
  );
  return fold(text, terminalWidth(screen));
}

export function doctorHint(): string {
  return `\nNo errors. ${nextLine({})}`;
}
