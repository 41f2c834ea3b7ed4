// One seat's reply on its way to the screen, under the seat's label.
import { escapeControls } from "../base/text.ts";
import { MaskedStream } from "../transcript/secrets/stream.ts";
import { MarkdownStream } from "./markdown/stream.ts";
import type { Screen } from "./screen.ts";
import { outdentToFit, widthOf } from "./wrap.ts";

export interface ReplyWriter {
  /** Returns true if it printed lines that were in the preview, so the live lines must be drawn again. */
  write(text: string): boolean;
  /** The part that is still being written, for the live area. */
  preview(): string[];
  end(): void;
}

/** In a pipe: the seat's own Markdown, masked, word by word. */
export class RawReply implements ReplyWriter {
  private readonly stream = new MaskedStream();
  private atLineStart = true;

  /** `label`, such as `[Claude] `, is emptied once it has been printed. */
  constructor(
    private readonly screen: Screen,
    private label: string,
  ) {}

  write(text: string): boolean {
    this.print(this.stream.push(text));
    return false;
  }

  preview(): string[] {
    return [];
  }

  end(): void {
    this.print(this.stream.flush());
    if (!this.atLineStart) this.screen.out("\n");
  }

  private print(text: string): void {
    if (text === "") return;
    this.screen.out(this.label + escapeControls(text));
    this.label = "";
    this.atLineStart = text.endsWith("\n");
  }
}

/** On a terminal: rendered Markdown, hanging from the label. Finished lines go to the scrollback. */
export class RenderedReply implements ReplyWriter {
  private readonly stream: MarkdownStream;
  private readonly indent: string;

  constructor(
    private readonly screen: Screen,
    private label: string,
    labelWidth: number,
  ) {
    this.indent = " ".repeat(labelWidth);
    const width = () => Math.max(10, screen.width() - labelWidth - 1);
    this.stream = new MarkdownStream({ width, chalk: screen.chalk });
  }

  write(text: string): boolean {
    this.stream.push(text);
    const lines = this.stream.take();
    this.print(lines);
    return lines.length > 0;
  }

  preview(): string[] {
    return this.hang(this.stream.preview());
  }

  end(): void {
    this.print(this.stream.end());
  }

  private hang(lines: string[]): string[] {
    const width = this.screen.width() - 1;
    return lines.flatMap((line, index) => {
      const row = line && outdentToFit(this.indent + line, width);
      if (index > 0 || !this.label) return row;
      return this.indent.length + widthOf(line) > width ? [this.label, row] : this.label + line;
    });
  }

  private print(lines: string[]): void {
    if (lines.length === 0) return;
    // The live area still shows these lines as a preview.
    this.screen.live([]);
    this.screen.out(`${this.hang(lines).join("\n")}\n`);
    this.label = "";
  }
}
