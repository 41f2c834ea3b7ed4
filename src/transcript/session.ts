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

export interface Ruling {
  ref: string;
  label: string;
  entry: Entry<"ruling">;
  replacedBy?: Ruling;
}

export interface Question {
  ref: string;
  label: string;
  text: string;
  entry: Spoken;
  answer?: Entry<"ruling" | "message">;
}

export interface Ledger {
  findings: Finding[];
  rulings: Ruling[];
  questions: Question[];
  decisions: (Decision & { entry: Spoken })[];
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
