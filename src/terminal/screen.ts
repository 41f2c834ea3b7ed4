import type { Writable } from "node:stream";
import type { WriteStream } from "node:tty";
import { stripVTControlCharacters } from "node:util";
import { Chalk, type ChalkInstance } from "chalk";
import { fold } from "./fold.ts";
import type { ShellJob } from "./job.ts";

/** Where output goes: the process's own streams, or the room. */
export interface Screen {
  /** Whether results go to a terminal, where Markdown is rendered and long output is paged. */
  readonly rich: boolean;
  /** Colours for results, and for notes. */
  readonly chalk: ChalkInstance;
  readonly noteChalk: ChalkInstance;
  /** Whether the session's name is always in view, so that a command need not say it. */
  readonly namesSession?: boolean;
  /** Whether commands are typed after a slash here, as in the room. */
  readonly slashCommands?: boolean;
  width(): number;
  /** Writes a result, as it is. On a rich screen it must end with a line break. */
  out(text: string): void;
  /** Writes one or more lines of progress, hints or errors. */
  note(text: string): void;
  /** Redraws the live lines: those at the bottom, such as a spinner. Each must fit the width. Only a terminal shows them. */
  live(lines: string[]): void;
  /** Sends a control sequence that prints nothing, such as the bell. Only a terminal gets it. */
  ring(sequence: string): void;
  /** Gives the terminal to an editor, a pager or a question for as long as `use` runs. */
  lend<T>(use: () => Promise<T>): Promise<T>;
}

export interface Streams {
  stdout: Writable;
  stderr: Writable;
  env: NodeJS.ProcessEnv;
  /** Undefined when bf runs inside another program, such as a test, and so must leave signals and Ctrl-Z alone. */
  job?: ShellJob;
}

/** `stream`, if it is a terminal that understands control sequences. */
export function terminalOf(stream: Writable, env: NodeJS.ProcessEnv): WriteStream | undefined {
  return (stream as WriteStream).isTTY && env.TERM !== "dumb" ? (stream as WriteStream) : undefined;
}

/** The width to fold results to. A pipe gets each line whole. */
export function terminalWidth(screen: Screen): number {
  return screen.rich ? screen.width() : Number.POSITIVE_INFINITY;
}

export function chalkFor(stream: Writable, env: NodeJS.ProcessEnv): ChalkInstance {
  return new Chalk({ level: terminalOf(stream, env) && !env.NO_COLOR ? 1 : 0 });
}

/** Erasing from the top left corner makes some terminals save the window to their scrollback, so it starts one cell in. */
export const ERASE_DOWN = "\r\x1b[2K\x1b[C\x1b[J\r";

export class StreamScreen implements Screen {
  readonly rich: boolean;
  readonly chalk: ChalkInstance;
  readonly noteChalk: ChalkInstance;
  /** Live lines need both streams on the terminal: a pager or `tee` in between would write over them. */
  private readonly terminal: WriteStream | undefined;
  private shown: string[] = [];
  private borrowers = 0;
  private watchesJob = false;

  constructor(private readonly streams: Streams) {
    const { stdout, stderr, env } = streams;
    this.rich = terminalOf(stdout, env) !== undefined;
    this.terminal = this.rich ? terminalOf(stderr, env) : undefined;
    this.chalk = chalkFor(stdout, env);
    this.noteChalk = chalkFor(stderr, env);
  }

  width(): number {
    return (this.streams.stdout as WriteStream).columns || 80;
  }

  out(text: string): void {
    this.above(() => this.streams.stdout.write(text));
  }

  note(text: string): void {
    const { stderr, env } = this.streams;
    const columns = terminalOf(stderr, env)?.columns;
    this.above(() => stderr.write(`${columns ? fold(text, columns) : text}\n`));
  }

  live(lines: string[]): void {
    const { job } = this.streams;
    if (!this.terminal || this.borrowers > 0 || lines.length + this.shown.length === 0) return;
    // After Ctrl-Z the shell has printed below the live lines, so they can no longer be erased: forget them.
    if (!this.watchesJob) job?.on("resume", () => this.shown.splice(0));
    this.watchesJob = true;
    if (job && !job.isForeground()) return;
    // The cursor cannot go back up past the top of the window.
    const fitting = lines.slice(-Math.max(1, (this.terminal.rows || 24) - 2));
    if (fitting.join("\n") === this.shown.join("\n")) return;
    const frame = fitting.map((line) => `${line}\n`).join("");
    // With wrapping off, each line takes exactly one row, even if the window has only just been narrowed.
    this.terminal.write(`${this.erasure()}\x1b[?7l${frame}\x1b[?7h`);
    this.shown = fitting;
  }

  ring(sequence: string): void {
    terminalOf(this.streams.stderr, this.streams.env)?.write(sequence);
  }

  async lend<T>(use: () => Promise<T>): Promise<T> {
    this.live([]);
    this.borrowers += 1;
    try {
      return await use();
    } finally {
      this.borrowers -= 1;
    }
  }

  private erasure(): string {
    // A window that was narrowed has rewrapped the lines.
    const rowsOf = (line: string) => Math.ceil([...stripVTControlCharacters(line)].length / this.width()) || 1;
    const rows = this.shown.reduce((sum, line) => sum + rowsOf(line), 0);
    return rows > 0 ? `\x1b[${rows}A${ERASE_DOWN}` : "";
  }

  /** Erases the live lines, runs `write`, and draws them again below its output. */
  private above(write: () => void): void {
    const lines = this.shown;
    this.live([]);
    write();
    this.live(lines);
  }
}
