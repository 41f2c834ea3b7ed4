import type { Ability, Access, ChatHandle, Health, NativeChat, Preflight, Turn, TurnUsage } from "./agent.ts";
import type { Product, TurnFailure } from "./failures.ts";
import type { Json } from "./json.ts";
import type { Launch } from "./process.ts";
import type { Progress } from "./progress.ts";

/** All that differs between the CLIs. */
export interface Vendor extends Product {
  /** The version whose behaviour the adapter rests on. */
  measuredVersion: string;
  cannot?: Ability[];
  /** The shape of its chats' ids. */
  chatId: RegExp;
  warmUp?(launch: Launch, stop?: AbortSignal): void;
  /** Reads files and the environment alone. */
  survey(launch: Launch, access: Access): Omit<Preflight, "obstacle">;
  /** Throws the `TurnFailure` with which `prepare` would refuse every turn here. */
  check(launch: Launch, access: Access, stop: AbortSignal): Promise<unknown>;
  /** See `Agent.unreadable`. This one may throw. */
  unreadable(launch: Launch, files: string[], stop: AbortSignal): Promise<string[]>;
  /** Throws a `TurnFailure` when the turn cannot be run, or cannot be run safely. */
  prepare(launch: Launch, turn: Turn, progress: Progress, stop: AbortSignal): Promise<CliRun>;
  login(launch: Launch): Promise<Login>;
  listChats?(env: NodeJS.ProcessEnv, cwd: string, limit: number): NativeChat[];
}

export type Login = Pick<Health, "login" | "loginDetail">;

/** One run of a CLI. */
export interface CliRun {
  args: string[];
  /** Where it is started, if not in the repository. */
  cwd?: string;
  env: NodeJS.ProcessEnv;
  /** A promise lets the CLI start up meanwhile. It must not reject. */
  input: string | Promise<string>;
  reader: Reader;
  cleanUp?(): void;
}

/** Follows one run, through its events and its native chat's file. */
export interface Reader {
  /** Reports an event to the turn's `Progress`. Throws a `TurnFailure` to end the run early. */
  read(event: Json): void;
  /** The same for a line of stderr. */
  readLog?(line: string): void;
  /** Asked once the CLI has exited without closing its turn, when all of its stderr has been read. */
  failure?(): TurnFailure | undefined;
  promptSaved(): boolean;
  replySaved(): boolean;
  /** Asked once, after a turn that worked. */
  account(): { usage: TurnUsage; totals?: ChatHandle["totals"] };
}
