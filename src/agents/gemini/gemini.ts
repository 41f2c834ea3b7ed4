// Started in a repository, Gemini CLI runs its hooks whatever the options say. So it is started in a folder of bf's own,
// and is given the copy as a further folder.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify as toToml } from "smol-toml";
import { attempt } from "../../base/errors.ts";
import type { Access, Notice } from "../agent.ts";
import { UUID } from "../chat-files.ts";
import { notStarted } from "../failures.ts";
import { unusableGateway } from "../gateway.ts";
import type { Launch } from "../process.ts";
import type { Login, Vendor } from "../vendor.ts";
import { makeSeatFolder, whereTheFilesAre } from "../view.ts";
import { geminiDenies, seatPolicy, seatTools } from "./policy.ts";
import { GeminiReader, PERSONAL_GOOGLE_LOGIN } from "./reader.ts";
import {
  authType,
  type GeminiSettings,
  geminiHome,
  geminiRoutes,
  geminiSettings,
  listed,
  userSettings,
  userVariables,
} from "./settings.ts";

const TITLE = "Gemini CLI";

/** Every turn repeats these. The policy leaves four reading tools. The CLI's plan mode would obey the user's `allow` rules. */
const READ_ONLY = [
  "--approval-mode=default",
  "--policy=policy.toml",
  "--allowed-mcp-server-names=bf-none",
  "--extensions=none",
];

/**
 * Gemini CLI puts the file in place of an `@path`. The seat's own folder ignores everything, which stops any path that
 * stays within it, such as `@codex`. The others get a backslash, which the model sees.
 */
