// The text inside a paragraph, heading or cell: its styles, and wrapping it into rows.

import type { ChalkInstance } from "chalk";
import type { PhrasingContent } from "mdast";
import { escapeControls } from "../../base/text.ts";
import { widthOf, wrapLine } from "../wrap.ts";

/** Text in one style. Its control characters have been escaped already. */
export interface Span {
  text: string;
  paint?: (text: string) => string;
}

function target({ url, title }: { url: string; title?: string | null }): string {
  return [url, title && `"${title}"`].filter(Boolean).join(" ");
}

/** The styled text of a paragraph, heading or cell. Without colour, marks that carry meaning stay as they were typed. */
export function spansOf(nodes: readonly PhrasingContent[], style: ChalkInstance): Span[] {
  // The parser has turned entities such as `&#27;` into characters, so control characters are escaped here, after it.
  const span = (text: string, paint = style): Span => ({ text: escapeControls(text), paint });
  const marked = (mark: string, spans: Span[]) => (style.level > 0 ? spans : [span(mark), ...spans, span(mark)]);

  return nodes.flatMap((node): Span[] => {
    switch (node.type) {
      case "strong":
        return spansOf(node.children, style.bold);
      case "emphasis":
        return spansOf(node.children, style.italic);
      case "delete":
        return marked("~~", spansOf(node.children, style.strikethrough));
      case "inlineCode":
        return marked("`", [span(node.value, style.cyan)]);
      case "break":
        return [span("\n")];
      case "link": {
        const label = spansOf(node.children, style.underline);
        const text = label.map((part) => part.text).join("");
        const isBare = ["", "http://", "mailto:"].some((scheme) => scheme + text === target(node));
        return isBare || !target(node) ? label : [...label, span(" "), span(`(${target(node)})`, style.dim)];
      }
      case "image":
        return [span(node.alt ? `[image: ${node.alt}] ` : "[image] "), span(`(${target(node)})`, style.dim)];
      default:
        return "value" in node ? [span(node.value)] : [];
    }
  });
}

const TAB = 4;

export function expandTabs(line: string): string {
  const cells = line.split("\t");
  return cells
    .map((cell, i) => (i < cells.length - 1 ? cell + " ".repeat(TAB - (widthOf(cell) % TAB)) : cell))
    .join("");
}

/** Fills rows with words. Line breaks are kept, and so is a line's indentation, up to half of the width. */
export function wrap(spans: readonly Span[], width: number): string[] {
  const painted = spans.map(({ text, paint }) => (paint ? paint(text) : text)).join("");
  return painted.split("\n").flatMap((line) => {
    const expanded = expandTabs(line).trimEnd();
    const text = expanded.trimStart();
    const indent = " ".repeat(Math.min(expanded.length - text.length, Math.floor(width / 2)));
    return wrapLine(text, width - indent.length).map((row) => indent + row);
  });
}
