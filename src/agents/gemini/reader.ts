import { join, relative } from "node:path";
import { first, recordsSince } from "../chat-files.ts";
import { failureIn, TurnFailure } from "../failures.ts";
import { count, type Json, object, string, textsOf } from "../json.ts";
import { namesIn } from "../paths.ts";
import type { Progress } from "../progress.ts";
import type { Account, Reader } from "../vendor.ts";

export const PERSONAL_GOOGLE_LOGIN = {
  cause: "cannot use a personal Google login, which Google stopped serving in June 2026",
  remedy:
    "Set GEMINI_API_KEY, or GOOGLE_CLOUD_PROJECT for Vertex AI or a company's Code Assist licence, and choose that with `/auth` in `gemini`.",
};

interface GeminiRun {
  /** The folder of the chat's files. */
  chats: string;
  root: string;
  prompt: string;
}

/** Follows the events of `gemini --output-format=stream-json`. */
export class GeminiReader implements Reader {
  readonly #startedAt = Date.now();
  readonly #run: GeminiRun;
  readonly #progress: Progress;
  #text = "";
  #complaint = "";
  #failed = false;
  #status = "";
  #isOutOfQuota = false;
  #stats: Json = {};

  constructor(run: GeminiRun, progress: Progress) {
    this.#run = run;
    this.#progress = progress;
  }

  read(event: Json): void {
    if (event.type === "init") this.#progress.chatId = string(event.session_id);
    else if (event.type === "error") this.#complaint = string(event.message);
    else if (event.type === "result") this.#close(event);
    else if (event.type === "message" && event.role === "assistant") {
      this.#text += string(event.content);
      this.#progress.stream(string(event.content));
    } else if (event.type === "tool_use") {
      this.#settle(this.#text);
      this.#progress.usingTool(this.#activity(event.tool_name, object(event.parameters)));
    }
  }

  /** Retries, and the status and class of an error, are told on stderr alone. */
  readLog(line: string): void {
    this.#status = /^ {2}status: (\d{3})\b|"code": ?(\d{3})\b/.exec(line)?.slice(1).join("") ?? this.#status;
    // It is thrown before the first event, and a stack trace follows it.
    if (line.includes("no longer supported for Gemini Code Assist"))
      throw new TurnFailure("not-logged-in", "", PERSONAL_GOOGLE_LOGIN);
    this.#isOutOfQuota ||= line.includes("TerminalQuotaError");
    const [, attempt, reason = ""] = /^Attempt (\d+) failed:? ?(?:with )?(.*)/.exec(line) ?? [];
    if (!attempt || reason.includes("Max attempts reached")) return;
    this.#progress.retrying(attempt, reason.replace(/\.? ?Retrying.*/, "") || "no answer", false);
  }

  failure(): TurnFailure | undefined {
    if (!this.#failed) return undefined;
    const words = this.#complaint.replace(/^\[API Error: (.*)\].*/s, "$1");
    if (this.#isOutOfQuota) return new TurnFailure("usage-limit", words);
    // Google words a limit for the minute as it does one for the day, which the CLI has told apart above.
    if (this.#status === "429") return new TurnFailure("rate-limit", words);
    const text = this.#status ? `status ${this.#status}: ${words}` : words;
    return failureIn(text) ?? new TurnFailure("crash", text);
  }

  #settle(text: string): void {
    this.#text = "";
    this.#progress.settle(text);
  }

  #activity(tool: unknown, { file_path, pattern }: Json): string | undefined {
    if (tool === "read_file") return `reading ${relative(this.#run.root, string(file_path))}`;
    if (tool === "grep_search" || tool === "glob") return `searching for ${string(pattern)}`;
    return tool === "google_web_search" || tool === "web_fetch" ? "searching the web" : undefined;
  }

  /** A turn that the CLI cut short, as when it finds the model in a loop, has a complaint but counts as a success. */
  #close({ status, error, stats }: Json): void {
    this.#stats = object(stats);
    this.#complaint = string(object(error).message) || this.#complaint;
    this.#failed = status !== "success" || this.#complaint !== "";
    if (this.#failed) {
      this.#progress.discard();
      return;
    }
    // Where it reckons that a prompt will not fit, it sends nothing and calls that a success too.
    if (this.#text === "" && !this.#lastReply()) throw new TurnFailure("context-overflow");
    // No event says that a broken stream was begun again, so its start may be there twice. The file has it once.
    const saved = string(this.#lastReply()?.content);
    this.#settle(saved && this.#text.endsWith(saved) ? saved : this.#text);
    this.#progress.ending = "done";
  }

  #find<T>(pick: (record: Json) => T | false): T | undefined {
    const { chats } = this.#run;
    const files = namesIn(chats).filter((name) => name.endsWith(".jsonl"));
    return files.map((name) => first(recordsSince(join(chats, name), this.#startedAt), pick)).find(Boolean);
  }

  #lastReply(): Json | undefined {
    return this.#find((record) => record.type === "gemini" && record);
  }

  /** The CLI takes a prompt back out of its chat when the provider fails it. */
  promptSaved(): boolean {
    const prompt = this.#run.prompt.toWellFormed().trim();
    const isPrompt = ({ type, content }: Json) => type === "user" && textsOf(content).join("").trim() === prompt;
    const last = this.#find((record) => (isPrompt(record) || "$rewindTo" in record) && record);
    return last !== undefined && isPrompt(last);
  }

  replySaved(): boolean {
    return this.#lastReply() !== undefined;
  }

  account(): Account {
    const { input_tokens, cached, output_tokens, total_tokens } = this.#stats;
    const { tokens, model } = this.#lastReply() ?? {};
    const usage = {
      input: count(input_tokens),
      cached: count(cached),
      // Thinking is billed as output, and is only in the total.
      output: Math.max(count(output_tokens), count(total_tokens) - count(input_tokens)),
      context: count(object(tokens).total) || undefined,
      model: string(model) || undefined,
    };
    return { usage };
  }
}
