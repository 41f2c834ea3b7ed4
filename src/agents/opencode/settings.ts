// opencode's settings files. A seat is started without the repository's, and with the user's MCP servers turned off.
import { readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import JSON5 from "json5";
import { parse as parseYaml } from "yaml";
import { attempt } from "../../base/errors.ts";
import { slashed } from "../../base/windows.ts";
import { configFolder, homeFolder } from "../environment.ts";
import type { Route } from "../gateway.ts";
import { type Json, object, string } from "../json.ts";
import type { Surroundings } from "../process.ts";
import { parseSettings, readSettingsFile } from "../settings-files.ts";

/** In each list, a later one wins. */
export interface OpencodeSettings {
  user: Json[];
  /** What the user has in `OPENCODE_CONFIG_CONTENT`, the variable that also carries a seat's settings. */
  inline: Json;
  repository: { file: string; values: Json }[];
}

const NAMES = ["opencode.json", "opencode.jsonc"];
/** The keys that decide where a request goes. */
const ROUTES = ["provider", "model", "enabled_providers", "disabled_providers"];

const filesIn = (folder: string | undefined) => (folder ? NAMES.map((name) => join(folder, name)) : []);

/** `{env:NAME}` may stand where a value would, outside any string. */
function parse(text: string): unknown {
  return JSON5.parse(text.replace(/"(?:\\.|[^"\\])*"|\{env:[^}]*\}/g, (found) => (found[0] === "{" ? "null" : found)));
}

export function opencodeData(env: NodeJS.ProcessEnv): string {
  return join(configFolder(env, "XDG_DATA_HOME", ".local/share"), "opencode");
}

/**
 * The agents that `folder` defines in Markdown, in the form that the JSON settings give them. Only the keys about access are
 * parsed, since opencode accepts a `description` that is not valid YAML.
 */
function markdownAgents(folder: string | undefined): Json {
  const readKeys = (text: string) => {
    const frontMatter = /^---\s*\n(.*?\n)---/s.exec(text.replaceAll("\r", ""))?.[1] ?? "";
    return parseYaml(
      frontMatter.match(/^["']?(name|permission|tools)["']?\s*:.*\n([ \t#}].*\n|\n)*/gm)?.join("") ?? "",
    );
  };
  const agents = ["agent", "agents", "mode", "modes"].flatMap((kind) => {
    const within = folder ? join(folder, kind) : "";
    const files = attempt(() => readdirSync(within, { recursive: true, encoding: "utf8" })) ?? [];
    return files
      .filter((file) => file.endsWith(".md"))
      .map((file) => {
        const agent = readSettingsFile(join(within, file), readKeys);
        return [string(agent.name) || slashed(file).slice(0, -".md".length), agent];
      });
  });
  return { agent: Object.fromEntries(agents) };
}

export function userSettings(env: NodeJS.ProcessEnv): Pick<OpencodeSettings, "user" | "inline"> {
  const global = join(configFolder(env, "XDG_CONFIG_HOME", ".config"), "opencode");
  const others = [join(homeFolder(env), ".opencode"), env.OPENCODE_CONFIG_DIR];
  const files = [
    join(global, "config.json"),
    ...filesIn(global),
    ...(env.OPENCODE_CONFIG ? [env.OPENCODE_CONFIG] : []),
    ...others.flatMap(filesIn),
  ];
  const variable = (name: string) => parseSettings(name, () => parse(env[name] || "{}"));
  const inline = variable("OPENCODE_CONFIG_CONTENT");
  const stored = [...files.map((path) => readSettingsFile(path, parse)), ...[global, ...others].map(markdownAgents)];
  return { user: [...stored, inline, { permission: variable("OPENCODE_PERMISSION") }], inline };
}

export function opencodeSettings({ env, cwd }: Surroundings): OpencodeSettings {
  const own = join(cwd, ".opencode");
  const files = [...filesIn(cwd), ...filesIn(own)].map((path) => ({
    file: relative(cwd, path),
    values: readSettingsFile(path, parse),
  }));
  return { ...userSettings(env), repository: [...files, { file: ".opencode", values: markdownAgents(own) }] };
}

export function opencodeRoutes({ user, repository }: OpencodeSettings): Route[] {
  const isUsual = (name: string, value: unknown) => user.some((own) => isDeepStrictEqual(own[name], value));
  return repository.flatMap(({ file, values }) =>
    ROUTES.map((name) => ({ name, value: values[name], file })).filter(
      ({ name, value }) => value !== undefined && !isUsual(name, value),
    ),
  );
}

export function serverNames({ user }: OpencodeSettings): string[] {
  return user.flatMap(({ mcp }) => Object.keys(object(mcp)));
}
