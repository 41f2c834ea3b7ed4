// Each CLI's own `plugin` command makes the changes, so bf edits nobody's settings by hand.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { WITHOUT_LOGIN } from "../../agents/claude/login.ts";
import { claudeHome } from "../../agents/claude/settings.ts";
import { codexHome } from "../../agents/codex/chats.ts";
import { findExecutable, homeFolder } from "../../agents/environment.ts";
import { object, objects, parseJson } from "../../agents/json.ts";
import { type Launch, query } from "../../agents/process.ts";
import { BfError, usageError } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import { oneLine } from "../../base/text.ts";
import { loadConfig } from "../../config/load.ts";
import { commandFor, copyFolder, providerVariables, writeCopy } from "./copy.ts";

const MARKETPLACE = "botference";
const PLUGIN = `bf@${MARKETPLACE}`;

interface Cli {
  agent: string;
  title: string;
  /** What starts each of its plugin commands. */
  prefix: string[];
  install: string;
  /** Variables for each of its commands. */
  env?: NodeJS.ProcessEnv;
  /** The commands that take away the plugin and its marketplace. */
  removal: string[][];
  settings(env: NodeJS.ProcessEnv): string;
  /** What the user must still do. */
  notes?(launch: Launch): Promise<string[]>;
}

const CLIS: Cli[] = [
  {
    agent: "claude",
    title: "Claude Code",
    prefix: ["plugin"],
    install: "install",
    env: WITHOUT_LOGIN,
    removal: [["marketplace", "remove", MARKETPLACE]],
    settings: (env) => join(claudeHome(env), "settings.json"),
  },
  {
    agent: "codex",
    title: "Codex",
    // With the feature off, Codex lists no marketplace. This turns it on for one command.
    prefix: ["--enable=plugins", "plugin"],
    install: "add",
    removal: [
      ["remove", PLUGIN],
      ["marketplace", "remove", MARKETPLACE],
    ],
    settings: (env) => join(codexHome(env), "config.toml"),
    async notes(launch) {
      const isOff = /^plugins\s.*\sfalse$/m.test((await query(launch, ["features", "list"])).stdout);
      return [
        ...(isOff ? ["Your Codex has plugins turned off: run `codex features enable plugins`."] : []),
        "Codex will ask you to review the plugin's hook, and skips it until you trust it.",
      ];
    },
  },
];

export interface PluginChange {
  agent: string;
  title: string;
  /** `absent`: the CLI is not installed. `unchanged`: it had no plugin to remove. */
  state: "installed" | "updated" | "removed" | "unchanged" | "absent" | "failed";
  /** The file in which the CLI records its plugins. */
  settings: string;
  notes: string[];
}

interface PluginRequest {
  env: NodeJS.ProcessEnv;
  packageRoot: string;
  /** With none, every CLI. */
  agents: string[];
}

export async function installPlugin(request: PluginRequest) {
  const { env, packageRoot } = request;
  const { clis, planReview } = await findClis(request);
  if (!clis.some(({ launch }) => launch)) {
    throw new BfError("no-agents", "There is no CLI here to install the plugin in.", {
      hint: `Install Claude Code or Codex, then check with ${bf("doctor")}. Nothing was changed.`,
    });
  }
  const folder = copyFolder(env);
  const command = await commandFor(env, packageRoot);
  writeCopy(packageRoot, folder, command, providerVariables(env));
  const changes = await changeEach(clis, env, async (cli, launch) => {
    // Both CLIs cache a plugin by its version, so adding it again would keep the old files.
    const wasInstalled = await uninstall(cli, launch);
    await run(cli, launch, ["marketplace", "add", folder]);
    await run(cli, launch, [cli.install, PLUGIN]);
    return { state: wasInstalled ? "updated" : "installed", notes: (await cli.notes?.(launch)) ?? [] };
  });
  return { plugin: PLUGIN, folder, command, planReview, changes };
}

export async function removePlugin(request: PluginRequest) {
  const { env, agents } = request;
  const changes = await changeEach((await findClis(request)).clis, env, async (cli, launch) => ({
    state: (await uninstall(cli, launch)) ? "removed" : "unchanged",
    notes: [],
  }));
  const folder = copyFolder(env);
  const unused = existsSync(folder) && agents.length === 0 && changes.every(({ state }) => state !== "failed");
  if (unused) rmSync(folder, { recursive: true });
  return { plugin: PLUGIN, folder: unused ? folder : null, changes };
}

async function findClis({ env, agents }: PluginRequest) {
  const unknown = agents.find((name) => !CLIS.some(({ agent }) => agent === name));
  if (unknown !== undefined) {
    throw usageError("usage", `There is no plugin for "${oneLine(unknown, 40)}".`, "Name claude, codex or neither.");
  }
  const { executables, planReview } = await loadConfig({ root: undefined, env });
  const clis = CLIS.filter(({ agent }) => agents.length === 0 || agents.includes(agent)).map((cli) => {
    const path = findExecutable(executables[cli.agent] ?? cli.agent, env);
    // Outside the repository, so that none of its settings are read or changed.
    const cwd = homeFolder(env);
    return { cli, launch: path === undefined ? undefined : { path, env: { ...env, ...cli.env }, cwd } };
  });
  return { clis, planReview };
}

/** Applies `change` to each CLI that is installed. A failure in one is reported in its result, and the others go on. */
function changeEach(
  clis: { cli: Cli; launch: Launch | undefined }[],
  env: NodeJS.ProcessEnv,
  change: (cli: Cli, launch: Launch) => Promise<Pick<PluginChange, "state" | "notes">>,
): Promise<PluginChange[]> {
  return Promise.all(
    clis.map(async ({ cli, launch }): Promise<PluginChange> => {
      const about = { agent: cli.agent, title: cli.title, settings: cli.settings(env) };
      try {
        return { ...about, ...(launch ? await change(cli, launch) : { state: "absent", notes: [] }) };
      } catch (error) {
        if (!(error instanceof BfError)) throw error;
        return { ...about, state: "failed", notes: [error.message] };
      }
    }),
  );
}

/** Removes the plugin and its marketplace from one CLI. Returns false if the CLI did not have them. */
async function uninstall(cli: Cli, launch: Launch): Promise<boolean> {
  const listed = parseJson(await run(cli, launch, ["marketplace", "list", "--json"]));
  if (!objects(object(listed).marketplaces ?? listed).some(({ name }) => name === MARKETPLACE)) return false;
  for (const args of cli.removal) await run(cli, launch, args);
  return true;
}

async function run({ agent, prefix }: Cli, launch: Launch, args: string[]): Promise<string> {
  const { code, how, stdout, stderr } = await query(launch, [...prefix, ...args]);
  if (code === 0) return stdout;
  const said = oneLine((stderr || stdout).slice(-500), 500);
  throw new BfError("plugin-failed", `\`${agent} plugin ${args.join(" ")}\` ${how}: ${said}`);
}
