// The types of a replayed session. replay.ts builds one, and standing.ts answers questions about it.
import type { Annotation, Decision, Entry, EntryWith, Precedent, RaisedFinding, Response, Seat } from "./entry.ts";
import type { Claims, Labelled } from "./labels.ts";

export type PlanEntry = EntryWith<"holdsPlan">;
type WorkOpening = EntryWith<"opensWork">;
/** A turn in which a seat speaks for itself, and may carry a footer. */
export type Spoken = EntryWith<"spoken">;

export interface SessionSeat extends Seat {
  /** The model and effort that `bf seat` set. They override the config. */
  chosen?: Pick<Seat, "model" | "effort">;
  role?: string;
}

/** How long the seats may talk among themselves after one message. */
export interface Budget {
  turns: number;
  tokens: number;
}

/** One thing that the user set the seats to do, such as a question or a draft. `bf continue` and `bf retry` carry it on. */
export interface Work<Opening extends WorkOpening = WorkOpening> {
  opening: Opening;
  /** The entry whose thread the next turn joins: `opening`, or the last `continue` or `retry`. */
  thread: Entry;
  turns: Spoken[];
  /** The seats that have no CLI on the machine where that thread ran. */
  absent: string[];
  /** The budget in force. It counts from `turns[from]`, since `bf continue` can grant a new one. */
  grant?: Budget & { from: number };
  /** A turn that says `blocked` pauses the work, unless it is among the first `unblocked` turns: the user has said to go on. */
  unblocked: number;
  /** The ids of the turns in which a seat voted for another lead than before. */
  newVotes: Set<string>;
  /** Whether the work has ended in a checkpoint. */
  checkpointed: boolean;
}

interface FindingResponse extends Omit<Response, "finding"> {
  entry: EntryWith<"responds">;
}

export interface Finding extends RaisedFinding, Labelled {
  /** The entry that raised it. For a pull-request comment, that is the one with its latest text. */
  raised: Entry<"review" | "inspection" | "comment" | "annotation">;
  /** For a comment of the user's, its words and its place in the plan. */
  comment?: Annotation;
  /** For a finding such as `T2 is missing`, the id of that task. */
  task?: string;
  state: "open" | "answered" | "closed" | "waived";
  /** The lead's answers, oldest first. */
  answers: FindingResponse[];
  /** The review in which the reviewer read the lead's last answer, and did not accept it. */
  upheld?: Entry<"review">;
  /** The entry that closed or waived it. */
  settled?: Entry;
}

/** A finding that the user made with `bf comment`. */
export type UserComment = Finding & { comment: Annotation };

interface Replaceable extends Labelled {
  /** The refs of what it replaces, as stored. They may name choices of other sessions, which `retires` cannot hold. */
  replaces: string[];
  /** The choices of this session that it replaced. */
  retires: Choice[];
  /** The choices that replaced it. There are several if one turn split it in two, or if two clones each replaced it. */
  replacedBy?: Choice[];
}

export interface Ruling extends Replaceable {
  kind: "ruling";
  entry: Entry<"ruling">;
  /** The question that it answers. */
  question?: Question;
  /** The words of that question, even if the turn that asked it has been taken back. */
  asked?: string;
}

export interface RecordedDecision extends Replaceable, Omit<Decision, "replaces"> {
  kind: "decision";
  /** The turn that first stated it. */
  entry: Spoken;
  /** Set if the seat said that this decision replaces a ruling. A seat cannot do that, so the decision is never in force. */
  against?: Ruling;
}

/** Something settled, by the user or by the council. */
export type Choice = Ruling | RecordedDecision;

export interface Question extends Labelled {
  text: string;
  /** The turn that first asked it. */
  entry: Spoken;
  askers: string[];
  recommended?: { answer: string; by: string };
  /** The turn in which a seat said that it was blocked on this question. The user's next message then answers it. */
  stopped?: Spoken;
  /** What closed it: the user's ruling, message or dismissal, or a turn in which the seat said that it needs no answer. */
  answer?: Entry<"ruling" | "message" | "dismissal"> | Spoken;
}

/** A precedent that this session's seats were sent, with the entry that holds it. */
export interface HeardPrecedent extends Precedent, Labelled {
  entry: Entry<"precedent">;
}

/** Anything that has a label. */
export type Recorded = Finding | Choice | Question | HeardPrecedent;

export interface Ledger {
  findings: Finding[];
  rulings: Ruling[];
  questions: Question[];
  decisions: RecordedDecision[];
  /** Groups of choices that all stand, though each was made to settle the same point. */
  conflicts: Choice[][];
  precedents: HeardPrecedent[];
  claims: Claims;
}

/** Everything that a log says, derived by `replay`. */
export interface Session extends Ledger {
  id: string;
  title: string;
  project?: string;
  /** The branch that it was planned against, if its first entry says. */
  base?: string;
  /** The package of a monorepo that it is about, such as `apps/web`. Undefined means the repository's root. */
  folder?: string;
  archived: boolean;
  /** For a fork, the session that it came from. */
  origin?: Entry<"fork">["origin"];
  /** The seats as they are now. */
  seats: SessionSeat[];
  /** The seats that the session began with. */
  founders: Seat[];
  /** The entries that stand, in replay order. */
  entries: Entry[];
  byId: Map<string, Entry>;
  /** The entries that an `undo` took back or a `retry` discarded. */
  undone: Entry[];
  nextSeq: number;
  /** For each seat, the seat that it last voted for as the lead. */
  votes: Map<string, string>;
  lead?: string;
  leadFrom?: "user" | "votes" | "default";
  /** The seats that the user's last message went to. A message that names no seat goes to them too. */
  route?: string[];
  /** Every version of the plan, oldest first. `plan` is the last. */
  plans: PlanEntry[];
  plan?: PlanEntry;
  reviews: Entry<"review">[];
  checkpoint?: Entry<"checkpoint">;
  /** The work that was opened or carried on last. It may be finished: `nextStep` says. */
  work?: Work;
  /** The latest draft, review or finalize, even if there has been talk since. */
  planning?: Work;
}
