import type { Agent } from "../agents/agent.ts";
import type { Config } from "../config/config.ts";
import type { Repo } from "../store/repo.ts";
import type { Content } from "../transcript/entry.ts";
import type { Session } from "../transcript/session.ts";
import type { CouncilEvent } from "./events.ts";
import type { Unread } from "./journal/spool.ts";

/** Enough to read sessions. */
export interface Place {
  repo: Repo;
  config: Config;
  /** The value of `--session`. */
  wanted?: string;
}

/** Enough to run the council. */
export interface Workspace extends Place {
  agents: ReadonlyMap<string, Agent>;
  packageRoot: string;
  signal: AbortSignal;
  emit(event: CouncilEvent): void;
  /** True once the user has typed a message that should take the floor. */
  userIsWaiting(): boolean;
  /** Makes an entry of a reply that a killed run left unread. `asked` is the session that its prompt was made from. */
  readSpooled(asked: Session, reply: Omit<Unread, "thread">): Promise<Content>;
}

export function notify({ emit }: Workspace, text: string): void {
  emit({ type: "notice", text });
}
