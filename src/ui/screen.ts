import type { Writable } from "node:stream";
import type { WriteStream } from "node:tty";
import { Chalk, type ChalkInstance } from "chalk";

/** Where output goes: the process's own streams, or the room. */
export interface Screen {
  /** Whether results go to a terminal, where Markdown is rendered and long output is paged. */
  readonly rich: boolean;
  /** Colours for results, and for notes. */
  readonly chalk: ChalkInstance;
  readonly noteChalk: ChalkInstance;
  width(): number;
  /** Writes a result, as it is. On a rich screen it must end with a line break. */
  out(text: string): void;
  /** Writes one or more lines of progress, hints or errors. */
  note(text: string): void;
  /** Replaces the lines that stay below all others. Each must fit the width. Only a terminal shows them. */
  live(lines: string[]): void;
  /** Gives the terminal to an editor, a pager or a question for as long as `use` runs. */
  lend<T>(use: () => Promise<T>): Promise<T>;
}

export interface Streams {
  stdout: Writable;
  stderr: Writable;
  env: NodeJS.ProcessEnv;
}

function terminalOf(stream: Writable, env: NodeJS.ProcessEnv): WriteStream | undefined {
  return (stream as WriteStream).isTTY && env.TERM !== "dumb" ? (stream as WriteStream) : undefined;
}

export function chalkFor(stream: Writable, env: NodeJS.ProcessEnv): ChalkInstance {
  return new Chalk({ level: terminalOf(stream, env) && !env.NO_COLOR ? 1 : 0 });
}

export class StreamScreen implements Screen {
  readonly rich: boolean;
  readonly chalk: ChalkInstance;
  readonly noteChalk: ChalkInstance;
  private readonly streams: Streams;
  /** Live lines need both streams on the terminal: a pager or `tee` in between would write over them. */
  private readonly terminal: WriteStream | undefined;
  private shown: string[] = [];

  constructor(streams: Streams) {
    const { stdout, stderr, env } = streams;
    this.streams = streams;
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
    this.above(() => this.streams.stderr.write(`${text}\n`));
  }

  live(lines: string[]): void {
    if (!this.terminal) return;
    // The cursor cannot go back up past the top of the window.
    const fitting = lines.slice(-Math.max(1, (this.terminal.rows || 24) - 2));
    if (fitting.join("\n") === this.shown.join("\n")) return;
    this.terminal.write(this.erasure() + fitting.map((line) => `${line}\n`).join(""));
    this.shown = fitting;
  }

  lend<T>(use: () => Promise<T>): Promise<T> {
    this.live([]);
    return use();
  }

  private erasure(): string {
    return this.shown.length > 0 ? `\r\x1b[${this.shown.length}A\x1b[J` : "";
  }

  private above(write: () => void): void {
    const lines = this.shown;
    this.live([]);
    write();
    this.live(lines);
  }
}
