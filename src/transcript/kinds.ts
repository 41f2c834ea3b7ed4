// The table of entry kinds. To add a kind, add its row here and its description to `actionOf` in describe.ts.
// Other code asks `hasTrait` what an entry is, and keeps no list of kinds. Released rows may only gain optional fields.
import * as v from "valibot";
import {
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
  Precedent,
  RaisedFinding,
  Response,
  Seat,
  TaskChanges,
  taskStamp,
  text,
  Usage,
} from "./schema.ts";

export type Trait =
  /** Sets the seats to work, so the floor must know its first step. */
  | "opensWork"
  /** The user's own question or topic. */
  | "asks"
  /** A seat's own turn, which may carry a footer. */
  | "spoken"
  /** Its body is a whole version of the plan. */
  | "holdsPlan"
  /** A version of the plan that the lead wrote, as opposed to a person or a merge. */
  | "writesPlan"
  /** May hold the lead's responses to findings. */
  | "responds"
  /** Gives the lead something to draft a plan from. */
  | "material"
  /** Gives the session its title. */
  | "titles"
  /** Only names or files the session: it is not activity, and does not reopen a merged session. */
  | "filing"
  /** Is about the code that was built, and not the plan. It does not reopen a merged session either. */
  | "building"
  /** Left out of the recap of what was last said. */
  | "bookkeeping"
  /** No seat is ever told of it. */
  | "unheard"
  /** `bf undo` never takes it back. */
  | "permanent"
  /** After a checkpoint, it leaves nothing new to finalize. */
  | "keepsFinal"
  /** Its commit renders decisions.md and checkpoint.md again. */
  | "changesRecord"
  /** Its commit renders the plan file and every page again. */
  | "rendersPages";

interface KindRow {
  traits: Trait[];
  /** The front matter, apart from the header that every entry has. */
  fields: v.GenericSchema<unknown, object>;
  /**
   * Written with `optional: true`, so that a release that does not know the kind skips the entry. Without it, such a
   * release refuses the session. Set it only where the session is still told truthfully without the entry.
   */
  optional?: true;
}

const budget = v.object({ turns: count, tokens: count });
const origin = v.object({ session: id, name: text, entry: id });
/** Seats that had no CLI on the machine where the work ran. */
const absent = v.optional(names);

/** The agent that took a turn, where that is not the one that the seat began with. See seating.ts. */
const agent = v.optional(name);

/** What any seat's turn may carry. `status` is there only if the reply had a valid footer. */
const spoken = {
  status: v.optional(v.picklist(["continuing", "converged", "blocked"])),
  next: v.optional(name),
  writer: v.optional(name),
  summary: v.optional(text),
  decisions: list(Decision),
  questions: list(text),
  recommended: list(v.object({ question: text, answer: text })),
  /** The refs of the seat's own questions that it needs no more. */
  answered: list(identifier),
  usage: v.optional(Usage),
  agent,
};
const planText = { plan: identifier, cites: list(Cite), problems: list(text) };
/** `rulings` holds the refs of all that the lead was sent for this turn. Older entries lack it. */
const answering = { responses: list(Response), rulings: list(identifier) };
/** `remarks` is what the lead said beside the plan, and `removed` names the tasks and sections that it took out. */
const written = { ...spoken, ...planText, ...answering, remarks: v.optional(text), removed: list(text) };
const planning = { lead: name, reviewers: names, absent };
/** The code that was checked: HEAD, a hash of what was uncommitted, and the commit that the work began from. */
const checked = { commit: v.optional(identifier), dirty: v.optional(identifier), since: v.optional(identifier) };

