// Shows a running council to a person. Seats may answer at once, but only one reply is printed at a time: that of the
// `speaker`. The other seats' text is held back, and each has a live line with a spinner.

import { escapeControls, oneLine, plural } from "../../base/text.ts";
import type { CouncilEvent, TaskName } from "../../session/events.ts";
import { diffForScreen } from "../../terminal/diff.ts";
import { formatSeconds, formatTokens, seatColour } from "../../terminal/format.ts";
import { RawReply, RenderedReply, type ReplyWriter } from "../../terminal/reply.ts";
import type { Screen } from "../../terminal/screen.ts";
import { truncate } from "../../terminal/wrap.ts";
import { isFolded, seatTitle } from "../../transcript/describe.ts";
import type { Seat } from "../../transcript/entry.ts";
import { closingLines } from "./endings.ts";
import { turnEnding } from "./turn-ending.ts";

interface ShownTurn {
  seat: string;
  task: TaskName;
  quiet: boolean;
  started: number;
  activity?: string;
  words: number;
  inWord?: boolean;
  /** What the turn changed in the plan, or proposes to. It is printed below the turn's words. */
  diff?: string;
  /** Text that has not been printed yet, because another seat is the `speaker`. */
  waiting: string;
  done: boolean;
}

const DOING: Record<TaskName, string> = {
  answer: "thinking",
  debate: "thinking",
  caucus: "in caucus",
  outcome: "writing the outcome",
  verdict: "reading the outcome",
  write: "writing the plan",
  review: "reviewing the plan",
  inspect: "reading the code",
  footer: "adding its verdict",
  handoff: "writing a handoff",
};
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 80;
const MAX_LIVE_LINES = 100;

