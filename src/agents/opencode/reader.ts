import { relative } from "node:path";
import type { TurnUsage } from "../agent.ts";
import { failureIn, TurnFailure } from "../failures.ts";
import { count, type Json, object, string } from "../json.ts";
import type { Progress } from "../progress.ts";
import type { Account, Reader } from "../vendor.ts";

/** Follows the events of `opencode run --format=json`. Its chats are in a database, so the events are all there is. */
export class OpencodeReader implements Reader {
  readonly #root: string;
  readonly #progress: Progress;
  readonly #usage: TurnUsage;
  #unfinished: string[] = [];
  #promptSaved: boolean | undefined = false;
  #usedTool = false;
  #error: Json | undefined;
  #logged = "";

  constructor(root: string, model: string | undefined, progress: Progress) {
    this.#root = root;
    this.#progress = progress;
    this.#usage = { input: 0, cached: 0, output: 0, model };
  }

  read(event: Json): void {
    const part = object(event.part);
    this.#progress.chatId ??= string(event.sessionID) || undefined;
    if (event.type === "step_start") {
      this.#promptSaved = true;
      this.#usedTool = false;
      // A step that was not finished is being tried again.
      this.#progress.takeBack(this.#unfinished.splice(0));
    } else if (event.type === "text") {
      this.#unfinished.push(string(part.id));
      this.#progress.settle(string(part.text), { id: string(part.id) });
    } else if (event.type === "tool_use") {
      this.#usedTool = true;
      this.#progress.usingTool(this.#activity(part));
    } else if (event.type === "step_finish") this.#finishStep(part);
    else if (event.type === "error") this.#error ??= object(event.error);
  }

  /** A failed request shows only in the log. opencode then waits as long as `retry-after` says, which can be hours. */
  readLog(line: string): void {
    // It saves the prompt at some time between its first line and the start of its loop over requests.
    const looping = /\bmessage=loop session\.id=(\w+)/.exec(line)?.[1];
    this.#promptSaved ||= looping ? true : undefined;
    this.#progress.chatId ??= looping;
    if (!line.includes(" level=ERROR ")) return;
    const logged = /\berror(?:\.error)?="(?:AI_\w+: )?((?:\\.|[^"\\])*)"/.exec(line)?.[1];
    if (logged === undefined) return;
    this.#logged = logged.replace(/\\n.*/, "");
    if (!line.includes('message="stream error"')) return;
    const failure = failureIn(this.#logged);
    if (failure?.kind === "usage-limit" || failure?.kind === "no-credit") throw failure;
    this.#progress.retrying("", this.#logged, false);
  }

  #activity({ tool, state }: Json): string | undefined {
    const { filePath, pattern } = object(object(state).input);
    if (tool === "read") return `reading ${relative(this.#root, string(filePath)) || "."}`;
    if (tool === "grep" || tool === "glob") return `searching for ${string(pattern)}`;
    return tool === "webfetch" || tool === "websearch" ? "searching the web" : undefined;
  }

  /** A step is one request to the model. The turn is over with the first that calls no tool. */
  #finishStep({ reason, tokens, cost }: Json): void {
    const { input, output, reasoning, cache } = object(tokens);
    const { read, write } = object(cache);
    const sent = count(input) + count(read) + count(write);
    const written = count(output) + count(reasoning);
    const usage = this.#usage;
    this.#unfinished = [];
    usage.input += sent;
    usage.cached += count(read);
    usage.output += written;
    usage.context = sent + written || undefined;
    // It reports 0 for a model whose price it does not know.
    usage.cost = count(usage.cost) + count(cost) || undefined;
    // Some providers give `stop` as the reason even after a call.
    if (reason === "stop" && !this.#usedTool) this.#progress.ending = "done";
    else if (reason === "length") {
      this.#progress.ending = new TurnFailure("too-large", "", { cause: "was cut off at the model's output limit" });
    } else if (!this.#usedTool && reason !== "error") {
      // opencode would ask again at once, for ever.
      throw new TurnFailure("crash", `the finish reason was "${string(reason)}"`, {
        cause: "was stopped, since its provider did not say that the reply was complete",
        remedy: "Try again. If this repeats, give the seat another model or provider.",
      });
    }
  }

  failure(): TurnFailure | undefined {
    if (!this.#error) return undefined;
    const { name, data } = this.#error;
    const { message, statusCode } = object(data);
    const text = `${count(statusCode) ? `status ${statusCode}: ` : ""}${string(message) || string(name)}`;
    if (name === "ContextOverflowError") return new TurnFailure("context-overflow", text);
    if (name === "ProviderAuthError") return new TurnFailure("not-logged-in", text);
    return failureIn(text) ?? failureIn(this.#logged) ?? new TurnFailure("crash", text);
  }

  promptSaved(): boolean | undefined {
    return this.#promptSaved;
  }

  replySaved(): boolean {
    return false;
  }

  account(): Account {
    return { usage: this.#usage };
  }
}
