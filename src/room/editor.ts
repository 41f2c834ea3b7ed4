// The message being typed. It knows nothing of terminals.
import { escapeControls } from "../base/text.ts";
import { widthOf } from "../terminal/wrap.ts";
import type { Key } from "./keys.ts";

/** Only this much text on each side of the cursor is ever measured, so a huge paste costs nothing to show. */
const MEASURED = 2000;
const LONGEST_GRAPHEME = 64;
const segmenter = new Intl.Segmenter();

/** Cuts a line into pieces of `width` columns, dropping no character. The first has `first` columns, or is empty. */
function cut(line: string, width: number, first = width): string[] {
  const pieces = [""];
  let room = first;
  for (const { segment } of segmenter.segment(line)) {
    const needed = widthOf(segment);
    if (needed > room && room < width) {
      pieces.push("");
      room = width;
    }
    pieces[pieces.length - 1] += segment;
    room -= needed;
  }
  return pieces;
}

/** Breaks a line after spaces, and keeps them, so that the cursor can be found. Only a word wider than a row is cut. */
function wrapped(line: string, width: number): string[] {
  const rows = [""];
  for (const word of line.match(/[^ ]+ ?| /g) ?? []) {
    const row = rows.pop() ?? "";
    const room = width - widthOf(row);
    const moves = row !== "" && widthOf(word) > room && widthOf(word.trimEnd()) <= width;
    const [start = "", ...rest] = moves ? ["", ...cut(word, width)] : cut(word, width, room);
    rows.push(row + start, ...rest);
  }
  return rows;
}

/** The first of `count` rows to show, when `room` of them fit and the row `at` must be among them. */
export function firstInView(at: number, count: number, room: number): number {
  return Math.max(0, Math.min(at - Math.floor(room / 2), count - room));
}

export class Editor {
  text = "";
  cursor = 0;
  private readonly history: string[];
  /** How many times Up has gone back in `history`. `draft` is what was being typed before that. */
  private back = 0;
  private draft = "";
  private clipboard = "";

  constructor(history: readonly string[] = []) {
    this.history = [...history];
  }

  set(text: string): void {
    this.text = text;
    this.cursor = text.length;
  }

  /** Empties the editor into the history. */
  take(): string {
    const { text } = this;
    if (text.trim() !== "" && this.history.at(-1) !== text) this.history.push(text);
    this.back = 0;
    this.set("");
    return text;
  }

  replace(from: number, to: number, text = ""): void {
    this.text = this.text.slice(0, from) + text + this.text.slice(to);
    this.cursor = from + text.length;
  }

  /** A backslash before Enter asks for a new line. Returns whether there was one. */
  continueLine(): boolean {
    if (this.text[this.cursor - 1] !== "\\" || this.cursor !== this.lineEnd()) return false;
    this.replace(this.cursor - 1, this.cursor, "\n");
    return true;
  }

  press(key: Key): void {
    const { cursor } = this;
    if ("text" in key) {
      const text = escapeControls(key.text.replace(/\r\n?/g, "\n"));
      // Several pasted lines are a message even if they start with `/` or `bf `. A space in front makes them one.
      const shield = key.name === "paste" && cursor === 0 && /^(\/|bf )[^\n]*\n\s*\S/.test(text) ? " " : "";
      this.replace(cursor, cursor, shield + text);
    } else if (key.name === "newline") this.replace(cursor, cursor, "\n");
    else if (key.name === "yank") this.replace(cursor, cursor, this.clipboard);
    else if (key.name === "backspace") this.replace(this.before(), cursor);
    else if (key.name === "delete") this.replace(cursor, this.after());
    else if (key.name === "up" || key.name === "down") this.moveVertically(key.name);
    else if (key.name.startsWith("cut-")) this.cutTo(this.target(key.name));
    else this.cursor = this.target(key.name);
  }

