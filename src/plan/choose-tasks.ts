// Which of a plan's blocks are its tasks.
import { type Block, isHeading, type Outline, outermost, parentNumber } from "./blocks.ts";
import { isSectionOfChecks } from "./closing.ts";
import { cursorTodos } from "./formats/cursor.ts";
import { gsdTasks } from "./formats/gsd.ts";
import { headingsOfChecklist, numberedBoxes, tasksWithIds } from "./formats/ids.ts";
import { proseTasks } from "./formats/prose.ts";
import { mayBeWork } from "./zones.ts";

/** A reader for each format that marks its tasks. The first that finds any counts. If none does, the plan is prose. */
const FORMATS: ((outline: Outline) => Block[])[] = [
  cursorTodos,
  gsdTasks,
  tasksWithIds,
  numberedBoxes,
  headingsOfChecklist,
];

export interface Chosen {
  tasks: Block[];
  /** Those of `tasks` that are only a box under some later heading, such as `- [ ] Tell support` under `## Rollout`. */
  strays: Set<Block>;
  /** Boxes outside every task, such as a final checklist. */
  loose: Block[];
  /** Boxes that only repeat a task or a phase, as `- [x] Complete Task 1` does, each with the block that it repeats. */
  echoes: Map<Block, Block>;
  /** If it is unclear which list is the tasks, the first line of each that might be. */
  unclear: number[];
}

/** `wasChecked` says whether a session holds evidence for a block. Such a block stays a task. */
export function chooseTasks(outline: Outline, wasChecked?: (block: Block) => boolean): Chosen {
  const { blocks } = outline;
  const marked = FORMATS.map((read) => read(outline)).find((found) => found.length > 0);
  const { tasks: found, unclear } = marked ? { tasks: marked, unclear: [] } : proseTasks(outline);
  const main = wasChecked ? listBeingBuilt(found, blocks, wasChecked) : found;

  const inMain = new Set(main);
  const starts = new Set(main.map(({ line }) => line));
  const holdsTask = ({ line, last }: Block) =>
    Array.from({ length: last - line }).some((_, at) => starts.has(line + at + 1));
  const boxes = outermost(blocks, (block) => inMain.has(block) || (block.isTickable && !holdsTask(block))).filter(
    (block) => !inMain.has(block) && !block.isOutOfScope,
  );
  const echoes = findEchoes(boxes, [...blocks.filter(isHeading), ...main]);
  const [first] = main;
  // Where the tasks are boxes with ids or numbers, a later box is one more. So is one that 0.2 took for a task.
  const areBoxes = marked !== undefined && first?.box !== undefined && first.kind !== "data";
  const later = boxes.filter((box) => first && box.line > first.line && !echoes.has(box));
  const takesStrays = areBoxes || boxes.some((box) => wasChecked?.(box));
  const strays = takesStrays ? later.filter((box) => mayBeWork(box) || wasChecked?.(box)) : [];
  const isStray = new Set(strays);
  return {
    tasks: [...main, ...strays].sort((a, b) => a.line - b.line),
    strays: isStray,
    // Cursor's and GSD's tasks are described again in the plan's prose, where nobody ticks them.
    loose: first?.kind === "data" ? [] : boxes.filter((box) => !isStray.has(box) && !echoes.has(box)),
    echoes,
    unclear: first ? [] : unclear,
  };
}

/**
 * 0.2 read some plans otherwise. If none of `found` was checked and another block was, then that block's list is the
 * tasks, unless `found` have ids. 0.2 also took each `- [ ] 1.1` under `### Task 1` as a task.
 */
function listBeingBuilt(found: Block[], blocks: Block[], wasChecked: (block: Block) => boolean): Block[] {
  const isSettled = found.some((block) => (block.naming === "id" && block.kind !== "data") || wasChecked(block));
  const begun = isSettled ? undefined : blocks.find((block) => wasChecked(block) && !isSectionOfChecks(block));
  if (begun) return outermost(blocks, (block) => isWrittenLike(block, begun));
  const [numbers, inFound] = [new Set(found.map(({ number }) => number)), new Set(found)];
  const isPart = (block: Block) =>
    block.box && block.naming === "bare" && numbers.has(parentNumber(block.number) ?? "");
  const hasCheckedPart = blocks.some((block) => isPart(block) && !inFound.has(block) && wasChecked(block));
  return hasCheckedPart ? blocks.filter((block) => inFound.has(block) || isPart(block)) : found;
}

function isWrittenLike(block: Block, model: Block): boolean {
  const isSameLevel =
    model.kind === "heading"
      ? block.series === model.series && (!!model.naming || block.opensRemark === model.opensRemark)
      : block.nested === model.nested;
  return isSameLevel && block.kind === model.kind && block.naming === model.naming && block.zone === model.zone;
}

/** `Complete Task 1`, `Step 2: Read` or `Phase 3`. */
const NAMES_ONE = /^(?:(?:complete|finish|implement|do) )?(task|step|phase) ?(\d[\d.]*?)(?!\d|\.\d|[-–,] ?\d| and \d)/;

/** A box repeats the one of `targets` that has its title, or else its number. Later targets win. */
function findEchoes(boxes: Block[], targets: Block[]): Map<Block, Block> {
  const titleOf = ({ words }: Block) =>
    words
      .toLowerCase()
      .replace(/[^\p{L}\d.]+|\.(?!\d)/gu, " ")
      .trim();
  const keyOf = (isPhase: boolean, number?: string) => number && `${isPhase ? "phase" : "task"}:${number}`;
  const byKey = new Map<string | undefined, Block>();
  for (const target of targets) {
    if (target.naming || target.kind !== "heading" || !target.opensRemark)
      byKey.set(titleOf(target) || undefined, target);
    byKey.set(keyOf(target.naming === "phase", target.number), target);
  }
  byKey.delete(undefined);
  return new Map(
    boxes.flatMap((box) => {
      const [, word, number] = NAMES_ONE.exec(titleOf(box)) ?? [];
      const isNamed = box.naming === "id" || box.naming === "step" || box.naming === "phase";
      const key = isNamed ? keyOf(box.naming === "phase", box.number) : keyOf(word === "phase", number);
      const target = byKey.get(key) ?? byKey.get(titleOf(box));
      return target && target !== box ? [[box, target] as const] : [];
    }),
  );
}
