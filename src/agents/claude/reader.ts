import { isAbsolute, relative } from "node:path";
import type { FailureKind } from "../agent.ts";
import { first, recordsSince } from "../chat-files.ts";
import { failureIn, NO_ACCESS, NO_SUCH_MODEL, TurnFailure, tooOld, type Wording } from "../failures.ts";
import { count, type Json, object, objects, string, textsOf } from "../json.ts";
import type { Progress } from "../progress.ts";
import type { Account, Reader, SeatTurn } from "../vendor.ts";
import { versionIn } from "../versions.ts";
import { claudeChatFile } from "./chats.ts";

/** An older one may not know the settings that keep a seat to the project, and would ignore them in silence. */
export const OLDEST_CLAUDE = "2.1.296";

/** Claude Code's codes for a failed request, or for not starting. */
const ERRORS = new Map<unknown, [FailureKind, Wording?]>([
  ["authentication_failed", ["not-logged-in"]],
  ["org_signin_ended", ["not-logged-in"]],
  ["gateway_signin_required", ["not-logged-in"]],
  ["oauth_org_not_allowed", ["not-logged-in", NO_ACCESS]],
  ["account_on_hold", ["not-logged-in", NO_ACCESS]],
  ["verification_required", ["not-logged-in", NO_ACCESS]],
  ["cloud_credential_error", ["not-logged-in", { remedy: "Renew your login to the cloud provider that it uses." }]],
  ["billing_error", ["no-credit"]],
  ["rate_limit", ["rate-limit"]],
  ["overloaded", ["server"]],
  ["server_error", ["server"]],
  ["model_not_found", ["crash", NO_SUCH_MODEL]],
  ["cli_version_too_old", ["too-old", { cause: "is too old" }]],
  ["session_held_by_background", ["chat-busy"]],
]);

function inputTokens(usage: Json): number {
  return count(usage.input_tokens) + count(usage.cache_read_input_tokens) + count(usage.cache_creation_input_tokens);
}

/** Follows the events of `claude -p --output-format stream-json`. */
export class ClaudeReader implements Reader {
  readonly #startedAt = Date.now();
  readonly #env: NodeJS.ProcessEnv;
  readonly #turn: SeatTurn;
  readonly #promptId: string;
  readonly #progress: Progress;
  /** Each block of a model's response comes as an event of its own. These are their ids, by that of the response. */
  readonly #eventIds = new Map<unknown, string[]>();
  #replyId = "";
  #model = "";
  #lastInput = 0;
  #lastOutput = 0;
  /** The last error that the CLI reported. It is cleared when the model answers again. */
  #error: { code: unknown; text: string } | undefined;
  #result: Json = {};

  constructor(env: NodeJS.ProcessEnv, turn: SeatTurn, promptId: string, progress: Progress) {
    this.#env = env;
    this.#turn = turn;
    this.#promptId = promptId;
    this.#progress = progress;
  }

  read(event: Json): void {
    if (event.parent_tool_use_id) return;
    if (event.type === "system") this.#system(event);
    else if (event.type === "stream_event") this.#partial(object(event.event));
    else if (event.type === "assistant") this.#message(event);
    // The provider stopped that response part of the way through, and the CLI asks for another in its place.
    else if (event.refused_message_id) this.#progress.takeBack(this.#eventIds.get(event.refused_message_id));
    else if (event.type === "result") this.#close(event);
  }