export class CouncilDisplay {
  private seats: Seat[] = [];
  private turns: ShownTurn[] = [];
  private speaker: { turn: ShownTurn; writer: ReplyWriter } | undefined;
  /** Notes wait for the reply on screen to end, so that they never land in the middle of it. */
  private notes: string[] = [];
  /** Whether the last note was a notice. On a terminal, an empty line parts that from the next reply. */
  private endsInNotice = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly screen: Screen) {}

  hear(event: CouncilEvent): void {
    const { noteChalk: chalk } = this.screen;
    const turn = "seat" in event ? this.turns.findLast(({ seat, done }) => seat === event.seat && !done) : undefined;
    switch (event.type) {
      case "session":
        this.seats = event.session.seats;
        if (event.created || !this.screen.namesSession) this.note(chalk.dim(sessionLine(event)));
        break;
      case "notice":
        this.note(chalk.yellow(escapeControls(event.text)));
        this.endsInNotice = true;
        break;
      case "turn-start": {
        const { seat, task, quiet, countdown: left } = event;
        if (left)
          this.note(chalk.dim(`  turn ${left.turn} of ${left.turns} · ${formatTokens(left.tokensLeft)} tokens left`));
        this.turns.push({ seat, task, quiet, started: Date.now(), words: 0, waiting: "", done: false });
        if (this.screen.rich) this.timer ??= setInterval(() => this.draw(), FRAME_MS).unref();
        break;
      }
      case "pause":
        this.close();
        for (const line of closingLines(event)) this.note(this.paint(escapeControls(line)));
        break;
      default:
        if (turn) this.follow(turn, event);
    }
    const speaker = this.speaker;
    const printed = this.advance();
    // Words within a line are drawn by the timer; a reply's first word, and anything else, at once.
    if (event.type !== "text" || printed || speaker !== this.speaker) this.draw();
  }

  close(): void {
    for (const turn of this.turns) turn.done = true;
    this.advance();
    clearInterval(this.timer);
    this.timer = undefined;
    this.screen.live([]);
  }

  private follow(turn: ShownTurn, event: CouncilEvent): void {
    const aside = (text: string) => this.note(this.screen.noteChalk.dim(`  ${text}`));
    if (event.type === "text") {
      turn.waiting += event.text;
      turn.words += `${turn.inWord ? "" : " "}${event.text}`.match(/\s\S/g)?.length ?? 0;
      turn.inWord = /\S/.test(event.text.slice(-1));
      turn.activity = undefined;
    } else if (event.type === "progress") {
      turn.words = event.words;
      turn.activity = undefined;
    } else if (event.type === "activity" && event.note) {
      aside(`${seatTitle(turn.seat)}: ${escapeControls(event.text)}`);
    } else if (event.type === "activity") {
      turn.activity = oneLine(event.text);
      // Without live lines, a retry would look like a hang.
      if (!this.screen.rich && turn.activity.startsWith("retrying")) this.note(`@${turn.seat} is ${turn.activity}`);
    } else if (event.type === "restart" || event.type === "turn-failed") {
      Object.assign(turn, { waiting: "", words: 0, done: event.type === "turn-failed" });
      if (this.speaker?.turn !== turn) return;
      this.yieldScreen();
      aside(`(@${turn.seat} was cut off; that text is not recorded)`);
    } else if (event.type === "turn-end") {
      const { text, diff } = turnEnding(event.session, event.entry, turn.quiet);
      turn.diff = diff;
      // A caucus's debate is folded away, so the end of its turn is a dim line on stderr, and not on stdout.
      if (isFolded(event.entry)) aside(`${seatTitle(turn.seat)}: ${oneLine(text)}`);
      else turn.waiting += text;
      turn.done = true;
    }
  }

  /**
   * Prints the waiting text of the `speaker`. Moves on to another seat once the speaker is done, or is using a tool while
   * another has finished. Returns whether the live lines must be drawn again.
   */
  private advance(): boolean {
    for (;;) {
      const ready = this.turns.filter(({ waiting }) => waiting.trim() !== "");
      if (this.speaker) {
        const { turn, writer } = this.speaker;
        const printed = writer.write(turn.waiting);
        turn.waiting = "";
        const idle = turn.activity !== undefined && ready.some((other) => other !== turn && other.done);
        if (!turn.done && !idle) return printed;
        this.yieldScreen();
        continue;
      }
      this.turns = this.turns.filter((turn) => !turn.done || ready.includes(turn));
      const turn = ready.find(({ done }) => done) ?? ready[0];
      if (!turn) return false;
      turn.waiting = turn.waiting.replace(/^\s*\n/, "");
      if (this.endsInNotice && this.screen.rich) this.screen.out("\n");
      this.endsInNotice = false;
      this.speaker = { turn, writer: this.writerFor(turn.seat) };
    }
  }

  private yieldScreen(): void {
    this.speaker?.writer.end();
    if (this.speaker?.turn.diff) this.screen.out(diffForScreen(this.screen, escapeControls(this.speaker.turn.diff)));
    if (this.speaker && this.screen.rich) this.screen.out("\n");
    this.speaker = undefined;
    for (const note of this.notes.splice(0)) this.screen.note(note);
  }

  /** The seat's label is padded to that of the longest name, so that replies line up. */
  private writerFor(seat: string): ReplyWriter {
    const width = Math.max(seat.length, ...this.seats.map(({ name }) => name.length)) + 3;
    const name = seatColour(this.screen.chalk, this.seats, seat)(`[${seatTitle(seat)}]`);
    const label = name + " ".repeat(width - seat.length - 2);
    return this.screen.rich ? new RenderedReply(this.screen, label, width) : new RawReply(this.screen, label);
  }

  private note(text: string): void {
    this.endsInNotice = false;
    if (this.speaker) this.notes.push(text);
    else this.screen.note(text);
  }

  private paint(line: string): string {
    const { red, green, yellow, dim } = this.screen.noteChalk;
    return line
      .replace(/^error:/, red.bold("$&"))
      .replace(/^warning:/, yellow("$&"))
      .replace(/^hint:/, dim("$&"))
      .replace(/^ {2}([-+])(?= {2})/, (_, sign) => `  ${(sign === "+" ? green : red).bold(sign)}`);
  }

  private draw(): void {
    if (!this.screen.rich) return;
    const { chalk } = this.screen;
    const now = Date.now();
    const status = this.turns.map(({ seat, task, quiet, started, activity, words, done }) => {
      const doing =
        activity ?? (words > 0 ? `${quiet ? DOING[task] : "writing"}, ${plural(words, "word")}` : DOING[task]);
      const mark = done ? "✓" : SPINNER[Math.floor(now / FRAME_MS) % SPINNER.length];
      const name = seatColour(chalk, this.seats, seat)(`${mark} ${seatTitle(seat)}`);
      const detail = done ? "finished; shown next" : `${formatSeconds(Math.floor((now - started) / 1000))} · ${doing}`;
      return `${name} ${chalk.dim(detail)}`;
    });
    const lines = this.speaker ? [...this.speaker.writer.preview(), "", ...status] : status;
    this.screen.live(lines.slice(-MAX_LIVE_LINES).map((line) => truncate(line, this.screen.width() - 1)));
  }
}

function sessionLine({ name, branch, created, session }: Extract<CouncilEvent, { type: "session" }>): string {
  const named = session.folder ? `${name} for ${oneLine(session.folder)}` : name;
  return created ? `Started session ${named}, on branch ${escapeControls(branch)}` : `Session ${named}`;
}
