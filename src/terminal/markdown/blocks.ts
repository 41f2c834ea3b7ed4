import type { ChalkInstance } from "chalk";
import type { Code, Heading, ListItem, Nodes, Root } from "mdast";
import { escapeControls } from "../../base/text.ts";
import { outdentToFit, wrapLine } from "../wrap.ts";
import { expandTabs, spansOf, wrap } from "./inline.ts";
import { tableLines } from "./table.ts";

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

function headingRows(node: Heading, { chalk, width }: Layout): string[] {
  const style = [chalk.bold.underline, chalk.bold][node.depth - 1] ?? chalk.bold.italic;
  const marks = chalk.level > 0 ? [] : [{ text: `${"#".repeat(node.depth)} ` }];
  return wrap([...marks, ...spansOf(node.children, style)], width);
}

/** Code has no frame, so that it can be copied. A line that is too long goes on after an arrow. */
function codeRows(node: Code, { chalk, width }: Layout): string[] {
  const label = escapeControls([node.lang, node.meta].filter(Boolean).join(" "));
  const lines = node.value.split("\n");
  while (lines.at(-1)?.trim() === "") lines.pop();
  const [indent, arrow] = width > 4 ? ["  ", chalk.dim("↳ ")] : ["", ""];
  const rows = lines.flatMap((line) =>
    wrapLine(expandTabs(line), width - indent.length, { keepSpaces: true }).map(
      (piece, part) => piece && (part > 0 ? arrow : indent) + chalk.cyan(piece),
    ),
  );
  return label ? [...wrap([{ text: label, paint: chalk.dim }], width), ...rows] : rows;
}

function itemRows(item: ListItem, layout: Layout): string[] {
  // Numbers stay as written: replies refer to each other's points by them.
  const bullet = /^\d+[.)]/.exec(opening(item, layout.source))?.[0] ?? BULLETS[layout.depth % BULLETS.length];
  const box = typeof item.checked === "boolean" ? (item.checked ? "[x]" : "[ ]") : "";
  const marker = `${bullet}${box && ` ${box}`}`;
  const indent = layout.width - marker.length > NARROWEST ? marker.length + 1 : 0;
  const rows = childRows(item.children, { ...layout, width: layout.width - indent, depth: layout.depth + 1 });
  if (indent === 0 || rows.length === 0) return [...wrap([{ text: marker }], layout.width), ...rows];
  return rows.map((text, index) =>
    index === 0 ? `${marker} ${text}` : text && outdentToFit(" ".repeat(indent) + text, layout.width),
  );
}

function blockRows(node: Nodes, layout: Layout): string[] {
  const { chalk, width } = layout;
  switch (node.type) {
    case "paragraph":
      return wrap(spansOf(node.children, chalk), width);
    case "heading":
      return headingRows(node, layout);
    case "code":
      return codeRows(node, layout);
    case "table":
      return tableLines(node, width, chalk);
    case "thematicBreak":
      return [chalk.dim("─".repeat(width))];
    case "listItem":
      return itemRows(node, layout);
    case "blockquote": {
      if (width - 2 < NARROWEST) return childRows(node.children, layout);
      const rows = childRows(node.children, { ...layout, width: width - 2 });
      return rows.map((row) => chalk.dim("│") + (row && ` ${row}`));
    }
    default:
      return "children" in node ? childRows(node.children, layout) : [];
  }
}

export function followsBlankLine(node: Nodes, source: readonly string[]): boolean {
  return /^[\s>]*$/.test(source[startLine(node) - 1] ?? "");
}

/** Two blocks have an empty row between them only if the source has one, so a later block never changes an earlier row. */
function childRows(nodes: readonly Nodes[], layout: Layout): string[] {
  return nodes.flatMap((node, index) => {
    const rows = blockRows(node, layout);
    return index > 0 && followsBlankLine(node, layout.source) ? ["", ...rows] : rows;
  });
}

/** The rows of the screen for `tree`, which was parsed from `source`. */
export function layOut(tree: Root, source: readonly string[], width: number, chalk: ChalkInstance): string[] {
  return childRows(tree.children, { source, chalk, width, depth: 0 });
}
