// A terminal that is read and written at once: finished lines go to its scrollback, and the rest stays below them.
import { StringDecoder } from "node:string_decoder";
import type { ReadStream, WriteStream } from "node:tty";
import type { ChalkInstance } from "chalk";
import { fold } from "../terminal/fold.ts";
import type { ShellJob } from "../terminal/job.ts";
import { chalkFor, ERASE_DOWN, type Screen } from "../terminal/screen.ts";
import { type Key, KeyDecoder } from "./keys.ts";

export interface Terminal {
  stdin: ReadStream;
  stdout: WriteStream;
  env: NodeJS.ProcessEnv;
  job: ShellJob;
  /** Aborted when the process is asked to end. */
  signal: AbortSignal;
}

/** Gets the keys and draws the input: the room, or a `bf ask` that can be typed into. */
interface ConsoleClient {
  press(key: Key): void;
  /** The last lines of the window: at most `height`, and each narrower than `width`. */
  footer(width: number, height: number): string[];
  /** The terminal has gone. */
  hangUp(): void;
}

/** How long a lone Escape may take to turn into an arrow key. */
const ESCAPE_MS = 60;
/** tmux tells of a new size up to 250 ms late. */
const RESIZE_MS = 300;
/** Bracketed paste on and the cursor hidden, and the reverse. */
const TAKE = "\x1b[?2004h\x1b[?25l";
const RELEASE = "\x1b[?2004l\x1b[?25h";

/**
 * Between frames the hidden cursor waits on the first live line. However a resize rewraps those lines, erasing from
 * the cursor down removes exactly them, and never any of the scrollback.
 */
