// Whether a text is another version of a plan, or a different plan. Where it came from does not say: one file or chat
// may hold plan after plan. Nor does its title, which may be `# Implementation Plan` every time.
import { plainPlan, tickless } from "../transcript/plan-hash.ts";
import { shapeOf } from "./shape.ts";

/**
 * True if the two have one title, or none, and more than half of the shorter is in the other word for word. A thorough
 * rewrite is thus taken for a new plan. That costs a session, where the opposite mistake would lose a plan's blockers.
 */
export function isSamePlan(one: string, other: string): boolean {
  if (!hasSameTitle(one, other)) return false;
  const [first, second] = [sentencesOf(one), sentencesOf(other)];
  const shared = [...first].filter((sentence) => second.has(sentence));
  return sizeOf(shared) * 2 > Math.min(sizeOf(first), sizeOf(second)) || tickless(one) === tickless(other);
}

export function hasSameTitle(one: string, other: string): boolean {
  const titleOf = (text: string) => shapeOf(plainPlan(text).split("\n")).title?.name;
  return titleOf(one) === titleOf(other);
}

/** Without ticks, numbers and marks. Headings such as `## Goal` are left out, since unrelated plans share an outline. */
function sentencesOf(text: string): Set<string> {
  const sentences = tickless(text)
    .replace(/^#{1,2} .*/gm, "")
    .toLowerCase()
    .split(/\n|[.!?] |。/);
  return new Set(sentences.map((sentence) => sentence.replace(/\P{L}+/gu, "")));
}

function sizeOf(sentences: Iterable<string>): number {
  return [...sentences].join("").length;
}
