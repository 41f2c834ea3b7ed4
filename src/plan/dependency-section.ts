// Reads a section such as `## Dependencies`, in which spec-kit and Kiro state the order of their tasks and phases.
import * as v from "valibot";
import { attempt } from "../base/errors.ts";
import type { Order, ReferenceReader } from "./dependencies.ts";
import type { Section } from "./headings.ts";
import { linesBetween, type ParsedPlan, tableCells } from "./markdown.ts";

const SECTION_NAME = /^(?:task |phase )?(?:dependenc|execution order)/;

/** The sections about dependencies, without those that are inside another. */
function dependencySections(sections: Section[]): Section[] {
  let readUpTo = 0;
  return sections.filter(({ name, last }) => {
    if (!SECTION_NAME.test(name) || last <= readUpTo) return false;
    readUpTo = last;
    return true;
  });
}

/** The orders between tasks that those sections state: in tables, in sentences, or as Kiro's waves. */
export function readTaskOrders(parsed: ParsedPlan, sections: Section[], references: ReferenceReader): Order[] {
  const tableEnds = new Map(parsed.tables.map(({ header, last }) => [header, last]));
  return dependencySections(sections).flatMap(({ first, last }) => {
    const lines = parsed.prose.slice(first - 1, last);
    const tables = lines.flatMap((_, at) => {
      const end = tableEnds.get(first + at);
      return end === undefined ? [] : tableOrders(parsed.prose.slice(first + at - 1, end), first + at, references);
    });
    const sentences = lines.flatMap((text, at) => sentenceOrders(text, first + at, references));
    return [...tables, ...sentences, ...waveOrders(linesBetween(parsed.lines, first, last), first - 1, references)];
  });
}

/** A table that names a task in its first column, and has a later column such as `Depends on`. */
function tableOrders([header, _divider, ...rows]: string[], line: number, references: ReferenceReader): Order[] {
  const column = tableCells(header).findIndex((cell) => /depend|blocked by|requires/i.test(cell));
  if (column < 1) return [];
  return rows.map(tableCells).map((cells, at) => ({
    first: references(cells[column] ?? ""),
    later: references(cells[0] ?? ""),
    line: line + 2 + at,
  }));
}

/** What stands between two lists of tasks. The left one comes first if a group matches, and else the right one does. */
const LINK = /\b(?:(blocks?|before)|depends? on|requires?|needs?|after|blocked by)\b|(→|-{1,2}>)/gi;
/** A clause with one of these says that there is no order, as in `T4 does not block T5`. */
const NEGATION = /\b(?:not?|never|none|parallel|independent(?:ly)?)\b|n't/i;

/** Reads lines such as `T3 blocks T4, T5`, `Tests (T4-T7) before models (T8)` and `T1 → T2 → T3`. */
function sentenceOrders(text: string, line: number, references: ReferenceReader): Order[] {
  return text.split(/;|\. |, (?=T\d+ (?:blocks|needs|depends|requires))/).flatMap((clause) => {
    const links = [...clause.matchAll(LINK)];
    // Only arrows make a chain. `T3 needs T1 before T2` could mean several things.
    if (NEGATION.test(clause) || (links.length > 1 && !links.every((link) => link[2]))) return [];
    const tasksLeftOfLink = (at: number) => {
      const previous = links[at - 1];
      const words = clause.slice(previous ? previous.index + previous[0].length : 0, links[at]?.index);
      return references(words.replace(/[()]/g, " "));
    };
    return links.map(([, forward, arrow], at): Order => {
      const [left, right] = [tasksLeftOfLink(at), tasksLeftOfLink(at + 1)];
      return (forward ?? arrow) ? { first: left, later: right, line } : { first: right, later: left, line };
    });
  });
}

const WAVES = v.object({ waves: v.array(v.object({ tasks: v.array(v.union([v.string(), v.number()])) })) });

/** Kiro writes `{"waves": [{"tasks": ["1.1", "1.2"]}, {"tasks": ["2.1"]}]}`. Each wave waits for the one before. */
function waveOrders(text: string, line: number, references: ReferenceReader): Order[] {
  const start = text.indexOf("{", text.indexOf("```json"));
  const json: unknown = attempt(() => JSON.parse(text.slice(start, text.lastIndexOf("}") + 1)));
  if (!v.is(WAVES, json)) return [];
  const waves = json.waves.map(({ tasks }) => references(tasks.join(", ")));
  return waves.slice(1).map((wave, at) => ({ first: waves[at] ?? [], later: wave, line }));
}

