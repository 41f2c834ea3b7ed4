/** A vendor's CLI behind one interface. An agent knows nothing of git or sessions. */
export interface Agent {
  /** The value of `agent:` in the config, such as `claude`. */
  readonly name: string;
  /** For people, such as `Claude Code`. */
  readonly title: string;
  /** What to type to install it. */
  readonly installHint: string;
  /** Looks for the executable without starting a process. */
  installed(): boolean;
  /** Starts any slow look-up that a turn in `cwd` needs, so that it overlaps other work. Never throws. */
  warmUp(cwd: string): void;
  /** Runs one read-only turn. A failure is a value: this never rejects, and no process outlives it. */
  run(turn: Turn): Promise<TurnResult>;
  inspect(): Promise<Health>;
  /** The user's own chats in this folder, newest first, without those that `bf` started. */
  listChats(cwd: string, limit: number): Promise<NativeChat[]>;
}

/** What it takes to carry on in a native chat. Plain JSON, stored between processes. */
export interface ChatHandle {
  id: string;
  /** The CLI's running totals after the last turn, so that the next turn's usage can be told apart. */
  totals?: Record<string, number>;
}

export type ChatChoice = { mode: "new" } | { mode: "resume"; chat: ChatHandle } | { mode: "fork"; id: string };

export interface Turn {
  prompt: string;
  cwd: string;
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
  /** Says which environment variable would be billed in place of a subscription. Names it; never its value. */
  billingWarning?: string;
}

export interface NativeChat {
  id: string;
  /** The chat's name, else the start of its first message. */
  title: string;
  updatedAt: Date;
}
