import type { ForgeSetting } from "../forge/types.ts";
import type { Seat } from "../transcript/entry.ts";

/** The settings in force: the defaults, then the user's own file, then the repository's. */
export interface Config {
  seats: Seat[];
  budget: { turns: number; tokens: number };
  /** Review rounds of `bf draft`. */
  rounds: number;
  /** How long one turn may take. */
  timeoutMs: number;
  /** Goes before the session's name, such as `plan/`. */
  branchPrefix: string;
  /** The share of its context window, between 0 and 1, past which a seat is relayed between threads. */
  relayAt?: number;
  /** Whether a council hears what merged plans decided. */
  precedent: boolean;

  // The rest can come only from the user's own file: a repository may be a stranger's.
  notify: boolean;
  /** Whether the plugin has the plans of plan mode reviewed. */
  planReview: boolean;
  /** Absolute paths of other folders that the seats may read. */
  folders: string[];
  /** Whether the seats may search the web. */
  web: boolean;
  /** The executable for an agent, by agent name. */
  executables: Record<string, string>;
  /** Which forge a host runs, by host name, where its name does not tell. */
  forges: Record<string, ForgeSetting>;
}
