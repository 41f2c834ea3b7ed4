// Reads the blocks in which the lead sends a revision. apply-edits.ts applies them. One looks like this:
//
//   <<<<<<< SEARCH
//   - [ ] T2. Read in chunks.
//   =======
//   - [ ] T2. Read in chunks of 1,000 rows.
//   >>>>>>> REPLACE
import { fencedLines, fenceOf } from "../../transcript/fence.ts";

export interface Edit {
  /** The block as it was sent, with its markers. */
  source: string;
  /**
   * The ways to divide the block at a line of `=`, longest SEARCH first. There are several if the quoted text has such a
   * line too, as under a heading. There are none if the block lacks a marker.
   */
  readings: { search: string[]; replace: string[] }[];
}

const OPENER = /^\s*(<{3,}) ?SEARCH>?\s*$/i;
const CLOSER = /^\s*(>{3,}) ?REPLACE\s*$/i;
export const DIVIDER = /^\s*={3,}\s*$/;
/** Each reading costs a search of the plan. */
const MAX_READINGS = 8;

/** Whether a line opens or closes a block. */
export function isMarker(line: string): boolean {
  return OPENER.test(line) || CLOSER.test(line);
}

/** A message's blocks, and the `words` around them. `plan` is the text that they are to edit. */
export function readEdits(message: string, plan: string): { edits: Edit[]; words: string } {
  const lines = message.split("\n");
  const inPlan = new Set(plan.split("\n").map((line) => line.trim()));
  const edits: Edit[] = [];
  const words: string[] = [];
  /** The first line that has not been read yet. */
  let from = 0;
  /** Whether the last block came in a code fence that is still open. */
  let isFenced = false;
  /** Keeps the lines up to `to` as words, without the code fence or tag that wraps a block next to them. */
  const takeWords = (to: number, beforeBlock: boolean) => {
    const between = lines.slice(from, to).filter((line) => !/^<\/?plan>\s*$/.test(line));
    const closer = isFenced ? between.findIndex(fenceOf) : -1;
    if (closer >= 0) between.splice(closer, 1);
    const opensFence = beforeBlock && fencedLines([...between, ""]).at(-1) === true;
    if (opensFence) between.splice(between.findLastIndex(fenceOf), 1);
    isFenced = opensFence || (isFenced && closer < 0);
    words.push(between.join("\n").trim());
  };

  for (const [at, line] of lines.entries()) {
    if (at < from || !isMarker(line)) continue;
    // A closer with no opener ends a broken block, which is taken to start where the last one ended.
    const opens = OPENER.test(line);
    const end = opens ? findCloser(lines, at, inPlan) : at;
    if (opens) takeWords(at, true);
    const block = lines.slice(opens ? at : from, (end ?? lines.length) + 1);
    edits.push({ source: block.join("\n").trim(), readings: opens && end ? possibleReadings(block.slice(1, -1)) : [] });
    from = (end ?? lines.length) + 1;
  }
  takeWords(lines.length, false);
  return { edits, words: words.filter(Boolean).join("\n\n") };
}

/**
 * The index of the line that closes the block opened at `opening`. A plan about merge tools may have markers in its own
 * text. Those are passed over if they come in pairs, or if the plan has that line and its length is not this block's.
 */
function findCloser(lines: string[], opening: number, inPlan: ReadonlySet<string>): number | undefined {
  const length = OPENER.exec(lines[opening] ?? "")?.[1]?.length;
  let depth = 0;
  for (let at = opening; at < lines.length; at++) {
    const line = lines[at] ?? "";
    const marks = (OPENER.exec(line) ?? CLOSER.exec(line))?.[1];
    if (!marks || (marks.length !== length && inPlan.has(line.trim()))) continue;
    depth += marks.startsWith("<") ? 1 : -1;
    if (depth === 0) return at;
  }
  return undefined;
}

function possibleReadings(lines: string[]): Edit["readings"] {
  return lines
    .flatMap((line, at) => (DIVIDER.test(line) ? [at] : []))
    .slice(0, MAX_READINGS)
    .reverse()
    .map((at) => ({ search: lines.slice(0, at), replace: lines.slice(at + 1) }));
}
