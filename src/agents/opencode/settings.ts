// opencode's settings files. A seat is started without the repository's, and with the user's MCP servers turned off.
import { join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import JSON5 from "json5";
import { configFolder, homeFolder } from "../environment.ts";
import type { Route } from "../gateway.ts";
import { type Json, object } from "../json.ts";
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

export function userSettings(env: NodeJS.ProcessEnv): Pick<OpencodeSettings, "user" | "inline"> {
  const global = join(configFolder(env, "XDG_CONFIG_HOME", ".config"), "opencode");
  const files = [
    join(global, "config.json"),
    ...filesIn(global),
    ...(env.OPENCODE_CONFIG ? [env.OPENCODE_CONFIG] : []),
    ...filesIn(join(homeFolder(env), ".opencode")),
    ...filesIn(env.OPENCODE_CONFIG_DIR),
  ];
  const variable = (name: string) => parseSettings(name, () => parse(env[name] || "{}"));
  const inline = variable("OPENCODE_CONFIG_CONTENT");
  const user = [...files.map((path) => readSettingsFile(path, parse)), inline];
  return { user: [...user, { permission: variable("OPENCODE_PERMISSION") }], inline };
}

export function opencodeSettings({ env, cwd }: Surroundings): OpencodeSettings {
  const repository = [...filesIn(cwd), ...filesIn(join(cwd, ".opencode"))].map((path) => ({
    file: relative(cwd, path),
    values: readSettingsFile(path, parse),
  }));
  return { ...userSettings(env), repository };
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
