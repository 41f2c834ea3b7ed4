// The user's own pager and editor, chosen as git chooses them.
import { execa } from "execa";
import { BfError } from "../base/errors.ts";
import type { Botference } from "../index.ts";
import type { Screen } from "./screen.ts";

export async function page(screen: Screen, bf: Botference, text: string): Promise<void> {
  const { command: pager, env: gitEnv } = await bf.program("GIT_PAGER");
  if (!pager || pager === "cat") return screen.out(text);
  const env = { LESS: "FRX", LV: "-c", ...gitEnv };
  const { exitCode } = await screen.lend(() =>
    execa("sh", ["-c", pager], {
      input: text,
      stdout: "inherit",
      stderr: "inherit",
      env,
      extendEnv: false,
      reject: false,
    }),
  );
  // The shell could not start it.
  if (exitCode === undefined || exitCode === 126 || exitCode === 127) screen.out(text);
}

export async function openEditor(screen: Screen, bf: Botference, path: string): Promise<void> {
  const byHand = `Edit ${path} in any editor; the next bf command that writes commits it.`;
  const { command: editor, cwd, env } = await bf.program("GIT_EDITOR");
  if (!editor) throw new BfError("no-editor", "git knows of no editor.", { hint: `Set EDITOR. Or: ${byHand}` });
  const { failed } = await screen.lend(() =>
    execa("sh", ["-c", `${editor} "$@"`, "editor", path], {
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