/** Each task's state, with the entry that failed it, and the cited files that have changed. */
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
      origin: v.optional(origin),
    }),
  },
  fork: {
    traits: ["titles", "permanent", "unheard", "rendersPages"],
    fields: v.object({ title: text, origin }),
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
    /** With `amend` it is an amendment, and its body says what is wrong. */
    fields: v.object({ ...planning, rounds: count, amend: v.optional(built) }),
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
    fields: v.object({ continues: id, budget: v.optional(budget), unblock: flag, absent }),
  },
  retry: {
    traits: ["rendersPages"],
    /** It carries work on without the entries that it discards. Its body is the user's note. */
    fields: v.object({ continues: id, seat: name, discards: v.array(id), absent }),
  },

  // The seats' turns.
  reply: {
    traits: ["spoken", "changesRecord"],
    fields: v.object({ ...spoken, tokens: count, round: v.optional(count) }),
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
      /** The plan text that the lead had before it, and left as it is. */
      leaves: v.optional(identifier),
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
      accept: list(identifier),
      cold: flag,
      amends: v.optional(id),
      /** What was wrong with its footer. */
      doubt: v.optional(text),
    }),
  },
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
    /** `from` names the file that `bf review` took it from, and `landed` the branch on which a merged plan was edited. */
    fields: v.object({ ...planText, from: v.optional(text), landed: v.optional(identifier) }),
  },
  checkpoint: {
    traits: ["rendersPages"],
    /** `covers` is a hash of the entries that were finalized. */
    fields: v.object({ plan: identifier, covers: v.optional(identifier) }),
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
    /** `supersedes` is the entry of a ruling that it replaces, and `replaces` holds the refs of anything else. */
    fields: v.object({ answers: v.optional(identifier), supersedes: v.optional(id), replaces: list(identifier) }),
  },
  waiver: {
    traits: ["changesRecord"],
    /** `also` has the other findings that it covers. With `code`, all of them are about the code. */
    fields: v.object({ finding: identifier, also: list(identifier), code: flag }),
  },
  dismissal: {
    traits: ["changesRecord"],
    fields: v.object({ dismisses: v.array(identifier) }),
    optional: true,
  },
  precedent: {
    traits: ["bookkeeping", "keepsFinal"],
    fields: v.object({ items: v.array(Precedent) }),
    optional: true,
  },
  undo: {
    traits: ["permanent", "unheard", "rendersPages", "keepsFinal"],
    fields: v.object({ undoes: v.array(id) }),
  },
  comment: {
    traits: ["permanent", "changesRecord"],
    fields: v.object({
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
  },

  // The code, checked against the plan. None of this changes the plan or its approval, so an older release can skip it.
  evidence: {
    traits: ["building", "unheard", "bookkeeping", "keepsFinal"],
    /** `files` are those that the work had changed, apart from any that only other tasks name. */
    fields: v.object({
      ...taskStamp,
      ...checked,
      files: list(text),
      commands: v.pipe(v.array(CommandRun), v.minLength(1)),
    }),
    optional: true,
  },
  "start-verify": {
    traits: ["opensWork", "building", "unheard", "bookkeeping", "keepsFinal"],
    /** Its body is the plan as it was in the working tree, where that is not the log's. */
    fields: v.object({ seat: name, ...checked, tasks: v.array(v.object({ ...taskStamp, files: list(text) })), absent }),
    optional: true,
  },
  inspection: {
    traits: ["spoken", "building", "unheard", "keepsFinal"],
    fields: v.object({
      ...spoken,
      tasks: list(v.object({ ...Judgement.entries, ...taskStamp })),
      /** A finding with a `task` is that task's verdict. */
      findings: list(v.object({ ...RaisedFinding.entries, task: v.optional(identifier) })),
      /** The findings of earlier inspections that this one replaces. */
      accept: list(identifier),
      doubt: v.optional(text),
    }),
    optional: true,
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
 * Filing a session and checking the code leave its planning where it was, so a merged session stays merged. So does a
 * `continue`, until a planning turn follows it, and an edit that only records what the default branch has.
 */
export function isBesidePlan({ kind, code, landed }: { kind: string; code?: boolean; landed?: string }): boolean {
  if (kind === "edit") return landed !== undefined;
  return hasTrait({ kind }, "filing", "building") || kind === "continue" || (kind === "waiver" && code === true);
}
