import type { Agent } from "../agents/agent.ts";
import type { Config } from "../config/config.ts";
import type { Repo } from "../git/repo.ts";
import type { Content } from "../transcript/entry.ts";
import type { Session } from "../transcript/session.ts";
import type { CouncilEvent } from "./events.ts";
import type { Unread } from "./journal/spool.ts";

/** The repository and settings that a command runs in, which is enough to read sessions. */
export interface Place {
  repo: Repo;
  config: Config;
  /** The value of `--session`. */
  wanted?: string;
}

/** What the user lets the seats use besides the repository. */
export interface Reach {
  /** Absolute paths. */
  folders: string[];
  web: boolean;
  /** Whether they hear what merged plans decided. Undefined leaves it to an earlier command, or else the config. */
  precedent?: boolean;
}

/** A place, with what it takes to write sessions and run the seats. */
export interface Workspace extends Place {
  agents: ReadonlyMap<string, Agent>;
  packageRoot: string;
  /** From the command's options, on top of the config's. */
  reach: Reach;
  signal: AbortSignal;
  emit(event: CouncilEvent): void;
  /** True once the user has typed a message that should take the floor. */
  userIsWaiting(): boolean;
  /** Makes an entry of a reply that a killed run left unread. `promptedFrom` is the log that its seat saw. */
  readSpooled(promptedFrom: Session, reply: Omit<Unread, "thread">): Promise<Content>;
}

export function notify({ emit }: Workspace, text: string): void {
  emit({ type: "notice", text });
}
