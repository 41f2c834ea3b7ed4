// Which of a plan's blocks are its tasks.
import { isTick } from "../transcript/boxes.ts";
import { type Block, hasBox, outermost } from "./blocks.ts";
import { citedIn } from "./citations.ts";
import { fieldText, readFields } from "./fields.ts";
import type { Section } from "./headings.ts";
import type { ParsedPlan } from "./markdown.ts";
import { isOutOfScope, isRemark, type Zone, zoneByLine } from "./zones.ts";

export interface Chosen {
  tasks: Block[];
  /** Those of `tasks` that are only a box under some later heading, such as `- [ ] Tell support` under `## Rollout`. */
  strays: Set<Block>;
  /** Boxes outside every task, such as a final checklist. */
  loose: Block[];
}

type Test = (block: Block) => boolean;
type Search = () => Block[];

const hasId: Test = ({ naming }) => naming === "id";
const boxed: Test = ({ box }) => box !== undefined;
const isHeading: Test = ({ kind }) => kind === "heading";
/** `- [ ] T1` */
const wellFormed: Test = (block) => boxed(block) && hasId(block);
/** `- [ ] 1.2` */
const numberedBox: Test = (block) => block.kind === "item" && block.naming === "bare" && boxed(block);

/** The tests that depend on where a block is in its plan. */
function testsFor(parsed: ParsedPlan, sections: Section[]) {
  const zones = zoneByLine(parsed, sections);
  const zoneOf = ({ line }: Block) => zones[line];
  const within =
    (...wanted: (Zone | undefined)[]): Test =>
    (block) =>
      wanted.includes(zoneOf(block));
  const remarks = new Set(sections.filter(isRemark).map(({ line }) => line));
  // Under the `Tasks` of bf's own outline, a task has a box, and a plain bullet is a remark.
  const takesBullets = sections.some(({ name }) => name === "tasks") ? within() : within("tasks", "work");
  const openings = new Set(sections.flatMap(({ first }) => [first, first + 1]));
  return {
    zoneOf,
    hasTaskSection: zones.includes("tasks"),
    inTasks: within("tasks"),
    inWork: within("tasks", "work"),
    inApproach: within("approach"),
    inFiles: within("files"),
    mayBeWork: within("tasks", "work", "approach", undefined),
    allowed: (block: Block) => zoneOf(block) !== "excluded",
    opensRemarks: ({ line }: Block) => remarks.has(line),
    opensSection: ({ line }: Block) => openings.has(line),
    isBullet: (block: Block) => block.kind === "item" && !block.nested && takesBullets(block),
    tickable: (block: Block) => hasBox(block, parsed),
    verifies: ({ line, last }: Block) =>
      fieldText(readFields(parsed.prose.slice(line - 1, last)), "verify", "accept") !== "",
  };
}
type Tests = ReturnType<typeof testsFor>;

function firstFound(searches: Search[]): Block[] {
  for (const search of searches) {
    const found = search();
    if (found.length > 0) return found;
  }
  return [];
}

/**
 * The searches for bf's own outline. Under a heading such as `Tasks` much counts as a task. Elsewhere a line that starts
 * with `T2` usually only refers to one, as under `Risks`.
 */
function usualSearches(blocks: Block[], { inTasks, allowed, verifies }: Tests) {
  const hasBoxes = blocks.some(wellFormed);
  const named: Test = (block) => hasId(block) && (!hasBoxes || verifies(block));
  const search = (wanted: Test, nested?: Test) => () => outermost(blocks, wanted, nested);
  return {
    listed: search((block) => wellFormed(block) || (inTasks(block) && (boxed(block) || named(block))), wellFormed),
    named: search((block) => allowed(block) && named(block)),
    items: search(
      (block) => inTasks(block) && (block.kind === "numbered" || (block.kind === "item" && verifies(block))),
    ),
    headings: search((block) => inTasks(block) && isHeading(block) && verifies(block)),
    boxes: search((block) => allowed(block) && boxed(block)),
  };
}

