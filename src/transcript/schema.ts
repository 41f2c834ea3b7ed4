// The schemas from which kinds.ts builds each kind of entry. docs/format.md sends users here. What a release
// has stored must always parse, so add only optional fields.
import * as v from "valibot";

export const SEAT_NAME = /^[a-z][a-z0-9-]{0,31}$/;
export const MAX_SEATS = 16;
/** A model's or effort's name is passed on a command line, so it must not start with `-`. */
export const MODEL_NAME = /^[A-Za-z0-9][\w.:/@[\]+-]{0,199}$/;

/** Somebody's words, which are masked before they are stored. */
export const text = v.string();
/** A value that code compares later, such as an id or a hash. It is never masked. See text-fields.ts. */
export const identifier = v.pipe(v.string(), v.metadata({ identifier: true }));
export const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const amount = v.pipe(v.number(), v.finite(), v.minValue(0));
export const id = v.pipe(identifier, v.regex(/^[A-Za-z0-9]{12,64}$/));
export const name = v.pipe(identifier, v.regex(SEAT_NAME));
export const names = v.array(name);
export const model = v.optional(v.pipe(identifier, v.regex(MODEL_NAME)));
export const flag = v.optional(v.boolean());
export const list = <T extends v.GenericSchema>(item: T) => v.optional(v.array(item));

/** How a seat ends its turn, in its footer. */
export const STATUSES = ["continuing", "converged", "blocked"] as const;

export const Seat = v.object({ name, agent: text, model, effort: model });
/** What one turn used, in tokens, with its `cost` in US dollars. `context` is how much of the model's `window` was full. */
export const Usage = v.object({
  input: amount,
  cached: amount,
  output: amount,
  cost: v.optional(amount),
  context: v.optional(amount),
  window: v.optional(amount),
  model: v.optional(text),
});
/**
 * A file that a plan cites, as it was in the working tree. With no `hash`, there was no such file. If `path` was found in
 * the session's folder, `file` is its path from the root: `apps/web/src/a.ts` for `src/a.ts`.
 */
export const Cite = v.object({
  path: text,
  file: v.optional(text),
  hash: v.optional(identifier),
  lines: v.optional(count),
});
/** A file that came with a message. Seats are told to weigh its text, and not to take it as the user's instructions. */
export const Attachment = v.object({ name: text, text });
/** `rejected` has the options that were turned down. `replaces` has refs, of this session or of another. */
export const Decision = v.object({
  choice: text,
  why: v.optional(text),
  rejected: list(text),
  replaces: list(identifier),
});
/** A ruling, waiver or decision of a merged plan, as a council was told it. `id` is its label there, such as `R1`. See `refIn` for `ref`. */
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
/**
 * One comment from `bf comment`. `line` and `last` count in the text whose hash is `plan`, `task` is the task that has
 * those lines, and `quote` the words that it is about. With none of these, it is on the whole plan.
 */
export const Annotation = v.object({
  text,
  plan: identifier,
  line: v.optional(count),
  last: v.optional(count),
  task: v.optional(identifier),
  quote: v.optional(text),
});
/** The lead's answer to the finding whose ref is `finding`. */
export const Response = v.object({
  finding: identifier,
  /** `no-reply` is for a pull-request comment that asks nothing, such as thanks. */
  action: v.picklist(["fixed", "disputed", "acknowledged", "no-reply"]),
  why: v.optional(text),
  /** For a person's comment, which can be reworded: a hash of the words that were answered. */
  words: v.optional(identifier),
});

/** A task as it was when it was checked: its id, the hash of its text, and as `after` a hash of all that it depends on. */
export const taskStamp = { task: identifier, hash: identifier, after: v.optional(identifier) };
export const VERDICTS = ["done", "partly", "missing", "different"] as const;
/** A seat's verdict on one task, after reading the code. `at` is where it found the work, as `path:line`. */
export const Judgement = v.object({
  task: identifier,
  verdict: v.picklist(VERDICTS),
  at: v.optional(text),
  why: v.optional(text),
});
/**
 * The result of one command. If it has no `exit` code, `ended` says what stopped it. `tail` is the end of a failure's
 * output. For a command that passed, that is the failure of its proof.
 */
export const CommandRun = v.object({
  command: text,
  exit: v.optional(count),
  ended: v.optional(text),
  /** It passed, but the test runner's own summary says that it ran nothing. */
  noTest: flag,
  /** It passed, and was shown to fail without the work. That is the task's proof. */
  failedWithout: flag,
  tail: v.optional(text),
});
/** Why a task's commands passed and proved nothing. `NOT_PROVEN` has each in words. */
export const Unproven = v.picklist([
  "passes-without",
  "no-work",
  "fails-in-copy",
  "absolute-path",
  "too-large",
  "no-copy",
]);
/**
 * Set if a check such as `npm test` might fail without anybody's work, so that a proof alone does not show whose it is.
 * - `likely`: the task names a changed file, or is the only one that claims the work. A seat's "missing" overrules that.
 * - `shared`: it is claimed, but the work may be another task's or a teammate's. It counts once a seat finds it done.
 * - `guessed`: the same, and nobody has claimed it. Until a seat finds it done, the work is free for another task.
 */
export const Ownership = v.picklist(["likely", "shared", "guessed"]);
/**
 * A file when a task was checked. `file` is the `shortHash` of its path, and `before` and `after` are its content ids
 * without and with the work. Its `role` is `work` for the task's main files, `test` for its tests, and `other` for
 * another task's.
 */
export const FileContent = v.object({
  file: identifier,
  before: v.optional(identifier),
  after: v.optional(identifier),
  role: v.optional(v.picklist(["work", "test", "other"])),
});
/** The code that a result is about. 0.1 and 0.2 stored only `files`. */
export const taskWork = {
  /** The paths that the work changed, apart from those that only other tasks name, and untracked ones that none does. */
  files: list(text),
  contents: list(FileContent),
  /** The ids of the tasks whose work could not be told from this one's. */
  together: list(identifier),
  /** The work is that of an earlier result, and only each file's `after` is new. */
  again: flag,
};

/** What an amendment did to each task, by id. An `affected` one is unchanged, and depends on one that is not. */
export const TaskChanges = v.object({
  changed: list(text),
  added: list(text),
  removed: list(text),
  affected: list(text),
  kept: list(text),
});

/** The fields that every entry has. */
export const HEADER = v.object({
  id,
  /** One more than the highest `seq` on the clone that wrote it. Two clones can use the same number. */
  seq: count,
  /** The id of the entry that opened its thread, such as the message that a reply answers. An opening entry has its own. */
  thread: id,
  /** A seat's name, `USER`, `BF`, `REVIEWER` or an `outerName`. */
  by: name,
  at: v.pipe(text, v.isoTimestamp()),
  /** The git identity of the person who ran the command. Only a thread's opening entry has it. */
  author: v.optional(text),
  /** This is only the stub of a turn that was taken back before it was published. See withheld.ts. */
  withheld: flag,
  /** The labels that it claims, each with a ref: `F3 k3v9x0q2m7ab#1`. See labels.ts. */
  labels: list(identifier),
});
