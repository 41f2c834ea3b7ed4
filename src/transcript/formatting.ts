// Takes out of Markdown what a formatter such as prettier may change, so that running one is no change of a plan.
import { closes, type Fence, fenceOf } from "./fence.ts";

/** The languages whose code blocks prettier formats too. Any other block, above all one of shell, is compared exactly. */
const FORMATTED_CODE =
  /^(?:[cm]?[jt]sx?|javascript|typescript|json[c5l]?|ya?ml|s?css|less|html|vue|graphql|gql|mdx?|markdown)\b/;
/** What opens a list item: `- `, `* ` or `12. `, with the indentation before it and the spaces after. */
const ITEM = /^(\s*)([-*+]|\d{1,9}[.)])( {1,4}(?! )|\s|$)/;
const RULE = /^\s*([-*_])(?:\s*\1){2,}\s*$/;
const DIVIDER = /^[\s|:]*-[\s:-]*\|[\s|:-]*$/;
/** A line that starts with a tag, such as GSD's `</action>`, is no part of the list above it, however it is indented. */
const TAG = /^\s*<(?!https?:|br\b|kbd\b|code\b)\/?\w[^<>]*>/;
const HEADING = /^\s*(#{1,6})(?:\s+|$)/;

/**
 * A text that is equal for Markdown that differs only in its formatting, for comparing and not for showing. It has one
 * line for each paragraph, list item, heading or table row. These do not count: the choice of bullet, a list's numbers,
 * the width of indentation, blank lines, where a paragraph wraps, `_` for `*`, the kind of quote, backslash escapes, and a
 * table's padding. How deep an item is nested does count, and so does every character of a code span or of a shell block.
 */
export function withoutFormatting(lines: readonly string[]): string {
  const blocks: { start: string; text: string; isCode?: boolean }[] = [];
  /** For each list item that is open, outermost first, the column at which its text starts. */
  const columns: number[] = [];
  /** Whether a line of plain text would continue the last block. */
  let isWrapping = false;
  let isRow = false;
  const frontMatterEnd = lines[0] === "---" && /^\w+:/.test(lines[1] ?? "") ? lines.indexOf("---", 1) : -1;
  const frontMatter = plainCode(lines.slice(0, frontMatterEnd + 1), { indent: "", language: "yaml" });
  for (let at = frontMatterEnd + 1; at < lines.length; at++) {
    const line = (lines[at] ?? "").replace(/^\s+/, (indent) => indent.replaceAll("\t", "    "));
    const [indent, last] = [line.search(/\S/), blocks.at(-1)];
    const [fence, item, heading] = [fenceOf(line), ITEM.exec(line), HEADING.exec(line)];
    isRow =
      !item && !fence && line.includes("|") && (isRow || line[indent] === "|" || DIVIDER.test(lines[at + 1] ?? ""));
    const opensQuote = line[indent] === ">" && !last?.text.trimStart().startsWith(">");
    const isPlain = !fence && !item && !heading && !isRow && !opensQuote && !RULE.test(line) && !TAG.test(line);
    if (TAG.test(line)) columns.length = 0;
    const wasWrapping: boolean = isWrapping;
    isWrapping = false;
    if (indent < 0) continue;
    if (last?.start === "" && wasWrapping && /^(?:=+|-+)\s*$/.test(line)) {
      last.start = line[0] === "=" ? "# " : "## ";
      continue;
    }
    if (last && wasWrapping && isPlain) {
      last.text += ` ${line.replace(/^[\s>]+/, "")}`;
      isWrapping = true;
      continue;
    }
    while (indent < (columns.at(-1) ?? 0)) columns.pop();
    const depth = "\t".repeat(columns.length);
    if (fence) {
      const first = at + 1;
      do at++;
      while (at < lines.length && !closes(fenceOf(lines[at] ?? ""), fence));
      blocks.push({
        start: `${depth}code ${fence.language}\n`,
        text: plainCode(lines.slice(first, at), fence),
        isCode: true,
      });
    } else if (RULE.test(line)) blocks.push({ start: `${depth}---`, text: "" });
    else if (heading)
      blocks.push({ start: `${depth}${heading[1]} `, text: line.slice(heading[0].length).replace(/\s#+\s*$/, "") });
    else if (isRow) blocks.push({ start: depth, text: plainRow(line) });
    else {
      const mark = item ? (/\d/.test(item[0]) ? "1. " : "- ") : "";
      blocks.push({ start: depth + mark, text: line.slice(item?.[0].length) });
      if (item) columns.push(item[0].length);
      isWrapping = true;
    }
  }
  return frontMatter + blocks.map(({ start, text, isCode }) => start + (isCode ? text : plainWords(text))).join("\n");
}

/** `a|b` for `| a   | b |`. A divider, such as `|---|:-:|`, says nothing. */
function plainRow(line: string): string {
  const cells = line
    .trim()
    .replace(/^\||\|$/g, "")
    .split("|");
  return DIVIDER.test(line) ? "|" : cells.map((cell) => cell.trim()).join("|");
}

/** The odd pieces of the split are code spans. Each of them stays as it is. */
function plainWords(text: string): string {
  return text
    .split(/(`[^`]+`)/)
    .map((piece, at) =>
      at % 2
        ? piece
        : piece
            .replace(/\\(?=[^\w\s]|_)/g, "")
            .replaceAll("_", "*")
            .replaceAll("'", '"')
            .replace(/\s+/g, " "),
    )
    .join("")
    .trim();
}

/** In formatted code, the spacing, quotes, semicolons, commas and round brackets are the formatter's choice. */
function plainCode(lines: readonly string[], { indent, language }: Omit<Fence, "mark">): string {
  const margin = new RegExp(`^\\s{0,${indent.length}}`);
  const code = lines.map((line) => line.replace(margin, "").trimEnd()).join("\n");
  if (!FORMATTED_CODE.test(language)) return code;
  return (
    code
      .replace(/(?<=[=:])\s+\||\/(?=>)|(?<=-)-{2,}/g, "")
      .match(/\w+|[^\s\w"';,()\\]/g)
      ?.join(" ") ?? ""
  );
}
