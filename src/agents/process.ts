import { errnoOf } from "../base/errors.ts";

/** Enough to find a CLI's settings, whether or not it is installed. */
export interface Surroundings {
  env: NodeJS.ProcessEnv;
  cwd: string;
}

/** A program, and where and with what environment it runs. */
export interface Launch extends Surroundings {
  path: string;
}

interface Job {
  args: string[];
  input: string;
  /** For a program that stops work at the end of its input: the input stays open until this settles. */
  keepInputUntil?(): Promise<unknown>;
  /** Ends the process and all that it started. Output is passed on until they have all exited. */
  stop: AbortSignal;
  /** Asked at `stop`: how long the program gets between SIGTERM and SIGKILL. By default `GRACE_MS`. */
  graceMs?(): number | undefined;
  onStdout(chunk: string): void;
  onStderr(chunk: string): void;
}

interface Exit {
  code: number | undefined;
  /** Such as `exited with code 1`. */
  how: string;
}

const GRACE_MS = 500;
const DRAIN_MS = 500;
const QUERY_TIMEOUT_MS = 30_000;
const QUERY_OUTPUT = 4_000_000;

/**
 * Leaves a watchdog in the new process group, then becomes the program. The watchdog waits on a pipe that only `bf`
 * holds open, so it kills the group however `bf` dies. While it lives, the group's id cannot be given to another.
 */
const WITH_WATCHDOG = `(trap '' TERM; read _ <&3; kill -s KILL 0) </dev/null >/dev/null 2>&1 & exec "$@" 3<&-`;

/** Runs a program in a process group of its own. When this returns, every process in the group has been killed. */
export async function runProcess({ path, env, cwd }: Launch, job: Job): Promise<Exit> {
  // Loaded here because every command imports this file, and execa would slow a query such as `bf status` by a fifth.
  const { execa } = await import("execa");
  if (job.stop.aborted) return { code: undefined, how: "was not started" };

  const grouped = process.platform !== "win32";
  const [file, args] = grouped ? ["/bin/sh", ["-c", WITH_WATCHDOG, "bf-agent", path, ...job.args]] : [path, job.args];
  const child = execa(file, args, {
    cwd,
    env,
    extendEnv: false,
    detached: grouped,
    stdio: ["pipe", "pipe", "pipe", grouped ? "pipe" : "ignore"],
    buffer: false,
    reject: false,
  });
  const { pid } = child;
  if (pid === undefined) {
    const { code, originalMessage } = await child;
    return { code: undefined, how: `could not be started (${originalMessage ?? code})` };
  }

  const kill = (signal: NodeJS.Signals) => {
    try {
      process.kill(grouped ? -pid : pid, signal);
    } catch (error) {
      // macOS answers EPERM for a group of zombies.
      if (errnoOf(error) !== "ESRCH" && errnoOf(error) !== "EPERM") throw error;
    }
  };
  let timer: NodeJS.Timeout | undefined;
  const stop = () => {
    kill("SIGTERM");
    timer = setTimeout(kill, job.graceMs?.() ?? GRACE_MS, "SIGKILL");
  };
  job.stop.addEventListener("abort", stop);
  child.once("exit", () => {
    job.stop.removeEventListener("abort", stop);
    clearTimeout(timer);
    if (grouped) kill("SIGKILL");
    // A process that left the group may still hold the pipes. The immediate lets what is in them be read first.
    const closePipes = () => {
      for (const stream of child.stdio) stream?.destroy();
    };
    timer = setTimeout(() => setImmediate(closePipes), DRAIN_MS);
  });

  child.stdout.setEncoding("utf8").on("data", job.onStdout);
  child.stderr.setEncoding("utf8").on("data", job.onStderr);
  const endInput = () => child.stdin.end();
  child.stdin.write(job.input);
  Promise.resolve().then(job.keepInputUntil).then(endInput, endInput);
  const { exitCode, signal } = await child;
  clearTimeout(timer);
  return { code: exitCode, how: signal ? `was killed by ${signal}` : `exited with code ${exitCode}` };
}

interface QueryOptions extends Partial<Pick<Job, "stop" | "input" | "keepInputUntil" | "onStdout">> {
  /** In characters, for each of stdout and stderr. */
  maxOutput?: number;
}

/** Runs a command that answers and exits, such as `--version`. Past its time or `maxOutput`, it has no exit `code`. */
export async function query(launch: Launch, args: string[], options: QueryOptions = {}) {
  const { input = "", keepInputUntil, maxOutput = QUERY_OUTPUT } = options;
  const output = { stdout: "", stderr: "" };
  const giveUp = new AbortController();
  const stop = AbortSignal.any([giveUp.signal, ...(options.stop ? [options.stop] : [])]);
  const keep = (stream: keyof typeof output) => (chunk: string) => {
    if (output[stream].length > maxOutput) return giveUp.abort();
    output[stream] += chunk;
    if (stream === "stdout") options.onStdout?.(chunk);
  };
  const timer = setTimeout(() => giveUp.abort(), QUERY_TIMEOUT_MS);
  const job = { args, input, keepInputUntil, stop, onStdout: keep("stdout"), onStderr: keep("stderr") };
  const { code, how } = await runProcess(launch, job).finally(() => clearTimeout(timer));
  return { code: stop.aborted ? undefined : code, how, ...output };
}
