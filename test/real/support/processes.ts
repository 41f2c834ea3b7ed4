import { readdirSync, readFileSync } from "node:fs";
import { isRunning } from "../../support/fake-cli.ts";

/** Every live process that has this scratch HOME, in whatever group or session. */
export function processesOf(home) {
  const owned = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, "utf8").split("\0").includes(`HOME=${home}`) && isRunning(pid);
    } catch {
      return false;
    }
  };
  const pids = readdirSync("/proc").filter((pid) => /^\d+$/.test(pid) && owned(pid));
  return pids.map((pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " "));
}
