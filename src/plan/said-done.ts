// Where a plan says in words that work is finished: `**Status:** Done` at its top, or `## Phase 1: Store (complete)`.
// A task there counts as ticked if it has no box. If it has an open one, the plan contradicts itself, and the task is
// neither done nor handed out.
import { isTick } from "../transcript/boxes.ts";
import { type Block, isHeading, type Outline } from "./blocks.ts";
import type { Chosen } from "./choose-tasks.ts";
import { FINISHED, STATE } from "./languages.ts";
import type { ParsedPlan } from "./markdown.ts";

const DONE = `(?:done|completed?|implemented|shipped|merged|finished|landed|${FINISHED})`;
const NOT_ALL = String.raw`\b(?:except|but|partial\w*|remain\w*|pending)\b`;
/** `Status: Done`, `Plan status: complete (2 May)` or `done for v1`, but not `Status: Done except for the docs` or `Complete: 60%`. */
const STATUS = new RegExp(
  String.raw`^[\s#>|*_-]*(?:(?:plan|program|project|overall|implementation) )?(?:status|state|${STATE})(?:[(（]\w+[)）])?[*_\s]*[:：|][^\p{L}\d[]*(?:(?:all|fully) (?:\w+ )?)?${DONE}[*_\x60\s✅]*(?:$|[.(|（。]|[—–-] |(?:on |in |(?:for|in) v)?[\d#])(?!.*${NOT_ALL})`,
  "iu",
);
/** A date after that word: `2026-02-03`, `- Feb 2026`, `on 3 May`. */
const WHEN = String.raw`[ ,:(—–-]+(?:on |in )?(?:\d\d? )?(?:(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*\.?)?[\d ,/.-]{0,12}`;
/** A heading or item that ends in `(done)`, `— DONE`, `[COMPLETE ✅]` or `✅`, or that is struck through. */
const MARKED = new RegExp(
  String.raw`(?:[([—–|（【]|- |✅)[\s*_✅]*${DONE}(?:${WHEN}| \((?:PR )?#\d+)?[\s*_✅)\]|）】]*$|^[\s#*\d.-]*~~.+~~`,
  "iu",
);
/** A section that lists what is finished: `## Completed tasks`. */
const DONE_SECTION = new RegExp(
  String.raw`^\P{L}*(?:already |recently )?${DONE}(?: tasks| work| steps| phases| features|的.+)?(?: \(.*\))?\P{L}*$`,
  "iu",
);
/** A report that was added once the plan was built: `## Result`, then `Shipped:` or `Done.`, and no word of anything left. */
const REPORT = new RegExp(
  String.raw`^#+ (?:results?|outcome)\s+[*_✅ ]*${DONE}[*_:.]*(?:\n|$)(?![^]*(?:${NOT_ALL}|\b(?:not|left|open|todo|deferred)\b))`,
  "iu",
);

/** For each line, by its number, the line that says that the work there is finished. */
export function linesSaidDone({ parsed, blocks }: Outline, { tasks, echoes }: Chosen): (number | undefined)[] {
  const { lines, prose } = parsed;
  const headings = blocks.filter(isHeading);
  const said = new Array<number | undefined>(lines.length + 1).fill(statusOfPlan(parsed, headings, tasks));
  const fill = ({ line, last }: Block, at: number | undefined) => at && said.fill(at, line, last + 1);
  const isTask = new Set(tasks);
  // A heading's `Status:` is above its first subheading.
  const ownEnds = new Map(headings.map((heading, at) => [heading, (headings[at + 1]?.line ?? heading.last + 1) - 1]));
  for (const block of blocks.filter((each) => isTask.has(each) || each.kind === "heading")) {
    const { naming, line, last } = block;
    if (isMarkedDone(block, prose[line - 1] ?? "", isTask.has(block))) fill(block, line);
    else if (naming || isTask.has(block)) fill(block, statusIn(prose, line + 1, ownEnds.get(block) ?? last));
  }
  for (const task of tasks) if (task.status === "done") fill(task, task.line);
  for (const [box, target] of echoes) if (isTick(box.box ?? "")) fill(target, box.line);
  return said;
}

/** The line of a `Status: Done` from `first` to `last`. Under a `## Status`, the value is on the next line that has one. */
function statusIn(lines: string[], first: number, last: number): number | undefined {
  const some = lines.slice(first - 1, last);
  const valueAfter = (at: number) => some.slice(at + 1, at + 3).find((line) => line.trim());
  const at = some.findIndex((line, at) =>
    STATUS.test(/^#+ status\s*$/i.test(line) ? `Status: ${valueAfter(at)}` : line),
  );
  return at < 0 ? undefined : first + at;
}

/** The plan's own status is above its first section, even in the title or front matter, before the tasks, or in a closing report. */
function statusOfPlan({ lines, prose }: ParsedPlan, headings: Block[], tasks: Block[]): number | undefined {
  const starts = [headings[0], tasks.find(({ kind }) => kind !== "data")].map((block) => block?.line ?? lines.length);
  // An indented `status` is that of one of Cursor's todos.
  const atMargin = lines.map((line) => (/^\s/.test(line) ? "" : line));
  const section = headings.find(({ words, line }) => /^status\b/i.test(words) && line < (tasks[0]?.line ?? 0));
  const top = Math.min(...starts) - 1;
  const title = prose.slice(0, top).findIndex((line) => line.startsWith("# ") && MARKED.test(line));
  if (title >= 0) return title + 1;
  const last = headings.at(-1);
  if (last && REPORT.test(prose.slice(last.line - 1).join("\n"))) return last.line;
  return statusIn(atMargin, 1, top) ?? (section && statusIn(prose, section.line, section.last));
}

/** Whether `text`, the first line of a task or a heading, says that it is finished. */
function isMarkedDone({ kind, naming, words, box }: Block, text: string, isTask: boolean): boolean {
  if (kind === "row") return text.split("|").some((cell) => MARKED.test(`|${cell}`));
  // In capitals, the word needs no sign before it: `## Phase 1 DONE`.
  if (MARKED.test(text.replace(/ (?=DONE|COMPLETE)/, " ("))) return true;
  if (kind !== "heading") return false;
  // On a heading that is no part of the work, such as `## ✅ Goals`, a tick is a decoration.
  const isTicked = text.includes("✅") || (!isTask && isTick(box ?? ""));
  return (isTicked && (isTask || naming !== undefined)) || DONE_SECTION.test(words);
}
