import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promptHead, shortcuts, usualReply } from "../../support/council.ts";
import { startProcess } from "../../support/process.ts";
import { scratchRepo, writeFiles } from "../../support/scratch.ts";
import { realAgents } from "./agents.ts";
import { installedBin } from "./install.ts";

/**
 * The installed `bf` and the real CLIs, for a user who has trusted the repository. `outer` answers the requests of the
 * user's own chat, and `seats[name]` is a seat's queue of replies.
 */
export async function pluginUser(outer, seats = {}) {
  const isSeat = ({ lastUserText }) => promptHead(lastUserText).seat !== undefined;
  const { server, home, ...agents } = await realAgents((request) => {
    if (!isSeat(request)) return outer(request);
    const head = promptHead(request.lastUserText);
    return seats[head.seat]?.shift() ?? usualReply({ ...head, prompt: request.lastUserText });
  });
  const { dir, git } = scratchRepo();
  // With plugins on, Codex looks for its own marketplace. The proxy keeps that on this machine.
  const offline = { HTTPS_PROXY: server.url, NO_PROXY: "127.0.0.1" };
  const env = { ...agents.env, ...offline, PATH: `${installedBin()}${delimiter}${agents.env.PATH}` };
  const read = (file) => readFileSync(join(home, file), "utf8");
  writeFiles(home, {
    ".config/botference/config.yml": "plan_review: true\n",
    ".codex/config.toml": `${read(".codex/config.toml").replace("\nplugins = false", "")}\n[projects."${dir}"]\ntrust_level = "trusted"\n`,
    ".claude.json": JSON.stringify({
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [env.ANTHROPIC_API_KEY] },
      projects: { [dir]: { hasTrustDialogAccepted: true } },
    }),
  });
  const run = (command, ...args) => startProcess(command, args, { cwd: dir, env }).done;
  const seatRequests = () => server.requests.filter(isSeat);
  return { dir, git, home, env, read, run, seatRequests, ...shortcuts((...args) => run("bf", ...args), git) };
}
