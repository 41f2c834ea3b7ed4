import { resolve } from "node:path";
import type { Readable } from "node:stream";
import { type BaseContext, Command, type CommandClass, Option } from "clipanion";
import { EXIT } from "../base/errors.ts";
import { LONG_WAIT_MS, muteEcho, notification } from "../council/display/attention.ts";
import { type Listener, listenerFor } from "../council/display/listeners.ts";
import type { Context, ContextOptions, Reach } from "../session/context.ts";
import type { Ended } from "../session/events.ts";
import { reportWarning } from "../terminal/errors.ts";
import { foldToScreen } from "../terminal/fold.ts";
import { jsonText } from "../terminal/format.ts";
import { type Screen, StreamScreen, type Streams } from "../terminal/screen.ts";
import type { Verb } from "../terminal/verb.ts";
import { TURN_PARTS } from "../turn-parts.ts";

/** Where a command reads and prints: the process's own streams, or those of the demo or a test. */
export interface StreamsAndScreen extends Streams {
  stdin: Readable;
  /** Takes the place of `stdout` and `stderr`. The room passes its own. */
  screen?: Screen;
}

/** What `runCli` takes. `-C`, `--session` and the other flags override the `ContextOptions` in it. */
export interface CliOptions extends Omit<ContextOptions, "parts">, StreamsAndScreen {
  signal: AbortSignal;
  /** For `--version`. */
  version: string;
  /** The line was typed in the room, or into a running `bf ask`. */
  nested?: boolean;
}

/** A row of table.ts. */
export interface VerbRow extends Verb {
  /** Imports the file that exports the command's class. The class's `paths` has the row's name. */
  load(): Promise<Record<string, CommandClass<Invocation>>>;
}

/** table.ts imports every command, so no command can import it back. `bf help`, `plan` and `demo` are handed this. */
export interface CommandTable {
  verbs: readonly VerbRow[];
  runCli(argv: readonly string[], options: CliOptions): Promise<number>;
}

/** One run of one command. clipanion gives it to the command as `this.context`. */
export interface Invocation extends CliOptions, CommandTable, Omit<BaseContext, "env"> {
  screen: Screen;
  verb: Verb;
  /** True for `bf` with no command, which runs `status`. */
  bare: boolean;
}

/** A command reads its arguments, calls a feature, and prints the result. Its summary and traits are in table.ts. */
export abstract class BfCommand extends Command<Invocation> {
  dir = Option.String("-C", { description: "Run as if started in this folder" });
  session = Option.String("--session", { description: "Use this session instead of the current one" });
  json = Option.Boolean("--json", false, { description: "Print JSON" });

  private listener: Listener | undefined;

  /** Returns the exit code, or nothing when all went well. */
  protected abstract run(): Promise<number | undefined> | Promise<void>;

  /** Whether a line typed on the terminal while this runs is the next message. */
  get takesTyping(): boolean {
    return false;
  }

  /** Whether `--json` means one event a line, and not one document. */
  get printsEvents(): boolean {
    return this.context.verb.events === true;
  }

  /** What the seats may use besides the repository. A line typed in the room gets the flags of `bf plan`. */
  get reach(): Reach | undefined {
    return this.context.reach;
  }

  get cwd(): string {
    return resolve(this.context.cwd, this.dir ?? ".");
  }

  async execute(): Promise<number> {
    const { verb, screen } = this.context;
    const mode = this.json ? (this.printsEvents ? "json" : "notes") : verb.reads ? "notes" : "text";
    this.listener = await listenerFor(mode, screen);
    try {
      return (await this.run()) ?? EXIT.done;
    } finally {
      this.listener.close();
    }
  }

