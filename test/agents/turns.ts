import { spawn } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { onTestFinished } from "vitest";
import { nativeAgents } from "../../src/agents/registry.ts";
import { fakeClis } from "../support/fake-cli.ts";
import { scratchDir } from "../support/scratch.ts";

export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);

const textOf = ({ messages }) => messages.map(({ text }) => text).join("\n\n");

/** One native agent, and `run`, which gives a turn's result together with its events. */
export function seatOf(name, env, cwd) {
  const agent = nativeAgents({ env, executables: {} }).get(name);
  async function run(options = {}) {
    const events = [];
    const result = await agent.run({
      prompt: "Stream or batch?",
      cwd,
      chat: { mode: "new" },
      timeoutMs: 60_000,
      signal: new AbortController().signal,
      ...options,
      onEvent(event) {
        events.push(event);
        options.onEvent?.(event);
      },
    });
    return { ...result, events, text: result.messages && textOf(result) };
  }
  return { agent, run };
}

export function fakeSeat(name, script, { query = undefined, env = {} } = {}) {
  const fakes = fakeClis(script, { query });
  const cwd = scratchDir();
  return { ...fakes, cwd, ...seatOf(name, { ...fakes.env, ...env }, cwd) };
}

/** Starts a turn in a Node process of its own, which the test can kill. */
export async function startTurnElsewhere(name, env, cwd) {
  const outfile = join(scratchDir(), "turn.mjs");
  const contents = `import { nativeAgents } from "./registry.ts";
    const turn = { prompt: "Go on.", cwd: process.cwd(), chat: { mode: "new" }, timeoutMs: 600000, onEvent() {} };
    const agent = nativeAgents({ env: process.env, executables: {} }).get("${name}");
    await agent.run({ ...turn, signal: new AbortController().signal });`;
  await build({
    stdin: { contents, resolveDir: fileURLToPath(new URL("../../src/agents", import.meta.url)) },
    banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
    bundle: true,
    platform: "node",
    format: "esm",
    outfile,
  });
  const child = spawn(process.execPath, [outfile], { env, cwd, stdio: ["ignore", "inherit", "inherit"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

export const resume = ({ chat }) => ({ mode: "resume", chat });
export const fork = ({ chat }) => ({ mode: "fork", id: chat.id });

/** What a listener ends up showing. */
export function shown(events) {
  const step = (text, event) => (event.type === "text" ? text + event.text : event.messages ? textOf(event) : text);
  return events.reduce(step, "");
}

export function activities(events) {
  return events.filter((event) => event.type === "activity").map((event) => event.text);
}
