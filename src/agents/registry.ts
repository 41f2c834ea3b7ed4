import { tmpdir } from "node:os";
import { attempt } from "../base/errors.ts";
import type { Access, Agent, Health, Preflight } from "./agent.ts";
import { claude } from "./claude/claude.ts";
import { codex } from "./codex/codex.ts";
import { childEnvironment, findExecutable } from "./environment.ts";
import { asFailure, describeFailure } from "./failures.ts";
import { gemini } from "./gemini/gemini.ts";
import { AGENT_NAMES, type AgentName } from "./names.ts";
import { opencode } from "./opencode/opencode.ts";
import { type Launch, query } from "./process.ts";
import { runTurn } from "./run-turn.ts";
import type { Vendor } from "./vendor.ts";

/** Makes each agent's adapter. They are made afresh for each command, since one may remember what it has looked up. */
const VENDORS: Record<AgentName, () => Vendor> = {
  claude,
  codex,
  gemini: () => gemini,
  opencode: () => opencode,
};

/** `executables` gives an agent's command, as an absolute path or a name on PATH, where that is not its own name. */
export function nativeAgents(options: {
  env: NodeJS.ProcessEnv;
  executables: Record<string, string>;
}): Map<string, Agent> {
  const env = childEnvironment(options.env);
  return new Map(
    AGENT_NAMES.map((name) => [name, nativeAgent(VENDORS[name](), options.executables[name] ?? name, env)]),
  );
}

function nativeAgent(vendor: Vendor, command: string, env: NodeJS.ProcessEnv): Agent {
  const launchIn = (cwd: string): Launch | undefined => {
    const path = findExecutable(command, env);
    return path === undefined ? undefined : { path, env, cwd };
  };
  return {
    name: vendor.name,
    title: vendor.title,
    installHint: vendor.installHint,
    cannot: vendor.cannot,
    installed: () => findExecutable(command, env) !== undefined,
    warmUp(cwd, stop) {
      const launch = launchIn(cwd);
      if (launch) vendor.warmUp?.(launch, stop);
    },
    preflight: (access) => preflight(vendor, launchIn(access.cwd), access),
    async unreadable(cwd, files, signal) {
      const launch = launchIn(cwd);
      return launch ? vendor.unreadable(launch, files, signal).catch(() => ["**"]) : ["**"];
    },
    run: (turn) => runTurn(vendor, launchIn(turn.cwd), turn),
    // Outside the repository, so that none of its settings are read.
    inspect: () => inspect(vendor, launchIn(env.HOME || tmpdir())),
    listChats: async (cwd, limit) => vendor.listChats?.(env, cwd, limit) ?? [],
  };
}

function preflight(vendor: Vendor, launch: Launch | undefined, access: Access): Preflight {
  // Settings that cannot be read are reported as the obstacle.
  const survey = launch && attempt(() => vendor.survey(launch, access));
  async function obstacle() {
    try {
      if (launch) await vendor.check(launch, access, new AbortController().signal);
      return undefined;
    } catch (error) {
      return describeFailure(vendor, asFailure(error));
    }
  }
  return { notices: [], ...survey, obstacle };
}

async function inspect(vendor: Vendor, launch: Launch | undefined): Promise<Health> {
  const { title, loginHint, installHint, measuredVersion } = vendor;
  if (!launch) return { login: "unknown", loginHint };
  const [{ stdout }, login] = await Promise.all([query(launch, ["--version"]), vendor.login(launch)]);
  const version = /\d+\.\d+\.\d+/.exec(stdout.slice(0, 200))?.[0];
  const health: Health = { path: launch.path, version, ...login, loginHint };
  if (version && version.localeCompare(measuredVersion, "en", { numeric: true }) < 0) {
    health.versionWarning = `bf is tested with ${title} ${measuredVersion}. Update it with \`${installHint}\`.`;
  }
  return health;
}
