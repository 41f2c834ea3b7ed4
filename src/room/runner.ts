// Runs what the user types, in order, through the same commands as the shell.

import { asBfError, EXIT } from "../base/errors.ts";
import type { ContextOptions } from "../session/context.ts";
import type { CouncilEvent } from "../session/events.ts";
import { reportError } from "../terminal/errors.ts";
import type { OptionManual } from "../terminal/help.ts";
import type { Screen } from "../terminal/screen.ts";
import type { Verb } from "../terminal/verb.ts";
import type { Seat } from "../transcript/entry.ts";
import { argumentsOf, asText, parseTypedLine, type TypedLine } from "./slash.ts";

/** What one typed line runs with, in place of the room's own. */
export interface LineOptions extends Required<Pick<ContextOptions, "signal" | "emit" | "userIsWaiting">> {
  screen: Screen;
  /** The session that the line goes to. Undefined means the current one. */
  wanted: string | undefined;
}

/** Runs one command line, and returns its exit code. */
export type RunLine = (options: LineOptions) => Promise<number>;

/** The commands that a line can run. The room may not import src/commands, so commands/nested.ts passes this in. */
export interface Commands {
  verbs: readonly Verb[];
  optionsOf(verb: string): Promise<OptionManual[]>;
  run(argv: string[], options: LineOptions): Promise<number>;
}

/** What `LineRunner` tells the room, so that it can keep the screen up to date. */
interface RunnerListener {
  /** A line is about to run. */
  onStart?(typed: TypedLine): void;
  onEvent?(event: CouncilEvent): void;
  /** `unsent` are the lines that will not run after all: a refused message, and all that waited behind a failure. */
  onEnd?(exit: number, unsent: string[]): Promise<void> | void;
}

export class LineRunner {
  /** The session that lines go to. It stays the same when another terminal changes the current session. */
  session: string | undefined;
  readonly queue: TypedLine[] = [];
  /** `underWay`: the seats have begun, so a line such as `/status` may run beside them. */
  private running: { stop: AbortController; underWay: boolean } | undefined;
  private work: Promise<void> = Promise.resolve();
  private sideWork: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly commands: Commands,
    private readonly screen: Screen,
    private readonly listener: RunnerListener,
  ) {}

  get isBusy(): boolean {
    return this.running !== undefined;
  }

  /** A message takes the floor at the next turn boundary. A command that runs the seats waits for the thread to end. */
  submit(line: string): void {
    this.queue.push(parseTypedLine(line, this.commands.verbs));
    if (this.running) this.runBesideCouncil();
    else this.work = this.drain();
  }

  /** Runs the command that was given in the shell, as for a `bf ask` that can be typed into. Lines go to its session. */
  begin(first: RunLine): void {
    const following: RunLine = (options) =>
      first({
        ...options,
        emit: (event) => {
          if (event.type === "session") this.session = event.name;
          options.emit(event);
        },
      });
    this.work = this.runInFront(following).then(() => this.drain());
  }

  /** Stops what is running, and returns the lines that were waiting. */
  stop(): string[] {
    this.running?.stop.abort();
    return this.queue.splice(0).map(({ line }) => line);
  }

  async settled(): Promise<void> {
    await this.work;
  }

  private async drain(): Promise<void> {
    for (let typed = this.queue.shift(); typed; typed = this.queue.shift()) {
      await this.runInFront(this.runLineFor(typed), typed.traits.message ? typed.line : undefined);
    }
    this.running = undefined;
  }

  /** Runs a line that the queue waits for. If it fails before its `message` is recorded, the user gets that back. */
  private async runInFront(runLine: RunLine, message?: string): Promise<void> {
    const running = { stop: new AbortController(), underWay: false };
    this.running = running;
    let recorded = false;
    const exit = await this.run(runLine, this.screen, running.stop.signal, (event) => {
      // A turn starts only once the message is in the spool, so either event proves that the message is safe.
      recorded ||= event.type === "turn-start" || (event.type === "commit" && event.entry.kind === "message");
      running.underWay ||= event.type === "turn-start" || event.type === "notice";
      this.runBesideCouncil();
    });
    running.underWay = false;
    await this.sideWork;
    const refused = exit !== EXIT.done && message !== undefined && !recorded ? [message] : [];
    const dropped = exit === EXIT.done || running.stop.signal.aborted ? [] : this.stop();
    await this.listener.onEnd?.(exit, [...refused, ...dropped]);
  }

  /** While the seats talk, runs the queued lines that need not wait for them, such as `/status` and `/decide`. */
  private runBesideCouncil(): void {
    const { running, queue } = this;
    if (!running?.underWay) return;
    for (const typed of [...queue]) {
      if (!typed.traits.reads && !(typed.traits.note && typed === queue[0])) continue;
      queue.splice(queue.indexOf(typed), 1);
      const screen = overrideScreen(this.screen, { live() {} });
      this.sideWork = this.sideWork.then(() => this.run(this.runLineFor(typed), screen, running.stop.signal));
    }
  }

  /** Returns the exit code. */
  private async run(runLine: RunLine, screen: Screen, signal: AbortSignal, hear?: LineOptions["emit"]) {
    const emit = (event: CouncilEvent) => {
      if (event.type === "session" && event.created) this.session = event.name;
      this.listener.onEvent?.(event);
      hear?.(event);
    };
    const userIsWaiting = () => this.queue.some((typed) => typed.traits.message);
    const options = { screen, signal, wanted: this.session, emit, userIsWaiting };
    return runLine(options).catch((error) => reportError(screen, asBfError(error)));
  }

  private runLineFor(typed: TypedLine): RunLine {
    const { ignoresSession, movesSession } = typed.traits;
    return async (options) => {
      this.listener.onStart?.(typed);
      const argv = await this.argvOf(typed);
      const exit = await this.commands.run(argv, { ...options, wanted: ignoresSession ? undefined : options.wanted });
      const isHelp = argv.includes("--help") || argv.includes("-h");
      if (exit === EXIT.done && movesSession && !isHelp) this.session = undefined;
      return exit;
    };
  }

  private async argvOf({ verb, rest, isMessage, traits }: TypedLine): Promise<string[]> {
    if (isMessage) return [verb, ...asText(rest)];
    return [...verb.split(" "), ...argumentsOf(rest, traits, await this.commands.optionsOf(verb))];
  }
}

/** `screen` with some members replaced: `{ live() {} }` gives one that draws no live lines. */
export function overrideScreen(screen: Screen, changes: Partial<Screen>): Screen {
  const { rich, chalk, noteChalk, namesSession, slashCommands } = screen;
  return {
    rich,
    chalk,
    noteChalk,
    namesSession,
    slashCommands,
    width: () => screen.width(),
    out: (text) => screen.out(text),
    note: (text) => screen.note(text),
    live: (lines) => screen.live(lines),
    ring: (sequence) => screen.ring(sequence),
    lend: (use) => screen.lend(use),
    ...changes,
  };
}

export interface RoomCommands extends Commands {
  /** For the room's own look-ups, which print nothing. */
  options: ContextOptions;
  /** The last word of `typed`, and what Tab could complete it to if it is a command's argument. */
  complete(typed: string, seats: readonly Seat[]): Promise<{ word: string; choices: string[] }>;
}
