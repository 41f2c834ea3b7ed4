// What is really done: a plan's ticks, weighed against the evidence in the log. docs/building.md explains each state.
import { allPassed, type Entry, type FileContent } from "../transcript/entry.ts";
import { hasTrait } from "../transcript/kinds.ts";
import { certaintyIn } from "../transcript/knowledge.ts";
import type { Session } from "../transcript/session.ts";
import { taskFinderForRecords } from "./same-task.ts";
import { restamper, type TaskStamp, taskStamper } from "./stamps.ts";
import { bareId } from "./task-ids.ts";
import type { Task } from "./tasks.ts";
import { type Checkout, type Fate, fateOf, holdsWork, isPartlyGone, proofOf, type Tree } from "./work.ts";

/** The values are part of the `--json` output. */
export type TaskState = (typeof BUILT)[number] | "failed" | "stale" | "todo" | "waiting";
const BUILT = ["verified", "passing", "changed", "reviewed", "ticked"] as const;

/** A seat's verdict on one task after reading the code, with the entry that holds it. */
export type Opinion = NonNullable<Entry<"inspection">["tasks"]>[number] & { entry: Entry<"inspection"> };

/** A run of a task's commands, or an opinion. */
type Result = TaskStamp &
  Partial<
    Pick<Entry<"evidence">, "files" | "contents" | "together" | "again" | "commands" | "unproven" | "ownership" | "id">
  >;

/** `stale` says that the task, or one that it depends on, has been reworded since. `fate` is what became of its code. */
type Current<T> = T & { stale: boolean; fate: Fate };

export interface TaskProgress {
  task: Task;
  state: TaskState;
  /** The last run of the task's commands. */
  run?: Current<Entry<"evidence">> & { isCredited: boolean };
  /** What a seat last said of the task's code. */
  opinion?: Current<Opinion>;
}

/** Work that was found done, and is not gone. `first` saw it finished, and `last` is the latest to repeat that. */
export interface StandingWork {
  task: Task;
  first: Result & { contents: FileContent[] };
  last: StandingWork["first"];
  /** None of its code or tests has been deleted or reverted. */
  isWhole: boolean;
  /** False while it is unclear whether the work is this task's. */
  isCredited: boolean;
}

type Log = Pick<Session, "entries" | "undone">;

/** Each task of the plan, in order, with its state. With an empty log, the ticks alone decide. */
export function progressOf(
  log: Log,
  { tasks }: { tasks: Task[] },
  checkout: Checkout = () => new Map(),
): TaskProgress[] {
  const { runs, opinions, done } = resultsIn(log, tasks);
  const [lastRuns, lastOpinions] = [latestRecords(tasks, runs), latestRecords(tasks, opinions)];
  const tree = readTree([...lastRuns.values(), ...lastOpinions.values()], done, tasks, checkout);
  // 0.2 made no proofs. What it verified with some work stays done, for as long as there is some.
  const verifiedBefore = new Set(
    done.flatMap((run) => (run.commands && !run.contents && run.files?.length ? run.hash : [])),
  );
  const progress = tasks.map((task): TaskProgress => {
    const [run, opinion] = [withFate(lastRuns.get(task), tree), withFate(lastOpinions.get(task), tree)];
    const known = { task, run: run && { ...run, isCredited: isCreditedBy(opinion, run) }, opinion };
    return { ...known, state: decideState(known, verifiedBefore.has(task.hash)) };
  });
  const built = builtIds(progress);
  // 0.2 had no closing check. A plan that it finished, with ticks and verdicts that have no `contents`, stays finished.
  const unticked = progress.filter(({ task }) => !task.closing && !task.optional && !task.done);
  const wasFinished =
    unticked.length > 0 && unticked.every(({ task, opinion }) => built.has(task.id) && opinion && !opinion.contents);
  for (const each of progress) {
    if (each.task.closing && wasFinished && each.state === "todo" && !each.run && !each.opinion) each.state = "ticked";
    if (each.state === "todo" && !each.task.depends.every((id) => built.has(id))) each.state = "waiting";
  }
  return progress;
}

/** In the order in which it was finished. A task that has commands goes by those, and any other by a seat's verdict. */
export function standingWork(log: Log, tasks: Task[], checkout: Checkout): StandingWork[] {
  const { opinions, done } = resultsIn(log, tasks);
  const findTask = taskFinderForRecords(tasks);
  const works = new Map<Task, Pick<StandingWork, "task" | "first" | "last">>();
  for (const { contents, ...result } of done) {
    const task = findTask(result);
    if (!task || !contents || (!result.commands && commandsOf(task).length > 0)) continue;
    const last = { ...result, contents };
    if (!result.again) works.delete(task);
    works.set(task, { task, first: works.get(task)?.first ?? last, last });
  }
  const lasts = [...works.values()].map(({ last }) => last);
  const lastOpinions = latestRecords(tasks, opinions);
  const tree = readTree([...lasts, ...lastOpinions.values()], done, tasks, checkout);
  return [...works.values()].flatMap((work) => {
    const { task, last } = work;
    const opinion = withFate(lastOpinions.get(task), tree);
    const isCredited = isCreditedBy(opinion, last);
    const isHeld = isCredited || (last.ownership === "shared" && !isDisowned(opinion));
    if (!isHeld || fateOf(last.contents, tree) === "gone") return [];
    return { ...work, isWhole: !isPartlyGone(last.contents, tree), isCredited };
  });
}

