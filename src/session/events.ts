import type { Failure } from "../agents/agent.ts";
import type { Entry } from "../transcript/entry.ts";
import type { Session, Spoken, UserComment } from "../transcript/session.ts";
import type { Spent } from "../transcript/usage.ts";
import type { Countdown, PauseReason, SeatTask } from "./step.ts";

export type TaskName = SeatTask["kind"] | "handoff";

export interface SeatFailure extends Failure {
  seat: string;
  /** Commands that each let the work go on without this agent, such as `seat remove @codex`. */
  instead?: string[];
}

/** How a run of the council ended. */
export interface Pause {
  /** `yielded`: a newer message took the floor. */
  reason: PauseReason | "yielded" | "interrupted" | "failed";
  /** The turns that asked for the user. */
  by?: Spoken[];
  failures?: SeatFailure[];
  /** Set if a `bf retry` of this seat failed or was interrupted, so that its old answer stands. */
  retry?: string;
}

/** What one run did to the plan. */
export interface PlanNews {
  /** Set only if the run wrote the first draft. */
  tasks?: { id: string; title: string }[];
  /** What its revisions changed, from the version numbered `since`, as `bf diff` counts them. */
  lines?: { added: number; removed: number };
  since: number;
  /** The reviewers' findings that the lead answered, with what it did about each. */
  answered: { label: string; title: string; action: string }[];
  /** The tasks and sections that the run's revisions took out. */
  removed: string[];
}

/** One of the user's comments, after a run in which the lead answered it or should have. */
export interface CommentNews {
  finding: UserComment;
  /** The lines that changed where it is, each after a `+` or `-`. Undefined for a comment on the whole plan. */
  changes?: string[];
}

/** The council never prints. The terminal, `--json` and the room all listen to these. */
export type CouncilEvent =
  | { type: "session"; name: string; branch: string; session: Session; created: boolean }
  | { type: "notice"; text: string }
  /** A `quiet` turn sends no `text` events, only `progress`. */
  | { type: "turn-start"; seat: string; task: TaskName; quiet: boolean; countdown?: Countdown }
  | { type: "text"; seat: string; text: string }
  | { type: "progress"; seat: string; words: number }
  /** A `note` is the seat's own words, which its CLI labels as commentary. It is not recorded. */
  | { type: "activity"; seat: string; text: string; note?: true }
  /** The text so far was dropped by the seat's CLI. The `text` events start again from the top. */
  | { type: "restart"; seat: string }
  | { type: "turn-end"; seat: string; entry: Entry; session: Session }
  | { type: "turn-failed"; seat: string; failure: Failure }
  | { type: "commit"; entry: Entry; commit: string; subject: string }
  | { type: "file"; what: "plan" | "checkpoint"; path: string }
  | ({
      type: "pause";
      session: Session;
      leadChanged: boolean;
      news?: PlanNews;
      comments: CommentNews[];
      spent: Record<"run" | "session", Spent>;
    } & Pause);

export type PauseEvent = Extract<CouncilEvent, { type: "pause" }>;

/** What a feature that runs the seats returns, once the floor has come back. */
export interface Ended {
  pause: PauseEvent;
  /** The session's name. */
  session: string;
}
