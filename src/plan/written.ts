// What the messages of the lead's turn make of the plan.
import { plainPlan } from "../transcript/plan-hash.ts";
import { applyEdits, type Miss } from "./apply-edits.ts";
import { comparePlans } from "./compare.ts";
import { type Edit, isMarker, readEdits } from "./edits.ts";
import { extractPlan } from "./extract.ts";
import { proseOf, shapeOf } from "./shape.ts";

export type Written =
  /** `document` is set if the lead sent a whole one, `words` is what it said beside the plan. */
  { text: string; document?: string; words: string } | { misses: Miss[] };

/**
 * The last whole document counts, or else `previous`, with any blocks that follow it applied. `messages` has no notes
 * among it, so all other words are kept. Undefined if no message holds a document or a block.
 */
export function writtenIn(messages: readonly string[], previous?: string): Written | undefined {
  const stored = previous && `${plainPlan(previous)}\n`;
  let document: string | undefined;
  let batches: Edit[][] = [];
  const words: string[] = [];
  for (const message of messages.map(plainPlan)) {
    const base = document ?? stored;
    const blocks = readEdits(message, base ?? "");
    const found = extractPlan(message, base);
    const whole = found && (blocks.edits.length === 0 || quotesBlocks(found, base)) ? found : undefined;
    if (whole && document && continues(whole.text, document)) {
      document += `\n${whole.text}`;
      words.push(whole.words);
    } else if (whole && !(document && comparePlans(document, whole.text).isAbridged)) {
      [document, batches] = [whole.text, []];
      words.push(whole.words);
    } else if (!whole && base !== undefined && blocks.edits.length > 0) {
      batches.push(blocks.edits);
      words.push(blocks.words);
    } else words.push(message);
  }
  if (!document && batches.length === 0) return undefined;
  const result = applyEdits(document ?? stored ?? "", batches);
  if ("misses" in result) return result;
  if (result.text.trim() === "") return { misses: [{ why: "leaves no plan", quote: batches[0]?.[0]?.source ?? "" }] };
  return { text: `${plainPlan(result.text)}\n`, document, words: words.filter(Boolean).join("\n\n") };
}

/** Whether a message's blocks are examples within a whole plan. */
function quotesBlocks({ text, words }: { text: string; words: string }, base: string | undefined): boolean {
  if (words.split("\n").some(isMarker)) return false;
  if (base === undefined) return true;
  const markersIn = (plan: string) => proseOf(plan.split("\n")).filter(isMarker).length;
  if (markersIn(text) > markersIn(base)) return false;
  const [now, before] = [shapeOf(text.split("\n")), shapeOf(base.split("\n"))];
  const known = now.sections.filter(({ name }) => before.sections.some((section) => section.name === name));
  return now.hasTasks === before.hasTasks && known.length * 2 > before.sections.length;
}

/** Whether a document is the second half of one that a tool call broke off before its tasks. */
function continues(text: string, document: string): boolean {
  const [later, earlier] = [shapeOf(text.split("\n")), shapeOf(document.split("\n"))];
  const repeats = later.sections.some(({ name }) => earlier.sections.some((section) => section.name === name));
  return !earlier.hasTasks && later.title?.depth !== 1 && !repeats;
}
