// What one session leaves for later plans. It depends only on the session's files, so it is cached by their id.
// A change to what it says needs a new `DIGEST_VERSION` in past.ts.

import { BfError } from "../base/errors.ts";
import { nonEmpty } from "../base/lists.ts";
import { oneLine } from "../base/text.ts";
import type { Snapshot } from "../git/log.ts";
import { citedIn } from "../plan/citations.ts";
import { taskOf } from "../plan/progress.ts";
import { type Plan, tryReadPlan } from "../plan/read.ts";
import { planTextOf } from "../session/view.ts";
import { speakerOf } from "../transcript/describe.ts";
import { allPassed, type Entry, refOf, USER } from "../transcript/entry.ts";
import { historyOf, objectionOf, sentenceOf } from "../transcript/finding.ts";
import { tickless } from "../transcript/plan-hash.ts";
import { isForeign } from "../transcript/precedent.ts";
import { replay } from "../transcript/replay.ts";
import type { Choice, Finding, Session } from "../transcript/session.ts";
import { dissentOf, raiserOf } from "../transcript/standing.ts";
import { partOf, stemsOfFiles, type Topic, topicOf, vocabularyOf } from "./relevance.ts";

/** In characters. `bf show <turn>` has the rest. */
const LONGEST_TEXT = 2000;
const LONGEST_PLAN = 100_000;

/** A ruling, a decision, an objection that was not met, or a finding that was waived. */
export interface Item {
  kind: "ruling" | "decision" | "dissent" | "waived";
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
  /** The tasks that its own words name, and the files that those words and tasks name. */
  tasks: string[];
  files: string[];
  /** Refs of what it replaces in other sessions, and of what replaced it in its own. */
  replaces?: string[];
  replacedBy?: string[];
  terms: string[];
}

/** The code for one task, as `bf verify` found it done. The fields are those of its entry. */
export interface BuiltTask extends Pick<Entry<"evidence">, "task" | "hash" | "commit" | "dirty" | "since"> {
  files: string[];
}

/** Most of what a session leaves. A search reads it only for the few plans that its `Digest` points to. */
export interface Details {
  built: BuiltTask[];
  items: Item[];
}

export interface Digest {
  id: string;
  title: string;
  archived: boolean;
  forked: boolean;
  /** When the session began. */
  at: string;
  /** How many entries it has, by which the later of two copies is told. */
  length: number;
  /** The files that its plan names, and those that its tasks changed. */
  files: string[];
  /** The files that its items name. */
  itemFiles: string[];
  topic: Topic;
  /** See `Searchable`. */
  vocabulary: string;
  /** Whether any of its items replaces one of another session. */
  overrules: boolean;
  /** Its `Details`, as JSON. */
  bulk: Buffer;
  /** The paths of the turns that could not be read. */
  damaged: string[];
}

type Statement = Omit<Item, "tasks" | "files" | "terms" | "by" | "at" | "turn"> & {
  entry: Entry;
  by?: string;
  path?: string;
};

export function digestOf(snapshot: Snapshot): Digest {
  const session = replay(snapshot.entries);
  const [first] = session.entries;
  if (!first) throw new BfError("no-entries", "It has no entry that can be read.");
  const text = planTextOf(snapshot, session) ?? "";
  const said = saidIn(session);

  // Parsing is most of the cost, and a plan's entry already lists the files that it names.
  const isLogged = tickless(text) === tickless(session.plan?.body ?? "");
  const needsTasks = said.some((each) => /\bT\d|\b(?:task|step) \d/i.test(wordsOf(each).join("\n")));
  const parsed = needsTasks || !isLogged ? tryReadPlan(text) : undefined;
  const plan = parsed instanceof BfError ? undefined : parsed;
  const built = builtIn(session);
  const named = plan?.files ?? session.plan?.cites?.map(({ path }) => path) ?? [];
  const fileStems = stemsOfFiles(named);
  const source = [text, ...said.flatMap(wordsOf)].join("\n");
  const items = said.map((each) => itemOf(each, { source, plan, built, fileStems }));
  const topic = topicOf(session.title, text.slice(0, LONGEST_PLAN), fileStems);
  return {
    id: session.id,
    title: oneLine(session.title, 120),
    archived: session.archived,
    forked: session.origin !== undefined,
    at: first.at,
    length: snapshot.entries.length,
    files: [...new Set([...named, ...built.flatMap(({ files }) => files)])],
    itemFiles: [...new Set(items.flatMap(({ files }) => files))],
    topic,
    vocabulary: vocabularyOf(topic, items),
    overrules: items.some(({ replaces }) => replaces),
    bulk: Buffer.from(JSON.stringify({ built, items } satisfies Details)),
    damaged: snapshot.damaged.map(({ path }) => path),
  };
}

