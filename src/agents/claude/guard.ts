// What keeps Claude Code read-only, and no less careful than the user has set it up to be.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { attempt } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import type { Access, Notice, Preflight } from "../agent.ts";
import { TurnFailure } from "../failures.ts";
import { type Json, object } from "../json.ts";
import type { Launch } from "../process.ts";
import { UNREADABLE_VARIABLE } from "../variables.ts";
import { gatewayOf } from "./gateway.ts";
import { parentInstructions } from "./instructions.ts";
import {
  absoluteRulePath,
  type ClaudeSettings,
  claudeSettings,
  managedServers,
  protections,
  unreadable,
} from "./settings.ts";

/** A chat remembers no option, so every turn repeats them. docs/agents.md says what each one prevents. */
const READ_ONLY = ["--permission-mode=dontAsk", "--setting-sources=user", "--disable-slash-commands"];
const READ_TOOLS = ["Read", "Grep", "Glob"];
const WEB_TOOLS = ["WebSearch", "WebFetch"];
/** Under `-p` either of these is used without asking, in this order, even when there is a subscription. */
const KEYS = ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"];

/** Names the key that a turn would be billed to, given the settings that it gets. A later one wins. */
function billedKey(env: NodeJS.ProcessEnv, settings: Json[]): string | undefined {
  const variables: Json = Object.assign({}, env, ...settings.map((each) => each.env));
  const helper = settings.some(({ apiKeyHelper }) => apiKeyHelper) ? "apiKeyHelper" : undefined;
  return KEYS.find((name) => variables[name]) ?? helper;
}

export function surveyClaude(launch: Launch, { gateways, history }: Access): Omit<Preflight, "obstacle"> {
  const settings = claudeSettings(launch);
  const gateway = gatewayOf(settings, launch);
  const chosen = gateway && gateways?.[gateway.id];
  const notices: Notice[] = [];
  const note = (topic: string, text: string) => notices.push({ topic, text });

  const billed = billedKey(launch.env, [settings.user, (chosen && gateway.settings) || {}]);
  if (billed) note("billing", `${billed} is set, so Claude Code bills it and not a subscription. Unset it to use one.`);
  const unused =
    !gateway &&
    billedKey(
      {},
      settings.repository.map(({ values }) => values),
    );
  if (unused) note("key", `The ${unused} in this repository's Claude settings is not used. A seat has your own login.`);
  if (gateway && typeof chosen === "boolean") {
    note("gateway", `As you chose for this clone, Claude Code ${chosen ? "uses" : "ignores"} ${gateway.description}.`);
  }
  if (history && managedServers()) {
    note("history", "Claude Code cannot read git history here, since managed-mcp.json allows no other MCP server.");
  }
  return { notices, gateway: gateway?.id };
}

/** Throws if a turn must not start. Otherwise gives the settings, and those of a gateway that the user has chosen. */
export function checkClaude(launch: Launch, { gateways }: Access): { settings: ClaudeSettings; gateway?: Json } {
  const settings = claudeSettings(launch);
  const gateway = gatewayOf(settings, launch);
  const chosen = gateway && gateways?.[gateway.id];
  if (!gateway || typeof chosen === "boolean") return { settings, gateway: chosen ? gateway.settings : undefined };
  throw new TurnFailure("blocked", "", {
    cause: `cannot take a turn, because this repository's settings name a gateway: ${gateway.description}`,
    remedy: `Choose for this clone: ${bf("doctor --gateway use")} sends your prompts and key there, and ${bf("doctor --gateway ignore")} to your usual provider.`,
  });
}

/** No MCP server starts but bf's own. With `managed-mcp.json`, both of the usual options are errors. */
function serverOptions(launch: Launch, { history }: Access, settings: ClaudeSettings) {
  const managed = managedServers();
  if (managed) return { args: ["--disallowedTools=mcp__*"], tools: [], denied: managed };
  if (!history) return { args: ["--strict-mcp-config"], tools: [], denied: [] };
  const { command, args, tools } = history;
  const env = { [UNREADABLE_VARIABLE]: JSON.stringify(unreadable(settings, launch)) };
  const config = JSON.stringify({ mcpServers: { bf: { command, args, env, alwaysLoad: true } } });
  return {
    args: ["--strict-mcp-config", `--mcp-config=${config}`],
    tools: tools.map((tool) => `mcp__bf__${tool}`),
    denied: [],
  };
}

/** A gateway's settings may hold a key, and any user of the machine can read a command line. */
function privateFile(text: string) {
  const folder = mkdtempSync(join(tmpdir(), "bf-settings-"));
  const path = join(folder, "settings.json");
  writeFileSync(path, text, { mode: 0o600 });
  return { path, remove: () => attempt(() => rmSync(folder, { recursive: true })) };
}

export function accessArgs(launch: Launch, access: Access): { args: string[]; cleanUp?(): void } {
  const { settings, gateway } = checkClaude(launch, access);
  const servers = serverOptions(launch, access, settings);
  const web = access.web ? WEB_TOOLS : [];
  const parents = parentInstructions(launch).map((path) => `Read(${absoluteRulePath(path)})`);
  const { permissions, claudeMdExcludes } = protections(settings, launch.cwd);
  const plugins = Object.keys(object(settings.user.enabledPlugins));
  const json = JSON.stringify({
    ...gateway,
    disableAllHooks: true,
    // A style, a main agent or a plugin would each put the user's own voice, or bf itself, into the seat.
    outputStyle: "default",
    agent: "",
    enabledPlugins: Object.fromEntries(plugins.map((name) => [name, false])),
    deniedMcpServers: servers.denied.map((serverName) => ({ serverName })),
    permissions: { ...permissions, allow: [...web, ...servers.tools, ...parents] },
    claudeMdExcludes,
  });
  const file = gateway && privateFile(json);
  return {
    args: [
      `--tools=${[...READ_TOOLS, ...web]}`,
      ...READ_ONLY,
      ...servers.args,
      `--settings=${file?.path ?? json}`,
      ...(access.folders ?? []).map((folder) => `--add-dir=${folder}`),
    ],
    cleanUp: file?.remove,
  };
}
