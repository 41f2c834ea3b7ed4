// Finds the plan in a reply. It works on lines, not on a Markdown tree: a wrapper with code blocks inside is not valid
// Markdown, and the plan has to come out exactly as it was written.
import { closes, type Fence, fencedLines, fenceOf, mayWrap } from "../transcript/fence.ts";
import { headingAt, isElided, isPlan } from "./shape.ts";

/** How many possible beginnings are tried. */
const TRIES = 8;
const RULE = /^ {0,3}(?:-{3,}|\*{3,}|_{3,})\s*$/;
const CHATTER = new RegExp(
  `^[*_]*(?:${[
    "(?:please )?let me know",
    "(?:would|do) you (?:like|want) (?:me|any)",
    "(?:want me|shall I|should I) ",
    "(?:I )?hope (?:this|that)",
    "(?:I'm |I am )?happy to",
    "feel free to (?:ask|suggest|tell|let|review|push back)",
    "thank(?:s| you)(?:[,.!]| for)",
    "(?:I've|I have|I) (?:now |also )?(?:updated|revised|addressed|incorporated|drafted)",
    "I (?:couldn't|could not|can't|cannot|didn't|did not|haven't|have not) (?:write|written|save|saved|create|created) (?:the|this|any|it|a file)\\b",
    "(?:this|the) (?:plan|draft|revision) is (?:now )?ready(?:[.!]| for (?:your )?review)",
    "(?:that|this)(?:'s| is) (?:the|my) (?:full |revised |updated )?(?:plan|draft)[.!]",
    "ready for (?:your )?review",
    "over to (?:you|@)",
    "@[a-z][\\w-]*[,:]? .{0,40}(?:review|your take|over to you|thoughts)",
    "writer[*_]*:[*_ ]*@",
  ].join("|")})`,
  "i",
);
/** A plan does not say "I" below its last rule. */
const ASIDE = /^[*_]*(?:I|I'(?:ve|m|d|ll)) [a-z]/;
const CHANGE_NOTE = /^[*_]*(?:(?:summary of |key )?changes(?: made)?|what changed)[*_]*:/i;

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

function withoutBlankEnds(lines: string[]): string[] {
  const written = (line: string) => line.trim() !== "";
  return lines.slice(Math.max(0, lines.findIndex(written)), lines.findLastIndex(written) + 1);
}

/**
 * Drops closing paragraphs that plainly speak to the reader. A section's only paragraph is always the plan's, and so
 * is one that the `earlier` text had, which a person may have written.
 */
function withoutChatter(lines: string[], earlier: ReadonlySet<string>): string[] {
  const fenced = fencedLines(lines);
  const lastHeading = lines.findLastIndex((_, at) => !fenced[at] && headingAt(lines, at));
  const paragraphs = lines
    .map((_, at) => at)
    .filter((at) => at > lastHeading && lines[at]?.trim())
    .filter((at, index) => index === 0 || lines[at - 1]?.trim() === "" || RULE.test(lines[at - 1] ?? ""));
  const isRule = (at = -1) => !fenced[at] && RULE.test(lines[at] ?? "");
  const says = (pattern: RegExp, at = -1) => {
    const line = lines[at] ?? "";
    return !fenced[at] && !earlier.has(line.trim()) && pattern.test(line.replaceAll("’", "'"));
  };

  let kept = paragraphs.length;
  const rule = paragraphs.findLastIndex((at) => isRule(at));
  if (rule > 0 && [CHATTER, CHANGE_NOTE, ASIDE].some((talk) => says(talk, paragraphs[rule + 1]))) kept = rule;
  const asksQuestions = /question/i.test(lines[lastHeading] ?? "");
  while (!asksQuestions && kept > 1 && says(CHATTER, paragraphs[kept - 1])) kept--;
  if (kept < paragraphs.length && isRule(paragraphs[kept - 1])) kept--;
  return lines.slice(0, paragraphs[kept]);
}

/** Moves a beginning back over the YAML front matter above it. */
function withFrontMatter(lines: string[], title: number): number {
  const end = lines.slice(0, title).findLastIndex((line) => line.trim() !== "");
  if (lines[end]?.trim() !== "---") return title;
  const start = lines.slice(0, end).findLastIndex((line) => !/^(?:[\w-]+:\s|\s+\S|- )/.test(line));
  return start < end - 1 && lines[start]?.trim() === "---" ? start : title;
}

/** Where the tag that opens just above a plan, such as `<proposed_plan>`, is closed. */
function tagEnd(lines: string[], start: number): number | undefined {
  const above = lines.slice(0, start).findLast((line) => line.trim() !== "");
  const tag = /^<([\w-]+)(?: [^<>]*)?>\s*$/.exec(above ?? "")?.[1];
  const end = tag ? lines.findLastIndex((line) => line.trim() === `</${tag}>`) : -1;
  return end > start ? end : undefined;
}

/** The stretches that might be the plan, likeliest first: from a title, inside a wrapper, from the first heading. */
function* stretches(lines: string[], earlier: ReadonlySet<string>): Generator<string[]> {
  const from = (title: number) => {
    const start = withFrontMatter(lines, title);
    return withoutChatter(lines.slice(start, tagEnd(lines, start)), earlier);
  };
  let untitled: number | undefined;
  let open: Fence | undefined;
  let headed = false;
  let tries = 0;
  for (let at = 0; at < lines.length && tries < TRIES; at++) {
    const fence = fenceOf(lines[at] ?? "");
    if (open) {
      if (closes(fence, open)) open = undefined;
    } else if (fence) {
      open = fence;
      const first = lines.slice(at + 1, at + 5).find((line) => line.trim() !== "") ?? "";
      if (!mayWrap(fence) || !/^(?:#{1,2} |---\s*$)/.test(first)) continue;
      tries++;
      yield lines.slice(at + 1, wrapperEnd(lines, at, fence));
    } else {
      const heading = headingAt(lines, at);
      if (!heading) continue;
      if (heading.depth === 1) {
        tries++;
        yield from(at);
      } else if (!headed) untitled = at;
      headed = true;
    }
  }
  if (untitled !== undefined) yield from(untitled);
}

function linesOf(text: string): string[] {
  return text.replace(/^\uFEFF/, "").split(/(?<=\n)/);
}

/**
 * The plan in a reply that has no footer, or undefined if the reply is not a whole plan.
 * `previous` is the plan being revised, which helps to tell a fragment from a revision.
 */
export function extractPlan(body: string, previous?: string): string | undefined {
  const lines = linesOf(body);
  const fenced = fencedLines(lines);
  if (lines.some((line, at) => !fenced[at] && /^(?:@@ .*@@|@@\s*$|diff --git |\+\+\+ \S)/.test(line))) return undefined;
  const earlier = linesOf(previous ?? "");
  for (const stretch of stretches(lines, new Set(earlier.map((line) => line.trim())))) {
    const plan = withoutBlankEnds(stretch);
    if (!isPlan(plan, earlier)) continue;
    if (isElided(plan, earlier)) return undefined;
    const text = plan.join("");
    return text.endsWith("\n") ? text : text + (plan[0]?.endsWith("\r\n") ? "\r\n" : "\n");
  }
  return undefined;
}