export function withoutFileMentions(prompt: string): string {
  const escaped = prompt.replace(/(?<!\\)@(?:"|(?:\\.|[^ \t\n\r,;!?()[\]{}"'`])+)/g, (mention) =>
    /^@([/."~]|\w:)|\.\.|[\\%]/.test(mention) ? mention.replace(/(?<!\\)@/g, "\\@") : mention,
  );
  // Nor may it start a command.
  return escaped.startsWith("/") ? ` ${escaped}` : escaped;
}

function instructionNames(root: string, settings: GeminiSettings): string[] {
  const chosen = listed(settings, "context.fileName").filter((name) => /^[\w-][\w.-]*\.md$/i.test(name));
  const names = ["GEMINI.md", ...chosen];
  const hasOwn = names.some((name) => existsSync(join(root, name)));
  return [...new Set(hasOwn ? names : [...names, "AGENTS.md"])];
}

/** The seat's own settings, which outrank the user's. `folders` are the names of variables, since a `$` in a path would be expanded. */
function seatSettings(tools: string[], folders: string[], fileName: string[]) {
  return {
    hooksConfig: { enabled: false },
    skills: { enabled: false },
    ide: { enabled: false },
    general: { checkpointing: { enabled: false }, plan: { enabled: false }, topicUpdateNarration: false },
    experimental: { enableAgents: false, autoMemory: false },
    tools: { core: tools, discoveryCommand: "", callCommand: "", useRipgrep: false },
    mcp: { serverCommand: "" },
    context: {
      fileName,
      includeDirectories: folders.map((name) => `$${name}`),
      loadMemoryFromIncludeDirectories: true,
      // It is part of the system prompt, so each new file would cost the provider's cache of the whole chat.
      includeDirectoryTree: false,
      fileFiltering: { respectGeminiIgnore: true, enableRecursiveFileSearch: false },
    },
  };
}

function check(launch: Launch, access: Access): void {
  const { GEMINI_RESTRICTED_MODE } = userVariables(launch.env);
  if (GEMINI_RESTRICTED_MODE === "true") {
    throw notStarted(
      "in restricted mode it would ignore the settings that turn off hooks",
      "Unset GEMINI_RESTRICTED_MODE.",
    );
  }
  seatTools(geminiSettings(launch), access);
}

function billingNotices({ env }: Launch): Notice[] {
  const text = `${TITLE} is set to bill an API key, and not a subscription.`;
  return accountOf(env).loginDetail === "API key" ? [{ topic: "billing", text }] : [];
}

/** Read from its files, since Gemini CLI has no command that reports its login. A login may also be in the system's keychain, where bf does not look. */
function accountOf(env: NodeJS.ProcessEnv): Login {
  const variables = attempt(() => userVariables(env)) ?? env;
  const chosen = attempt(() => authType(userSettings(env)));
  const hasKey = Boolean(variables.GEMINI_API_KEY);
  if (chosen === "oauth-personal" || (!chosen && variables.GOOGLE_GENAI_USE_GCA)) {
    // A company's account or licence needs a project, so one with none is personal.
    if (!variables.GOOGLE_CLOUD_PROJECT && !variables.GOOGLE_CLOUD_PROJECT_ID) {
      const { cause, remedy } = PERSONAL_GOOGLE_LOGIN;
      return { login: "no", loginDetail: "personal Google account", loginHint: `${TITLE} ${cause}. ${remedy}` };
    }
    const isStored = existsSync(join(geminiHome(env), "oauth_creds.json"));
    return { login: isStored ? "yes" : "unknown", loginDetail: "Google account" };
  }
  if (chosen ? chosen !== "gemini-api-key" : variables.GOOGLE_GENAI_USE_VERTEXAI) {
    return { login: "unknown", loginDetail: "cloud provider" };
  }
  if (!chosen && !hasKey) return { login: "no" };
  const loginDetail = variables.GOOGLE_GEMINI_BASE_URL ? "custom provider" : "API key";
  return { login: hasKey ? "yes" : "unknown", loginDetail };
}

export const gemini: Vendor = {
  name: "gemini",
  title: TITLE,
  npmPackage: "@google/gemini-cli",
  loginHint: "Check the key in GEMINI_API_KEY, or choose another way in with `/auth` in `gemini`.",
  oldestVersion: "0.61.0",
  settingsNames: [".gemini", ".geminiignore"],
  cannot: ["adopt", "images", "effort"],
  chatId: UUID,
  login: async ({ env }) => accountOf(env),
  denies: geminiDenies,
  gateway: (launch) => unusableGateway(geminiRoutes(launch, geminiSettings(launch))),
  notices: billingNotices,
  check,

  async prepare(launch, turn, progress) {
    const settings = geminiSettings(launch);
    const tools = seatTools(settings, turn);
    const { view } = turn;
    const { root } = view;
    const folders = Object.fromEntries([root, ...view.folders].map((path, n) => [`BF_FOLDER_${n}`, path]));
    const id = turn.chat.mode === "resume" ? turn.chat.chat.id : randomUUID();
    // A chat can be resumed only from the folder where it began. One for each chat keeps seats' settings apart.
    const name = `bf-${id}`;
    const cwd = makeSeatFolder(launch, name);
    mkdirSync(join(cwd, ".gemini"), { recursive: true });
    const files = {
      ".gemini/settings.json": JSON.stringify(
        seatSettings(tools, Object.keys(folders), instructionNames(root, settings)),
      ),
      "policy.toml": toToml({ rule: seatPolicy(launch, settings, view, tools) }),
      ".geminiignore": "*\n",
      "GEMINI.md": whereTheFilesAre(view),
    };
    for (const [path, text] of Object.entries(files)) writeFileSync(join(cwd, path), text);
    const prompt = withoutFileMentions(turn.prompt);
    return {
      args: [
        "--output-format=stream-json",
        ...READ_ONLY,
        ...(turn.model ? [`--model=${turn.model}`] : []),
        turn.chat.mode === "resume" ? `--resume=${id}` : `--session-id=${id}`,
      ],
      cwd,
      env: {
        ...launch.env,
        ...folders,
        // Trust is for bf's own folder, whose settings are ignored without it.
        GEMINI_CLI_TRUST_WORKSPACE: "true",
        // Otherwise it starts a second Node, only to give that more memory.
        GEMINI_CLI_NO_RELAUNCH: "true",
        // Otherwise a lapsed login opens a browser, and waits.
        NO_BROWSER: "true",
        // After an error it writes the whole chat to the temporary folder, for any user of the machine to read.
        TMPDIR: cwd,
        GEMINI_SYSTEM_MD: "false",
        GEMINI_WRITE_SYSTEM_MD: "false",
        GEMINI_CLI_IDE_WORKSPACE_PATH: undefined,
      },
      input: prompt,
      reader: new GeminiReader({ chats: join(geminiHome(launch.env), "tmp", name, "chats"), root, prompt }, progress),
      ownFolder: cwd,
    };
  },
};
