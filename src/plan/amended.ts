// What a change to a plan leaves of the tasks that were approved, and of their ticks.
import { BfError } from "../base/errors.ts";
import { boxesIn } from "../transcript/boxes.ts";
import type { TaskChanges } from "../transcript/entry.ts";
import { fencedLines } from "../transcript/fence.ts";
import { stampOf } from "./progress.ts";
import { type Task, tryReadPlan } from "./read.ts";
import { carryTicks } from "./ticks.ts";

/** None for a plan that cannot be read. */
export function tasksIn(text: string): Task[] {
  const plan = tryReadPlan(text);
  return plan instanceof BfError ? [] : plan.tasks;
}

/** Equal for two tasks with the same text that depend on the same texts, which is also when evidence still holds. */
function keyOf(tasks: Task[], task: Task): string {
  const { hash, after } = stampOf(tasks, task);
  return `${hash} ${after}`;
}

/** Each list has the ids of `after`, apart from `removed`. */
export function taskChanges(before: string, after: string): TaskChanges {
  const [old, now] = [tasksIn(before), tasksIn(after)];
  const keys = new Set(old.map((task) => keyOf(old, task)));
  const [oldHashes, newHashes] = [old, now].map((tasks) => new Set(tasks.map(({ hash }) => hash)));
  const gone = new Set(old.filter(({ hash }) => !newHashes?.has(hash)).map(({ id }) => id));
  const changes: TaskChanges = {};
  const note = (fate: keyof TaskChanges, id: string) => {
    changes[fate] = [...(changes[fate] ?? []), id];
  };
  for (const task of now) {
    if (oldHashes?.has(task.hash)) note(keys.has(keyOf(now, task)) ? "kept" : "affected", task.id);
    else note(gone.delete(task.id) ? "changed" : "added", task.id);
  }
  for (const id of gone) note("removed", id);
  return changes;
}

/** `to`, with the ticks that `from` has on the tasks that are in both, unchanged and resting on nothing that changed. */
export function carryKeptTicks(from: string, to: string, wanted = (_task: Task) => true): string {
  const kept = new Set(taskChanges(from, to).kept);
  return carryTicks(from, to, (old, task) => old.hash === task.hash && kept.has(task.id) && wanted(task));
}

/** The amended text, in which only the tasks that were kept are still ticked. */
export function withKeptTicks(before: string, after: string): string {
  const kept = new Set(taskChanges(before, after).kept);
  const lines = after.split("\n");
  const fenced = fencedLines(lines);
  for (const { line, last } of tasksIn(after).filter(({ id }) => !kept.has(id))) {
    for (let at = line - 1; at < last; at++) if (!fenced[at]) lines[at] = unticked(lines[at] ?? "");
  }
  return carryKeptTicks(before, lines.join("\n"));
}

function unticked(line: string): string {
  return boxesIn(line)
    .filter(({ ticked }) => ticked)
    .reduceRight(
      (text, { start, end }) => text.slice(0, start) + (line[start] === "[" ? "[ ]" : "☐") + text.slice(end),
      line,
    );
}

/** Two texts and their ancestor, with the ticks that `theirs` has added put into the others, so that no tick clashes. */
export function withTicksAgreed({ base, ours, theirs }: Record<"base" | "ours" | "theirs", string>) {
  // What was ticked already and is open in ours was opened on purpose.
  const done = new Set(tasksIn(base).flatMap((task) => (task.done ? task.hash : [])));
  const ticked = carryKeptTicks(theirs, base);
  return { base: ticked, ours: carryKeptTicks(ticked, ours, ({ hash }) => !done.has(hash)), theirs };
}
