// The tasks of a plan that has no fixed form, such as those of Claude Code's and Codex's plan modes. The one rule:
//
//   Each section that holds work (prose-parts.ts) has one list: whatever in it is numbered or boxed most plainly.
//   The list with the strongest claim to be the work (prose-lists.ts) wins. If two differ and neither wins, it is unclear.
//   A list that is much shorter than another list of work is a note on it, such as the phases of a `Rollout`.
import { isTick } from "../../transcript/boxes.ts";
import { type Block, isHeading, isPhase, type Outline, outermost } from "../blocks.ts";
import { PROGRESS } from "../languages.ts";
import { isPlain, listOfStyle, type Reading, readingOf, STYLES, strongest } from "./prose-lists.ts";
import { isAPlan, nameFiles, type Part, partsOf } from "./prose-parts.ts";

/** `unclear` has the first line of each list that might be the tasks, for when there are none. */
export function proseTasks(outline: Outline): { tasks: Block[]; unclear: number[] } {
  const parts = partsOf(outline);
  const all = readingsOf(parts, outline);
  const current = withoutOutdated(all);
  const readings = withOnePhasing(withoutNotes(current));
  const claim = strongest(readings.map((reading) => reading.claim));
  const best = readings.find((reading) => reading.claim === claim);
  if (!best) return { tasks: onlyBullets(outline), unclear: [] };

  const chosen = readings.filter((other) => isOneListWith(other, best));
  const isTied = readings.some((other) => !chosen.includes(other) && isRival(other, best));
  const others = parts.filter((part) => !part.isRemark && !chosen.some((reading) => reading.part === part));
  const sure = !isTied && isSure(best, others, chosen.length, outline) ? chosen : [];
  // Where the work is unclear or spread over unlike lists, the order of work has all of it.
  const order = current.find((reading) => reading.claim === "order");
  const hasOneStyle = new Set(sure.map(({ style }) => style)).size === 1;
  const tasks = order && !hasOneStyle ? order.tasks : sure.flatMap((reading) => reading.tasks);
  return { tasks, unclear: all.flatMap((reading) => reading.tasks[0]?.line ?? []) };
}

/** Each part's list. Numbered headings under an unknown heading, as in another language, get a claim by their form. */
function readingsOf(parts: Part[], outline: Outline): Reading[] {
  const lists = isAPlan(outline) ? parts.flatMap((part) => listOfStyle(part, "step") ?? []) : [];
  const unclaimed = new Map(lists.filter(({ claim }) => claim === "none").map((list) => [list.part, list]));
  // Numbers that run on from section to section, as 1 to 3 under `Now` and 4 under `Later` do, make one list.
  const [first, ...others] = unclaimed.values();
  const tasks = [...unclaimed.values()].flatMap((list) => list.tasks);
  const runsOn = others.length > 0 && tasks.every(({ number }, at) => number === String(at + 1));
  return parts.flatMap((part): Reading | [] => {
    const [reading, steps] = [readingOf(part), unclaimed.get(part)];
    if (steps && runsOn) return steps === first ? { ...steps, tasks, claim: "headedWork" } : [];
    const isAboutFiles = steps?.tasks[1] && reading?.claim === "none" && nameFiles(steps.tasks, outline);
    return isAboutFiles ? { ...steps, claim: "aboutFiles" } : (reading ?? []);
  });
}

/** A list with no tick would hand out again what is ticked under `## Progress`. So would an order of work, anywhere. */
function withoutOutdated(readings: Reading[]): Reading[] {
  const hasTick = ({ part }: Reading) => part.blocks.some(({ box, isTickable }) => isTickable && isTick(box ?? ""));
  const ticked = readings.filter(hasTick);
  // A box such as `- [x] Step 1` only repeats a step, and ticks that one.
  const isProgress = ({ part, tasks }: Reading) =>
    PROGRESS.test(part.heading?.words ?? "") && tasks.every(({ isTickable, naming }) => isTickable && !naming);
  // A few boxes that are all ticked are a log of what was done so far.
  const isWhole = ({ tasks }: Reading) =>
    tasks.some(({ box }) => !isTick(box ?? "")) || readings.every((other) => other.tasks.length <= tasks.length);
  if (ticked.filter(isProgress).some(isWhole)) return ticked;
  return ticked.length > 0 ? readings.filter((each) => hasTick(each) || each.tasks[0]?.zone !== "order") : readings;
}

const lengthOf = ({ part, tasks }: Reading) => (tasks.at(-1)?.last ?? 0) - (part.blocks[0]?.line ?? 0) + 1;
const dwarfs = (long: Reading, short: Reading) => lengthOf(long) > 3 * lengthOf(short);

