// What each task of a plan is called, and which task somebody means by `T3`, `t03` or `Task 3`.
import { type Block, plainNumber } from "./blocks.ts";

/**
 * The id of each of `tasks`, in order:
 *
 * - A task written as `T3` or `Task 3` is `T3`.
 * - The others count on from the highest such id, so a list numbered 1, 2, 3, or not at all, is `T1`, `T2`, `T3`.
 * - If counting would contradict the plan's own numbers, as with 1.1, 1.2, 2.1, those numbers are the ids, with no `T`.
 *   Numbers that repeat, because they start again under each heading, cannot be ids, and so are counted after all.
 * - `strays` are counted last, so that adding a box under a later heading renames no other task.
 */
export function assignIds(tasks: Block[], strays: ReadonlySet<Block>): string[] {
  const listed = tasks.filter((task) => !strays.has(task));
  const written = listed.filter(({ naming, number }) => naming === "id" && number !== undefined);
  const ids = new Map(written.map((task) => [task, `T${task.number}`]));
  let highest = written.reduce((most, { number = "" }) => Math.max(most, Number.parseInt(number, 10) || 0), 0);
  for (const task of [...listed, ...strays]) if (!ids.has(task)) ids.set(task, `T${++highest}`);

  const numbered = listed.filter(({ naming, number }) => number !== undefined && naming !== "id");
  const areDistinct = new Set(numbered.map(({ number }) => number)).size === numbered.length;
  if (areDistinct && numbered.some((task) => ids.get(task) !== `T${task.number}`)) {
    for (const task of numbered) ids.set(task, task.number ?? "");
  }
  return tasks.map((task) => ids.get(task) ?? "");
}

/** Reads a task's name as somebody wrote it: `Task 2.1` has the number `2.1`, and `t03` has a `T` and the number `3`. */
function readName(name: string): { hasT: boolean; number: string } {
  const [, letter, written = ""] = /^(?:(?:task|step|phase)s?[ -]?)?#?(T-?)?(.*?)\.?$/is.exec(name.trim()) ?? [];
  return { hasT: letter !== undefined, number: plainNumber(written) };
}

/** The same for every spelling of one id: `T3`, `t03`, `3` and `Task 3` all give `3`. */
export function bareId(name: string): string {
  return readName(name).number;
}

/**
 * Returns a function that finds tasks by a name as somebody wrote it. `3` finds `T3` and `T3` finds `3`, unless the plan
 * has both. It gives no task for an unknown name, and two if the plan repeats an id.
 */
export function taskFinderForNames<T extends { id: string }>(tasks: readonly T[]): (name: string) => T[] {
  const byId = new Map<string, T[]>();
  for (const task of tasks) byId.set(task.id, [...(byId.get(task.id) ?? []).slice(0, 1), task]);
  return (name) => {
    const { hasT, number } = readName(name);
    const [first, second] = hasT ? [`T${number}`, number] : [number, `T${number}`];
    return byId.get(first) ?? byId.get(second) ?? [];
  };
}
