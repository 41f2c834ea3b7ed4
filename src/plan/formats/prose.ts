// The tasks of a plan that has no fixed form, such as those of Claude Code's and Codex's plan modes. The one rule:
//
//   Each section that holds work has one list: whatever in it is numbered or boxed most plainly.
//   The section whose heading says most plainly that it is the work wins. If two differ and neither wins, it is unclear.
//   A list that is much shorter than another list of work is a note on it, such as the phases of a `Rollout`.
import { isTick } from "../../transcript/boxes.ts";
import { type Block, isPhase, type Outline, outermost } from "../blocks.ts";
import { mayBeWork } from "../zones.ts";

/** A list that could be the plan's tasks. */
interface Reading {
  tasks: Block[];
  style: Style;
  claim: Claim;
  part: Part;
}

/** One of the plan's outermost sections without its heading, or all its phases or steps with theirs. */
interface Part {
  blocks: Block[];
  heading?: Block;
  series?: "phases" | "steps";
  isRemark: boolean;
}

const isHeading = ({ kind }: Block) => kind === "heading";
const isNumbered = ({ naming }: Block) => naming === "step" || naming === "bare";

/** The ways to write a list, the plainest first. A tick must not change a block's style, so `1. [x] A` is a `number`. */
const STYLES = {
  step: (block: Block) => isHeading(block) && isNumbered(block),
  paragraph: (block: Block) => block.kind === "paragraph" && isNumbered(block),
  box: (block: Block) => block.kind === "item" && block.isTickable,
  number: (block: Block) =>
    !block.nested && (block.kind === "numbered" || (block.kind === "item" && block.naming === "step")),
  row: (block: Block) => block.kind === "row" && (isNumbered(block) || block.isTickable),
  heading: (block: Block) => isHeading(block) && !block.opensRemark,
  bullet: (block: Block) => block.kind === "item" && !block.nested,
};
type Style = keyof typeof STYLES;

/** What says that a block is work, the strongest first. */
const CLAIMS = {
  /** `### Step 1`, wherever it is. */
  namedStep: ({ naming }, style) => style === "step" && naming === "step",
  /** A numbered or boxed list under `## Tasks`. */
  underTasks: ({ zone }, style) => zone === "tasks" && style !== "bullet",
  /** Boxes under `## Implementation`, or in a phase. */
  boxedWork: ({ zone, isInPhase }, style) => (zone === "work" || isInPhase) && style === "box",
  /** Phases, and the lists in them. */
  phased: (block) =>
    block.zone !== "order" && block.zone !== "files" && (isPhase(block) || block.isInPhase || block.naming === "step"),
  /** `### 1. Store` under `## Implementation`. */
  headedWork: ({ zone }, style) => zone === "work" && style === "step",
  /** `1. Store` under `## Implementation`. */
  numberedWork: ({ zone }, style) => zone === "work" && !isPlain(style),
  /** Plain bullets under `## Tasks`. */
  plainTasks: ({ zone }) => zone === "tasks",
  /** A list under `## Order of work`. */
  order: ({ zone }, style) => zone === "order" && style !== "bullet",
  /** Boxes under any other heading. */
  boxed: (_, style) => style === "box",
  /** A numbered list under `## Approach`. */
  approach: ({ zone }, style) => zone === "approach" && !isPlain(style),
  /** Plain bullets or subheadings under `## Changes`. */
  plainWork: ({ zone }) => zone === "work",
  /** A heading for each file under `## Files`. */
  files: ({ zone }, style) => zone === "files" && (style === "heading" || style === "step"),
  none: () => true,
} satisfies Record<string, (block: Block, style: Style) => unknown>;
type Claim = keyof typeof CLAIMS;
const BY_STRENGTH = Object.keys(CLAIMS) as Claim[];

const isPlain = (style: Style) => style === "heading" || style === "bullet";
const claimOf = (block: Block, style: Style) => BY_STRENGTH.find((claim) => CLAIMS[claim](block, style)) ?? "none";
const strongest = (claims: Claim[]) => BY_STRENGTH.find((claim) => claims.includes(claim)) ?? "none";

