import { formatBytes, LIMITS } from "../base/limits.ts";
import { oneLine } from "../base/text.ts";
import type { Message, Turn } from "./agent.ts";
import { TurnFailure } from "./failures.ts";

const LONGEST_PATH = 300;

/** What a CLI says about a message: the `id` by which it may take it back, and whether it is the answer. */
interface Labels {
  id?: string;
  phase?: string;
}

/** The messages and state of a turn so far. A `Reader` reports to it, and it emits an `AgentEvent` for each change. */
export class Progress {
  chatId: string | undefined;
  /** Set by the CLI's closing event, which alone says whether a turn worked: exit codes do not. */
  ending: "done" | TurnFailure | undefined;
  /** The reason for the latest retry, until the model answers again. */
  trouble = "";

  readonly #emit: Turn["onEvent"];
  readonly #onToolCall: Turn["onToolCall"];
  #blocks: (Labels & { text: string; runsOn: boolean; beforeTool?: boolean; isQuestion?: boolean })[] = [];
  #streaming = false;
  #streamedBytes = 0;
  /** The end of what was streamed, while it may be part of a path that `rewrite` would change. */
  #held = "";
  #settledBytes = 0;
  #runsOn = false;
  #refusals = 0;

  /** Applied to each message and activity. It changes nothing but paths. */
  rewrite: (text: string) => string = (text) => text;

  constructor(emit: Turn["onEvent"], onToolCall?: Turn["onToolCall"]) {
    this.#emit = emit;
    this.#onToolCall = onToolCall;
  }

  get messages(): Message[] {
    const messages: Message[] = [];
    for (const { text, phase, runsOn, beforeTool, isQuestion } of this.#blocks) {
      const start = (runsOn && messages.pop()?.text) || "";
      const interim = phase === "commentary" ? phase : beforeTool && phase !== "final_answer" ? "tool" : undefined;
      messages.push({
        text: this.rewrite(start + text),
        ...(interim && { interim }),
        ...(isQuestion && { isQuestion }),
      });
    }
    return messages;
  }

  /** The CLI's closing event has been read. */
  closed(): void {
    if (this.ending === "done" && this.#blocks.length > 0) this.#emit({ type: "finished", messages: this.messages });
  }

  /** The agent has called a tool, so what it said until now may have been a note on the way. */
  usingTool(activity?: string): void {
    const unmarked = this.#blocks.filter(({ beforeTool }) => !beforeTool);
    for (const block of unmarked) block.beforeTool = true;
    this.#runsOn = false;
    if (unmarked.length > 0) this.#announce();
    if (!activity) return;
    this.#onToolCall?.(activity);
    this.doing(activity);
  }

  doing(activity: string): void {
    this.#recovered();
    this.#report(activity);
  }

  /**
   * The CLI is sending its request again. `refused` means a 401, which Claude Code and Codex retry for minutes. The first
   * retry may renew a token, but later ones cannot help, so the second ends the turn.
   */
  retrying(attempt: string, reason: string, refused: boolean): void {
    this.discard();
    this.trouble = reason;
    if (refused && ++this.#refusals > 1) throw new TurnFailure("not-logged-in", reason);
    this.#report(`retrying${attempt && ` (${attempt})`}: ${reason}`);
  }

  /** Part of a message that may yet be thrown away. */
  stream(delta: string): void {
    if (delta === "") return;
    this.#recovered();
    this.#streamedBytes += Buffer.byteLength(delta);
    checkSize(this.#settledBytes + this.#streamedBytes);
    const opens = !this.#streaming && !this.#runsOn && this.#blocks.length > 0;
    this.#streaming = true;
    const text = this.#held + (opens ? `\n\n${delta}` : delta);
    this.#held = /\/\S*$/.exec(text.slice(-LONGEST_PATH))?.[0] ?? "";
    const ready = text.slice(0, text.length - this.#held.length);
    if (ready !== "") this.#emit({ type: "text", text: this.rewrite(ready) });
  }

  /** A whole message, whether or not it was streamed. */
  settle(text: string, labels: Labels = {}): void {
    if (text.trim() === "") {
      this.discard();
      return;
    }
    this.#recovered();
    this.#settledBytes += Buffer.byteLength(text);
    checkSize(this.#settledBytes);
    this.#blocks.push({ ...labels, text, runsOn: this.#runsOn });
    this.#runsOn = false;
    this.#announce();
  }

  /** The last message hit the output limit, perhaps inside a word. The next one is joined to it. */
  runOn(): void {
    this.#runsOn = this.#blocks.at(-1)?.beforeTool !== true;
  }

  /** The message that has this text was a question for the user. */
  markQuestion(text: string): void {
    for (const block of this.#blocks) block.isQuestion ||= block.text === text;
  }

  /** Drops the messages that had these ids. */
  takeBack(ids: unknown): void {
    const standing = this.#blocks.filter(({ id }) => !(Array.isArray(ids) && ids.includes(id)));
    if (standing.length === this.#blocks.length) return;
    this.#blocks = standing;
    this.#runsOn = false;
    this.#announce();
  }

  /** Drops a half-streamed message. */
  discard(): void {
    if (this.#streaming) this.#announce();
  }

  #announce(): void {
    this.#streaming = false;
    this.#streamedBytes = 0;
    this.#held = "";
    this.#emit({ type: "messages", messages: this.messages });
  }

  #report(activity: string): void {
    this.#emit({ type: "activity", text: oneLine(this.rewrite(activity), 120) });
  }

  #recovered(): void {
    this.trouble = "";
    this.#refusals = 0;
  }
}

function checkSize(bytes: number): void {
  if (bytes <= LIMITS.reply) return;
  throw new TurnFailure("too-large", "", { cause: `wrote a reply of more than ${formatBytes(LIMITS.reply)}` });
}
