import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Access, Agent } from "../agents/agent.ts";
import { DEFAULT_AGENTS } from "../agents/names.ts";
import { nativeAgents } from "../agents/registry.ts";
import { sandboxOf } from "../agents/sandbox.ts";
import { isOlder } from "../agents/versions.ts";
import { BfError, tolerate, usageError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { mentions } from "../base/text.ts";
import { loadConfig } from "../config/load.ts";
import { Repo } from "../git/repo.ts";
import { spawnGit } from "../git/run.ts";
import { chooseGateway, gatewayChoices } from "../session/clone-choices.ts";
import type { Context, ContextOptions } from "../session/context.ts";
import { locateOrFail } from "../session/load/find.ts";
import { loadSession } from "../session/load/load.ts";
import { withContext } from "../session/with-context.ts";
import type { Seat } from "../transcript/entry.ts";

export interface DoctorCheck {
  name: string;
  /** An error would make a plain `bf ask` fail, or is a CLI too old to be relied on. */
  state: "ok" | "warning" | "error";
  detail: string;
  hint?: string;
}

/** `bf sync` merges without a worktree, which older versions cannot. */
const OLDEST_GIT = "2.38";

export async function doctor(options: ContextOptions, { gateway }: { gateway?: "use" | "ignore" } = {}) {
  if (gateway) await withContext(options, settleGateway, gateway === "use");
  const checks = await diagnose(options);
  return { json: { ok: checks.every(({ state }) => state !== "error"), checks } };
}

/** Records, for this clone alone, whether the seats use the gateway that the repository's settings name now. */
function settleGateway({ repo, agents }: Context, use: boolean): void {
  const gateways = [...agents.values()].flatMap((agent) => agent.preflight?.({ cwd: repo.root }).gateway ?? []);
  const hint = `Run ${bf("doctor")} without --gateway.`;
  if (gateways.length === 0) throw usageError("no-gateway", "This repository's settings name no gateway.", hint);
  for (const id of gateways) chooseGateway(repo, id, use);
}

/** Looks at all that a council needs on this machine. Calls no model. */
async function diagnose(options: ContextOptions): Promise<DoctorCheck[]> {
  const { cwd, env } = options;
  const checks: DoctorCheck[] = [];
  /** Adds a line for what `look` finds, or for the error that it throws. */
  async function check<T>(
    name: string,
    look: () => Promise<T>,
    detail: (found: T) => string,
    state: DoctorCheck["state"] = "error",
  ) {
    try {
      const found = await look();
      checks.push({ name, state: "ok", detail: detail(found) });
      return found;
    } catch (error) {
      if (!(error instanceof BfError)) throw error;
      checks.push({ name, state, detail: error.message, hint: error.hint });
      return undefined;
    }
  }

  const sandbox = sandboxOf(env);
  // From in there, the other checks would blame logins and programs that are in order.
  if (sandbox) return [{ name: "sandbox", state: "error", detail: sandbox.message, hint: sandbox.wayOut }];
  const git = await check("git", () => gitVersion(env), String);
  const rootOf = ({ root }: Repo) => root;
  const repo = git ? await check("repository", () => Repo.open(cwd, env), rootOf, "warning") : undefined;
  const signature = ({ name, email }: { name: string; email: string }) => `${name} <${email}>`;
  if (repo) await check("identity", () => repo.identity(), signature);
  const config = await check(
    "config",
    () => loadConfig({ root: repo?.root, env }),
    ({ seats }) => `seats ${mentions(seats.map(({ name }) => name))}`,
  );
  const seats = config && [
    ...config.seats,
    ...(repo ? await withContext({ ...options, wanted: undefined }, seatsInSession) : []),
  ];
  repo?.close();

  const agents = [...nativeAgents({ env, executables: config?.executables ?? {} }).values()];
  const seated = agents.filter(({ name }) => (seats?.map(({ agent }) => agent) ?? DEFAULT_AGENTS).includes(name));
  // Outside a repository, an empty folder stands for the project. The current one may be the user's whole home.
  const root = repo?.root ?? mkdtempSync(join(tmpdir(), "bf-doctor-"));
  const access: Access = {
    cwd: root,
    gitDir: repo?.gitDir,
    folders: config?.folders,
    wideView: config?.codexWideView,
    gateways: repo && gatewayChoices(repo),
  };
  const reports = await Promise.all(seated.map((agent) => examineAgent(agent, access)));
  if (!repo) rmSync(root, { recursive: true, force: true });
  checks.push(...reports.flatMap((report) => report.checks));
  const working = seated.filter((_, index) => reports[index]?.usable).map(({ name }) => name);
  const [seat] = config?.seats.filter(({ agent }) => working.includes(agent)) ?? [];
  // A CLI that is not installed gives up its seat. One that is logged out keeps it, and fails each turn.
  if (seat && reports.some((report) => report.checks.some(({ state }) => state === "error"))) {
    checks.push({
      name: "seats",
      state: "warning",
      detail: "A seat that is logged out or cannot be started fails its turns, reviews included.",
      hint: `To work without it, use ${bf("seat remove")}. For every new session, run ${bf("init")} and list only @${seat.name} under \`seats\`.`,
    });
  }
  if (working.length === 0) {
    checks.push({ name: "seats", state: "error", detail: "No seat can speak.", hint: "One working CLI is enough." });
  }
  return checks;
}

/** `bf seat` may have brought in an agent that the config does not name. A session's own faults are for `bf status`. */
async function seatsInSession(context: Context): Promise<Seat[]> {
  const loading = locateOrFail(context).then((found) => loadSession(context, found));
  return (await loading.catch(tolerate()))?.session.seats ?? [];
}

async function gitVersion(env: NodeJS.ProcessEnv): Promise<string> {
  const { stdout } = await spawnGit({ cwd: "/", env }, ["--version"]);
  const version = /\d+\.\d+(\.\d+)?/.exec(stdout)?.[0] ?? "0";
  if (!isOlder(version, OLDEST_GIT)) return version;
  throw new BfError("old-git", `git ${version} is too old.`, { hint: `Install git ${OLDEST_GIT} or later.` });
}

async function examineAgent(agent: Agent, access: Access): Promise<{ checks: DoctorCheck[]; usable: boolean }> {
  const { name, title, installHint } = agent;
  const preflight = agent.preflight?.(access);
  const [health, rehearsal] = await Promise.all([agent.inspect(), preflight?.rehearse()]);
  const { obstacle, sees, warnings = [] } = rehearsal ?? {};
  const { path, version, tooOld, loginHint } = health;
  // `inspect` runs the CLI outside the repository, so its answer says nothing about a key in the gateway's settings.
  const viaGateway = preflight?.gateway !== undefined && access.gateways?.[preflight.gateway] === true;
  const { login, loginDetail } = viaGateway ? { login: "unknown", loginDetail: "gateway" } : health;
  if (!path) {
    const detail = `${title} is not installed.`;
    return { checks: [{ name, state: "warning", detail, hint: `Run \`${installHint}\`.` }], usable: false };
  }
  const how = loginDetail ? ` (${loginDetail})` : "";
  const checks: DoctorCheck[] = [
    tooOld
      ? { name, state: "error", detail: `${tooOld.message} It is at ${path}`, hint: tooOld.remedy }
      : { name, state: version ? "ok" : "warning", detail: `${title} ${version ?? "of unknown version"}, at ${path}` },
    login === "yes"
      ? { name: `${name} login`, state: "ok", detail: `logged in${how}` }
      : {
          name: `${name} login`,
          state: login === "no" ? "error" : "warning",
          detail: `${login === "no" ? "not logged in" : "cannot tell"}${how}`,
          hint: loginHint,
        },
  ];
  if (tooOld) return { checks, usable: false };
  if (obstacle) checks.push({ name: `${name} setup`, state: "error", detail: obstacle.message, hint: obstacle.remedy });
  if (sees && access.gitDir) checks.push({ name: `${name} sees`, state: "ok", detail: sees });
  for (const { topic, text } of [...(preflight?.notices ?? []), ...warnings]) {
    checks.push({ name: `${name} ${topic}`, state: "warning", detail: text });
  }
  return { checks, usable: login !== "no" && !obstacle };
}
