import { resolve } from "node:path";
import type { Readable } from "node:stream";
import { type BaseContext, Command, type CommandClass, Option } from "clipanion";
import type { Agent } from "../agents/agent.ts";
import { BfError, EXIT } from "../base/errors.ts";
import { LONG_WAIT_MS, muteEcho, notification } from "../council/display/attention.ts";
import { exitCodeOf } from "../council/display/endings.ts";
import type { Listener } from "../council/display/listener.ts";
import { listenerFor } from "../council/display/listeners.ts";
import type { Context, ContextOptions, Reach } from "../session/context.ts";
import type { CouncilEvent, Ended } from "../session/events.ts";
import { withContext } from "../session/with-context.ts";
import { reportWarning } from "../terminal/errors.ts";
import { fitted } from "../terminal/fold.ts";
import { jsonText } from "../terminal/format.ts";
import { type Screen, StreamScreen, type Streams } from "../terminal/screen.ts";
import { hintInSession, inSession, type Spell, spellingOn } from "../terminal/spelling.ts";
import type { Verb } from "../terminal/verb.ts";
import { TURN_PARTS } from "../turn-parts.ts";

/** Whatever runs a command: the process, the room, the demo or a test. */
export interface Host extends Streams {
  stdin: Readable;
  cwd: string;
  packageRoot: string;
  version: string;
  signal: AbortSignal;
  /** In place of the streams. */
  screen?: Screen;
  /** The session to use when `--session` names none. */
  session?: string;
  /** In place of the vendors' CLIs. */
  agents?: ReadonlyMap<string, Agent>;
  /** Hears the council too. */
  onEvent?(event: CouncilEvent): void;
  userIsWaiting?(): boolean;
  /** What the options of the room, or of the command that is typed into, grant the seats. */
  reach?: Reach;
  /** The line was typed in the room, or into a running command. */
  nested?: boolean;
}

/** A row of table.ts. */
export interface VerbRow extends Verb {
  load(): Promise<{ default: CommandClass<BfContext> }>;
}

/** The table imports every command, so a command that lists or runs the others is handed them. */
export interface CommandTable {
  verbs: readonly VerbRow[];
  runCli(argv: readonly string[], host: Host): Promise<number>;
}

export interface BfContext extends Host, CommandTable, Omit<BaseContext, "env"> {
  screen: Screen;
  verb: Verb;
  /** No command was named. */
  bare: boolean;
}

/** These make a session current, or say themselves which one their hints are about. */
const NAME_THEIR_OWN = ["new", "resume", "fork", "adopt", "archive", "undo", "why"];

/** A command reads its arguments, calls a feature, and reports. Its name and traits are in table.ts. */
export abstract class BfCommand extends Command<BfContext> {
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

  get reach(): Reach | undefined {
    return this.context.reach;
  }

  get cwd(): string {
    return resolve(this.context.cwd, this.dir ?? ".");
  }

  async execute(): Promise<number> {
    const { verb, screen, cwd } = this.context;
    const mode = this.json ? (this.printsEvents ? "json" : "notes") : verb.reads ? "notes" : "text";
    this.listener = await listenerFor(mode, screen, cwd, this.spell);
    try {
      return (await this.run()) ?? EXIT.done;
    } catch (error) {
      if (!(error instanceof BfError && error.hint && this.session)) throw error;
      throw new BfError(error.code, error.message, {
        ...error,
        hint: hintInSession(error.hint, this.session),
        cause: error,
      });
    } finally {
      this.listener.close();
    }
  }

  /** With events and warnings going to the screen. */
  protected get options(): ContextOptions {
    const { env, packageRoot, signal, agents, userIsWaiting, onEvent, screen } = this.context;
    return {
      cwd: this.cwd,
      wanted: this.session ?? this.context.session,
      env,
      packageRoot,
      parts: TURN_PARTS,
      signal,
      agents,
      reach: this.reach,
      userIsWaiting,
      emit: (event) => {
        this.listener?.hear(event);
        onEvent?.(event);
      },
      warn: (text) => this.warn(text),
      lendTerminal: (use) => screen.lend(use),
    };
  }

  /** Calls a feature in this repository, as in `this.call(why, { query })`. */
  protected call<Input extends unknown[], Result>(
    feature: (context: Context, ...input: Input) => Result | Promise<Result>,
    ...input: Input
  ): Promise<Result> {
    return withContext(this.options, feature, ...input);
  }

  protected get screen(): Screen {
    return this.context.screen;
  }

  protected get spell(): Spell {
    const spell = spellingOn(this.screen);
    const named = NAME_THEIR_OWN.includes(this.context.verb.name) ? undefined : this.session;
    return named === undefined ? spell : inSession(spell, named);
  }

  /** Like `call`, for a feature that runs the seats until the floor comes back. Returns the exit code. */
  protected council<Input extends unknown[]>(
    feature: (context: Context, ...input: Input) => Promise<Ended>,
    ...input: Input
  ): Promise<number> {
    return this.call(async (context) => {
      const started = Date.now();
      const { pause } = await this.muted(() => feature(context, ...input));
      const isLong = Date.now() - started >= LONG_WAIT_MS;
      if (context.config.notify && isLong) this.screen.ring(notification(context.env, pause));
      return exitCodeOf(pause);
    });
  }

  /** Keeps stray keys off the screen while a seat is at work. */
  protected async muted<T>(call: () => Promise<T>): Promise<T> {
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
    this.reportVerbatim(document, this.json ? "" : fitted(this.screen, text));
  }

  /** Like `report`, for text that is there to be copied. */
  protected reportVerbatim(document: unknown, text: string): void {
    this.listener?.close();
    this.screen.out(this.json ? jsonText(document, 2) : text);
  }

  /** Like `report`, through the pager on a terminal. */
  protected async reportLong(document: unknown, text: () => string | Promise<string>): Promise<void> {
    if (this.json || !this.screen.rich) return this.report(document, this.json ? "" : await text());
    const { showInPager } = await import("../terminal/programs.ts");
    await this.call(async ({ repo }) => showInPager(this.screen, repo, await text()));
  }

  /** Prints a result that `--json` gives in another way. */
  protected say(text: string): void {
    if (!this.json) this.report(undefined, text);
  }

  /** Says what to type next. Scripts are spared it. */
  protected hint(text: string): void {
    if (!this.json && text !== "") this.screen.note(text);
  }

  protected warn(text: string): void {
    reportWarning(this.screen, text);
  }
}
