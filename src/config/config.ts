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
  /** A seat whose context window is fuller than this share, such as 0.8, gets a fresh chat before the next thread. */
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
  /** Whether Codex may take turns although its sandbox lets it read outside the project. */
  codexWideView: boolean;
  /** The executable for an agent, by agent name. */
  executables: Record<string, string>;
  /** Which forge each host runs, for hosts that bf cannot recognise by name, such as `git.example.com`. */
  forges: Record<string, ForgeSetting>;
}
