// The stored form, version 1, as described in docs/format.md. Released sessions must always parse: only add to it.
import * as v from "valibot";
import { MODEL_NAME, SEAT_NAME } from "./entry.ts";

/** Somebody's words, which are masked before they are stored. */
const text = v.string();
/** A value that code makes or checks, and compares later. It is stored as it is. */
const identifier = v.pipe(v.string(), v.metadata({ identifier: true }));
const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const amount = v.pipe(v.number(), v.finite(), v.minValue(0));
const id = v.pipe(identifier, v.regex(/^[A-Za-z0-9]{12,64}$/));
const name = v.pipe(identifier, v.regex(SEAT_NAME));
const names = v.array(name);
const model = v.optional(v.pipe(identifier, v.regex(MODEL_NAME)));
const flag = v.optional(v.boolean());
const list = <T extends v.GenericSchema>(item: T) => v.optional(v.array(item));

export const Seat = v.object({ name, agent: text, model, effort: model });
export const Usage = v.object({
  input: amount,
  cached: amount,
  output: amount,
  cost: v.optional(amount),
  context: v.optional(amount),
  window: v.optional(amount),
  model: v.optional(text),
});
/** A file that a plan cites, as it was in the working tree. With no `hash`, there was no such file. */
export const Cite = v.object({ path: text, hash: v.optional(identifier), lines: v.optional(count) });
export const Decision = v.object({ choice: text, why: v.optional(text), rejected: list(text) });
export const RaisedFinding = v.object({
  severity: v.picklist(["blocker", "major", "minor"]),
  title: text,
  detail: v.optional(text),
});
export const Response = v.object({
  finding: identifier,
  action: v.picklist(["fixed", "disputed", "acknowledged"]),
  why: v.optional(text),
});

export const HEADER = v.object({
  id,
  seq: count,
  thread: id,
  by: name,
  at: v.pipe(text, v.isoTimestamp()),
  author: v.optional(text),
});

const budget = v.object({ turns: count, tokens: count });
const origin = v.object({ session: id, name: text, entry: id });
/** Seats that had no CLI on the machine where the work ran. */
const absent = v.optional(names);

/** What any seat's turn may carry. `status` is there only if the reply had a valid footer. */
const spoken = {
  status: v.optional(v.picklist(["continuing", "converged", "blocked"])),
  next: v.optional(name),
  writer: v.optional(name),
  summary: v.optional(text),
  decisions: list(Decision),
  questions: list(text),
  usage: v.optional(Usage),
};
const planText = { plan: identifier, cites: list(Cite), problems: list(text) };
/** `remarks` is what the lead said beside the plan, and `removed` names the tasks and sections that it took out. */
const written = { ...spoken, ...planText, responses: list(Response), remarks: v.optional(text), removed: list(text) };
const planning = { lead: name, reviewers: names, absent };

export const KINDS = {
  session: v.object({
    session: id,
    title: text,
    seats: v.pipe(v.array(Seat), v.minLength(1)),
    project: v.optional(text),
    origin: v.optional(origin),
  }),
  fork: v.object({ title: text, origin }),

  // Entries that open work for the seats.
  message: v.object({ to: names, budget, serial: flag, images: list(text), absent }),
  caucus: v.object({ seats: names, chair: name, rounds: count, absent }),
  "start-draft": v.object({ ...planning, rounds: count }),
  "start-review": v.object({ reviewers: names, cold: flag, absent }),
  "start-finalize": v.object(planning),
  continue: v.object({ continues: id, budget: v.optional(budget), unblock: flag, absent }),

  // The seats' turns.
  reply: v.object({ ...spoken, tokens: count, round: v.optional(count) }),
  outcome: v.object(spoken),
  verdict: v.object(spoken),
  draft: v.object(written),
  revision: v.object(written),
  answer: v.object({
    ...spoken,
    responses: list(Response),
    incomplete: flag,
    /** Why it is incomplete: edit blocks that could not be applied, or what its document would have deleted. */
    misses: list(v.object({ why: text, quote: text })),
    drops: list(text),
  }),
  review: v.object({
    ...spoken,
    plan: identifier,
    findings: list(RaisedFinding),
    accept: list(identifier),
    cold: flag,
    amends: v.optional(id),
    /** What was wrong with its footer. */
    doubt: v.optional(text),
  }),
  handoff: v.object({
    for: name,
    reason: v.picklist(["adopt", "relay", "overflow", "context"]),
    usage: v.optional(Usage),
  }),

  // The record.
  edit: v.object(planText),
  checkpoint: v.object({ plan: identifier }),
  lead: v.object({ lead: name }),
  title: v.object({ title: text }),
  project: v.object({ project: v.optional(text) }),
  archive: v.object({ archived: v.boolean() }),
  ruling: v.object({ answers: v.optional(identifier), supersedes: v.optional(id) }),
  waiver: v.object({ finding: identifier }),
  undo: v.object({ undoes: v.array(id) }),
  comment: v.object({
    /** Names the comment on its forge, the same on every clone. */
    source: identifier,
    /** Names the conversation that a reply belongs in. */
    conversation: v.optional(identifier),
    login: text,
    url: v.optional(text),
    path: v.optional(text),
    line: v.optional(count),
    quote: v.optional(text),
    outdated: flag,
    blocking: flag,
    resolved: flag,
    deleted: flag,
    verdict: v.optional(v.picklist(["approved", "changes-requested"])),
    supersedes: v.optional(id),
  }),
};
