// A stand-in for `claude` or `codex`, named by the first argument. It speaks their JSON lines and keeps chats in their
// files, so the real adapters can run where the real CLIs are not installed. fake-cli.ts installs it and describes the
// script that FAKE_CLI_SCRIPT names.
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

const [agent, ...args] = process.argv.slice(2);
const { env } = process;
const script = await import(pathToFileURL(env.FAKE_CLI_SCRIPT));
const USAGE = { input: 100, output: 10 };
const NO_CONFIG = [{ config: {}, layers: [] }, {}, {}, {}, { stdout: "started\nreadable\n" }]
  .map((result, id) => `${JSON.stringify({ id, result })}\n`)
  .join("");

const option = (name) => args.find((arg) => arg.startsWith(`--${name}=`))?.slice(name.length + 3);
const after = (word) => (args.includes(word) ? args[args.indexOf(word) + 1] : undefined);
const write = (stream) => (text) => new Promise((resolve) => stream.write(text, resolve));
const [out, err] = [write(process.stdout), write(process.stderr)];
const emit = (event) => out(`${JSON.stringify(event)}\n`);
const words = (text) => text.match(/\s*\S+\s*|\s+/g) ?? [];

function append(file, record) {
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.appendFileSync(file, `${JSON.stringify(record)}\n`);
}

function readRecords(file) {
  const lines = fs.existsSync(file) ? fs.readFileSync(file, "utf8").split("\n") : [];
  return lines.flatMap((line) => {
    try {
      return [JSON.parse(line)];
    } catch {
      return [];
    }
  });
}

const claude = {
  version: "2.1.358 (Claude Code)",
  source: option("resume"),
  forks: args.includes("--fork-session"),
  newId: option("session-id"),
  file(id) {
    const folder = process.cwd().replace(/[^A-Za-z0-9]/g, "-");
    const projects = join(env.CLAUDE_CONFIG_DIR ?? join(env.HOME, ".claude"), "projects");
    const known = fs.existsSync(projects) ? fs.readdirSync(projects) : [];
    const files = [folder, ...known].map((name) => join(projects, name, `${id}.jsonl`));
    return files.find(fs.existsSync) ?? files[0];
  },
  promptOf: (input) => JSON.parse(input).message.content.at(-1).text,
  said: (record) => record.message && { role: record.message.role, text: record.message.content.at(-1).text },
  missing: (id) =>
    emit({
      type: "result",
      subtype: "error_during_execution",
      is_error: true,
      errors: [`No conversation found with session ID: ${id}`],
      startup_failure_reason: "resume_target_not_found",
    }),
  async open({ id, save, input }) {
    await emit({ type: "system", subtype: "init", session_id: id });
    save({ ...JSON.parse(input), cwd: process.cwd() });
  },
  async say({ save }, text, pause) {
    await emit({ type: "stream_event", event: { type: "message_start" } });
    for (const word of words(text)) {
      const delta = { type: "text_delta", text: word };
      await emit({ type: "stream_event", event: { type: "content_block_delta", delta } });
      await pause();
    }
    const message = { role: "assistant", model: "fake", content: [{ type: "text", text }] };
    const event = {
      type: "assistant",
      uuid: randomUUID(),
      message: { ...message, usage: { input_tokens: USAGE.input } },
    };
    save(event);
    await emit(event);
  },
  useTool() {
    const content = [{ type: "tool_use", name: "Read", input: { file_path: "README.md" } }];
    return emit({ type: "assistant", uuid: randomUUID(), message: { model: "fake", content } });
  },
  async fail(text, error) {
    await emit({ type: "assistant", error, message: { model: "<synthetic>", content: [{ type: "text", text }] } });
    await emit({ type: "result", subtype: "success", is_error: true, result: text });
  },
  close: () =>
    emit({
      type: "result",
      subtype: "success",
      is_error: false,
      usage: { input_tokens: USAGE.input, output_tokens: USAGE.output },
      model_usage_since_last_result: { fake: { costUSD: 0.01, contextWindow: 200_000 } },
    }),
};