function withFate<T extends Result>(result: T | undefined, tree: Tree) {
  return result && { ...result, fate: fateOf(result.contents ?? [], tree) };
}

/** Whether the work that a run was about counts as the task's, given what a seat last said. See `Ownership`. */
function isCreditedBy(opinion: Current<Opinion> | undefined, { ownership }: Result): boolean {
  if (ownership === undefined) return true;
  return ownership === "likely" ? !isDisowned(opinion) : isSeenDone(opinion);
}

function isSeenDone(opinion: Current<Opinion> | undefined): boolean {
  return opinion?.verdict === "done" && !opinion.stale && opinion.fate !== "gone";
}

/** Whether a seat has read the work as it is now, and found nothing of the task in it. */
function isDisowned(opinion: Current<Opinion> | undefined): boolean {
  if (opinion?.verdict !== "missing" || opinion.stale || opinion.again || opinion.fate !== "here") return false;
  return holdsWork(opinion);
}

/** Each list is oldest first. `done` has the runs that passed and the opinions that say so. */
function resultsIn(log: Log, tasks: Task[]) {
  const all = buildingEntriesOldestFirst(log)
    .flatMap<Entry<"evidence"> | Opinion>((entry) => {
      if (entry.kind === "inspection") return (entry.tasks ?? []).map((one) => ({ ...one, entry }));
      return entry.kind === "evidence" ? entry : [];
    })
    .map(restamper(tasks, log.entries));
  const done: Result[] = all.filter((one) => ("commands" in one ? allPassed(one.commands) : one.verdict === "done"));
  return { runs: all.filter((one) => "commands" in one), opinions: all.filter((one) => "verdict" in one), done };
}

/** Reads the files of all `results` at once. */
function readTree(results: Result[], done: Result[], tasks: Task[], checkout: Checkout): Tree {
  const names = results.flatMap(({ contents = [] }) =>
    contents.flatMap(({ file, role }) => (role === "other" ? [] : file)),
  );
  const likelyPaths = [...results, ...tasks].flatMap(({ files = [] }) => files);
  const now = names.length > 0 ? checkout(names, likelyPaths) : new Map<string, string>();
  const history = done.flatMap(({ again, contents = [] }) => (again ? [] : contents));
  return { now, history };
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
function decideState({ task, run, opinion }: Omit<TaskProgress, "state">, wasVerified: boolean): TaskState {
  const unchecked = task.done ? "ticked" : "todo";
  const hasCommands = commandsOf(task).length > 0;
  // 0.2 ran some checks that are now read as prose. Such a run yields to a seat.
  if (run && !run.stale && (hasCommands || (!opinion && allPassed(run.commands)))) {
    if (!allPassed(run.commands)) return "failed";
    if (run.fate === "gone") return unchecked;
    const isProven = proofOf(run) === "proven";
    const hasWork = run.contents ? holdsWork(run) : Boolean(run.files?.length);
    if (!isProven && !task.done && !isSeenDone(opinion) && !(wasVerified && hasWork)) return "todo";
    return run.fate === "changed" ? "changed" : isProven ? "verified" : "passing";
  }
  // A fresh opinion makes up for a stale run only if the task no longer has a command to run.
  if (opinion?.stale || (run?.stale && (!opinion || hasCommands))) return "stale";
  if (!opinion || opinion.verdict === "done") return isSeenDone(opinion) ? "reviewed" : unchecked;
  // Work that is missing has failed only if somebody had ticked it.
  return opinion.verdict === "missing" && !task.done ? "todo" : "failed";
}

/** Whether a task in this state counts as done, so that the tasks that depend on it may start. */
export function isBuilt(state: TaskState): boolean {
  return BUILT.some((built) => built === state);
}

/** The tasks that hold nothing up: those that are built, or that the plan calls finished or cancelled. */
export function builtIds(progress: readonly TaskProgress[]): Set<string> {
  return new Set(progress.filter(({ state, task }) => isBuilt(state) || task.closedAt).map(({ task }) => task.id));
}

/** The first task that is not built, and waits for none that is not. Failed tasks come first, and optional ones last. */
export function nextToBuild(progress: readonly TaskProgress[]): TaskProgress | undefined {
  const built = builtIds(progress);
  const ready = progress.filter(
    ({ state, task }) => !isBuilt(state) && !task.closedAt && task.depends.every((id) => built.has(id)),
  );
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
