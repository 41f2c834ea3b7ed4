import type { Turn } from "../agent.ts";
import { first, recordsSince } from "../chat-files.ts";
import { failureIn, TurnFailure } from "../failures.ts";
import { count, type Json, object, string, textsOf } from "../json.ts";
import type { Progress } from "../progress.ts";
import type { Account, Reader } from "../vendor.ts";
import { codexChatFile } from "./chats.ts";

/** Sent before the model is called, if an administrator's rules changed after `bf` had looked at them. */
const OVERRULED = /`(permission_profile|default_permissions|sandbox_mode)` is disallowed/;

function tokensOf(usage: unknown) {
  const { input_tokens, cached_input_tokens, output_tokens } = object(usage);
  return { input: count(input_tokens), cached: count(cached_input_tokens), output: count(output_tokens) };
}

/** Follows the events of `codex exec --json`. */
export class CodexReader implements Reader {
  readonly #startedAt = Date.now();
  readonly #env: NodeJS.ProcessEnv;
  readonly #turn: Turn;
  readonly #progress: Progress;
  #totals = tokensOf({});

  constructor(env: NodeJS.ProcessEnv, turn: Turn, progress: Progress) {
    this.#env = env;
    this.#turn = turn;
    this.#progress = progress;
  }

  read(event: Json): void {
    const item = object(event.item);
    if (event.type === "thread.started") this.#opened(string(event.thread_id));
    else if (event.type === "error") this.#notice(string(event.message));
    else if (event.type === "item.started") this.#working(item);
    else if (event.type === "item.completed") this.#completed(item);
    else if (event.type === "turn.completed") {
      this.#totals = tokensOf(event.usage);
      this.#markQuestions();
      if (this.#turn.onToolCall) this.#tellCalls();
      this.#progress.ending = "done";
    } else if (event.type === "turn.failed") {
      const text = string(object(event.error).message);
      this.#progress.ending = failureIn(text) ?? new TurnFailure("crash", text);
    }
  }

  #opened(id: string): void {
    const { chat } = this.#turn;
    if (chat.mode === "resume" && id.toLowerCase() !== chat.chat.id.toLowerCase()) {
      throw new TurnFailure("chat-missing", "it began a new one instead");
    }
    this.#progress.chatId = id;
  }

  /** An `error` event never ends the turn: `turn.failed` does. */
  #notice(message: string): void {
    const retry = /^Reconnecting\.\.\. ?(?:(\d+)\/(\d+))? ?(.*)/s.exec(message);
    if (!retry) return;
    const [, attempt, attempts, rest = ""] = retry;
    const reason = rest.startsWith("(") ? rest.slice(1, -1) : rest;
    this.#progress.retrying(
      attempt ? `${attempt} of ${attempts}` : "",
      reason,
      failureIn(reason)?.kind === "not-logged-in",
    );
  }

  #completed(item: Json): void {
    if (item.type === "agent_message") this.#progress.settle(string(item.text), { phase: string(item.phase) });
    else if (item.type === "reasoning") this.#progress.doing("thinking");
    else if (item.type === "error" && OVERRULED.test(string(item.message))) {
      throw new TurnFailure("blocked", string(item.message), {
        cause: "was stopped, because it might be able to write",
      });
    }
  }

  #working(item: Json): void {
    if (item.type === "agent_message" || item.type === "reasoning") return;
    const history = item.type === "mcp_tool_call" ? "reading git history" : undefined;
    this.#progress.usingTool(item.type === "web_search" ? "searching the web" : history);
    if (item.type !== "command_execution") return;
    const command = string(item.command);
    const inShell = /^\S+ -l?c (["']?)(.*)\1$/s.exec(command.slice(0, 2000))?.[2];
    this.#progress.doing(`running ${inShell ?? command}`);
  }

  /** What Codex asks with `send_message_to_user_async` comes as an ordinary message. Only the chat file tells it apart. */
  #markQuestions(): void {
    if (this.#progress.messages.length < 2) return;
    this.#find(({ item }, type) => {
      if (object(item).delivery === "async") this.#progress.markQuestion(textsOf(object(item).content).join(""));
      return type === "turn_context";
    });
  }

  /** A command that the sandbox refuses has no event, but the chat file has its call. */
  #tellCalls(): void {
    this.#find(({ type, arguments: json, input }) => {
      if (string(type).endsWith("_call")) this.#turn.onToolCall?.(string(json ?? input));
      return false;
    });
  }

  /** Looks through this turn's part of the chat file, newest first, for a record's payload. */
  #find<T>(pick: (payload: Json, type: unknown) => T | false | undefined): T | undefined {
    const file = codexChatFile(this.#env, this.#progress.chatId);
    return first(recordsSince(file, this.#startedAt), (record) => pick(object(record.payload), record.type));
  }

  promptSaved(): boolean {
    const prompt = this.#turn.prompt.toWellFormed();
    return this.#find((payload) => payload.role === "user" && textsOf(payload.content).includes(prompt)) ?? false;
  }

  replySaved(): boolean {
    return this.#find((payload) => payload.type === "task_complete") ?? false;
  }

  /**
   * The closing event's totals run on across resumes and forks, and take in failed turns. The chat file has this turn's
   * own figures; if it has none, the totals of the turn before are subtracted.
   */
  account(): Account {
    let own: unknown;
    let counts: unknown;
    const model = this.#find((payload, type) => {
      own ??= payload.turn_token_usage;
      if (payload.type === "token_count") counts ??= payload.info;
      return type === "turn_context" && string(payload.model);
    });
    const totals = this.#totals;
    const before = (this.#turn.chat.mode === "resume" && this.#turn.chat.chat.totals) || {};
    const grown = (key: keyof typeof totals) => count(totals[key] - count(before[key]));
    const usage = {
      ...(own ? tokensOf(own) : { input: grown("input"), cached: grown("cached"), output: grown("output") }),
      context: count(object(object(counts).last_token_usage).total_tokens) || undefined,
      window: count(object(counts).model_context_window) || undefined,
      model: model ?? this.#turn.model,
    };
    return { usage, totals };
  }
}
