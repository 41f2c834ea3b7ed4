// Reduces a session to what `bf why` searches: its rulings, decisions, findings and tasks, and the files they concern.
// A digest depends only on the session's files, so it is cached until those change.

import { BfError } from "../base/errors.ts";
import { nonEmpty } from "../base/lists.ts";
import { oneLine } from "../base/text.ts";
import type { Snapshot } from "../git/log.ts";
import { citedIn } from "../plan/citations.ts";
import { type Plan, type Task, tryReadPlan } from "../plan/read.ts";
import { taskFinderForRecords } from "../plan/same-task.ts";
import { planTextOf } from "../session/load/plan-file.ts";
import { speakerOf } from "../transcript/describe.ts";
import { allPassed, type Entry, refOf, USER } from "../transcript/entry.ts";
import { historyOf, objectionOf, sentenceOf } from "../transcript/finding.ts";
import { isForeign } from "../transcript/precedent.ts";
import { replay } from "../transcript/replay.ts";
import type { Choice, Finding, Session } from "../transcript/session.ts";
import { dissentOf, isAboutCode, raiserOf } from "../transcript/standing.ts";
import { fileNameStems, type Phrase, planTopic, recordPhrase, type Topic } from "./relevance.ts";

/** Longer texts are cut to this many characters. `bf show <turn>` prints the whole. */
const LONGEST_TEXT = 2000;
const LONGEST_PLAN = 100_000;

export interface Item {
  /** `dissent` is an objection that was not met, and `finding` any other that was not waived, such as a fixed one. */
  kind: "ruling" | "waived" | "decision" | "dissent" | "finding" | "task";
  ref: string;
  label?: string;
  text: string;
  /** The reason for a decision or a waiver, or the lead's answer to an objection. */
  why?: string;
  rejected?: string[];
  /** The question that a ruling answers. */
  question?: string;
  /** A person's name, or `@seat`. */
  by: string;
  at: string;
  turn: number;
  /** The ids of the tasks that its text names, such as `T3`. */
  tasks: string[];
  /** The files that its text names, and those of its `tasks`. */
  files: string[];
  /** Refs of the items in other sessions that it replaces. */
  replaces?: string[];
  /** Refs of the items in its own session that replaced it. */
  replacedBy?: string[];
  /** For a task: whether it is ticked, or `bf verify` found it done. */
  isBuilt?: boolean;
  /** A task or a `finding`. It never matches by its plan's subject alone, or `bf why export` would list them all. */
  isDetail: boolean;
  /** Its text, reason, question and rejected options, for searching. */
  phrases: Phrase[];
}

/** The code for one task, as `bf verify` found it done. The fields are those of its entry. */
export interface BuiltTask extends Pick<Entry<"evidence">, "task" | "hash" | "commit" | "dirty" | "since" | "commits"> {
  files: string[];
}

export interface Digest {
  id: string;
  title: string;
  archived: boolean;
  forked: boolean;
  /** When the session began. */
  at: string;
  /** Of two copies of a session, the one with more entries is the later. */
  entryCount: number;
  /** The files that its plan names, and those that its tasks changed. */
  files: string[];
  topic: Topic;
  items: Item[];
  /** Each has its task's id and title in the plan as it is now. The title is empty if the task has gone. */
  built: (BuiltTask & { title: string })[];
  /** The paths of the turns that could not be read. */
  damaged: string[];
}

type Statement = Omit<Item, "tasks" | "files" | "isDetail" | "phrases" | "by" | "at" | "turn"> & {
  entry: Entry;
  by?: string;
  path?: string;
};

