// The parts of the user's and the repository's Gemini settings that a seat must honour, although it is started elsewhere.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseEnv } from "node:util";
import JSON5 from "json5";
import { parse as parseToml } from "smol-toml";
import { homeFolder } from "../environment.ts";
import type { Route } from "../gateway.ts";
import { type Json, object, objects, string, strings } from "../json.ts";
import { namesIn } from "../paths.ts";
import type { Surroundings } from "../process.ts";
import { readSettingsFile } from "../settings-files.ts";

export interface GeminiSettings {
  user: Json;
  repository: Json;
}

/** The variables that decide where a request goes. */
const ROUTE = /^(GOOGLE_(GEMINI|VERTEX)_BASE_URL|GOOGLE_GENAI_USE_(VERTEXAI|GCA)|CODE_ASSIST_ENDPOINT)$/;

const homeOf = (env: NodeJS.ProcessEnv) => env.GEMINI_CLI_HOME || homeFolder(env);

export function geminiHome(env: NodeJS.ProcessEnv): string {
  return join(homeOf(env), ".gemini");
}

export function userSettings(env: NodeJS.ProcessEnv): Json {
  return readSettingsFile(join(geminiHome(env), "settings.json"), JSON5.parse);
}

export function geminiSettings({ env, cwd }: Surroundings): GeminiSettings {
  return { user: userSettings(env), repository: readSettingsFile(join(cwd, ".gemini/settings.json"), JSON5.parse) };
}

/** The value at a dotted path, such as `tools.exclude`. */
export function setting(settings: Json, path: string): unknown {
  return path.split(".").reduce((value: unknown, key) => object(value)[key], settings);
}

/** All that the user and the repository list under `path`. */
export function listed({ user, repository }: GeminiSettings, path: string): string[] {
  return [user, repository].flatMap((each) => strings([setting(each, path)].flat()));
}

/** The environment, and what the user's own `.env` adds to it. */
export function userVariables(env: NodeJS.ProcessEnv): Json {
  const file = [join(geminiHome(env), ".env"), join(homeOf(env), ".env")].find(existsSync);
  return { ...(file && readSettingsFile(file, parseEnv)), ...env };
}

export function authType(settings: Json): string {
  return string(setting(settings, "security.auth.selectedType"));
}

export function geminiRoutes({ env, cwd }: Surroundings, { user, repository }: GeminiSettings): Route[] {
  const file = [".gemini/.env", ".env"].find((name) => existsSync(join(cwd, name))) ?? ".env";
  const usual = userVariables(env);
  const variables = Object.entries(readSettingsFile(join(cwd, file), parseEnv))
    .filter(([name, value]) => ROUTE.test(name) && value && env[name] === undefined && usual[name] !== value)
    .map(([name, value]) => ({ name, value, file }));
  const login = authType(repository);
  const otherLogin = { name: "security.auth", value: login, file: ".gemini/settings.json" };
  return login && login !== authType(user) ? [...variables, otherLogin] : variables;
}

/** The rules of the policy files that the user's and the repository's settings would load. */
export function policyRules({ env, cwd }: Surroundings, { user, repository }: GeminiSettings) {
  const rulesIn = (paths: string[]) =>
    paths
      .map((path) => resolve(cwd, path.replace(/^~(?=\/)/, homeOf(env))))
      .flatMap((path) => [path, ...namesIn(path).map((name) => join(path, name))])
      .filter((path) => path.endsWith(".toml"))
      .flatMap((path) => objects(readSettingsFile(path, parseToml).rule));
  return {
    user: rulesIn([join(geminiHome(env), "policies"), ...strings(user.policyPaths)]),
    repository: rulesIn([".gemini/policies", ...strings(repository.policyPaths)]),
  };
}
