import type { Root } from "mdast";
import { remark } from "remark";
import remarkGfm from "remark-gfm";
import { closes, type Fence, fenceOf } from "../../transcript/fence.ts";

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
const MAX_MARKS = 700;
const MAX_CELLS = 8000;
const MARK = /\*\*?|(?<![a-z\d])__?|_(?![a-z\d])|~+|`+|[[\]@&]/gi;
const CONTAINERS = /^(?:[ \t>]|[-*+][ \t]|\d{1,9}[.)][ \t])*/;

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

/**
 * `lines` without those inside code fences, which the parser reads quickly whatever they hold. An indented fence may
 * belong to a list item, and end with it, so from the first one on every line is kept.
 */
function proseOf(lines: readonly string[]): string[] {
  let open: Fence | undefined;
  let isSure = true;
  return lines.filter((line) => {
    const found = fenceOf(line);
    const fence = found && /^ {0,3}$/.test(found.indent) ? found : undefined;
    if (open) {
      if (closes(fence, open)) open = undefined;
      return false;
    }
    isSure &&= !fence?.indent;
    if (isSure) open = fence;
    return true;
  });
}

function isTangled(line: string): boolean {
  const nesting = count(CONTAINERS.exec(line)?.[0] ?? "", /[-*+>.)]| {8}|\t\t/g);
  const runs = line.match(/[!"'),.:;?]+|[ \t]+/g) ?? [];
  return nesting > MAX_NESTING || runs.some((run) => run.length > MAX_MARKS);
}

function wouldStall(lines: readonly string[], source: string): boolean {
  if (source.length > MAX_SIZE || lines.length > MAX_LINES) return true;
  let cost = 0;
  let marks = 0;
  let cells = 0;
  let inTable = false;
  return proseOf(lines).some((line) => {
    const startsBlock = /^\s*($|([-*+]|\d+[.)]) )/.test(line);
    inTable = !startsBlock && (inTable || /^[ >]*\|[ :]*-[-|: ]*$/.test(line));
    if (startsBlock || inTable) {
      cost += marks ** 2;
      marks = 0;
    }
    marks += count(line, MARK);
    cells += count(line, /\|/g);
    return cost + marks ** 2 > MAX_MARKS ** 2 || cells > MAX_CELLS || isTangled(line);
  });
}

/** Undefined if parsing would take seconds, as for 5,000 nested quotations. The caller then shows the text plain. */
export function parse(lines: readonly string[]): Root | undefined {
  const source = `${lines.join("\n")}\n`;
  return wouldStall(lines, source) ? undefined : parser.parse(source);
}
