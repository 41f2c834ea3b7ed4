// Runs one of a plan's commands, so that it ends, leaves nothing running, and says little.
import { spawn, spawnSync } from "node:child_process";
import { stripVTControlCharacters } from "node:util";
import { findExecutable } from "../agents/environment.ts";
import { runProcess } from "../agents/process.ts";
import { newId } from "../base/ids.ts";
import { harmless } from "../base/text.ts";
import type { CommandRun } from "../transcript/entry.ts";
import { maskText } from "../transcript/secrets/mask.ts";

export interface Shell {
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  signal: AbortSignal;
}

/** In characters. Far more is held than is kept, since half a credential is not recognised. */
const HELD = 64_000;
const TAIL = { lines: 20, characters: 2000 };
const SECRET_VARIABLE = /TOKEN|SECRET|PASSW|CREDENTIAL|KEY$/i;

/**
 * A daemon leaves its process group, but keeps its environment. This waits for the end of its input, which comes also
 * if bf is killed, and then kills whatever has the run's variable.
 */
const SWEEPER = `read _
for pass in 1 2 3 4 5; do
  if [ -r /proc/self/environ ]; then ids=$(printf '%s\\n' /proc/[0-9]*/environ | xargs grep -l "$1=[1]" | cut -d/ -f3)
  else ids=$(ps axeww -o pid=,command= | awk "/$1=[1]/ { print \\$1 }"); fi
  [ -n "$ids" ] || exit 0
  kill -s KILL $ids
done`;

/** Undefined if the user interrupted it, which says nothing of the code. */
export async function runCommand(command: string, shell: Shell): Promise<CommandRun | undefined> {
  const { cwd, env, timeoutMs, signal } = shell;
  if (command.includes("\0")) return { command, ended: "could not be started (it holds a NUL character)" };
  const mark = `BF_RUN_${newId()}`;
  const sweeper = spawn("/bin/sh", ["-c", SWEEPER, "bf-sweeper", mark], {
    env: { PATH: env.PATH },
    cwd: "/",
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const swept = new Promise((resolve) => sweeper.on("close", resolve).on("error", resolve));
  sweeper.stdin.on("error", () => {});

  let output = "";
  const keep = (chunk: string) => {
    output = (output + chunk).slice(-HELD);
  };
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), timeoutMs);
  try {
    const path = findExecutable("bash", env) ?? "/bin/sh";
    const args = command.includes("\n") ? ["-ec", "--", strictly(command, path)] : ["-c", "--", command];
    const { code, how } = await runProcess(
      { path, cwd, env: { ...env, [mark]: "1" } },
      { args, input: "", stop: AbortSignal.any([signal, late.signal]), onStdout: keep, onStderr: keep },
    );
    if (signal.aborted) return undefined;
    // A command may catch the signal that stops it, and exit with 0.
    const end = late.signal.aborted
      ? { ended: `timed out after ${timeoutMs / 1000}s` }
      : code === undefined
        ? { ended: how }
        : { exit: code };
    return { command, ...end, tail: end.exit === 0 ? undefined : tailOf(output, env) };
  } finally {
    clearTimeout(timer);
    sweeper.stdin.end();
    await swept;
  }
}

/**
 * In a block, the first line that fails decides. The shell's `-e` overlooks the failure of `a && b` and of `! a`, so
 * the status of such a line is repeated in a form that it heeds.
 */
function strictly(block: string, shell: string): string {
  // Only the shell knows where a statement ends. With `-n` it runs nothing.
  const isWhole = (text: string) =>
    spawnSync(shell, ["-nc", `{\n${text}\n}`], { env: {}, stdio: "ignore" }).status === 0;
  let script = "";
  let overlooked = false;
  for (const line of block.split("\n")) {
    script += line;
    overlooked ||= /&&|!\s/.test(line);
    if (overlooked && isWhole(script)) {
      script += "\n(exit $?)";
      overlooked = false;
    }
    script += "\n";
  }
  return script;
}

/** The last lines, fit to be committed. A failing script often prints its environment. */
export function tailOf(output: string, env: NodeJS.ProcessEnv): string | undefined {
  let text = stripVTControlCharacters(output.length < HELD ? output : output.replace(/^.*\n(?=.)/, ""));
  for (const [name, value = ""] of Object.entries(env)) {
    if (SECRET_VARIABLE.test(name) && value.length >= 8) text = text.replaceAll(value, () => `[masked: $${name}]`);
  }
  const lines = maskText(text)
    .text.trimEnd()
    .split(/\r\n|[\r\n]/);
  return harmless(lines.slice(-TAIL.lines).join("\n").slice(-TAIL.characters)).toWellFormed() || undefined;
}
