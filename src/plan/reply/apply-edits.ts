// Applies SEARCH/REPLACE blocks to a plan: all of them, or none.
import { fencedLines } from "../../transcript/fence.ts";
import { DIVIDER, type Edit } from "./edits.ts";

/** A block that cannot be applied. `why` completes the sentence "This block…", and `quote` is the block as it was sent. */
export interface Miss {
  why: string;
  quote: string;
}

/** The characters of the plan from `start` up to `end`, and the `text` that takes their place. */
interface Splice {
  start: number;
  end: number;
  text: string;
}

type Range = Omit<Splice, "text">;

const NO_MATCH = "matches no text of the plan";
/** Each block costs a search of the plan. */
const MAX_BLOCKS = 500;
/** A search stops after this many matches. Two are already too many to apply the block. */
const MAX_MATCHES = 5000;
const WORD = /[\p{L}\d]/u;
/** What only the start of a line has: the mark of a list item, a heading, a quotation or a table's row. */
const LINE_MARK = /^(?:[-*+>|]|\d+[.)]|#{1,6}) /;

/**
 * Applies the blocks of one message. Each is looked for in `plan`, or failing that in what the blocks before it made of
 * `plan`. Two that change the same text contradict each other, which is a miss.
 */
export function applyEdits(plan: string, edits: Edit[]): { text: string } | { misses: Miss[] } {
  const surplus = edits[MAX_BLOCKS];
  if (surplus) return { misses: [{ why: `is past the limit of ${MAX_BLOCKS} blocks`, quote: surplus.source }] };
  let searched = new SearchableText(plan);
  let changes: Splice[] = [];
  const misses: Miss[] = [];
  for (const edit of edits) {
    let change = spliceForEdit(edit, searched);
    if (change === NO_MATCH && changes.length > 0 && misses.length === 0) {
      const changed = new SearchableText(applySplices(searched.text, changes));
      change = spliceForEdit(edit, changed);
      if (typeof change !== "string") [searched, changes] = [changed, []];
    }
    if (typeof change !== "string" && overlaps(change, changes)) change = "changes text that another block changes too";
    if (typeof change === "string") misses.push({ why: change, quote: edit.source });
    else changes.push(change);
  }
  return misses.length > 0 ? { misses } : { text: applySplices(searched.text, changes) };
}

function overlaps({ start, end }: Range, others: Range[]): boolean {
  return others.some((other) => start < other.end && other.start < end);
}

function applySplices(text: string, changes: Splice[]): string {
  return changes
    .toSorted((a, b) => b.start - a.start)
    .reduce((result, change) => result.slice(0, change.start) + change.text + result.slice(change.end), text);
}

/** What a block does to the plan. A string says why it cannot be applied, as in `Miss.why`. */
function spliceForEdit({ readings }: Edit, searched: SearchableText): Splice | string {
  if (readings.length === 0) return "is cut off, or lacks one of its three marker lines";
  for (const { search, replace } of readings) {
    if (search.every(isBlank)) return "has nothing under SEARCH. To add text, search for a line beside it";
    const [place, ...others] = searched.findMatches(search.join("\n"));
    if (!place) continue;
    if (others.length > 0) return `matches ${others.length + 1} places. Take in a line that tells them apart`;
    if (!search.some((line) => DIVIDER.test(line)) && hasStrayDivider(searched.text.slice(0, place.start), replace)) {
      return "has more than one dividing line";
    }
    const lines = searched.asWholeLines(place);
    return lines
      ? spliceWholeLines(searched.text, lines, search, replace)
      : splicePartOfLine(searched.text, place, replace.join("\n").trim());
  }
  return NO_MATCH;
}

/**
 * Whether a line of `=` in the new text is a second divider, and neither code nor the underline of a heading. One with
 * a divider's seven marks is an underline only if it fits the line above, or that is a lone title with text to follow.
 */
function hasStrayDivider(planAbove: string, replace: string[]): boolean {
  const fenced = fencedLines([...planAbove.split("\n").slice(0, -1), ...replace]).slice(-replace.length);
  return replace.some((line, at) => {
    if (!DIVIDER.test(line) || fenced[at]) return false;
    const above = replace[at - 1]?.trim() ?? "";
    const isTitle = /^[\p{L}\d].*[^.:!]$/u.test(above) && !replace[at - 2]?.trim() && replace[at + 1]?.trim() === "";
    return above === "" || (line.trim().length === 7 && above.length !== 7 && !isTitle);
  });
}

/**
 * For a match inside a line. A lead may search for `T2. Read` and send the whole line `- [ ] T2. Load` in its place.
 * What `text` repeats of the line on either side of the match is then replaced too. If it repeats only some of that,
 * nothing says where the new text should end, so it is a miss.
 */
function splicePartOfLine(plan: string, { start, end }: Range, text: string): Splice | string {
  const before = plan.slice(plan.lastIndexOf("\n", start) + 1, start).trimStart();
  const after = plan.slice(end, `${plan}\n`.indexOf("\n", end)).trimEnd();
  const found = plan.slice(start, end);
  // Signs alone, such as the `)` after a match, may well be in the new text for its own sake.
  const repeatsBefore = (WORD.test(before) || LINE_MARK.test(before)) && unticked(text).startsWith(unticked(before));
  const repeatsAfter = (WORD.test(after) || after === "." || repeatsBefore) && text.endsWith(after);
  const [left, old, right, now] = [wordsIn(before), wordsIn(found), wordsIn(after), wordsIn(text)];
  // Whether two words that meet at an end of the match also follow each other in the new text.
  const repeatsSeam = (first?: string, second?: string) =>
    ` ${now.join(" ")} `.includes(` ${first} ${second} `) && !` ${old.join(" ")} `.includes(` ${first} ${second} `);
  const opensLine = before !== "" && LINE_MARK.test(text) && !LINE_MARK.test(found);
  const isUnclear =
    (!repeatsBefore && (opensLine || repeatsSeam(left.at(-1), old[0]))) ||
    (!repeatsAfter && right.length > 0 && (repeatsBefore || repeatsSeam(old.at(-1), right[0])));
  if (isUnclear) return "searches for a part of a line, and replaces more than that. Search for the whole line";
  return { start: repeatsBefore ? start - before.length : start, end: repeatsAfter ? end + after.length : end, text };
}

