// Parses a plan's Markdown as far as its blocks: headings, lists, paragraphs, code and tables. The tree only says on which
// lines each block lies. All words are read from the lines themselves, so that they stay exactly as they were written.
import type { Nodes, Root } from "mdast";
import { remark } from "remark";
import { BfError } from "../base/errors.ts";
import { tooLarge } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import { fencedLines } from "../transcript/fence.ts";
import { splitFrontMatter } from "../transcript/front-matter.ts";

const MAX_LINES = 20_000;
/** The `-`, `1.` or `>` that opens a list item or a quotation. The line `> - 1. a` has three marks. */
const MARK = /[ \t]*(?:>|(?:[-*+]|\d{1,9}[.)])(?:[ \t]|$))/gy;
const MAX_MARKS = 25_000;
/** The parser is shown no more of a line than this many marks and characters. See `shortenLine`. */
const MAX_DEPTH = 12;
const MAX_WIDTH = 200;
/** In lines plus marks. A piece ends at the first chance after `usual`, and a plan is refused if none comes by `most`. */
const PIECE = { usual: 200, most: 4000 };

/** The syntax that the parser is told to ignore. No block depends on it, and it can take quadratic time to resolve. */
const INLINE = [
  "attention",
  "autolink",
  "characterEscape",
  "characterReference",
  "codeText",
  "definition",
  "hardBreakEscape",
  "htmlFlow",
  "htmlText",
  "labelEnd",
  "labelStartImage",
  "labelStartLink",
];

const parser = remark().data("micromarkExtensions", [{ disable: { null: INLINE } }]);

/** The error for a plan that is past one of the limits in docs/guarantees.md. */
export function tooComplex(reason: string): BfError {
  return new BfError("plan-too-complex", `The plan cannot be read: ${reason}.`, {
    hint: "Simplify it, or move the long part to a file in the repository and name that file. Nothing was changed.",
  });
}

/** A plan's blocks and lines. Line numbers count from 1. */
export interface ParsedPlan {
  tree: Root;
  /** As written, without their line endings. */
  lines: string[];
  /** The same lines, with code blocks, comments and front matter left blank. */
  prose: string[];
  tables: Table[];
}

/** The lines of a table's header and of its last row. The line under the header is the divider, `|---|---|`. */
export interface Table {
  header: number;
  last: number;
}

/** `["a", "b"]` for `| a | b |`. An escaped `\|` is part of its cell. */
export function tableCells(row = ""): string[] {
  return row
    .trim()
    .replace(/^\||\|$/g, "")
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim().replaceAll("\\|", "|"));
}

