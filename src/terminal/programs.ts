// The user's own pager and editor, chosen as git chooses them.
import { execa } from "execa";
import { BfError } from "../base/errors.ts";
import type { Botference } from "../index.ts";
import type { Screen } from "./screen.ts";

/**
 * The arguments with which git runs a command line in its own shell, which on Windows is not on the PATH. Without the
 * space after it, git would report a missing program as a fault in this alias, which the user has never heard of.
 */
function throughGit(command: string, ...args: string[]): string[] {
  return ["-c", `alias.bf-program=!${command} `, "bf-program", ...args];
}

/** How the shell, or git, says that it could not start a program. */
const NOT_STARTED = [126, 127, 128];

export async function showInPager(screen: Screen, bf: Botference, text: string): Promise<void> {
  const { command: pager, env: gitEnv } = await bf.program("GIT_PAGER");
  if (!pager || pager === "cat") return screen.out(text);
  const env = { LESS: "FRX", LV: "-c", ...gitEnv };
  const { exitCode } = await screen.lend(() =>
    execa("git", throughGit(pager), {
      input: text,
      stdout: "inherit",
      stderr: "inherit",
      env,
      extendEnv: false,
      reject: false,
    }),
  );
  if (NOT_STARTED.includes(exitCode ?? 0)) screen.out(text);
}

/** `byHand` says what to do if that fails. */
export async function openEditor(
  screen: Screen,
  bf: Botference,
  path: string,
  byHand = `Edit ${path} in any editor; the next bf command that writes commits it.`,
): Promise<void> {
  const { command: editor, cwd, env } = await bf.program("GIT_EDITOR");
  if (!editor) throw new BfError("no-editor", "git knows of no editor.", { hint: `Set EDITOR. ${byHand}` });
  // Git's word for "leave the file as it is".
  if (editor === ":") return;
  const { failed } = await screen.lend(() =>
    execa("git", throughGit(editor, path), {
      stdio: "inherit",
      cwd,
      env,
      extendEnv: false,
      reject: false,
    }),
  );
  if (failed)
    throw new BfError("editor-failed", `The editor (${editor}) failed, so nothing was committed.`, { hint: byHand });
}
