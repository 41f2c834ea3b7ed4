// Reads the user's own chat, from its end, for what plan mode's hook is not given: the words that the user typed while
// this plan was made. Nothing else leaves the chat: no earlier talk, none of the agent's replies, and no tool's output.

import { records } from "../agents/chat-files.ts";
import { type Json, object, objects, string, textsOf } from "../agents/json.ts";
import { shortHash } from "../base/ids.ts";
import { quote } from "../base/text.ts";
import type { TypedWords } from "../council/planning/plan-mode.ts";

/** How far back a chat is read, if plan mode goes on for that long. */
const MOST_BYTES = 64_000_000;

/** Codex's payload has neither the plan nor the mode, but the turn's last plan is already in the chat's file. */
export function codexPlan(transcript: string, turn: unknown): string | undefined {
  for (const record of records(transcript, "end", MOST_BYTES)) {
    const { type, turn_id, item } = object(record.payload);
    if (record.type !== "event_msg" || turn_id === undefined) continue;
    if (type === "task_started") return undefined;
    if (turn_id === turn && type === "item_completed" && object(item).type === "Plan") return string(object(item).text);
  }
  return undefined;
}

/** Oldest first, from the last turn and the unbroken run of plan-mode turns before it. */
export function typedInCodex(transcript: string): TypedWords[] {
  const words: TypedWords[] = [];
  let ofTurn: TypedWords[] = [];
  let isLastTurn = true;
  // How many of the next older turns the user has taken back in Codex.
  let rewound = 0;
  for (const record of records(transcript, "end", MOST_BYTES)) {
    const payload = object(record.payload);
    ofTurn.unshift(...identified(record.timestamp, codexWords(payload)));
    if (payload.type === "thread_rolled_back") rewound += Number(payload.num_turns);
    if (payload.type !== "task_started") continue;
    if (rewound > 0) rewound--;
    else if (isLastTurn || payload.collaboration_mode_kind === "plan") words.unshift(...ofTurn);
    else break;
    [ofTurn, isLastTurn] = [[], false];
  }
  return words;
}

function codexWords({ type, item, message, questions }: Json): string[] {
  if (type === "verified_answer") return objects(questions).map(({ question, answer }) => answerTo(question, answer));
  if (type === "user_message") return [string(message)];
  return type === "item_completed" && object(item).type === "UserMessage" ? textsOf(object(item).content) : [];
}

/**
 * Oldest first, from the last turn and the unbroken run of plan-mode turns before it, back to any plan that was approved.
 * A turn is in plan mode if its prompt was sent in that mode, or if the mode began during it.
 */
export function typedInClaude(transcript: string): TypedWords[] {
  const words: TypedWords[] = [];
  /** The words of turns that are not yet known to be in plan mode. A slash command's record names no mode. */
  const unsure: TypedWords[] = [];
  let isPlanning = true;
  let parent: unknown;
  for (const record of records(transcript, "end", MOST_BYTES)) {
    // What lies between a prompt and its parent is a branch of the chat that the user has rewound.
    if (record.isSidechain || (parent !== undefined && record.uuid !== parent)) continue;
    parent = undefined;
    // The result of `ExitPlanMode` has the plan only if the user approved it.
    if (string(object(record.toolUseResult).plan)) break;
    if (object(record.attachment).type === "plan_mode") isPlanning = true;
    const prompt = claudePrompt(record);
    unsure.unshift(...identified(record.uuid, prompt === undefined ? claudeRemarks(record) : [prompt]));
    if (isPlanning || record.permissionMode === "plan") words.unshift(...unsure.splice(0));
    if (prompt === undefined) continue;
    if (record.permissionMode !== undefined && record.permissionMode !== "plan") break;
    isPlanning = false;
    parent = record.parentUuid;
  }
  return words;
}

/** Records with the user's role that Claude Code wrote itself, such as a command's output. */
const NOT_TYPED = /^(<(local-command-|bash-|system-reminder|ide_|task-notification)|\[Request interrupted by user)/;

/** What the user typed to start a turn: a message, or the arguments of a slash command such as `/plan`. */
function claudePrompt(record: Json): string | undefined {
  const { type, isMeta, isCompactSummary, message, origin, rowSource } = record;
  if (type !== "user" || isMeta || isCompactSummary || !isHuman(origin)) return undefined;
  const texts = textsOf(object(message).content).filter((text) => !NOT_TYPED.test(text));
  if (texts.length === 0) return undefined;
  const text = texts.join("\n\n");
  if (!text.startsWith("<command-")) return text;
  // A `local` command, such as `/model opus`, is for the CLI. Only `/plan` passes its words on.
  if (rowSource === "local" && !text.includes("<command-name>/plan<")) return undefined;
  return /<command-args>(.*)<\/command-args>/s.exec(text)?.[1] ?? "";
}

/** What the user typed during a turn: a queued message, an answer to the agent's question, or why a plan was refused. */
function claudeRemarks({ attachment, toolUseResult, userFeedback }: Json): string[] {
  const { type, commandMode, origin, prompt } = object(attachment);
  if (type === "queued_command") return commandMode === "prompt" && isHuman(origin) ? textsOf(prompt) : [];
  const answers = Object.entries(object(object(toolUseResult).answers));
  return [...answers.map(([question, answer]) => answerTo(question, answer)), string(userFeedback)];
}

/** A record with no `origin` is from a version that does not say. */
function isHuman(origin: unknown): boolean {
  return origin === undefined || object(origin).kind === "human";
}

/** An answer such as `CSV` means nothing alone, so the agent's question is quoted above it. */
function answerTo(question: unknown, answer: unknown): string {
  return string(answer) && `${quote(string(question))}\n\n${answer}`;
}

/** Gives each text an id that the hook's next call finds again. `record` is its record's id or time. */
function identified(record: unknown, texts: string[]): TypedWords[] {
  return texts.filter((text) => text.trim() !== "").map((text) => ({ id: shortHash(`${record} ${text}`), text }));
}
