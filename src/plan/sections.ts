import { replaceBoxes } from "../transcript/boxes.ts";
import { firstLine, lastLine, type Page } from "./markdown.ts";

/** A heading, and the lines up to the next heading of its rank. */
export interface Section {
  depth: number;
  /** The heading's Markdown, without its marks. */
  heading: string;
  /** Lower case, without emphasis, numbering or a colon. */
  name: string;
  line: number;
  /** The first and last lines under the heading. */
  first: number;
  last: number;
}

/** A bold line that stands in for one of the outline's headings. */
const BOLD_HEADING = /^(?:\*\*|__)(?:goals?|approach|tasks|risks|out of scope):?(?:\*\*|__):?\s*$/i;

export function withoutBold(text: string): string {
  return text.replace(/(`[^`]*`)|\*\*|~~/g, "$1").trim();
}

export function sectionsOf({ tree, prose }: Page): Section[] {
  const sections: Section[] = [];
  const open: Section[] = [];
  for (const node of tree.children) {
    const line = firstLine(node);
    const text = prose[line - 1] ?? "";
    const bold = node.type === "paragraph" && BOLD_HEADING.test(text) && (open.at(-1)?.depth ?? 0) <= 2;
    if (node.type !== "heading" && !bold) continue;
    const depth = node.type === "heading" ? node.depth : 2;
    const heading = text
      .trim()
      .replace(/^#+|[ \t]#+$/g, "")
      .trim();
    const name = replaceBoxes(`# ${heading}`, "")
      .replace(/[*_`:]/g, "")
      .replace(/^[^\p{L}]+/u, "")
      .toLowerCase();
    for (let top = open.at(-1); top && top.depth >= depth; top = open.at(-1)) {
      top.last = line - 1;
      open.pop();
    }
    const section = { depth, heading, name, line, first: (bold ? line : lastLine(node)) + 1, last: prose.length };
    open.push(section);
    sections.push(section);
  }
  return sections;
}
