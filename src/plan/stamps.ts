// How an entry names the task that it is about, and how the names that 0.2 stored are read today.
import { shortHash } from "../base/ids.ts";
import type { Entry } from "../transcript/entry.ts";
import { hasTrait } from "../transcript/kinds.ts";
import { type Task, tasksIn } from "./read.ts";

/** A task's id, its text's hash, and a hash of all that it depends on. */
export type TaskStamp = Pick<Entry<"evidence">, "task" | "hash" | "after">;

/**
 * Returns a function that gives the stamp of one of `tasks`. A stamp's `after` is stored, so its recipe cannot change:
 * the hashes of all the tasks that this one depends on, however indirectly, are sorted, joined and hashed. That takes a
 * walk for each task, so ask only for the stamps that are to be stored or compared.
 */
export function taskStamper(tasks: readonly Task[]): (task: Task) => TaskStamp {
  // The walk goes by each task's place in `byHash`, so that to sort the hashes is to sort small numbers.
  const byHash = tasks.toSorted((a, b) => (a.hash < b.hash ? -1 : Number(a.hash > b.hash)));
  const places = new Map(byHash.map((task, place) => [task, place]));
  const placeById = new Map(tasks.map((task) => [task.id, places.get(task)]));
  const depends = byHash.map((task) => task.depends.flatMap((id) => placeById.get(id) ?? []));
  return (task) => {
    const own = places.get(task) ?? -1;
    const reached = new Set([own]);
    for (const place of reached) for (const other of depends[place] ?? []) reached.add(other);
    reached.delete(own);
    const hashes = [...new Uint32Array(reached).sort()].map((place) => byHash[place]?.hash);
    return { task: task.id, hash: task.hash, after: hashes.length > 0 ? shortHash(hashes.join()) : undefined };
  };
}

/**
 * Returns a function that gives a stored record the stamp that its task would get today. 0.2 stored `Task.exactHash`,
 * which changes when the plan is formatted. So the text that had that hash is looked for among `tasks`, and then in the
 * versions of the plan that `entries` hold. Any other record is returned as it is.
 */
export function restamper(tasks: readonly Task[], entries: readonly Entry[]): <T extends TaskStamp>(record: T) => T {
  const hashes = new Set(tasks.map(({ hash }) => hash));
  const texts = entries.filter((entry) => hasTrait(entry, "holdsPlan") || entry.kind === "start-verify");
  const versions = [tasks];
  /** Each version is parsed only when the ones before it lack a record's text. */
  const versionAt = (at: number) => {
    if (at === versions.length && at <= texts.length)
      versions.push(tasksIn(texts.at(-at)?.body ?? "", checkedHashes(entries)));
    return versions[at];
  };
  return (record) => {
    let sameText: string | undefined;
    for (let at = 0, version = versionAt(0); version && !hashes.has(record.hash); version = versionAt(++at)) {
      const task = version.find(({ exactHash }) => exactHash === record.hash);
      if (!task) continue;
      const exact = version.map((each) => ({ ...each, hash: each.exactHash }));
      const then = taskStamper(exact)(exact[version.indexOf(task)] ?? task);
      if (then.after === record.after) return { ...record, ...taskStamper(version)(task), task: record.task };
      sameText = task.hash;
    }
    return sameText ? { ...record, hash: sameText } : record;
  };
}

/** The hashes of the tasks that a session has checked. They tell `readPlan` which list is being built. */
export function checkedHashes(entries: readonly Entry[]): Set<string> {
  const stamps = entries.flatMap((entry): TaskStamp[] =>
    entry.kind === "evidence" ? [entry] : entry.kind === "inspection" ? (entry.tasks ?? []) : [],
  );
  return new Set(stamps.map(({ hash }) => hash));
}
