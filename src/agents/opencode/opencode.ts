// Started in a repository, opencode runs its plugins whatever the options say. So it is started in a folder of bf's own,
// and is told where the copy is.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../base/errors.ts";
import { listOf } from "../../base/text.ts";
import type { Notice } from "../agent.ts";
import { makeEmptyRepository } from "../copy.ts";
import { unusableGateway } from "../gateway.ts";
import { type Json, object, readJson, string, strings } from "../json.ts";
import type { Launch } from "../process.ts";
import type { Login, SeatTurn, Vendor } from "../vendor.ts";
import { makeSeatFolder, whereTheFilesAre } from "../view.ts";
import { checkCanRead, opencodeDenies, seatPermissions } from "./permissions.ts";
import { OpencodeReader } from "./reader.ts";
import {
  type OpencodeSettings,
  opencodeData,
  opencodeRoutes,
  opencodeSettings,
  serverNames,
  userSettings,
} from "./settings.ts";

const AGENT = "bf-seat";
/** Those that are checked for a key although the user's settings do not name them. */
const USUAL_PROVIDERS = ["anthropic", "openai", "google", "openrouter"];
/** Where a provider's variable is not like `OPENAI_API_KEY`. */
const KEY_VARIABLES: Record<string, string[]> = { google: ["GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY"] };

/** The seat's own settings, which outrank the user's. opencode's `plan` agent would obey their `allow` rules. */
function seatSettings(settings: OpencodeSettings, { env }: Launch, turn: SeatTurn): Json {
  const { view } = turn;
  const instructions = ["AGENTS.md", "CLAUDE.md"].map((name) => join(view.root, name)).find(existsSync);
  return {
    share: "disabled",
    autoupdate: false,
    snapshot: false,
    lsp: false,
    formatter: false,
    // A compaction's summary would be taken for the reply, since it comes as the same events.
    compaction: { auto: false },
    instructions: instructions ? [instructions] : [],
    mcp: Object.fromEntries(serverNames(settings).map((name) => [name, { enabled: false }])),
    // An `--agent` that is not found gives way to this one.
    default_agent: AGENT,
    agent: {
      [AGENT]: {
        mode: "primary",
        prompt: `You help to plan changes to a repository, which you can read but not change. ${whereTheFilesAre(view)}`,
        permission: seatPermissions(settings, env, turn),
      },
    },
  };
}

/**
 * Joins the user's inline settings and the seat's into one JSON text. opencode fills in `{env:…}` and `{file:…}` before
 * it parses. The user's may rely on that, but in the seat's it is escaped, since a folder may be named `{file:~/x}`.
 */
function inlineSettings(user: Json, seat: Json): string {
  const own = JSON.stringify(seat).replace(/\{(?=env:|file:)/g, "\\u007b");
  const kept = JSON.stringify(Object.fromEntries(Object.entries(user).filter(([key]) => !(key in seat))));
  return kept === "{}" ? own : `${kept.slice(0, -1)},${own.slice(1)}`;
}

const storedLogins = (env: NodeJS.ProcessEnv) => readJson(join(opencodeData(env), "auth.json"));

/** Names each provider whose models would be billed to a key. A stored login wins over a variable. */
function billingNotices({ env }: Launch): Notice[] {
  const settings: Json = Object.assign({}, ...userSettings(env).user);
  const stored = storedLogins(env);
  const configured = (provider: string) => object(object(object(settings.provider)[provider]).options);
  const hasKey = (provider: string) => {
    if (stored[provider]) return object(stored[provider]).type === "api";
    const variables = KEY_VARIABLES[provider] ?? [`${provider.toUpperCase().replace(/\W/g, "_")}_API_KEY`];
    return configured(provider).apiKey || variables.some((name) => env[name]);
  };
  const isEnabled = (provider: string) =>
    strings(settings.enabled_providers ?? [provider]).includes(provider) &&
    !strings(settings.disabled_providers).includes(provider);
  const named = [
    ...Object.keys({ ...stored, ...object(settings.provider) }),
    string(settings.model).split("/")[0] ?? "",
  ];
  // As for the other agents, a custom provider earns no notice.
  const billed = [...new Set([...USUAL_PROVIDERS, ...named])].filter(
    (provider) => isEnabled(provider) && hasKey(provider) && !configured(provider).baseURL,
  );
  const text = `For the models of ${listOf(billed)}, opencode bills an API key and not a subscription.`;
  return billed.length > 0 ? [{ topic: "billing", text }] : [];
}

/** Which provider a turn needs depends on its model, and keys may be in any of hundreds of variables. */
async function login({ env }: Launch): Promise<Login> {
  const stored = Object.keys(storedLogins(env));
  if (stored.length > 0) return { login: "yes", loginDetail: "stored login" };
  const isCustom = attempt(() => userSettings(env).user.some(({ provider }) => provider));
  return { login: "unknown", loginDetail: isCustom ? "custom provider" : undefined };
}

export const opencode: Vendor = {
  name: "opencode",
  title: "opencode",
  npmPackage: "opencode-ai",
  selfUpdate: "opencode upgrade",
  loginHint: "Log in with `opencode auth login`, or check the key that its provider uses.",
  oldestVersion: "1.18.33",
  settingsNames: [".opencode", "opencode.json", "opencode.jsonc"],
  cannot: ["adopt", "images"],
  chatId: /^ses_\w+$/,
  login,
  denies: opencodeDenies,
  gateway: (launch) => unusableGateway(opencodeRoutes(opencodeSettings(launch))),
  notices: billingNotices,
  check: checkCanRead,

  async prepare(launch, turn, progress) {
    const settings = opencodeSettings(launch);
    const cwd = makeSeatFolder(launch, "opencode");
    makeEmptyRepository(cwd);
    return {
      args: [
        // With a title, no request is spent on making one up.
        ...["run", "--format=json", "--pure", `--agent=${AGENT}`, "--title=bf"],
        ...["--print-logs", "--log-level=INFO"],
        ...(turn.model ? [`--model=${turn.model}`] : []),
        ...(turn.effort ? [`--variant=${turn.effort}`] : []),
        ...(turn.chat.mode === "resume" ? [`--session=${turn.chat.chat.id}`] : []),
      ],
      cwd,
      env: {
        ...launch.env,
        OPENCODE_DISABLE_PROJECT_CONFIG: "1",
        OPENCODE_DISABLE_EXTERNAL_SKILLS: "1",
        OPENCODE_CONFIG_CONTENT: inlineSettings(settings.inline, seatSettings(settings, launch, turn)),
      },
      input: turn.prompt,
      reader: new OpencodeReader(turn.view.root, turn.model, progress),
    };
  },
};