/** Boxes are there to be ticked, and `Tasks` or `Implementation steps` means what it says, however short the list is. */
function withoutNotes(readings: Reading[]): Reading[] {
  const isWork = ({ claim, part }: Reading) =>
    strongest([claim, "numberedWork"]) === claim && lastWord(part) !== "details";
  const [longest] = readings.filter(isWork).sort((a, b) => lengthOf(b) - lengthOf(a));
  return readings.filter((reading) => {
    if (!longest || !dwarfs(longest, reading) || areHalves(reading, longest)) return true;
    const { heading, blocks } = reading.part;
    return blocks.some(({ box }) => box) || /^\W*(?:implementation|tasks|steps)\b/i.test(heading?.words ?? "");
  });
}

/** A plan may go through its phases twice, as in a timeline. Those under a heading of work count, else the longest. */
function withOnePhasing(readings: Reading[]): Reading[] {
  const phasings = readings.filter(
    ({ tasks, claim }) => claim === "phased" && tasks.every((task) => isPhase(task) || task.isInPhase),
  );
  const rank = (reading: Reading) => Number(reading.tasks[0]?.zone === "work" || reading.tasks[0]?.zone === "tasks");
  const [main] = phasings.toSorted((a, b) => rank(b) - rank(a) || lengthOf(b) - lengthOf(a));
  return readings.filter((reading) => reading === main || !phasings.includes(reading));
}

/** The bullets of a plan that has no sections, and little else. */
function onlyBullets(outline: Outline): Block[] {
  const { blocks, parsed } = outline;
  const bullets = outermost(blocks, STYLES.bullet);
  const isOneList = bullets.length > 1 && bullets.every(({ series }) => series === bullets[0]?.series);
  const length = bullets.reduce((sum, { line, last }) => sum + last - line + 1, 0);
  const isMost = length * 2 > parsed.prose.filter((line) => line.trim()).length;
  return isOneList && isMost && isAPlan(outline) && !blocks.some(isHeading) ? bullets : [];
}

/** Whether `other` is more of the list `best`. Numbered work may go on in the very next section, whatever its heading. */
function isOneListWith(other: Reading, best: Reading): boolean {
  const isNext = other.part.heading?.line === (best.part.heading?.last ?? 0) + 1;
  const goesOn = isNext && best.claim === "headedWork" && other.claim === "aboutFiles";
  return (other.claim === best.claim && other.style === best.style) || areHalves(other, best) || goesOn;
}

/** Whether `other` is as likely to be the tasks as `best`. Boxes under any heading may be a checklist for a longer list. */
function isRival(other: Reading, best: Reading): boolean {
  return other.claim === best.claim || (best.claim === "boxed" && other.style === "step" && dwarfs(other, best));
}

/** The last word of a part's heading: `changes` for `Server changes (Go)`. In Chinese, the last two characters. */
function lastWord({ heading }: Part): string | undefined {
  return heading?.words
    .toLowerCase()
    .replace(/[(（].*/, "")
    .match(/\p{sc=Han}{2}(?!\p{sc=Han})|[^\P{L}\p{sc=Han}]+/gu)
    ?.at(-1);
}

/** Whether two lists are one, as those under `Server changes` and `Client changes` are. */
function areHalves(...readings: [Reading, Reading]): boolean {
  const [one, other] = readings.map(({ part }) => lastWord(part));
  return one === other && readings.every(({ tasks }) => tasks[0]?.zone === "work");
}

/** Whether a list's claim is enough, given the `others`: the sections that are neither remarks nor part of the list. */
function isSure({ claim, style, tasks, part }: Reading, others: Part[], sections: number, outline: Outline): boolean {
  // No heading says that it is the work, but nothing else could be.
  if (claim === "none") return others.length === 0 && sections === 1 && tasks.length > 1 && !isPlain(style);
  // The approach does not stand in for a `Tasks` section that was left empty.
  if (claim === "approach") return !others.some((other) => lastWord(other) === "tasks");
  // The headings under `Implementation details` are topics. `### Changes` under `## Version 2` is a part of the work.
  if (claim === "plainWork") return others.length <= 2 && lastWord(part) !== "details";
  // Another section with a heading for each file is work too, which this list would leave out.
  if (claim === "aboutFiles" || (claim === "files" && style === "number")) {
    return !others.some(({ blocks }) => nameFiles(outermost(blocks, STYLES.heading), outline));
  }
  return claim !== "numberedWork" || others.length <= 2 || part.blocks[0]?.zone === "work";
}