  #system(event: Json): void {
    if (event.subtype === "init") this.#opened(event);
    else if (event.status === "compacting") this.#progress.doing("compacting its context");
    else if (event.retracted_message_uuids) this.#progress.takeBack(event.retracted_message_uuids);
    else if (event.subtype === "api_retry") {
      const known = string(event.error).replace("unknown", "").replaceAll("_", " ");
      const reason = known || (event.error_status ? `status ${count(event.error_status)}` : "connection failed");
      const attempt = `${count(event.attempt)} of ${count(event.max_retries)}`;
      this.#progress.retrying(attempt, reason, event.error_status === 401);
    }
  }

  #opened({ session_id, claude_code_version }: Json): void {
    const failure = tooOld(versionIn(string(claude_code_version)), OLDEST_CLAUDE);
    if (failure) throw failure;
    this.#progress.chatId = string(session_id) || this.#progress.chatId;
  }

  #partial(event: Json): void {
    const delta = object(event.delta);
    // A finished block has come as an `assistant` event by now, so what is still open was abandoned.
    if (event.type === "message_start" || event.type === "message_stop") this.#progress.discard();
    else if (delta.type === "text_delta") this.#progress.stream(string(delta.text));
    else if (object(event.content_block).type === "thinking") this.#progress.doing("thinking");
    else if (event.type === "message_delta") {
      this.#lastOutput = count(object(event.usage).output_tokens);
      if (delta.stop_reason === "max_tokens") this.#progress.runOn();
    }
  }

  #message(event: Json): void {
    const message = object(event.message);
    this.#progress.takeBack(event.supersedes);
    if (event.error) this.#error = { code: event.error, text: textsOf(message.content).join(" ") };
    if (event.error || message.model === "<synthetic>") return;
    this.#error = undefined;
    this.#replyId = string(event.uuid);
    this.#eventIds.set(message.id, [...(this.#eventIds.get(message.id) ?? []), this.#replyId]);
    this.#model = string(message.model);
    this.#lastInput = inputTokens(object(message.usage));
    for (const block of objects(message.content)) {
      if (block.type === "text") this.#progress.settle(string(block.text), { id: this.#replyId });
      else if (block.type === "tool_use")
        this.#progress.usingTool(this.#activity(string(block.name), object(block.input)));
    }
  }

  #activity(tool: string, input: Json): string {
    if (tool === "Grep") return `searching for ${string(input.pattern)}`;
    if (tool === "Glob") return `listing ${string(input.pattern)}`;
    if (tool === "WebSearch" || tool === "WebFetch") return "searching the web";
    if (tool.startsWith("mcp__bf__")) return "reading git history";
    if (tool !== "Read") return `trying ${tool}`;
    const path = string(input.file_path);
    const inside = isAbsolute(path) ? relative(this.#turn.view.root, path) : path;
    return `reading ${inside.startsWith("..") ? path : inside}`;
  }

  #close(result: Json): void {
    // A chat that was closed with a background command running first reports on that, before it reads the prompt.
    if (object(result.origin).kind === "task-notification" && result.num_turns === 0) return;
    this.#result = result;
    this.#progress.discard();
    // A failed request still has the subtype `success`.
    const worked = result.subtype === "success" && !result.is_error && !this.#error;
    this.#progress.ending = worked ? "done" : this.#failure(result);
  }

  #failure(result: Json): TurnFailure {
    const errors = Array.isArray(result.errors) ? result.errors.map(string).join(" ") : "";
    const text = this.#error?.text || errors || string(result.result) || string(result.terminal_reason);
    // Claude Code asks for consent before it goes on with another account's chat. That is not bf's to give.
    if (result.startup_failure_reason === "resume_target_not_found" || text.includes("--allow-account-switch")) {
      return new TurnFailure("chat-missing", text);
    }
    if (result.terminal_reason === "prompt_too_long") return new TurnFailure("context-overflow", text);
    const status = result.api_error_status;
    const [kind, instead] = ERRORS.get(this.#error?.code ?? result.startup_failure_reason) ?? [];
    const read = failureIn(text);
    // Its codes lump a spent allowance in with a rate limit, and a lost connection in with a server's error.
    const spent = read?.kind === "usage-limit" || read?.kind === "no-credit";
    if (read && (!kind || spent || read.instead.remedy || (read.kind === "network" && !status))) return read;
    if (kind) return new TurnFailure(kind, text, status === 403 ? NO_ACCESS : instead);
    return new TurnFailure(status === 400 || status === 413 ? "refused" : "crash", text);
  }

  promptSaved(): boolean {
    return this.#saved(this.#promptId);
  }

  replySaved(): boolean {
    return this.#saved(this.#replyId);
  }

  #saved(uuid: string): boolean {
    const file = claudeChatFile(this.#env, this.#turn.view.root, this.#progress.chatId);
    return first(recordsSince(file, this.#startedAt), (record) => record.uuid === uuid) ?? false;
  }

  /**
   * `modelUsage` runs on across resumes and forks. Where a version gives no cost for this turn alone,
   * the total of the turn before is subtracted. A fork has no such total, so its first turn has no cost there.
   */
  account(): Account {
    const { usage: spent, model_usage_since_last_result: own, modelUsage } = this.#result;
    const tokens = object(spent);
    const byModel = object(own ?? modelUsage);
    const models = Object.values(byModel).map(object);
    const main = object(byModel[this.#model] ?? models.toSorted((a, b) => count(b.costUSD) - count(a.costUSD))[0]);
    const { chat } = this.#turn;
    const before = own || chat.mode === "new" ? 0 : chat.mode === "resume" ? chat.chat.totals?.cost : undefined;
    const cost = models.reduce((sum, model) => sum + count(model.costUSD), 0);
    const usage = {
      input: inputTokens(tokens),
      cached: count(tokens.cache_read_input_tokens),
      output: count(tokens.output_tokens),
      cost: models.length > 0 && before !== undefined && cost >= before ? cost - before : undefined,
      context: this.#lastInput + this.#lastOutput || undefined,
      window: count(main.contextWindow) || undefined,
      model: this.#model || undefined,
    };
    return { usage, totals: own ? undefined : { cost } };
  }
}
