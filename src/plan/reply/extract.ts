// Finds the plan in a message. The lead is asked to put it between `<plan>` and `</plan>`, and a plain or fenced Markdown
// document is taken too. This works on lines, since the plan has to come out exactly as it was written.
import { closes, fencedLines, fenceOf, mayWrap } from "../../transcript/fence.ts";
import { headingsOf, isPlan, proseOf, shapeOf } from "../shape.ts";

export interface FoundPlan {
  text: string;
  /** What the message says beside it. */
  words: string;
  isTagged: boolean;
}

/** The plan is the lines from `start` up to `end`. `packing` are the lines of the tag or fence around it. */
interface Stretch {
  start: number;
  end: number;
  packing: number[];
}

const TAG = /^<(?:\w+_)?plan>\s*$/i;
/** What a document may have above its title, and talk does not: front matter, a comment, a quotation, a badge, a label. */
const PREAMBLE = /^(?:---\n[\w-]+:|<!--|>|\[?!\[|\*\*[^*\n]+(?::\*\*|\*\*:) \S)/;

/** `message` has no footer. `previous` is the plan being revised. */
export function extractPlan(message: string, previous = ""): FoundPlan | undefined {
  const lines = message.split("\n");
  // A diff has the plan's headings, and is no plan.
  if (proseOf(lines).some((line) => /^@@(?: .*@@|\s*$)/.test(line))) return undefined;
  const earlier = previous === "" ? [] : previous.split("\n");
  const inTag = tagged(lines);
  const found = [inTag, fenced(lines), plain(lines, earlier)].find(
    (stretch) => stretch && isPlan(lines.slice(stretch.start, stretch.end), earlier),
  );
  if (!found) return undefined;
  const { start, end, packing } = found;
  const beside = lines.map((line, at) => (packing.includes(at) ? "" : line));
  const words = [beside.slice(0, start), beside.slice(end)].map((part) => part.join("\n").trim());
  const text = lines.slice(start, end).join("\n");
  return {
    text: `${text.replace(/^\s*\n/, "").trimEnd()}\n`,
    words: words.filter(Boolean).join("\n\n"),
    isTagged: found === inTag,
  };
}

/** The last plan in a tag, which may have a fence just inside or outside it. A tag below tasks is the plan's own text. */
function tagged(lines: string[]): Stretch | undefined {
  const first = lines.findIndex((line) => TAG.test(line));
  if (first < 0 || shapeOf(lines.slice(0, first)).hasTasks) return undefined;
  const closer = lines.findLastIndex((line) => line.trim() === lines[first]?.trim().replace("<", "</"));
  const close = closer < first ? lines.length : closer;
  const open = first + proseOf(lines.slice(first, close)).findLastIndex((line) => TAG.test(line));
  const fences = (top: number, bottom: number) =>
    fenceOf(lines[top] ?? "") && fenceOf(lines[bottom] ?? "") ? [top, bottom] : [];
  const [top = open, bottom = close] = fences(open + 1, close - 1);
  return { start: top + 1, end: bottom, packing: [top, bottom, open, close, ...fences(open - 1, close + 1)] };
}

/** A plan in a fence, above any heading of the message's own. The plan's code blocks may use the very same fence. */
function fenced(lines: string[]): Stretch | undefined {
  const inCode = fencedLines(lines);
  const fences = lines.flatMap((line, at) => (fenceOf(line) ? [at] : []));
  const open = fences.find((at) => !inCode[at - 1] && lines[at + 1]?.trim());
  const wrapper = open === undefined ? undefined : fenceOf(lines[open] ?? "");
  if (open === undefined || !wrapper || !mayWrap(wrapper) || headingsOf(lines.slice(0, open))[0]) return undefined;
  // Inner fences come in pairs, so the wrapper ends at an odd one. That is the first below the plan's last heading which
  // has no code right under it.
  const lastHeading = lines.findLastIndex((line) => /^#{2,6} /.test(line));
  const inner = fences.filter((at) => at > open);
  const isEnd = (at: number, index: number) =>
    index % 2 === 0 && closes(fenceOf(lines[at] ?? ""), wrapper) && (wrapper.mark.length > 3 || isBelowPlan(at, index));
  const isBelowPlan = (at: number, index: number) =>
    index === inner.length - 1 || (at > lastHeading && !lines[at + 1]?.trim());
  const end = inner.find(isEnd) ?? lines.length;
  return { start: open + 1, end, packing: [open, end] };
}

/**
 * With nothing around it, a plan runs from its title to the end of the message: a stray remark in the plan costs less
 * than a lost line. Above the title it has only a `PREAMBLE`, or what the `earlier` version had there.
 */
function plain(lines: string[], earlier: string[]): Stretch | undefined {
  const headings = headingsOf(lines);
  // A title that comes again begins a corrected plan.
  const name = shapeOf(earlier).title?.name ?? headings[0]?.name;
  const title = headings.findLast((heading) => heading.depth === 1 && heading.name === name) ?? headings[0];
  if (!title) return undefined;
  const above = lines
    .slice(0, title.at)
    .join("\n")
    .split(/(?<=\n\n)/);
  const talk = above.slice(0, above.findLastIndex((text) => text.trim() !== "" && !PREAMBLE.test(text)) + 1);
  const preamble = talk.length === above.length ? title.at : talk.join("").split("\n").length - 1;
  const opening = earlier[0]?.split(/\s+/).slice(0, 2).join(" ");
  const kept = opening ? lines.findIndex((line) => line.startsWith(opening) && !line.startsWith("# ")) : -1;
  const start = Math.min(preamble, kept < 0 ? title.at : kept);
  return { start, end: lines.length, packing: [] };
}
