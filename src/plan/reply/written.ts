// Works out the plan that a seat has sent. A turn may be several messages, and each may hold a whole plan (extract.ts
// finds it), SEARCH/REPLACE blocks (edits.ts), or only talk. All of it is applied, in order, or none of it.
import { plainPlan } from "../../transcript/plan-hash.ts";
import { countSharedSections, proseOf, shapeOf } from "../shape.ts";
import { applyEdits, type Miss } from "./apply-edits.ts";
import { comparePlans } from "./compare.ts";
import { type Edit, isMarker, readEdits } from "./edits.ts";
import { extractPlan, type FoundPlan } from "./extract.ts";

interface WrittenPlan {
  /** The plan, with every block applied. */
  text: string;
  /** The whole plan as it was sent, before any blocks. Undefined if only blocks were. */
  document?: string;
  /** All that was said beside the plan and the blocks. */
  words: string;
}

/** Why a turn cannot be applied: blocks that do not fit, or the tasks and sections that a document leaves out. */
type Refusal = { misses: Miss[] } | { drops: string[] };

/** The whole plan in one message, its blocks, and the words beside them. `base` is the plan that it would change. */
export function partsOf(message: string, base = ""): { whole?: FoundPlan; edits: Edit[]; words: string } {
  const found = extractPlan(message, base);
  const blocks = readEdits(message, base);
  if (!found || !isDocument(found, blocks.edits, base)) return blocks;
  return { whole: found, ...readEdits(found.words, base) };
}

/**
 * What `messages` make of the `previous` plan. Undefined if none of them holds a plan or a block. A lead may quote a line
 * as it first wrote it, as with an absolute path. `asStored` gives what such a line has become in the plan.
 */
export function writtenIn(
  messages: readonly string[],
  previous?: string,
  asStored = (line: string) => line,
): WrittenPlan | Refusal | undefined {
  let text = previous && `${plainPlan(previous)}\n`;
  let document: string | undefined;
  let applied: Edit[] = [];
  const said: string[] = [];
  for (const message of messages.map(plainPlan)) {
    const { whole, edits, words } = partsOf(message, text);
    if (whole && text && document && continues(whole.text, document)) {
      document = text = `${text}\n${whole.text}`;
    } else if (whole && document && !whole.isTagged && comparePlans(document, whole.text).isAbridged) {
      // An extract after a whole plan, such as a recap of its tasks, is talk.
      said.push(whole.text.trim());
    } else if (whole) {
      const loss = lossIn(whole.text, document, applied);
      if (loss) return loss;
      [text, document, applied] = [whole.text, whole.text, []];
    }
    said.push(text === undefined ? message : words);
    // A block that is sent twice counts once.
    const fresh = [...new Map(edits.map((edit) => [edit.source, edit])).values()].filter(
      (edit) => !applied.some(({ source }) => source === edit.source),
    );
    if (text === undefined || fresh.length === 0) continue;
    let result = applyEdits(text, fresh);
    if ("misses" in result)
      result = applyEdits(
        text,
        fresh.map((edit) => withSearchLines(edit, asStored)),
      );
    if ("misses" in result) return result;
    if (result.text.trim() === "") return { misses: [{ why: "leaves no plan", quote: fresh[0]?.source ?? "" }] };
    [text, applied] = [result.text, [...applied, ...fresh]];
  }
  if (!text || (!document && applied.length === 0)) return undefined;
  return { text: `${plainPlan(text)}\n`, document, words: said.filter(Boolean).join("\n\n") };
}

function withSearchLines(edit: Edit, change: (line: string) => string): Edit {
  return { ...edit, readings: edit.readings.map(({ search, replace }) => ({ search: search.map(change), replace })) };
}

/** What a whole plan, `text`, would lose of the `document` and the blocks that the same turn sent before it. */
function lossIn(text: string, document: string | undefined, applied: Edit[]): Refusal | undefined {
  const lost = applied.filter(({ readings }) => !readings.at(-1)?.replace.every((line) => text.includes(line.trim())));
  const why = "was followed by a whole plan that lacks its new text";
  if (lost.length > 0) return { misses: lost.map(({ source }) => ({ why, quote: source })) };
  const drops = document ? comparePlans(document, text).removed : [];
  return drops.length > 0 ? { drops } : undefined;
}

/**
 * In a message with blocks, what looks like a plan may be only the text inside them, or headings that say where they go.
 * It is a whole plan if it has tasks or sections of its own, and any block inside it is an example in a code block.
 */
function isDocument({ text, words }: FoundPlan, edits: Edit[], base: string): boolean {
  if (edits.length === 0) return true;
  if (readEdits(words, base).edits.some(({ readings }) => readings.length === 0)) return false;
  const markersIn = (plan: string) => proseOf(plan.split("\n")).filter(isMarker).length;
  if (base === "") return true;
  const [now, before] = [shapeOf(text.split("\n")), shapeOf(base.split("\n"))];
  const isAlike = now.hasTasks === before.hasTasks && countSharedSections(now, before) * 2 > before.sections.length;
  return isAlike && markersIn(text) <= markersIn(base);
}

/**
 * Whether `text` is the second half of `document`. A lead may write the goal and approach, call a tool, and then send
 * the tasks. So the first half has no tasks, and the second has no title and repeats no section.
 */
function continues(text: string, document: string): boolean {
  const [later, earlier] = [shapeOf(text.split("\n")), shapeOf(document.split("\n"))];
  return !earlier.hasTasks && later.title?.depth !== 1 && countSharedSections(later, earlier) === 0;
}
