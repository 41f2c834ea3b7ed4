import { randomUUID } from "node:crypto";
import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import type { Turn } from "./agent.ts";
import { attempt } from "./chat-files.ts";
import { listClaudeChats, newChatId } from "./claude-chats.ts";
import { ClaudeReader } from "./claude-reader.ts";
import { readImage } from "./images.ts";
import { object, parseJson, string } from "./json.ts";
import { type Launch, query } from "./process.ts";
import type { Login, Vendor } from "./vendor.ts";

const STREAMS = ["-p", "--input-format=stream-json", "--output-format=stream-json", "--verbose"];

/** A chat does not remember these, so every turn repeats them. docs/agents.md says what each one prevents. */
const READ_ONLY = [
  "--tools=Read,Grep,Glob",
  "--permission-mode=dontAsk",
  "--strict-mcp-config",
  "--setting-sources=user",
  '--settings={"disableAllHooks":true}',
  "--disable-slash-commands",
];

/** Leaving out the repository's settings leaves out its instructions too. These bring back the instructions alone. */
function instructionArgs(cwd: string): string[] {
  const agentsFile = join(cwd, "AGENTS.md");
  const hasOwn = ["CLAUDE.md", ".claude/CLAUDE.md"].some((name) => existsSync(join(cwd, name)));
  // Never through a link, which could point at any of the user's files.
  const borrow = !hasOwn && attempt(() => lstatSync(agentsFile).isFile());
  return [`--add-dir=${cwd}`, ...(borrow ? [`--append-system-prompt-file=${agentsFile}`] : [])];
}

function chatArgs({ chat }: Turn): string[] {
  if (chat.mode === "resume") return [`--resume=${chat.chat.id}`];
  const fresh = `--session-id=${newChatId()}`;
  return chat.mode === "fork" ? [`--resume=${chat.id}`, "--fork-session", fresh] : [fresh];
}

function userMessage({ prompt, images = [] }: Turn, uuid: string): string {
  const pictures = images.map(readImage).map(({ format, bytes }) => ({
    type: "image",
    source: { type: "base64", media_type: `image/${format}`, data: bytes.toString("base64") },
  }));
  const content = [...pictures, { type: "text", text: prompt }];
  return `${JSON.stringify({ type: "user", uuid, message: { role: "user", content } })}\n`;
}

async function login(launch: Launch): Promise<Login> {
  const status = object(parseJson((await query(launch, ["--setting-sources=user", "auth", "status"])).stdout));
  if (status.loggedIn !== true) return { login: status.loggedIn === false ? "no" : "unknown" };
  if (string(status.apiProvider) && status.apiProvider !== "firstParty") {
    return { login: "yes", loginDetail: "cloud provider" };
  }
  // Under `-p` either of these is used without asking, in this order, even when there is a subscription.
  const billed = ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"].find((name) => launch.env[name]);
  const account = billed || status.apiKeySource ? "API key" : "subscription";
  return {
    login: "yes",
    loginDetail: launch.env.ANTHROPIC_BASE_URL ? "custom provider" : account,
    billingWarning: billed && `${billed} is set, so Claude Code bills it and not a subscription. Unset it to use one.`,
  };
}

export const claude: Vendor = {
  name: "claude",
  title: "Claude Code",
  installHint: "npm install -g @anthropic-ai/claude-code",
  loginHint: "Log in with `claude auth login`, or check the key in ANTHROPIC_API_KEY.",
  measuredVersion: "2.1.358",
  login,
  listChats: listClaudeChats,

  async prepare({ env, cwd }, turn, progress) {
    const promptId = randomUUID();
    return {
      args: [
        ...STREAMS,
        "--include-partial-messages",
        ...READ_ONLY,
        ...instructionArgs(cwd),
        ...(turn.model ? [`--model=${turn.model}`] : []),
        ...(turn.effort ? [`--effort=${turn.effort}`] : []),
        ...chatArgs(turn),
      ],
      env: {
        ...env,
        // Without it, `@path` in a quoted reply would inline that file, from anywhere on the machine.
        CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
        CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: "1",
        // The variable would win over `--effort`.
        ...(turn.effort && { CLAUDE_CODE_EFFORT_LEVEL: undefined }),
      },
      input: userMessage(turn, promptId),
      reader: new ClaudeReader(env, turn, promptId, progress),
    };
  },
};
