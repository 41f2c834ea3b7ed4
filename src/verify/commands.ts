// The first half of `bf verify`: ask about the tasks' commands, and run each once.

import { createHash } from "node:crypto";
import { join } from "node:path";
import { BfError } from "../base/errors.ts";
import { readJson, writeJson } from "../git/local.ts";
import type { Repo } from "../git/repo.ts";
import { commandsOf } from "../plan/progress.ts";
import type { Task } from "../plan/read.ts";
import type { CommandRun } from "../transcript/entry.ts";
import { allPassed } from "../transcript/entry.ts";
import { runCommand } from "./run-command.ts";

export interface PlannedCommand {
  command: string;
  /** The ids of the tasks that have it. */
  tasks: string[];
  /** The user has agreed to this exact text before, on this clone. */
  known: boolean;
}

export type CommandEvent =
  | { type: "command-start"; planned: PlannedCommand; number: number; of: number }
  | { type: "command-end"; planned: PlannedCommand; run: CommandRun; ms: number };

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
}

export interface TaskRun {
  task: Task;
  commands: CommandRun[];
}

const DEFAULT_TIMEOUT_MS = 600_000;

/**
 * Yields each task as soon as it has passed or failed, so that Ctrl-C loses no finished result. A command that several
 * tasks share, such as `npm test`, runs once.
 */
export async function* runTasks(repo: Repo, tasks: Task[], how: Running, signal: AbortSignal): AsyncGenerator<TaskRun> {
  const allowed = await allowedCommands(repo, tasks, how);
  const shell = { cwd: repo.root, env: repo.env, timeoutMs: how.timeoutMs ?? DEFAULT_TIMEOUT_MS, signal };
  const results = new Map<string, CommandRun>();
  for (const task of tasks) {
    const own = commandsOf(task);
    for (const planned of own.flatMap((command) => allowed.get(command) ?? [])) {
      if (signal.aborted || results.has(planned.command)) continue;
      how.onCommand?.({ type: "command-start", planned, number: results.size + 1, of: allowed.size });
      const started = Date.now();
      const run = await runCommand(planned.command, shell);
      if (!run) continue;
      results.set(planned.command, run);
      how.onCommand?.({ type: "command-end", planned, run, ms: Date.now() - started });
    }
    const commands = own.flatMap((command) => results.get(command) ?? []);
    // If only some of its commands were run, a task can have failed, but it cannot have passed.
    const decided = commands.length === own.length || !allPassed(commands);
    if (commands.length > 0 && decided) yield { task, commands };
  }
}

/** The commands that may run, by their text. What the user has agreed to is kept in `.git`, and never committed. */
async function allowedCommands(repo: Repo, tasks: Task[], { consent }: Running): Promise<Map<string, PlannedCommand>> {
  if (!consent) return new Map();
  const path = join(repo.stateDir, "consent.json");
  const agreed = readJson<Record<string, boolean>>(path) ?? {};
  const planned = new Map<string, PlannedCommand>();
  for (const task of tasks) {
    for (const command of commandsOf(task)) {
      const others = planned.get(command)?.tasks ?? [];
      planned.set(command, { command, tasks: [...others, task.id], known: agreed[digestOf(command)] === true });
    }
  }
  const answer = planned.size > 0 ? await consent([...planned.values()]) : "all";
  if (answer === "known") return new Map([...planned].filter(([, { known }]) => known));
  try {
    const fresh = [...planned.keys()].map((command) => [digestOf(command), true]);
    if (answer === "remember") writeJson(path, { ...agreed, ...Object.fromEntries(fresh) });
  } catch (error) {
    // Where .git cannot be written, the user is simply asked again.
    if (!(error instanceof BfError)) throw error;
  }
  return planned;
}

/** A full SHA-256. With a short hash, a plan's author could craft a harmful command that matches an approved one. */
function digestOf(command: string): string {
  return createHash("sha256").update(command).digest("hex");
}
