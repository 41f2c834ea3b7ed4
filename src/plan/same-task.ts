// When a task in one version of a plan is the same task as one in another. Ticks, evidence, the check of a revision and
// the report of an amendment all go by the one rule here, `KEYS`.
import type { TaskChanges } from "../transcript/entry.ts";
import { bareId } from "./task-ids.ts";
import type { Task } from "./tasks.ts";

/** What is known of a task. An entry of evidence stores its id and hash, and no title. */
type Identity = Pick<Task, "id" | "hash"> & { title?: string };

/**
 * Two tasks are the same if they agree on one of these keys, and an earlier key wins: the same text, else the same
 * title, else the same id. The id comes last because inserting a task renumbers those below it. It comes first only as
 * a tie-break, between tasks that have the same text or title. A key that is empty matches nothing.
 */
const KEYS: ((task: Identity) => string | undefined)[] = [
  ({ hash, id }) => `${hash} ${id}`,
  ({ hash }) => hash,
  ({ title, id }) => title && `${title} ${id}`,
  ({ title }) => title,
  ({ id }) => id,
  // Task `T2` is called `2` once its plan gains a task `1.1`.
  ({ id }) => bareId(id),
];

/** One task, in the earlier and the later version of a plan. */
export interface TaskPair<Earlier = Task> {
  before: Earlier;
  after: Task;
}

/** Groups tasks by one of `KEYS`. Each group is in reverse order, so that `pop` gives the task that is listed first. */
function groupByKey(tasks: readonly Task[], keyOf: (typeof KEYS)[number]): Map<string | undefined, Task[]> {
  const groups = new Map<string | undefined, Task[]>();
  for (const task of tasks.toReversed()) {
    const key = keyOf(task);
    if (!key) continue;
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(task);
  }
  return groups;
}

/** Pairs the tasks of two versions of a plan. A task is in one pair at most, and in none if it was added or removed. */
export function pairTasks<T extends Identity>(earlier: readonly T[], later: readonly Task[]): TaskPair<T>[] {
  const pairs: TaskPair<T>[] = [];
  const [unpairedEarlier, unpairedLater] = [new Set(earlier), new Set(later)];
  for (const keyOf of KEYS) {
    const candidates = groupByKey([...unpairedLater], keyOf);
    for (const before of unpairedEarlier) {
      const after = candidates.get(keyOf(before))?.pop();
      if (!after) continue;
      pairs.push({ before, after });
      unpairedEarlier.delete(before);
      unpairedLater.delete(after);
    }
  }
  return pairs;
}

/** Returns a function that finds, among `tasks`, the one that a stored record such as an `evidence` entry is about. */
export function taskFinderForRecords(
  tasks: readonly Task[],
): (record: { task: string; hash: string }) => Task | undefined {
  const indexes = KEYS.map((keyOf) => ({ keyOf, groups: groupByKey(tasks, keyOf) }));
  const todaysHashes = new Map(tasks.map(({ exactHash, hash }) => [exactHash, hash]));
  return ({ task: id, hash: stored }) => {
    const hash = todaysHashes.get(stored) ?? stored;
    return indexes.map(({ keyOf, groups }) => groups.get(keyOf({ id, hash }))?.at(-1)).find(Boolean);
  };
}

/**
 * The pairs whose work still holds: the task's text is unchanged, and so is that of every task that it depends on,
 * however indirectly. If T3 depends on T2 and T2 on T1, rewording T1 leaves none of the three intact.
 */
export function intactPairs(earlier: readonly Task[], later: readonly Task[]): TaskPair[] {
  const unchanged = pairTasks(earlier, later).filter(({ before, after }) => before.hash === after.hash);
  // A `Dependencies` section can change what a task waits for, and leave the task's own text alone.
  const [waitedFor, waitsFor] = [dependencyHashes(earlier), dependencyHashes(later)];
  const intact = new Set(
    unchanged.filter(({ before, after }) => waitedFor(before) === waitsFor(after)).map(({ after }) => after),
  );

  const dependents = new Map(later.map(({ id }) => [id, [] as Task[]]));
  for (const task of later) for (const id of task.depends) dependents.get(id)?.push(task);
  // The loop also visits what it appends, so a change spreads to the end of each chain, and each task is met once.
  const changed = later.filter((task) => !intact.has(task));
  for (const { id } of changed) {
    for (const dependent of dependents.get(id) ?? []) if (intact.delete(dependent)) changed.push(dependent);
  }
  return unchanged.filter(({ after }) => intact.has(after));
}

/** Returns a function that names what one of `tasks` depends on directly, by those tasks' texts rather than their ids. */
function dependencyHashes(tasks: readonly Task[]): (task: Task) => string {
  const hashById = new Map(tasks.map(({ id, hash }) => [id, hash]));
  return ({ depends }) =>
    depends
      .flatMap((id) => hashById.get(id) ?? [])
      .sort()
      .join();
}

/**
 * What became of each task, as in `{ changed: ["T2"], affected: ["T3"], kept: ["T1"] }`. `removed` has ids of
 * `earlier`, and the other lists have ids of `later`. An empty list is left out.
 */
export function taskChanges(earlier: readonly Task[], later: readonly Task[]): TaskChanges {
  const earlierVersions = new Map(pairTasks(earlier, later).map(({ before, after }) => [after, before]));
  const intact = new Set(intactPairs(earlier, later).map(({ after }) => after));
  const changes: TaskChanges = {};
  const add = (list: keyof TaskChanges, { id }: Task) => {
    changes[list] ??= [];
    changes[list].push(id);
  };
  for (const task of later) {
    const before = earlierVersions.get(task);
    if (!before) add("added", task);
    else if (before.hash !== task.hash) add("changed", task);
    else add(intact.has(task) ? "kept" : "affected", task);
  }
  const remaining = new Set(earlierVersions.values());
  for (const task of earlier) if (!remaining.has(task)) add("removed", task);
  return changes;
}
