import type { Ability, Access, ChatHandle, Health, NativeChat, Notice, Turn, TurnUsage } from "./agent.ts";
import type { Denier } from "./denies.ts";
import type { Product, TurnFailure } from "./failures.ts";
import type { Gateway } from "./gateway.ts";
import type { Json } from "./json.ts";
import type { Launch } from "./process.ts";
import type { Progress } from "./progress.ts";
import type { SeatView } from "./view.ts";

/** All that differs between the CLIs. To add one, write this in a folder of its own and list it in registry.ts. */
export interface Vendor extends Product, Denier {
  /** The oldest version with which a seat has been shown to be private and read-only. */
  oldestVersion: string;
  /** Whether its `Reader` or `trial` learns its version and refuses an older one. Otherwise that is looked up first. */
  tellsVersion?: boolean;
  cannot?: Ability[];
  /** The shape of its chats' ids. */
  chatId: RegExp;
  /** Whether it will refuse `SeatView.withheld` and follow no link out. Only then is it given the dependency folders. */
  canWithhold?: boolean;
  /** Whether the user has accepted that it can read outside its `SeatView`. */
  seesOutside?(access: Access): boolean;
  /** Where the repository's settings would send its requests, if that is not where the user's own do. */
  gateway?(launch: Launch): Gateway | undefined;
  /** What the user must be told before a first turn. It reads files and the environment alone. */
  notices?(launch: Launch, access: Access): Notice[];
  /** Throws a `TurnFailure` if its settings rule out every turn here. */
  check?(launch: Launch, access: Access, view: SeatView): void;
  /** Like `check`, but it runs the CLI and remembers its result, so it pays to call it early. Gives any warnings. */
  trial?(launch: Launch, access: Access, view: SeatView, stop: AbortSignal): Promise<Notice[]>;
  /** Throws a `TurnFailure` when the turn cannot be run, or cannot be run safely. `launch.cwd` is the user's checkout. */
  prepare(launch: Launch, turn: SeatTurn, progress: Progress, stop: AbortSignal): Promise<CliRun>;
  login(launch: Launch, version: string | undefined): Promise<Login>;
  listChats?(env: NodeJS.ProcessEnv, cwd: string, limit: number): NativeChat[];
}

export interface SeatTurn extends Turn {
  view: SeatView;
  /** Makes a folder that only the user can read. It is removed when the turn ends. */
  scratch(): string;
}

export type Login = Pick<Health, "login" | "loginDetail"> & Partial<Pick<Health, "loginHint">>;

/** One run of a CLI. */
export interface CliRun {
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  input: string;
  reader: Reader;
  /** A folder to remove when the turn ends. */
  ownFolder?: string;
  /** How long it gets between SIGTERM and SIGKILL once it has closed its turn, if not the usual time. */
  graceMs?: number;
}

/** Follows one run, through its events and its native chat's file. */
export interface Reader {
  /** Reports an event to the turn's `Progress`. Throws a `TurnFailure` to end the run early. */
  read(event: Json): void;
  /** Like `read`, for a line of stderr. */
  readLog?(line: string): void;
  /** Asked once the CLI has exited without closing its turn, when all of its stderr has been read. */
  failure?(): TurnFailure | undefined;
  /** Whether the native chat has this turn's prompt, so that a retry must not send it again. Undefined in doubt. */
  promptSaved(): boolean | undefined;
  /** Whether the native chat has the reply, so that the CLI may be stopped before it exits. */
  replySaved(): boolean;
  /** Asked once, after a turn that worked. */
  account(): Account;
}

export type Account = { usage: TurnUsage } & Pick<ChatHandle, "totals">;
