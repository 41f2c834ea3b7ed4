/** A vendor's CLI behind one interface. An agent knows nothing of git or sessions. */
export interface Agent {
  /** The value of `agent:` in the config, such as `claude`. */
  readonly name: string;
  /** For people, such as `Claude Code`. */
  readonly title: string;
  /** What to type to install it. */
  readonly installHint: string;
  /** What it cannot do. `run` refuses a fork or an image, and passes over an effort. */
  readonly cannot?: readonly Ability[];
  /** Looks for the executable without starting a process. */
  installed(): boolean;
  /**
   * Starts any slow look-up that a turn in `cwd` needs, so that it overlaps other work. Never throws.
   * `stop` says that no turn will need it after all.
   */
  warmUp(cwd: string, stop?: AbortSignal): void;
  /** What the user's own setup means for a seat. Quick: it reads files, and starts no process. Never throws. */
  preflight?(access: Access): Preflight;
  /**
   * What the user's settings deny to a seat in `cwd`, as git's glob patterns from there, for bf to leave out of what it
   * sends. They cover at least the denied ones among `files`. Never rejects: in doubt, everything is denied.
   */
  unreadable?(cwd: string, files: string[], signal: AbortSignal): Promise<string[]>;
  /** Runs one read-only turn. A failure is a value: this never rejects, and no process outlives it. */
  run(turn: Turn): Promise<TurnResult>;
  inspect(): Promise<Health>;
  /** The user's own chats in this folder, newest first, without those that `bf` started. */
  listChats(cwd: string, limit: number): Promise<NativeChat[]>;
}

/** What not every CLI can do. To adopt a chat is to list the user's own, and to fork one. */
export type Ability = "adopt" | "images" | "effort";

/** What it takes to carry on in a native chat. Plain JSON, stored between processes. */
export interface ChatHandle {
  id: string;
  /** The CLI's running totals after the last turn, so that the next turn's usage can be told apart. */
  totals?: Record<string, number>;
}

export type ChatChoice = { mode: "new" } | { mode: "resume"; chat: ChatHandle } | { mode: "fork"; id: string };

/** Where a seat works, and what it may reach. */
export interface Access {
  cwd: string;
  /** Absolute paths of other folders that it may read. */
  folders?: string[];
  /** Whether it may search the web. Off unless this is true. */
  web?: boolean;
  /** For an agent that cannot run git itself. The others pass it over. */
  history?: HistoryServer;
  /** The user's choices on this clone: for each `Preflight.gateway`, whether to use it. */
  gateways?: Record<string, boolean>;
}

/**
 * A stdio MCP server of bf's own that reads git history. It is started in `cwd`, with `UNREADABLE_VARIABLE` set to a
 * JSON list of git glob patterns, from the repository's root, whose content the user's settings deny to the seat.
 */
export interface HistoryServer {
  command: string;
  args: string[];
  /** The tools that the seat may call. */
  tools: string[];
}

export interface Preflight {
  /** What the user must be told once, before a first turn. No notice holds a credential. */
  notices: Notice[];
  /** The id of a gateway that the repository's settings name. No turn runs until the user has chosen about it. */
  gateway?: string;
  /** Why `run` would refuse to start a turn, if it would. This may start processes, but calls no model. */
  obstacle(): Promise<Failure | undefined>;
}

export interface Notice {
  /** One word, such as `billing`. */
  topic: string;
  text: string;
}

export interface Turn extends Access {
  prompt: string;
  chat: ChatChoice;
  model?: string;
  effort?: string;
  /** Absolute paths of PNG, JPEG, GIF or WebP files. */
  images?: string[];
  timeoutMs: number;
  signal: AbortSignal;
  onEvent(event: AgentEvent): void;
}

/** One finished message of a turn. Its text is never blank. */
export interface Message {
  text: string;
  /**
   * Why the message may be only a note on the way: the CLI labels it as `commentary`, or it has no label and a `tool`
   * call came after it. The council decides whether it is one.
   */
  interim?: "commentary" | "tool";
}

export type AgentEvent =
  /** More of the message being written. A message after the first opens with a blank line. */
  | { type: "text"; text: string }
  /** All that stands so far, in place of what was streamed: a message has ended, been marked or been taken back. */
  | { type: "messages"; messages: Message[] }
  /** The CLI has closed the turn as done. It takes a moment more to exit. */
  | { type: "finished"; messages: Message[] }
  /** What the agent is doing now, such as `reading src/export.ts` or `retrying (2 of 10): overloaded`. */
  | { type: "activity"; text: string };

/** One turn's own usage, never a running total. */
export interface TurnUsage {
  /** All input tokens, cached ones included. */
  input: number;
  cached: number;
  output: number;
  /** US dollars, where the CLI reports it. */
  cost?: number;
  /** Tokens in the context after this turn, and how many fit. */
  context?: number;
  window?: number;
  model?: string;
}

export type FailureKind =
  | "not-installed"
  | "not-logged-in"
  | "usage-limit"
  | "no-credit"
  | "rate-limit"
  | "server"
  | "network"
  | "context-overflow"
  | "chat-missing"
  | "chat-busy"
  /** The provider rejected the request itself, as with a 400, so sending the same chat again cannot help. */
  | "refused"
  /** The CLI was not started, since the user's setup would make the turn unsafe or useless. */
  | "blocked"
  | "too-old"
  | "too-large"
  | "empty"
  | "timeout"
  | "interrupted"
  | "crash";

export interface Failure {
  kind: FailureKind;
  /** One sentence that names the cause. */
  message: string;
  /** One sentence on how to mend it. The caller adds how to go on afterwards. */
  remedy: string;
}

export type TurnResult =
  /** There is at least one message. */
  | { ok: true; messages: Message[]; chat: ChatHandle; usage: TurnUsage }
  /** `delivered` is true only when the prompt is known to be in `chat`, so that sending it again would repeat it. */
  | { ok: false; failure: Failure; chat?: ChatHandle; delivered: boolean };

export interface Health {
  /** Absent when the CLI is not installed. */
  path?: string;
  version?: string;
  /** Set when the version is older than the one the adapter was measured against. */
  versionWarning?: string;
  login: "yes" | "no" | "unknown";
  /** Such as `subscription`, `API key` or `custom provider`. Never a credential. */
  loginDetail?: string;
  loginHint: string;
}

export interface NativeChat {
  id: string;
  /** The chat's name, else the start of its first message. */
  title: string;
  updatedAt: Date;
}
