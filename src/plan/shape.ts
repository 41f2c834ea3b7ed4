// A document's headings, and whether they make a plan. Outlines and languages are the user's to choose, so no word
// is looked for.
import { fencedLines } from "../transcript/fence.ts";

export interface Heading {
  at: number;
  depth: number;
  text: string;
  /** Lower case, without emphasis or numbering. */
  name: string;
}

const TASK = /^[\s#|]*(?:(?:[-*+]|\d+[.)])\s+)?(?:\[ \]|(?:\[[xX]\]\s+)?[*_`]*T\d+[*_`]*(?:[.:)]|\s+[-–—|]))/;

/** The lines, with code blocks left blank. */
export function proseOf(lines: string[]): string[] {
  const fenced = fencedLines(lines);
  return lines.map((line, at) => (fenced[at] ? "" : line));
}

export function headingsOf(lines: string[]): Heading[] {
  return proseOf(lines).flatMap((line, at, prose) => {
    const marks = /^ {0,3}(#{1,6})[ \t]/.exec(line)?.[1];
    const underline = /^(?:={3,}|-{3,})\s*$/.exec(prose[at + 1] ?? "")?.[0];
    const underlined = underline && /^[\p{L}\d]/u.test(line) && !prose[at - 1]?.trim() && !/[.:!]\s*$/.test(line);
    if (!marks && !underlined) return [];
    const text = line
      .slice(0, 200)
      .replace(/^[\s#]+|[*`]/g, "")
      .trim();
    const name = text.replace(/^[^\p{L}]+|[#_:]/gu, "").trim();
    return { at, depth: marks?.length ?? (underline?.[0] === "=" ? 1 : 2), text, name: name.toLowerCase() };
  });
}

export function shapeOf(lines: string[]) {
  const headings = headingsOf(lines);
  const [first, ...others] = headings;
  const title = first && (first.depth === 1 || others.every(({ depth }) => depth > first.depth)) ? first : undefined;
  return { title, sections: title ? others : headings, hasTasks: proseOf(lines).some((line) => TASK.test(line)) };
}

/** Whether a document sets out to be the plan. Whether a revision is all there is for `compare.ts` to say. */
export function isPlan(lines: string[], previous: string[]): boolean {
  const { title, sections, hasTasks } = shapeOf(lines);
  if (hasTasks) return title !== undefined || sections.length >= 2;
  if (previous.length > 0) {
    const earlier = shapeOf(previous);
    const known = sections.filter(({ name }) => earlier.sections.some((section) => section.name === name));
    const isSame = title !== undefined && title.name === earlier.title?.name;
    if (isSame || known.length >= 2 || earlier.hasTasks) return known.length >= 2 || (isSame && sections.length > 0);
  }
  // With no tasks, it takes sections that state something: a list of questions has headings too.
  const stating = sections.filter(({ at }, index) => {
    const body = lines.slice(at + 1, sections[index + 1]?.at).join("\n");
    return /[\p{L}\d]/u.test(body) && !/[?？؟][*_\s]*$/.test(body.slice(-20));
  });
  return stating.length >= (title?.depth === 1 ? 2 : 3) && stating.length * 2 > sections.length;
}