const codex = {
  version: "codex-cli 0.177.3",
  source: after("resume") ?? after("fork"),
  forks: args.includes("fork"),
  file: (id) => join(env.CODEX_HOME ?? join(env.HOME, ".codex"), "sessions/2026/01/01", `rollout-fake-${id}.jsonl`),
  promptOf: (input) => input,
  said: ({ payload }) => payload.role && { role: payload.role, text: payload.content[0].text },
  missing: (id) => err(`Error: no rollout found for thread id ${id}\n`),
  header: (id) => ({
    type: "session_meta",
    payload: { id, cwd: process.cwd(), thread_source: option("thread-source") },
  }),
  async open({ id, save, input }) {
    await emit({ type: "thread.started", thread_id: id });
    await emit({ type: "turn.started" });
    const content = [{ text: input }];
    save({ type: "turn_context", payload: { model: "fake" } });
    save({ type: "response_item", payload: { role: "user", content } });
    save({ type: "event_msg", payload: { type: "item_completed", item: { type: "UserMessage", content } } });
  },
  useTool: () => emit({ type: "item.started", item: { type: "command_execution", command: "cat README.md" } }),
  async say({ save }, text, pause, phase) {
    for (const _ of words(text)) await pause();
    save({ type: "response_item", payload: { role: "assistant", content: [{ text }] } });
    await emit({ type: "item.completed", item: { type: "agent_message", text, phase } });
  },
  fail: (message) => emit({ type: "turn.failed", error: { message } }),
  async close({ save, history }) {
    const tokens = (turns) => ({ input_tokens: USAGE.input * turns, output_tokens: USAGE.output * turns });
    const info = { last_token_usage: { total_tokens: USAGE.input + USAGE.output }, model_context_window: 200_000 };
    save({ type: "token_usage_record", payload: { turn_token_usage: tokens(1) } });
    save({ type: "event_msg", payload: { type: "token_count", info } });
    save({ type: "event_msg", payload: { type: "task_complete" } });
    await emit({
      type: "turn.completed",
      usage: tokens(history.filter(({ role }) => role === "assistant").length + 1),
    });
  },
};

const cli = { claude, codex }[agent];

async function answerQuery(command, usual) {
  append(`${env.FAKE_CLI_LOG}.queries`, { agent, command, pid: process.pid });
  const answer = { ...usual, ...(await script.query?.({ agent, command, env })) };
  await sleep(answer.delayMs ?? 0);
  await out(answer.stdout ?? "");
  await err(answer.stderr ?? "");
  return answer.exit ?? 0;
}

async function takeTurn() {
  const input = await readAll(process.stdin);
  if (cli.source && !fs.existsSync(cli.file(cli.source))) {
    await cli.missing(cli.source);
    return 1;
  }
  const mode = cli.source ? (cli.forks ? "fork" : "resume") : "new";
  const id = mode === "resume" ? cli.source : (cli.newId ?? randomUUID());
  const earlier = cli.source ? readRecords(cli.file(cli.source)) : [];
  const history = earlier.flatMap((record) => cli.said(record) || []);
  const call = { agent, mode, id, prompt: cli.promptOf(input), args, cwd: process.cwd(), pid: process.pid };
  const index = readRecords(env.FAKE_CLI_LOG).filter((each) => each.agent === agent).length;
  append(env.FAKE_CLI_LOG, call);

  const file = cli.file(id);
  const chat = { id, input, history, save: (record) => append(file, { timestamp: new Date(), ...record }) };
  let opened;
  const open = () => {
    if (opened) return opened;
    if (mode !== "resume") for (const record of [cli.header?.(id) ?? [], earlier].flat()) append(file, record);
    opened = cli.open(chat);
    return opened;
  };
  const hang = () => sleep(2 ** 31 - 1);
  const answer = await script.default({ ...call, index, history, env, open, emit, out, err, sleep, hang });
  const step = typeof answer === "string" || Array.isArray(answer) ? { text: answer } : answer;

  await open();
  await sleep(step.delayMs ?? 0);
  const pause = () => step.chunkDelayMs && sleep(step.chunkDelayMs);
  for (const message of [step.text ?? []].flat()) {
    await (message === "<tool call>" ? cli.useTool() : cli.say(chat, message.text ?? message, pause, message.phase));
  }
  if (step.hang) await hang();
  await (step.error ? cli.fail(step.error, step.code ?? "unknown") : cli.close(chat));
  if (step.linger) await hang();
  return step.exit ?? (step.error ? 1 : 0);
}

function main() {
  if (args[0] === "--version") return answerQuery("version", { stdout: `${cli.version}\n` });
  if (args.includes("app-server")) return answerQuery("config", { stdout: NO_CONFIG });
  if (args[0] === "sandbox") return answerQuery("sandbox", {});
  if (args[0] === "login") return answerQuery("login", { stderr: "Logged in using ChatGPT\n" });
  if (args.includes("auth")) return answerQuery("login", { stdout: '{"loggedIn":true,"apiProvider":"firstParty"}\n' });
  return takeTurn();
}

process.exit(await main());