/**
 * For a match of whole lines. A match never includes the blank lines at either end of SEARCH, so this widens it to take
 * them in. Where the plan has no such blank line, REPLACE loses the corresponding one instead.
 */
function spliceWholeLines(plan: string, { start, end }: Range, search: string[], replace: string[]): Splice {
  const lines = reindented(replace, search, plan.slice(start, end).split("\n"));
  for (let above = search.findIndex(hasText); above > 0; above--) {
    if (plan.endsWith("\n\n", start)) start--;
    else if (lines[0]?.trim() === "") lines.shift();
  }
  for (let below = search.toReversed().findIndex(hasText); below > 0; below--) {
    if (plan[end] === "\n") end++;
    else if (lines.at(-1)?.trim() === "") lines.pop();
  }
  // Deleting a paragraph would leave two blank lines in a row, so one of them goes too.
  if (lines.length === 0 && plan.endsWith("\n\n", start) && plan[end] === "\n") end++;
  return { start, end, text: lines.map((line) => `${line}\n`).join("") };
}

/**
 * Models often get the indentation of SEARCH wrong, and that of REPLACE wrong in the same way. If SEARCH has `- Verify:`
 * at the margin and the line that it `found` is indented by two spaces, the lines of REPLACE get two spaces too.
 */
function reindented(replace: string[], search: string[], found: string[]): string[] {
  const [sought, actual, written] = [search.filter(hasText), found.filter(hasText), replace.filter(hasText)];
  const pairs = sought.map((line, at) => ({ line, from: indentOf(line), to: indentOf(actual[at] ?? line) }));
  const [first] = pairs;
  // REPLACE has the plan's indentation already, though SEARCH did not.
  const isMended = first && first.from !== first.to && indentOf(written[0] ?? "") === first.to;
  if (isMended || pairs.every(({ from, to }) => from === to)) return [...replace];
  const deepestFirst = pairs.toSorted((a, b) => b.from.length - a.from.length);
  // A new line is moved like the line of SEARCH that it repeats, else like the one at its position, else like the one
  // whose indentation is closest to its own without being deeper.
  return replace.map((line) => {
    const beside = written.length === pairs.length ? pairs[written.indexOf(line)] : undefined;
    const pair =
      pairs.find((each) => each.line === line) ??
      (beside?.from === indentOf(line) ? beside : deepestFirst.find(({ from }) => line.startsWith(from)));
    return pair && hasText(line) ? pair.to + line.slice(pair.from.length) : line;
  });
}

const wordsIn = (text: string): string[] => text.match(/[\p{L}\d]+/gu) ?? [];
const isBlank = (line: string) => line.trim() === "";
const hasText = (line: string) => !isBlank(line);
const indentOf = (line: string) => line.slice(0, line.length - line.trimStart().length);
/** A builder may have ticked a task since the lead last saw the plan, so a search must not depend on ticks. */
const unticked = (text: string) => text.replace(/\[[xX]\]/g, "[ ]");

/** A text that is searched with no regard to white space or ticks. */
class SearchableText {
  readonly text: string;
  /** `text` unticked, with each run of white space made one space. */
  private readonly squeezed: string;
  /** For each character of `squeezed`, its place in `text`. */
  private readonly offsets: number[] = [];

  constructor(text: string) {
    this.text = text;
    const words = [...unticked(text).matchAll(/\S+/g)];
    this.squeezed = words.map(([word]) => word).join(" ");
    for (const { 0: word, index } of words) for (let at = 0; at <= word.length; at++) this.offsets.push(index + at);
  }

  /**
   * Where `search` is in the text. Only the best kind of match is returned: whole lines exactly as written, else whole
   * lines that differ in white space or ticks, else parts of lines. No match starts or ends inside a word.
   */
  findMatches(search: string): Range[] {
    const wanted = unticked(search).trim().split(/\s+/).join(" ");
    const splitsWord = (at: number) => at > 0 && /^\w\w$/.test(this.squeezed.slice(at - 1, at + 1));
    const places: Range[] = [];
    for (let at = this.squeezed.indexOf(wanted); at >= 0; at = this.squeezed.indexOf(wanted, at + 1)) {
      if (places.length === MAX_MATCHES) break;
      if (splitsWord(at) || splitsWord(at + wanted.length)) continue;
      places.push({ start: this.offsets[at] ?? 0, end: this.offsets[at + wanted.length] ?? 0 });
    }
    const whole = places.filter((place) => this.asWholeLines(place));
    const exact = whole.filter((place) => {
      const lines = this.asWholeLines(place);
      return this.text.slice(lines?.start, lines?.end) === `${search}\n`;
    });
    return [exact, whole].find((found) => found.length > 0) ?? places;
  }

  /** Widens a match to its whole lines, with the last line break. Undefined if those lines have other text too. */
  asWholeLines({ start, end }: Range): Range | undefined {
    const { text } = this;
    while (start > 0 && /[^\S\n]/.test(text.charAt(start - 1))) start--;
    while (/[^\S\n]/.test(text.charAt(end))) end++;
    return (start === 0 || text[start - 1] === "\n") && (text[end] ?? "\n") === "\n"
      ? { start, end: end + 1 }
      : undefined;
  }
}
