// How typed lines look: while they are written, while they wait, and once they are sent or given up.
import type { ChalkInstance } from "chalk";
import { oneLine, plural } from "../base/text.ts";
import { plainLines } from "../terminal/markdown/stream.ts";
import type { Screen } from "../terminal/screen.ts";
import { truncate } from "../terminal/wrap.ts";
import type { Console } from "./console.ts";
import type { Editor } from "./editor.ts";
import type { TypedLine } from "./slash.ts";

const MAX_INPUT_ROWS = 8;
const MAX_ECHO_ROWS = 12;
const MAX_QUEUE_ROWS = 3;
const PLACEHOLDER = "Type a message, / for commands, or @ for seats and files";

/** Draws the cursor in reverse video even under NO_COLOR, because the real cursor is hidden. */
export const cursorMark = (text: string) => `\x1b[7m${text}\x1b[27m`;

export function inputRows(chalk: ChalkInstance, editor: Editor, width: number, height: number): string[] {
  if (editor.text === "")
    return [`${chalk.bold("›")} ${cursorMark(" ")}${chalk.dim(truncate(PLACEHOLDER, width - 3))}`];
  const most = Math.max(1, Math.min(MAX_INPUT_ROWS, height - 1));
  const { rows, hidden } = editor.rows(Math.max(4, width - 2), most, cursorMark);
  const size = () => `${plural(editor.text.split("\n").length, "line")}, ${plural(editor.text.length, "character")}`;
  return [
    ...rows.map((row, index) => `${index === 0 ? chalk.bold("›") : " "} ${row}`),
    ...(hidden ? [chalk.dim(truncate(`  (${size()})`, width))] : []),
  ];
}

export function queueRows(chalk: ChalkInstance, queue: readonly TypedLine[], width: number): string[] {
  const rows = queue
    .slice(0, MAX_QUEUE_ROWS)
    .map(({ line, traits }) => `${traits.message ? "after this turn" : "queued"}: ${oneLine(line)}`);
  if (queue.length > rows.length) rows.push(`and ${queue.length - rows.length} more`);
  return rows.map((row) => chalk.dim(truncate(`  ${row}`, width)));
}

/** Leaves the line in the scrollback. A long one is cut short: the log has all of it. */
export function printSent(screen: Console, line: string): void {
  const { bold, dim } = screen.chalk;
  const width = Math.max(4, screen.width() - 3);
  const text = line.trim();
  const rows = plainLines(text.slice(0, width * (MAX_ECHO_ROWS + 1)).toWellFormed(), width);
  const shown = rows.slice(0, MAX_ECHO_ROWS).map((row, index) => bold(`${index === 0 ? "›" : " "} ${row}`));
  if (rows.length > shown.length) shown.push(dim(`  … ${plural(text.split("\n").length, "line")} in all`));
  screen.space();
  screen.out(`${shown.join("\n")}\n\n`);
}

/** Prints each line whole and unwrapped, so that it can be copied. `Editor` has escaped its control characters. */
export function printUnsent(screen: Screen, lines: readonly string[]): void {
  for (const line of lines) if (line.trim() !== "") screen.out(`${screen.chalk.yellow("Not sent:")} ${line}\n`);
}
