import stringWidth from "string-width";

/** Harmless text in one style. Styles are applied after wrapping, so that every line stands on its own. */
export interface Span {
  text: string;
  paint?: (text: string) => string;
}

const ASCII = /^[ -~]*$/;
const TAB = 4;
/** The segmenter takes quadratic time, so long text goes through it in windows. */
const WINDOW = 256;
const segmenter = new Intl.Segmenter();
const knownWidths = new Map<string, number>();

function* graphemes(text: string): Generator<string> {
  if (ASCII.test(text)) return yield* text;
  for (let start = 0; start < text.length; ) {
    const end = start + WINDOW + ((text.codePointAt(start + WINDOW - 1) ?? 0) > 0xffff ? 1 : 0);
    const found = Array.from(segmenter.segment(text.slice(start, end)), ({ segment }) => segment);
    // The window may have cut the last one short.
    if (end < text.length && found.length > 1) found.pop();
    for (const grapheme of found) {
      start += grapheme.length;
      yield grapheme;
    }
  }
}

function graphemeWidth(grapheme: string): number {
  const known = knownWidths.get(grapheme);
  if (known !== undefined) return known;
  const width = stringWidth(grapheme);
  if (knownWidths.size < 20_000) knownWidths.set(grapheme, width);
  return width;
}

/** The columns that unstyled text takes. */
export function widthOf(text: string): number {
  if (ASCII.test(text)) return text.length;
  let width = 0;
  for (const grapheme of graphemes(text)) width += graphemeWidth(grapheme);
  return width;
}

export function expandTabs(line: string): string {
  const cells = line.split("\t");
  return cells
    .map((cell, i) => (i < cells.length - 1 ? cell + " ".repeat(TAB - (widthOf(cell) % TAB)) : cell))
    .join("");
}

/** Cuts a line into pieces, keeping every character. The first piece has `first` columns, and may be empty. */
export function cut(line: string, width: number, first = width): string[] {
  const pieces: string[] = [];
  let piece = "";
  let room = first;
  for (const grapheme of graphemes(line)) {
    const needed = graphemeWidth(grapheme);
    if (needed > room && room < width) {
      pieces.push(piece);
      piece = "";
      room = width;
    }
    piece += grapheme;
    room -= needed;
  }
  return [...pieces, piece];
}

export interface Line {
  text: string;
  width: number;
}

/** Fills lines with words. Line breaks are kept, and a word is cut only if no line could hold it. */
export function wrap(spans: readonly Span[], width: number): Line[] {
  const lines: Line[] = [];
  let line: Span[] = [];
  let used = 0;
  // A word can run across spans, as in **bold**, with its comma.
  let word: Span[] = [];
  let space: Span | undefined;

  const put = (text: string, { paint }: Span) => {
    const last = line.at(-1);
    if (last && last.paint === paint) last.text += text;
    else if (text) line.push({ text, paint });
    used += widthOf(text);
  };
  const endLine = () => {
    lines.push({ text: line.map(({ text, paint }) => (paint ? paint(text) : text)).join(""), width: used });
    line = [];
    used = 0;
  };
  const endWord = () => {
    if (word.length === 0) return;
    const needed = word.reduce((sum, { text }) => sum + widthOf(text), 0);
    const gap = space?.text.length ?? 0;
    if (used > 0 && used + gap + needed > width) endLine();
    else if (space && (gap + needed <= width || gap < width / 2)) put(space.text, space);
    for (const part of word) {
      const pieces = used + needed <= width ? [part.text] : cut(part.text, width, width - used);
      for (const [index, piece] of pieces.entries()) {
        if (index > 0) endLine();
        put(piece, part);
      }
    }
    word = [];
    space = undefined;
  };

  for (const { text, paint } of spans) {
    for (const [token] of text.matchAll(/\n|[ \t]+|[^ \t\n]+/g)) {
      if (token === "\n") {
        endWord();
        endLine();
        space = undefined;
      } else if (token[0] === " " || token[0] === "\t") {
        endWord();
        space = { text: expandTabs(token), paint };
      } else word.push({ text: token, paint });
    }
  }
  endWord();
  endLine();
  return lines;
}
