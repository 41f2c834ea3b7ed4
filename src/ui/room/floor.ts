// Runs what the user types, in order, through the same commands as the shell.
import { EXIT, usageError } from "../../base/errors.ts";
import type { CouncilEvent } from "../../session/events.ts";
import { asBfError, reportError } from "../errors.ts";
import type { CommandManual } from "../help.ts";
import type { Screen } from "../screen.ts";
import { argumentsOf, asText, readLine, slashHints, type Typed, type VerbLine } from "./slash.ts";

export interface RunOptions {
  screen: Screen;
  signal: AbortSignal;
  session: string | undefined;
  onEvent(event: CouncilEvent): void;
  userIsWaiting(): boolean;
}

/** The command table, as src/commands hands it over. */
export interface Commands {
  verbs: readonly VerbLine[];
  manual(verb: string): Promise<CommandManual | undefined>;
  run(argv: string[], options: RunOptions): Promise<number>;
}

export interface Watcher {
  /** A line is about to run. */
  onStart?(typed: Typed): void;
  onEvent?(event: CouncilEvent): void;
  /** `unsent` are the lines that will not run after all: a refused message, and all that waited behind a failure. */
  onEnd?(exit: number, unsent: string[]): Promise<void> | void;
}

const QUERIES = ["help", "findings", "check", "handoff", "sessions", "projects", "pr status", "doctor"];
/** They add an entry that a running council reads at its next turn. */
const NOTES = ["decide", "waive", "lead", "rename", "project"];
/** They may make another session the current one. */
const MOVES = ["new", "resume", "fork", "adopt"];

export class Floor {
  /** The session that lines go to, whichever one another terminal makes current. */
  session: string | undefined;
  readonly queue: Typed[] = [];
  private readonly commands: Commands;
  private readonly screen: Screen;
  private readonly watcher: Watcher;
  private running: { stop: AbortController; underWay: boolean } | undefined;
  private work: Promise<void> = Promise.resolve();
  private asides: Promise<unknown> = Promise.resolve();

  constructor(commands: Commands, screen: Screen, watcher: Watcher) {
    this.commands = commands;
    this.screen = screen;
    this.watcher = watcher;
  }

  get isBusy(): boolean {
    return this.running !== undefined;
  }

  /** A message takes the floor at the next turn boundary. A command that runs the seats waits for the thread to end. */
  submit(line: string): void {
    this.queue.push(readLine(line, this.commands.verbs));
    if (this.running) this.runAsides();
    else this.work = this.drain();
  }

  /** Starts with a command line from the shell. */
  begin(argv: string[]): void {
    this.work = this.drain(argv);
  }

  /** Stops what is running, and returns the lines that were waiting. */
  stop(): string[] {
    this.running?.stop.abort();
    return this.queue.splice(0).map(({ line }) => line);
  }

  async settled(): Promise<void> {
    await this.work;
  }

  private async drain(first?: string[]): Promise<void> {
    for (let next: Typed | string[] | undefined = first ?? this.queue.shift(); next; next = this.queue.shift()) {
      const running = { stop: new AbortController(), underWay: false };
      this.running = running;
      let recorded = false;
      const exit = await this.run(next, this.screen, running.stop.signal, (event) => {
        // The seats start only once the message is in the spool, and its commit may come much later.
        recorded ||= event.type === "turn-start" || (event.type === "commit" && event.entry.kind === "message");
        running.underWay ||= event.type === "turn-start" || event.type === "notice";
        this.runAsides();
      });
      running.underWay = false;
      await this.asides;
      const refused = exit !== EXIT.done && !Array.isArray(next) && next.verb === "ask" && !recorded ? [next.line] : [];
      const dropped = exit === EXIT.done || running.stop.signal.aborted ? [] : this.stop();
      await this.watcher.onEnd?.(exit, [...refused, ...dropped]);
    }
    this.running = undefined;
  }

  /** Runs, beside a council that is under way, the waiting lines that do not need the floor. */
  private runAsides(): void {
    const { running, queue } = this;
    if (!running?.underWay) return;
    const isQuery = (verb: string) =>
      QUERIES.includes(verb) || this.commands.verbs.some(({ name, group }) => name === verb && group === "Look");
    for (const typed of [...queue]) {
      if (!isQuery(typed.verb) && !(NOTES.includes(typed.verb) && typed === queue[0])) continue;
      queue.splice(queue.indexOf(typed), 1);
      const screen = adapted(this.screen, { live() {} });
      this.asides = this.asides.then(() => this.run(typed, screen, running.stop.signal, () => {}));
    }
  }

  private async run(
    what: Typed | string[],
    screen: Screen,
    signal: AbortSignal,
    hear: (event: CouncilEvent) => void,
  ): Promise<number> {
    const verb = Array.isArray(what) ? "ask" : what.verb;
    const onEvent = (event: CouncilEvent) => {
      if (event.type === "session" && (event.created || Array.isArray(what))) this.session = event.name;
      this.watcher.onEvent?.(event);
      hear(event);
    };
    const userIsWaiting = () => this.queue.some((typed) => typed.verb === "ask");
    try {
      if (!Array.isArray(what)) this.watcher.onStart?.(what);
      const argv = Array.isArray(what) ? what : await this.argvOf(what);
      const session = verb === "new" || verb === "resume" ? undefined : this.session;
      const exit = await this.commands.run(argv, { screen, signal, session, onEvent, userIsWaiting });
      if (exit === EXIT.done && MOVES.includes(verb) && !argv.includes("--help") && !argv.includes("-h"))
        this.session = undefined;
      return exit;
    } catch (error) {
      return reportError(screen, asBfError(error));
    }
  }

  private async argvOf({ verb, rest, isMessage }: Typed): Promise<string[]> {
    if (isMessage) return ["ask", ...asText(rest)];
    const args = argumentsOf(rest, await this.commands.manual(verb));
    if (args.includes("-") || args.includes("--file=-")) {
      throw usageError("usage", "The room has no standard input to read.", "Paste the text, or name a file.");
    }
    return [...verb.split(" "), ...args];
  }
}

/** A screen that differs from another in a few ways. */
export function adapted(screen: Screen, changes: Partial<Screen>): Screen {
  const { rich, chalk, noteChalk, namesSession, phrase } = screen;
  return {
    rich,
    chalk,
    noteChalk,
    namesSession,
    phrase,
    width: () => screen.width(),
    out: (text) => screen.out(text),
    note: (text) => screen.note(text),
    live: (lines) => screen.live(lines),
    ring: (sequence) => screen.ring(sequence),
    lend: (use) => screen.lend(use),
    ...changes,
  };
}

/** The screen that commands get in the room, where a hint names the slash command. */
export function withSlashHints(screen: Screen, verbs: readonly VerbLine[]): Screen {
  const phrase = (text: string) => slashHints(text, verbs);
  return adapted(screen, { phrase, note: (text) => screen.note(phrase(text)) });
}