/** If it is unclear which list is the tasks, there are none, and `unclear` has the first line of each that might be. */
export function proseTasks({ blocks }: Outline): { tasks: Block[]; unclear: number[] } {
  const parts = partsOf(blocks);
  const all = parts.flatMap((part) => readingOf(part) ?? []);
  const [longest] = all.filter(isWork).sort((a, b) => lengthOf(b) - lengthOf(a));
  const readings = all.filter((reading) => !longest || !isNoteOn(reading, longest));
  const claim = strongest(readings.map((reading) => reading.claim));
  const best = readings.find((reading) => reading.claim === claim);
  if (!best) return { tasks: [], unclear: [] };
  const chosen = readings.filter(
    (other) => (other.claim === claim && other.style === best.style) || areHalves(other, best),
  );
  const isTied = readings.some((other) => !chosen.includes(other) && isRival(other, best));
  const others = parts.filter((part) => !part.isRemark && !chosen.some((reading) => reading.part === part));
  if (isTied || !isSure(best, others, chosen.length)) {
    return { tasks: [], unclear: all.flatMap(({ tasks }) => tasks[0]?.line ?? []) };
  }
  return { tasks: chosen.flatMap(({ tasks }) => tasks), unclear: [] };
}

const isWork = ({ claim, part }: Reading) =>
  strongest([claim, "numberedWork"]) === claim && lastWord(part) !== "details";
const lengthOf = ({ part, tasks }: Reading) => (tasks.at(-1)?.last ?? 0) - (part.blocks[0]?.line ?? 0) + 1;
const dwarfs = (long: Reading, short: Reading) => lengthOf(long) > 3 * lengthOf(short);

/** Boxes are there to be ticked, and `Tasks` or `Implementation steps` means what it says, however short the list is. */
function isNoteOn(short: Reading, long: Reading): boolean {
  const isPlainlyNamed = /^\W*(?:implementation|tasks|steps)\b/i.test(short.part.heading?.words ?? "");
  const hasBoxes = short.part.blocks.some(({ box }) => box);
  return dwarfs(long, short) && !hasBoxes && !isPlainlyNamed && !areHalves(short, long);
}

/** Whether `other` is as likely to be the tasks as `best`. Boxes under any heading may be a checklist for a longer list. */
function isRival(other: Reading, best: Reading): boolean {
  return other.claim === best.claim || (best.claim === "boxed" && !isPlain(other.style) && dwarfs(other, best));
}

