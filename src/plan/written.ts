// Works out the plan that the lead has sent. A turn may be several messages, and each may hold a whole plan (extract.ts
// finds it), SEARCH/REPLACE blocks (edits.ts), or only talk.
import { plainPlan } from "../transcript/plan-hash.ts";
import { applyEdits, type Miss } from "./apply-edits.ts";
import { comparePlans } from "./compare.ts";
import { type Edit, isMarker, readEdits } from "./edits.ts";
import { extractPlan } from "./extract.ts";
import { countSharedSections, proseOf, shapeOf } from "./shape.ts";

export interface WrittenPlan {
  /** The plan, with every block applied. */
  text: string;
  /** The whole plan as the lead sent it, before any blocks. Undefined if it sent only blocks. */
  document?: string;
  /** All that the lead said beside the plan and the blocks. */
  words: string;
}

/**
 * The last whole plan in `messages`, or else `previous`, with the blocks that follow it applied. Gives `misses` if a
 * block cannot be applied, and undefined if no message holds a plan or a block. The caller has already left out the
 * messages that only report progress, so all other talk is kept in `words`.
 */
export function writtenIn(
  messages: readonly string[],
  previous?: string,
): WrittenPlan | { misses: Miss[] } | undefined {
  const stored = previous && `${plainPlan(previous)}\n`;
  let document: string | undefined;
  let batches: Edit[][] = [];
  const words: string[] = [];
  for (const message of messages.map(plainPlan)) {
    const base = document ?? stored;
    const blocks = readEdits(message, base ?? "");
    const found = extractPlan(message, base);
    // An extract sent after a whole plan, such as a recap of its tasks, does not replace it: it is kept as talk.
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

/**
 * Whether a message that has both a plan and blocks is a whole plan that only quotes them, as a plan about this very
 * format would. The alternative is that the blocks are edits, and what looked like a plan is the text inside them.
 */
function quotesBlocks({ text, words }: { text: string; words: string }, base: string | undefined): boolean {
  if (words.split("\n").some(isMarker)) return false;
  if (base === undefined) return true;
  const markersIn = (plan: string) => proseOf(plan.split("\n")).filter(isMarker).length;
  if (markersIn(text) > markersIn(base)) return false;
  const [now, before] = [shapeOf(text.split("\n")), shapeOf(base.split("\n"))];
  return now.hasTasks === before.hasTasks && countSharedSections(now, before) * 2 > before.sections.length;
}

/**
 * Whether `text` is the second half of `document`. A lead may write the goal and approach, call a tool, and then send
 * the tasks. So the first half has no tasks, and the second has no title and repeats no section.
 */
function continues(text: string, document: string): boolean {
  const [later, earlier] = [shapeOf(text.split("\n")), shapeOf(document.split("\n"))];
  return !earlier.hasTasks && later.title?.depth !== 1 && countSharedSections(later, earlier) === 0;
}
