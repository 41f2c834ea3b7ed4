// Starts one git process and collects its output. A query is mostly a handful of short git runs, so this uses `spawn`.
// With execa, `bf status` and `bf log` took 1.55 to 1.85 times the CPU time of release 0.2, against 1.35 with `spawn`.

import { spawn } from "node:child_process";
import { errnoOf } from "../base/errors.ts";
import { formatBytes, LIMITS } from "../base/limits.ts";
import { gitFailure, gitMissing } from "./failures.ts";

/** Detached, git does not get the terminal's Ctrl-C, and finishes its write even if bf is killed. */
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

/** How a git command ended. */
export interface GitResult {
  /** The exit code. Undefined if a signal ended git. */
  status: number | undefined;
  interrupted: boolean;
  /** Without the last line break. */
  stdout: string;
  stderr: string;
}

// By default git syncs neither loose objects nor refs, so a power cut could take a committed turn. And on macOS its
// default method, `writeout-only`, leaves the data in the drive's own cache.
const DURABLE = ["-c", "core.fsync=loose-object,reference", "-c", "core.fsyncMethod=fsync"];

/** A `git gc` that runs at the same time can remove the empty folder that git has just made for a new object. */
const RACED_WITH_GC = /^error: unable to create temporary file: No such file or directory/m;
const MOST_ATTEMPTS = 5;

/** For a command that may write: its writes are synced to the disk, and it is tried again if it races with `git gc`. */
export async function runGit(place: GitContext, args: readonly string[], options: RunOptions = {}): Promise<GitResult> {
  for (let attempt = 1; ; attempt++) {
    const ran = await spawnGit(place, [...DURABLE, ...args], options);
    if (ran.status === 0 || attempt === MOST_ATTEMPTS || !RACED_WITH_GC.test(ran.stderr)) return ran;
  }
}

/** Runs git as given, which is enough for a command that only reads. Throws if git prints more than the limit. */
export function spawnGit(place: GitContext, args: readonly string[], options: RunOptions = {}): Promise<GitResult> {
  const { input, terminal = false, signal: stopper, onSpawn } = options;
  return new Promise((resolve, reject) => {
    const stdin = input !== undefined ? "pipe" : terminal ? "inherit" : "ignore";
    const child = spawn("git", args, { ...place, detached: DETACHED && !terminal, stdio: [stdin, "pipe", "pipe"] });
    child.on("error", (error) => reject(errnoOf(error) === "ENOENT" ? gitMissing() : gitFailure(args, error.message)));
    const output = { stdout: "", stderr: "" };
    let bytes = 0;
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream]?.setEncoding("utf8").on("data", (text: string) => {
        output[stream] += text;
        bytes += Buffer.byteLength(text);
        if (bytes <= LIMITS.gitOutput) return;
        stop();
        reject(gitFailure(args, `it printed more than the limit of ${formatBytes(LIMITS.gitOutput)}`));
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
    // Writing fails if git has already exited. Its exit code says why, so the write's own error is ignored.
    child.stdin?.on("error", () => {}).end(input);
    if (stopper?.aborted) stop();
    stopper?.addEventListener("abort", stop);
    // If bf exits while git asks for a password, git must not go on asking at the user's shell.
    if (terminal) process.once("exit", stop);
    child.on("close", (status, signal) => {
      process.off("exit", stop);
      stopper?.removeEventListener("abort", stop);
      // A Ctrl-C reaches a detached child only in the instant after the fork, before git has done anything: run it again.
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
