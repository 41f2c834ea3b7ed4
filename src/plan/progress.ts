// What is really done: a plan's ticks, weighed against the evidence in the log.

import { shortHash } from "../base/ids.ts";
import type { Entry } from "../transcript/entry.ts";
import { allPassed } from "../transcript/entry.ts";
import { hasTrait } from "../transcript/kinds.ts";
import { certaintyIn } from "../transcript/knowledge.ts";
import type { Session } from "../transcript/session.ts";
import { type Plan, readPlan, type Task } from "./read.ts";

/** The values are part of the `--json` output. */
export type TaskState = "verified" | "reviewed" | "ticked" | "failed" | "stale" | "todo" | "waiting";

/** How an entry names the task that it is about, as that task then stood. */
export type TaskStamp = Pick<Entry<"evidence">, "task" | "hash" | "after">;

export type Opinion = NonNullable<Entry<"inspection">["tasks"]>[number] & { entry: Entry<"inspection"> };

export interface TaskProgress {
  task: Task;
  state: TaskState;
  /** The last run of its commands, and what a seat last said of it. Either may be about an earlier text. */
  run?: Entry<"evidence"> & { stale: boolean };
  opinion?: Opinion & { stale: boolean };
}

type Log = Pick<Session, "entries" | "undone">;

/** Each task of the plan, in order, with its state. */
export function progressOf(session: Log, source: string | Pick<Plan, "tasks">): TaskProgress[] {
  const { tasks } = typeof source === "string" ? readPlan(source) : source;
  const entries = inOrderOfWriting(session);
  const runs = lastAbout(
    tasks,
    entries.filter((entry) => entry.kind === "evidence"),
  );
  const opinions = lastAbout(
    tasks,
    entries.flatMap((entry) => (entry.kind === "inspection" && entry.tasks?.map((one) => ({ ...one, entry }))) || []),
  );
  const progress = tasks.map((task): TaskProgress => {
    const known = { task, run: runs.get(task), opinion: opinions.get(task) };
    return { ...known, state: stateOf(known) };
  });
  const built = builtIds(progress);
  for (const each of progress) {
    if (each.state === "todo" && !each.task.depends.every((id) => built.has(id))) each.state = "waiting";
  }
  return progress;
}

/**
 * The entries about the code. Two clones number theirs apart, so the clock orders them. A clock can be wrong, though,
 * and an entry always follows those that its writer certainly had.
 */
function inOrderOfWriting({ entries, undone }: Log): Entry[] {
  const building = entries.filter((entry) => hasTrait(entry, "building")).sort((a, b) => a.seq - b.seq);
  if (building.length < 2) return building;
  const wasKnown = certaintyIn([...entries, ...undone]);
  const timed: { entry: Entry; time: number }[] = [];
  for (const entry of building) {
    let time = Date.parse(entry.at);
    for (const earlier of timed) if (earlier.time > time && wasKnown(earlier.entry, entry)) time = earlier.time;
    timed.push({ entry, time });
  }
  return timed.sort((a, b) => a.time - b.time).map(({ entry }) => entry);
}

function stateOf({ task, run, opinion }: Omit<TaskProgress, "state">): TaskState {
  // A seat's word neither passes a command that failed nor fails one that passed.
  if (run && !run.stale) return allPassed(run.commands) ? "verified" : "failed";
  if (opinion?.stale || (run && (!opinion || commandsOf(task).length > 0))) return "stale";
  if (!opinion) return task.done ? "ticked" : "todo";
  if (opinion.verdict === "done") return "reviewed";
  return opinion.verdict === "missing" && !task.done ? "todo" : "failed";
}

/** Whether the tasks that depend on it may start. */
export function isBuilt(state: TaskState): boolean {
  return state === "verified" || state === "reviewed" || state === "ticked";
}

export function builtIds(progress: readonly TaskProgress[]): Set<string> {
  return new Set(progress.filter(({ state }) => isBuilt(state)).map(({ task }) => task.id));
}

/** The first task that is not built and can start. Failed tasks come first, and optional ones last. */
export function nextToBuild(progress: readonly TaskProgress[]): TaskProgress | undefined {
  const built = builtIds(progress);
  const ready = progress.filter(({ state, task }) => !isBuilt(state) && task.depends.every((id) => built.has(id)));
  const wanted = ready.filter(({ task }) => !task.optional);
  return wanted.find(({ state }) => state === "failed") ?? wanted[0] ?? ready[0];
}

export function commandsOf({ checks }: Task): string[] {
  return [...new Set(checks.filter(({ kind }) => kind === "command").map(({ text }) => text))];
}

/** `after` names the text of every task that this one depends on, however indirectly. */
export function stampOf(tasks: readonly Task[], task: Task): TaskStamp {
  const byId = new Map(tasks.map((each) => [each.id, each]));
  const reached = new Set([task]);
  for (const { depends } of reached) for (const id of depends) reached.add(byId.get(id) ?? task);
  const hashes = [...reached].slice(1).map(({ hash }) => hash);
  return { task: task.id, hash: task.hash, after: hashes.length > 0 ? shortHash(hashes.sort().join()) : undefined };
}

/** The task that a stamp is about. Text counts before id, since a numbered list is renumbered when a task is put in. */
export function taskOf(tasks: readonly Task[], { task, hash }: TaskStamp): Task | undefined {
  const same = tasks.filter((each) => each.hash === hash);
  return same.find(({ id }) => id === task) ?? same[0] ?? tasks.find(({ id }) => id === task);
}

function lastAbout<T extends TaskStamp>(tasks: readonly Task[], records: T[]): Map<Task, T & { stale: boolean }> {
  const last = new Map<Task, T & { stale: boolean }>();
  for (const record of records.toReversed()) {
    const task = taskOf(tasks, record);
    if (!task) continue;
    // A task that was renumbered keeps its own record, even if the one whose number it took was checked later.
    const later = last.get(task);
    if (later && (later.hash === task.hash || record.hash !== task.hash || record.task === task.id)) continue;
    const { hash, after } = stampOf(tasks, task);
    last.set(task, { ...record, stale: record.hash !== hash || record.after !== after });
  }
  return last;
}
