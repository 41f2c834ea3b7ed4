import { randomUUID } from "node:crypto";
import type { Turn } from "../agent.ts";
import { UUID } from "../chat-files.ts";
import { type Image, readImage } from "../images.ts";
import { object, parseJson, string } from "../json.ts";
import { type Launch, query } from "../process.ts";
import type { Login, Vendor } from "../vendor.ts";
import { listClaudeChats, newChatId } from "./chats.ts";
import { accessArgs, checkClaude, surveyClaude } from "./guard.ts";
import { instructionArgs, instructionNote, nestedInstructions } from "./instructions.ts";
import { ClaudeReader } from "./reader.ts";
import { claudeSettings, unreadable } from "./settings.ts";

const STREAMS = ["-p", "--input-format=stream-json", "--output-format=stream-json", "--verbose"];

function chatArgs({ chat }: Turn): string[] {
  if (chat.mode === "resume") return [`--resume=${chat.chat.id}`];
  const fresh = `--session-id=${newChatId()}`;
  return chat.mode === "fork" ? [`--resume=${chat.id}`, "--fork-session", fresh] : [fresh];
}

/** The note goes here because a resumed or adopted chat ignores additions to its system prompt. */
function userMessage(prompt: string, images: Image[], uuid: string, note: string | undefined): string {
  const pictures = images.map(({ format, bytes }) => ({
    type: "image",
    source: { type: "base64", media_type: `image/${format}`, data: bytes.toString("base64") },
  }));
  const content = [...pictures, ...[note ?? [], prompt].flat().map((text) => ({ type: "text", text }))];
  return `${JSON.stringify({ type: "user", uuid, message: { role: "user", content } })}\n`;
}

async function login(launch: Launch): Promise<Login> {
  const status = object(parseJson((await query(launch, ["--setting-sources=user", "auth", "status"])).stdout));
  if (status.loggedIn !== true) return { login: status.loggedIn === false ? "no" : "unknown" };
  if (string(status.apiProvider) && status.apiProvider !== "firstParty") {
    return { login: "yes", loginDetail: "cloud provider" };
  }
  const hasKey = launch.env.ANTHROPIC_AUTH_TOKEN || launch.env.ANTHROPIC_API_KEY || status.apiKeySource;
  const account = hasKey ? "API key" : "subscription";
  return { login: "yes", loginDetail: launch.env.ANTHROPIC_BASE_URL ? "custom provider" : account };
}

export function claude(): Vendor {
  /** Begun by `warmUp`, for the next turn in that folder alone. */
  const searches = new Map<string, Promise<string[]>>();
  return {
    name: "claude",
    title: "Claude Code",
    installHint: "npm install -g @anthropic-ai/claude-code",
    loginHint: "Log in with `claude auth login`, or check the key in ANTHROPIC_API_KEY.",
    measuredVersion: "2.1.358",
    chatId: UUID,
    login,
    listChats: listClaudeChats,
    unreadable: async (launch) => unreadable(claudeSettings(launch), launch),
    survey: surveyClaude,
    check: async (launch, access) => checkClaude(launch, access),
    warmUp(launch, stop) {
      if (searches.has(launch.cwd)) return;
      searches.set(launch.cwd, nestedInstructions(launch, stop));
      stop?.addEventListener("abort", () => searches.delete(launch.cwd));
    },

    async prepare(launch, turn, progress, stop) {
      const { env, cwd } = launch;
      const promptId = randomUUID();
      const images = (turn.images ?? []).map(readImage);
      const note = instructionNote(launch, searches.get(cwd) ?? nestedInstructions(launch, stop));
      searches.delete(cwd);
      const access = accessArgs(launch, turn);
      return {
        args: [
          ...STREAMS,
          "--include-partial-messages",
          ...access.args,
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
        input: note.then((text) => userMessage(turn.prompt, images, promptId, text)),
        reader: new ClaudeReader(env, turn, promptId, progress),
        cleanUp: access.cleanUp,
      };
    },
  };
}
