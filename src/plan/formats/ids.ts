// The formats that give each task an id or a number of its own.
import { type Block, type Outline, outermost, parentNumber } from "../blocks.ts";
import { mayBeWork } from "../zones.ts";

/**
 * Tasks with ids: bf's and spec-kit's `- [ ] T1`, BMAD's `- [ ] Task 1`, the `### Task 1:` of superpowers, or the rows
 * of a table. A plan may list them twice, as in a checklist or in notes on what was done. So one way of writing them
 * is taken as the list, and an id that is written in another way counts only if the list lacks it.
 */
export function tasksWithIds({ blocks }: Outline): Block[] {
  const named = blocks.filter(
    (block) =>
      block.naming === "id" &&
      (block.box ? block.zone !== "record" : block.zone !== "excluded" && block.zone !== "record"),
  );
  const first = [
    (block: Block) => block.kind === "heading" && mayBeWork(block),
    (block: Block) => block.box !== undefined && block.zone === "tasks",
    (block: Block) => block.box !== undefined,
    (block: Block) => block.zone === "tasks",
    (block: Block) => mayBeWork(block) && !block.nested,
  ]
    .map((test) => named.find(test))
    .find(Boolean);
  if (!first) return [];
  const isAlike = (block: Block) =>
    block.kind === first.kind &&
    (block.kind === "heading" || block.box || block.series === first.series || !first.box) &&
    block.zone === first.zone;
  const listed = new Set(named.filter(isAlike).map(({ number }) => number));
  const isBoxed = first.box !== undefined && first.kind !== "heading";
  const isTask = (block: Block) => {
    if (block.naming !== "id") return isBoxed && block.box !== undefined && block.zone === "tasks";
    const isMarked = block.box !== undefined || (block.kind === first.kind && (!isBoxed || block.zone === "tasks"));
    return isAlike(block) || (!listed.has(block.number) && isMarked);
  };
  const candidates = new Set(named);
  return outermost(
    blocks.filter((block) => block.naming !== "id" || candidates.has(block)),
    isTask,
    (block) => block.naming === "id" && block.box !== undefined && isTask(block),
  );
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
