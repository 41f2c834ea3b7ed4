// What has to be found out before Codex can be started safely.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { attempt } from "../../base/errors.ts";
import { failureFromStderr, TurnFailure } from "../failures.ts";
import { type Json, object } from "../json.ts";
import { type Launch, query } from "../process.ts";
import { type CodexConfig, configUnknown, fingerprint, NO_OP, readCodexConfig, systemFolder, toml } from "./config.ts";
import { deniedGlobs, permissionArgs } from "./permissions.ts";

/** How long an answer is trusted while the files stay the same. An administrator's settings may not be in a file. */
const MAX_AGE_MS = 60_000;
const MAX_LOOKS = 3;

/** Where the sandbox cannot start, every command fails and no event says so: the seat would review without reading. */
async function checkSandbox(launch: Launch, stop: AbortSignal): Promise<void> {
  const { code, how, stderr } = await query(
    launch,
    ["sandbox", "--permission-profile=:read-only", "--", ...NO_OP],
    stop,
  );
  if (code === 0) return;
  const failure = failureFromStderr(stderr, how);
  if (failure.kind === "too-old") throw failure;
  throw new TurnFailure("blocked", failure.message || `the test ${how}`, {
    cause: "cannot take a turn, because its sandbox does not work on this machine and it could read no file",
    remedy:
      "On Linux, install bubblewrap and let it use user namespaces (Ubuntu 24.04 needs its AppArmor profile), until `codex sandbox -- true` works.",
  });
}

function requiredProfiles({ env }: Launch): Json {
  const text = attempt(() => readFileSync(join(systemFolder(env), "requirements.toml"), "utf8"));
  if (text === undefined) return {};
  return object(attempt(() => parse(text).permissions));
}

function guardArgs(launch: Launch, config: CodexConfig): string[] {
  // MCP servers run outside the sandbox, and `$name` in a prompt loads a skill. Neither has a switch for all of them.
  const servers = Object.keys(object(config.effective.mcp_servers)).map((name) => [name, { enabled: false }]);
  const skills = config.skills.map((name) => ({ name, enabled: false }));
  return [
    ...permissionArgs(config, requiredProfiles(launch)),
    ...(servers.length > 0 ? [`--config=mcp_servers=${toml(Object.fromEntries(servers))}`] : []),
    ...(skills.length > 0 ? [`--config=skills.config=${toml(skills)}`] : []),
  ];
}

export async function unreadableToCodex(launch: Launch, stop: AbortSignal): Promise<string[]> {
  return deniedGlobs(await readCodexConfig(launch, stop), requiredProfiles(launch), launch);
}

interface Look {
  fingerprint: string;
  at: number;
  args: Promise<string[]>;
  cancel: AbortController;
}

export class CodexGuard {
  #latest: Look | undefined;
  #sandboxWorks = false;

  warmUp(launch: Launch): void {
    this.#look(launch);
  }

  /** The arguments that depend on the user's settings. Throws rather than let a turn run that could write, or not read. */
  async args(launch: Launch, stop: AbortSignal): Promise<string[]> {
    for (let tries = 0; tries < MAX_LOOKS; tries++) {
      const look = this.#look(launch);
      const cancel = () => look.cancel.abort();
      stop.addEventListener("abort", cancel);
      const args = await look.args
        .catch((error) => {
          // Another seat's turn shared this look, and stopped it.
          if (stop.aborted || !look.cancel.signal.aborted) throw error;
        })
        .finally(() => stop.removeEventListener("abort", cancel));
      if (args && look.fingerprint === fingerprint(launch)) return args;
    }
    throw configUnknown("they keep changing");
  }

  #look(launch: Launch): Look {
    const now = { fingerprint: fingerprint(launch), at: Date.now() };
    const latest = this.#latest;
    if (latest?.fingerprint === now.fingerprint && now.at - latest.at < MAX_AGE_MS) return latest;
    const cancel = new AbortController();
    const look = { ...now, cancel, args: this.#examine(launch, cancel.signal) };
    look.args.catch(() => {
      if (this.#latest === look) this.#latest = undefined;
    });
    this.#latest = look;
    return look;
  }

  async #examine(launch: Launch, stop: AbortSignal): Promise<string[]> {
    const config = await readCodexConfig(launch, stop, !this.#sandboxWorks);
    const args = guardArgs(launch, config);
    if (!this.#sandboxWorks && !config.ranSandboxed) await checkSandbox(launch, stop);
    this.#sandboxWorks = true;
    return args;
  }
}
