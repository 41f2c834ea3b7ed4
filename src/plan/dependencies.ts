// What must be done before what: said in a task, or in a section of its own as spec-kit and Kiro do.
import * as v from "valibot";
import { NUMBER, plainNumber } from "./blocks.ts";
import { between, cellsOf, type Page } from "./markdown.ts";
import { phaseOrdersIn, phasesOf } from "./phases.ts";
import type { Section } from "./sections.ts";
import { finderOf, type Names } from "./task-ids.ts";

/** The ids of the tasks that are first, and of those that wait for them. */
export type Order = [first: string[], then: string[]];

const REFERENCE = new RegExp(
  String.raw`\b(T-?|(?:task|step|phase)s? #?)(${NUMBER})\b(?: ?(?:[-–—…]|\.{2,3}|to|through) ?(?:T|task |step )?(${NUMBER})\b)?`,
  "gi",
);
const NUMBERS = /^(?:(?:task|step)s? )?(?:[\d\s,#&.–-]|and)+$/i;
/** Each such line may order every task. */
const MAX_PHASE_LINES = 60;
const SECTION = /^(?:task |phase )?(?:dependenc|execution order)/;
const LINK = /\b(?:(blocks?|before)|depends? on|requires?|needs?|after|blocked by)\b|(→|-{1,2}>)/gi;
const NO_ORDER = /\b(?:not?|never|none|parallel|independent(?:ly)?)\b|n't/i;
const WAVES = v.object({ waves: v.array(v.object({ tasks: v.array(v.union([v.string(), v.number()])) })) });

/** Reads the tasks that a text names. A range stands for its two ends and the tasks that the plan lists between them. */
export function referencesAmong(tasks: readonly Names[], arePhases: boolean): (text: string) => string[] {
  const find = finderOf(tasks);
  const ids = tasks.map(({ id }) => id);
  const places = new Map(ids.map((id, at) => [id, at]));
  const keepsNumbers = ids.some((id) => !id.startsWith("T"));
  return (text) => {
    const plain = text.replace(/[*_`]/g, "").replace(/^[\s,]+/, "");
    if (/^(?:none|nothing|no\b|n\/a)/i.test(plain)) return [];
    const said = plain.replace(/\([^()]*\)|(?:; |\. |, )(?:not|but|can|may) .*/gi, "").trim();
    const list = NUMBERS.test(said) ? said.replace(/(?<![\d.])\d/g, "task $&") : said;
    const found = new Set<string>();
    let covered = 0;
    for (const [, word = "", from = "", to] of list.matchAll(REFERENCE)) {
      const isId = /^T-?$/i.test(word);
      // A task that is one step of a phase may name a step or phase that is no task.
      const mayBeOther = !isId && !/^task/i.test(word);
      if (/^phase/i.test(word) && !arePhases) continue;
      const idOf = (number: string) =>
        find(isId ? `T${number}` : number)[0]?.id ?? `${keepsNumbers && !isId ? "" : "T"}${plainNumber(number)}`;
      const [first, last] = [idOf(from), idOf(to ?? from)];
      const [start, end] = [places.get(first), places.get(last)];
      if (mayBeOther && start === undefined) continue;
      found.add(first);
      // No honest list of ranges covers more tasks than there are.
      if (start !== undefined && end !== undefined && covered < ids.length) {
        for (const id of ids.slice(start, end)) found.add(id);
        covered += Math.max(0, end - start);
      }
      found.add(last);
    }
    return [...found];
  };
}

/** Kiro lists the tasks in waves, each of which follows the one before. */
function wavesIn(text: string, references: (text: string) => string[]): Order[] {
  let json: unknown;
  try {
    json = JSON.parse(text.slice(text.indexOf("{", text.indexOf("```json")), text.lastIndexOf("}") + 1));
  } catch {
    return [];
  }
  if (!v.is(WAVES, json)) return [];
  const waves = json.waves.map(({ tasks }) => references(tasks.join(", ")));
  return waves.slice(1).map((wave, at) => [waves[at] ?? [], wave]);
}

/** Such as `T3 blocks T4, T5`, `Tests (T4-T7) before models (T8)` and `T1 → T2 → T3`. */
function ordersIn(line: string, references: (text: string) => string[]): Order[] {
  return line.split(/;|\. |, (?=T\d+ (?:blocks|needs|depends|requires))/).flatMap((clause) => {
    const links = [...clause.matchAll(LINK)];
    if (NO_ORDER.test(clause) || (links.length > 1 && !links.every((link) => link[2]))) return [];
    const side = (at: number) => {
      const link = links[at - 1];
      const words = clause.slice(link ? link.index + link[0].length : 0, links[at]?.index);
      return references(words.replace(/[()]/g, " "));
    };
    return links.map(([, forward, arrow], at): Order => {
      return (forward ?? arrow) ? [side(at), side(at + 1)] : [side(at + 1), side(at)];
    });
  });
}

/** The outermost sections that are about dependencies. */
function sectionsOnOrder(sections: Section[]): Section[] {
  let read = 0;
  return sections.filter(({ name, last }) => {
    if (!SECTION.test(name) || last <= read) return false;
    read = last;
    return true;
  });
}

export function phaseOrders(page: Page, sections: Section[], tasks: { id: string; line: number }[]): Order[] {
  const phases = phasesOf(sections, tasks);
  const lines = sectionsOnOrder(sections).flatMap(({ first, last }) => page.prose.slice(first - 1, last));
  return lines.slice(0, MAX_PHASE_LINES).flatMap((line) => phaseOrdersIn(line, phases));
}

export function statedOrders(page: Page, sections: Section[], references: (text: string) => string[]): Order[] {
  return sectionsOnOrder(sections).flatMap(({ first, last }) => {
    const rows = page.tables.flatMap((table) => {
      const column = cellsOf(page.prose[table.header - 1]).findIndex((cell) =>
        /depend|blocked by|requires/i.test(cell),
      );
      if (table.header < first || table.header > last || column < 1) return [];
      const cells = page.prose.slice(table.header + 1, table.last).map(cellsOf);
      return cells.map((row): Order => [references(row[column] ?? ""), references(row[0] ?? "")]);
    });
    const lines = page.prose.slice(first - 1, last).flatMap((line) => ordersIn(line, references));
    return [...rows, ...lines, ...wavesIn(between(page.lines, first, last), references)];
  });
}

/** Beyond this many, the order of the list is the better guide. */
const MAX_STATED = 50_000;

/** Adds orders that were read out of sentences. They are less sure than a `Depends:`, so none may close a circle. */
export function addOrders(tasks: { id: string; depends: string[]; optional?: boolean }[], orders: Order[]): void {
  if (orders.reduce((sum, [first, then]) => sum + first.length * then.length, 0) > MAX_STATED) return;
  const byId = new Map(tasks.map((task) => [task.id, task]));
  for (const [first, then] of orders) {
    const earlier = new Set(first);
    for (const id of earlier) for (const other of byId.get(id)?.depends ?? []) earlier.add(other);
    const needed = first.filter((id) => byId.has(id) && !byId.get(id)?.optional);
    for (const task of then.flatMap((id) => (earlier.has(id) ? [] : (byId.get(id) ?? [])))) {
      task.depends = [...new Set([...task.depends, ...needed])];
    }
  }
}
