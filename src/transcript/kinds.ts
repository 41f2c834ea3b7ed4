// The table of entry kinds. To add a kind, add its row here and its description to `actionOf` in describe.ts.
// Other code asks `hasTrait` what an entry is, and keeps no list of kinds. Stored entries must always parse, so a row
// that has been released may only gain optional fields. docs/format.md sends users here for each kind's keys.
import * as v from "valibot";
import {
  Annotation,
  Attachment,
  Cite,
  CommandRun,
  count,
  Decision,
  flag,
  id,
  identifier,
  Judgement,
  list,
  model,
  name,
  names,
  Ownership,
  Precedent,
  RaisedFinding,
  Response,
  Seat,
  STATUSES,
  TaskChanges,
  taskStamp,
  taskWork,
  text,
  Unproven,
  Usage,
} from "./schema.ts";

export type Trait =
  /** Sets the seats to work, and so opens a `Work`. `nextStep` needs a case for it. */
  | "opensWork"
  /** Its body is the user's own question or topic. */
  | "asks"
  /** A seat's own turn, which may carry a footer. */
  | "spoken"
  /** Its body is a whole version of the plan. */
  | "holdsPlan"
  /** A version of the plan that the lead wrote, as opposed to a person or a merge. */
  | "writesPlan"
  /** May hold the lead's responses to findings. */
  | "responds"
  /** Gives the lead something to draft a plan from. `bf draft` needs one such entry. */
  | "material"
  /** Gives the session its title. */
  | "titles"
  /** Only renames, files or archives the session. It does not count as activity, and leaves a merged session merged. */
  | "filing"
  /** Is about the code that was built, and not the plan. It too leaves a merged session merged. */
  | "building"
  /** Left out of the recap of the last few turns that is shown when a session is resumed. */
  | "bookkeeping"
  /** No seat is ever told of it. */
  | "unheard"
  /** `bf undo` never takes it back. */
  | "permanent"
  /** Adding it to a finalized session gives `bf finalize` nothing new to do. */
  | "keepsFinal"
  /** Its commit renders decisions.md and checkpoint.md again. */
  | "changesRecord"
  /** Its commit renders the plan file and every page again. */
  | "rendersPages";

interface KindRow {
  traits: Trait[];
  /** The front matter, apart from the header that every entry has. */
  fields: v.GenericSchema<unknown, object>;
}

const budget = v.object({ turns: count, tokens: count });
/** For a fork: the id and name of the session that it came from, and the last entry that it took. */
const origin = v.object({ session: id, name: text, entry: id });
/** Seats that had no CLI on the machine where the work ran. */
const absent = v.optional(names);

/** The agent that took a turn. It is left out if that is the agent that the seat began with. See seating.ts. */
const agent = v.optional(name);

/** What any seat's turn may carry. `status` is there only if the reply had a valid footer. */
const spoken = {
  status: v.optional(v.picklist(STATUSES)),
  /** Who should speak next. */
  next: v.optional(name),
  /** The seat's vote for the lead. */
  writer: v.optional(name),
  summary: v.optional(text),
  /** What the seat said before a tool call, on the way to the final message that is its body. */
  earlier: v.optional(text),
  /** Edits of the plan that were not applied, since only the lead changes it: a diff, or blocks that do not fit. */
  proposal: v.optional(text),
  decisions: list(Decision),
  questions: list(text),
  recommended: list(v.object({ question: text, answer: text })),
  /** The refs of the seat's own earlier questions that no longer need the user's answer. */
  answered: list(identifier),
  usage: v.optional(Usage),
  agent,
};
/** `plan` is the hash of the body. `problems` are the errors that `bf check` found in it when it was written. */
const planText = {
  plan: identifier,
  cites: list(Cite),
  problems: list(text),
  /** Only in the record, in place of an earlier version's body: see `ticklessHash` and `tasksOfVersion`. */
  tickless: v.optional(identifier),
  approvedTasks: list(v.object({ id: identifier, hash: identifier })),
};
/**
 * `rulings` has the refs of the rulings that the lead had been sent by this turn. Entries that 0.1 stored lack it.
 * `doubt` says what was wrong with the footer.
 */
