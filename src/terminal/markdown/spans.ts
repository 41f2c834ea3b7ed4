import { widthOf, wrapLine } from "../wrap.ts";

/** Harmless text in one style. */
export interface Span {
  text: string;
  paint?: (text: string) => string;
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
