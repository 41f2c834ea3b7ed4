// The fields of the stored form, version 1, as described in docs/format.md.
// Released sessions must always parse: only add to them.
import * as v from "valibot";

export const SEAT_NAME = /^[a-z][a-z0-9-]{0,31}$/;
export const MAX_SEATS = 16;
/** A model or effort name reaches a command line, so it can never look like a flag. */
export const MODEL_NAME = /^[A-Za-z0-9][\w.:/@[\]+-]{0,199}$/;

/** Somebody's words, which are masked before they are stored. */
export const text = v.string();
/** A value that code makes or checks, and compares later. It is stored as it is. */
export const identifier = v.pipe(v.string(), v.metadata({ identifier: true }));
export const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const amount = v.pipe(v.number(), v.finite(), v.minValue(0));
export const id = v.pipe(identifier, v.regex(/^[A-Za-z0-9]{12,64}$/));
export const name = v.pipe(identifier, v.regex(SEAT_NAME));
export const names = v.array(name);
export const model = v.optional(v.pipe(identifier, v.regex(MODEL_NAME)));
export const flag = v.optional(v.boolean());
export const list = <T extends v.GenericSchema>(item: T) => v.optional(v.array(item));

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
/** A file that came with a message. Its words are material, and not the user's own. */
export const Attachment = v.object({ name: text, text });
/** `replaces` holds refs, of this session or of another. */
export const Decision = v.object({
  choice: text,
  why: v.optional(text),
  rejected: list(text),
  replaces: list(identifier),
});
/** A record of a merged plan, as a council was told it. `id` is its label there, and `ref` is made by `refIn`. */
export const Precedent = v.object({
  ref: identifier,
  session: identifier,
  kind: v.picklist(["ruling", "waived", "decision"]),
  id: identifier,
  by: text,
  at: v.pipe(identifier, v.isoTimestamp()),
  turn: count,
  text,
});
export const RaisedFinding = v.object({
  severity: v.picklist(["blocker", "major", "minor"]),
  title: text,
  detail: v.optional(text),
});
export const Response = v.object({
  finding: identifier,
  action: v.picklist(["fixed", "disputed", "acknowledged"]),
  why: v.optional(text),
  /** For a person's comment, which can be reworded: a hash of the words that were answered. */
  words: v.optional(identifier),
});

/** A task as it stood: its id, the hash of its text, and a hash of the tasks that it depends on. */
export const taskStamp = { task: identifier, hash: identifier, after: v.optional(identifier) };
export const VERDICTS = ["done", "partly", "missing", "different"] as const;
/** A seat's word on one task. `at` is a `path:line`. */
export const Judgement = v.object({
  task: identifier,
  verdict: v.picklist(VERDICTS),
  at: v.optional(text),
  why: v.optional(text),
});
/** One command, run. With no `exit`, `ended` says what stopped it. `tail` is the end of a failure's output. */
export const CommandRun = v.object({
  command: text,
  exit: v.optional(count),
  ended: v.optional(text),
  tail: v.optional(text),
});

/** What an amendment did to each task, by id. An `affected` one is unchanged, and depends on one that is not. */
export const TaskChanges = v.object({
  changed: list(text),
  added: list(text),
  removed: list(text),
  affected: list(text),
  kept: list(text),
});

export const HEADER = v.object({
  id,
  seq: count,
  thread: id,
  by: name,
  at: v.pipe(text, v.isoTimestamp()),
  author: v.optional(text),
  withheld: flag,
});
