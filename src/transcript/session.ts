import type { Decision, Entry, EntryWith, RaisedFinding, Response, Seat } from "./entry.ts";

export type PlanEntry = EntryWith<"holdsPlan">;
export type WorkOpening = EntryWith<"opensWork">;
/** A turn in which a seat speaks for itself, and may carry a footer. */
export type Spoken = EntryWith<"spoken">;

export interface SessionSeat extends Seat {
  /** What `bf seat` set, which beats the config. */
  chosen?: Pick<Seat, "model" | "effort">;
  role?: string;
}

export interface Budget {
  turns: number;
  tokens: number;
}

/** What the user set the seats to do: one thread, and the `continue` threads that carry it on. */
export interface Work<Opening extends WorkOpening = WorkOpening> {
  opening: Opening;
  /** The opening entry of the thread that takes the next turn. */
  thread: Entry;
  turns: Spoken[];
  absent: string[];
  /** The budget in force, and how many turns had been taken when it was granted. */
  grant?: Budget & { from: number };
  /** How many turns had been taken when the user last told a blocked seat to go on. Those no longer pause the work. */
  unblocked: number;
  /** The turns whose `writer` vote changed that seat's vote. */
  newVotes: Set<string>;
  checkpointed: boolean;
}

export interface FindingResponse extends Omit<Response, "finding"> {
  entry: EntryWith<"responds">;
}

export interface Finding extends RaisedFinding {
  ref: string;
  label: string;
  /** The review or inspection that raised it, or the latest text of the pull-request comment. */
  raised: Entry<"review" | "inspection" | "comment">;
  /** The task whose verdict it is, in an inspection. */
  task?: string;
  state: "open" | "answered" | "closed" | "waived";
  /** The lead's answers, oldest first. */
  answers: FindingResponse[];
  /** The review in which its seat read the last answer and did not accept it. */
  upheld?: Entry<"review">;
  /** The entry that closed or waived it. */
  settled?: Entry;
}

interface Replaceable {
  ref: string;
  label: string;
  /** The refs that it set out to replace, as stored. Those of other sessions are only here. */
  replaces: string[];
  /** What it took the place of in this session. */
  retires: Choice[];
  /** What took its place. There are several if one turn split it, or if two clones each replaced it. */
  replacedBy?: Choice[];
}

export interface Ruling extends Replaceable {
  kind: "ruling";
  entry: Entry<"ruling">;
  question?: Question;
}

export interface RecordedDecision extends Replaceable, Omit<Decision, "replaces"> {
  kind: "decision";
  /** The turn that first stated it. */
  entry: Spoken;
  /** The ruling that it would have replaced. A seat cannot do that, so the decision is never in force. */
  against?: Ruling;
}

/** Something settled, by the user or by the council. */
export type Choice = Ruling | RecordedDecision;

export interface Question {
  ref: string;
  label: string;
  text: string;
  /** The turn that first asked it. */
  entry: Spoken;
  askers: string[];
  recommended?: { answer: string; by: string };
  /** The turn in which it stopped the council. The user's next message then answers it. */
  stopped?: Spoken;
  /** What closed it: the user's answer, their dismissal, or a turn of a seat that asked it. */
  answer?: Entry<"ruling" | "message" | "dismissal"> | Spoken;
}

export interface Ledger {
  findings: Finding[];
  rulings: Ruling[];
  questions: Question[];
  decisions: RecordedDecision[];
  /** Groups of choices that all stand, though each was made to settle the same point. */
  conflicts: Choice[][];
}

/** Everything that a log says, derived by `replay`. */
export interface Session extends Ledger {
  id: string;
  title: string;
  project?: string;
  /** The branch that it was planned against, if its first entry says. */
  base?: string;
  archived: boolean;
  origin?: Entry<"fork">["origin"];
  /** The council as it is now, and as it began. */
  seats: SessionSeat[];
  founders: Seat[];
  /** The entries that stand, in replay order. */
  entries: Entry[];
  byId: Map<string, Entry>;
  /** The entries that an `undo` took back or a `retry` discarded. */
  undone: Entry[];
  nextSeq: number;
  votes: Map<string, string>;
  lead?: string;
  leadFrom?: "user" | "votes" | "default";
  /** Who was addressed last. */
  route?: string[];
  plans: PlanEntry[];
  plan?: PlanEntry;
  reviews: Entry<"review">[];
  checkpoint?: Entry<"checkpoint">;
  /** The work that has the floor. */
  work?: Work;
  /** The latest draft, review or finalize, even if there has been talk since. */
  planning?: Work;
}
