// Runs one of a plan's commands with a timeout, kills whatever it leaves running, and keeps the end of its output.
import { spawn, spawnSync } from "node:child_process";
import { stripVTControlCharacters } from "node:util";
import { findShell, systemShell } from "../agents/environment.ts";
import { runProcess } from "../agents/process.ts";
import { newId } from "../base/ids.ts";
import { escapeControls } from "../base/text.ts";
import type { CommandRun } from "../transcript/entry.ts";
import { maskText } from "../transcript/secrets/mask.ts";
import { saysNoTestRan } from "./no-test.ts";

export interface Shell {
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  signal: AbortSignal;
}

/** In characters. Secrets are masked in this much output before it is cut to `TAIL`, as half a key would not be recognised. */
const OUTPUT_BUFFER = 64_000;
const TAIL = { lines: 20, characters: 2000 };
const SECRET_VARIABLE = /TOKEN|SECRET|PASSW|CREDENTIAL|KEY$/i;

/**
 * A shell script that kills what a command left behind. Killing the process group misses a daemon, which leaves its
 * group, but a daemon still has the command's environment. So each run sets a variable of its own, `BF_RUN_<id>=1`, whose
 * name is `$1` here. The script kills every process that has the variable. `[1]` keeps the search from matching itself.
 */
const SWEEPER = `for pass in 1 2 3 4 5; do
  if [ -r /proc/self/environ ]; then ids=$(printf '%s\\n' /proc/[0-9]*/environ | xargs grep -l "$1=[1]" | cut -d/ -f3)
  else ids=$(ps axeww -o pid=,command= | awk "/$1=[1]/ { print \\$1 }"); fi
  [ -n "$ids" ] || exit 0
  kill -s KILL $ids
done`;

/** Undefined if the user interrupted it, or there is no shell. Neither says anything of the code. */
export async function runCommand(command: string, shell: Shell): Promise<CommandRun | undefined> {
  const { cwd, env, timeoutMs, signal } = shell;
  if (command.includes("\0")) return { command, ended: "could not be started (it holds a NUL character)" };
  const path = findShell(env);
  if (!path) return undefined;
  const mark = `BF_RUN_${newId()}`;
  const sweep = startCleanup(SWEEPER, mark, env);

  let output = "";
  const keep = (chunk: string) => {
    output = (output + chunk).slice(-OUTPUT_BUFFER);
  };
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), timeoutMs);
  try {
    const args = command.includes("\n") ? ["-ec", "--", stoppingAtFirstFailure(command, path)] : ["-c", "--", command];
    const { code, how } = await runProcess(
      { path, cwd, env: { ...env, [mark]: "1" } },
      { args, input: "", stop: AbortSignal.any([signal, timeout.signal]), onStdout: keep, onStderr: keep },
    );
    if (signal.aborted) return undefined;
    // A command may catch the signal that stops it, and exit with 0.
    const end = timeout.signal.aborted
      ? { ended: `timed out after ${timeoutMs / 1000}s` }
      : code === undefined
        ? { ended: how }
        : { exit: code };
    if (end.exit !== 0) return { command, ...end, tail: tailOf(output, env) };
    return { command, ...end, noTest: saysNoTestRan(stripVTControlCharacters(output)) || undefined };
  } finally {
    clearTimeout(timer);
    await sweep();
  }
}

/**
 * Starts a shell that runs `script`, with `argument` as `$1`, once its input closes. That happens if `bf` is killed, or
 * when the returned function is called, which also waits for the script.
 */
export function startCleanup(script: string, argument: string, env: NodeJS.ProcessEnv): () => Promise<unknown> {
  const shell = spawn(systemShell(env), ["-c", `read _\n${script}`, "bf-cleanup", argument], {
    env: { PATH: env.PATH },
    cwd: "/",
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const ended = new Promise((resolve) => shell.on("close", resolve).on("error", resolve));
  shell.stdin.on("error", () => {});
  return () => {
    shell.stdin.end();
    return ended;
  };
}

/**
 * Makes a script of several lines stop at the first that fails. `bash -e` does that, except for `a && b` and `! a`, so
 * each such statement is followed by `(exit $?)`, which `-e` does act on.
 */
function stoppingAtFirstFailure(block: string, shell: string): string {
  // Only the shell knows where a statement ends. With `-n` it runs nothing.
  const isWhole = (text: string) =>
    spawnSync(shell, ["-nc", `{\n${text}\n}`], { env: {}, stdio: "ignore" }).status === 0;
  let script = "";
  let escapesDashE = false;
  for (const line of block.split("\n")) {
    script += line;
    escapesDashE ||= /&&|!\s/.test(line);
    if (escapesDashE && isWhole(script)) {
      script += "\n(exit $?)";
      escapesDashE = false;
    }
    script += "\n";
  }
  return script;
}

/** The last lines of `output`, fit to be shown. Secrets in `env` are masked, as a failing script often prints them. */
export function tailOf(output: string, env: NodeJS.ProcessEnv): string | undefined {
  let text = stripVTControlCharacters(output.length < OUTPUT_BUFFER ? output : output.replace(/^.*\n(?=.)/, ""));
  for (const [name, value = ""] of Object.entries(env)) {
    if (SECRET_VARIABLE.test(name) && value.length >= 8) text = text.replaceAll(value, () => `[masked: $${name}]`);
  }
  const lines = maskText(text)
    .text.trimEnd()
    .split(/\r\n|[\r\n]/);
  return escapeControls(lines.slice(-TAIL.lines).join("\n").slice(-TAIL.characters)).toWellFormed() || undefined;
}
