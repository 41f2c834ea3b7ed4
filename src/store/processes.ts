import { spawnSync } from "node:child_process";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { errnoOf } from "../base/errors.ts";
import { shortHash } from "../base/ids.ts";

const UNKNOWN = "0";

function attempt(read: () => string): string {
  try {
    return read();
  } catch {
    return "";
  }
}

let here: string | undefined;
let ownStamp: string | undefined;

/** Where process ids mean what they mean to this process: a container or a network disk shares files, but not ids. */
function placeOfIds(): string {
  here ??= shortHash(`${hostname()} ${attempt(() => readlinkSync("/proc/self/ns/pid"))}`);
  return here;
}

/** Tells a process from a later one with the same id. Undefined if it has ended, even if nobody has reaped it. */
function startOf(pid: number): string | undefined {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (errnoOf(error) !== "EPERM") return undefined;
  }
  if (process.platform === "linux") {
    const stat = attempt(() => readFileSync(`/proc/${pid}/stat`, "latin1"));
    if (stat === "") return UNKNOWN;
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const boot = attempt(() => readFileSync("/proc/sys/kernel/random/boot_id", "latin1"));
    return fields[0] === "Z" ? undefined : shortHash(`${boot} ${fields[19]}`);
  }
  const ps = spawnSync("/bin/ps", ["-o", "state=,lstart=", "-p", `${pid}`], { env: { TZ: "UTC" }, encoding: "utf8" });
  const [state, ...started] = (ps.stdout ?? "").trim().split(/\s+/);
  return !state ? UNKNOWN : state.startsWith("Z") ? undefined : shortHash(started.join(" "));
}

/** Names one run of one process, in characters that suit a file name. */
export function stampOf(pid: number): string {
  if (pid === process.pid && ownStamp) return ownStamp;
  const stamp = `${pid}-${startOf(pid) ?? UNKNOWN}-${placeOfIds()}`;
  if (pid === process.pid) ownStamp = stamp;
  return stamp;
}

/** Undefined if the process ran somewhere that cannot be seen from here. */
export function isRunning(stamp: string): boolean | undefined {
  if (stamp === ownStamp) return true;
  const [pid, start, place] = stamp.split("-");
  if (place !== placeOfIds()) return undefined;
  const now = Number(pid) > 0 ? startOf(Number(pid)) : undefined;
  return now !== undefined && (now === start || now === UNKNOWN || start === UNKNOWN);
}
