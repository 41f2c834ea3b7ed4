// The part that each line plays in a plan, going by the headings above it.
import { HEADINGS } from "./languages.ts";
import type { Page } from "./markdown.ts";
import type { Section } from "./sections.ts";

const ZONES = {
  tasks:
    /^(?:(?:implementation|work|the|ordered|detailed|build) )?(?:tasks?(?: list| breakdown)?|steps|work items|to-?do|checklist|milestones)(?:$| ?[(&,—–-]| and | in )/,
  other: /^(?:risks?|out of scope|non-goals|(?:open )?questions)\b/,
  checks:
    /^(?:(?:manual|automated|final) )?(?:verif(?:y|ication)|validation|test(?:s|ing)?|acceptance|success criteria|definition of done|how to (?:test|verify))\b/,
  aside:
    /^(?:(?:key|design|critical|implementation) )?(?:context|background|notes?|decisions|alternatives|assumptions|considerations|edge cases|references|rollback|future)/,
  files: /^(?:(?:key|critical|implementation) )?files(?:$| to )/,
  work: /^(?:(?:proposed|detailed|required|code|key|planned|step-by-step|the) )?(?:implementation|changes|execution|phases?|step-by-step|(?:action|migration|work) (?:plan|steps|items)|order of work|plan of work|what (?:to (?:do|build|change)|needs to change))\b/,
  approach: /^(?:(?:proposed|recommended|the) )?(?:approach|plan|solution|fix(?:es)?)$/,
};
export type Zone = keyof typeof ZONES;

function zoneNamed(name: string): Zone | undefined {
  const [zone] = [...Object.entries(ZONES), ...Object.entries(HEADINGS)].find(([, names]) => names.test(name)) ?? [];
  return zone as Zone | undefined;
}

/** For each line. Inside a list of tasks, a heading such as `Tests` only groups them. */
export function zonesOf({ lines }: Page, sections: Section[]): (Zone | undefined)[] {
  const zones = new Array<Zone | undefined>(lines.length + 1);
  for (const { name, line, first, last, depth } of sections) {
    const zone = zoneNamed(name);
    const outer = zones[line];
    const outranks = zone === "tasks" || (zone === "other" ? depth > 1 : outer !== "tasks" && outer !== "other");
    if (zone && outranks && !(zone === "approach" && outer)) zones.fill(zone, first, last + 1);
  }
  return zones;
}

/** Whether a heading opens remarks on the work, and none of the work itself. */
export function isRemark({ name }: Section): boolean {
  return (
    [ZONES.aside, ZONES.files, ZONES.other, HEADINGS.aside].some((names) => names.test(name)) ||
    /^(?:verif|overview|summary|goals?$)/.test(name)
  );
}

export function isOutOfScope({ name }: Section): boolean {
  return /^(?:out of scope|non-goals)\b/.test(name);
}
