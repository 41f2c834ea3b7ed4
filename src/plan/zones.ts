// What each part of a plan is for, going by the headings above it. A numbered list under `Steps` is tasks, and the same
// list under `Risks` is not.

import { readHeading, type Section } from "./headings.ts";
import { HEADINGS } from "./languages.ts";

/** Where a heading's own name ends, and a remark may follow: `Steps (in order)`, `Tasks / Subtasks`. */
const END = `(?:$| ?[(&,/—–-]| (?:and|in|by|for) )`;

/** For each zone, the English names of the headings that open it. languages.ts has others. The first match counts. */
const ZONES = {
  /** Nothing here is a task, unless it has both an id and a box. */
  excluded: /^(?:risks?|out of scope|non-goals|(?:open )?questions|do not|what.* not)\b/,
  /** Written during or after the work, as BMAD's agents do. It names tasks, and holds none. */
  record:
    /^(?:dev agent record|completion notes|qa (?:results|review)|(?:change|execution|debug) ?log|(?:senior developer|code) review|lessons)/,
  /** How the whole work is checked. */
  checks: new RegExp(
    String.raw`^(?:(?:manual|automated|final) )?(?:verif(?:y|ication)|validation|test(?:s|ing)?(?!-)|qa|acceptance|definition of done|done when|how to (?:test|verify))\b|\b(?:(?:success|exit|completion) (?:criteria|metrics)|(?:review|quality|completion) (?:checklist|checks|gates))${END}`,
  ),
  /** Background and reasons. */
  notes:
    /^(?:(?:key|design|critical|implementation|dev|open|technical) )?(?:context|background|notes?|decisions|alternatives|assumptions|considerations|constraints|edge cases|references|rollback|future|follow-?ups?|prerequisites?|current|problem|root cause|repro\w*|breaking|quick ?start|getting started)/,
  /** The order in which to do work that is described elsewhere. It is the tasks if nothing else is. */
  order: new RegExp(String.raw`^(?:[\w-]+ ){0,2}(?:order(?: of \w+)?|sequenc(?:e|ing))${END}`),
  /** The list of tasks itself. */
  tasks: new RegExp(
    String.raw`^(?!.*next steps)(?:[\w-]+ ){0,2}(?:tasks|task (?:list|breakdown)|steps|(?:work|action) items|work breakdown|to-?dos?|milestones)${END}|^(?:(?:implementation|task|work) )?(?:checklist|task|work)${END}`,
  ),
  /** A list of the files to change, which stands in for tasks if the plan has no others. */
  files: /^(?:(?:key|critical|implementation|new|modified|affected) )?files\b/,
  /** Describes the work, so its steps are tasks in a plan that has no `tasks` zone. */
  work: new RegExp(
    String.raw`^(?:(?:proposed|detailed|required|code|key|planned|final|step-by-step|the) )?(?:implementation|changes|execution|phases?|workstreams|roadmap|step-by-step|(?:action|migration|work|fix|refactor\w*) plan|plan of work|what (?:to (?:do|build|change|implement)|needs to change))\b|^(?:[\w-]+ ){1,2}changes${END}`,
  ),
  /** May hold steps, or only an argument. Its steps are tasks if nothing else is. */
  approach: new RegExp(
    `^(?:(?:proposed|recommended|the|migration|immediate) )?(?:approach|plan|next steps|proposal|solution|fix(?:es)?)${END}`,
  ),
};
export type Zone = keyof typeof ZONES;

export function zoneNamed(name: string): Zone | undefined {
  // A file's name, as in `context.ts`, says nothing of a section.
  if (/^[\w./-]+\.[a-z]{1,5}\b/.test(name)) return undefined;
  const [zone] = [...Object.entries(ZONES), ...Object.entries(HEADINGS)].find(([, names]) => names.test(name)) ?? [];
  return zone as Zone | undefined;
}

/** The zone of each line, by its number. */
export function zoneByLine(sections: Section[], lineCount: number): (Zone | undefined)[] {
  const zones = new Array<Zone | undefined>(lineCount + 1);
  for (const section of sections) {
    const zone = zoneNamed(section.name);
    if (zone && overrides(zone, section, zones[section.line])) zones.fill(zone, section.first, section.last + 1);
  }
  return zones;
}

/** Whether a section opens its `zone`, given the `outer` one that it lies in. As a rule, the inner heading counts. */
function overrides(zone: Zone, { name, depth }: Section, outer: Zone | undefined): boolean {
  if (outer === "record" || (outer === "checks" && name.startsWith("phase "))) return false;
  if (zone === "tasks") return true;
  // A title such as `# Risk scoring` must not exclude the whole plan.
  if (zone === "record" || zone === "excluded") return depth > 1;
  // `### Tests` under `## Tasks` just groups some tasks.
  if (outer === "tasks" || outer === "excluded") return false;
  // Deep in a section, an order is that of some program, as in `#### Load order`.
  if (zone === "order") return depth <= 3;
  return zone === "approach" ? !outer : !(zone === "work" && outer === "files");
}

/** Whether a block lies where tasks may be. */
export function mayBeWork({ zone }: { zone?: Zone }): boolean {
  return zone === undefined || ["tasks", "work", "approach", "order"].includes(zone);
}

/** Whether a line is a label, such as `**Exit criteria:**` or `Current state:`, whose list is no work. */
export function leadsAside(line: string): boolean {
  const isLabel = line.length < 50 && /[:：*]\s*$/.test(line);
  const { name } = readHeading(line);
  return isLabel && (name.startsWith("deliverable") || !mayBeWork({ zone: zoneNamed(name) }));
}

/** Whether a section is about the work and holds none of it, such as `Context`, `Summary` or `Verification`. */
export function isRemark({ name, depth }: Section): boolean {
  const zone = zoneNamed(name);
  // Under `## Changes`, `### Tests` is one of them.
  if (zone === "checks" && depth > 2) return name.startsWith("verif");
  return (
    !mayBeWork({ zone }) || /^(?:overview|(?:executive )?summary|goals?$|objectives?$|why\b|status|scope)/.test(name)
  );
}
