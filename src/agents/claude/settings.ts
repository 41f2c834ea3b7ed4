// A seat is started without the repository's Claude settings, since they can run programs and redirect requests. The
// parts of them that only protect the user are read here, to be passed on by hand.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../base/errors.ts";
import { isWindowsPath, withDriveAsFolder } from "../../base/windows.ts";
import { anyOf, type Deny, denyAtAnyDepth, denyFrom } from "../denies.ts";
import { configFolder, homeFolder } from "../environment.ts";
import { type Json, object, strings } from "../json.ts";
import { namesIn } from "../paths.ts";
import type { Surroundings } from "../process.ts";
import { mainCheckout, readSettingsFile } from "../settings-files.ts";

export interface ClaudeSettings {
  user: Json;
  /** A later file wins. */
  repository: { path: string; values: Json }[];
}

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "/Library/Application Support/ClaudeCode",
  win32: "C:\\Program Files\\ClaudeCode",
};
const MANAGED = MANAGED_FOLDERS[process.platform] ?? "/etc/claude-code";

export function claudeHome(env: NodeJS.ProcessEnv): string {
  return configFolder(env, "CLAUDE_CONFIG_DIR", ".claude");
}

const readSettings = (path: string) => readSettingsFile(path, JSON.parse);

export function claudeSettings({ env, cwd }: Surroundings): ClaudeSettings {
  const locals = [cwd, ...mainCheckout(cwd)].map((folder) => join(folder, ".claude/settings.local.json"));
  const paths = [join(cwd, ".claude/settings.json"), ...locals];
  return {
    user: readSettings(join(claudeHome(env), "settings.json")),
    repository: paths.map((path) => ({ path, values: readSettings(path) })),
  };
}

function managedSettings(): Json[] {
  const dropIns = namesIn(join(MANAGED, "managed-settings.d")).map((name) => join("managed-settings.d", name));
  return ["managed-settings.json", ...dropIns].map((name) => attempt(() => readSettings(join(MANAGED, name))) ?? {});
}

/** The names of an administrator's MCP servers. Undefined unless there is a `managed-mcp.json`, which allows no other. */
export function managedServers(): string[] | undefined {
  const path = join(MANAGED, "managed-mcp.json");
  return existsSync(path) ? Object.keys(object(attempt(() => readSettings(path).mcpServers))) : undefined;
}

/** Nobody can be asked during a turn, so an `ask` rule refuses too. */
export function refusals({ permissions }: Json): string[] {
  return ["deny", "ask"].flatMap((kind) => strings(object(permissions)[kind]));
}

/**
 * A rule that denies this path, and all that is in it. Claude Code has no escape for `?` or `\\`, and a name that is not
 * UTF-8 cannot be written at all, so a wildcard stands for those.
 */
export function readRule(path: string): string {
  return `Read(/${withDriveAsFolder(path)
    .replaceAll("\\", "?")
    .replace(/[[\]*]/g, "\\$&")
    .replace(/\ufffd+/g, "*")})`;
}

/** The folders that `additionalDirectories` opens to Claude Code. No option takes them away again. */
export function additionalDirectories({ user }: ClaudeSettings): string[] {
  return [user, ...managedSettings()].flatMap(({ permissions }) => strings(object(permissions).additionalDirectories));
}

/** The paths of the `Read(…)` rules. A bare `Read` names no file, so it binds Claude Code alone. */
export function claudeDenies(surroundings: Surroundings): Deny {
  const { env, cwd } = surroundings;
  const { user, repository } = claudeSettings(surroundings);
  const files = [
    { values: user, folder: claudeHome(env) },
    ...[...repository.map(({ values }) => values), ...managedSettings()].map((values) => ({ values, folder: cwd })),
  ];
  const anchored: Deny[] = [];
  const atAnyDepth: string[] = [];
  for (const { values, folder } of files) {
    for (const rule of refusals(values)) {
      const path = /^(?:Read|Grep|Glob)\((.+)\)$/s.exec(rule.trim())?.[1]?.replace(/(?<=[^/])\/$/, "");
      if (path === undefined) continue;
      if (path.startsWith("//") || isWindowsPath(path)) anchored.push(denyFrom("/", path));
      else if (/^~(\/|$)/.test(path)) anchored.push(denyFrom(homeFolder(env), path.slice(1)));
      else if (path.startsWith("/")) anchored.push(denyFrom(folder, path));
      else if (path.startsWith("../")) anchored.push(denyFrom(cwd, path));
      else atAnyDepth.push(path.replace(/^\.\//, ""));
    }
  }
  return anyOf(atAnyDepth.length > 0 ? [...anchored, denyAtAnyDepth(atAnyDepth)] : anchored);
}
