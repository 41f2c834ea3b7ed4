import type { ChalkInstance } from "chalk";
import type { Code, Heading, ListItem, Nodes, Root } from "mdast";
import { harmless } from "../../base/text.ts";
import { fenceOf } from "../../transcript/fence.ts";
import { outdentToFit, wrapLine } from "../wrap.ts";
import { expandTabs, type Span, spansOf, wrap } from "./inline.ts";
import { tableLines } from "./table.ts";

/** A line on the screen. It cannot change once the block that starts on `line` of the source is finished. */
export interface Row {
  text: string;
  line: number;
}

interface Layout {
  source: readonly string[];
  chalk: ChalkInstance;
  width: number;
  /** How many lists are open. */
  depth: number;
}

const BULLETS = "•◦▪";
/** Nesting stops indenting when it would leave less than this for the text. */
const NARROWEST = 10;

/** Lines of the source count from 0. */
export function startLine(node: Nodes): number {
  return (node.position?.start.line ?? 1) - 1;
}

/** The source from where a node starts to the end of that line. */
function opening(node: Nodes, source: readonly string[]): string {
  return source[startLine(node)]?.slice((node.position?.start.column ?? 1) - 1) ?? "";
}

function isFenced(code: Code, source: readonly string[]): boolean {
  return fenceOf(opening(code, source))?.indent === "";
}

function wrapped(spans: Span[], width: number, line: number): Row[] {
  return wrap(spans, width).map((text) => ({ text, line }));
}

function headingRows(node: Heading, { chalk, width }: Layout): Row[] {
  const style = [chalk.bold.underline, chalk.bold][node.depth - 1] ?? chalk.bold.italic;
  const marks = chalk.level > 0 ? [] : [{ text: `${"#".repeat(node.depth)} ` }];
  return wrapped([...marks, ...spansOf(node.children, style)], width, startLine(node));
}

/** Code has no frame, so that it can be copied. A line that is too long goes on after an arrow. */
function codeRows(node: Code, { source, chalk, width }: Layout): Row[] {
  const start = startLine(node);
  const label = harmless([node.lang, node.meta].filter(Boolean).join(" "));
  const first = isFenced(node, source) ? start + 1 : start;
  const lines = node.value.split("\n");
  while (lines.at(-1)?.trim() === "") lines.pop();
  const [indent, arrow] = width > 4 ? ["  ", chalk.dim("↳ ")] : ["", ""];
  const rows = lines.flatMap((line, index) =>
    wrapLine(expandTabs(line), width - indent.length, { keepSpaces: true }).map((piece, part) => ({
      text: piece && (part > 0 ? arrow : indent) + chalk.cyan(piece),
      line: first + index,
    })),
  );
  return label ? [...wrapped([{ text: label, paint: chalk.dim }], width, start), ...rows] : rows;
}

function itemRows(item: ListItem, layout: Layout): Row[] {
  // Numbers stay as written: replies refer to each other's points by them.
  const bullet = /^\d+[.)]/.exec(opening(item, layout.source))?.[0] ?? BULLETS[layout.depth % BULLETS.length];
  const box = typeof item.checked === "boolean" ? (item.checked ? "[x]" : "[ ]") : "";
  const marker = `${bullet}${box && ` ${box}`}`;
  const indent = layout.width - marker.length > NARROWEST ? marker.length + 1 : 0;
  const rows = childRows(item.children, { ...layout, width: layout.width - indent, depth: layout.depth + 1 });
  if (indent === 0 || rows.length === 0)
    return [...wrapped([{ text: marker }], layout.width, startLine(item)), ...rows];
  return rows.map(({ text, line }, index) => ({
    text: index === 0 ? `${marker} ${text}` : text && outdentToFit(" ".repeat(indent) + text, layout.width),
    line,
  }));
}

function blockRows(node: Nodes, layout: Layout): Row[] {
  const { chalk, width } = layout;
  const line = startLine(node);
  switch (node.type) {
    case "paragraph":
      return wrapped(spansOf(node.children, chalk), width, line);
    case "heading":
      return headingRows(node, layout);
    case "code":
      return codeRows(node, layout);
    case "table":
      return tableLines(node, width, chalk).map((text) => ({ text, line }));
    case "thematicBreak":
      return [{ text: chalk.dim("─".repeat(width)), line }];
    case "listItem":
      return itemRows(node, layout);
    case "blockquote": {
      if (width - 2 < NARROWEST) return childRows(node.children, layout);
      const rows = childRows(node.children, { ...layout, width: width - 2 });
      return rows.map((row) => ({ ...row, text: chalk.dim("│") + (row.text && ` ${row.text}`) }));
    }
    default:
      return "children" in node ? childRows(node.children, layout) : [];
  }
}

/** Blocks are set apart where the source sets them apart, so that nothing further down changes a row. */
function childRows(nodes: readonly Nodes[], layout: Layout): Row[] {
  return nodes.flatMap((node, index) => {
    const above = startLine(node) - 1;
    const rows = blockRows(node, layout);
    return index > 0 && /^[\s>]*$/.test(layout.source[above] ?? "") ? [{ text: "", line: above }, ...rows] : rows;
  });
}

export function layOut(tree: Root, source: readonly string[], width: number, chalk: ChalkInstance): Row[] {
  return childRows(tree.children, { source, chalk, width, depth: 0 });
}