function saidIn(session: Session): Statement[] {
  const choices = [...session.rulings, ...session.decisions]
    // A seat's wish to replace a ruling never was a decision.
    .filter((choice) => choice.kind === "ruling" || !choice.against)
    .map((choice) => choiceIn(session, choice));
  const objections = dissentOf(session).map(({ by, words, entry, finding }): Statement => {
    if (!finding) return { kind: "dissent", ref: refOf(entry, 0), text: words, entry, by };
    return findingSaid(finding);
  });
  return [...choices, ...objections];
}

function choiceIn({ questions }: Session, choice: Choice): Statement {
  const { kind, ref, label, entry } = choice;
  const foreign = choice.replaces.filter(isForeign);
  const replaces = nonEmpty(foreign);
  const common = { kind, ref, label, entry, replaces, replacedBy: choice.replacedBy?.map((each) => each.ref) };
  if (choice.kind === "decision") return { ...common, text: choice.choice, why: choice.why, rejected: choice.rejected };
  return { ...common, text: entry.body, question: questions.find(({ answer }) => answer === entry)?.text };
}

function findingSaid(finding: Finding): Statement {
  const { ref, label, raised, settled, answers, state } = finding;
  const path = raised.kind === "comment" && !raised.path?.startsWith(".botference/") ? raised.path : undefined;
  const common = { ref, label, path, text: objectionOf(finding) };
  if (state === "waived" && settled) return { ...common, kind: "waived", why: settled.body, entry: settled };
  const answer = historyOf(finding)[answers.length - 1];
  const why = answer && sentenceOf(answer);
  return { ...common, kind: "dissent", why, entry: raised, by: raiserOf(finding) };
}

function wordsOf({ text, why, question, rejected = [] }: Statement): string[] {
  return [text, why, question, ...rejected].flatMap((part) => part?.slice(0, LONGEST_TEXT) || []);
}

/** What an item's words are read against. */
interface Setting {
  /** The plan's text, and every item's. */
  source: string;
  plan?: Plan;
  built: BuiltTask[];
  fileStems: string[];
}

function itemOf(said: Statement, { source, plan, built, fileStems }: Setting): Item {
  const { entry, by, path, text, why, question, rejected, ...rest } = said;
  const parts = wordsOf(said);
  const numbers = [...parts.join("\n").matchAll(/\b(?:T|task |step )(\d+(?:\.\d+)*)\b/gi)].map(([, number]) => number);
  const all = plan?.tasks ?? [];
  const tasks = all.filter(({ id }) => numbers.includes(id.replace(/^T/, "")));
  const changed = built.filter((work) => tasks.some((task) => task === taskOf(all, work)));
  const files = [citedIn(parts.join("\n").split("\n")), ...tasks, ...changed].flatMap((each) => each.files);
  return {
    ...rest,
    text: clipped(text),
    why: why && clipped(why),
    question: question && clipped(question),
    rejected: rejected?.map(clipped),
    by: by ?? (entry.by === USER ? speakerOf(entry) : `@${entry.by}`),
    at: entry.at,
    turn: entry.seq,
    tasks: tasks.map(({ id }) => id),
    files: [...new Set(path ? [path, ...files] : files)],
    terms: parts.map((part) => partOf(part, source, fileStems)),
  };
}

function clipped(text: string): string {
  return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT).toWellFormed()}…` : text.trim();
}

/** Oldest first. A task that failed its check may not have been started, so it says nothing of who changed a file. */
function builtIn({ entries }: Session): BuiltTask[] {
  const built: BuiltTask[] = [];
  let inspected: Entry<"start-verify"> | undefined;
  const add = (
    { commit, dirty, since }: Partial<BuiltTask>,
    { task, hash, files = [] }: Omit<BuiltTask, "files"> & Partial<BuiltTask>,
  ) => {
    if (files.length > 0) built.push({ task, hash, commit, dirty, since, files });
  };
  for (const entry of entries) {
    if (entry.kind === "start-verify") inspected = entry;
    if (entry.kind === "evidence" && allPassed(entry.commands)) add(entry, entry);
    if (entry.kind !== "inspection" || !inspected) continue;
    const done = new Set(entry.tasks?.flatMap(({ task, verdict }) => (verdict === "done" ? task : [])));
    for (const task of inspected.tasks) if (done.has(task.task)) add(inspected, task);
  }
  return [...new Map(built.map((work) => [JSON.stringify(work), work])).values()];
}
