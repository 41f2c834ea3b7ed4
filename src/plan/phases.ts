// The order of spec-kit's phases, which it states as `**Foundational (Phase 2)**: Depends on Setup completion`.
import type { Section } from "./sections.ts";

interface Phase {
  number: number;
  /** The first word of its title, such as `setup`, or `us2` for the second user story. */
  name: string;
  tasks: string[];
}

/** More than any plan has. Each line of the dependencies is searched for each phase. */
const MAX_PHASES = 40;
const NUMBERED = /\bphases? (\d+)(?: ?[-–] ?(\d+)|(\+))?/g;
const STATEMENT = /^([^:]+):\s*(?:all )?(?:depends? on|needs?|requires?|can (?:start|begin) after) (.*)/;
/** What follows is a remark, which may name other phases. */
const CLAUSE_END = /[;—–](?!\d)| - |\. |\b(?:but|because|not?|blocks?|parallel)\b/;

function plain(text: string): string {
  return text
    .toLowerCase()
    .replace(/[*_`]/g, "")
    .replace(/\buser story /g, "us");
}

export function phasesOf(sections: Section[], tasks: { id: string; line: number }[]): Phase[] {
  const titled = sections.flatMap((section) => {
    const [, number, name] = /^phase (\d+)[\s:.—–-]+([\p{L}\d]+)/u.exec(plain(section.heading)) ?? [];
    return name ? [{ ...section, number: Number(number), name }] : [];
  });
  return titled.slice(0, MAX_PHASES).map(({ number, name, first, last }) => {
    return { number, name, tasks: tasks.filter(({ line }) => first <= line && line <= last).map(({ id }) => id) };
  });
}

/** The phases that a text names by number or, with no number, by name. */
function namedIn(text: string, phases: Phase[]): Phase[] {
  const isStory = ({ name }: Phase) => /^us\d/.test(name);
  const ranges = [...text.matchAll(NUMBERED)];
  const words = new Set(text.match(/[\p{L}\d]+/gu));
  return phases.filter((phase) => {
    const { number, name } = phase;
    if (ranges.length === 0) return words.has(name) || (words.has("stories") && isStory(phase));
    // `Phase 3+` means the stories, and not the polish that comes after them.
    return ranges.some(
      ([, from, to = from, open]) => number >= Number(from) && (number <= Number(to) || (open && isStory(phase))),
    );
  });
}

/** The tasks that a line puts first, and those that wait for them. A phase waits only for earlier ones. */
export function phaseOrdersIn(line: string, phases: Phase[]): [string[], string[]][] {
  const [, subject = "", rest = ""] = STATEMENT.exec(plain(line)) ?? [];
  const [object = ""] = rest.split(CLAUSE_END, 1);
  // Where tasks are named, less than a whole phase is meant.
  if (/\bt-?\d/.test(`${subject} ${object}`)) return [];
  const needed = namedIn(object, phases);
  return namedIn(subject, phases).map(({ number, tasks }) => [
    needed.filter((phase) => phase.number < number).flatMap((phase) => phase.tasks),
    tasks,
  ]);
}