export class Console implements Screen {
  readonly rich = true;
  readonly chalk: ChalkInstance;
  readonly noteChalk: ChalkInstance;
  private readonly utf8 = new StringDecoder();
  private readonly keys = new KeyDecoder();
  private readonly undo: (() => void)[] = [];
  /** Whether the terminal is in raw mode and its keys come here. */
  private held = false;
  private isOpen = false;
  private borrowers = 0;
  /** Finished text, which the next frame adds to the scrollback. */
  private unwritten = "";
  private endsBlank = false;
  /** What `live` was last given. The footer goes below these. */
  private lines: string[] = [];
  /** The live lines and the footer as last drawn. Undefined if they must be drawn whole. */
  private frame: string[] | undefined;
  private drawing: NodeJS.Immediate | undefined;
  private resizing: NodeJS.Timeout | undefined;
  private escapeTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly terminal: Terminal,
    private readonly client: ConsoleClient,
  ) {
    this.chalk = this.noteChalk = chalkFor(terminal.stdout, terminal.env);
  }

  /** `onExit` runs if the process ends before `close`. It prints the lines that were typed and not sent. */
  open(onExit: () => void): void {
    const { stdin, stdout, job } = this.terminal;
    const listen = (source: NodeJS.EventEmitter, event: string, listener: () => void) => {
      source.on(event, listener);
      this.undo.push(() => source.off(event, listener));
    };
    listen(stdout, "resize", () => this.waitForSize());
    listen(stdin, "end", () => this.client.hangUp());
    stdin.on("error", () => this.client.hangUp());
    this.undo.push(
      job.on("resume", () => this.takeTerminal()),
      job.on("exit", () => {
        onExit();
        this.close();
      }),
    );
    this.isOpen = true;
    this.takeTerminal();
  }

  close(): void {
    this.isOpen = false;
    this.releaseTerminal();
    this.draw();
    for (const undo of this.undo.splice(0)) undo();
  }

  width(): number {
    return this.terminal.stdout.columns || 80;
  }

  out(text: string): void {
    if (text === "") return;
    this.unwritten += text;
    this.endsBlank = text === "\n" || text.endsWith("\n\n");
    this.refresh();
  }

  note(text: string): void {
    this.out(`${fold(text, this.width())}\n`);
  }

  /** Makes sure of one empty line after what has been printed. */
  space(): void {
    if (!this.endsBlank) this.out("\n");
  }

  live(lines: string[]): void {
    this.lines = lines;
    this.refresh();
  }

  ring(sequence: string): void {
    this.terminal.stdout.write(sequence);
  }

  /** While `use` runs, as with an editor, output is held back, and Ctrl-C stops that program and not the council. */
  async lend<T>(use: () => Promise<T>): Promise<T> {
    this.releaseTerminal();
    this.borrowers += 1;
    const release = this.terminal.job.on("interrupt", () => {});
    try {
      return await use();
    } finally {
      release();
      this.borrowers -= 1;
      this.takeTerminal();
    }
  }

  /** Draws at the end of this turn of the event loop, so that many changes cost one frame. */
  refresh(): void {
    this.drawing ??= setImmediate(() => this.draw());
  }

  private repaint(): void {
    this.frame = undefined;
    this.refresh();
  }

  /** Draws nothing until a resize ends: the top of a frame that is taller than the window could never be erased. */
  private waitForSize(): void {
    if (this.held) this.terminal.stdout.write(ERASE_DOWN);
    clearTimeout(this.resizing);
    this.resizing = setTimeout(() => {
      this.resizing = undefined;
      this.repaint();
    }, RESIZE_MS).unref();
  }

  private takeTerminal(): void {
    const { stdin, stdout, job } = this.terminal;
    if (this.isOpen && !this.held && this.borrowers === 0 && job.isForeground()) {
      this.held = true;
      stdin.setRawMode(true).on("data", this.read).resume();
      stdout.write(TAKE);
    }
    this.repaint();
  }

  private releaseTerminal(): void {
    if (!this.held) return;
    const { stdin, stdout } = this.terminal;
    this.held = false;
    clearTimeout(this.escapeTimer);
    stdout.write(ERASE_DOWN + this.unwritten + RELEASE);
    this.unwritten = "";
    stdin.off("data", this.read).pause().setRawMode(false);
  }

  private readonly read = (chunk: Buffer): void => {
    clearTimeout(this.escapeTimer);
    this.deliver(this.keys.push(this.utf8.write(chunk)));
    if (!this.keys.isUnsure) return;
    // On a busy machine the timer may come due with the rest of the key waiting to be read. The immediate reads it first.
    const timer = setTimeout(() => {
      setImmediate(() => this.escapeTimer === timer && this.deliver(this.keys.settle()));
    }, ESCAPE_MS);
    this.escapeTimer = timer;
  };

  private deliver(keys: Key[]): void {
    for (const key of keys) {
      if (key.name !== "suspend") this.client.press(key);
      else {
        this.releaseTerminal();
        this.terminal.job.suspend();
        this.takeTerminal();
      }
    }
    this.refresh();
  }

  private draw(): void {
    const { stdout } = this.terminal;
    clearImmediate(this.drawing);
    this.drawing = undefined;
    if (this.borrowers > 0 || (this.held && this.resizing)) return;
    const above = this.unwritten;
    this.unwritten = "";
    if (!this.held) {
      if (above !== "") stdout.write(above);
      return;
    }
    const height = Math.max(1, (stdout.rows || 24) - 1);
    const gap = this.lines.length > 0 || !this.endsBlank ? [""] : [];
    const footer = this.client.footer(this.width(), Math.max(1, height - 2));
    const lines = [...this.lines, ...(footer.length > 0 ? gap : []), ...footer].slice(-height);
    const shown = this.frame;
    this.frame = lines;
    const update = above === "" && shown?.length === lines.length ? changes(shown, lines) : wholeFrame(above, lines);
    if (update !== "") stdout.write(`\x1b[?2026h${update}\x1b[?2026l`);
  }
}

/** With wrapping off, each live line takes exactly one row. */
function unwrapped(text: string): string {
  return `\x1b[?7l${text}\x1b[?7h`;
}

function wholeFrame(above: string, lines: string[]): string {
  const up = lines.length > 1 ? `\x1b[${lines.length - 1}A` : "";
  return `${ERASE_DOWN}${above}${unwrapped(lines.join("\n"))}\r${up}`;
}

/** Rewrites the lines that differ. It never scrolls, so it does no harm in a window that has only just shrunk. */
function changes(shown: string[], lines: string[]): string {
  const rewrite = (line: string, row: number) => `\x1b7${row > 0 ? `\x1b[${row}B` : ""}\x1b[2K${unwrapped(line)}\x1b8`;
  return lines.map((line, row) => (line === shown[row] ? "" : rewrite(line, row))).join("");
}
