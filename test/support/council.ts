import { randomUUID } from "node:crypto";
import { Readable, Writable } from "node:stream";
import { fileURLToPath } from "node:url";
import { Progress } from "../../src/agents/progress.ts";
import { runCli } from "../../src/commands/cli.ts";
import { TOOL } from "./model-server.ts";
import { scratchRepo } from "./scratch.ts";

export { TOOL };
export const PACKAGE_ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** A reply that ends with a footer. */
export const say = (text, footer = {}) => `${text}\n\n${JSON.stringify({ status: "continuing", ...footer })}`;
export const agree = (text = "Agreed.", footer = {}) => say(text, { status: "converged", ...footer });
export const fail = (kind, { delivered = false } = {}) => ({ kind, delivered });
export const finding = (severity, title = `A ${severity} fault`) => ({ severity, title, detail: "It would break." });

/** A promise, and the function that settles it. */
export function deferred() {
  const result = {};
  result.promise = new Promise((resolve) => Object.assign(result, { resolve }));
  return result;
}

export const planText = (approach = "Read in chunks.") => `# Chunked export

## Goal

Export in constant memory.

## Approach

${approach}

## Tasks

- [ ] T1. Pin the columns.
  - Verify: the header is stable.
- [ ] T2. Read in chunks.
  - Verify: memory stays flat.
  - Depends: T1

## Risks

- Consumers expect one file.

## Out of scope

- Real time.
`;

/** What a seat says when the test has nothing for it: the least that lets each task succeed. */
export function usualReply({ seat, task, prompt }) {
  if (task === "draft") return say(planText(), { summary: "chunked export" });
  if (task === "handoff") return `## Goal\n\nHandoff by ${seat}.`;
  if (task !== "revise") return agree(`${seat} has nothing to add.`);
  const labels = /wait for your answer: (.*)\./.exec(prompt)?.[1].split(", ") ?? [];
  const responses = labels.map((label) => ({ finding: label, action: "fixed", why: "Mended." }));
  return say(planText(`Read in chunks. Mended ${labels.join(" and ") || "nothing"}.`), { responses });
}

/** The seat and task that a prompt's first line names. */
export function promptHead(prompt) {
  const [, seat, task] = /^\[Botference council\] You are @([\w-]+)\. Task: ([\w-]+)\./.exec(prompt) ?? [];
  return { seat, task };
}

/**
 * Agents in this process, with native chats. `script[seat]` is a queue: text, a list of messages (texts,
 * `{ text, phase }` and `TOOL` for a tool call), `fail(kind)`, or a function of the call that gives one of these. When
 * it is empty, the seat gives its usual reply.
 */
export function memoryAgents(script = {}, installed = ["claude", "codex"]) {
  const calls = [];
  const chats = new Map();
  const failure = (kind, delivered, id) => ({
    ok: false,
    failure: { kind, message: `Scripted ${kind}.`, remedy: "Mend the script." },
    delivered,
    chat: delivered ? { id } : undefined,
  });
  const agent = (name) => ({
    name,
    title: name,
    installHint: `npm install -g ${name}`,
    installed: () => installed.includes(name),
    warmUp() {},
    async run({ prompt, chat, onEvent, ...turn }) {
      const from = chat.mode === "resume" ? chat.chat.id : chat.id;
      if (from && !chats.has(from)) return failure("chat-missing", false);
      const id = chat.mode === "resume" ? from : randomUUID();
      const history = [...(chats.get(from) ?? [])];
      const call = { ...turn, ...promptHead(prompt), agent: name, prompt, mode: chat.mode, id, history, onEvent };
      calls.push(call);
      const next = script[call.seat]?.shift() ?? usualReply;
      const reply = typeof next === "function" ? await next(call) : next;
      if (reply.kind) {
        if (reply.delivered) chats.set(id, [...history, prompt]);
        return failure(reply.kind, reply.delivered, id);
      }
      const progress = new Progress(onEvent);
      for (const step of [reply].flat()) {
        const { text = step, phase } = step;
        if (step === TOOL) progress.usingTool("reading README.md");
        else {
          if (!phase) for (const piece of text.match(/[\s\S]{1,40}/g)) progress.stream(piece);
          progress.settle(text, { phase });
        }
      }
      const { messages } = progress;
      chats.set(id, [...history, prompt, messages.map(({ text }) => text).join("\n\n")]);
      const usage = { input: 100, cached: 0, output: 10, context: 110 * (history.length / 2 + 1), window: 1000 };
      return { ok: true, messages, chat: { id }, usage };
    },
    listChats: async () => [],
  });
  return { agents: new Map(["claude", "codex"].map((name) => [name, agent(name)])), calls, chats };
}

/** Returns a function that runs `bf` in this process. A last argument that is an object changes the host. */
export function bfIn(cwd, env, agents) {
  return async (...args) => {
    const { input = "", ...changes } = typeof args.at(-1) === "object" ? args.pop() : {};
    const output = { stdout: "", stderr: "" };
    const sink = (name) =>
      new Writable({
        write(chunk, _, done) {
          output[name] += chunk;
          done();
        },
      });
    const exit = await runCli(args, {
      stdin: Readable.from([Buffer.from(input)]),
      stdout: sink("stdout"),
      stderr: sink("stderr"),
      env,
      cwd,
      packageRoot: PACKAGE_ROOT,
      version: "0.0.0-test",
      signal: new AbortController().signal,
      agents,
      ...changes,
    });
    return { ...output, exit };
  };
}

/** The usual ways to run `bf` and look at what it did. */
export function shortcuts(bf, git) {
  /** Like `bf`, but a failure fails the test. */
  const ok = async (...args) => {
    const result = await bf(...args);
    if (result.exit !== 0) throw new Error(`bf ${args.join(" ")} exited with ${result.exit}:\n${result.stderr}`);
    return result;
  };
  const json = async (...args) => JSON.parse((await ok(...args, "--json")).stdout);
  const entries = async () => (await json("log")).entries;
  /** The log as `codex:review`, without its first entry. */
  const turns = async () => (await entries()).slice(1).map(({ by, kind }) => `${by}:${kind}`);
  /** A file of the current session, as committed. */
  const stored = async (file) => {
    const { session, branch } = await json("status");
    return `${git("show", `${branch}:.botference/sessions/${session}/${file}`)}\n`;
  };
  return { bf, ok, json, entries, turns, stored };
}

/** `bf` with scripted seats in a repository: a fresh one, unless `repo` (`{ dir, env, git }`) is given. */
export function council(script = {}, { installed, repo, ...options } = {}) {
  const place = repo ?? scratchRepo(options);
  const { agents, calls, chats } = memoryAgents(script, installed);
  const bf = bfIn(place.dir, place.env, agents);
  return { ...place, ...shortcuts(bf, place.git), script, calls, chats, agents };
}
