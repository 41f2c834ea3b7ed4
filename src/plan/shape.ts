// Tells a whole plan from the other documents that a model may send in its place. Outlines are the user's to change,
// so no section name is required.
import { fencedLines } from "../transcript/fence.ts";

interface Heading {
  depth: number;
  /** Lower case, without emphasis or numbering. */
  text: string;
}

const TASK = /^[\s#]*(?:(?:[-*+]|\d+[.)])\s+)?(?:\[[ xX]\]\s+)?[*_`]*T\d+\b/;
const OPEN_BOX = /^\s*(?:[-*+]|\d+[.)])\s+\[ \]/;
const USUAL_SECTION = /^(?:goals?|approach|tasks|risks|out of scope)$/;
const ABOUT_THE_PLAN = new RegExp(
  `^(?:${[
    "(?:summary of |key |plan |proposed )?(?:the )?(?:changes|revisions?|updates|edits)(?: made| summary| applied)?$",
    "(?:summary of )?(?:changes|revisions|updates) (?:made )?(?:to|in|from|since) (?:the |this )?(?:plan|draft|revision|review|last|previous)",
    "(?:change ?log|(?:plan )?review(?: summary| notes)?|findings(?: addressed)?|plan (?:updated|revised)|apolog(?:y|ies))$",
    "what (?:I |has |was )?(?:changed|need|can|did)",
    "(?:responses?|answers?) to |responses$|f\\d+\\b",
    "(?:a few |some |clarifying )?questions?(?: for you| first| before .*)?$",
    "(?:clarification|more information) (?:needed|required)|before I ",
    "(?:why )?I(?: can(?:no|')t| am unable|'m unable| need| apologi|'m sorry| won't)|sorry|unable to|cannot ",
  ].join("|")})`,
  "i",
);

const SAME =
  "(?:unchanged|no changes?|not changed|(?:same )?as (?:before|above|previously|in the (?:previous|last|earlier) \\w+)|the same|omitted(?: for brevity)?)";
const VERB = "(?:(?:is|are|remains?|stays?|continues?) )?";
const ONLY_SAME = new RegExp(`^${VERB}${SAME}(?: from (?:before|(?:the )?(?:previous|last|earlier) \\w+))?$`);
const REST_IS_SAME = new RegExp(
  `^(?:(?:the |all )?(?:rest(?: of (?:the )?(?:plan|document|tasks|sections?))?|(?:remaining|other|previous|existing) (?:sections|tasks|risks|content))|(?:tasks? )?t\\d+(?: (?:to |through |and )?t?\\d+)*) ${VERB}${SAME}(?: from .*)?$`,
);

export function headingAt(lines: string[], at: number): Heading | undefined {
  const line = lines[at] ?? "";
  const marks = /^ {0,3}(#{1,6})[ \t]/.exec(line)?.[1];
  const underline = /^(?:={3,}|-{3,})\s*$/.exec(lines[at + 1] ?? "")?.[0];
  const underlined = underline && /^[\p{L}\d]/u.test(line) && !lines[at - 1]?.trim() && !/[.:!]\s*$/.test(line);
  if (!marks && !underlined) return undefined;
  const text = line
    .slice(0, 200)
    .replaceAll("’", "'")
    .replace(/[#*_`:]/g, "")
    .replace(/^[^\p{L}]+/u, "");
  return { depth: marks?.length ?? (underline?.[0] === "=" ? 1 : 2), text: text.trim().toLowerCase() };
}

/** Whether a heading belongs to talk about a plan: a list of changes, a review, a question, a refusal. */
function isAboutThePlan(heading: string): boolean {
  return ABOUT_THE_PLAN.test(heading);
}

function outlineOf(lines: string[]) {
  const fenced = fencedLines(lines);
  const prose = lines.map((line, at) => (fenced[at] ? "" : line));
  const headings = prose.flatMap((_, at) => headingAt(prose, at) ?? []);
  const [first, ...others] = headings;
  const titled = first !== undefined && (first.depth === 1 || others.every(({ depth }) => depth > first.depth));
  const title = titled && !USUAL_SECTION.test(first.text) ? first.text : undefined;
  const below = title === undefined ? headings : others;
  const top = below.reduce((least, { depth }) => Math.min(least, depth), 6);
  return {
    title,
    sections: below.filter(({ depth }) => depth <= Math.max(top, 2)).map(({ text }) => text),
    hasTasks: prose.some((line) => TASK.test(line) || OPEN_BOX.test(line)),
    verifies: prose.some((line) => /^[\s*+-]*verify[*]*:/i.test(line)),
    hasSecondTitle: others.some(({ depth }) => depth === 1),
    hasWords: prose.some((line, at) => line.trim() !== "" && !headingAt(prose, at)),
  };
}

export function isPlan(lines: string[], previous: string[]): boolean {
  const { title, sections, hasTasks, verifies, hasSecondTitle, hasWords } = outlineOf(lines);
  const earlier = outlineOf(previous);
  const known = new Set(earlier.sections);
  const familiar = sections.filter((name) => USUAL_SECTION.test(name) || known.has(name)).length;
  const talk = sections.filter((name) => isAboutThePlan(name) && !known.has(name)).length;

  // A real plan may be called `Responses to webhooks`.
  const complete = hasTasks && verifies && sections.length >= 3 && talk === 0 && !hasSecondTitle;
  if (title !== undefined && title !== earlier.title && isAboutThePlan(title) && !complete) return false;
  if (talk > 0 && talk * 2 >= sections.length && familiar < 2) return false;
  if (sections.length * 2 < earlier.sections.length) return false;
  if (earlier.hasTasks && !hasTasks && familiar * 2 <= earlier.sections.length) return false;
  if (title !== undefined) return hasTasks || (sections.length >= 2 && hasWords);
  if (earlier.title !== undefined && sections.length < earlier.sections.length) return false;
  return hasTasks ? sections.length >= 2 : familiar >= 3;
}

/** Whether the document points at an earlier text instead of repeating it. */
export function isElided(lines: string[], previous: string[]): boolean {
  const fenced = fencedLines(lines);
  const earlier = new Set(previous.map((line) => line.trim()));
  const known = new Set(outlineOf(previous).sections);
  const written = lines.filter((line, at) => !fenced[at] && line.trim() !== "");
  return written.some((line, at) => {
    if (line.length > 200 || earlier.has(line.trim())) return false;
    const words = line
      .toLowerCase()
      .replace(/\[x\]|^\s*\d+[.)]/g, "")
      .replace(/[^\p{L}\d]+/gu, " ")
      .trim();
    if (REST_IS_SAME.test(words)) return true;
    const next = written[at + 1] ?? "#";
    if (/[([](?:unchanged|(?:same )?as before|no changes?)[)\]][*_.\s]*$/i.test(line)) {
      if (headingAt(written, at)) return next.startsWith("#");
      if (TASK.test(line)) return !/verif/i.test(line) && (TASK.test(next) || next.startsWith("#"));
    }
    // Under a heading of the writer's own, such as `Schema`, a plain `Unchanged.` is a statement about the system.
    const section = headingAt(written, at - 1)?.text ?? "";
    const standsIn = USUAL_SECTION.test(section) || known.has(section);
    if (words === "") return standsIn && /\.\.\.|…/.test(line) && previous.length > 1;
    return ONLY_SAME.test(words) && (standsIn || /[([<…]|\.\.\./.test(line));
  });
}
