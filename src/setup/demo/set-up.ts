import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Agent } from "../../agents/agent.ts";
import { scriptedAgent } from "../../agents/scripted.ts";
import { outputOf } from "../../store/repo.ts";
import { runGit } from "../../store/run.ts";
import { FILES, REPLIES } from "./script.ts";

export interface Demo {
  dir: string;
  env: NodeJS.ProcessEnv;
  agents: Map<string, Agent>;
  git(...args: string[]): Promise<string>;
}

/** A throwaway repository and scripted seats. None of the user's git or bf settings reach it. */
export async function setUpDemo(userEnv: NodeJS.ProcessEnv, paceMs: number): Promise<Demo> {
  const dir = realpathSync(mkdtempSync(join(userEnv.TMPDIR || tmpdir(), "bf-demo-")));
  const env = {
    ...Object.fromEntries(Object.entries(userEnv).filter(([key]) => !key.startsWith("GIT_"))),
    XDG_CONFIG_HOME: join(dir, ".git", "no-config"),
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: "1",
  };
  const git = async (...args: string[]) => outputOf(args, await runGit({ cwd: dir, env }, args));
  for (const [path, text] of Object.entries(FILES)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  await git("init", "--quiet", "--initial-branch=main");
  await git("config", "user.name", "Botference demo");
  await git("config", "user.email", "demo@example.invalid");
  await git("add", ".");
  await git("commit", "--quiet", "--message=Export orders");
  const agents = new Map(
    Object.entries(REPLIES).map(([name, replies]) => [name, scriptedAgent(name, replies, paceMs)]),
  );
  return { dir, env, agents, git };
}
