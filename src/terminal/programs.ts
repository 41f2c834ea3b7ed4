// The user's own pager and editor, chosen as git chooses them.

import { execa, type Options } from "execa";
import { BfError } from "../base/errors.ts";
import type { Repo } from "../git/repo.ts";
import type { Screen } from "./screen.ts";

/**
 * Runs `command` in git's own shell, which on Windows is not on the PATH. Without the space after `command`, git would
 * report a missing program as a fault in the alias `bf-program`, which the user never made.
 */
function runThroughGit(screen: Screen, command: string, args: string[], options: Options) {
  const alias = ["-c", `alias.bf-program=!${command} `, "bf-program"];
  const attached = { stdout: "inherit", stderr: "inherit", extendEnv: false, reject: false } as const;
  return screen.lend(() => execa("git", [...alias, ...args], { ...attached, ...options }));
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
  const { exitCode } = await runThroughGit(screen, pager, [], { input: text, env });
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
  const { failed } = await runThroughGit(screen, editor, [path], { stdin: "inherit", cwd: repo.root, env: repo.env });
  if (failed)
    throw new BfError("editor-failed", `The editor (${editor}) failed, so nothing was committed.`, { hint: byHand });
}