export function digestOf(snapshot: Snapshot): Digest {
  const session = replay(snapshot.entries);
  const [first] = session.entries;
  if (!first) throw new BfError("no-entries", "It has no entry that can be read.");
  const text = planTextOf(snapshot, session) ?? "";
  const said = statementsIn(session);

  const parsed = tryReadPlan(text);
  const plan = parsed instanceof BfError ? undefined : parsed;
  const built = builtTasks(session);
  const cites = session.plan?.cites ?? [];
  const named = plan?.files ?? cites.map(({ path }) => path);
  const fileStems = fileNameStems(named);
  const source = [text, ...said.flatMap(textsOf)].join("\n");
  const findTask = taskFinderForRecords(plan?.tasks ?? []);
  const workByTask = new Map<Task | undefined, BuiltTask[]>(plan?.tasks.map((task) => [task, []]));
  for (const work of built) workByTask.get(findTask(work))?.push(work);
  const background = { source, plan, workByTask, fileStems };
  // In a monorepo, a plan about `apps/web` may say `src/a.ts` for `apps/web/src/a.ts`.
  const rooted = new Map(cites.map(({ path, file = path }) => [path, file]));
  const fromRoot = (paths: string[]) => [...new Set(paths.map((path) => rooted.get(path) ?? path))];
  const items = [...said.map((each) => itemOf(each, background)), ...taskItems(session, first, background)];
  const topic = planTopic(session.title, text.slice(0, LONGEST_PLAN), fileStems);
  return {
    id: session.id,
    title: oneLine(session.title, 120),
    archived: session.archived,
    forked: session.origin !== undefined,
    at: first.at,
    entryCount: snapshot.entries.length,
    files: fromRoot([...named, ...built.flatMap(({ files }) => files)]),
    topic,
    items: items.map((item) => ({ ...item, files: fromRoot(item.files) })),
    built: built.map((work) => ({
      ...work,
      task: findTask(work)?.id ?? work.task,
      title: findTask(work)?.title ?? "",
    })),
    damaged: snapshot.damaged.map(({ path }) => path),
  };
}

function statementsIn(session: Session): Statement[] {
  const choices = [...session.rulings, ...session.decisions]
    // A decision with `against` tried to replace a person's ruling, which a seat cannot do, so it never held.
    .filter((choice) => choice.kind === "ruling" || !choice.against)
    .map(choiceStatement);
  const dissent = dissentOf(session);
  const objections = dissent.map(({ by, words, entry, finding }): Statement => {
    if (!finding) return { kind: "dissent", ref: refOf(entry, 0), text: words, entry, by };
    return findingStatement(finding, "dissent");
  });
  const listed = new Set(dissent.map(({ finding }) => finding));
  const others = session.findings
    .filter((finding) => !listed.has(finding) && !isAboutCode(finding))
    // A pull-request comment that changed nothing may have been only a greeting.
    .filter(({ raised, answers }) => raised.kind !== "comment" || answers.at(-1)?.action === "fixed");
  return [...choices, ...objections, ...others.map((finding) => findingStatement(finding, "finding"))];
}

function choiceStatement(choice: Choice): Statement {
  const { kind, ref, label, entry } = choice;
  const foreign = choice.replaces.filter(isForeign);
  const replaces = nonEmpty(foreign);
  const common = { kind, ref, label, entry, replaces, replacedBy: choice.replacedBy?.map((each) => each.ref) };
  if (choice.kind === "decision") return { ...common, text: choice.choice, why: choice.why, rejected: choice.rejected };
  return { ...common, text: entry.body, question: choice.asked };
}

function findingStatement(finding: Finding, kind: "dissent" | "finding"): Statement {
  const { ref, label, raised, settled, answers, state } = finding;
  const path = raised.kind === "comment" && !raised.path?.startsWith(".botference/") ? raised.path : undefined;
  const common = { ref, label, path, text: objectionOf(finding) };
  if (state === "waived" && settled) return { ...common, kind: "waived", why: settled.body, entry: settled };
  const answer = historyOf(finding)[answers.length - 1];
  const why = answer && sentenceOf(answer);
  return { ...common, kind, why, entry: raised, by: raiserOf(finding) };
}

function textsOf({ text, why, question, rejected = [] }: Statement): string[] {
  return [text, why, question, ...rejected].flatMap((part) => part?.slice(0, LONGEST_TEXT) || []);
}

/** What the rest of the session tells about one item. */
interface Background {
  /** The plan's text, and every item's. */
  source: string;
  plan?: Plan;
  workByTask: Map<Task | undefined, BuiltTask[]>;
  fileStems: string[];
}

