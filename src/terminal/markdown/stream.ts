import type { ChalkInstance } from "chalk";
import type { Root } from "mdast";
import { escapeControls } from "../../base/text.ts";
import { closes, fenceOf } from "../../transcript/fence.ts";
import { followsBlankLine, layOut, startLine } from "./blocks.ts";
import { wrap } from "./inline.ts";
import { parse } from "./parse.ts";

/** In characters. A longer unfinished block is too slow to parse for every frame, so its preview is its end, plain. */
const LONG_BLOCK = 6000;
/** A block of more lines, such as a table of 200 rows, is parsed again only for a line that `MAY_BEGIN_BLOCK`. */
const FEW_LINES = 30;
const MAY_BEGIN_BLOCK = /^[^\s|>]/;
/** However much text arrives at once, it is parsed in batches of about this size. */
const BATCH = { characters: 16_000, lines: 500 };

function clean(line: string): string {
  return escapeControls(line.replace(/^\ufeff+|\r$/g, ""));
}

/** `text` wrapped to `width`, and not read as Markdown. */
export function plainLines(text: string, width: number): string[] {
  return wrap([{ text: escapeControls(text) }], width);
}

export function usableWidth(width: number): number {
  return width >= 1 ? Math.min(Math.floor(width), 10_000) : 80;
}

/**
 * Renders Markdown as it arrives. A block, or an item of a list, is finished once the next one has begun. Its rows are
 * then final and its source is dropped, so only the last block is ever parsed again.
 */
export class MarkdownStream {
  private readonly width: () => number;
  private readonly chalk: ChalkInstance;
  /** The source that is not final yet: its whole lines, and the line that has no line break so far. */
  private lines: string[] = [];
  private partial = "";
  /** How many characters have been added to `lines` since they were last parsed. */
  private unparsed = 0;
  private final: string[] = [];
  /** Set for good once `parse` has refused the text. */
  private isPlain = false;

  constructor({ width, chalk }: { width: () => number; chalk: ChalkInstance }) {
    this.width = () => usableWidth(width());
    this.chalk = chalk;
  }

  push(chunk: string): void {
    const [first = "", ...rest] = chunk.split("\n");
    this.partial += first;
    for (const next of rest) {
      this.lines.push(clean(this.partial));
      this.unparsed += this.partial.length + 1;
      this.partial = next;
      if (this.unparsed > BATCH.characters || this.lines.length % BATCH.lines === 0) this.finishBlocks();
    }
  }

  /** The rows that have become final since the last call. */
  take(): string[] {
    const isDue = () => this.lines.length <= FEW_LINES || MAY_BEGIN_BLOCK.test(this.lines.at(-1) ?? "");
    if (this.unparsed > 0 && isDue()) this.finishBlocks();
    return this.final.splice(0);
  }

  /** All the rows that `take` has not given yet, as they stand. */
  preview(): string[] {
    const lines = this.partial ? [...this.lines, clean(this.partial.slice(-LONG_BLOCK))] : this.lines;
    const source = lines.join("\n");
    if (source.length <= LONG_BLOCK) return [...this.final, ...this.render(lines)];
    return [...this.final, ...plainLines(source.slice(-LONG_BLOCK).toWellFormed(), this.width())];
  }

  /** The remaining rows. */
  end(): string[] {
    if (this.partial) this.push("\n");
    return [...this.final.splice(0), ...this.render(this.lines.splice(0))];
  }

  private render(lines: string[]): string[] {
    if (lines.length === 0) return [];
    const tree = this.isPlain ? undefined : parse(lines);
    return tree ? layOut(tree, lines, this.width(), this.chalk) : plainLines(lines.join("\n"), this.width());
  }

  private makeFinal(lineCount: number): void {
    this.final = this.final.concat(this.render(this.lines.splice(0, lineCount)));
  }

  private finishBlocks(): void {
    this.unparsed = 0;
    const tree = this.isPlain ? undefined : parse(this.lines);
    if (!tree) {
      this.isPlain = true;
      this.makeFinal(this.lines.length);
      return;
    }
    const blocks = tree.children.flatMap<Root["children"][number]>((block) =>
      block.type === "list" ? block.children : block,
    );
    const last = blocks.at(-1);
    if (!last) return;
    const isSetApart = blocks.length > 1 && followsBlankLine(last, this.lines);
    this.makeFinal(startLine(last));
    if (isSetApart) this.final.push("");
    if (last.type === "code") this.finishCodeLines();
  }

  /**
   * A code fence can be taller than the window, so its lines do not wait for its end. They are made final, and the rest
   * is read as a new fence with no language. Code has no frame, so the join does not show.
   */
  private finishCodeLines(): void {
    const [first = "", ...code] = this.lines;
    const fence = fenceOf(first);
    if (fence?.indent !== "" || !code.at(-1)?.trim()) return;
    if (code.some((line) => closes(fenceOf(line), fence))) return;
    this.makeFinal(this.lines.length);
    this.lines.push(first.replace(/^(`+|~+).*/, "$1"));
  }
}
