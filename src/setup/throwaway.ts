import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { stdoutOrThrow } from "../git/repo.ts";
import { runGit } from "../git/run.ts";

export interface Throwaway {
  dir: string;
  env: NodeJS.ProcessEnv;
  git(...args: string[]): Promise<string>;
}

/** A repository in the temporary folder, with one commit. None of the user's git or bf settings reach its `env`. */
export async function throwawayRepo(
  userEnv: NodeJS.ProcessEnv,
  { purpose, files, subject }: { purpose: string; files: Record<string, string>; subject: string },
): Promise<Throwaway> {
  const dir = realpathSync(mkdtempSync(join(userEnv.TMPDIR || tmpdir(), `bf-${purpose}-`)));
  const env = {
    ...Object.fromEntries(Object.entries(userEnv).filter(([key]) => !key.startsWith("GIT_"))),
    XDG_CONFIG_HOME: join(dir, ".git", "no-config"),
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: "1",
  };
  const git = async (...args: string[]) => stdoutOrThrow(args, await runGit({ cwd: dir, env }, args));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  await git("init", "--quiet", "--initial-branch=main");
  await git("config", "user.name", `Botference ${purpose}`);
  await git("config", "user.email", `${purpose}@example.invalid`);
  await git("add", ".");
  await git("commit", "--quiet", `--message=${subject}`);
  return { dir, env, git };
}