/** Each search is for one way of writing tasks, the least doubtful first. */
function mainList(blocks: Block[], sections: Section[], tests: Tests): Block[] {
  const { inTasks, inWork, inApproach, mayBeWork, allowed, tickable, opensRemarks, hasTaskSection } = tests;
  const usual = usualSearches(blocks, tests);
  const find = (wanted: Test) => outermost(blocks, wanted);
  const provided = (found: Block[], test: Test) => (found.some(test) ? found : []);
  const anyBox: Test = (block) => boxed(block) || tickable(block);
  const inNumberedList: Test = (block) =>
    !block.nested && (block.kind === "numbered" || (block.naming === "step" && !isHeading(block)));
  const besideNumberedBoxes: Test = (block) =>
    boxed(block) && !isHeading(block) && (inTasks(block) || (block.kind === "numbered" && mayBeWork(block)));
  const phases = () => find((block) => isHeading(block) && block.naming === "phase" && mayBeWork(block));
  /** `Step 2` may be anywhere, and a bare `2.` only where `numbered` says. */
  const steps = (kind: Block["kind"], numbered: Test) => {
    const isStep: Test = (block) =>
      block.naming === "step" ? mayBeWork(block) : block.naming === "bare" && numbered(block);
    const found = find((block) => block.kind === kind && isStep(block));
    // Numbers that start again in each phase name its details.
    const restarts = new Set(found.map(({ number }) => number)).size < found.length;
    return restarts && phases().length > 0 ? phases() : found;
  };
  // In a document whose every section has a number, the numbers are chapters.
  const numberedSections = () => {
    const remarks = blocks.filter((block) => isHeading(block) && opensRemarks(block));
    const areSteps = remarks.length > 0 && remarks.every(({ naming }) => naming === undefined);
    return areSteps ? steps("heading", (block) => block.series === remarks[0]?.series) : [];
  };

  const subheadings = () => {
    const found = find((block) => inWork(block) && isHeading(block) && !opensRemarks(block));
    return found.length > 1 ? found : [];
  };

  return firstFound([
    // bf's outline and spec-kit, then the `### Task 1:` of superpowers.
    () => provided(usual.listed(), hasId),
    () => provided(usual.named(), isHeading),
    // Kiro, OpenSpec and the original Botference.
    () =>
      provided(
        find((block) => besideNumberedBoxes(block) || (allowed(block) && numberedBox(block))),
        numberedBox,
      ),
    // Plan mode, which has no fixed form.
    () => steps("heading", inWork),
    () => find((block) => inTasks(block) && anyBox(block)),
    usual.named,
    () => steps("paragraph", inWork),
    usual.items,
    usual.headings,
    () =>
      provided(
        find((block) => inWork(block) && (inNumberedList(block) || (tickable(block) && !isHeading(block)))),
        inNumberedList,
      ),
    () => find((block) => inWork(block) && block.kind === "row" && block.naming === "bare"),
    () =>
      provided(
        find((block) => allowed(block) && anyBox(block)),
        (block) => mayBeWork(block) && tickable(block),
      ),
    phases,
    () => find((block) => inWork(block) && isHeading(block) && citedIn([block.words]).files.length > 0),
    // Where a section for tasks was left empty, the approach does not stand in for it.
    () => (hasTaskSection ? [] : steps("heading", inApproach)),
    () => (hasTaskSection ? [] : numberedSections()),
    () => (hasTaskSection ? [] : find((block) => inApproach(block) && inNumberedList(block))),
    () => (sections.length === 0 ? find(inNumberedList) : []),
    // Nothing has a number, as is usual in Codex's plan mode.
    subheadings,
    () => find(tests.isBullet),
    () => (hasTaskSection ? [] : find((block) => tests.inFiles(block) && isHeading(block))),
    () => provided(usual.boxes(), tickable),
  ]);
}

