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
  const textOf = (lines: Worded[]) => edited.slice((lines[0]?.line ?? 1) - 1, lines.at(-1)?.line ?? 0).join("\n");

  let passed = 0;
  return changes.flatMap(({ added, removed, value }, at) => {
    if (!added) passed += value.length;
    const above = before[passed - 1]?.line;
    if (added && !changes[at - 1]?.removed) {
      const span = above === undefined ? undefined : plan.textEndingAt(above);
      return textOf(value)
        .split(/\n\s*\n/)
        .map((text) => plan.annotate(text.trim(), span));
    }
    if (!removed) return [];
    const span = { line: value[0]?.line ?? 1, last: above ?? 1 };
    const next = changes[at + 1];
    if (!next?.added) return plan.annotate("Remove this.", span);
    const old = plan.textOf(span).trim();
    const now = textOf(next.value).trim();
    // Words typed at the end of a line are a comment on it.
    const text = now.startsWith(`${old} `) ? now.slice(old.length).trim() : `Change this to:\n${fenced(now)}`;
    return plan.annotate(text, span);
  });
}

interface Worded {
  line: number;
  words: string;
}

/** The lines that are not blank, without what an editor changes by itself on saving: spacing, and the mark of a bullet. */
function wordedLines(lines: string[]): Worded[] {
  return lines
    .map((text, at) => ({ line: at + 1, words: text.replace(/^\s*[*+] /, "- ").replace(/\s+/g, "") }))
    .filter(({ words }) => words !== "");
}
