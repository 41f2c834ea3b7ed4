// What every feature is given: the repository, the settings, the agents, and a way to report back.
// Nothing in it knows of argv or a screen, so a command, the room and an MCP tool all call a feature the same way.

import type { Agent } from "../agents/agent.ts";
import type { Config } from "../config/load.ts";
import type { Repo } from "../git/repo.ts";
import type { AmendmentEntry } from "../transcript/amendments.ts";
import type { Content, Entry } from "../transcript/entry.ts";
import type { Fault, Footer } from "../transcript/footer.ts";
import type { Session } from "../transcript/session.ts";
import type { CouncilEvent } from "./events.ts";
import type { Unread } from "./journal/spool.ts";
import type { SeatTask } from "./step.ts";

/** What a command's options let the seats use besides the repository: `--add-dir`, `--web` and `--no-precedent`. */
export interface Reach {
  /** Absolute paths. */
  folders: string[];
  web: boolean;
  /** Whether they hear what merged plans decided. Undefined leaves it to an earlier command, or else the config. */
  precedent?: boolean;
}

/** Lasts for one call of a feature. `withContext` makes it. */
export interface Context {
  /** The folder that the command runs in, anywhere in the repository. */
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Where bf is installed, for its prompt templates. */
  packageRoot: string;
  repo: Repo;
  config: Config;
  /** The value of `--session`: a session's name or the start of one. Undefined means the current session. */
  wanted?: string;
  agents: ReadonlyMap<string, Agent>;
  /** From the command's options, on top of the config's. */
  reach: Reach;
  /** Stops the turn under way. Finished replies are still committed. */
  signal: AbortSignal;
  emit(event: CouncilEvent): void;
  /** Reports a problem that does not stop the work, such as a damaged turn file. */
  warn(text: string): void;
  /** True once the user has typed a message that should take the floor. */
  userIsWaiting(): boolean;
  parts: TurnParts;
}

/**
 * The parts of a turn that belong to a folder above the one that needs them. For example, the council's loop sends a
 * seat the diff to judge, and only `verify/` knows how to make it. `src/turn-parts.ts` fills these in.
 */
export interface TurnParts {
  /** Makes an entry of a reply that a killed run left unread. `promptedFrom` is the log that its seat saw. */
  readSpooled(context: Context, promptedFrom: Session, reply: Omit<Unread, "thread">): Promise<Content>;
  /** Gives a search of the merged plans for one run. It finds nothing unless the question or the files are new. */
  precedentSearch(context: Context): Promise<(session: Session) => Promise<Content<"precedent">["items"] | undefined>>;
  /** The section on the precedent in the entries that a seat has not seen. A cold review gets only rulings. */
  precedentPrompt(session: Session, unseen: readonly Entry[], cold: boolean): string;
  /** A line for each unbuilt task of another plan that names one of this plan's files. */
  overlaps(context: Context, name: string, session: Session, onlyPublic: boolean): Promise<string[]>;
  /** The session without what later, merged plans have replaced, for a prompt alone, and the section that says so. */
  laterPlans(context: Context, session: Session): Promise<{ session: Session; text: string }>;
  /** All that a seat is told when `bf verify` has it read the code. */
  inspectionPrompt(context: Context, session: Session, opening: Entry<"start-verify">): Promise<string>;
  /** That seat's verdict on each task, from its footer. */
  readInspection(
    session: Session,
    task: Extract<SeatTask, { kind: "inspect" }>,
    reply: { footer?: Footer; faults: Fault[] },
  ): Promise<Pick<Content<"inspection">, "tasks" | "findings" | "accept" | "doubt">>;
  /** The inspection as it may be committed: it names no untracked file that no task asked for. */
  withoutStrayFiles(context: Context, inspection: Content<"inspection">): Promise<Content<"inspection">>;
  /** The sections that an amendment adds to a prompt. `knownPlan` is the hash of the text that the seat's chat has. */
  amendmentPrompt(session: Session, amendment: AmendmentEntry, task: "write" | "review", knownPlan?: string): string;
  /** The lead's revised `text` with the ticks that it may keep, and what an amendment did to each task. */
  amendedRevision(session: Session, text: string): Promise<Pick<Content<"revision">, "body" | "amended">>;
}

/** What a front end knows before the repository is opened. A feature that works outside one, such as doctor, takes this. */
export interface ContextOptions extends Pick<Context, "cwd" | "env" | "packageRoot" | "parts">, Partial<Defaulted> {
  /** Wraps each run of git that may prompt on the terminal, as for a passphrase. */
  lendTerminal?<T>(use: () => Promise<T>): Promise<T>;
}

type Defaulted = Pick<Context, "wanted" | "agents" | "reach" | "signal" | "emit" | "warn" | "userIsWaiting">;

export function notify({ emit }: Context, text: string): void {
  emit({ type: "notice", text });
}
