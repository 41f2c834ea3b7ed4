import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { onTestFinished } from "vitest";

/** Starts a program in a process group of its own, as a shell would. It is killed if it outlives the test. */
export function startProcess(command, args, { cwd, env }) {
  const child = spawn(command, args, { cwd, env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  onTestFinished(() => void child.kill("SIGKILL"));
  const done = new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (exit, signal) => resolve({ ...output, exit: exit ?? signal }));
  });
  return { pid: child.pid, output, done, kill: (signal) => child.kill(signal) };
}

/** The live processes that have this scratch HOME, which are the ones that a test has caused. Linux only. */
export function processesWith(home) {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        if (!readFileSync(`/proc/${pid}/environ`, "utf8").split("\0").includes(`HOME=${home}`)) return [];
        return [{ pid: Number(pid), command: readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ") }];
      } catch {
        return [];
      }
    });
}
