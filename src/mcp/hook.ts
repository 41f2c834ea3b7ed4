// `bf hook`: what the plugin's hooks run.

import type { Readable } from "node:stream";
import type { ReadStream } from "node:tty";
import { SEAT_VARIABLE } from "../agents/agent.ts";
import { type Json, object, parseJson, string } from "../agents/json.ts";
import { readStream } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import { setNote } from "../council/planning/plan-note.ts";
import type { ContextOptions } from "../session/context.ts";
import { codexPlan, typedInClaude, typedInCodex } from "./outer-chat.ts";

export const HOOKS = ["plan", "chat"] as const;

/** Returns what to print for the CLI that called, which is nothing if there is nothing to do. */
export async function runHook(name: (typeof HOOKS)[number], stdin: Readable, options: ContextOptions): Promise<string> {
  if (options.env[SEAT_VARIABLE] || (stdin as ReadStream).isTTY) return "";
  const payload = object(parseJson(await readStream(stdin, { name: "The hook's input", limit: LIMITS.request })));
  const answer = name === "plan" ? await planHook(payload, options) : chatHook(payload);
  return answer ? `${JSON.stringify(answer)}\n` : "";
}

/**
 * Adds to a tool call what the server cannot know, since it is started once: the folder that the agent is in now, and
 * for `with_chat` the chat's id, which `/clear` changes.
 */
function chatHook({ tool_input, session_id, cwd }: Json): Json {
  const input = object(tool_input);
  const updatedInput = { ...input, cwd, ...(input.with_chat ? { chat_id: session_id } : {}) };
  return { hookSpecificOutput: { hookEventName: "PreToolUse", updatedInput } };
}

async function planHook(payload: Json, options: ContextOptions): Promise<Json | undefined> {
  const { plan, planFilePath } = object(payload.tool_input);
  const transcript = string(payload.transcript_path);
  const author = payload.tool_name === "ExitPlanMode" ? "claude" : "codex";
  const text = author === "claude" ? string(plan) : codexPlan(transcript, payload.turn_id);
  if (text === undefined) return undefined;

  // Codex runs this hook after every turn, so the rest is loaded only once there is a plan to review.
  const { loadConfig } = await import("../config/load.ts");
  // A config that cannot be read may be one that asks for a review, so the person is told what is wrong with it.
  const config = await loadConfig({ root: undefined, env: options.env }).catch(() => undefined);
  if (config?.planReview === false) {
    // A note from before reviews were turned off would now stand above another text.
    setNote(string(planFilePath), text, undefined);
    return undefined;
  }
  const { reviewForHook } = await import("./plan-review.ts");

  const proposal = {
    author,
    text,
    chat: string(payload.session_id),
    turn: string(payload.prompt_id ?? payload.turn_id),
    typed: author === "claude" ? typedInClaude(transcript) : typedInCodex(transcript),
  };
  const cwd = string(payload.cwd) || options.cwd;
  const { toAuthor, toPerson } = await reviewForHook(proposal, string(planFilePath), { ...options, cwd });
  // A plan that passes gets no decision: "allow" would approve it in the person's place.
  if (toAuthor === undefined) return { systemMessage: toPerson };
  if (author === "codex") return { decision: "block", reason: toAuthor };
  const refusal = { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: toAuthor };
  return { hookSpecificOutput: refusal };
}
