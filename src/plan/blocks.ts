// The parts of a plan that could be tasks: headings, list items, table rows, and paragraphs that start with a name.
import { BOX, boxesIn, replaceBoxes } from "../transcript/boxes.ts";
import { labelsIn, MARKER } from "./fields.ts";
import { PHASE, STEP } from "./languages.ts";
import { blocksOf, cellsOf, firstLine, lastLine, type Page } from "./markdown.ts";
import type { Section } from "./sections.ts";

export interface Block {
  kind: "item" | "numbered" | "heading" | "paragraph" | "row";
  line: number;
  last: number;
  /** The box beside its number, as written. */
  box?: string;
  /** The plan's own number for it, such as `3` or `2.1`. */
  number?: string;
  /** How that is written: `T3` or `Task 3`, `Step 3`, `Phase 3`, a bare `3.`, or the mark of a numbered list. */
  naming?: "id" | "step" | "phase" | "bare" | "mark";
  /** Kiro writes `- [ ]*` for a task that may be left out. */
  optional: boolean;
  words: string;
  /** Shared by the items of one list, the rows of one table, and the headings of one rank. */
  series: string;
  /** For an item, whether it is inside another. */
  nested?: boolean;
  /** For a row, its cells as `Verify: …` lines. */
  fields?: string[];
}

export const NUMBER = String.raw`\d{1,6}(?:\.\d{1,3}){0,3}[a-z]?`;
const OPENING = String.raw`^[*_\x60[(]{0,3}`;
const CLOSING = String.raw`(?![a-z\d'’]|[-–]T?\d)[*_\x60\]).:：]*`;
/** `Part A:` has no number of its own, and is counted. */
const NUMBER_OR_LETTER = `(?: ?#?(${NUMBER})| [a-z](?=[:.)]| [-–—]))`;
const NAMINGS = [
  ["id", new RegExp(`${OPENING}(?:task[ -]?T?|T-?)(${NUMBER})${CLOSING}`, "i")],
  ["step", new RegExp(`${OPENING}(?:(?:step|change|fix)(?= )|${STEP})${NUMBER_OR_LETTER}${CLOSING}`, "i")],
  ["phase", new RegExp(`${OPENING}(?:(?:phase|stage|milestone|part)(?= )|${PHASE})${NUMBER_OR_LETTER}${CLOSING}`, "i")],
  // With neither a dot nor a bracket it is a quantity, as in `3 retries`.
  ["bare", new RegExp(String.raw`^[*_]{0,3}(?=\d+[a-z]?[.):])(${NUMBER})[*_).:]*(?=\s)`)],
] as const;
const LEADING_BOX = new RegExp(String.raw`^(?:\*\*)?(${BOX})(\\?\*(?=\s))?`, "u");
const ONLY_A_BOX = new RegExp(`^${BOX}$`, "u");

/** Without leading zeros, so that `T003` is `T3`. */
export function plainNumber(written: string): string {
  return written.replace(/^0+(?=\d)/, "").toLowerCase();
}

function blockOf(kind: Block["kind"], text: string, place: Pick<Block, "line" | "last" | "series">): Block {
  let words = (kind === "heading" || kind === "row" ? text : text.replace(MARKER, "")).replace(/^~~/, "");
  const cut = (pattern: RegExp) => {
    const match = pattern.exec(words);
    words = words.slice(match?.[0].length).trimStart();
    return match ?? undefined;
  };
  let box = cut(LEADING_BOX);
  const mark = kind === "numbered" ? /\d+/.exec(text)?.[0] : undefined;
  let [naming, number]: [Block["naming"], string | undefined] = [mark ? "mark" : undefined, mark];
  // `1. Task 4: …` is task 4, also in a heading.
  if (kind === "heading" && NAMINGS[0][1].test(words.replace(MARKER, ""))) words = words.replace(MARKER, "");
  const named = NAMINGS.find(([, pattern]) => pattern.test(words));
  if (named) [naming, number] = [named[0], cut(named[1])?.[1]];
  box ??= cut(LEADING_BOX);
  if (kind === "heading") words = replaceBoxes(`# ${words}`, "").slice(2);
  return { kind, ...place, box: box?.[1], optional: !!box?.[2], naming, number: number && plainNumber(number), words };
}

