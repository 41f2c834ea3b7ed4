// `bf hook`: what the plugin's hooks run.

import type { Readable } from "node:stream";
import type { ReadStream } from "node:tty";
import { SEAT_VARIABLE } from "../agents/agent.ts";
import { records } from "../agents/chat-files.ts";
import { type Json, object, parseJson, string } from "../agents/json.ts";
import { readStream } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import { loadConfig } from "../config/load.ts";
import type { Proposal } from "../council/planning/plan-mode.ts";
import type { ContextOptions } from "../session/context.ts";
import { setNote, withoutNote } from "./plan-note.ts";
import { reviewForHook } from "./plan-review.ts";

export const HOOKS = ["plan", "chat"] as const;

/** How far back in a Codex chat the plan is looked for. It is among the last records of its turn. */
const TRANSCRIPT_BYTES = 16_000_000;

/** Returns what to print for the CLI that called, which is nothing if there is nothing to do. */
export async function runHook(name: (typeof HOOKS)[number], stdin: Readable, options: ContextOptions): Promise<string> {
  if (options.env[SEAT_VARIABLE] || (stdin as ReadStream).isTTY) return "";
  const payload = object(parseJson(await readStream(stdin, { name: "The hook's input", limit: LIMITS.request })));
  const answer = name === "plan" ? await planHook(payload, options) : chatHook(payload);
  return answer ? `${JSON.stringify(answer)}\n` : "";
}

/**
 * Adds `chat_id` to a call of the `ask` tool that has `with_chat`. The server cannot take the id from its environment:
 * that is set once, and `/clear` starts a new chat.
 */
function chatHook({ tool_input, session_id }: Json): Json | undefined {
  const input = object(tool_input);
  if (!input.with_chat) return undefined;
  return { hookSpecificOutput: { hookEventName: "PreToolUse", updatedInput: { ...input, chat_id: session_id } } };
}

async function planHook(payload: Json, options: ContextOptions): Promise<Json | undefined> {
  const proposal = proposalIn(payload);
  if (!proposal) return undefined;
  // A config that cannot be read may be one that asks for a review, so the person is told what is wrong with it.
  const config = await loadConfig({ root: undefined, env: options.env }).catch(() => undefined);
  if (config?.planReview === false) return undefined;

  const cwd = string(payload.cwd) || options.cwd;
  const file = string(object(payload.tool_input).planFilePath);
  const text = withoutNote(file, proposal.text);
  const { toAuthor, toPerson, warns } = await reviewForHook({ ...proposal, text }, { ...options, cwd });
  if (file) setNote(file, proposal.text, warns ? toPerson : undefined);
  // A plan that passes gets no decision: "allow" would approve it in the person's place.
  if (toAuthor === undefined) return { systemMessage: toPerson };
  if (proposal.author === "codex") return { decision: "block", reason: toAuthor };
  const refusal = { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: toAuthor };
  return { hookSpecificOutput: refusal };
}

function proposalIn(payload: Json): Proposal | undefined {
  const chat = string(payload.session_id);
  if (payload.tool_name === "ExitPlanMode") {
    return { author: "claude", chat, text: string(object(payload.tool_input).plan) };
  }
  const text = payload.turn_id ? codexPlan(string(payload.transcript_path), payload.turn_id) : undefined;
  return text === undefined ? undefined : { author: "codex", chat, text };
}

/** Codex's payload has neither the plan nor the mode, but the turn's last plan is already in the chat's file. */
function codexPlan(transcript: string, turn: unknown): string | undefined {
  for (const record of records(transcript, "end", TRANSCRIPT_BYTES)) {
    const { type, turn_id, item } = object(record.payload);
    if (record.type !== "event_msg" || turn_id === undefined) continue;
    if (type === "task_started") return undefined;
    if (turn_id === turn && type === "item_completed" && object(item).type === "Plan") return string(object(item).text);
  }
  return undefined;
}