  /** The caller's options with this command's flags applied, and with events and warnings going to the screen. */
  protected get options(): ContextOptions {
    const { wanted, emit, screen } = this.context;
    return {
      ...this.context,
      cwd: this.cwd,
      wanted: this.session ?? wanted,
      reach: this.reach,
      parts: TURN_PARTS,
      emit: (event) => {
        this.listener?.hear(event);
        emit?.(event);
      },
      warn: (text) => this.warn(text),
      lendTerminal: (use) => screen.lend(use),
    };
  }

  /** Calls a feature in this repository, as in `this.call(why, { query })`. */
  protected async call<Input extends unknown[], Result>(
    feature: (context: Context, ...input: Input) => Result | Promise<Result>,
    ...input: Input
  ): Promise<Result> {
    // Imported here because it loads git, the config and the agents, which `bf hook` seldom needs.
    const { withContext } = await import("../session/with-context.ts");
    return withContext(this.options, feature, ...input);
  }

  protected get screen(): Screen {
    return this.context.screen;
  }

  /** Like `call`, for a feature that runs the seats until the floor comes back. Returns the exit code. */
  protected runCouncil<Input extends unknown[]>(
    feature: (context: Context, ...input: Input) => Promise<Ended>,
    ...input: Input
  ): Promise<number> {
    return this.call(async (context) => {
      const started = Date.now();
      const { pause } = await this.withEchoOff(() => feature(context, ...input));
      const isLong = Date.now() - started >= LONG_WAIT_MS;
      if (context.config.notify && isLong) this.screen.ring(notification(context.env, pause));
      return (await import("../council/display/endings.ts")).exitCodeOf(pause);
    });
  }

  /** Turns the terminal's echo off during `call`: a key typed meanwhile would shift the live lines. */
  protected async withEchoOff<T>(call: () => Promise<T>): Promise<T> {
    const { screen, context } = this;
    const unmute = screen instanceof StreamScreen && screen.rich && !this.json ? muteEcho(context) : undefined;
    try {
      return await call();
    } finally {
      unmute?.();
    }
  }

  /** Prints the result: `document` with `--json`, else `text`, which on a terminal is wrapped. */
  protected report(document: unknown, text: string): void {
    this.reportVerbatim(document, this.json ? "" : foldToScreen(this.screen, text));
  }

  /** Like `report`, but never wraps `text`. For output that gets copied or run, such as a brief or a script. */
  protected reportVerbatim(document: unknown, text: string): void {
    this.listener?.close();
    this.screen.out(this.json ? jsonText(document, 2) : text);
  }

  /** Like `report`, through the pager on a terminal. */
  protected async reportLong(document: unknown, text: () => string): Promise<void> {
    if (this.json || !this.screen.rich) return this.report(document, this.json ? "" : text());
    // Imported here because it loads execa, which a query in a pipe has no use for.
    const { showInPager } = await import("../terminal/programs.ts");
    await this.call(({ repo }) => showInPager(this.screen, repo, text()));
  }

  /** Prints nothing with `--json`. For a result that the events or a later `report` already carry. */
  protected printText(text: string): void {
    if (!this.json) this.report(undefined, text);
  }

  /** Prints advice, such as what to type next, on stderr. With `--json` it prints nothing. */
  protected hint(text: string): void {
    if (!this.json && text !== "") this.screen.note(text);
  }

  protected warn(text: string): void {
    reportWarning(this.screen, text);
  }
}

/** A command that runs the seats. Its flags say what they may use besides the repository. */
export abstract class SeatsCommand extends BfCommand {
  folders = Option.Array("--add-dir", [], { description: "Let the seats read this folder too" });
  web = Option.Boolean("--web", false, { description: "Let the seats search the web" });
  precedent = Option.Boolean("--precedent", {
    description: "Give the seats precedent from merged plans; `--no-precedent` stops that",
  });

  override get reach(): Reach {
    const { folders = [], web = false, precedent } = this.context.reach ?? {};
    return {
      folders: [...folders, ...this.folders.map((path) => resolve(this.cwd, path))],
      web: web || this.web,
      precedent: this.precedent ?? precedent,
    };
  }
}
