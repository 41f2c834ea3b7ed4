// Reads headings, and divides a plan into the sections under them.
import { replaceBoxes } from "../transcript/boxes.ts";
import { firstLine, lastLine, type ParsedPlan } from "./markdown.ts";

export interface Heading {
  /** 1 for `#`, 2 for `##`, and so on. */
  depth: number;
  /** Its Markdown without the `#` marks: `2. **Key risks:**`. */
  text: string;
  /** For comparing, in lower case and without a number, box, emphasis or colon: `key risks`. */
  name: string;
}

/** A heading, and the lines up to the next heading of the same or a smaller depth. Lines count from 1. */
export interface Section extends Heading {
  /** The heading's own line. */
  line: number;
  /** The first and last lines under the heading. */
  first: number;
  last: number;
}

/** A bold line that a model wrote in place of a heading of bf's own outline, such as `**Tasks:**`. */
const BOLD_HEADING = /^(?:\*\*|__)(?:goals?|approach|tasks|risks|out of scope):?(?:\*\*|__):?\s*$/i;

/** In a plan with no sections, as Copilot writes, any line that is all bold is one: `**Steps**`, `**Verification**`. */
const ALL_BOLD = /^\*\*[^*:]+\*\*\s*$/;
const BOLD_STEP = /^\*\*[^*]*\d/;

/** Without the marks for bold and struck-through text. Inside a code span, as in `` `src/**` ``, they stay. */
export function withoutBold(text: string): string {
  return text.replace(/(`[^`]*`)|\*\*|~~/g, "$1").trim();
}

/**
 * Reads a line that is a heading. Its depth is the number of its `#` marks. With none, it is 1 if the `underline` is
 * made of `=`, and else 2.
 */
export function readHeading(line: string, underline = ""): Heading {
  const depth = /^\s*(#{1,6})(?:[ \t]|$)/.exec(line)?.[1]?.length ?? (/^\s*=/.test(underline) ? 1 : 2);
  const text = line
    .trim()
    .replace(/^#+|[ \t]#+$/g, "")
    .trim();
  const name = replaceBoxes(`# ${text}`, "")
    .replace(/[*_`:]/g, "")
    .replace(/^\P{L}*(?:[一二三四五六七八九十]+、\s*)?/u, "")
    .trim()
    .toLowerCase();
  return { depth, text, name };
}

/** In the order of their headings. A heading inside a list item or a quotation opens no section. */
export function readSections({ tree, prose }: ParsedPlan): Section[] {
  const sections: Section[] = [];
  /** The sections that the current line is in, outermost first. */
  const open: Section[] = [];
  const headings = tree.children.filter((node) => node.type === "heading");
  const hasOnlyTitle = headings.length <= 1 && !prose.some((line) => BOLD_STEP.test(line));
  for (const node of tree.children) {
    const line = firstLine(node);
    const source = prose[line - 1] ?? "";
    // Under `### Task 1`, a bold `**Goal:**` is a detail of that task, and no heading of the plan.
    const isBoldHeading = BOLD_HEADING.test(source) && (open.at(-1)?.depth ?? 0) <= 2;
    const isBold = node.type === "paragraph" && (isBoldHeading || (hasOnlyTitle && ALL_BOLD.test(source)));
    if (node.type !== "heading" && !isBold) continue;
    const end = isBold ? line : lastLine(node);
    const heading = readHeading(source, prose[end - 1]);
    if (isBold && !isBoldHeading) heading.depth = (headings[0]?.depth ?? 1) + 1;
    // Under `## Phase 2`, a bold `**Tasks:**` has only that phase's tasks.
    if (isBold && heading.name === "tasks" && /^phase \d/.test(open.at(-1)?.name ?? "")) heading.depth = 3;
    for (let inner = open.at(-1); inner && inner.depth >= heading.depth; inner = open.at(-1)) {
      inner.last = line - 1;
      open.pop();
    }
    const section = { ...heading, line, first: end + 1, last: prose.length };
    open.push(section);
    sections.push(section);
  }
  return sections;
}
