// What is really done: a plan's ticks, weighed against the evidence in the log. docs/building.md explains each state.
import { allPassed, type Entry } from "../transcript/entry.ts";
import { hasTrait } from "../transcript/kinds.ts";
import { certaintyIn } from "../transcript/knowledge.ts";
import type { Session } from "../transcript/session.ts";
import { taskFinderForRecords } from "./same-task.ts";
import { restamper, type TaskStamp, taskStamper } from "./stamps.ts";
import { bareId } from "./task-ids.ts";
import type { Task } from "./tasks.ts";

/** The values are part of the `--json` output. */
export type TaskState = "verified" | "reviewed" | "ticked" | "failed" | "stale" | "todo" | "waiting";

/** A seat's verdict on one task after reading the code, with the entry that holds it. */
export type Opinion = NonNullable<Entry<"inspection">["tasks"]>[number] & { entry: Entry<"inspection"> };

/** `stale` says that the task, or one that it depends on, has been reworded since the run or the opinion. */
export interface TaskProgress {
  task: Task;
  state: TaskState;
  /** The last run of the task's commands. */
  run?: Entry<"evidence"> & { stale: boolean };
  /** What a seat last said of the task's code. */
  opinion?: Opinion & { stale: boolean };
}

type Log = Pick<Session, "entries" | "undone">;

/** Each task of the plan, in order, with its state. With an empty log, the ticks alone decide. */
export function progressOf(log: Log, { tasks }: { tasks: Task[] }): TaskProgress[] {
  const entries = buildingEntriesOldestFirst(log);
  const restamp = restamper(tasks, log.entries);
  const runs = latestRecords(tasks, entries.filter((entry) => entry.kind === "evidence").map(restamp));
  const opinions = latestRecords(
    tasks,
    entries.flatMap(
      (entry) => (entry.kind === "inspection" && entry.tasks?.map((one) => restamp({ ...one, entry }))) || [],
    ),
  );
  const progress = tasks.map((task): TaskProgress => {
    const known = { task, run: runs.get(task), opinion: opinions.get(task) };
    return { ...known, state: decideState(known) };
  });
  const built = builtIds(progress);
  for (const each of progress) {
    if (each.state === "todo" && !each.task.depends.every((id) => built.has(id))) each.state = "waiting";
  }
  return progress;
}

/**
 * The entries that check the code, in the order in which they were written. `seq` cannot give that order, since two
 * clones count on separately, so the time in `at` does. A clock can be wrong, though. If Ada's clock runs a day ahead
 * and Bo checks a task after fetching her result, his entry is given her time, and so still comes after hers.
 */
function buildingEntriesOldestFirst({ entries, undone }: Log): Entry[] {
  const building = entries.filter((entry) => hasTrait(entry, "building")).sort((a, b) => a.seq - b.seq);
  if (building.length < 2) return building;
  const wasKnown = certaintyIn([...entries, ...undone]);
  const sorted: { entry: Entry; time: number }[] = [];
  for (const entry of building) {
    const stated = Date.parse(entry.at);
    // Each search starts at the newest entry, which ends it at once where the clocks agree.
    const mustFollow = sorted.findLast((other) => other.time <= stated || wasKnown(other.entry, entry));
    const time = Math.max(stated, mustFollow?.time ?? stated);
    sorted.splice(sorted.findLastIndex((other) => other.time <= time) + 1, 0, { entry, time });
  }
  return sorted.map(({ entry }) => entry);
}

/** Commands outrank a seat's opinion, which outranks a tick. */
function decideState({ task, run, opinion }: Omit<TaskProgress, "state">): TaskState {
  if (run && !run.stale) return allPassed(run.commands) ? "verified" : "failed";
  // A fresh opinion makes up for a stale run only if the task no longer has a command to run.
  if (opinion?.stale || (run && (!opinion || commandsOf(task).length > 0))) return "stale";
  if (!opinion) return task.done ? "ticked" : "todo";
  if (opinion.verdict === "done") return "reviewed";
  // Work that is missing has failed only if somebody had ticked it.
  return opinion.verdict === "missing" && !task.done ? "todo" : "failed";
}

/** Whether a task in this state counts as done, so that the tasks that depend on it may start. */
export function isBuilt(state: TaskState): boolean {
  return state === "verified" || state === "reviewed" || state === "ticked";
}

export function builtIds(progress: readonly TaskProgress[]): Set<string> {
  return new Set(progress.filter(({ state }) => isBuilt(state)).map(({ task }) => task.id));
}

/** The first task that is not built, and waits for none that is not. Failed tasks come first, and optional ones last. */
export function nextToBuild(progress: readonly TaskProgress[]): TaskProgress | undefined {
  const built = builtIds(progress);
  const ready = progress.filter(({ state, task }) => !isBuilt(state) && task.depends.every((id) => built.has(id)));
  const required = ready.filter(({ task }) => !task.optional);
  return required.find(({ state }) => state === "failed") ?? required[0] ?? ready[0];
}

/** The shell commands among a task's checks, once each. */
export function commandsOf({ checks }: Task): string[] {
  return [...new Set(checks.filter(({ kind }) => kind === "command").map(({ text }) => text))];
}

/** For each task, the last of `records` that is about it. `records` are oldest first. */
function latestRecords<T extends TaskStamp>(tasks: readonly Task[], records: T[]): Map<Task, T & { stale: boolean }> {
  if (records.length === 0) return new Map();
  const [findTask, stamp] = [taskFinderForRecords(tasks), taskStamper(tasks)];
  const latest = new Map<Task, T & { stale: boolean }>();
  for (const record of records.toReversed()) {
    const task = findTask(record);
    if (!task) continue;
    // Say that T2 is checked, then T1, and then T1 is deleted, so that T2 becomes T1. The newer record has this task's
    // id and is about other work. The older one has its text under another id, and is the one to keep.
    const newer = latest.get(task);
    const wasRenumbered = record.hash === task.hash && bareId(record.task) !== bareId(task.id);
    if (newer && (newer.hash === task.hash || !wasRenumbered)) continue;
    latest.set(task, { ...record, stale: record.hash !== task.hash || record.after !== stamp(task).after });
  }
  return latest;
}
