// The copy of the plan that `bf comment` opens in the editor, and the comments in what comes back.

import { diffArrays } from "diff";
import { usageError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { fenced } from "../base/text.ts";
import type { Annotation } from "../transcript/entry.ts";
import type { PlanText } from "./place.ts";

const HEADER = /^<!-- bf comment (\w+):.*-->/m;
/** The time to find a diff grows with the square of its changed lines. */
const MAX_CHANGES = 2000;
/**
 * What an editor may change by itself on saving: a line such as `---` or `|---|:-:|`, the mark of a quotation, list item
 * or heading, and the backslash of `\*`.
 */
const LAYOUT = /^[-=*_|: \t]+$|^[> \t]*(?:(?:[-*+]|\d+[.)]|#+)[ \t])?|\\(?=[*_[\]#])/gm;

export function copyOf({ hash, lines }: PlanText): string {
  return `<!-- bf comment ${hash}: add lines below the text they are about. -->\n${lines.join("\n")}\n`;
}

/** The hash of the plan that `text` is a copy of. Undefined if it is no copy. */
export function copiedPlan(text: string): string | undefined {
  return HEADER.exec(text)?.[1];
}

/**
 * Added lines are a comment on the text above them, and a blank line starts another. The copy never becomes the plan,
 * so a line that was rewritten or deleted is a comment too, which asks for that change.
 */
export function commentsInCopy(plan: PlanText, copy: string): Annotation[] {
  const edited = copy.replace(HEADER, "").split("\n");
  const [before, after] = [wordedLines(plan.lines), wordedLines(edited)];
  // As with a commit message, emptying the file calls it off.
  if (after.length === 0) return [];
  const changes = diffArrays(before, after, { comparator: (a, b) => a.words === b.words, maxEditLength: MAX_CHANGES });
  if (!changes) throw usageError("too-large", "Too much of the copy has changed.", `To rewrite, use ${bf("edit")}.`);

  let passed = 0;
  return changes.flatMap(({ added, removed, value }, at) => {
    const above = before[passed - 1];
    if (!added) passed += value.length;
    // Lines that take the place of removed ones are read together with those.
    if (!removed && (!added || changes[at - 1]?.removed)) return [];
    const old = removed ? value : [];
    const [now = []] = [changes[at], changes[at + 1]].flatMap((change) => (change?.added ? [change.value] : []));
    const text = edited.slice((now[0]?.line ?? 1) - 1, now.at(-1)?.line ?? 0).join("\n");
    const gaps = textAround(old, text);
    if (!gaps) {
      const span = { line: old[0]?.line ?? 1, last: old.at(-1)?.line ?? 1 };
      return plan.annotate(text ? `Change this to:\n${fenced(text.trim())}` : "Remove this.", span);
    }
    return gaps.flatMap((gap, index) => {
      const last = (old[index - 1] ?? above)?.line;
      const span = last === undefined ? undefined : plan.textEndingAt(last);
      return gap.split(/\n\s*\n/).flatMap((words) => (words.trim() ? plan.annotate(words.trim(), span) : []));
    });
  });
}

/**
 * What `text` has before, between and after the `old` lines, however it wraps them. Undefined if one of them was
 * rewritten: its words are not all there, or others were typed in front of them or joined to their end.
 */
function textAround(old: Worded[], text: string): string[] | undefined {
  const plain = withoutLayout(text);
  const letters = plain.replace(/\s/g, "");
  /** For each count of `letters`, the place in `text` just after that many. */
  const ends = [0, ...[...plain.matchAll(/\S/g)].map(({ index }) => index + 1)];
  const gaps: string[] = [];
  let from = 0;
  for (const line of [...old, undefined]) {
    const to = line ? letters.indexOf(line.words, from) : letters.length;
    if (to < 0) return undefined;
    const gap = text.slice(ends[from], line || to === from ? ends[to] : undefined);
    const isJoined = from > 0 && /^\S/.test(gap);
    const startsLine = from === 0 || /^\s*\n/.test(gap);
    const isInFront = line && gap && startsLine && !text.slice(ends[to], ends[to + 1]).includes("\n");
    if (isJoined || isInFront) return undefined;
    gaps.push(gap);
    from = to + (line?.words.length ?? 0);
  }
  return gaps;
}

interface Worded {
  line: number;
  words: string;
}

/** The lines that have more than layout, each without its layout and spacing. */
function wordedLines(lines: string[]): Worded[] {
  return lines
    .map((text, at) => ({ line: at + 1, words: withoutLayout(text).replace(/\s/g, "") }))
    .filter(({ words }) => words !== "");
}

/** Has spaces in place of `LAYOUT`, and `*` for `_`, since prettier writes `*this*` as `_this_`. The length stays. */
function withoutLayout(text: string): string {
  return text.replace(LAYOUT, (found) => " ".repeat(found.length)).replaceAll("_", "*");
}
