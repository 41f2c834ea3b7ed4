// Reads code fences line by line, for text that is not parsed as Markdown first, such as a seat's message.

/** A Markdown code fence. Any indentation counts, since fences also sit inside list items. */
export interface Fence {
  /** The white space before it. */
  indent: string;
  /** The run of backticks or tildes itself. */
  mark: string;
  /** Lower case; empty for a bare fence. */
  language: string;
}

/** A pattern for the mark alone. The footer's reader needs it, since a model may put a fence in the middle of a line. */
export const FENCE_MARK = "(?:`{3,}|~{3,})";
const OPENING = new RegExp(String.raw`^(\s*)(${FENCE_MARK})`);

/** The fence that a line is, if it is one. It may open a block or close one. */
export function fenceOf(line: string): Fence | undefined {
  const [whole, indent = "", mark] = OPENING.exec(line) ?? [];
  if (whole === undefined || mark === undefined) return undefined;
  const info = line.slice(whole.length).trim();
  // A line with more backticks further on starts with a code span, and is no fence.
  if (mark[0] === "`" && info.includes("`")) return undefined;
  return { indent, mark, language: (info.split(/\s/, 1)[0] ?? "").toLowerCase() };
}

/** Whether `fence` ends the block that `open` began: it has no language, and the same mark or a longer one. */
export function closes(fence: Fence | undefined, open: Fence): boolean {
  return fence?.language === "" && fence.mark.startsWith(open.mark);
}

/** Whether a model might use this fence to wrap a whole Markdown document. */
export function mayWrap({ language }: Fence): boolean {
  return /^(?:markdown|md|gfm|text|txt|plaintext|)$/.test(language);
}

/** For each line, whether it belongs to a fenced code block. The fences themselves do. */
export function fencedLines(lines: readonly string[]): boolean[] {
  let open: Fence | undefined;
  return lines.map((line) => {
    const fence = fenceOf(line);
    const inside = open !== undefined || fence !== undefined;
    if (open === undefined) open = fence;
    else if (closes(fence, open)) open = undefined;
    return inside;
  });
}
