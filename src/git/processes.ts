// Tells whether the process that left a lock or a note is still running. Its id is not enough, since ids are reused.

import { spawnSync } from "node:child_process";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { attempt, errnoOf } from "../base/errors.ts";
import { shortHash } from "../base/ids.ts";

const UNKNOWN = "0";

/**
 * Off Linux a start time costs a `ps` process, and a lock's waiter asks many times a second. So a process that `ps` has
 * vouched for is trusted this long while its id exists. At worst, a dead holder is noticed that much later.
 */
const RECHECK_MS = 5000;
const trustedUntil = new Map<string, number>();

let here: string | undefined;
let ownStamp: string | undefined;

/** Names this machine and container. Another may share the repository's files, but its process ids mean nothing here. */
function machineId(): string {
  here ??= shortHash(`${hostname()} ${attempt(() => readlinkSync("/proc/self/ns/pid")) ?? ""}`);
  return here;
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === "EPERM";
  }
}

/** A hash of when a process started, which tells it from a later one with its id. Undefined if it has ended. */
function startOf(pid: number): string | undefined {
  if (!exists(pid)) return undefined;
  if (process.platform === "linux") {
    const stat = attempt(() => readFileSync(`/proc/${pid}/stat`, "latin1"));
    if (!stat) return UNKNOWN;
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const boot = attempt(() => readFileSync("/proc/sys/kernel/random/boot_id", "latin1")) ?? "";
    return fields[0] === "Z" ? undefined : shortHash(`${boot} ${fields[19]}`);
  }
  const ps = spawnSync("/bin/ps", ["-o", "state=,lstart=", "-p", `${pid}`], { env: { TZ: "UTC" }, encoding: "utf8" });
  const [state, ...started] = (ps.stdout ?? "").trim().split(/\s+/);
  return !state ? UNKNOWN : state.startsWith("Z") ? undefined : shortHash(started.join(" "));
}

/** `<pid>-<hash of its start time>-<hash of the machine>`, which no other process has, and which suits a file name. */
export function processStamp(pid: number): string {
  if (pid === process.pid && ownStamp) return ownStamp;
  const stamp = `${pid}-${startOf(pid) ?? UNKNOWN}-${machineId()}`;
  if (pid === process.pid) ownStamp = stamp;
  return stamp;
}

/** Takes a `processStamp`. Undefined if that process ran on another machine or in another container. */
export function isRunning(stamp: string): boolean | undefined {
  if (stamp === ownStamp) return true;
  const [id, start, place] = stamp.split("-");
  if (place !== machineId()) return undefined;
  const pid = Number(id);
  if (!(pid > 0) || !exists(pid)) return false;
  if (Date.now() < (trustedUntil.get(stamp) ?? 0)) return true;
  const now = startOf(pid);
  const running = now !== undefined && (now === start || now === UNKNOWN || start === UNKNOWN);
  if (running && process.platform !== "linux") trustedUntil.set(stamp, Date.now() + RECHECK_MS);
  return running;
}
