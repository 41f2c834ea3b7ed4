// The outline of a seat's message, and whether it is that of a plan. A message is talk with a plan somewhere in it, which
// need not be valid Markdown, so this goes line by line. Users choose their own outline and language, so it looks for
// no particular word.
import { fencedLines } from "../transcript/fence.ts";
import { type Heading, readHeading } from "./headings.ts";

/** `at` is the index of its line, from 0. */
type PlacedHeading = Heading & { at: number };

interface Shape {
  /** The first heading, if it is a `#` or has every other heading under it. */
  title?: PlacedHeading;
  /** The other headings, of any depth. */
  sections: PlacedHeading[];
  hasTasks: boolean;
}

/** A line that opens with an empty box or a task's id: `- [ ] Add a store`, `### T1. Add a store`, `| T1 | …`. */
const TASK = /^[\s#|]*(?:(?:[-*+]|\d+[.)])\s+)?(?:\[ \]|(?:\[[xX]\]\s+)?[*_`]*T\d+[*_`]*(?:[.:)]|\s+[-–—|]))/;

/** The lines, with those of code blocks left blank. */
export function proseOf(lines: string[]): string[] {
  const fenced = fencedLines(lines);
  return lines.map((line, at) => (fenced[at] ? "" : line));
}

export function headingsOf(lines: string[]): PlacedHeading[] {
  return proseOf(lines).flatMap((line, at, prose) => {
    const below = prose[at + 1] ?? "";
    // Markdown would take any line over `---` for a heading. In `Here is the plan:` over `---`, a model means a rule.
    const looksLikeTitle = /^[\p{L}\d]/u.test(line) && !prose[at - 1]?.trim() && !/[.:!]\s*$/.test(line);
    const isHeading = /^ {0,3}#{1,6}[ \t]/.test(line) || (looksLikeTitle && /^(?:={3,}|-{3,})\s*$/.test(below));
    return isHeading ? { ...readHeading(line.slice(0, 200), below), at } : [];
  });
}

export function shapeOf(lines: string[]): Shape {
  const headings = headingsOf(lines);
  const [first, ...others] = headings;
  const title = first && (first.depth === 1 || others.every(({ depth }) => depth > first.depth)) ? first : undefined;
  return { title, sections: title ? others : headings, hasTasks: proseOf(lines).some((line) => TASK.test(line)) };
}

/** How many sections of `later` have a name that `earlier` has too. */
export function countSharedSections(later: Shape, earlier: Shape): number {
  const names = new Set(earlier.sections.map(({ name }) => name));
  return later.sections.filter(({ name }) => names.has(name)).length;
}

/**
 * Whether `lines` set out to be the plan, rather than talk about it. `previous` is the plan being revised, or empty.
 * Whether a revision has left something out is for `comparePlans` to say.
 */
export function isPlan(lines: string[], previous: string[]): boolean {
  const shape = shapeOf(lines);
  const { title, sections, hasTasks } = shape;
  if (hasTasks) return title !== undefined || sections.length >= 2;
  // With no tasks, a revision is known by the headings that it shares with the plan before it.
  if (previous.length > 0) {
    const earlier = shapeOf(previous);
    const hasSameTitle = title !== undefined && title.name === earlier.title?.name;
    if (countSharedSections(shape, earlier) >= 2) return true;
    if (hasSameTitle) return sections.length > 0;
    if (earlier.hasTasks) return false;
  }
  // A list of questions for the user has headings too, so most sections must state something and not end in a `?`.
  const stating = sections.filter(({ at }, index) => {
    const body = lines.slice(at + 1, sections[index + 1]?.at).join("\n");
    return /[\p{L}\d]/u.test(body) && !/[?？؟][*_\s]*$/.test(body.slice(-20));
  });
  return stating.length >= (title?.depth === 1 ? 2 : 3) && stating.length * 2 > sections.length;
}
