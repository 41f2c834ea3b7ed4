// When two texts are the same plan. Ticks and formatting are no change of the plan, so a sign-off outlasts the building.
import { shortHash } from "../base/ids.ts";
import { ticklessLines } from "./boxes.ts";
import { withoutFormatting } from "./formatting.ts";
import type { PlanEntry, Session } from "./session.ts";

/** A plan's text without what editors and git change on their own: a byte order mark, line endings, the last newline. */
export function plainPlan(text: string): string {
  return text
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .trimEnd();
}

/** `plainPlan` with one newline at the end, which is the form that is merged and diffed. Empty where there is no plan. */
export function tidyPlan(text = ""): string {
  return text.trim() === "" ? "" : `${plainPlan(text)}\n`;
}

function withListsUnticked(text: string): string {
  return plainPlan(text).replace(/^([ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+)\[[xX]\]/gm, "$1[ ]");
}

/**
 * The hash by which entries name a plan's text. Stored sign-offs depend on it, so it can never change. It ignores the
 * ticks of list items, but not those in headings or tables, so two hashes may differ for what is the same plan. To
 * compare texts, use `tickless`, `hashIn` or `isSameText`.
 */
export function planHash(text: string): string {
  return shortHash(withListsUnticked(text));
}

/** Equal for two texts of a plan that differ only in their formatting, and in their ticks, wherever the boxes are. */
export function tickless(text: string): string {
  return withoutFormatting(ticklessLines(withListsUnticked(text).split("\n")));
}

/** Listing a session's sign-offs compares each version of the plan many times. */
const ticklessHashes = new WeakMap<PlanEntry, string>();

/** Equal for two versions that differ only in their ticks. The record stores it for a version whose text it leaves out. */
export function ticklessHash(entry: PlanEntry): string {
  const hash = entry.tickless ?? ticklessHashes.get(entry) ?? shortHash(tickless(entry.body));
  ticklessHashes.set(entry, hash);
  return hash;
}

/** Whether two stored hashes name texts that differ only in their ticks and formatting. */
export function isSameText({ plans }: Session, one: string | undefined, other: string | undefined): boolean {
  if (one === other) return true;
  const [first, second] = [one, other].map((hash) => plans.find(({ plan }) => plan === hash));
  return first !== undefined && second !== undefined && ticklessHash(first) === ticklessHash(second);
}

/**
 * The hash under which the session has stored `text`, ticks aside. If it has stored that text under several hashes, the
 * checkpoint's is preferred, and then the earliest. For a text that it has never stored, this is `planHash(text)`.
 */
export function hashIn({ plans, checkpoint }: Session, text: string): string {
  const wanted = shortHash(tickless(text));
  const hashes = plans.filter((entry) => ticklessHash(entry) === wanted).map(({ plan }) => plan);
  return hashes.find((hash) => hash === checkpoint?.plan) ?? hashes[0] ?? planHash(text);
}
