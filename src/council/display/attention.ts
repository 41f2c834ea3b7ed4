// For a long run on a terminal: turning the echo of keys off, and a desktop notification when the run ends.
import { spawnSync } from "node:child_process";
import type { Readable } from "node:stream";
import type { ReadStream } from "node:tty";
import type { Pause } from "../../session/events.ts";
import type { ShellJob } from "../../terminal/job.ts";

/** Somebody who has waited this long has probably turned to another window. */
export const LONG_WAIT_MS = 30_000;

/** A desktop notification and the bell. The words are fixed, because they go inside a control sequence. */
export function notification(env: NodeJS.ProcessEnv, { reason }: Pause): string {
  if (reason === "interrupted" || reason === "yielded") return "";
  const words = reason === "failed" ? "A seat failed" : "The floor is yours";
  const wants777 = env.VTE_VERSION !== undefined || /^(rxvt|foot)/.test(env.TERM ?? "");
  return `\x1b]${wants777 ? "777;notify;Botference;" : "9;Botference: "}${words}\x1b\\\x07`;
}

/** Turns the echo of keys off, since it would shift the live lines. Returns a function that turns it on again. */
export function muteEcho({ stdin, env, job }: { stdin: Readable; env: NodeJS.ProcessEnv; job?: ShellJob }): () => void {
  if (!job || !(stdin as ReadStream).isTTY) return () => {};
  const stty = (mode: string) => {
    if (job.isForeground()) spawnSync("stty", [mode], { env, stdio: ["inherit", "ignore", "ignore"] });
  };
  stty("-echo");
  const forget = job.on("resume", () => stty("-echo"));
  return () => {
    forget();
    stty("echo");
  };
}
