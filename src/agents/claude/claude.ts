import { randomUUID } from "node:crypto";
import type { Turn } from "../agent.ts";
import { UUID } from "../chat-files.ts";
import { type Image, readImage } from "../images.ts";
import type { Vendor } from "../vendor.ts";
import { listClaudeChats, newChatId } from "./chats.ts";
import { claudeGateway } from "./gateway.ts";
import { accessArgs, checkCopyIsOpen, claudeNotices } from "./guard.ts";
import { instructionArgs, instructionNote } from "./instructions.ts";
import { login } from "./login.ts";
import { ClaudeReader, OLDEST_CLAUDE } from "./reader.ts";
import { claudeDenies } from "./settings.ts";

const STREAMS = ["-p", "--input-format=stream-json", "--output-format=stream-json", "--verbose"];

function chatArgs({ chat }: Turn): string[] {
  if (chat.mode === "resume") return [`--resume=${chat.chat.id}`];
  const fresh = `--session-id=${newChatId()}`;
  return chat.mode === "fork" ? [`--resume=${chat.id}`, "--fork-session", fresh] : [fresh];
}

/** The `note` goes in the message, because a resumed or adopted chat ignores additions to its system prompt. */
function userMessage(prompt: string, images: Image[], uuid: string, note: string): string {
  const pictures = images.map(({ format, bytes }) => ({
    type: "image",
    source: { type: "base64", media_type: `image/${format}`, data: bytes.toString("base64") },
  }));
  const content = [...pictures, ...[note, prompt].map((text) => ({ type: "text", text }))];
  return `${JSON.stringify({ type: "user", uuid, message: { role: "user", content } })}\n`;
}

export const claude: Vendor = {
  name: "claude",
  title: "Claude Code",
  npmPackage: "@anthropic-ai/claude-code",
  selfUpdate: "claude update",
  loginHint:
    "Run `claude auth login` in a terminal, or check the key in ANTHROPIC_API_KEY. A desktop app's login does not reach a seat.",
  oldestVersion: OLDEST_CLAUDE,
  tellsVersion: true,
  settingsNames: [".claude"],
  chatId: UUID,
  login,
  listChats: listClaudeChats,
  denies: claudeDenies,
  canWithhold: true,
  gateway: claudeGateway,
  notices: claudeNotices,
  check: checkCopyIsOpen,

  async prepare(launch, turn, progress) {
    const { env } = launch;
    const { view } = turn;
    const promptId = randomUUID();
    const images = (turn.images ?? []).map(readImage);
    const note = instructionNote(launch, view);
    return {
      args: [
        ...STREAMS,
        "--include-partial-messages",
        ...accessArgs(launch, turn),
        ...instructionArgs(view),
        ...(turn.model ? [`--model=${turn.model}`] : []),
        ...(turn.effort ? [`--effort=${turn.effort}`] : []),
        ...chatArgs(turn),
      ],
      cwd: view.root,
      env: {
        ...env,
        // Without it, `@path` in a quoted reply would inline that file, from anywhere on the machine.
        CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
        CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: "1",
        // Otherwise it is told the `git status` of the copy, which has no commit.
        CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: "1",
        // The variable would win over `--effort`.
        ...(turn.effort && { CLAUDE_CODE_EFFORT_LEVEL: undefined }),
      },
      input: userMessage(turn.prompt, images, promptId, note),
      reader: new ClaudeReader(env, turn, promptId, progress),
    };
  },
};
