// What each part of a plan is for, going by the headings above it. A numbered list under `Steps` is tasks, and the same
// list under `Risks` is not.

import type { Section } from "./headings.ts";
import { HEADINGS } from "./languages.ts";
import type { ParsedPlan } from "./markdown.ts";

/** For each zone, the English names of the headings that open it. languages.ts has others. The first match counts. */
const ZONES = {
  /** The list of tasks itself. */
  tasks:
    /^(?:(?:implementation|work|the|ordered|detailed|build) )?(?:tasks?(?: list| breakdown)?|steps|work items|to-?do|checklist|milestones)(?:$| ?[(&,—–-]| and | in )/,
  /** Nothing here is a task, even with an id or a box. */
  excluded: /^(?:risks?|out of scope|non-goals|(?:open )?questions)\b/,
  /** How the whole work is checked. */
  checks:
    /^(?:(?:manual|automated|final) )?(?:verif(?:y|ication)|validation|test(?:s|ing)?|acceptance|success criteria|definition of done|how to (?:test|verify))\b/,
  /** Background and reasons. */
  notes:
    /^(?:(?:key|design|critical|implementation) )?(?:context|background|notes?|decisions|alternatives|assumptions|considerations|edge cases|references|rollback|future)/,
  /** A list of the files to change, which stands in for tasks if the plan has no others. */
  files: /^(?:(?:key|critical|implementation) )?files(?:$| to )/,
  /** Describes the work, so its steps are tasks in a plan that has no `tasks` zone. */
  work: /^(?:(?:proposed|detailed|required|code|key|planned|step-by-step|the) )?(?:implementation|changes|execution|phases?|step-by-step|(?:action|migration|work) (?:plan|steps|items)|order of work|plan of work|what (?:to (?:do|build|change)|needs to change))\b/,
  /** May hold steps, or only an argument. Its steps are tasks if nothing else is. */
  approach: /^(?:(?:proposed|recommended|the) )?(?:approach|plan|solution|fix(?:es)?)$/,
};
export type Zone = keyof typeof ZONES;

function zoneNamed(name: string): Zone | undefined {
  const [zone] = [...Object.entries(ZONES), ...Object.entries(HEADINGS)].find(([, names]) => names.test(name)) ?? [];
  return zone as Zone | undefined;
}

/**
 * The zone of each line, by its number. An inner heading overrides an outer one, with these exceptions:
 *
 * - Inside `tasks` or `excluded`, only those two count. So `### Tests` under `## Tasks` just groups some tasks.
 * - A `#` heading never opens `excluded`, since a title such as `# Risk scoring` would exclude the whole plan.
 * - `approach` overrides nothing.
 */
export function zoneByLine({ lines }: ParsedPlan, sections: Section[]): (Zone | undefined)[] {
  const zones = new Array<Zone | undefined>(lines.length + 1);
  for (const { name, line, first, last, depth } of sections) {
    const zone = zoneNamed(name);
    const outer = zones[line];
    const outranks = zone === "tasks" || (zone === "excluded" ? depth > 1 : outer !== "tasks" && outer !== "excluded");
    if (zone && outranks && !(zone === "approach" && outer)) zones.fill(zone, first, last + 1);
  }
  return zones;
}

/** Whether a section is about the work and holds none of it, such as `Context`, `Summary` or `Verification`. */
export function isRemark({ name }: Section): boolean {
  return (
    [ZONES.notes, ZONES.files, ZONES.excluded, HEADINGS.notes].some((names) => names.test(name)) ||
    /^(?:verif|overview|summary|goals?$)/.test(name)
  );
}

export function isOutOfScope({ name }: Section): boolean {
  return /^(?:out of scope|non-goals)\b/.test(name);
}
