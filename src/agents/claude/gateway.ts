// The gateway that a repository's Claude settings name, and the part of them that a seat needs in order to use it.
import { basename, relative } from "node:path";
import { oneLine } from "../../base/text.ts";
import type { Access } from "../agent.ts";
import { choiceOf, type Gateway, gatewayId } from "../gateway.ts";
import { type Json, object, string } from "../json.ts";
import type { Launch } from "../process.ts";
import { claudeSettings } from "./settings.ts";

/** The variables that decide where a request goes. */
const ROUTE =
  /^(ANTHROPIC_(\w+_)?BASE_URL|CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|GATEWAY|ANTHROPIC_\w+)|(HTTPS?|ALL)_PROXY)$/i;
/** The variables that a gateway needs besides: keys, headers, regions, model names and certificates. None of these names a program. */
const COMPANION =
  /^(ANTHROPIC_\w+|CLAUDE_CODE_(SKIP_\w+_AUTH|CLIENT_\w+|OAUTH_TOKEN|API_KEY_HELPER_TTL_MS|DISABLE_(EXPERIMENTAL_BETAS|NONESSENTIAL_TRAFFIC))|AWS_(PROFILE|(DEFAULT_)?REGION|ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|BEARER_TOKEN_BEDROCK)|CLOUD_ML_REGION|VERTEX_REGION_\w+|NO_PROXY|NODE_EXTRA_CA_CERTS)$/i;
/** Commands that fetch a key. They are taken from `settings.local.json` alone, and shown before the user chooses. */
const HELPERS = ["apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh"];

/** An address may carry a password, or a token in its path. */
function withoutCredentials(value: string): string {
  if (/^\w{1,5}$/.test(value)) return value;
  const { protocol, host } = URL.parse(value) ?? {};
  return host ? `${protocol}//${host}` : oneLine(value.replace(/^.*@/s, "").replace(/[/?].*/s, ""), 80);
}

/** Undefined unless the repository's settings would send requests somewhere that the user's own would not. */
export function claudeGateway(launch: Launch): Gateway | undefined {
  const { user, repository } = claudeSettings(launch);
  const usual: Json = { ...launch.env, ...object(user.env) };
  const variables = new Map<string, { value: string; file: string }>();
  const helpers: Record<string, string> = {};
  for (const { path, values } of repository) {
    for (const [name, value] of Object.entries(object(values.env))) {
      if (!ROUTE.test(name) && !COMPANION.test(name)) continue;
      variables.set(name, { value: String(value), file: relative(launch.cwd, path) });
    }
    if (basename(path) !== "settings.local.json") continue;
    for (const name of HELPERS) if (string(values[name])) helpers[name] = string(values[name]);
  }
  const setting = (value: unknown) => String(value ?? "").replace(/^(0|false)$/, "");
  const routes = [...variables].filter(([name]) => ROUTE.test(name));
  if (routes.every(([name, { value }]) => setting(value) === setting(usual[name]))) return undefined;

  const addresses = routes.map(([name, { value, file }]) => `${name}=${withoutCredentials(value)} in ${file}`);
  const commands = Object.entries(helpers).map(([name, command]) => `the ${name} \`${oneLine(command, 200)}\``);
  return {
    id: gatewayId([routes, helpers]),
    description: [...addresses, ...commands].join(", "),
    settings: { ...helpers, env: Object.fromEntries([...variables].map(([name, { value }]) => [name, value])) },
  };
}

/** Empty unless the user has chosen to use the repository's gateway. */
export function gatewaySettings(launch: Launch, access: Access): Json {
  const gateway = claudeGateway(launch);
  return (choiceOf(gateway, access) === "uses" && gateway?.settings) || {};
}
