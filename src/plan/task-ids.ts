// What a task is called, and which task a name means.
import { type Block, plainNumber } from "./blocks.ts";
import type { Chosen } from "./choose-tasks.ts";

export interface Names {
  /**
   * `T3` for a task written as `T3` or `Task 3`, for the third of a plan that counts 1, 2, 3, and for one with no
   * number. Any other keeps its number as written, such as `2.1`: with a `T` it could be another task's alias.
   */
  id: string;
  /** The ids that the first release gave to it, or to boxes inside it, by counting. Scripts may still hold them. */
  aliases: string[];
}

function highestOf(ids: string[]): number {
  return ids.reduce((most, id) => Math.max(most, Number.parseInt(id.slice(1), 10) || 0), 0);
}

/** Written ids stand, and the other blocks count on from the highest. */
function count(blocks: Block[]): string[] {
  const written = blocks.map(({ naming, number }) => (naming === "id" ? `T${number}` : undefined));
  let highest = highestOf(written.filter((id) => id !== undefined));
  return written.map((id) => id ?? `T${++highest}`);
}

export function taskNamesOf({ tasks, strays, counted }: Chosen): Names[] {
  const aliases = new Map(tasks.map((task) => [task, [] as string[]]));
  const formerIds = count(counted);
  let holdsCounted = false;
  for (const [at, { line }] of counted.entries()) {
    const task = tasks.findLast((each) => each.line <= line && line <= each.last);
    if (task) aliases.get(task)?.push(formerIds[at] ?? "");
    holdsCounted ||= task !== undefined && task.line < line;
  }

  const listed = tasks.filter((task) => !strays.has(task));
  const countedIds = count(listed);
  const ids = new Map(listed.map((task, at) => [task, countedIds[at] ?? ""]));
  const numbered = listed.filter(({ naming, number }) => number !== undefined && naming !== "id");
  const distinct = new Set(numbered.map(({ number }) => number)).size === numbered.length;
  if (distinct && (holdsCounted || numbered.some((task) => ids.get(task) !== `T${task.number}`))) {
    for (const task of numbered) ids.set(task, task.number ?? "");
  }

  const taken = new Set(ids.values());
  let highest = highestOf([...taken, ...[...aliases.values()].flat()].filter((id) => id.startsWith("T")));
  return tasks.map((task) => {
    const own = aliases.get(task) ?? [];
    const id = ids.get(task) ?? own.find((alias) => !taken.has(alias)) ?? `T${++highest}`;
    return { id, aliases: own.filter((alias) => alias !== id && !taken.has(alias)) };
  });
}

/** Finds tasks by a name as somebody wrote it: `T3`, `t03`, `3`, `Task 2.1`. Two come back if the plan repeats an id. */
export function finderOf<T extends Names>(tasks: readonly T[]): (name: string) => T[] {
  const byName = new Map<string, T[]>();
  for (const task of tasks) {
    for (const name of [task.id, ...task.aliases]) byName.set(name, [...(byName.get(name) ?? []).slice(0, 1), task]);
  }
  return (name) => {
    const [, letter, written = ""] = /^(?:(?:task|step|phase)s?[ -]?)?#?(T-?)?(.*?)\.?$/is.exec(name.trim()) ?? [];
    const number = plainNumber(written);
    const [first, second] = letter ? [`T${number}`, number] : [number, `T${number}`];
    return byName.get(first) ?? byName.get(second) ?? [];
  };
}
