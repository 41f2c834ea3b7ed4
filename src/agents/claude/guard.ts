// What keeps Claude Code read-only, and no less careful than the user has set it up to be.

import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { slashed } from "../../base/windows.ts";
import type { Access, Notice } from "../agent.ts";
import { pathInCopy } from "../copy.ts";
import { expandHome, homeFolder } from "../environment.ts";
import { notStarted } from "../failures.ts";
import { object, strings } from "../json.ts";
import { canonical, isUnder, namesIn } from "../paths.ts";
import type { Launch } from "../process.ts";
import type { SeatTurn } from "../vendor.ts";
import type { SeatView } from "../view.ts";
import { claudeGateway, gatewaySettings } from "./gateway.ts";
import { excludesInCopy } from "./instructions.ts";
import { billedKey, variablesOf, withoutTurnedDownKey } from "./login.ts";
import {
  additionalDirectories,
  type ClaudeSettings,
  claudeDenies,
  claudeSettings,
  managedServers,
  readRule,
  refusals,
} from "./settings.ts";

/**
 * A chat remembers no option, so every turn repeats them. `dontAsk` refuses whatever would need an approval. Without
 * `--setting-sources=user`, a repository's settings could run a program or redirect the user's key. And a prompt could
 * start a slash command.
 */
const READ_ONLY = ["--permission-mode=dontAsk", "--setting-sources=user", "--disable-slash-commands"];
const READ_TOOLS = ["Read", "Grep", "Glob"];
const WEB_TOOLS = ["WebSearch", "WebFetch"];

export function claudeNotices(launch: Launch, access: Access): Notice[] {
  const { user, repository } = claudeSettings(launch);
  const notices: Notice[] = [];
  const note = (topic: string, text: string) => notices.push({ topic, text });
  const billed = billedKey(launch.env, [user, gatewaySettings(launch, access)]);
  if (billed) note("billing", `${billed} is set, so Claude Code bills it and not a subscription. Unset it to use one.`);
  const repositorySettings = repository.map(({ values }) => values);
  const unused = !claudeGateway(launch) && billedKey({ HOME: homeFolder(launch.env) }, repositorySettings);
  if (unused) note("key", `The ${unused} in this repository's Claude settings is not used. A seat has your own login.`);
  if (access.history && managedServers()) {
    note("history", "Claude Code cannot read git history here, since managed-mcp.json allows no other MCP server.");
  }
  return notices;
}

/** No MCP server starts but bf's own. With `managed-mcp.json`, both of the usual options are errors. */
function serverOptions({ history }: Access) {
  const managed = managedServers();
  if (managed) return { args: ["--disallowedTools=mcp__*"], tools: [], denied: managed };
  if (!history) return { args: ["--strict-mcp-config"], tools: [], denied: [] };
  const { command, args, tools } = history;
  const config = JSON.stringify({ mcpServers: { bf: { command, args, alwaysLoad: true } } });
  return {
    args: ["--strict-mcp-config", `--mcp-config=${config}`],
    tools: tools.map((tool) => `mcp__bf__${tool}`),
    denied: [],
  };
}

/** The paths that close all of `folder` but the places that are `open`. For `~` and `~/app`, that is `app`'s siblings. */
function closeAround(folder: string, open: string[]): string[] {
  if (open.some((place) => isUnder(place, folder))) return [];
  if (!open.some((place) => isUnder(folder, place))) return [folder];
  return namesIn(folder).flatMap((name) => closeAround(slashed(join(folder, name)), open));
}

function deniedPaths(launch: Launch, settings: ClaudeSettings, view: SeatView): string[] {
  const opened = additionalDirectories(settings)
    .map((folder) => resolve(view.root, expandHome(folder, launch.env)))
    .flatMap((folder) => closeAround(canonical(folder), [view.root, ...view.folders]));
  return [
    ...view.withheld,
    // A search that enters a dependency folder by the copy's link knows a file by that path.
    ...view.withheld.flatMap((path) => pathInCopy(view.copies, path) ?? []),
    // Claude Code also applies a rule to where a link leads, and a link beside an open folder may lead into it.
    ...opened.filter((path) => canonical(path) === path),
  ];
}

/** The user's own rules still bind the seat, and one such as `Read(~/.cache/**)` would leave it nothing to read. */
export function checkCopyIsOpen(launch: Launch, _access: Access, { root, readable }: SeatView): void {
  const isDenied = (folder: string) => claudeDenies(launch)(`${folder}/-`, "-");
  if (!isDenied(root) || isDenied(readable.trees[0].top)) return;
  throw notStarted(
    "its settings deny the copy that it reads",
    "Narrow that rule, or set XDG_CACHE_HOME to a folder that it does not cover.",
    root,
  );
}

export function accessArgs(launch: Launch, turn: SeatTurn): string[] {
  const { view } = turn;
  const settings = claudeSettings(launch);
  const repository = settings.repository.map(({ values }) => values);
  const gateway = gatewaySettings(launch, turn);
  const servers = serverOptions(turn);
  const web = turn.web ? WEB_TOOLS : [];
  const plugins = Object.keys(object(settings.user.enabledPlugins));
  // The settings go in a file: they may hold a gateway's key, and more rules than a command line has room for.
  const file = join(turn.scratch(), "settings.json");
  writeFileSync(
    file,
    JSON.stringify({
      ...gateway,
      env: variablesOf({}, [gateway, withoutTurnedDownKey(launch.env, [settings.user, gateway])]),
      disableAllHooks: true,
      // A style, a main agent or a plugin would each put the user's own voice, or bf itself, into the seat.
      outputStyle: "default",
      agent: "",
      enabledPlugins: Object.fromEntries(plugins.map((name) => [name, false])),
      deniedMcpServers: servers.denied.map((serverName) => ({ serverName })),
      permissions: {
        allow: [...web, ...servers.tools],
        // The repository's rules may be about other tools too, as is `WebFetch(domain:x.example)`.
        deny: [...repository.flatMap(refusals), ...deniedPaths(launch, settings, view).map(readRule)],
        // This outranks an `allow` rule of the user's, and stops links and imports that lead outside.
        blockReadsOutsideWorkingDirectories: true,
      },
      claudeMdExcludes: [
        ...repository.flatMap(({ claudeMdExcludes }) => strings(claudeMdExcludes)),
        ...excludesInCopy(launch, view),
      ],
    }),
  );
  return [
    `--tools=${[...READ_TOOLS, ...web]}`,
    ...READ_ONLY,
    ...servers.args,
    `--settings=${file}`,
    ...view.folders.map((folder) => `--add-dir=${folder}`),
  ];
}
