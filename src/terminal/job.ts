// This process as its shell sees it: a job that may be in the background, be suspended, or be ended.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { EXIT } from "../base/errors.ts";

export interface ShellJob {
  /** A job in the background is stopped if it reads the terminal or changes its modes. */
  isForeground(): boolean;
  /** Does what Ctrl-Z does, and returns when the shell lets the job go on. */
  suspend(): void;
  /** Returns a function that removes `listener`. While `interrupt` has a listener, SIGINT goes to it and stops nothing. */
  on(event: "resume" | "interrupt" | "exit", listener: () => void): () => void;
  exit(code: number): never;
}

/** `signal` is aborted by the first signal that asks the process to end; a second ends it. */
export function processJob(): { job: ShellJob; signal: AbortSignal } {
  const stop = new AbortController();
  const catchers = new Set<() => void>();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(name, () => {
      if (name === "SIGINT" && catchers.size > 0) for (const catcher of catchers) catcher();
      // The first signal lets finished replies be committed. A second exits at once, and the next run commits them.
      // A second SIGHUP does not count: closing a window sends one from the terminal and one from the shell.
      else if (stop.signal.aborted && name !== "SIGHUP") process.exit(EXIT.interrupted);
      else stop.abort();
    });
  }
  let foreground: boolean | undefined;
  process.on("SIGCONT", () => {
    foreground = undefined;
  });
  const job: ShellJob = {
    isForeground: () => (foreground ??= ownsTerminal()),
    suspend() {
      if (process.platform !== "win32") process.kill(0, "SIGTSTP");
      foreground = undefined;
    },
    on(event, listener) {
      if (event === "interrupt") {
        catchers.add(listener);
        return () => catchers.delete(listener);
      }
      const name = event === "exit" ? "exit" : "SIGCONT";
      process.on(name, listener);
      return () => process.off(name, listener);
    },
    exit: (code) => process.exit(code),
  };
  return { job, signal: stop.signal };
}

/** Whether the terminal's foreground group is ours. With no job control there is no such group, which counts as yes. */
function ownsTerminal(): boolean {
  if (process.platform === "win32") return true;
  try {
    const [own, front] = processGroups().map(Number);
    return own === front || (front ?? 0) <= 0;
  } catch {
    return false;
  }
}

/** The id of this process's group, and that of the terminal's foreground group. */
function processGroups(): (string | undefined)[] {
  if (process.platform === "linux") {
    const stat = readFileSync("/proc/self/stat", "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return [fields[2], fields[5]];
  }
  const listed = execFileSync("ps", ["-o", "pgid=", "-o", "tpgid=", "-p", String(process.pid)], { encoding: "utf8" });
  return listed.trim().split(/\s+/);
}
