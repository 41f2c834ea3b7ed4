import { BfError, EXIT, errnoOf, messageOf } from "../base/errors.ts";
import { harmless } from "../base/text.ts";
import type { Damage } from "../transcript/codec.ts";
import type { Screen } from "./screen.ts";

const DISK_HINTS: Record<string, string> = {
  ENOSPC: "Make room on the disk",
  EDQUOT: "Make room on the disk",
  EROFS: "Make the folder writable",
  EACCES: "Check that file's permissions",
  EPERM: "Check that file's permissions",
};

export function asBfError(error: unknown): BfError {
  if (error instanceof BfError) return error;
  const remedy = DISK_HINTS[errnoOf(error) ?? ""];
  const safe = "Committed turns are safe, and `bf continue` picks up any finished reply.";
  if (remedy) return new BfError("disk", messageOf(error), { hint: `${remedy}, then try again. ${safe}` });
  const detail = error instanceof Error ? (error.stack ?? error.message) : String(error);
  return new BfError("internal", `bf hit a fault of its own: ${detail}`, { hint: `Please report it. ${safe}` });
}

/** The one place where errors are printed. Returns the exit code. */
export function reportError(
  screen: Screen,
  { message, hint, exit }: Pick<BfError, "message" | "hint" | "exit">,
): number {
  const { noteChalk: chalk } = screen;
  screen.note(exit === EXIT.interrupted ? harmless(message) : `${chalk.red.bold("error:")} ${harmless(message)}`);
  if (hint) screen.note(`${chalk.dim("hint:")} ${harmless(hint)}`);
  return exit;
}

export function noteDamage(screen: Screen, damaged: readonly Damage[]): void {
  for (const { path, problem } of damaged) {
    screen.note(
      `${screen.noteChalk.yellow("warning:")} ${harmless(`Skipped ${path}: ${problem}. Restore it with git.`)}`,
    );
  }
}
