// A seat is started without the repository's Claude settings, since they can run programs and redirect requests. The
// parts of them that only protect the user are read here, to be passed on by hand.

import { existsSync, readFileSync, statSync } from "node:fs";
import { isAbsolute, join, relative } from "node:path";
import { attempt, messageOf } from "../../base/errors.ts";
import { namesIn } from "../chat-files.ts";
import { configFolder } from "../environment.ts";
import { TurnFailure } from "../failures.ts";
import { below, globOf } from "../globs.ts";
import { type Json, object, strings } from "../json.ts";
import type { Launch } from "../process.ts";
import { mainCheckout } from "../settings-files.ts";

export interface SettingsFile {
  path: string;
  values: Json;
}

export interface ClaudeSettings {
  user: Json;
  /** A later file wins. */
  repository: SettingsFile[];
}

const MAX_BYTES = 2_000_000;

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "/Library/Application Support/ClaudeCode",
  win32: "C:\\Program Files\\ClaudeCode",
};
const MANAGED = MANAGED_FOLDERS[process.platform] ?? "/etc/claude-code";

export function claudeHome(env: NodeJS.ProcessEnv): string {
  return configFolder(env, "CLAUDE_CONFIG_DIR", ".claude");
}

function readSettings(path: string): Json {
  if (!existsSync(path)) return {};
  const stats = statSync(path);
  if (!stats.isFile() || stats.size > MAX_BYTES) throw new Error("it is not a file of 2 MB or less");
  return object(JSON.parse(new TextDecoder().decode(readFileSync(path)).trim() || "{}"));
}

/** Throws if one of the repository's files cannot be read, since it may be the one that protects a secret. */
export function claudeSettings({ env, cwd }: Launch): ClaudeSettings {
  const locals = [cwd, ...mainCheckout(cwd)].map((folder) => join(folder, ".claude/settings.local.json"));
  const repository = [join(cwd, ".claude/settings.json"), ...locals].map((path) => {
    try {
      return { path, values: readSettings(path) };
    } catch (error) {
      // The parser's own message quotes the file, which may hold a key.
      throw new TurnFailure("blocked", error instanceof SyntaxError ? "it is not valid JSON" : messageOf(error), {
        cause: `cannot take a turn, because ${relative(cwd, path)} cannot be read for its deny rules`,
        remedy: "Mend that file, or remove it.",
      });
    }
  });
  return { user: attempt(() => readSettings(join(claudeHome(env), "settings.json"))) ?? {}, repository };
}

/** The names of an administrator's MCP servers. Undefined unless there is a `managed-mcp.json`, which allows no other. */
export function managedServers(): string[] | undefined {
  const path = join(MANAGED, "managed-mcp.json");
  return existsSync(path) ? Object.keys(object(attempt(() => readSettings(path).mcpServers))) : undefined;
}

/** Nobody can be asked during a turn, so an `ask` rule refuses too. */
function refusals({ permissions }: Json): string[] {
  return ["deny", "ask"].flatMap((kind) => strings(object(permissions)[kind]));
}

/** `/path` in a rule starts at the folder that its file belongs to. Passed on, it has to name that folder. */
function anchored(rule: string, folder: string): string {
  return rule.replace(/^(Read|Grep|Glob)\(\/(?!\/)/, (_, tool) => `${tool}(${absoluteRulePath(folder)}/`);
}

/** A path as a permission rule spells it: after two slashes, and with nothing that would be taken for a pattern. */
export function absoluteRulePath(path: string): string {
  return `/${globOf(path)}`;
}

/** All of the repository's settings that can only narrow what a seat reads. */
export function protections({ repository }: ClaudeSettings, cwd: string) {
  const all = repository.map(({ values }) => values);
  const confined = all.some(({ permissions }) => object(permissions).blockReadsOutsideWorkingDirectories === true);
  return {
    permissions: {
      deny: all.flatMap(refusals).map((rule) => anchored(rule, cwd)),
      ...(confined && { blockReadsOutsideWorkingDirectories: true }),
    },
    claudeMdExcludes: all.flatMap((values) => strings(values.claudeMdExcludes)),
  };
}

/**
 * What Claude may not read in the repository, as git's glob patterns from its root. Claude Code applies its rules to
 * its own tools alone, so a tool that reads git history has to be told them.
 */
export function unreadable(settings: ClaudeSettings, { env, cwd }: Launch): string[] {
  const dropIns = namesIn(join(MANAGED, "managed-settings.d")).map((name) => join("managed-settings.d", name));
  const managed = ["managed-settings.json", ...dropIns].map((name) => attempt(() => readSettings(join(MANAGED, name))));
  const rules = [
    ...[...settings.repository.map(({ values }) => values), ...managed].flatMap((values) =>
      refusals(values ?? {}).map((rule) => rule.replace(/^Read\(\/(?!\/)/, "Read(./")),
    ),
    ...refusals(settings.user).map((rule) => anchored(rule, claudeHome(env))),
  ];
  const patterns = rules.flatMap((rule) => {
    const path = rule === "Read" ? "**" : /^Read\((.+)\)$/s.exec(rule)?.[1]?.replace(/(?<=.)\/$/, "");
    if (path === undefined) return [];
    const absolute = path.replace(/^~(?=\/)/, () => env.HOME ?? "").replace(/^\/\//, "/");
    return isAbsolute(absolute) ? below(absolute, cwd) : [`**/${path.replace(/^\.\//, "")}`];
  });
  return [...new Set(patterns.flatMap((pattern) => [pattern, `${pattern}/**`]))];
}
