import type { ChalkInstance } from "chalk";
import type { Nodes, Root } from "mdast";
import { harmless } from "../../base/text.ts";
import { fenceOf } from "../../transcript/fence.ts";
import { layOut, type Row, startLine } from "./blocks.ts";
import { wrap } from "./inline.ts";
import { parse } from "./parse.ts";

/** An unfinished block up to this many characters is parsed again for every new line. */
const SMALL = 1500;
/** The most that a preview reads. Of a longer unfinished block it shows the end, plain. */
const PREVIEW = 6000;
/** Lines that may well finish a block, as a fence may. */
const BOUNDARY = /^\s*($|[-*+#] |\d+[.)] )/;

function sizeOf(lines: readonly string[]): number {
  return lines.reduce((size, line) => size + line.length + 1, 0);
}

function clean(line: string): string {
  return harmless(line.replace(/^\ufeff+|\r$/g, ""));
}

export function plainLines(text: string, width: number): string[] {
  return wrap([{ text: harmless(text) }], width);
}

export function usableWidth(width: number): number {
  return width >= 1 ? Math.min(Math.floor(width), 10_000) : 80;
}

function lastLeaf(node: Nodes): Nodes {
  const holdsBlocks = node.type === "root" || node.type === "list" || node.type === "listItem";
  const child = holdsBlocks || node.type === "blockquote" ? node.children.at(-1) : undefined;
  return child ? lastLeaf(child) : node;
}

/** The first line of the source whose rows may yet change. */
function firstOpenLine(leaf: Nodes, rows: readonly Row[], lineCount: number): number {
  const isLast = (leaf.position?.end.line ?? 0) >= lineCount;
  const grows = leaf.type === "paragraph" || leaf.type === "table";
  // An empty item or fence has its marker drawn alone, until its first line arrives.
  const isEmpty =
    leaf.type === "listItem" || leaf.type === "blockquote" || (leaf.type === "code" && !leaf.value.trim());
  return isEmpty || (grows && isLast) ? startLine(leaf) : (rows.at(-1)?.line ?? -1) + 1;
}

/**
 * Renders Markdown as it arrives. It keeps only the source of the last top-level block or list item, which parses the
 * same alone as it does in its place, so the work is linear in the text.
 */
export class MarkdownStream {
  private readonly width: () => number;
  private readonly chalk: ChalkInstance;
  /** The whole lines still needed, and how many of them have had their rows made final. */
  private lines: string[] = [];
  private done = 0;
  private partial = "";
  private final: string[] = [];
  /** Set for good once the text is too much for the parser. */
  private isPlain = false;
  private previewed: { width: number; lines: string[] } | undefined;

  // What decides when to parse again: see `isDue`.
  private size = 0;
  private parsedSize = 0;
  private credit = 0;
  private atBoundary = false;

  constructor({ width, chalk }: { width: () => number; chalk: ChalkInstance }) {
    this.width = () => usableWidth(width());
    this.chalk = chalk;
  }

  push(chunk: string): void {
    this.previewed = undefined;
    const [first = "", ...rest] = chunk.split("\n");
    this.partial += first;
    for (const next of rest) {
      this.addLine();
      this.partial = next;
    }
  }

  /** The lines that have become final since the last call. */
  take(): string[] {
    if (this.isDue()) this.settle();
    return this.final.splice(0);
  }

  /** Everything that `take` has not given yet, as it stands. */
  preview(): string[] {
    if (this.isDue()) this.settle();
    const width = this.width();
    if (this.previewed?.width !== width) this.previewed = { width, lines: this.renderTail(width) };
    return [...this.final, ...this.previewed.lines];
  }

  /** The remaining lines. */
  end(): string[] {
    if (this.partial) this.addLine();
    this.partial = "";
    this.settle({ ending: true });
    return this.final.splice(0);
  }

  private addLine(): void {
    const line = clean(this.partial);
    const followsBlank = this.lines.at(-1)?.trim() === "";
    // A batch is bounded, however much arrives between two calls of `take`.
    if (this.size - this.parsedSize > 16_000 || (this.lines.length + 1) % 500 === 0) this.settle();
    this.lines.push(line);
    this.size += line.length + 1;
    this.credit += 4 * (line.length + 1);
    this.atBoundary ||= followsBlank || BOUNDARY.test(line) || fenceOf(line) !== undefined;
  }

  /** A long block is parsed again only when it has grown by half, or seems to end and the text so far has paid for it. */
  private isDue(): boolean {
    if (this.size === this.parsedSize) return false;
    if (this.size <= SMALL || this.size >= this.parsedSize * 1.5) return true;
    if (!this.atBoundary || this.credit < this.size) return false;
    this.credit -= this.size;
    return true;
  }

  private settle({ ending = false } = {}): void {
    const tree = this.isPlain ? undefined : parse(this.lines);
    if (tree) {
      const rows = layOut(tree, this.lines, this.width(), this.chalk);
      const open = ending ? Infinity : firstOpenLine(lastLeaf(tree), rows, this.lines.length);
      for (const { text, line } of rows) if (line >= this.done && line < open) this.final.push(text);
      this.done = Math.max(this.done, open);
      if (!ending) this.forget(tree);
    } else {
      this.isPlain = true;
      const rest = this.lines.slice(this.done);
      if (rest.length > 0) for (const text of plainLines(rest.join("\n"), this.width())) this.final.push(text);
    }
    if (ending || !tree) {
      this.lines = [];
      this.done = 0;
    }
    this.size = this.parsedSize = sizeOf(this.lines);
    this.atBoundary = false;
    this.previewed = undefined;
  }

  /** Drops the source that nothing to come depends on: finished lines of code, and all before the last block or item. */
  private forget(tree: Root): void {
    const drop = (from: number, to: number) => {
      this.done -= this.lines.splice(from, Math.max(0, to - from)).length;
    };
    const leaf = lastLeaf(tree);
    if (leaf.type === "code") drop(startLine(leaf) + 1, this.done - 1);
    const block = tree.children.at(-1);
    if (block) drop(0, startLine(block.type === "list" ? (block.children.at(-1) ?? block) : block));
  }

  private renderTail(width: number): string[] {
    const partial = clean(this.partial.slice(-PREVIEW));
    const lines = partial ? [...this.lines, partial] : this.lines;
    const tree = this.isPlain || this.size + partial.length > PREVIEW ? undefined : parse(lines);
    if (!tree) {
      const tail = lines.slice(this.done).join("\n").slice(-PREVIEW);
      return tail ? plainLines(tail.toWellFormed(), width) : [];
    }
    return layOut(tree, lines, width, this.chalk).flatMap(({ text, line }) => (line >= this.done ? [text] : []));
  }
}
