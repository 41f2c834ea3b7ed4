// The arguments that depend on the user's Codex settings and on the seat's view, and the checks that go before a turn.

import { join } from "node:path";
import { type Access, type HistoryServer, type Notice, SEAT_VARIABLE } from "../agent.ts";
import { ownFolder } from "../environment.ts";
import { TurnFailure } from "../failures.ts";
import { type Json, object } from "../json.ts";
import type { Launch } from "../process.ts";
import type { SeatView } from "../view.ts";
import { type CodexConfig, configUnknown, fingerprint, readCodexConfig, repositoryConfig, toml } from "./config.ts";
import {
  checkApprovals,
  requiredPermissions,
  seatProfileArgs,
  whySeatProfileIsRefused,
  wideProfileArgs,
} from "./permissions.ts";
import { checkSandbox, readableTools, readTrial, trialCommand, withRealPath } from "./trial.ts";

/** How long a result is trusted while the files stay the same. An administrator's settings may not be in a file. */
const MAX_AGE_MS = 60_000;
const MAX_ATTEMPTS = 3;
/** Not `bf`, which is the name of the plugin's server. */
const HISTORY_SERVER = "bf_history";

/** `git status` would say that the copy has no commits. With this as `GIT_DIR`, it fails and prints these words. */
const NO_GIT = "git is withheld, so use the git_log, git_show, git_diff and git_blame tools";

/** Features that are on by default, and that bring a tool or, for `shell_snapshot`, the exports of the user's shell. */
const UNWANTED_FEATURES = [
  "browser_use",
  "computer_use",
  "goals",
  "image_generation",
  "multi_agent",
  "shell_snapshot",
  "sleep_tool",
  "tool_suggest",
];
/** A feature that the user has turned on may bring any tool. It stays on only if it is about logging in, connecting or the sandbox. */
const NEEDED_FEATURE = /auth|identity|proxy|sandbox|landlock|mxc/;

/** The arguments that turn off what the user's settings add: servers, skills, features and variables. */
function extensionArgs(
  { effective, skills, features }: CodexConfig,
  { env }: Launch,
  history: HistoryServer | undefined,
): string[] {
  // MCP servers run outside the sandbox, and `$name` in a prompt loads a skill. Neither has a switch for all of them.
  const servers: Json = Object.fromEntries(
    Object.keys(object(effective.mcp_servers)).map((name) => [name, { enabled: false }]),
  );
  if (history) {
    const { command, args, tools } = history;
    // The server finds the user's settings by variables such as CLAUDE_CONFIG_DIR, which Codex would not pass on.
    const env_vars = Object.keys(env).filter((name) => env[name] !== undefined);
    servers[HISTORY_SERVER] = { command, args, env_vars, enabled: true, enabled_tools: tools, required: true };
  }
  const unwanted = features.filter(({ name, enabled, byDefault }) =>
    byDefault ? UNWANTED_FEATURES.includes(name) : enabled && !NEEDED_FEATURE.test(name),
  );
  // `set` is added to a command's environment whatever `inherit` says, and a key cannot be taken out of it.
  const set = Object.keys(object(object(effective.shell_environment_policy).set)).filter((name) => name !== "PATH");
  const variables = { ...Object.fromEntries(set.map((name) => [name, ""])), [SEAT_VARIABLE]: "1", GIT_DIR: NO_GIT };
  return [
    ...(Object.keys(servers).length > 0 ? [`--config=mcp_servers=${toml(servers)}`] : []),
    ...(skills.length > 0 ? [`--config=skills.config=${toml(skills.map((name) => ({ name, enabled: false })))}`] : []),
    ...unwanted.map(({ name }) => `--disable=${name}`),
    `--config=shell_environment_policy=${toml({ inherit: "core", set: variables })}`,
  ];
}

interface Guarded {
  args: string[];
  warnings: Notice[];
  effective: CodexConfig["effective"];
}

/** Reads the settings and tries the profile. Throws rather than let a turn run that could write, read too much, or not read. */
async function examine(launch: Launch, access: Access, view: SeatView, stop: AbortSignal): Promise<Guarded> {
  const required = requiredPermissions(launch.env);
  const inView = { ...withRealPath(launch), cwd: view.root };
  async function tryProfile(profile: string[]) {
    const config = await readCodexConfig(inView, launch.cwd, profile, trialCommand(launch, view), stop);
    checkApprovals(config);
    return { profile, config, ...readTrial(config.trial) };
  }

  function guarded({ profile, config, warnings }: Awaited<ReturnType<typeof tryProfile>>): Guarded {
    return {
      args: [...profile, ...extensionArgs(config, launch, access.history)],
      warnings,
      effective: config.effective,
    };
  }

  if (access.wideView) {
    const tried = await tryProfile([]);
    // A deny under `:workspace_roots` would otherwise hold only in the copy, and leave the original open.
    const profile = [...wideProfileArgs(tried.config, required, repositoryConfig(launch)), `--add-dir=${launch.cwd}`];
    if (!tried.started) await checkSandbox(inView, stop);
    return guarded({ ...tried, profile });
  }

  const profileWith = (morePath?: string) => seatProfileArgs(launch, view, readableTools(launch, view, morePath));
  let tried = await tryProfile(profileWith());
  const refusal = whySeatProfileIsRefused(tried.config, required);
  // On Linux, Codex's own program runs in the sandbox too. Behind a wrapper script, only Codex can say where that is.
  if (!refusal && !tried.started) tried = await tryProfile(profileWith(await checkSandbox(inView, stop)));
  const fault = refusal ?? tried.fault;
  if (!fault) return guarded(tried);
  throw new TurnFailure("blocked", fault, {
    cause: "was not started, because it cannot be kept to this project here",
    remedy: `To accept that it may read any file that you can, add the line \`codex_wide_view: true\` to ${join(ownFolder(launch.env, "XDG_CONFIG_HOME", ".config"), "config.yml")}.`,
  });
}

interface Examination {
  /** All that the result depends on. */
  inputs: string;
  at: number;
  result: Promise<Guarded>;
  cancel: AbortController;
}

/** Shares one `examine` among the warm-up, the seats that start together, and the turns that soon follow. */
export class CodexGuard {
  #latest: Examination | undefined;

  async check(launch: Launch, access: Access, view: SeatView, stop: AbortSignal): Promise<Guarded> {
    const { root, folders, withheld } = view;
    const inputs = () =>
      JSON.stringify([fingerprint(launch), root, folders, withheld, access.wideView, access.history]);
    for (let attempts = 0; attempts < MAX_ATTEMPTS; attempts++) {
      stop.throwIfAborted();
      const examination = this.#examination(inputs(), (signal) => examine(launch, access, view, signal));
      const cancel = () => examination.cancel.abort();
      stop.addEventListener("abort", cancel);
      const result = await examination.result
        .catch((error) => {
          // If it was another seat's turn that cancelled it, this one tries again.
          if (stop.aborted || !examination.cancel.signal.aborted) throw error;
        })
        .finally(() => stop.removeEventListener("abort", cancel));
      if (result && examination.inputs === inputs()) return result;
    }
    throw configUnknown("they keep changing");
  }

  #examination(inputs: string, start: (stop: AbortSignal) => Promise<Guarded>): Examination {
    const latest = this.#latest;
    if (latest?.inputs === inputs && Date.now() - latest.at < MAX_AGE_MS) return latest;
    const cancel = new AbortController();
    const examination = { inputs, at: Date.now(), cancel, result: start(cancel.signal) };
    examination.result.catch(() => {
      if (this.#latest === examination) this.#latest = undefined;
    });
    this.#latest = examination;
    return examination;
  }
}
