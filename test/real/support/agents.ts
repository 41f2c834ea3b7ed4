import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { AGENT_NAMES } from "../../../src/agents/names.ts";
import { agentHome, type ModelScript, startModelServer } from "../../support/model-server.ts";

export const BIN = fileURLToPath(new URL("../node_modules/.bin", import.meta.url));
const OLDEST_BIN = fileURLToPath(new URL("../oldest/node_modules/.bin", import.meta.url));
const SCRATCH = fileURLToPath(new URL("../../../.scratch", import.meta.url));

/** Without ripgrep, opencode would download it. Codex brings one. */
function ripgrepFolder() {
  const vendor = join(BIN, `../@openai/codex-linux-${process.arch}/vendor`);
  return join(vendor, readdirSync(vendor)[0], "codex-path");
}

/**
 * The pinned CLIs with a scripted model, for the running test. `env` is a whole environment: a scratch
 * HOME with a git identity, a made-up key, and a PATH that starts with them. `oldest` takes the oldest supported
 * versions. BF_TEST_OLDEST=1 does that for every test.
 */
export async function realAgents(script: ModelScript, options = {}) {
  const { retries = 0, codexConfig = "", within = SCRATCH, oldest = Boolean(process.env.BF_TEST_OLDEST) } = options;
  const bin = oldest ? OLDEST_BIN : BIN;
  for (const path of AGENT_NAMES.map((name) => join(bin, name))) {
    // Otherwise PATH would lead on to whichever copy this machine has.
    if (!existsSync(path)) throw new Error(`${path} is missing. Run: bash test/real/install-tools.sh`);
  }
  mkdirSync(within, { recursive: true });
  const home = realpathSync(mkdtempSync(join(within, "home-")));
  const server = await startModelServer(script);
  onTestFinished(async () => {
    await server.close();
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });
  const env = agentHome({ url: server.url, home, retries, codexConfig });
  return { server, home, env: { ...env, PATH: [bin, env.PATH, ripgrepFolder()].join(delimiter) } };
}
