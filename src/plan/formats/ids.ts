// The formats that give each task an id or a number of its own.
import { isTick } from "../../transcript/boxes.ts";
import { type Block, type Outline, outermost, parentNumber } from "../blocks.ts";
import { mayBeWork } from "../zones.ts";

/** Ways to know the first of a list of tasks among the blocks that have an id, the surest first. */
const FIRST_TASK: ((block: Block) => unknown)[] = [
  (block) => block.kind === "heading" && mayBeWork(block),
  ({ box, zone }) => box && zone === "tasks",
  ({ box }) => box,
  ({ zone }) => zone === "tasks",
  (block) => mayBeWork(block) && !block.nested,
];

/**
 * Tasks with ids: bf's and spec-kit's `- [ ] T1`, BMAD's `- [ ] Task 1`, the `### Task 1:` of superpowers, or the rows
 * of a table. A plan may list them twice, as in a checklist or in notes on what was done. So one way of writing them
 * is taken as the list, and an id that is written in another way counts only if the list lacks it.
 */
export function tasksWithIds({ blocks }: Outline): Block[] {
  const hasId = ({ naming, zone, box }: Block) => naming === "id" && zone !== "record" && (box || zone !== "excluded");
  const named = blocks.filter(hasId);
  const lists = FIRST_TASK.map((test) => named.filter(test)).filter((list) => list.length > 0);
  const first = lists.find((list) => !lists.some((other) => isNotesOn(list, other)))?.[0];
  if (!first) return [];
  const isBoxed = first.box !== undefined && first.kind !== "heading";
  const isBeside = ({ kind, zone }: Block) => kind === first.kind && zone === first.zone;
  const isListed = (block: Block) => isBeside(block) && (!isBoxed || block.box || block.series === first.series);
  const listed = new Set(named.filter(isListed).map(({ number }) => number));
  // With no open box, the boxes may be a builder's, who gave one to each task that was done. The others have none yet.
  const needsBox = isBoxed && named.some(({ box }) => box && !isTick(box));
  const isTask = (block: Block) => {
    if (block.naming !== "id") return isBoxed && block.box && block.zone === "tasks";
    const isMarked =
      block.box ||
      (block.kind === first.kind && (block.zone === "tasks" || !isBoxed || (!needsBox && isBeside(block))));
    return hasId(block) && (isListed(block) || (isMarked && !listed.has(block.number)));
  };
  return outermost(blocks, isTask, (block) => block.naming === "id" && !!block.box && !!isTask(block));
}

/** Whether `notes` only speak of some later tasks of `list`, as `### T3 was sent back` does after a table of T1 to T3. */
function isNotesOn(notes: Block[], list: Block[]): boolean {
  const numbers = list.filter(({ kind }) => kind !== "heading").map(({ number }) => number);
  return notes.every(({ kind, number }) => kind === "heading" && numbers.indexOf(number) > 0);
}

/** Kiro's and OpenSpec's `- [ ] 2.` and `- [ ] 2.1`, which the original Botference wrote too. */
export function numberedBoxes({ blocks }: Outline): Block[] {
  const isNumbered = (block: Block) =>
    block.kind === "item" && block.naming === "bare" && block.zone !== "excluded" && block.zone !== "record";
  const boxed = blocks.filter((block) => block.box !== undefined);
  const numbers = new Set(boxed.map(({ number }) => number));
  const isBeside = (block: Block) =>
    block.kind !== "heading" && (block.zone === "tasks" || (block.kind === "numbered" && mayBeWork(block)));
  const found = outermost(
    boxed,
    (block) => isNumbered(block) || isBeside(block),
    (block) => isNumbered(block) && numbers.has(parentNumber(block.number) ?? ""),
  );
  return found.some(isNumbered) ? found : [];
}

/** Numbered headings that a checklist calls tasks, as `- [ ] Complete Task 1` does `### 1. Chunk rows`. */
export function headingsOfChecklist({ blocks }: Outline): Block[] {
  const named = new Set(
    blocks.map(({ box, words }) => box && /^\W*(?:complete|finish) (?:task|step) (\d+)\b/i.exec(words)?.[1]),
  );
  const numbered = blocks.filter(
    (block) => block.kind === "heading" && block.number && !block.opensRemark && mayBeWork(block),
  );
  const last = numbered.findLast(({ number, naming }) => named.has(number) && naming !== "phase");
  return numbered.filter(
    ({ series, zone, naming }) => series === last?.series && zone === last.zone && naming === last.naming,
  );
}
