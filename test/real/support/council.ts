import { join } from "node:path";
import { promptHead, shortcuts, usualReply } from "../../support/council.ts";
import { startProcess } from "../../support/process.ts";
import { scratchRepo } from "../../support/scratch.ts";
import { realAgents } from "./agents.ts";
import { installedBin } from "./install.ts";

/**
 * The installed `bf` and the real CLIs in a fresh repository. `script[agent]` is a queue of the model's answers, one a
 * request; when it is empty, the model gives the usual reply for the task.
 */
export async function realCouncil(script, { codexConfig, installed = join(installedBin(), "bf"), ...options } = {}) {
  const { server, home, env } = await realAgents(
    ({ agent, lastUserText: prompt }) => {
      const next = script[agent]?.shift() ?? usualReply;
      return typeof next === "function" ? next({ ...promptHead(prompt), prompt }) : next;
    },
    { codexConfig },
  );
  const repo = scratchRepo(options);
  const start = (...args) => startProcess(installed, args, { cwd: repo.dir, env });
  const bf = (...args) => start(...args).done;
  const requests = () => server.requests.filter(({ agent }) => agent);
  return { ...repo, ...shortcuts(bf, repo.git), start, env, home, script, requests };
}
