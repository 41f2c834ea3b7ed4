import type { ChalkInstance } from "chalk";
import { LIMITS } from "../base/limits.ts";
import { MarkdownStream, plainLines, usableWidth } from "./markdown/stream.ts";
import type { Screen } from "./screen.ts";

/** Markdown for a terminal, in lines no wider than `width`, with no line break after the last. */
export function renderMarkdown(text: string, { width, chalk }: { width: number; chalk: ChalkInstance }): string {
  if (text.length > LIMITS.plan) return plainLines(text.trimEnd(), usableWidth(width)).join("\n");
  const stream = new MarkdownStream({ width: () => width, chalk });
  stream.push(text);
  return stream.end().join("\n");
}

/** Markdown as the screen should have it: rendered on a terminal, and byte for byte in a pipe. */
export function markdownForScreen(screen: Screen, markdown: string): string {
  if (!screen.rich) return markdown;
  return `${renderMarkdown(markdown, { width: screen.width(), chalk: screen.chalk }).trimEnd()}\n`;
}
