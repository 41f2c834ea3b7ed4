// Whether a text is another version of a plan, or a different plan. Where it came from does not say: one file or chat
// may hold plan after plan. Nor does its title, which may be `# Implementation Plan` every time.
import { plainPlan, tickless } from "../transcript/plan-hash.ts";
import { shapeOf } from "./shape.ts";

/** A title that names no subject, or none at all. */
const STOCK_TITLE = /^(?:(?:\w+ )?plan|tasks|to-?do|计划|)$/;
/** A list item or a deep heading, which is where a plan says what to do. */
const POINT = /^\s*(?:[-*+]|\d+[.)]|#{3,}) /;

/**
 * True if the two have one title, or none, and more than half of the shorter is in the other word for word. A thorough
 * rewrite is thus taken for a new plan. That costs a session, where the opposite mistake would lose a plan's blockers.
 * Under a stock title, the same must hold of their lists alone, since the text around them may be a template's.
 */
export function isSamePlan(one: string, other: string): boolean {
  if (tickless(one) === tickless(other)) return true;
  if (!hasSameTitle(one, other) || !shareMost(one, other)) return false;
  const [first, second] = [pointsOf(one), pointsOf(other)];
  return !STOCK_TITLE.test(titleOf(one)) || !first || !second || shareMost(first, second);
}

export function hasSameTitle(one: string, other: string): boolean {
  return titleOf(one) === titleOf(other);
}

function titleOf(text: string): string {
  return shapeOf(plainPlan(text).split("\n")).title?.name ?? "";
}

function pointsOf(text: string): string {
  const lines = plainPlan(text).split("\n");
  return lines.filter((line) => POINT.test(line)).join("\n");
}

function shareMost(one: string, other: string): boolean {
  const [first, second] = [sentencesOf(one), sentencesOf(other)];
  const shared = [...first].filter((sentence) => second.has(sentence));
  return sizeOf(shared) * 2 > Math.min(sizeOf(first), sizeOf(second));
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
