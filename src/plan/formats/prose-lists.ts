// Finds the one list in each part of a plan in prose, and how strongly its place and form say that it is the work.
import { isTick } from "../../transcript/boxes.ts";
import { type Block, holdsOneOf, isHeading, isPhase, outermost } from "../blocks.ts";
import type { Part } from "./prose-parts.ts";

/** A list that could be the plan's tasks. */
export interface Reading {
  tasks: Block[];
  style: Style;
  claim: Claim;
  part: Part;
}

const isNumbered = ({ naming }: Block) => naming === "step" || naming === "bare";

/** The ways to write a list, the plainest first. A tick must not change a block's style, so `1. [x] A` is a `number`. */
export const STYLES = {
  step: (block: Block) => isHeading(block) && (isNumbered(block) || block.isCounted),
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
  /** `## Step 1`, or `### Step 1` in a phase or under a heading that is known. */
  namedStep: ({ naming, isOutermost, isInPhase, zone }, style) =>
    style === "step" && naming === "step" && (isOutermost || isInPhase || zone),
  /** A numbered or boxed list under `## Tasks`. */
  underTasks: ({ zone }, style) => zone === "tasks" && style !== "bullet",
  /** Boxes under `## Implementation`, or in a phase. */
  boxedWork: ({ zone, isInPhase }, style) => (zone === "work" || isInPhase) && style === "box",
  /** Phases, and the lists in them. */
  phased: (block) =>
    block.zone !== "order" &&
    block.zone !== "files" &&
    (isPhase(block) || block.isInPhase || (block.naming === "step" && !isHeading(block))),
  /** `### 1. Store` under `## Implementation`. */
  headedWork: ({ zone }, style) => zone === "work" && style === "step",
  /** `1. Store` under `## Implementation`. */
  numberedWork: ({ zone }, style) => zone === "work" && !isPlain(style),
  /** `### Step 1` under any other heading, where it may be a step of an example. */
  otherStep: ({ naming }) => naming === "step",
  /** Plain bullets under `## Tasks`. */
  plainTasks: ({ zone }) => zone === "tasks",
  /** A list under `## Order of work`. */
  order: ({ zone }, style) => zone === "order" && style !== "bullet",
  /** Boxes under any other heading. */
  boxed: (_, style) => style === "box",
  /** A numbered list under `## Approach`. */
  approach: ({ zone }, style) => zone === "approach" && !isPlain(style),
  /** Numbered headings that mostly name files, under any heading and in any language. prose.ts gives this claim. */
  aboutFiles: () => false,
  /** Plain bullets or subheadings under `## Changes`. */
  plainWork: ({ zone }) => zone === "work",
  /** Steps, phases, or a heading or number for each file, under `## Files`. */
  files: (block, style) =>
    block.zone === "files" &&
    (style === "step" || isPhase(block) || (["heading", "number"].includes(style) && /\w[./]\w/.test(block.words))),
  none: () => true,
} satisfies Record<string, (block: Block, style: Style) => unknown>;
type Claim = keyof typeof CLAIMS;
const BY_STRENGTH = Object.keys(CLAIMS) as Claim[];

export const isPlain = (style: Style) => style === "heading" || style === "bullet";
const claimOf = (block: Block, style: Style) => BY_STRENGTH.find((claim) => CLAIMS[claim](block, style)) ?? "none";
export const strongest = (claims: Claim[]) => BY_STRENGTH.find((claim) => claims.includes(claim)) ?? "none";

/** A part's blocks of one style, as far as they have the strongest claim among them. */
export function listOfStyle(part: Part, style: Style): Reading | undefined {
  const styled = outermost(part.blocks, (block) => STYLES[style](block) && !isPhase(block));
  const found = withPlainBullets(styled, part.blocks);
  const claim = strongest(found.map((block) => claimOf(block, style)));
  // Beside `### Step 1`, `### 2. Tests` is a step too.
  const isSibling = ({ series }: Block) =>
    (claim === "namedStep" || claim === "otherStep") && series === found[0]?.series;
  const tasks = found.filter((block) => claimOf(block, style) === claim || isSibling(block));
  const [first, second] = tasks;
  // One bare line under `Tasks` is a remark, such as `- None yet`.
  if (!first || (claim === "plainTasks" && !second && !first.box && first.last === first.line)) return undefined;
  return { tasks, style, claim, part };
}

/** The list of one part. Its phases or subheadings stand in for a list that only gives some of their details. */
export function readingOf(part: Part): Reading | undefined {
  const lists = (Object.keys(STYLES) as Style[]).flatMap((style) => listOfStyle(part, style) ?? []);
  const [plainest] = lists;
  const list = lists.find(({ claim }) => claim !== "none") ?? lists.find(({ style }) => !isPlain(style));
  const boxes = part.blocks.filter(({ isTickable }) => isTickable);
  if (plainest?.style === "step" && plainest.claim === "none" && plainest.tasks.every(holdsOneOf(boxes))) {
    return { ...plainest, claim: "headedWork" };
  }
  if (part.series === "steps") return plainest;

  const phases = outermost(part.blocks, (block) => isPhase(block) || block.naming === "step").filter(isPhase);
  const groups = phases.length > 1 ? phases : outermost(part.blocks, STYLES.heading);
  const [firstGroup, second] = groups;
  if (!firstGroup || !second) return list;
  const asGroups: Reading = { tasks: groups, style: "heading", claim: claimOf(firstGroup, "heading"), part };
  if (!list) return phases.length > 1 ? asGroups : undefined;
  const { tasks, style, claim } = list;
  if (phases.length > 1) {
    // A `1.` or `Step 1` under every phase cannot be an id. Such a list counts only if its author ticks it.
    const isTicked = style === "number" && tasks.some(({ box }) => box);
    const restarts = !isTicked && new Set(tasks.map(({ number }, at) => number ?? at)).size < tasks.length;
    // Boxes beside a numbered list are its criteria.
    const isMixed = style === "box" && lists.some((other) => other.style === "number" || other.style === "row");
    const hasCriteria = tasks.some(({ isAside }) => isAside);
    const isDetail = restarts || isMixed || hasCriteria || isPlain(style) || !groups.every(holdsOneOf(tasks));
    return isDetail ? { ...asGroups, claim: strongest([claim, asGroups.claim]) } : list;
  }
  if (asGroups.claim === "files") return asGroups;
  const standsAlone =
    style === "step" ||
    (claim === "underTasks" && asGroups.claim === "none") ||
    tasks.some(({ box, line }) => (box && !isTick(box)) || line < firstGroup.line);
  if (standsAlone || groups.every(holdsOneOf(tasks))) return list;
  if (asGroups.claim !== "none") return { ...asGroups, claim };
  return claim === "boxed" ? list : { ...list, style: "heading", claim: "none" };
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
