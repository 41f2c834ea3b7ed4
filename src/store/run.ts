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
    const ran = await runOnce(place, args, options);
    if (ran.status === 0 || attempt === MOST_ATTEMPTS || !FOLDER_SWEPT.test(ran.stderr)) return ran;
  }
}

async function runOnce(place: GitContext, args: readonly string[], options: RunOptions): Promise<Ran> {
  const { execa } = await import("execa");
  const { input, terminal = false, onSpawn } = options;
  const child = execa("git", [...DURABLE, ...args], {
    ...place,
    ...(input === undefined ? { stdin: terminal ? "inherit" : "ignore" } : { input }),
    extendEnv: false,
    detached: DETACHED && !terminal,
    reject: false,
  });
  try {
    if (child.pid !== undefined) onSpawn?.(child.pid);
  } catch (error) {
    child.kill();
    throw error;
  }
  const stop = () => {
    child.kill();
    // Git's own children, such as ssh, may outlive it and keep these open.
    child.stdout?.destroy();
    child.stderr?.destroy();
  };
  if (options.signal?.aborted) stop();
  options.signal?.addEventListener("abort", stop);
  const { exitCode, signal, stdout = "", stderr = "", code, originalMessage } = await child;
  options.signal?.removeEventListener("abort", stop);
  if (code === "ENOENT") throw gitMissing();
  // A Ctrl-C can reach a detached child only in the instant before it becomes git.
  if (signal === "SIGINT" && !terminal) return runOnce(place, args, options);
  const silent = signal ? `it was stopped by ${signal}` : (originalMessage ?? "");
  const interrupted = signal === "SIGINT" || options.signal?.aborted === true;
  return { status: exitCode, interrupted, stdout, stderr: stderr || silent };
}

/** Runs a git command that only reads. Loading execa would cost a query such as `bf status` more than git does. */
export function queryGit(place: GitContext, args: readonly string[]): Promise<Ran> {
  return new Promise((resolve, reject) => {
    const child = spawn("git", args, { ...place, detached: DETACHED, stdio: ["ignore", "pipe", "pipe"] });
    const output = { stdout: "", stderr: "" };
    child.on("error", (error) => reject(errnoOf(error) === "ENOENT" ? gitMissing() : gitFailure(args, error.message)));
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream].setEncoding("utf8").on("data", (text: string) => {
        output[stream] += text;
      });
    }
    child.on("close", (status, signal) => {
      if (signal === "SIGINT") return resolve(queryGit(place, args));
      const stdout = output.stdout.replace(/\n$/, "");
      resolve({ status: status ?? undefined, interrupted: false, stdout, stderr: output.stderr });
    });
  });
}
