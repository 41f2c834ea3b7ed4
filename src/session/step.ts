// What `nextStep` can return: seats to call, a checkpoint to write, or a pause. The rules are in each step.ts under
// council/. The types are here because the spool and the events hold these values too.
import type { Entry } from "../transcript/entry.ts";
import type { Spoken } from "../transcript/session.ts";

/** What is left of a thread's budget as a counted turn begins. */
export interface Countdown {
  turn: number;
  turns: number;
  tokensLeft: number;
}

/** What one seat is asked to do. */
export type SeatTask =
  /** The seat's own answer to the user's message. */
  | { kind: "answer"; blind: boolean }
  | {
      kind: "debate";
      countdown: Countdown;
      why: "passed" | "read" | "return" | "vote" | "unblocked" | "proposal";
      from?: string;
    }
  /** Round 0 is the blind position. */
  | { kind: "caucus"; round: number; rounds: number }
  | { kind: "outcome" }
  | { kind: "verdict" }
  /** `again` after a reply that held no plan. */
  | { kind: "write"; again: boolean }
  /**
   * With `separateChat`, the turn runs in a new native chat, and the seat's usual chat never hears of it. That is for a
   * cold review, and for a lead that has to review its own plan.
   */
  | { kind: "review"; cold: boolean; separateChat: boolean }
  | { kind: "footer"; review: Entry<"review">; separateChat: boolean }
  /** Reads the code against the plan. `first` is an earlier answer that was in doubt. */
  | { kind: "inspect"; opening: Entry<"start-verify">; first?: Entry<"inspection">; separateChat: true };

/** For example, `TaskOfKind<"debate">` is the task that has a `countdown`. */
export type TaskOfKind<Kind extends SeatTask["kind"]> = Extract<SeatTask, { kind: Kind }>;

export interface Assignment {
  seat: string;
  task: SeatTask;
  /** Turns that the seat must not see yet, so that it does not anchor on a peer. */
  hidden: Spoken[];
}

/** Why the floor is back with the user. The values are part of the `--json` output. */
export type PauseReason =
  | "idle"
  | "answered"
  | "converged"
  | "blocked"
  | "budget"
  | "caucus"
  | "drafted"
  | "signed-off"
  | "rounds"
  | "reviewed"
  | "inspected"
  | "no-plan"
  | "blockers"
  | "finalized";

export type Step =
  /** The seats take these turns at once. */
  | { kind: "turns"; turns: Assignment[] }
  | { kind: "checkpoint" }
  | { kind: "pause"; reason: PauseReason /** The turns that caused a `blocked`. */; by?: Spoken[] };

export function turnsOf(seats: readonly string[], task: SeatTask, hidden: Spoken[] = []): Step {
  return { kind: "turns", turns: seats.map((seat) => ({ seat, task, hidden })) };
}

export function pause(reason: PauseReason, by?: Spoken[]): Step {
  return { kind: "pause", reason, by };
}