/**
 * Where the tasks are plain bullets, a builder ticks one by giving it a box: `- [x] A` above `- B`. The searches then find
 * only A, so this brings B back. It does not if some box is open, since the author then wrote the boxes and the plain
 * bullets are remarks. Nor does it for bullets in a separate list further down a section, such as one of files.
 */
function withPlainBullets(found: Block[], blocks: Block[], { isBullet, opensSection }: Tests): Block[] {
  if (!found.every((block) => isBullet(block) && !block.naming && isTick(block.box ?? ""))) return found;
  const lists = new Set(found.map(({ series }) => series));
  const bullets = outermost(blocks, isBullet);
  return bullets.some((block) => !boxed(block) && (lists.has(block.series) || opensSection(block))) ? bullets : found;
}

/**
 * The same for numbered steps and headings. With `1. [x] A` above `2. B`, the searches find only A. This returns a test
 * for the blocks that are written like those in `found`, in the same list or at the same depth, which B passes.
 */
function siblingsOf(found: Block[], { zoneOf, inWork, allowed, opensRemarks }: Tests): Test {
  const likenessOf = (block: Block) => {
    const series = block.kind === "numbered" && !block.nested && inWork(block) ? zoneOf(block) : block.series;
    return `${series} ${block.naming} ${isHeading(block) && block.naming === "bare" ? zoneOf(block) : ""}`;
  };
  const likenesses = new Set(found.filter((block) => block.naming ?? isHeading(block)).map(likenessOf));
  const ids = new Set(found.filter(hasId).map(({ number }) => number));
  return (block) =>
    likenesses.has(likenessOf(block)) &&
    (block.naming ? allowed(block) : inWork(block) && !opensRemarks(block)) &&
    !(hasId(block) && ids.has(block.number));
}

export function chooseTasks(parsed: ParsedPlan, sections: Section[], blocks: Block[]): Chosen {
  const tests = testsFor(parsed, sections);
  const { inTasks, mayBeWork, tickable } = tests;
  const found = withPlainBullets(mainList(blocks, sections, tests), blocks, tests);
  const main = new Set(found);
  const isSibling = siblingsOf(found, tests);
  // A block that has a task inside it, as the heading of a phase does, is no task itself.
  const foundLines = new Set(found.map(({ line }) => line));
  const holdsTask: Test = ({ line, last }) => lineRange(line + 1, last).some((inner) => foundLines.has(inner));
  const start = found[0]?.line ?? Number.POSITIVE_INFINITY;
  const isLaterBox: Test = (block) => tickable(block) && (inTasks(block) || (block.line > start && mayBeWork(block)));
  const numbers = new Set([...found, ...blocks.filter(numberedBox)].map(({ number }) => number));
  const isPart: Test = (block) =>
    boxed(block) && block.naming === "bare" && numbers.has(parentNumber(block.number) ?? "");

  const tasks = outermost(
    blocks,
    (block) => main.has(block) || ((isSibling(block) || isLaterBox(block)) && !holdsTask(block)),
    (block) => main.has(block) || isPart(block),
  );
  const chosen = new Set(tasks);
  const outOfScope = new Set(sections.filter(isOutOfScope).flatMap(({ first, last }) => lineRange(first, last)));
  const isLoose: Test = (block) => tickable(block) && !holdsTask(block) && !outOfScope.has(block.line);
  return {
    tasks,
    strays: new Set(tasks.filter((block) => !main.has(block) && !isSibling(block) && !isPart(block))),
    loose: outermost(blocks, (block) => chosen.has(block) || isLoose(block)).filter((block) => !chosen.has(block)),
  };
}

/** `2` for `2.1`. */
export function parentNumber(number = ""): string | undefined {
  return /^(.+)\.[^.]+$/.exec(number)?.[1];
}

function lineRange(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
}
