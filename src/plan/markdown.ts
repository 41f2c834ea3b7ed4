import type { Nodes, Root } from "mdast";
import { remark } from "remark";
import { BfError } from "../base/errors.ts";
import { tooLarge } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import { fencedLines } from "../transcript/fence.ts";

const MAX_LINES = 20_000;
/** A mark opens a list item or a quotation. */
const MAX_MARKS = 25_000;
const MAX_DEPTH = 12;
const MAX_WIDTH = 200;
/** The parser is quadratic in the lines and marks of what it is given, so it is given a piece at a time. */
const PIECE = { usual: 200, most: 4000 };
const MARK = /[ \t]*(?:>|(?:[-*+]|\d{1,9}[.)])(?:[ \t]|$))/gy;

// Only blocks are needed, and resolving inline syntax is where the parser goes quadratic.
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

export function tooComplex(reason: string): BfError {
  return new BfError("plan-too-complex", `The plan cannot be read: ${reason}.`, {
    hint: "Simplify it, or move the long part to a file in the repository and name that file. Nothing was changed.",
  });
}

/** A plan's blocks and lines. Line numbers count from 1. */
export interface Page {
  tree: Root;
  lines: string[];
  /** The same lines, with code blocks, comments and front matter left blank. */
  prose: string[];
  tables: Table[];
}

/** Its rows start two lines under the header. */
export interface Table {
  header: number;
  last: number;
}

export function cellsOf(row = ""): string[] {
  return row
    .trim()
    .replace(/^\||\|$/g, "")
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim().replaceAll("\\|", "|"));
}

function tablesIn(lines: string[]): Table[] {
  const fenced = fencedLines(lines);
  const isRow = (at: number) =>
    !fenced[at] && lines[at]?.includes("|") && !/^\s*(?:>|(?:[-*+]|#+) )/.test(lines[at] ?? "");
  const tables: Table[] = [];
  for (let at = 1; at < lines.length; at++) {
    if (!isRow(at - 1) || !lines[at]?.includes("|") || !cellsOf(lines[at]).every((cell) => /^:?-+:?$/.test(cell)))
      continue;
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

export function between(lines: string[], first: number, last: number): string {
  return lines.slice(first - 1, last).join("\n");
}

/** Every block under `node`, in the order written. */
export function* blocksOf(node: Nodes): Generator<Nodes> {
  yield node;
  if (node.type === "paragraph" || node.type === "heading") return;
  if ("children" in node) for (const child of node.children) yield* blocksOf(child);
}

export function parsePage(text: string): Page {
  if (Buffer.byteLength(text) > LIMITS.plan) throw tooLarge({ name: "The plan", limit: LIMITS.plan });
  const lines = text.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
  if (lines.length > MAX_LINES) throw tooComplex(`it has more than ${MAX_LINES} lines`);
  // Pasted text brings no-break spaces, after which `#` and `-` would not be marks.
  const prose = withoutAsides(lines.map((line) => line.replaceAll("\u00a0", " ")));
  const tables = tablesIn(prose);
  const outline = prose.map(shallow);
  // The parser needs only to see where a table starts and ends, however many rows it has.
  for (const { header, last } of tables) {
    const word = (outline[header - 1] ?? "").replace(/\S.*/, "x");
    outline.fill("", header, last);
    outline[header - 1] = outline[last - 1] = word;
  }
  const tree = parseInPieces(outline);
  for (const block of blocksOf(tree)) {
    if (block.type === "code") prose.fill("", firstLine(block) - 1, lastLine(block));
  }
  return { tree, lines, prose, tables };
}

/** Cuts only where a block starts at the margin, which leaves every item and code block whole. */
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
    for (const { position } of blocksOf(piece)) {
      if (!position) continue;
      position.start.line += start;
      position.end.line += start;
    }
    return piece.children;
  });
  return { type: "root", children };
}

/** The part of a line that decides its block. All words are read from the lines, so the parser needs no more. */
function shallow(line: string): string {
  const start = line.slice(0, MAX_WIDTH);
  const tooDeep = [...start.matchAll(MARK)][MAX_DEPTH];
  return tooDeep ? `${start.slice(0, tooDeep.index)} x` : start;
}

/** Blanks front matter, and comments that begin a line. */
function withoutAsides(lines: string[]): string[] {
  const prose = [...lines];
  const isRule = (line = "") => line.trimEnd() === "---";
  if (isRule(lines[0]) && /^[\w-]+:/.test(lines[1] ?? "")) {
    prose.fill("", 0, lines.findIndex((line, at) => at > 0 && isRule(line)) + 1);
  }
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
