// The user's own pager and editor, chosen as git chooses them.
import { BfError } from "../base/errors.ts";
import type { Repo } from "../store/repo.ts";
import type { Screen } from "./screen.ts";

export async function page(screen: Screen, repo: Repo, text: string): Promise<void> {
  const pager = screen.rich ? await repo.lookUp(["var", "GIT_PAGER"]) : undefined;
  if (!pager || pager === "cat") return screen.out(text);
  const { execa } = await import("execa");
  const env = { LESS: "FRX", LV: "-c", ...repo.env };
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

export async function openEditor(screen: Screen, repo: Repo, path: string): Promise<void> {
  const byHand = `Edit ${path} in any editor; the next bf command that writes commits it.`;
  const editor = await repo.query(["var", "GIT_EDITOR"]).catch(() => "");
  if (editor === "") throw new BfError("no-editor", "git knows of no editor.", { hint: `Set EDITOR. Or: ${byHand}` });
  const { execa } = await import("execa");
  const { failed } = await screen.lend(() =>
    execa("sh", ["-c", `${editor} "$@"`, "editor", path], {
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