const answering = { responses: list(Response), rulings: list(identifier), doubt: v.optional(text) };
/** The file that a plan from outside the council was read from. */
const from = v.optional(text);
/** `remarks` is what the lead said beside the plan, and `removed` names the tasks and sections that it took out. */
const written = { ...spoken, ...planText, ...answering, remarks: v.optional(text), removed: list(text), from };
const planning = { lead: name, reviewers: names, absent };
/** The code that was checked. `commit` is HEAD, `dirty` a hash of what was uncommitted, and `since` where the work began. */
const checked = {
  commit: v.optional(identifier),
  dirty: v.optional(identifier),
  since: v.optional(identifier),
  /** The builders' commits after `since`, if teammates have made others. */
  commits: list(identifier),
};

/**
 * What was built when an amendment was asked for. `because` is the entry that shows why a task failed, and `drift` has
 * the cited files that had changed.
 */
const built = v.object({
  tasks: list(v.object({ id: text, state: text, because: v.optional(id) })),
  drift: list(text),
});

export const KINDS = {
  session: {
    traits: ["titles", "permanent", "unheard", "bookkeeping"],
    fields: v.object({
      session: id,
      title: text,
      seats: v.pipe(v.array(Seat), v.minLength(1)),
      project: v.optional(text),
      /** The branch that it was planned against. */
      base: v.optional(identifier),
      /** The package that it is about, from the repository's root, such as `apps/web`. See session/folder.ts. */
      folder: v.optional(identifier),
      origin: v.optional(origin),
    }),
  },
  fork: {
    traits: ["titles", "permanent", "unheard", "rendersPages"],
    fields: v.object({ title: text, origin }),
  },

  /** What the user typed to an outer agent in plan mode, for the plan that follows. It is talk, like a `message`. */
  typed: {
    traits: ["asks", "keepsFinal"],
    fields: v.object({}),
  },

  // Entries that open work for the seats.
  message: {
    traits: ["opensWork", "asks", "material", "changesRecord"],
    fields: v.object({
      to: names,
      answers: list(identifier),
      budget,
      serial: flag,
      images: list(text),
      attachments: list(Attachment),
      absent,
    }),
  },
  caucus: {
    traits: ["opensWork", "asks", "material"],
    fields: v.object({ seats: names, chair: name, rounds: count, attachments: list(Attachment), absent }),
  },
  "start-draft": {
    traits: ["opensWork"],
    /** With `amend` it is an amendment, and its body says what is wrong. `answering` is a round of `bf pr answer`. */
    fields: v.object({ ...planning, rounds: count, amend: v.optional(built), answering: flag }),
  },
  "start-review": {
    traits: ["opensWork"],
    fields: v.object({ reviewers: names, cold: flag, absent }),
  },
  "start-finalize": {
    traits: ["opensWork"],
    fields: v.object(planning),
  },
  continue: {
    traits: ["unheard", "bookkeeping"],
    /**
     * `continues` is the entry that opened the work. `unblock` tells a seat that said it was blocked to go on. One by `bf`
     * carries the work on after a ruling or a hand edit has interrupted it.
     */
    fields: v.object({ continues: id, budget: v.optional(budget), unblock: flag, absent }),
  },
  retry: {
    traits: ["rendersPages"],
    /** Asks `seat` again. The entries in `discards` no longer stand, as if undone. Its body is the user's note. */
    fields: v.object({ continues: id, seat: name, discards: v.array(id), absent }),
  },

  // The seats' turns.
  reply: {
    traits: ["spoken", "changesRecord"],
    /** A blind opening has `positions` in place of `decisions`: they are one seat's, until a later turn records them. */
    fields: v.object({ ...spoken, tokens: count, round: v.optional(count), positions: list(Decision) }),
  },
  outcome: {
    traits: ["spoken", "changesRecord"],
    fields: v.object(spoken),
  },
  verdict: {
    traits: ["spoken", "changesRecord"],
    fields: v.object(spoken),
  },
  draft: {
    traits: ["spoken", "holdsPlan", "writesPlan", "responds", "changesRecord"],
    fields: v.object(written),
  },
  revision: {
    traits: ["spoken", "holdsPlan", "writesPlan", "responds", "changesRecord"],
    fields: v.object({ ...written, amended: v.optional(TaskChanges) }),
  },
  answer: {
    traits: ["spoken", "responds", "changesRecord"],
    fields: v.object({
      ...spoken,
      ...answering,
      /** The hash of the plan text that the lead was answering about, and did not change. */
      leaves: v.optional(identifier),
      /** The reply could be taken neither as a plan nor as an answer, so the lead is asked again. */
      incomplete: flag,
      /** Why it is incomplete: edit blocks that could not be applied, or what its document would have deleted. */
      misses: list(v.object({ why: text, quote: text })),
      drops: list(text),
    }),
  },
  review: {
    traits: ["spoken", "changesRecord"],
    fields: v.object({
      ...spoken,
      plan: identifier,
      findings: list(RaisedFinding),
      /** The refs of the findings that it closes. */
      accept: list(identifier),
      /** Made in a fresh chat, which had the plan and none of the debate. */
      cold: flag,
      /** The seat's earlier review whose unclear footer this one was asked to restate. It has nothing to do with `bf amend`. */
      amends: v.optional(id),
      /** What was wrong with its footer. */
      doubt: v.optional(text),
      /** Objections with no valid severity. They are not findings yet: the seat is asked to rate them. */
      unrated: list(RaisedFinding),
    }),
  },
  /** A seat's summary for a new chat. The brief that `bf handoff` prints for a builder is something else, and is not stored. */
  handoff: {
    traits: ["material", "keepsFinal"],
    fields: v.object({
      for: name,
      reason: v.picklist(["adopt", "relay", "overflow", "context"]),
      usage: v.optional(Usage),
      agent,
    }),
  },

  // The record.
  edit: {
    traits: ["holdsPlan", "changesRecord"],
    /** `landed` is the branch, such as `main`, on which a merged plan was edited. */
    fields: v.object({ ...planText, from, landed: v.optional(identifier) }),
  },
  checkpoint: {
    traits: ["rendersPages"],
    fields: v.object({
      plan: identifier,
      /** A hash of the entries that were finalized. */
      covers: v.optional(identifier),
      /** The tasks that were done only by the file that the plan came from, or by GSD's `summary` beside it. */
      built: list(identifier),
      summary: v.optional(text),
    }),
  },
  lead: {
    traits: [],
    fields: v.object({ lead: name }),
  },
  seat: {
    traits: ["keepsFinal"],
    /** `fill` gives the seat to another agent. For the other changes, `agent` is the one that they were meant for. */
    fields: v.object({
      seat: name,
      change: v.picklist(["add", "set", "fill", "remove"]),
      agent: name,
      model,
      effort: model,
      role: v.optional(text),
      unset: list(v.picklist(["model", "effort", "role"])),
    }),
  },
  title: {
    traits: ["titles", "filing", "unheard", "bookkeeping"],
    fields: v.object({ title: text }),
  },
  project: {
    traits: ["filing", "unheard", "bookkeeping", "keepsFinal"],
    fields: v.object({ project: v.optional(text) }),
  },
  archive: {
    traits: ["filing", "unheard", "bookkeeping", "keepsFinal"],
    fields: v.object({ archived: v.boolean() }),
  },
  ruling: {
    traits: ["material", "changesRecord"],
    /**
     * `answers` is the ref of a question, and `replaces` has the refs of rulings, decisions or precedents. `supersedes`
     * is only read: it is how 0.1 and 0.2 stored a replaced ruling, by the id of its entry.
     */
    fields: v.object({
      answers: v.optional(identifier),
      supersedes: v.optional(id),
      replaces: list(identifier),
    }),
  },
  waiver: {
    traits: ["changesRecord"],
    /** `finding` and `also` are the refs of the findings that it waives. `code` says that `bf verify` raised them all. */
    fields: v.object({ finding: identifier, also: list(identifier), code: flag }),
  },
  dismissal: {
    traits: ["changesRecord"],
    fields: v.object({ dismisses: v.array(identifier) }),
  },
  precedent: {
    traits: ["bookkeeping", "keepsFinal"],
    fields: v.object({ items: v.array(Precedent) }),
  },
  undo: {
    traits: ["permanent", "unheard", "rendersPages", "keepsFinal"],
    fields: v.object({ undoes: v.array(id) }),
  },
  /** The user's own comments on the plan, from one `bf comment`. A `comment` is a reviewer's, on a pull request. */
  annotation: {
    traits: ["changesRecord"],
    fields: v.object({ comments: v.array(Annotation) }),
  },
  /** It has only the header's `labels`. See `Journal.join`. */
  labels: {
    traits: ["permanent", "unheard", "bookkeeping", "keepsFinal"],
    fields: v.object({}),
  },
  /** Its id is a hash, so that two clones agree on it. It claims no label. */
  comment: {
    traits: ["permanent", "changesRecord"],
    fields: v.object({
      /** The comment's id on its forge, which is the same on every clone. */
      source: identifier,
      /** The forge's id for the thread of comments in which to post a reply. */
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
      /** The entry that has the comment as it was before it was edited, resolved or deleted. */
      supersedes: v.optional(id),
    }),
  },

  // The code, checked against the plan. None of this changes the plan or its approval.
  evidence: {
    traits: ["building", "unheard", "bookkeeping", "keepsFinal"],
    fields: v.object({
      ...taskStamp,
      ...checked,
      ...taskWork,
      commands: v.pipe(v.array(CommandRun), v.minLength(1)),
      unproven: v.optional(Unproven),
      ownership: v.optional(Ownership),
    }),
  },
  "start-verify": {
    traits: ["opensWork", "building", "unheard", "bookkeeping", "keepsFinal"],
    /** Its body is empty, unless the plan in the working tree differed from the log's. Then it is that plan. */
    fields: v.object({
      seat: name,
      ...checked,
      /** A task is `unclaimed` if nobody has said that it is built. It is then no fault that it is missing. */
      tasks: v.array(v.object({ ...taskStamp, ...taskWork, unclaimed: flag })),
      absent,
    }),
  },
  inspection: {
    traits: ["spoken", "building", "unheard", "keepsFinal"],
    fields: v.object({
      ...spoken,
      tasks: list(v.object({ ...Judgement.entries, ...taskStamp, ...taskWork })),
      /** A finding has a `task` if it is the verdict on that task, such as `T2 is missing`. */
      findings: list(v.object({ ...RaisedFinding.entries, task: v.optional(identifier) })),
      /** The findings of earlier inspections that this one replaces. */
      accept: list(identifier),
      doubt: v.optional(text),
    }),
  },
} satisfies Record<string, KindRow>;