function itemOf(said: Statement, { source, plan, workByTask, fileStems }: Background): Item {
  const { entry, by, path, text, why, question, rejected, ...rest } = said;
  const parts = textsOf(said);
  const numbers = [...parts.join("\n").matchAll(/\b(?:T|task |step )(\d+(?:\.\d+)*)\b/gi)].map(([, number]) => number);
  const tasks = (plan?.tasks ?? []).filter(({ id }) => numbers.includes(id.replace(/^T/, "")));
  const changed = tasks.flatMap((task) => workByTask.get(task) ?? []);
  const files = [citedIn(parts.join("\n").split("\n")), ...tasks, ...changed].flatMap((each) => each.files);
  return {
    ...rest,
    text: clipped(text),
    why: why && clipped(why),
    question: question && clipped(question),
    rejected: rejected?.map(clipped),
    by: by ?? authorOf(entry),
    at: entry.at,
    turn: entry.seq,
    tasks: tasks.map(({ id }) => id),
    files: path ? [path, ...files] : files,
    isDetail: said.kind === "finding",
    phrases: parts.map((part) => recordPhrase(part, source, fileStems)),
  };
}

/** A task's `ref` is its text's hash, and its `at` the session's start, so `recordsOf` finds it the same in every copy. */
function taskItems(session: Session, first: Entry, { plan, workByTask, fileStems }: Background): Item[] {
  const written = session.plan ?? first;
  return (plan?.tasks ?? []).map((task) => ({
    kind: "task",
    ref: `task#${task.hash}`,
    label: task.id,
    text: clipped(task.title),
    by: authorOf(written),
    at: first.at,
    turn: written.seq,
    tasks: [task.id],
    files: [task, ...(workByTask.get(task) ?? [])].flatMap(({ files }) => files),
    isBuilt: task.done || Boolean(workByTask.get(task)?.length),
    isDetail: true,
    phrases: [recordPhrase(task.source.slice(0, LONGEST_TEXT), "", fileStems)],
  }));
}

function authorOf(entry: Entry): string {
  return entry.by === USER ? speakerOf(entry) : `@${entry.by}`;
}

function clipped(text: string): string {
  return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT).toWellFormed()}…` : text.trim();
}

/** The tasks that `bf verify` found done, oldest first. One that failed is left out: it may not have been started. */
function builtTasks({ entries }: Session): BuiltTask[] {
  let built: BuiltTask[] = [];
  let inspected: Entry<"start-verify"> | undefined;
  const add = (
    { commit, dirty, since, commits }: Partial<BuiltTask>,
    { task, hash, files = [] }: Omit<BuiltTask, "files"> & Partial<BuiltTask>,
  ) => {
    if (files.length > 0) built.push({ task, hash, commit, dirty, since, commits, files });
  };
  for (const entry of entries) {
    if (entry.kind === "start-verify") inspected = entry;
    if (entry.kind === "evidence" && allPassed(entry.commands) && isAuthor(entry)) add(entry, entry);
    if (entry.kind !== "inspection" || !inspected) continue;
    const done = new Set(entry.tasks?.flatMap(({ task, verdict }) => (verdict === "done" ? task : [])));
    // The commands may have passed by other work, in which the seat found nothing of the task.
    const missing = new Set(
      entry.tasks?.flatMap(({ hash, verdict, again }) => (verdict === "missing" && !again ? hash : [])),
    );
    const { commit, dirty } = inspected;
    built = built.filter((work) => !(missing.has(work.hash) && work.commit === commit && work.dirty === dirty));
    for (const task of inspected.tasks) if (done.has(task.task)) add(inspected, task);
  }
  return [...new Map(built.map((work) => [JSON.stringify(work), work])).values()];
}

/** A check that proves nothing does not make the task an author of the work that it was checked beside. */
function isAuthor({ unproven, together, ownership = "likely" }: Entry<"evidence">): boolean {
  return !(unproven && together) && ownership === "likely";
}
