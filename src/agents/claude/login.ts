// Which login or key a Claude seat uses, and how bf finds that out without harming the login.
import { join } from "node:path";
import { attempt } from "../../base/errors.ts";
import { homeFolder } from "../environment.ts";
import { type Json, object, parseJson, readJson, string, strings } from "../json.ts";
import { type Launch, query } from "../process.ts";
import type { Login } from "../vendor.ts";
import { isOlder } from "../versions.ts";
import { claudeHome, claudeSettings } from "./settings.ts";

/**
 * Every command of Claude Code's starts to renew a login that has expired. In older versions a short one, such as
 * `auth status`, exits before it has saved the new token, which logs the user out. This version was seen to save it.
 */
const SAVES_RENEWED_LOGIN = "2.1.358";
/** For a short command that needs no login, such as `claude plugin`. With this, no version reads or renews the stored one. */
export const WITHOUT_LOGIN = { CLAUDE_CODE_SIMPLE: "1" };
/** Under `-p` either of these is used without asking, in this order, even when there is a subscription. */
const KEYS = ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"];

/** The variables that a turn would have, given the settings that it gets. A later one wins. */
export function variablesOf(env: NodeJS.ProcessEnv, settings: Json[]): Json {
  return Object.assign({}, env, ...settings.map((each) => each.env));
}

/** Settings that blank `ANTHROPIC_API_KEY` if the user has turned it down, wherever it is set. */
export function withoutTurnedDownKey(env: NodeJS.ProcessEnv, settings: Json[]): Json {
  return isTurnedDown(variablesOf(env, settings).ANTHROPIC_API_KEY, env) ? { env: { ANTHROPIC_API_KEY: "" } } : {};
}

/** Names the key that a turn would be billed to, such as `ANTHROPIC_API_KEY` or `apiKeyHelper`. */
export function billedKey(env: NodeJS.ProcessEnv, settings: Json[]): string | undefined {
  const variables = variablesOf(env, [...settings, withoutTurnedDownKey(env, settings)]);
  const helper = settings.some(({ apiKeyHelper }) => apiKeyHelper) ? "apiKeyHelper" : undefined;
  return KEYS.find((name) => variables[name]) ?? helper;
}

/**
 * Whether the user answered "No" when Claude Code asked to use this `ANTHROPIC_API_KEY`. The interactive CLI then uses
 * their subscription, but `claude -p` bills the key all the same.
 */
function isTurnedDown(key: unknown, env: NodeJS.ProcessEnv): boolean {
  if (typeof key !== "string" || key === "") return false;
  const state = readJson(join(env.CLAUDE_CONFIG_DIR || homeFolder(env), ".claude.json"));
  const { approved, rejected } = object(state.customApiKeyResponses);
  const ending = key.trim().slice(-20);
  return strings(rejected).includes(ending) && !strings(approved).includes(ending);
}

export async function login(launch: Launch, version: string | undefined): Promise<Login> {
  const { env } = launch;
  const settings = [attempt(() => claudeSettings(launch).user) ?? {}];
  const canAsk = version !== undefined && !isOlder(version, SAVES_RENEWED_LOGIN);
  const asking = { ...env, ...object(withoutTurnedDownKey(env, []).env), ...(!canAsk && WITHOUT_LOGIN) };
  const { stdout } = await query({ ...launch, env: asking }, ["--setting-sources=user", "auth", "status"]);
  const { loggedIn, apiProvider, apiKeySource } = object(parseJson(stdout));
  const hasKey = billedKey(env, settings) || apiKeySource;
  if (loggedIn !== true && canAsk) return { login: loggedIn === false ? "no" : "unknown" };
  if (loggedIn !== true && !hasKey) {
    const { claudeAiOauth } = readJson(join(claudeHome(env), ".credentials.json"));
    // A login may also be in the system's keychain, where bf does not look.
    if (!object(claudeAiOauth).accessToken) return { login: "unknown" };
  }
  if (string(apiProvider) && apiProvider !== "firstParty") return { login: "yes", loginDetail: "cloud provider" };
  if (env.ANTHROPIC_BASE_URL) return { login: "yes", loginDetail: "custom provider" };
  return { login: "yes", loginDetail: hasKey ? "API key" : "subscription" };
}
