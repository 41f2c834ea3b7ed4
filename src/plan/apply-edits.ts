// Applies SEARCH/REPLACE blocks to a plan: all of them, or none.
import { fencedLines } from "../transcript/fence.ts";
import { DIVIDER, type Edit } from "./edits.ts";

/** A block that cannot be applied. `why` goes on from "This block". */
export interface Miss {
  why: string;
  quote: string;
}

/** Characters of the plan, and what takes their place. */
interface Splice {
  start: number;
  end: number;
  text: string;
}

type Range = Omit<Splice, "text">;

const NO_MATCH = "matches no text of the plan";
/** Each block costs a search of the plan. */
const MAX_BLOCKS = 500;
const MAX_PLACES = 5000;

/**
 * `batches` holds the blocks of each message of one turn. A block corrects any from an earlier message that changed
 * the same lines; within a message, two such blocks contradict each other.
 */
export function applyEdits(plan: string, batches: Edit[][]): { text: string } | { misses: Miss[] } {
  const surplus = batches.flat()[MAX_BLOCKS];
  if (surplus) return { misses: [{ why: `is past the limit of ${MAX_BLOCKS} blocks`, quote: surplus.source }] };
  let page = new LooseText(plan);
  let changes: (Splice & { batch: Edit[] })[] = [];
  let misses: (Miss & { edit: Edit })[] = [];
  for (const batch of batches) {
    misses = misses.filter((miss) => !batch.some((edit) => isSecondTry(edit, miss.edit)));
    for (const edit of new Map(batch.map((each) => [each.source, each])).values()) {
      let change = changeFor(edit, page);
      if (change === NO_MATCH && changes.length > 0 && misses.length === 0) {
        // It may build on what the blocks before it wrote.
        const changed = new LooseText(spliced(page.text, changes));
        change = changeFor(edit, changed);
        if (typeof change !== "string") [page, changes] = [changed, []];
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
  return { text: spliced(page.text, changes) };
}

/** Whether a later block writes all that a failed one would have, or finishes one that was cut off. */
function isSecondTry(edit: Edit, failed: Edit): boolean {
  const [now, before] = [edit, failed].map(({ readings }) => readings[0]?.replace.join("\n").trim());
  return before ? `\n${now}\n`.includes(`\n${before}\n`) : edit.source.startsWith(failed.source);
}

function spliced(text: string, changes: Splice[]): string {
  return changes
    .toSorted((a, b) => b.start - a.start)
    .reduce((result, change) => result.slice(0, change.start) + change.text + result.slice(change.end), text);
}

/** What a block does to the plan, or why it cannot. */
function changeFor({ readings }: Edit, page: LooseText): Splice | string {
  if (readings.length === 0) return "is cut off, or lacks one of its three marker lines";
  for (const { search, replace } of readings) {
    if (search.every(isBlank)) return "has nothing under SEARCH. To add text, search for a line beside it";
    const [place, ...others] = page.placesOf(search.join("\n"));
    if (!place) continue;
    if (others.length > 0) return `matches ${others.length + 1} places. Take in a line that tells them apart`;
    const fenced = fencedLines([...page.text.slice(0, place.start).split("\n").slice(0, -1), ...replace]);
    const isStray = (line: string, at: number) =>
      DIVIDER.test(line) && !fenced.at(at - replace.length) && !search.some((each) => DIVIDER.test(each));
    if (replace.some(isStray)) return "has more than one dividing line";
    const lines = page.linesAround(place);
    return lines ? lineChange(page.text, lines, search, replace) : { ...place, text: replace.join("\n").trim() };
  }
  return NO_MATCH;
}

/** Replaces whole lines. The blank lines at the ends of SEARCH go with them, as far as the plan has any. */
function lineChange(plan: string, { start, end }: Range, search: string[], replace: string[]): Splice {
  const lines = reindented(replace, search, plan.slice(start, end).split("\n"));
  for (let above = search.findIndex(isWritten); above > 0; above--) {
    if (plan.endsWith("\n\n", start)) start--;
    else if (lines[0]?.trim() === "") lines.shift();
  }
  for (let below = search.toReversed().findIndex(isWritten); below > 0; below--) {
    if (plan[end] === "\n") end++;
    else if (lines.at(-1)?.trim() === "") lines.pop();
  }
  // A paragraph that is deleted takes one of the gaps around it along.
  if (lines.length === 0 && plan.endsWith("\n\n", start) && plan[end] === "\n") end++;
  return { start, end, text: lines.map((line) => `${line}\n`).join("") };
}

/** Where SEARCH was indented otherwise than the lines that it `found`, the new lines are moved by as much. */
function reindented(replace: string[], search: string[], found: string[]): string[] {
  const [sought, actual, written] = [search.filter(isWritten), found.filter(isWritten), replace.filter(isWritten)];
  const pairs = sought.map((line, at) => ({ line, from: indentOf(line), to: indentOf(actual[at] ?? line) }));
  const [first] = pairs;
  const isMended = first && first.from !== first.to && indentOf(written[0] ?? "") === first.to;
  if (isMended || pairs.every(({ from, to }) => from === to)) return [...replace];
  const deepestFirst = pairs.toSorted((a, b) => b.from.length - a.from.length);
  return replace.map((line) => {
    const beside = written.length === pairs.length ? pairs[written.indexOf(line)] : undefined;
    const pair =
      pairs.find((each) => each.line === line) ??
      (beside?.from === indentOf(line) ? beside : deepestFirst.find(({ from }) => line.startsWith(from)));
    return pair && isWritten(line) ? pair.to + line.slice(pair.from.length) : line;
  });
}

const isBlank = (line: string) => line.trim() === "";
const isWritten = (line: string) => !isBlank(line);
const indentOf = (line: string) => line.slice(0, line.length - line.trimStart().length);
/** Ticks are kept by code, so a seat's idea of them may be out of date. */
const unticked = (text: string) => text.replace(/\[[xX]\]/g, "[ ]");

/** A text that is searched with no regard to white space or ticks. */
class LooseText {
  readonly text: string;
  private readonly squeezed: string;
  /** For each character of `squeezed`, its place in `text`. */
  private readonly offsets: number[] = [];

  constructor(text: string) {
    this.text = text;
    const words = [...unticked(text).matchAll(/\S+/g)];
    this.squeezed = words.map(([word]) => word).join(" ");
    for (const { 0: word, index } of words) for (let at = 0; at <= word.length; at++) this.offsets.push(index + at);
  }

  /** The closest kind of match that there is: exact lines, lines but for white space, or a part of a line. */
  placesOf(search: string): Range[] {
    const wanted = unticked(search).trim().split(/\s+/).join(" ");
    const splitsWord = (at: number) => at > 0 && /^\w\w$/.test(this.squeezed.slice(at - 1, at + 1));
    const places: Range[] = [];
    for (let at = this.squeezed.indexOf(wanted); at >= 0; at = this.squeezed.indexOf(wanted, at + 1)) {
      if (places.length === MAX_PLACES) break;
      if (splitsWord(at) || splitsWord(at + wanted.length)) continue;
      places.push({ start: this.offsets[at] ?? 0, end: this.offsets[at + wanted.length] ?? 0 });
    }
    const whole = places.filter((place) => this.linesAround(place));
    const exact = whole.filter((place) => {
      const lines = this.linesAround(place);
      return this.text.slice(lines?.start, lines?.end) === `${search}\n`;
    });
    return [exact, whole].find((found) => found.length > 0) ?? places;
  }

  /** The lines of a match, with their last line break, if it takes up all of them. */
  linesAround({ start, end }: Range): Range | undefined {
    const { text } = this;
    while (start > 0 && /[^\S\n]/.test(text.charAt(start - 1))) start--;
    while (/[^\S\n]/.test(text.charAt(end))) end++;
    return (start === 0 || text[start - 1] === "\n") && (text[end] ?? "\n") === "\n"
      ? { start, end: end + 1 }
      : undefined;
  }
}
