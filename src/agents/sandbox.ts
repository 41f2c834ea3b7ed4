// Run by an agent's shell tool, bf may be inside that agent's sandbox. What then fails looks like a fault of the disk or
// the network.
import { BfError } from "../base/errors.ts";
import type { Agent, FailureKind } from "./agent.ts";

interface Sandbox {
  message: string;
  wayOut: string;
}

const OUTSIDE = "Use the plugin's tools, which run outside it (`bf plugin install`), or a terminal of your own.";

const CLAUDE: Sandbox = {
  message:
    "bf is running inside Claude Code's sandbox, which keeps the seats from their providers and their own files.",
  wayOut: `${OUTSIDE} Or add "bf *" to sandbox.excludedCommands in Claude's settings, and run bf with no pipe or heredoc.`,
};
const CODEX: Sandbox = {
  message: "bf is running inside Codex's sandbox, which shuts off the network or makes .git read-only.",
  wayOut: `${OUTSIDE} Or have Codex ask to run bf with escalated permissions, with no pipe, heredoc or variable.`,
};

/** The codes of the errors that a sandbox causes. */
const SYMPTOMS = /^(read-only|disk|local-state|remote-unreachable|forge-down)$/;

/** The kinds of failed turn that a sandbox causes. */
const SEAT_SYMPTOMS: FailureKind[] = ["network", "server", "crash", "timeout", "not-logged-in", "blocked"];

/** The outer agent's sandbox that bf is running in, going by the variables that it sets. */
export function sandboxOf(env: NodeJS.ProcessEnv): Sandbox | undefined {
  if (env.SANDBOX_RUNTIME) return CLAUDE;
  return env.CODEX_SANDBOX_NETWORK_DISABLED || env.CODEX_SANDBOX ? CODEX : undefined;
}

/** Gives an error the sandbox's hint in place of its own, if the sandbox is the likely cause. */
export function blameSandbox(error: BfError, env: NodeJS.ProcessEnv): BfError {
  // With its network on, Codex's sandbox on Linux sets no variable of its own.
  const sandbox = sandboxOf(env) ?? (env.CODEX_THREAD_ID && error.code === "read-only" ? CODEX : undefined);
  if (!sandbox || !SYMPTOMS.test(error.code)) return error;
  const hint = `${sandbox.message} ${sandbox.wayOut}`;
  return new BfError(error.code, error.message, { hint, exit: error.exit, cause: error });
}

/** The same agents, whose failures name the sandbox if there is one. */
export function blamingSandbox(agents: ReadonlyMap<string, Agent>, env: NodeJS.ProcessEnv): ReadonlyMap<string, Agent> {
  const sandbox = sandboxOf(env);
  if (!sandbox) return agents;
  const blaming = (agent: Agent): Agent => ({
    ...agent,
    async run(turn) {
      const result = await agent.run(turn);
      if (result.ok || !SEAT_SYMPTOMS.includes(result.failure.kind)) return result;
      return { ...result, failure: { ...result.failure, remedy: `${sandbox.message} ${sandbox.wayOut}` } };
    },
  });
  return new Map([...agents].map(([name, agent]) => [name, blaming(agent)]));
}
