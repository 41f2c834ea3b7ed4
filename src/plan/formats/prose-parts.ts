// Divides a plan in prose into the parts that may each hold one list of tasks. prose.ts says how they are used.
import { type Block, holdsOneOf, isHeading, isPhase, type Outline, outermost } from "../blocks.ts";
import { citedIn } from "../citations.ts";
import { PLAN } from "../languages.ts";
import { mayBeWork } from "../zones.ts";

/** One of the plan's outermost sections without its heading, or all its phases or steps with theirs. */
export interface Part {
  blocks: Block[];
  heading?: Block;
  series?: "phases" | "steps";
  isRemark: boolean;
}

export function partsOf(outline: Outline): Part[] {
  const { blocks } = outline;
  const tops = outermost(blocks, isHeading);
  const [steps, withPhases] = [stepsAmong(tops, outline), holdersOfOneSeries(tops, blocks)];
  const parts = new Map<Block | string | undefined, Part>();
  let next = 0;
  for (const block of blocks) {
    if (block === tops[next]) next++;
    const heading = tops[next - 1];
    const isOfPhases = heading && (isPhase(heading) || withPhases.has(heading));
    const series = isOfPhases ? "phases" : heading && steps.has(heading) ? "steps" : undefined;
    const isRemark = heading ? !series && !!heading.opensRemark : tops.length > 0;
    const part: Part = parts.get(series ?? heading) ?? { blocks: [], heading, series, isRemark };
    parts.set(series ?? heading, part);
    const isAside = block.isAside && !block.isInPhase && !block.box;
    if ((series || block !== heading) && !isAside && (mayBeWork(block) || block.zone === "files"))
      part.blocks.push(block);
  }
  return [...parts.values()];
}

/** The `tops` that are steps: `## Step 1`, and `## 1. Store` unless such numbers only count chapters. */
function stepsAmong(tops: Block[], outline: Outline): Set<Block> {
  const numbered = tops.filter(({ naming }) => naming === "bare");
  // A remark among the steps is one of them. After the last, as with `## 6. Verification`, it is none.
  const run = numbered.slice(0, numbered.findLastIndex(({ opensRemark }) => !opensRemark) + 1);
  const remarks = tops.filter(({ opensRemark }) => opensRemark);
  const onlyWorkIsNumbered = remarks.length > 0 && remarks.every(({ naming }) => naming !== "bare");
  const areSteps = onlyWorkIsNumbered || looksLikeSteps(run, outline);
  return new Set([...tops.filter(({ naming }) => naming === "step"), ...(areSteps ? run : [])]);
}

/** Unlike chapters, steps start with work, are about files or have boxes, and do not list the work in one of them. */
function looksLikeSteps(run: Block[], outline: Outline): boolean {
  const { blocks } = outline;
  const holdsList = holdsOneOf(blocks.filter(({ isOutermost }) => !isOutermost));
  const listsWork = run.some((top) => top.opens && !top.opensRemark && holdsList(top)) || blocks.some(isPhase);
  if (listsWork || run[0]?.opensRemark || !isAPlan(outline)) return false;
  const haveBoxes = run.every(holdsOneOf(blocks.filter(({ isTickable }) => isTickable)));
  return haveBoxes || (nameFiles(run.slice(0, 1), outline) && nameFiles(run, outline));
}

/** The `tops` over which one run of phases is spread, as with 1 and 2 under `Done`, and 3 under `Still to do`. */
function holdersOfOneSeries(tops: Block[], blocks: Block[]): Set<Block> {
  const phases = outermost(blocks, (block) => isPhase(block) && mayBeWork(block));
  const holders = new Set(tops.filter(holdsOneOf(phases)));
  const isOneSeries = new Set(phases.map(({ number }) => number)).size === phases.length;
  return holders.size > 1 && isOneSeries ? holders : new Set();
}

/** A review or a report has numbered sections that name files too. A plan says what it is, or starts with its reasons. */
export function isAPlan({ parsed, blocks }: Outline): boolean {
  const title = parsed.prose.find((line) => line.trim()) ?? "";
  return PLAN.test(title) || blocks.find(isHeading)?.opensRemark === true;
}

/** Whether most of `blocks` name a file. */
export function nameFiles(blocks: Block[], { parsed }: Outline): boolean {
  const naming = blocks.filter(({ line, last }) => citedIn(parsed.prose.slice(line - 1, last)).files.length > 0);
  return naming.length * 2 > blocks.length;
}
