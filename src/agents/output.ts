import { bf } from "../base/hints.ts";
import { TurnFailure } from "./failures.ts";
import { type Json, object, parseJson } from "./json.ts";

// In characters. One event can hold an image or PDF that the agent read, and every few letters of a reply are an event.
const MAX_LINE = 32_000_000;
const MAX_EVENTS = 256_000_000;
const MAX_NOISE = 8_000_000;
/** What a shorter line counts as, so that a flood of tiny lines ends as soon as a flood of long ones. */
const MIN_LINE = 200;
const STDERR_KEPT = 16_000;

function flood(): TurnFailure {
  return new TurnFailure("too-large", "", {
    cause: "printed far more than any reply needs",
    remedy: `Try again, and check it with ${bf("doctor")} if this repeats.`,
  });
}

/** Turns a CLI's stdout into events and keeps the end of its stderr, in bounded memory. Throws on a flood. */
export class Output {
  stderr = "";
  readonly #onEvent: (event: Json) => void;
  readonly #onLog: ((line: string) => void) | undefined;
  #line = "";
  #logLine = "";
  #events = 0;
  #noise = 0;

  constructor(onEvent: (event: Json) => void, onLog?: (line: string) => void) {
    this.#onEvent = onEvent;
    this.#onLog = onLog;
  }

  addStdout(chunk: string): void {
    let start = 0;
    for (let end = chunk.indexOf("\n"); end !== -1; end = chunk.indexOf("\n", start)) {
      this.#line += chunk.slice(start, end);
      this.endLine();
      start = end + 1;
    }
    this.#line += chunk.slice(start);
    if (this.#line.length > MAX_LINE) throw flood();
  }

  addStderr(chunk: string): void {
    this.stderr = (this.stderr + chunk).slice(-STDERR_KEPT);
    this.#addNoise(chunk.length);
    if (!this.#onLog) return;
    const lines = (this.#logLine + chunk).split("\n");
    this.#logLine = lines.pop()?.slice(0, STDERR_KEPT) ?? "";
    for (const line of lines) this.#onLog(line);
  }

  endLine(): void {
    const size = Math.max(this.#line.length, MIN_LINE);
    const event = object(parseJson(this.#line));
    this.#line = "";
    if (typeof event.type !== "string") {
      this.#addNoise(size);
      return;
    }
    this.#events += size;
    if (this.#events > MAX_EVENTS) throw flood();
    this.#onEvent(event);
  }

  #addNoise(size: number): void {
    this.#noise += size;
    if (this.#noise > MAX_NOISE) throw flood();
  }
}
