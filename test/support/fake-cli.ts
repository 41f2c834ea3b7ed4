import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { cleanEnv, scratchDir, writeFiles } from "./scratch.ts";

const MAIN = fileURLToPath(new URL("fake-cli-main.mjs", import.meta.url));

/** One turn, as the fake received it. */
export interface FakeCall {
  agent: "claude" | "codex";
  mode: "new" | "resume" | "fork";
  id: string;
  prompt: string;
  args: string[];
  cwd: string;
  pid: number;
}

export interface FakeTurn extends FakeCall {
  /** How many turns this agent was given before this one. */
  index: number;
  /** What the native chat held before this prompt. */
  history: { role: "user" | "assistant"; text: string }[];
  env: Record<string, string>;
  /** Announces the chat and saves the prompt in it. Otherwise that happens when the script returns. */
  open(): Promise<void>;
  /** For faults: an event, raw stdout, raw stderr. The script may also call `process.exit`. */
  emit(event: object): Promise<void>;
  out(text: string): Promise<void>;
  err(text: string): Promise<void>;
  sleep(ms: number): Promise<void>;
  hang(): Promise<never>;
}

export interface FakeStep {
  /** One message or several. In a list, "<tool call>" is a tool call, and Codex passes on a message's `phase`. */
  text?: string | (string | { text: string; phase?: string })[];
  delayMs?: number;
  chunkDelayMs?: number;
  /** Fails the turn with this text, and with `code` as Claude Code's name for the error. */
  error?: string;
  code?: string;
  /** Never closes the turn. */
  hang?: boolean;
  /** Closes the turn, but never exits. */
  linger?: boolean;
  exit?: number;
}

type Script = string | ((turn: FakeTurn) => string | FakeStep | Promise<string | FakeStep>);

/** Replaces parts of the answer to a `version`, `login`, `config` or `sandbox` command: `{ stdout, stderr, exit, delayMs }`. */
type Query = string | ((asked: { agent: string; command: string; env: Record<string, string> }) => unknown);

const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function readLog(path) {
  const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

/**
 * Installs fake `claude` and `codex` executables for the running test, first on the PATH of the returned `env`.
 * `script` is a function, or the source of one. It runs in the fake's process, so it cannot use the test's variables or
 * imports. Pass `env` to add the fakes to an environment that you already have.
 */
export function fakeClis(script: Script, { env, query }: { env?: Record<string, string>; query?: Query } = {}) {
  const dir = scratchDir("bf-fakes-");
  const base = env ?? cleanEnv(join(dir, "home"));
  const log = join(dir, "calls.jsonl");
  const setScript = (next: Script) =>
    writeFiles(dir, { "script.mjs": `export default ${next};\nexport const query = ${query};\n` });
  setScript(script);
  const executables = { claude: join(dir, "bin/claude"), codex: join(dir, "bin/codex") };
  for (const [name, path] of Object.entries(executables)) {
    const command = [process.execPath, MAIN, name].map(shellWord).join(" ");
    writeFiles(dir, { [`bin/${name}`]: `#!/bin/sh\nexec ${command} "$@"\n` });
    chmodSync(path, 0o755);
  }
  return {
    env: {
      ...base,
      PATH: `${join(dir, "bin")}${delimiter}${base.PATH}`,
      FAKE_CLI_SCRIPT: join(dir, "script.mjs"),
      FAKE_CLI_LOG: log,
    },
    executables,
    setScript,
    calls: (): FakeCall[] => readLog(log),
    queries: (): { agent: string; command: string; pid: number }[] => readLog(`${log}.queries`),
  };
}

/** A process that is dead but not yet reaped does not count. */
export function isRunning(pid: number) {
  try {
    if (process.platform === "linux") return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).startsWith("Z");
  } catch {
    return false;
  }
}
