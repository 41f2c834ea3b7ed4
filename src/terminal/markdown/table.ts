import type { ChalkInstance } from "chalk";
import type { AlignType, Table } from "mdast";
import { staysWhole, widthOf } from "../wrap.ts";
import { type Span, spansOf, wrap } from "./inline.ts";

const GUTTER = " │ ";
/** A column is squeezed neither below this, nor below its longest word, unless that is a very long one that may be cut. */
const NARROWEST = 8;
const LONGEST_WORD = 24;

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

function measure(cells: readonly Span[][]): { least: number; most: number } {
  let most = 1;
  let word = NARROWEST;
  for (const cell of cells) {
    const text = cell.map((span) => span.text).join("");
    for (const line of wrap([{ text }], Infinity)) most = Math.max(most, widthOf(line));
    for (const part of text.split(" ")) {
      word = Math.max(word, staysWhole(part) ? widthOf(part) : Math.min(widthOf(part), LONGEST_WORD));
    }
  }
  return { least: Math.min(most, word), most };
}

/** The width of each column, or undefined if they cannot stand side by side. Spare room goes to the narrowest first. */
function columnWidths(columns: readonly Span[][][], width: number): number[] | undefined {
  const sizes = columns.map(measure).map((size) => ({ ...size, width: size.least }));
  let spare = width - GUTTER.length * (columns.length - 1) - sum(sizes.map((size) => size.least));
  if (spare < 0) return undefined;
  for (; spare > 0; spare--) {
    const [narrowest] = sizes.filter((size) => size.width < size.most).sort((a, b) => a.width - b.width);
    if (!narrowest) break;
    narrowest.width++;
  }
  return sizes.map((size) => size.width);
}

function pad(line: string, width: number, align: AlignType | undefined): string {
  const spare = Math.max(0, width - widthOf(line));
  const before = align === "right" ? spare : align === "center" ? Math.floor(spare / 2) : 0;
  return " ".repeat(before) + line + " ".repeat(spare - before);
}

/** Each row as a group of `heading: value` lines. Long headings are given once, and then by number. */
function stacked([head = [], ...body]: readonly Span[][][], width: number): string[] {
  const lines = (spans: Span[]) => wrap(spans, width);
  const isShort = (heading: Span[]) => sum(heading.map((span) => span.text.length)) <= 60;
  const inFull = body.length > 0 && head.every(isShort) && body.some((row) => row.length >= head.length);
  const number = (column: number) => [{ text: `(${column + 1})` }];
  const legend = head.flatMap((heading, column) => lines([...number(column), { text: " " }, ...heading]));
  const groups = body.map((row) =>
    row.flatMap((cell, column) => {
      const label = inFull ? (head[column] ?? []) : number(column);
      return lines(label.length > 0 ? [...label, { text: ": " }, ...cell] : cell);
    }),
  );
  return (inFull ? groups : [legend, ...groups]).flatMap((group, index) => (index > 0 ? ["", ...group] : group));
}

export function tableLines(table: Table, width: number, chalk: ChalkInstance): string[] {
  const rows = table.children.map((row, index) =>
    row.children.map((cell) => spansOf(cell.children, index === 0 ? chalk.bold : chalk)),
  );
  // A row may have more cells than the heading. GFM drops those; they are kept here, so that no word is lost.
  const count = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const columns = () => Array.from({ length: count }, (_, column) => rows.map((row) => row[column] ?? []));
  const widths = count * GUTTER.length < width + GUTTER.length ? columnWidths(columns(), width) : undefined;
  if (!widths) return stacked(rows, width);

  const groups = rows.map((row) => {
    const cells = widths.map((columnWidth, column) => wrap(row[column] ?? [], columnWidth));
    return Array.from({ length: Math.max(...cells.map((cell) => cell.length)) }, (_, line) =>
      widths
        .map((columnWidth, column) => pad(cells[column]?.[line] ?? "", columnWidth, table.align?.[column]))
        .join(` ${chalk.dim("│")} `)
        .trimEnd(),
    );
  });
  const rule = chalk.dim(widths.map((columnWidth) => "─".repeat(columnWidth)).join("─┼─"));
  const wraps = groups.slice(1).some((group) => group.length > 1);
  return groups.flatMap((group, index) => (index === 1 || (index > 1 && wraps) ? [rule, ...group] : group));
}