/** Tables are no part of CommonMark, so the parser does not find them. */
function findTables(lines: string[]): Table[] {
  const fenced = fencedLines(lines);
  const isRow = (at: number) =>
    !fenced[at] && lines[at]?.includes("|") && !/^\s*(?:>|(?:[-*+]|#+) )/.test(lines[at] ?? "");
  const isDivider = (line = "") => line.includes("|") && tableCells(line).every((cell) => /^:?-+:?$/.test(cell));
  const tables: Table[] = [];
  for (let at = 1; at < lines.length; at++) {
    if (!isRow(at - 1) || !isDivider(lines[at])) continue;
    // `at` is the divider's index from 0, which is also the header's line number from 1.
    const header = at;
    while (isRow(at + 1)) at++;
    tables.push({ header, last: at + 1 });
  }
  return tables;
}

export function firstLine(node: Nodes): number {
  return node.position?.start.line ?? 1;
}

export function lastLine(node: Nodes): number {
  return node.position?.end.line ?? 1;
}

/** The text from line `first` to line `last`, both included. */
export function linesBetween(lines: string[], first: number, last: number): string {
  return lines.slice(first - 1, last).join("\n");
}

/** `node` and every block inside it, in the order written. */
export function* walkBlocks(node: Nodes): Generator<Nodes> {
  yield node;
  if (node.type === "paragraph" || node.type === "heading") return;
  if ("children" in node) for (const child of node.children) yield* walkBlocks(child);
}

/** Throws a BfError for a plan that is past a limit. */
export function parsePlan(text: string): ParsedPlan {
  if (Buffer.byteLength(text) > LIMITS.plan) throw tooLarge({ name: "The plan", limit: LIMITS.plan });
  const lines = text.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
  if (lines.length > MAX_LINES) throw tooComplex(`it has more than ${MAX_LINES} lines`);
  // Pasted text brings no-break spaces, after which `#` and `-` would not be marks.
  const prose = blankHiddenLines(lines.map((line) => line.replaceAll("\u00a0", " ")));
  const tables = findTables(prose);
  const outline = prose.map(shortenLine);
  // To the parser a table is one paragraph, and a long one would be too long for a piece. So it is shown only an `x` on
  // the table's first and last lines, which is enough for a list item that holds the table to end on the right line.
  for (const { header, last } of tables) {
    const word = (outline[header - 1] ?? "").replace(/\S.*/, "x");
    outline.fill("", header, last);
    outline[header - 1] = outline[last - 1] = word;
  }
  const tree = parseInPieces(outline);
  for (const block of walkBlocks(tree)) {
    if (block.type === "code") prose.fill("", firstLine(block) - 1, lastLine(block));
  }
  return { tree, lines, prose, tables };
}

/**
 * remark takes time in the square of a text's list items, so it is given a piece at a time. For 5,000 tasks (350 KB),
 * one call took 17.6 s of CPU time, and the pieces 1.7 s.
 * A piece starts only where a block starts at the margin, which leaves every list item and code block whole.
 */
function parseInPieces(lines: string[]): Root {
  const fenced = fencedLines(lines);
  const starts = [0];
  let weight = 0;
  let total = 0;
  for (const [at, line] of lines.entries()) {
    const startsBlock = /^(?:#{1,6}|[-*+]) /.test(line) || (lines[at - 1] === "" && /^\S/.test(line));
    if (weight > PIECE.usual && startsBlock && !fenced[at]) {
      starts.push(at);
      weight = 0;
    }
    const marks = [...line.matchAll(MARK)].length;
    if (line !== "") weight += 1 + marks;
    total += marks;
    if (weight > PIECE.most) throw tooComplex(`the block that reaches line ${at + 1} is too long`);
    if (total > MAX_MARKS) throw tooComplex(`it has more than ${MAX_MARKS} list items`);
  }
  const children = starts.flatMap((start, index) => {
    const piece = parser.parse(lines.slice(start, starts[index + 1]).join("\n"));
    for (const { position } of walkBlocks(piece)) {
      if (!position) continue;
      position.start.line += start;
      position.end.line += start;
    }
    return piece.children;
  });
  return { type: "root", children };
}

/** Cuts a line down to its start, which is what decides its block. A line of 50,000 `>` would overflow the parser's stack. */
function shortenLine(line: string): string {
  const start = line.slice(0, MAX_WIDTH);
  const tooDeep = [...start.matchAll(MARK)][MAX_DEPTH];
  return tooDeep ? `${start.slice(0, tooDeep.index)} x` : start;
}

/** Blanks what a reader of the rendered plan does not see: front matter, and each `<!-- comment -->` that begins a line. */
function blankHiddenLines(lines: string[]): string[] {
  const prose = [...lines];
  const yaml = splitFrontMatter(lines.join("\n"))?.yaml ?? "";
  // With no `key:` under it, a `---` on the first line is only a rule.
  if (/^[\w-]+:/.test(yaml)) prose.fill("", 0, yaml.split("\n").length + 1);
  const fenced = fencedLines(prose);
  let opened: number | undefined;
  for (const [at, line] of prose.entries()) {
    if (!fenced[at] && /^\s*<!--/.test(line)) opened ??= at;
    if (opened === undefined || !line.includes("-->")) continue;
    prose.fill("", opened, at);
    prose[at] = line.slice(line.indexOf("-->") + 3);
    opened = undefined;
  }
  return prose;
}
