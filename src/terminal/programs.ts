// The user's own pager and editor, chosen as git chooses them.

import { execa } from "execa";
import { BfError } from "../base/errors.ts";
import type { Repo } from "../git/repo.ts";
import type { Screen } from "./screen.ts";

/**
 * The arguments that make git run `command` in git's own shell, which on Windows is not on the PATH. Without the space
 * after `command`, git would report a missing program as a fault in the alias `bf-program`, which the user never made.
 */
function throughGit(command: string, ...args: string[]): string[] {
  return ["-c", `alias.bf-program=!${command} `, "bf-program", ...args];
}

/** The command line that git would run, such as `less`. Empty if it knows of none. */
function programOf(repo: Repo, variable: "GIT_PAGER" | "GIT_EDITOR"): Promise<string> {
  return repo.query(["var", variable]).catch(() => "");
}

/** How the shell, or git, says that it could not start a program. */
const NOT_STARTED = [126, 127, 128];

export async function showInPager(screen: Screen, repo: Repo, text: string): Promise<void> {
  const pager = await programOf(repo, "GIT_PAGER");
  if (!pager || pager === "cat") return screen.out(text);
  const env = { LESS: "FRX", LV: "-c", ...repo.env };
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

/** Opens `path` and waits for the editor to close. `byHand` is the hint if there is no editor, or it fails. */
export async function openEditor(
  screen: Screen,
  repo: Repo,
  path: string,
  byHand = `Edit ${path} in any editor; the next bf command that writes commits it.`,
): Promise<void> {
  const editor = await programOf(repo, "GIT_EDITOR");
  if (!editor) throw new BfError("no-editor", "git knows of no editor.", { hint: `Set EDITOR. ${byHand}` });
  // To git, an editor of `:` means that the file is accepted as it is.
  if (editor === ":") return;
  const { failed } = await screen.lend(() =>
    execa("git", throughGit(editor, path), {
      stdio: "inherit",
      cwd: repo.root,
      env: repo.env,
      extendEnv: false,
      reject: false,
    }),
  );
  if (failed)
    throw new BfError("editor-failed", `The editor (${editor}) failed, so nothing was committed.`, { hint: byHand });
}
