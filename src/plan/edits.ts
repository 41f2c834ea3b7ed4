// Reads the SEARCH/REPLACE blocks in which the lead sends a revision.
import { fenceOf } from "../transcript/fence.ts";

export interface Edit {
  /** The block as it was sent, with its markers. */
  source: string;
  /** The ways to part it at a line of `=`, longest SEARCH first. There are several if the text has such a line too. */
  readings: { search: string[]; replace: string[] }[];
}

const OPENER = /^\s*(<{3,}) ?SEARCH>?\s*$/i;
const CLOSER = /^\s*(>{3,}) ?REPLACE\s*$/i;
export const DIVIDER = /^\s*={3,}\s*$/;
/** The plan's file name, or its tag. */
const LABEL = /^[\s*`#]*(?:[\w./-]+\.md|<\/?plan>)[\s*`:]*$/;
/** Each reading costs a search of the plan. */
const MAX_READINGS = 8;

export function isMarker(line: string): boolean {
  return OPENER.test(line) || CLOSER.test(line);
}

/** A message's blocks, and its other words. A block that lacks a marker has no readings. */
export function readEdits(message: string, plan: string): { edits: Edit[]; words: string } {
  const lines = message.split("\n");
  const inPlan = new Set(plan.split("\n").map((line) => line.trim()));
  const edits: Edit[] = [];
  const words: string[] = [];
  let from = 0;
  const takeWords = (to: number, beforeBlock: boolean) => {
    const between = lines.slice(from, to);
    const isPacking = (line: string) => line.trim() === "" || fenceOf(line) !== undefined || LABEL.test(line);
    while (beforeBlock && between.length > 0 && isPacking(between.at(-1) ?? "")) between.pop();
    if (from > 0 && isPacking(between[0] ?? "")) between.shift();
    words.push(between.join("\n").trim());
  };

  for (const [at, line] of lines.entries()) {
    if (at < from || !isMarker(line)) continue;
    const opens = OPENER.test(line);
    const end = opens ? closerOf(lines, at, inPlan) : at;
    if (opens) takeWords(at, true);
    const block = lines.slice(opens ? at : from, (end ?? lines.length) + 1);
    edits.push({ source: block.join("\n").trim(), readings: opens && end ? readingsOf(block.slice(1, -1)) : [] });
    from = (end ?? lines.length) + 1;
  }
  takeWords(lines.length, false);
  return { edits, words: words.filter(Boolean).join("\n\n") };
}

/** A plan may quote markers itself. Those come in pairs, or differ in length from the block's own. */
function closerOf(lines: string[], opening: number, inPlan: ReadonlySet<string>): number | undefined {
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

function readingsOf(lines: string[]): Edit["readings"] {
  return lines
    .flatMap((line, at) => (DIVIDER.test(line) ? [at] : []))
    .slice(0, MAX_READINGS)
    .reverse()
    .map((at) => ({ search: lines.slice(0, at), replace: lines.slice(at + 1) }));
}
