// The record is a session's log with the talk left out. It is all that a pull request holds of the log,
// and `replay` reads its lines as it reads turn files. pr/record.ts decides which bodies go with them.
import { BfError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { type Entry, entryPath } from "./entry.ts";
import { hasTrait, KINDS, type Kind } from "./kinds.ts";
import { HEADER } from "./schema.ts";
import { isIdentifier, type Shape } from "./text-fields.ts";

/** `inside("findings", ["title"])` lists `findings` and `findings.title`. */
const inside = (field: string, keys: string[]) => [field, ...keys.map((key) => `${field}.${key}`)];

const FOOTER = [
  ...["status", "next", "writer", "agent", "questions", "answered"],
  ...inside("decisions", ["choice", "why", "rejected", "replaces"]),
  ...inside("recommended", ["question", "answer"]),
];
const RESPONSES = ["rulings", "doubt", ...inside("responses", ["why", "words"])];
const PLAN = ["tickless", "approvedTasks", "problems", "from", ...inside("cites", ["path", "file", "hash", "lines"])];
const FINDINGS = [
  "accept",
  "doubt",
  ...inside("findings", ["title", "detail", "task"]),
  ...inside("unrated", ["severity", "title", "detail"]),
];
const CODE = ["commit", "dirty", "since", "commits"];
const WORK = ["after", "files", "together", "again", ...inside("contents", ["before", "after", "role"])];

/**
 * What the record keeps of each kind. An optional field that is not listed is left out, and a required one loses its
 * words. So a new field or kind is private until it is added here.
 */
const KEPT: { [K in Kind]?: string[] } = {
  session: ["title", "project", "base", "folder", "origin", ...inside("seats", ["agent", "model", "effort"])],
  fork: ["title"],
  message: ["answers", "serial", "absent"],
  caucus: ["absent"],
  "start-draft": ["absent", "answering", "amend", "amend.drift", ...inside("amend.tasks", ["id", "state", "because"])],
  "start-review": ["cold", "absent"],
  "start-finalize": ["absent"],
  continue: ["budget", "unblock", "absent"],
  retry: ["absent"],
  reply: [...FOOTER, "round"],
  outcome: FOOTER,
  verdict: FOOTER,
  draft: [...FOOTER, ...RESPONSES, ...PLAN],
  revision: [
    ...[...FOOTER, ...RESPONSES, ...PLAN],
    ...inside("amended", ["changed", "added", "removed", "affected", "kept"]),
  ],
  answer: [...FOOTER, ...RESPONSES, "leaves", "incomplete"],
  review: [...FOOTER, ...FINDINGS, "cold", "amends"],
  handoff: ["agent"],
  edit: [...PLAN, "landed"],
  checkpoint: ["covers", "built", "summary"],
  seat: ["model", "effort", "unset"],
  title: ["title"],
  project: ["project"],
  ruling: ["answers", "supersedes", "replaces"],
  waiver: ["also", "code"],
  annotation: inside("comments", ["text", "line", "last", "task"]),
  precedent: inside("items", ["by", "text"]),
  comment: [
    ...["conversation", "login", "url", "path", "line", "quote", "outdated"],
    ...["blocking", "resolved", "deleted", "verdict", "supersedes"],
  ],
  evidence: [
    ...CODE,
    ...WORK,
    "unproven",
    "ownership",
    ...inside("commands", ["command", "exit", "ended", "noTest", "failedWithout"]),
  ],
  "start-verify": [...CODE, "absent", ...inside("tasks", [...WORK, "unclaimed"])],
  inspection: [...FOOTER, ...FINDINGS, ...inside("tasks", [...WORK, "at", "why"])],
};
const KEPT_HEADER = ["at", "author", "withheld", "labels"];

/** The entry as a line of the record, with `body` in place of its own. */
export function abridge(entry: Entry, body = ""): Entry {
  const header = keptOf(entry, HEADER, KEPT_HEADER);
  const fields = keptOf(entry, KINDS[entry.kind].fields, KEPT[entry.kind] ?? []);
  return { ...Object(header), kind: entry.kind, ...Object(fields), body, abridged: true };
}

/** The keys come out in the schema's order, so that every clone writes an entry as the same line. */
function keptOf(value: unknown, shape: Shape, kept: string[], path = ""): unknown {
  const { wrapped, item, entries } = shape;
  if (wrapped) return keptOf(value, wrapped, kept, path);
  if (item) return (value as unknown[]).map((each) => keptOf(each, item, kept, path));
  if (!entries) return typeof value !== "string" || kept.includes(path) || isIdentifier(shape) ? value : "";
  const fields = Object.entries(entries).flatMap(([key, inner]) => {
    const [field, at] = [Object(value)[key], path === "" ? key : `${path}.${key}`];
    const stays = field !== undefined && (inner.type !== "optional" || kept.includes(at));
    return stays ? [[key, keptOf(field, inner, kept, at)]] : [];
  });
  return Object.fromEntries(fields);
}

/**
 * Joins logs that may each have a copy of an entry. A turn file beats a line of the record, and either beats the stub of a
 * withheld turn. Of two lines the longer wins, since one record has a plan's text and the next no longer does.
 */
export function bestCopies(entries: readonly Entry[]): Entry[] {
  const best = new Map<string, Entry>();
  for (const entry of entries) {
    const known = best.get(entryPath(entry));
    if (!known || isBetter(entry, known)) best.set(entryPath(entry), entry);
  }
  return [...best.values()];
}

function isBetter(entry: Entry, other: Entry): boolean {
  const rank = ({ withheld, abridged }: Entry) => (withheld ? 0 : 2) + (abridged ? 0 : 1);
  if (rank(entry) !== rank(other) || !entry.abridged) return rank(entry) > rank(other);
  const [line, otherLine] = [JSON.stringify(entry), JSON.stringify(other)];
  return line.length === otherLine.length ? line > otherLine : line.length > otherLine.length;
}

/** Whether this clone has only the record's line for an entry, and that line has none of its words. */
export function lacksWords(entry: Entry | undefined): boolean {
  return entry?.abridged === true && entry.body === "";
}

/** Throws if `entry` is a version of the plan whose text this clone lacks. */
export function requirePlanText(entry: Entry | undefined): void {
  if (hasTrait(entry, "holdsPlan") && lacksWords(entry)) throw wordsNotHere(`The plan of turn ${entry.seq}`);
}

/** `what` starts a sentence, as in "The conversation". */
export function wordsNotHere(what: string): BfError {
  return new BfError(
    "not-published",
    `${what} is not on this clone: a pull request holds only the plan and its record.`,
    {
      hint: `Once its author has run ${bf("sync")}, get it with ${bf("resume")} and then ${bf("sync")}. Nothing was changed.`,
    },
  );
}