/** A section of spec-kit's, such as `## Phase 4: User Story 2 - Read`. */
interface Phase {
  number: number;
  /** The first word of its title, such as `setup`, or `us2` for the second user story. */
  name: string;
  /** The ids of the tasks under its heading. */
  tasks: string[];
}

/** Each line is searched for each phase, and may order every task. Both limits are far above what real plans have. */
const MAX_PHASES = 40;
const MAX_PHASE_LINES = 60;
/** `phase 2`, `phases 3-5` or `phase 3+`. */
const PHASE_RANGE = /\bphases? (\d+)(?: ?[-–] ?(\d+)|(\+))?/g;
/** `<who waits>: depends on <what for>`. */
const PHASE_STATEMENT = /^([^:]+):\s*(?:all )?(?:depends? on|needs?|requires?|can (?:start|begin) after) (.*)/;
/** Where the list of what is waited for ends. A remark may follow and name other phases: `needs US2, but not US1`. */
const CLAUSE_END = /[;—–](?!\d)| - |\. |\b(?:but|because|not?|blocks?|parallel)\b/;

/** The orders between whole phases, which spec-kit states as `**Foundational (Phase 2)**: Depends on Setup`. */
export function readPhaseOrders(
  { prose }: ParsedPlan,
  sections: Section[],
  tasks: { id: string; line: number }[],
): Order[] {
  const phases = readPhases(sections, tasks);
  const lines = dependencySections(sections).flatMap(({ first, last }) =>
    prose.slice(first - 1, last).map((text, at) => ({ text, line: first + at })),
  );
  return lines.slice(0, MAX_PHASE_LINES).flatMap(({ text, line }) => {
    const [, subject = "", rest = ""] = PHASE_STATEMENT.exec(simplify(text)) ?? [];
    const [object = ""] = rest.split(CLAUSE_END, 1);
    // A line that names a task, such as `Polish: needs T12 of Setup`, means less than the whole phase.
    if (/\bt-?\d/.test(`${subject} ${object}`)) return [];
    const needed = phasesNamed(object, phases);
    // A phase waits only for earlier ones.
    return phasesNamed(subject, phases).map((waiting) => ({
      first: needed.filter(({ number }) => number < waiting.number).flatMap((phase) => phase.tasks),
      later: waiting.tasks,
      line,
    }));
  });
}

/** In lower case, without emphasis, and with `User Story 2` shortened to `us2`, as spec-kit itself often has it. */
function simplify(text: string): string {
  return text
    .toLowerCase()
    .replace(/[*_`]/g, "")
    .replace(/\buser story /g, "us");
}

function readPhases(sections: Section[], tasks: { id: string; line: number }[]): Phase[] {
  const titled = sections.flatMap((section) => {
    const [, number, name] = /^phase (\d+)[\s:.—–-]+([\p{L}\d]+)/u.exec(simplify(section.text)) ?? [];
    return name ? [{ ...section, number: Number(number), name }] : [];
  });
  return titled.slice(0, MAX_PHASES).map(({ number, name, first, last }) => {
    return { number, name, tasks: tasks.filter(({ line }) => first <= line && line <= last).map(({ id }) => id) };
  });
}

/** The phases that a text names by number, as in `phase 2`. If it has no number, those that it names by a word: `setup`. */
function phasesNamed(text: string, phases: Phase[]): Phase[] {
  const isStory = ({ name }: Phase) => /^us\d/.test(name);
  const ranges = [...text.matchAll(PHASE_RANGE)];
  const words = new Set(text.match(/[\p{L}\d]+/gu));
  return phases.filter((phase) => {
    const { number, name } = phase;
    if (ranges.length === 0) return words.has(name) || (words.has("stories") && isStory(phase));
    // By `Phase 3+` spec-kit means the user stories, and not the phase of polish that comes after them.
    return ranges.some(
      ([, from, to = from, open]) => number >= Number(from) && (number <= Number(to) || (open && isStory(phase))),
    );
  });
}