  /** At most `height` rows around the cursor, none wider than `width`. `mark` paints the character under the cursor. */
  rows(width: number, height: number, mark: (text: string) => string): { rows: string[]; hidden: boolean } {
    const shown = (from: number, to: number) =>
      this.text.slice(Math.max(0, from), to).toWellFormed().replaceAll("\t", "  ");
    const atEnd = this.cursor === this.lineEnd();
    const next = atEnd ? this.cursor : this.after();
    const under = atEnd ? " " : shown(this.cursor, next);
    const before = shown(this.cursor - MEASURED, this.cursor);
    const text = before + under + shown(next, next + MEASURED);
    let [start, current] = [0, 0];
    const all: string[] = [];
    for (const line of text.split("\n")) {
      for (const row of wrapped(line, width)) {
        const at = before.length - start;
        const hasCursor = at >= 0 && at < row.length;
        if (hasCursor) current = all.length;
        all.push(
          hasCursor ? row.slice(0, at) + mark(row.slice(at, at + under.length)) + row.slice(at + under.length) : row,
        );
        start += row.length;
      }
      start++;
    }
    const first = firstInView(current, all.length, height);
    return { rows: all.slice(first, first + height), hidden: all.length > height };
  }

  /** Where a key such as `home` moves the cursor, or how far one such as `cut-word-left` cuts. */
  private target(name: Key["name"]): number {
    const { text, cursor } = this;
    const skip = (from: number, step: -1 | 1, over: RegExp) => {
      let at = from;
      while (over.test(text[step < 0 ? at - 1 : at] ?? "")) at += step;
      return at;
    };
    if (name === "left") return this.before();
    if (name === "right") return this.after();
    if (name.endsWith("word-left")) return skip(skip(cursor, -1, /\s/), -1, /\S/);
    if (name.endsWith("word-right")) return skip(skip(cursor, 1, /\s/), 1, /\S/);
    if (name === "home") return this.lineStart();
    if (name === "end") return this.lineEnd();
    // At the edge of a line, these join it to the next.
    if (name === "cut-to-start") return Math.min(this.lineStart(), this.before());
    return name === "cut-to-end" ? Math.max(this.lineEnd(), this.after()) : cursor;
  }

  private cutTo(target: number): void {
    const [from, to] = [Math.min(target, this.cursor), Math.max(target, this.cursor)];
    this.clipboard = this.text.slice(from, to) || this.clipboard;
    this.replace(from, to);
  }

  /** Moves a line up or down, and past the first or last line through the history. */
  private moveVertically(way: "up" | "down"): void {
    const edge = way === "up" ? this.lineStart() - 1 : this.lineEnd() + 1;
    const recalled = this.back > 0 && this.text === this.history.at(-this.back) && this.cursor === this.text.length;
    if (edge >= 0 && edge <= this.text.length && !recalled) {
      const column = widthOf(this.text.slice(this.lineStart(), this.cursor).slice(-MEASURED));
      const start = this.lineStart(edge);
      const line = this.text.slice(start, Math.min(this.lineEnd(edge), start + MEASURED));
      this.cursor = start + (cut(line, Number.POSITIVE_INFINITY, column)[0]?.length ?? 0);
      return;
    }
    const back = this.back + (way === "up" ? 1 : -1);
    if (back < 0 || back > this.history.length) return;
    if (this.back === 0) this.draft = this.text;
    else this.history[this.history.length - this.back] = this.text;
    this.back = back;
    this.set(back === 0 ? this.draft : (this.history.at(-back) ?? ""));
  }

  private lineStart(at = this.cursor): number {
    return at === 0 ? 0 : this.text.lastIndexOf("\n", at - 1) + 1;
  }

  private lineEnd(at = this.cursor): number {
    const end = this.text.indexOf("\n", at);
    return end < 0 ? this.text.length : end;
  }

  private before(): number {
    const near = this.text.slice(Math.max(0, this.cursor - LONGEST_GRAPHEME), this.cursor);
    return this.cursor - (segmenter.segment(near).containing(near.length - 1)?.segment.length ?? 0);
  }

  private after(): number {
    const near = this.text.slice(this.cursor, this.cursor + LONGEST_GRAPHEME);
    return this.cursor + (segmenter.segment(near).containing(0)?.segment.length ?? 0);
  }
}
