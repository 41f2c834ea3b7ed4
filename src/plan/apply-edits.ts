// Applies SEARCH/REPLACE blocks to a plan: all of them, or none.
import { fencedLines } from "../transcript/fence.ts";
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

/**
 * `batches` has one list of blocks for each message of the lead's turn. If two blocks change the same lines and come in
 * different messages, the later is taken as a correction and wins. In one message they contradict each other: a miss.
 */
export function applyEdits(plan: string, batches: Edit[][]): { text: string } | { misses: Miss[] } {
  const surplus = batches.flat()[MAX_BLOCKS];
  if (surplus) return { misses: [{ why: `is past the limit of ${MAX_BLOCKS} blocks`, quote: surplus.source }] };
  let searched = new SearchableText(plan);
  let changes: (Splice & { batch: Edit[] })[] = [];
  let misses: (Miss & { edit: Edit })[] = [];
  for (const batch of batches) {
    misses = misses.filter((miss) => !batch.some((edit) => isSecondTry(edit, miss.edit)));
    // A block that is sent twice counts once.
    for (const edit of new Map(batch.map((each) => [each.source, each])).values()) {
      let change = spliceForEdit(edit, searched);
      if (change === NO_MATCH && changes.length > 0 && misses.length === 0) {
        // The block may quote text that an earlier block wrote, so apply those and search again.
        const changed = new SearchableText(applySplices(searched.text, changes));
        change = spliceForEdit(edit, changed);
        if (typeof change !== "string") [searched, changes] = [changed, []];
      }
      if (typeof change === "string") {
        misses.push({ why: change, quote: edit.source, edit });
        continue;
      }
      const { start, end } = change;
      const apart = (other: Range) => other.end <= start || end <= other.start;
      if (changes.every((other) => apart(other) || other.batch !== batch)) {
        changes = [...changes.filter(apart), { ...change, batch }];
      } else misses.push({ why: "changes text that another block changes too", quote: edit.source, edit });
    }
  }
  if (misses.length > 0) return { misses: misses.map(({ why, quote }) => ({ why, quote })) };
  return { text: applySplices(searched.text, changes) };
}

/**
 * Whether `edit` is the lead's own correction of a block that `failed` in an earlier message, which is then no miss. It
 * is if it writes all that the failed block would have, or if that block was cut off and this one starts the same way.
 */
function isSecondTry(edit: Edit, failed: Edit): boolean {
  const [now, before] = [edit, failed].map(({ readings }) => readings[0]?.replace.join("\n").trim());
  return before ? `\n${now}\n`.includes(`\n${before}\n`) : edit.source.startsWith(failed.source);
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
    // A second `=======` in the new text is likely a slip, unless it is in a code block or SEARCH had such a line too.
    const fenced = fencedLines([...searched.text.slice(0, place.start).split("\n").slice(0, -1), ...replace]);
    const isStray = (line: string, at: number) =>
      DIVIDER.test(line) && !fenced.at(at - replace.length) && !search.some((each) => DIVIDER.test(each));
    if (replace.some(isStray)) return "has more than one dividing line";
    const lines = searched.asWholeLines(place);
    return lines
      ? spliceWholeLines(searched.text, lines, search, replace)
      : { ...place, text: replace.join("\n").trim() };
  }
  return NO_MATCH;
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
