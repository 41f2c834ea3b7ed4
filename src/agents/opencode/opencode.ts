import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../base/errors.ts";
import { writeAtomic } from "../../base/files.ts";
import { realPath } from "../../base/paths.ts";
import type { Access, Turn } from "../agent.ts";
import { configFolder } from "../environment.ts";
import { globOf } from "../globs.ts";
import { type Json, object, parseJson } from "../json.ts";
import { checkRoutes, surveyRoutes } from "../other-provider.ts";
import type { Launch } from "../process.ts";
import { firstPlainFile, makeSeatFolder, seatsFolder, whereabouts } from "../seat-folder.ts";
import type { Login, Vendor } from "../vendor.ts";
import { checkCanRead, refusesToRead, seatPermissions } from "./permissions.ts";
import { OpencodeReader } from "./reader.ts";
import { type OpencodeSettings, opencodeRoutes, opencodeSettings, serverNames, userSettings } from "./settings.ts";

const AGENT = "bf-seat";

function check(launch: Launch, access: Access): OpencodeSettings {
  const settings = opencodeSettings(launch);
  checkRoutes(opencodeRoutes(settings), access);
  checkCanRead(settings);
  seatsFolder(launch);
  return settings;
}

/** An empty repository, or opencode would take over any that it found above, such as one of the user's dotfiles. */
function makeFolder(launch: Launch): string {
  const folder = makeSeatFolder(launch, "opencode");
  for (const name of ["objects", "refs"]) mkdirSync(join(folder, ".git", name), { recursive: true });
  writeAtomic(join(folder, ".git/HEAD"), "ref: refs/heads/main\n");
  return folder;
}

/** These outrank the user's settings. docs/agents.md says what each one prevents. */
function seatSettings(settings: OpencodeSettings, turn: Turn, seat: string, root: string): Json {
  const places = { seat, root, folders: (turn.folders ?? []).map(realPath) };
  const instructions = firstPlainFile(root, ["AGENTS.md", "CLAUDE.md"]);
  return {
    share: "disabled",
    autoupdate: false,
    snapshot: false,
    lsp: false,
    formatter: false,
    // The summary of a compaction comes as the same events as a reply.
    compaction: { auto: false },
    instructions: instructions ? [join(root, instructions)] : [],
    mcp: Object.fromEntries(serverNames(settings).map((name) => [name, { enabled: false }])),
    // An `--agent` that is not found gives way to this one.
    default_agent: AGENT,
    agent: {
      [AGENT]: {
        mode: "primary",
        prompt: `You help to plan changes to a repository, which you can read but not change. ${whereabouts(root)}`,
        permission: seatPermissions(settings, places, turn.web === true),
      },
    },
  };
}

/** opencode fills in `{env:…}` and `{file:…}` before it parses. The user's own may need that, and no other text may. */
function inlineSettings(user: Json, seat: Json): string {
  const own = JSON.stringify(seat).replace(/\{(?=env:|file:)/g, "\\u007b");
  const kept = JSON.stringify(Object.fromEntries(Object.entries(user).filter(([key]) => !(key in seat))));
  return kept === "{}" ? own : `${kept.slice(0, -1)},${own.slice(1)}`;
}

/** Which provider a turn needs depends on its model, and keys may be in any of hundreds of variables. */
async function login({ env }: Launch): Promise<Login> {
  const path = join(configFolder(env, "XDG_DATA_HOME", ".local/share"), "opencode/auth.json");
  const stored = Object.keys(object(parseJson(attempt(() => readFileSync(path, "utf8")) ?? "")));
  if (stored.length > 0) return { login: "yes", loginDetail: "stored login" };
  const isCustom = attempt(() => userSettings(env).user.some(({ provider }) => provider));
  return { login: "unknown", loginDetail: isCustom ? "custom provider" : undefined };
}

export const opencode: Vendor = {
  name: "opencode",
  title: "opencode",
  installHint: "npm install -g opencode-ai",
  loginHint: "Log in with `opencode auth login`, or check the key that its provider uses.",
  measuredVersion: "1.19.5",
  cannot: ["adopt", "images"],
  chatId: /^ses_\w+$/,
  login,
  async unreadable(launch, files) {
    const settings = opencodeSettings(launch);
    return files.filter((path) => refusesToRead(settings, path)).map(globOf);
  },
  survey: (launch, access) => surveyRoutes("opencode", opencodeRoutes(opencodeSettings(launch)), access),
  check: async (launch, access) => check(launch, access),

  async prepare(launch, turn, progress) {
    const settings = check(launch, turn);
    const root = realPath(launch.cwd);
    const cwd = makeFolder(launch);
    return {
      args: [
        // With a title, no request is spent on making one up.
        ...["run", "--format=json", "--pure", `--agent=${AGENT}`, "--title=bf"],
        ...["--print-logs", "--log-level=ERROR"],
        ...(turn.model ? [`--model=${turn.model}`] : []),
        ...(turn.effort ? [`--variant=${turn.effort}`] : []),
        ...(turn.chat.mode === "resume" ? [`--session=${turn.chat.chat.id}`] : []),
      ],
      cwd,
      env: {
        ...launch.env,
        OPENCODE_DISABLE_PROJECT_CONFIG: "1",
        OPENCODE_DISABLE_EXTERNAL_SKILLS: "1",
        OPENCODE_CONFIG_CONTENT: inlineSettings(settings.inline, seatSettings(settings, turn, cwd, root)),
      },
      input: turn.prompt,
      reader: new OpencodeReader(root, turn.model, progress),
    };
  },
};
