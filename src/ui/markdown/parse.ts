import type { Root } from "mdast";
import { remark } from "remark";
import remarkGfm from "remark-gfm";

// With these off, HTML, references and footnotes are shown as they were typed, and no block depends on a distant one.
const AS_TEXT = ["htmlFlow", "htmlText", "definition", "gfmFootnoteDefinition"];

const parser = remark()
  .data("micromarkExtensions", [{ disable: { null: AS_TEXT } }])
  // A single tilde means "about" far more often than it strikes something out.
  .use(remarkGfm, { singleTilde: false })
  .freeze();

// The parser takes quadratic time in the length of a block, in its nesting, and in the marks of one paragraph.
const MAX_SIZE = 64_000;
const MAX_LINES = 2000;
const MAX_NESTING = 24;
const MAX_MARKS = 600;
const MAX_CELLS = 8000;

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

function wouldStall(lines: readonly string[], source: string): boolean {
  if (source.length > MAX_SIZE || lines.length > MAX_LINES || count(source, /\|/g) > MAX_CELLS) return true;
  let marks = 0;
  return lines.some((line) => {
    if (/^\s*($|[-*+|] )/.test(line)) marks = 0;
    marks += count(line, /[*_]{1,2}|~+|`+|[[\]@]/g);
    const containers = /^(?:[ \t>]|[-*+][ \t]|\d{1,9}[.)][ \t])*/.exec(line)?.[0] ?? "";
    const nesting = count(containers, /[-*+>.)]| {8}|\t\t/g);
    return marks > MAX_MARKS || nesting > MAX_NESTING;
  });
}

/** Undefined for text that is better shown plain than waited for. */
export function parse(lines: readonly string[]): Root | undefined {
  const source = `${lines.join("\n")}\n`;
  return wouldStall(lines, source) ? undefined : parser.parse(source);
}