function rowsOf({ tables, prose }: Page): Block[] {
  return tables.flatMap(({ header, last }) => {
    const names = cellsOf(prose[header - 1]);
    return prose.slice(header + 1, last).map((row, at) => {
      const line = header + 2 + at;
      const cells = cellsOf(row);
      const [first = "", ...rest] = cells;
      const [name = "", words = ""] = ONLY_A_BOX.test(first) ? rest : cells;
      const lead = [ONLY_A_BOX.test(first) ? first : "", /^\d+$/.test(name) ? `${name}.` : name, words];
      const block = blockOf("row", lead.join(" ").trim(), { line, last: line, series: `table ${header}` });
      return { ...block, fields: cells.map((cell, column) => `${names[column]}: ${cell}`) };
    });
  });
}

function startsTask({ naming, box }: Block, line: string): boolean {
  if (naming === "id") return box !== undefined || /^\W*(?:task )?T?[\d.]+[a-z]?(?:[.:)*]| [-–—])/i.test(line);
  if (naming === "step") return box !== undefined || /^\W*\w+ [\d.]+[a-z]?(?:[.:)*]| [-–—])/i.test(line);
  return naming === "bare" && /^\W*\*\*/.test(line);
}

/** In the order of their lines. */
export function blocksIn(page: Page, sections: Section[]): Block[] {
  const text = (line: number) => page.prose[line - 1] ?? "";
  const rows = rowsOf(page);
  const inTables = new Set(rows.map(({ line }) => line));
  const blocks = sections.map(({ heading, line, last, depth }) =>
    blockOf("heading", heading, { line, last, series: `heading ${depth}` }),
  );
  // A task written as a paragraph runs on to the next such task or heading. Its steps end with it.
  let open: Block[] = [];
  for (const top of page.tree.children) {
    if (top.type === "blockquote") continue;
    if (top.type === "heading") open = [];
    for (let line = firstLine(top); top.type === "paragraph" && line <= lastLine(top); line++) {
      const block = blockOf("paragraph", text(line), { line, last: line, series: "paragraph" });
      if (inTables.has(line) || !startsTask(block, text(line))) continue;
      const ended = open.filter(({ naming }) => block.naming === "id" || naming !== "id");
      for (const each of ended) each.last = Math.max(each.last, line - 1);
      open = [...open.filter((each) => !ended.includes(each)), block];
      blocks.push(block);
    }
    for (const each of open) each.last = lastLine(top);
    for (const list of blocksOf(top)) {
      if (list.type !== "list") continue;
      let above: Block | undefined;
      for (const item of list.children) {
        const place = { line: firstLine(item), last: lastLine(item), series: `list ${firstLine(list)}` };
        const block = blockOf(list.ordered ? "numbered" : "item", text(place.line), place);
        // A `Verify:` bullet that was not indented still belongs to the task above it.
        if (above && block.naming !== "id" && labelsIn(block.words)[0]?.index === 0) above.last = block.last;
        else {
          above = { ...block, nested: list !== top };
          blocks.push(above);
        }
      }
    }
  }
  return [...blocks, ...rows].sort((a, b) => a.line - b.line);
}

/** Whether it has a box that is there to be ticked. A lone `✅` is as often a decoration. */
export function hasBox({ line }: Block, { prose }: Page): boolean {
  const text = prose[line - 1] ?? "";
  return boxesIn(text).some(({ start }) => text[start] !== "✅");
}

/** The wanted blocks that are inside no other wanted one, and those inside that `nested` lets through. */
export function outermost(
  blocks: Block[],
  wanted: (block: Block) => boolean,
  nested: (block: Block) => boolean = () => false,
): Block[] {
  let end = 0;
  return blocks.filter((block) => {
    if (!(block.line > end ? wanted(block) : nested(block))) return false;
    end = Math.max(end, block.last);
    return true;
  });
}
