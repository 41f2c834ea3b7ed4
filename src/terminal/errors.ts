import { type BfError, EXIT } from "../base/errors.ts";
import { escapeControls } from "../base/text.ts";
import type { Screen } from "./screen.ts";

/** The one place where errors are printed. Returns the exit code. */
export function reportError(
  screen: Screen,
  { message, hint, exit }: Pick<BfError, "message" | "hint" | "exit">,
): number {
  const { noteChalk: chalk } = screen;
  screen.note(
    exit === EXIT.interrupted ? escapeControls(message) : `${chalk.red.bold("error:")} ${escapeControls(message)}`,
  );
  if (hint) screen.note(`${chalk.dim("hint:")} ${escapeControls(hint)}`);
  return exit;
}

export function reportWarning(screen: Screen, text: string): void {
  screen.note(`${screen.noteChalk.yellow("warning:")} ${escapeControls(text)}`);
}
