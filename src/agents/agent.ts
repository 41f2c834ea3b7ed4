/** A vendor's CLI behind one interface. An agent knows nothing of sessions. */
export interface Agent {
  /** The value of `agent:` in the config, such as `claude`. */
  readonly name: string;
  /** For people, such as `Claude Code`. */
  readonly title: string;
  /** What to type to install it. */
  readonly installHint: string;
  /** For an ability that is listed here, `run` refuses a fork or an image, and ignores an effort. */
  readonly cannot?: readonly Ability[];
  /** Looks for the executable without starting a process. */
  installed(): boolean;
  /**
   * Starts any slow look-up that a turn will need, so that it overlaps other work. Never throws.
   * Abort `stop` if there will be no turn after all.
   */
  warmUp(access: Access, stop: AbortSignal): void;
  /** What the user's own setup means for a seat. Quick: it reads files, and starts no process. Never throws. */
  preflight?(access: Access): Preflight;
  /** Runs one read-only turn. A failure is a value: this never rejects, and no process outlives it. */
  run(turn: Turn): Promise<TurnResult>;
  inspect(): Promise<Health>;
  /** The user's own chats in this folder, newest first, without those that `bf` started. */
  listChats(cwd: string, limit: number): Promise<NativeChat[]>;
}

/** What not every CLI can do. To adopt a chat is to list the user's own, and to fork one. */
export type Ability = "adopt" | "images" | "effort";

const ABILITY_IN_WORDS: Record<Ability, string> = {
  adopt: "fork a chat, so none of yours can be adopted",
  images: "be shown images",
  effort: "be given an effort",
};

/** Such as `Gemini CLI cannot be shown images`. Undefined where the agent has the ability. */
export function inability(agent: Pick<Agent, "title" | "cannot"> | undefined, ability: Ability): string | undefined {
  return agent?.cannot?.includes(ability) ? `${agent.title} cannot ${ABILITY_IN_WORDS[ability]}` : undefined;
}

/** What it takes to carry on in a native chat. Plain JSON, stored between processes. */
export interface ChatHandle {
  id: string;
  /** The CLI's running totals after the last turn, so that the next turn's usage can be told apart. */
  totals?: Record<string, number>;
}

export type ChatChoice = { mode: "new" } | { mode: "resume"; chat: ChatHandle } | { mode: "fork"; id: string };

/** The folders that `ReadableFiles` applies its rule to. */
export interface Project {
  /** The top of the checkout. */
  cwd: string;
  /** Its git folder. By default `.git`, and a `cwd` that has none is readable as a plain folder. */
  gitDir?: string;
  /** Absolute paths of the folders that the user has added. */
  folders?: string[];
}

/** What a seat may use. */
export interface Access extends Project {
  /** Whether it may search the web. Off unless this is true. */
  web?: boolean;
  /** The user's `codex_wide_view`: Codex may start although its sandbox lets it read outside the project. */
  wideView?: boolean;
  /** Claude Code and Codex start this. Gemini CLI and opencode have no history. */
  history?: HistoryServer;
  /** The user's choices on this clone: for each `Preflight.gateway`, whether to use it. */
  gateways?: Record<string, boolean>;
}

/** The stdio MCP server of bf's own that reads git history, since `.git` is closed to a seat. */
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
  /** Does all that `run` does before it starts a turn, apart from copying. It may start processes, but calls no model. */
  rehearse(): Promise<Rehearsal>;
}

export interface Rehearsal {
  /** Why `run` would refuse to start a turn. With this there is nothing else. */
  obstacle?: Failure;
  /** What the seat can read, such as `120 files and node_modules; not .env and .git`. */
  sees?: string;
  warnings?: Notice[];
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
  /** Told the path or the command of each tool call, whether or not the CLI allows it. */
  onToolCall?(words: string): void;
}

/** One finished message of a turn. Its text is never blank. */
export interface Message {
  text: string;
  /**
   * Why the message may be only a note on the way: the CLI labels it as `commentary`, or it has no label and a `tool`
   * call came after it. The council decides whether it is one.
   */
  interim?: "commentary" | "tool";
  /** It was sent with the CLI's own tool for asking the user something. */
  isQuestion?: boolean;
}

export type AgentEvent =
  /** More of the message being written. A message after the first opens with a blank line. */
  | { type: "text"; text: string }
  /** Every message so far. It replaces what was streamed, after a message has ended, become `interim` or been retracted. */
  | { type: "messages"; messages: Message[] }
  /** The CLI has closed the turn as done. It takes a moment more to exit. */
  | { type: "finished"; messages: Message[] }
  /** What the agent is doing now, such as `reading src/export.ts` or `retrying (2 of 10): overloaded`. */
  | { type: "activity"; text: string }
  /** A fault in the setup that does not stop the turn, such as a missing `rg`. It comes with every turn. */
  | { type: "warning"; text: string };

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
  /** `delivered` is whether the prompt is in `chat`. Where that is unknown, the chat must not be resumed. */
  | { ok: false; failure: Failure; chat?: ChatHandle; delivered: boolean | "unknown" };

export interface Health {
  /** Absent when the CLI is not installed. */
  path?: string;
  version?: string;
  /** Set when the version is older than the oldest that is supported. */
  tooOld?: Failure;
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

/** Set to `1` for a seat's CLI and all that it starts, so that a `bf` among them can tell. */
export const SEAT_VARIABLE = "BF_SEAT";

/** The argument that makes `bf` run as the history server, and the tools that it then has. */
export const HISTORY_FLAG = "--serve-history";
export const HISTORY_TOOLS = ["git_log", "git_show", "git_diff", "git_blame"] as const;
