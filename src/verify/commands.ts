// The first part of `bf verify`: ask about the tasks' commands, and run each once in the working tree.

import { createHash } from "node:crypto";
import { join } from "node:path";
import { findShell } from "../agents/environment.ts";
import { attempt } from "../base/errors.ts";
import { readJson, writeJson } from "../git/local.ts";
import type { Repo } from "../git/repo.ts";
import { commandsOf } from "../plan/progress.ts";
import type { Task } from "../plan/read.ts";
import { type Context, notify } from "../session/context.ts";
import { folderPath } from "../session/folder.ts";
import { allPassed, type CommandRun } from "../transcript/entry.ts";
import type { Session } from "../transcript/session.ts";
import { runCommand, type Shell } from "./run-command.ts";

export interface PlannedCommand {
  command: string;
  /** The ids of the tasks that have it. */
  tasks: string[];
  /** The user has agreed to this exact text before, for this plan, on this clone. */
  known: boolean;
}

/** Where a command runs: in the working tree, or in a proof's copy `without` the work and then `with` it. */
export type Stage = "here" | "without" | "with";

export type CommandEvent = { command: string; stage: Stage } & (
  | { type: "command-start" }
  | { type: "command-end"; run: CommandRun; ms: number }
);

/** How the front end takes part in running commands. */
export interface Running {
  /**
   * Is shown every command before any runs. `all` runs them, and `remember` also notes that the user agreed; `known`
   * runs only those so noted. Without this function, nothing runs.
   */
  consent?(commands: PlannedCommand[]): Promise<"all" | "remember" | "known">;
  onCommand?(event: CommandEvent): void;
  /** How long each command may take. */
  timeoutMs?: number;
  /** False for `--no-proof`: a command runs only in the working tree. */
  proof?: boolean;
}

const DEFAULT_TIMEOUT_MS = 600_000;

/**
 * Yields each task as soon as it has passed or failed, so that Ctrl-C loses no finished result. A command that several
 * tasks share, such as `npm test`, runs once.
 */
export async function* runTasks(context: Context, session: Session, tasks: Task[], how: Running) {
  const { repo, signal } = context;
  if (tasks.every((task) => commandsOf(task).length === 0)) return;
  if (!findShell(repo.env)) return notify(context, "There is no bash or sh to run a command in, so none is checked.");
  // A session whose folder is missing fails here, before the user is asked.
  const shell = { cwd: folderPath(repo.root, session), env: repo.env, signal };
  const allowed = await allowedCommands(repo, session, tasks, how);
  const results = new Map<string, CommandRun>();
  for (const task of tasks) {
    const own = commandsOf(task);
    for (const command of own) {
      if (signal.aborted || !allowed.includes(command) || results.has(command)) continue;
      const run = await runShown(command, shell, how, "here");
      if (run) results.set(command, run);
    }
    const commands = own.flatMap((command) => results.get(command) ?? []);
    // If only some of its commands were run, a task can have failed, but it cannot have passed.
    const decided = commands.length === own.length || !allPassed(commands);
    if (commands.length > 0 && decided) yield { task, commands };
  }
}

/** Runs a command, and tells the front end of it. */
export async function runShown(command: string, shell: Omit<Shell, "timeoutMs">, how: Running, stage: Stage) {
  const { onCommand, timeoutMs = DEFAULT_TIMEOUT_MS } = how;
  onCommand?.({ type: "command-start", command, stage });
  const started = Date.now();
  const run = await runCommand(command, { ...shell, timeoutMs });
  if (run) onCommand?.({ type: "command-end", command, stage, run, ms: Date.now() - started });
  return run;
}

/** The commands that may run. What the user has agreed to is kept in `.git`, and never committed. */
async function allowedCommands(repo: Repo, session: Session, tasks: Task[], { consent }: Running): Promise<string[]> {
  if (!consent) return [];
  const path = join(repo.stateDir, "consent.json");
  const agreed = readJson<Record<string, boolean>>(path) ?? {};
  const isKnown = (command: string) => agreed[digestOf(session, command)] === true;
  const tasksOf = new Map<string, string[]>();
  for (const task of tasks) {
    for (const command of commandsOf(task)) tasksOf.set(command, [...(tasksOf.get(command) ?? []), task.id]);
  }
  const commands = [...tasksOf.keys()];
  const answer = await consent([...tasksOf].map(([command, tasks]) => ({ command, tasks, known: isKnown(command) })));
  if (answer === "remember") {
    for (const command of commands) agreed[digestOf(session, command)] = true;
    // Where .git cannot be written, the user is simply asked again.
    attempt(() => writeJson(path, agreed));
  }
  return answer === "all" ? commands : commands.filter(isKnown);
}

/** A full SHA-256. With a short hash, a plan's author could craft a harmful command that matches an approved one. */
function digestOf({ id }: Session, command: string): string {
  return createHash("sha256").update(`${id} ${command}`).digest("hex");
}
