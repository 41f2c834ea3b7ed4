import type { Nodes, Root } from "mdast";
import { remark } from "remark";
import remarkGfm from "remark-gfm";
import { BfError } from "../base/errors.ts";
import { tooLarge } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import { fencedLines } from "../transcript/fence.ts";

const MAX_LINES = 20_000;
/** Of the indentation and the list and quotation marks that open a line. */
const MAX_MARKS = 12;
const MAX_INDENT = 200;

// Only blocks are needed, and resolving inline syntax is where the parser goes quadratic.
const INLINE = [
  "attention",
  "autolink",
  "characterEscape",
  "characterReference",
  "codeText",
  "definition",
  "emailAutolink",
  "gfmFootnoteCall",
  "gfmFootnoteDefinition",
  "gfmPotentialFootnoteCall",
  "hardBreakEscape",
  "htmlFlow",
  "htmlText",
  "labelEnd",
  "labelStartImage",
  "labelStartLink",
  "protocolAutolink",
  "strikethrough",
  "wwwAutolink",
];

const parser = remark()
  .data("micromarkExtensions", [{ disable: { null: INLINE } }])
  .use(remarkGfm);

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
  if (node.type === "paragraph" || node.type === "heading" || node.type === "tableRow") return;
  if ("children" in node) for (const child of node.children) yield* blocksOf(child);
}

export function parsePage(text: string): Page {
  if (Buffer.byteLength(text) > LIMITS.plan) throw tooLarge({ name: "The plan", limit: LIMITS.plan });
  const lines = text.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
  if (lines.length > MAX_LINES) throw tooComplex(`it has more than ${MAX_LINES} lines`);
  const prose = withoutAsides(lines);
  const tree = parser.parse(prose.map(shallow).join("\n"));
  for (const block of blocksOf(tree)) {
    if (block.type === "code") prose.fill("", firstLine(block) - 1, lastLine(block));
  }
  return { tree, lines, prose };
}

/** The part of a line that decides its block. All words are read from the lines, so the parser needs no more. */
function shallow(line: string): string {
  const start = line.slice(0, MAX_INDENT);
  const marks = [...start.matchAll(/[ \t]*(?:>|(?:[-*+]|\d{1,9}[.)])[ \t])/gy)];
  const tooDeep = marks[MAX_MARKS];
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
