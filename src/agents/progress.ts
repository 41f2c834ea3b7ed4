import { formatBytes, LIMITS } from "../base/limits.ts";
import { oneLine } from "../base/text.ts";
import type { AgentEvent } from "./agent.ts";
import { TurnFailure } from "./failures.ts";

/** What a turn has come to so far. Tells the listener of each change, so that its events add up to `text`. */
export class Progress {
  chatId: string | undefined;
  /** The finished messages. */
  text = "";
  /** Set by the CLI's closing event, which alone says whether a turn worked: exit codes do not. */
  ending: "done" | TurnFailure | undefined;
  /** The reason for the latest retry, until the model answers again. */
  trouble = "";

  readonly #emit: (event: AgentEvent) => void;
  #streamed = "";
  #streamedBytes = 0;
  #textBytes = 0;
  #separator = "";
  #refusals = 0;

  constructor(emit: (event: AgentEvent) => void) {
    this.#emit = emit;
  }

  /** The CLI's closing event has been read. */
  closed(): void {
    if (this.ending === "done" && this.text !== "") this.#emit({ type: "finished", text: this.text });
  }

  doing(activity: string): void {
    this.#recovered();
    this.#report(activity);
  }

  /** Both CLIs retry a refused login for a long time. The first retry may renew a token; later ones cannot help. */
  retrying(attempt: string, reason: string, refused: boolean): void {
    this.discard();
    this.trouble = reason;
    if (refused && ++this.#refusals > 1) throw new TurnFailure("not-logged-in", reason);
    this.#report(`retrying${attempt && ` (${attempt})`}: ${reason}`);
  }

  /** Part of a message that may yet be thrown away. */
  stream(delta: string): void {
    if (delta !== "") this.#append(this.#streamed === "" ? this.#separator + delta : delta);
  }

  /** A whole message, whether or not it was streamed. */
  settle(message: string): void {
    const whole = message.trim() === "" ? "" : this.#separator + message;
    if (!whole.startsWith(this.#streamed)) this.discard();
    if (whole === "") return;
    if (whole !== this.#streamed) this.#append(whole.slice(this.#streamed.length));
    this.text += whole;
    this.#textBytes += this.#streamedBytes;
    this.#streamed = "";
    this.#streamedBytes = 0;
    this.#separator = "\n\n";
  }

  /** The last message was cut off, perhaps inside a word, and the next one goes on from there. */
  runOn(): void {
    this.#separator = "";
  }

  discard(): void {
    if (this.#streamed === "") return;
    this.#streamed = "";
    this.#streamedBytes = 0;
    this.#emit({ type: "restart", text: this.text });
  }

  #report(activity: string): void {
    this.#emit({ type: "activity", text: oneLine(activity, 120) });
  }

  #recovered(): void {
    this.trouble = "";
    this.#refusals = 0;
  }

  #append(text: string): void {
    this.#recovered();
    this.#streamedBytes += Buffer.byteLength(text);
    if (this.#textBytes + this.#streamedBytes > LIMITS.reply) {
      throw new TurnFailure("too-large", "", { cause: `wrote a reply of more than ${formatBytes(LIMITS.reply)}` });
    }
    this.#streamed += text;
    this.#emit({ type: "text", text });
  }
}
