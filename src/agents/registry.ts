// The list of agents, and the `Agent` that is made of each one's `Vendor`.
import { attempt } from "../base/errors.ts";
import type { Access, Agent, Health, Preflight, Project, Rehearsal } from "./agent.ts";
import { claude } from "./claude/claude.ts";
import { codex } from "./codex/codex.ts";
import { childEnvironment, findExecutable, homeFolder } from "./environment.ts";
import { asFailure, describeFailure, TurnFailure, tooOld } from "./failures.ts";
import { checkGateway, gatewayNotices } from "./gateway.ts";
import { gemini } from "./gemini/gemini.ts";
import type { AgentName } from "./names.ts";
import { opencode } from "./opencode/opencode.ts";
import { type Launch, query } from "./process.ts";
import { ReadableFiles } from "./readable.ts";
import { runTurn } from "./run-turn.ts";
import type { Vendor } from "./vendor.ts";
import { installCommand, packagedVersion, versionIn } from "./versions.ts";
import { describeView, type SeatView, viewOf } from "./view.ts";

/** Every agent. Each command makes its own adapters, since one may remember what it has looked up. */
const VENDORS: Record<AgentName, () => Vendor> = {
  claude: () => claude,
  codex,
  gemini: () => gemini,
  opencode: () => opencode,
};

const vendors = () => Object.values(VENDORS).map((make) => make());
const NEVER = new AbortController().signal;

/** What any seat may read of the project. The settings of every CLI count, whether or not it is seated or installed. */
export async function readableFiles(project: Project, env: NodeJS.ProcessEnv, stop = NEVER): Promise<ReadableFiles> {
  return ReadableFiles.survey(project, childEnvironment(env), vendors(), stop);
}

/**
 * Those of `paths`, from the checkout's root, that bf must leave out of what it gives a seat. If the rule cannot be
 * applied, as when a settings file does not parse, that is all of them. The seat's turn then fails, and says why.
 */
export async function withheldAmong(project: Project, env: NodeJS.ProcessEnv, paths: string[]): Promise<Set<string>> {
  return readableFiles(project, env)
    .then((readable) => readable.withheldAmong(paths))
    .catch(() => new Set(paths));
}

/** `executables` gives an agent's command, as an absolute path or a name on PATH, where that is not its own name. */
export function nativeAgents(options: {
  env: NodeJS.ProcessEnv;
  executables: Record<string, string>;
}): Map<string, Agent> {
  const { executables } = options;
  const env = childEnvironment(options.env);
  // Seats that start together share one walk through the files. A finished one is never used again.
  const underWay = new Map<string, Promise<ReadableFiles>>();
  const survey: Survey = ({ cwd, gitDir, folders }, stop) => {
    const key = JSON.stringify([cwd, gitDir, folders]);
    const walk =
      underWay.get(key) ?? readableFiles({ cwd, gitDir, folders }, env, stop).finally(() => underWay.delete(key));
    underWay.set(key, walk);
    return walk;
  };
  const agents = vendors().map((vendor) => nativeAgent(vendor, executables[vendor.name] ?? vendor.name, env, survey));
  return new Map(agents.map((agent) => [agent.name, agent]));
}

type Survey = (project: Project, stop: AbortSignal) => Promise<ReadableFiles>;

function nativeAgent(vendor: Vendor, command: string, env: NodeJS.ProcessEnv, survey: Survey): Agent {
  function launchIn(cwd: string): Launch | undefined {
    const path = findExecutable(command, env);
    return path === undefined ? undefined : { path, env, cwd };
  }

  let isNewEnough = vendor.tellsVersion;
  async function checkVersion(launch: Launch, stop: AbortSignal): Promise<void> {
    if (isNewEnough) return;
    const version =
      packagedVersion(vendor, launch.path) ?? (await askVersion({ ...launch, cwd: homeFolder(env) }, stop));
    const failure = tooOld(version, vendor.oldestVersion);
    if (failure) throw failure;
    isNewEnough = version !== undefined;
  }

  async function findView(launch: Launch, access: Access, stop: AbortSignal): Promise<SeatView> {
    await checkVersion(launch, stop);
    checkGateway(vendor.gateway?.(launch), access);
    const view = viewOf(await survey(access, stop), env, vendor.canWithhold);
    vendor.check?.(launch, access, view);
    return view;
  }

  async function rehearse(access: Access, stop: AbortSignal): Promise<Rehearsal> {
    const launch = launchIn(access.cwd);
    try {
      if (!launch) throw new TurnFailure("not-installed");
      const view = await findView(launch, access, stop);
      const warnings = (await vendor.trial?.(launch, access, view, stop)) ?? [];
      return { sees: describeView(view, vendor.seesOutside?.(access) ?? false), warnings };
    } catch (error) {
      return { obstacle: describeFailure(vendor, asFailure(error), launch?.path) };
    }
  }

  function preflight(access: Access): Preflight {
    const launch = launchIn(access.cwd);
    // If the settings cannot be parsed, `rehearse` reports that as its obstacle.
    const gateway = launch && attempt(() => vendor.gateway?.(launch));
    const own = (launch && attempt(() => vendor.notices?.(launch, access))) ?? [];
    const notices = [...own, ...gatewayNotices(vendor.title, gateway, access)];
    return { notices, gateway: gateway?.id, rehearse: () => rehearse(access, NEVER) };
  }

  return {
    name: vendor.name,
    title: vendor.title,
    installHint: installCommand(vendor),
    cannot: vendor.cannot,
    installed: () => findExecutable(command, env) !== undefined,
    warmUp(access, stop) {
      if (vendor.trial) void rehearse(access, stop);
    },
    preflight,
    run: (turn) => runTurn(vendor, launchIn(turn.cwd), turn, (launch) => findView(launch, turn, turn.signal)),
    // Outside the repository, so that none of its settings are read.
    inspect: () => inspect(vendor, launchIn(homeFolder(env))),
    listChats: async (cwd, limit) => vendor.listChats?.(env, cwd, limit) ?? [],
  };
}

async function askVersion(launch: Launch, stop?: AbortSignal): Promise<string | undefined> {
  return versionIn((await query(launch, ["--version"], { stop })).stdout);
}

async function inspect(vendor: Vendor, launch: Launch | undefined): Promise<Health> {
  const { loginHint, oldestVersion } = vendor;
  if (!launch) return { login: "unknown", loginHint };
  const { path } = launch;
  const version = await askVersion(launch);
  const failure = tooOld(version, oldestVersion);
  const login = await vendor.login(launch, version);
  return { path, version, tooOld: failure && describeFailure(vendor, failure, path), loginHint, ...login };
}
