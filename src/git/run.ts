import { spawn } from "node:child_process";
import { errnoOf } from "../base/errors.ts";
import { gitFailure, gitMissing } from "./failures.ts";

/** In a session of its own, git does not get the terminal's Ctrl-C, and finishes its write even if bf is killed. */
export const DETACHED = process.platform !== "win32";

export interface GitContext {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export interface RunOptions {
  input?: string | Uint8Array;
  /** Lets git prompt for a passphrase or a password. Ctrl-C then stops it. */
  terminal?: boolean;
  /** Stops git, which then counts as interrupted. */
  signal?: AbortSignal;
  /** Called before git is given its input. */
  onSpawn?(pid: number): void;
}

export interface Ran {
  /** Undefined if a signal ended it. */
  status: number | undefined;
  interrupted: boolean;
  /** Without the last line break. */
  stdout: string;
  stderr: string;
}

// By default git syncs neither loose objects nor refs, so a power cut could take a committed turn.
const DURABLE = ["-c", "core.fsync=loose-object,reference"];

/** `git gc` removes empty object folders, also one that another git has only just made for a new object. */
const FOLDER_SWEPT = /^error: unable to create temporary file: No such file or directory/m;
const MOST_ATTEMPTS = 5;

/** Runs any git command. */
export async function runGit(place: GitContext, args: readonly string[], options: RunOptions = {}): Promise<Ran> {
  for (let attempt = 1; ; attempt++) {
    const ran = await spawnGit(place, [...DURABLE, ...args], options);
    if (ran.status === 0 || attempt === MOST_ATTEMPTS || !FOLDER_SWEPT.test(ran.stderr)) return ran;
  }
}

/** Enough for a command that only reads. It does without execa, whose set-up takes longer than most of git's work. */
export function spawnGit(place: GitContext, args: readonly string[], options: RunOptions = {}): Promise<Ran> {
  const { input, terminal = false, signal: stopper, onSpawn } = options;
  return new Promise((resolve, reject) => {
    const stdin = input !== undefined ? "pipe" : terminal ? "inherit" : "ignore";
    const child = spawn("git", args, { ...place, detached: DETACHED && !terminal, stdio: [stdin, "pipe", "pipe"] });
    child.on("error", (error) => reject(errnoOf(error) === "ENOENT" ? gitMissing() : gitFailure(args, error.message)));
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream]?.setEncoding("utf8").on("data", (text: string) => {
        output[stream] += text;
      });
    }
    const stop = () => {
      child.kill();
      // Git's own children, such as ssh, may outlive it and keep these open.
      for (const stream of child.stdio) stream?.destroy();
    };
    try {
      if (child.pid !== undefined) onSpawn?.(child.pid);
    } catch (error) {
      stop();
      throw error;
    }
    // A git that fails stops reading, and its exit status tells why.
    child.stdin?.on("error", () => {}).end(input);
    if (stopper?.aborted) stop();
    stopper?.addEventListener("abort", stop);
    // It would go on prompting at the user's shell.
    if (terminal) process.once("exit", stop);
    child.on("close", (status, signal) => {
      process.off("exit", stop);
      stopper?.removeEventListener("abort", stop);
      // A Ctrl-C can reach a detached child only in the instant before it becomes git.
      if (signal === "SIGINT" && !terminal) return resolve(spawnGit(place, args, options));
      resolve({
        status: status ?? undefined,
        interrupted: signal === "SIGINT" || stopper?.aborted === true,
        stdout: output.stdout.replace(/\n$/, ""),
        stderr: output.stderr.replace(/\r?\n$/, "") || (signal ? `it was stopped by ${signal}` : ""),
      });
    });
  });
}