/** The last word of a part's heading: `changes` for `Server changes (Go)`. */
function lastWord({ heading }: Part): string | undefined {
  return heading?.words
    .toLowerCase()
    .replace(/\(.*/, "")
    .match(/\p{L}+/gu)
    ?.at(-1);
}

/** Whether two lists are one, as those under `Server changes` and `Client changes` are. */
function areHalves(...readings: [Reading, Reading]): boolean {
  const [one, other] = readings.map(({ part }) => lastWord(part));
  return one === other && readings.every(({ tasks }) => tasks[0]?.zone === "work");
}

/** Whether a list's claim is enough, given the `others`: the sections that are neither remarks nor part of the list. */
function isSure({ claim, style, tasks, part }: Reading, others: Part[], sections: number): boolean {
  // No heading says that it is the work, but nothing else could be.
  if (claim === "none") return others.length === 0 && sections === 1 && tasks.length > 1 && !isPlain(style);
  // The approach does not stand in for a `Tasks` section that was left empty.
  if (claim === "approach") return !others.some((other) => lastWord(other) === "tasks");
  // The headings under `Implementation details` are topics. `### Changes` under `## Version 2` is a part of the work.
  if (claim === "plainWork") return others.length <= 2 && lastWord(part) !== "details";
  return claim !== "numberedWork" || others.length <= 2 || part.blocks[0]?.zone === "work";
}

/** Where `## 1. Context` has a number too, the numbers of a plan's sections are only chapters, and no steps. */
function partsOf(blocks: Block[]): Part[] {
  const tops = outermost(blocks, isHeading);
  const remarks = tops.filter(({ opensRemark }) => opensRemark);
  const hasChapters = remarks.length === 0 || remarks.some(({ naming }) => naming === "bare");
  const withPhases = holdersOfOneSeries(tops, blocks);
  const parts = new Map<Block | string | undefined, Part>();
  let next = 0;
  for (const block of blocks) {
    if (block === tops[next]) next++;
    const heading = tops[next - 1];
    const isStep = heading?.naming === "step" || (heading?.naming === "bare" && !hasChapters);
    const series = heading && (isPhase(heading) || withPhases.has(heading)) ? "phases" : isStep ? "steps" : undefined;
    const isRemark = heading ? !series && !!heading.opensRemark : tops.length > 0;
    const part: Part = parts.get(series ?? heading) ?? { blocks: [], heading, series, isRemark };
    parts.set(series ?? heading, part);
    const isAside = block.isAside && !block.isInPhase && !block.box;
    if ((series || block !== heading) && !isAside && (mayBeWork(block) || block.zone === "files"))
      part.blocks.push(block);
  }
  return [...parts.values()];
}

/** The `tops` over which one run of phases is spread, as with 1 and 2 under `Done`, and 3 under `Still to do`. */
function holdersOfOneSeries(tops: Block[], blocks: Block[]): Set<Block> {
  const phases = outermost(blocks, (block) => isPhase(block) && mayBeWork(block));
  const holders = new Set(tops.filter(holdsOneOf(phases)));
  const isOneSeries = new Set(phases.map(({ number }) => number)).size === phases.length;
  return holders.size > 1 && isOneSeries ? holders : new Set();
}

/** A part's blocks of one style, as far as they have the strongest claim among them. */
function listOfStyle(part: Part, style: Style): Reading | undefined {
  const styled = outermost(part.blocks, (block) => STYLES[style](block) && !isPhase(block));
  const found = withPlainBullets(styled, part.blocks);
  const claim = strongest(found.map((block) => claimOf(block, style)));
  // Beside `### Step 1`, `### 2. Tests` is a step too.
  const isSibling = ({ series }: Block) => claim === "namedStep" && series === found[0]?.series;
  const tasks = found.filter((block) => claimOf(block, style) === claim || isSibling(block));
  const [first, second] = tasks;
  // One bare line under `Tasks` is a remark, such as `- None yet`.
  if (!first || (claim === "plainTasks" && !second && !first.box && first.last === first.line)) return undefined;
  return { tasks, style, claim, part };
}

/** The list of one part. Its phases or subheadings stand in for a list that only gives some of their details. */
function readingOf(part: Part): Reading | undefined {
  const lists = (Object.keys(STYLES) as Style[]).flatMap((style) => listOfStyle(part, style) ?? []);
  const [plainest] = lists;
  const list = lists.find(({ claim }) => claim !== "none") ?? lists.find(({ style }) => !isPlain(style));
  if (part.series === "steps") return plainest;
  if (plainest?.style === "step" && list?.claim === "boxed" && plainest.tasks.every(holdsOneOf(list.tasks))) {
    return { ...plainest, claim: "headedWork" };
  }

  const phases = outermost(part.blocks, isPhase);
  const groups = phases.length > 1 ? phases : outermost(part.blocks, STYLES.heading);
  const [firstGroup, second] = groups;
  if (!firstGroup || !second) return list;
  const asGroups: Reading = { tasks: groups, style: "heading", claim: claimOf(firstGroup, "heading"), part };
  if (!list) return phases.length > 1 ? asGroups : undefined;
  const { tasks, style, claim } = list;
  if (phases.length > 1) {
    // `Step 1` under every phase cannot be an id. The `1.` of a plain list is no name, and may start again.
    const isNamed = style !== "number" || tasks.every(({ naming }) => naming === "step");
    const restarts = isNamed && new Set(tasks.map(({ number }, at) => number ?? at)).size < tasks.length;
    // Boxes beside a numbered list are its criteria.
    const isMixed = style === "box" && lists.some((other) => other.style === "number" || other.style === "row");
    const hasCriteria = tasks.some(({ isAside }) => isAside);
    const isDetail = restarts || isMixed || hasCriteria || isPlain(style) || !groups.every(holdsOneOf(tasks));
    return isDetail ? { ...asGroups, claim: strongest([claim, asGroups.claim]) } : list;
  }
  const standsAlone =
    style === "step" ||
    (claim === "underTasks" && asGroups.claim === "none") ||
    tasks.some(({ box, line }) => (box && !isTick(box)) || line < firstGroup.line);
  if (standsAlone || groups.every(holdsOneOf(tasks))) return list;
  if (asGroups.claim !== "none") return { ...asGroups, claim };
  return claim === "boxed" ? list : { ...list, style: "heading", claim: "none" };
}

/** Returns a test of whether a block has one of `inner` in it. Both are taken in the order of their lines. */
function holdsOneOf(inner: Block[]): (outer: Block) => boolean {
  let at = 0;
  return ({ line, last }) => {
    while ((inner[at]?.line ?? line) < line) at++;
    return (inner[at]?.line ?? last + 1) <= last;
  };
}

/**
 * A builder ticks a plain bullet by giving it a box: `- [x] A` above `- B`. So if every box of `found` is ticked, the
 * plain bullets of the same lists are tasks too. If one is open, the author wrote the boxes, and those are remarks.
 */
function withPlainBullets(found: Block[], blocks: Block[]): Block[] {
  if (!found.every((block) => block.kind === "item" && isTick(block.box ?? ""))) return found;
  const lists = new Set(found.map(({ series }) => series));
  const bullets = outermost(blocks, STYLES.bullet);
  return bullets.some(({ box, series }) => !box && lists.has(series)) ? bullets : found;
}
