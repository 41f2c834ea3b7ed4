// Finds the plan in a message. It works on lines, not on a Markdown tree: a wrapper with code blocks inside is not valid
// Markdown, and the plan has to come out exactly as it was written.
import { closes, type Fence, fencedLines, fenceOf, mayWrap } from "../transcript/fence.ts";
import { headingsOf, isPlan, proseOf, shapeOf } from "./shape.ts";

/** The plan is the lines from `start` up to `end`. `packing` are the lines of the tag, fence or rules around it. */
interface Stretch {
  start: number;
  end: number;
  packing: number[];
}

/** How many wrappers are tried. */
const TRIES = 8;
const TAG = /^<(?:\w+_)?plan>\s*$/i;
const RULE = /^ {0,3}(?:-{3,}|\*{3,}|_{3,})\s*$/;
/** A comment, a quotation, a badge or a bold label: a document may open with one, and talk does not. */
const MARKUP = /^(?:<!--|>|\[?!\[|\*\*[^*]+:\*\* \S|\*\*[^*]+\*\*: \S)/;

const isWritten = (line: string) => line.trim() !== "";

/** The plan in a message that has no footer, and the words beside it. `previous` is the plan being revised. */
export function extractPlan(message: string, previous = ""): { text: string; words: string } | undefined {
  const lines = message.split("\n");
  if (proseOf(lines).some((line) => /^@@(?: .*@@|\s*$)/.test(line))) return undefined;
  const earlier = previous === "" ? [] : previous.split("\n");
  for (const { start, end, packing } of stretches(lines, earlier)) {
    const plan = lines.slice(start, end);
    if (!isPlan(plan, earlier)) continue;
    const beside = lines.map((line, at) => (packing.includes(at) ? "" : line));
    const words = [beside.slice(0, start), beside.slice(end)].map((part) => part.join("\n").trim());
    const text = plan.slice(plan.findIndex(isWritten), plan.findLastIndex(isWritten) + 1).join("\n");
    return { text: `${text}\n`, words: words.filter(Boolean).join("\n\n") };
  }
  return undefined;
}

const within = (open: number, close: number): Stretch => ({ start: open + 1, end: close, packing: [open, close] });

/** What might be the plan, likeliest first: inside a tag, from a title, inside a fence, from the first heading. */
function* stretches(lines: string[], earlier: string[]): Generator<Stretch> {
  const inTag = tagged(lines);
  if (inTag) yield inTag;
  const title = titleAmong(lines, earlier);
  if (title !== undefined) yield unwrapped(lines, title, earlier);
  const fenced = fencedLines(lines);
  const wrappers = lines.flatMap((line, at) => {
    const fence = fenced[at - 1] ? undefined : fenceOf(line);
    const first = fence && mayWrap(fence) && lines.slice(at + 1, at + 5).find(isWritten);
    return first && (/^(?:#{1,2} |---\s*$)/.test(first) || first === earlier[0]) ? { at, fence } : [];
  });
  for (const { at, fence } of wrappers.slice(0, TRIES)) yield within(at, wrapperEnd(lines, at, fence));
  const [heading] = headingsOf(lines);
  if (heading) yield unwrapped(lines, heading.at, earlier);
}

/** The last plan in a tag, which may have a fence just inside or outside it. A tag below tasks is the plan's own text. */
function tagged(lines: string[]): Stretch | undefined {
  const first = lines.findIndex((line) => TAG.test(line));
  const close = lines.findLastIndex((line) => line.trim() === lines[first]?.trim().replace("<", "</"));
  if (first < 0 || close < first || shapeOf(lines.slice(0, first)).hasTasks) return undefined;
  const open = first + proseOf(lines.slice(first, close)).findLastIndex((line) => TAG.test(line));
  const fences = (top: number, bottom: number) =>
    fenceOf(lines[top] ?? "") && fenceOf(lines[bottom] ?? "") ? [top, bottom] : [];
  const [top = open, bottom = close] = fences(open + 1, close - 1);
  return { ...within(top, bottom), packing: [top, bottom, open, close, ...fences(open - 1, close + 1)] };
}

/** A title that comes again begins a corrected plan. Another first title may head a note on what has changed. */
function titleAmong(lines: string[], earlier: string[]): number | undefined {
  const titles = headingsOf(lines).filter(({ depth }) => depth === 1);
  const [first, second, third] = titles;
  const last = (name?: string) => titles.findLast((title) => title.name === name)?.at;
  const own = shapeOf(second && !third ? lines.slice(second.at) : []);
  const followsNote = second && own.hasTasks && own.sections.length > 3 && !shapeOf(lines.slice(0, second.at)).hasTasks;
  return last(shapeOf(earlier).title?.name) ?? (followsNote ? second.at : last(first?.name));
}

/** With nothing around it, a plan runs to the end of the message, unless a rule or a remark closes it. */
function unwrapped(lines: string[], heading: number, earlier: string[]): Stretch {
  const start = startAbove(lines, heading, earlier);
  const above = lines.slice(0, start).findLastIndex(isWritten);
  const rules = proseOf(lines).flatMap((line, at) => (at > heading && RULE.test(line) ? at : []));
  const rule = rules.at(-1) ?? lines.length;
  const below = new Set(lines.slice(rule + 1).filter(isWritten));
  // A rule ends the plan if another began it, or if it is the first that this plan has ever had.
  const isFramed = RULE.test(lines[above] ?? "");
  const isNew = earlier.length > 0 && rules.length === 1 && !earlier.some((line) => RULE.test(line));
  const isOwn = headingsOf(lines).some(({ at }) => at >= rule - 1) || earlier.some((line) => below.has(line));
  const packing = isFramed || TAG.test(lines[above] ?? "") ? [above] : [];
  if ((isFramed || isNew) && !isOwn) return { start, end: rule, packing: [...packing, rule] };
  return { start, end: remarkAt(lines, above >= 0, earlier) ?? lines.length, packing };
}

/**
 * A new last line of plain prose, below a list, is talk if it asks something, names a finding, or answers talk above
 * the plan. Any other closing paragraph may well be the plan's own.
 */
function remarkAt(lines: string[], opensWithTalk: boolean, earlier: string[]): number | undefined {
  const at = lines.findLastIndex(isWritten);
  const last = lines[at] ?? "";
  const followsList = /^\s*(?:[-*+]|\d+[.)]) /.test(lines[at - 2] ?? "") && !isWritten(lines[at - 1] ?? "");
  if (!followsList || !/^\p{L}[^`:：]{0,200}$/u.test(last) || earlier.includes(last)) return undefined;
  return /[?？؟]\s*$|\bF\d+\b/.test(last) || (opensWithTalk && !/\d/.test(last)) ? at : undefined;
}

/** Takes in what is the plan's own above its first heading: front matter, markup, and what stood there before. */
function startAbove(lines: string[], heading: number, earlier: string[]): number {
  const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
  const title = titleAmong(earlier, []) ?? headingsOf(earlier)[0]?.at ?? 0;
  const known = new Set(wordsOf(earlier.slice(0, title).join(" ")));
  const isKnown = (line: string) =>
    wordsOf(line).filter((word) => known.has(word)).length * 3 > wordsOf(line).length * 2;
  const kept = lines.slice(0, heading).findIndex(isKnown);
  let start = kept < 0 ? heading : kept;
  for (let at = start - 1; at >= 0; at--) {
    const line = lines[at] ?? "";
    if (!isWritten(line)) continue;
    if (line.trim() === "---") {
      const top = lines.slice(0, at).findLastIndex((each) => !/^(?:[\w-]+:(?:\s|$)|\s+\S|- )/.test(each));
      if (top < at - 1 && lines[top]?.trim() === "---") return top;
    }
    if (line.trimEnd().endsWith("-->")) while (at >= 0 && !lines[at]?.includes("<!--")) at--;
    if (at < 0 || !(MARKUP.test(lines[at] ?? "") || line === earlier[0])) break;
    start = at;
  }
  return start;
}

/** The line of the fence that closes a wrapper, whose inner code blocks may use the very same fence. */
function wrapperEnd(lines: string[], opening: number, wrapper: Fence): number {
  const fences = lines.flatMap((line, at) => {
    const fence = at > opening ? fenceOf(line) : undefined;
    return fence ? [{ ...fence, at }] : [];
  });
  const lastHeading = lines.findLastIndex((line) => /^#{1,6} /.test(line));
  let inner: Fence | undefined;
  for (const [index, fence] of fences.entries()) {
    if (inner) {
      if (closes(fence, inner)) inner = undefined;
      continue;
    }
    const holdsCode = lines[fence.at + 1]?.trim() !== "" || fence.at < lastHeading;
    if (closes(fence, wrapper) && !(holdsCode && closes(fences[index + 1], fence))) return fence.at;
    inner = fence;
  }
  return lines.length;
}