export type Kind = keyof typeof KINDS;

/** The kinds whose row has one of the traits. */
export type KindWith<T extends Trait> = {
  [K in Kind]: [Extract<(typeof KINDS)[K]["traits"][number], T>] extends [never] ? never : K;
}[Kind];

/** Undefined for a kind that this release does not know. */
export function rowOf(kind: string): KindRow | undefined {
  return Object.hasOwn(KINDS, kind) ? KINDS[kind as Kind] : undefined;
}

/** Whether an entry's kind has any of the traits. The compiler then allows the fields that all such kinds share. */
export function hasTrait<E extends { kind: string }, T extends Trait>(
  entry: E | undefined,
  ...traits: T[]
): entry is Extract<E, { kind: KindWith<T> }> {
  const row = entry && rowOf(entry.kind);
  return row !== undefined && traits.some((trait) => row.traits.includes(trait));
}

/**
 * Whether a merged session that gains this entry still counts as merged, although the default branch lacks the entry.
 * That is so for whatever leaves the planning as it was:
 *
 * - renaming, filing or archiving the session, and claiming labels
 * - checking the code, and waiving a finding about the code
 * - a `continue`, which may be for such a check; if a planning turn follows it, that turn reopens the session
 * - an `edit` that only copies the plan from the default branch
 */
export function isBesidePlan({ kind, code, landed }: { kind?: unknown; code?: unknown; landed?: unknown }): boolean {
  if (kind === "edit") return landed !== undefined;
  return (
    hasTrait({ kind: String(kind) }, "filing", "building") ||
    kind === "continue" ||
    kind === "labels" ||
    (kind === "waiver" && code === true)
  );
}
