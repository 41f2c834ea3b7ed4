import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test, vi } from "vitest";
import { activities, fork, resume, seatOf, shown } from "../agents/turns.ts";
import { scratchRepo, writeFiles } from "../support/scratch.ts";
import { realAgents } from "./support/agents.ts";
import { processesOf } from "./support/processes.ts";

const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 20 });

/** The model gives whatever `model.reply` holds, or returns, at the time. */
async function setUp(name, reply, options = {}) {
  const model = { reply };
  const script = (request) => (typeof model.reply === "function" ? model.reply(request) : model.reply);
  const real = await realAgents(script, options);
  const { dir } = scratchRepo();
  const { run, agent } = seatOf(name, real.env, dir);

  /** Goes on as the engine would, and checks that the model then has the failed prompt only if it was `delivered`. */
  async function expectTruthful(result, prompt) {
    model.reply = "recovered";
    const next = await run({ prompt: "Go on.", chat: result.chat ? resume(result) : { mode: "new" } });
    expect(next).toMatchObject({ text: "recovered" });
    const since = real.server.requests.filter(({ at }) => at >= result.endedAt);
    expect(since.some(({ allText }) => allText.includes(prompt))).toBe(result.delivered);
  }
  const timedRun = async (turn) => ({ ...(await run(turn)), endedAt: Date.now() });
  return { ...real, model, dir, agent, run: timedRun, expectTruthful };
}

const http = (status, error, headers = {}) => ({ status, error, headers });
const usageLimit = {
  "anthropic-ratelimit-unified-status": "rejected",
  "retry-after": "7200",
};
const dailyQuota = {
  message: "You exceeded your current quota",
  details: [{ "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations: [{ quotaId: "RequestsPerDay" }] }],
};

test.each([
  ["claude", "not-logged-in", http(401, { type: "authentication_error", message: "invalid x-api-key" })],
  ["claude", "rate-limit", http(429, { type: "rate_limit_error", message: "Slow down" })],
  ["claude", "usage-limit", http(429, { type: "rate_limit_error", message: "Usage limit reached" }, usageLimit)],
  ["claude", "no-credit", http(400, { type: "invalid_request_error", message: "Your credit balance is too low" })],
  ["claude", "server", http(500, "Oops")],
  ["claude", "context-overflow", http(400, "prompt is too long: 1200000 tokens > 1000000 maximum")],
  ["claude", "empty", { text: " " }],
  ["claude", "crash", http(404, { type: "not_found_error", message: "model: nope" })],
  ["codex", "not-logged-in", http(401, "Incorrect API key")],
  ["codex", "rate-limit", http(429, "Slow down")],
  ["codex", "usage-limit", http(429, { type: "usage_limit_reached", message: "Limit", resets_at: 2_000_000_000 })],
  ["codex", "no-credit", { streamError: { code: "insufficient_quota", message: "No credit" } }],
  ["codex", "server", http(500, "Oops")],
  ["codex", "context-overflow", { streamError: { code: "context_length_exceeded", message: "Too long" } }],
  ["codex", "empty", { text: " " }],
  ["codex", "refused", http(400, "Unknown parameter")],
  ["claude", "refused", http(400, "messages.1: unexpected block")],
  ["gemini", "not-logged-in", http(400, "API key not valid. Please pass a valid API key.")],
  ["gemini", "usage-limit", http(429, dailyQuota)],
  ["gemini", "rate-limit", http(429, "You exceeded your current quota")],
  ["gemini", "refused", http(400, "Function call is missing a thought_signature")],
  ["opencode", "not-logged-in", http(401, "Incorrect API key")],
  ["opencode", "usage-limit", http(429, "Usage limit reached", { "retry-after": "7200" })],
  ["opencode", "server", http(500, "Oops", { "retry-after-ms": "1" })],
  ["opencode", "context-overflow", http(400, "This model's maximum context length is 8192 tokens")],
])("%s: %s", async (name, kind, reply) => {
  const { run, expectTruthful } = await setUp(name, reply);
  const result = await run({ prompt: "the failed question" });
  expect(result).toMatchObject({ ok: false, failure: { kind } });
  expect(shown(result.events).trim()).toBe("");
  // The other two are slow to start, and treat the prompt alike after any of these.
  if (name === "claude" || name === "codex" || kind === "usage-limit")
    await expectTruthful(result, "the failed question");
});

test("Gemini CLI and opencode name a missing key, provider and model", async () => {
  const { env, dir, server } = await setUp("gemini", "ok");
  const kindOf = async (name, changes, turn) => (await seatOf(name, { ...env, ...changes }, dir).run(turn)).failure;
  expect(await kindOf("gemini", { GEMINI_API_KEY: undefined })).toMatchObject({ kind: "not-logged-in" });
  expect((await kindOf("opencode", {}, { model: "scripted/none" })).message).toContain("cannot use this model");
  await server.close();
  expect(await kindOf("gemini")).toMatchObject({ kind: "network" });
});

test("opencode's reply has nothing of a stream that was cut", async () => {
  const replies = [{ text: "Batch is be", cut: true, chunkDelayMs: 30 }, "Stream it."];
  const { text, events } = await (await setUp("opencode", () => replies.shift())).run();
  expect([text, shown(events)]).toEqual(["Stream it.", "Stream it."]);
});

test("opencode says that an interrupted prompt is in the chat, although its provider had not answered", async () => {
  const { run, model, expectTruthful } = await setUp("opencode", "ok");
  const chat = resume(await run());
  const abort = new AbortController();
  model.reply = () => {
    abort.abort();
    return { text: "late", delayMs: 60_000 };
  };
  const result = await run({ prompt: "the stopped question", chat, signal: abort.signal });
  expect(result).toMatchObject({ failure: { kind: "interrupted" }, delivered: true });
  await expectTruthful(result, "the stopped question");
});

test.each(["eos", "tool_calls"])("opencode is stopped when a reply ends with %s and no call", async (stopReason) => {
  const { run, server } = await setUp("opencode", { text: "Stream it.", stopReason });
  expect((await run()).failure.message).toContain("did not say that the reply was complete");
  expect(server.requests.length).toBeLessThan(10);
});

describe.each(["claude", "codex"])("%s", (name) => {
  test("network", async () => {
    const { run, server } = await setUp(name, "ok");
    await server.close();
    expect((await run()).failure).toMatchObject({ kind: "network" });
  });

  test("no key at all", async () => {
    const { env, dir } = await setUp(name, "ok");
    const { run } = seatOf(name, { ...env, ANTHROPIC_API_KEY: undefined, SCRIPTED_API_KEY: undefined }, dir);
    expect((await run()).failure).toMatchObject({ kind: "not-logged-in" });
  });

  test("gives up early on a repeated 401", async () => {
    const { run, server } = await setUp(name, http(401, "Bad key"), { retries: 10 });
    expect((await run()).failure).toMatchObject({ kind: "not-logged-in" });
    expect(server.requests.length).toBeLessThan(5);
  });

  test("recovers from a connection cut in mid-reply", async () => {
    const replies = [{ text: "Batch is be", cut: true, chunkDelayMs: 30 }, "Stream it."];
    const { text, events } = await (await setUp(name, () => replies.shift(), { retries: 2 })).run();
    expect([text, shown(events)]).toEqual(["Stream it.", "Stream it."]);
    expect(activities(events)).toEqual([expect.stringMatching(/^retrying \(1 of 2\): \w/)]);
    expect(events.some(({ messages }) => messages?.length === 0)).toBe(name === "claude");
  });

  test("a chat that is gone costs no request", async () => {
    const { run, server, home } = await setUp(name, "ok");
    const opening = await run();
    const forked = await run({ chat: fork(opening) });
    const files = readdirSync(home, { recursive: true }).filter((file) => file.endsWith(`${opening.chat.id}.jsonl`));
    rmSync(join(home, files[0]));
    const unknown = { chat: { id: "11111111-1111-4111-8111-111111111111" } };
    // A Codex fork points into its parent's file.
    const orphan = name === "codex" ? [resume(forked)] : [];
    for (const chat of [resume(opening), fork(opening), resume(unknown), fork(unknown), ...orphan]) {
      expect(await run({ chat })).toMatchObject({ failure: { kind: "chat-missing" }, delivered: false });
    }
    expect(server.requests).toHaveLength(2);
  });

  test("says truthfully whether an interrupted prompt is in the chat", async () => {
    const { run, model, expectTruthful, home } = await setUp(name, "ok");
    const opening = await run();
    for (const chat of [{ mode: "new" }, resume(opening)]) {
      for (const moment of ["announced", "requested"]) {
        const abort = new AbortController();
        const prompt = `stopped when ${moment} in a ${chat.mode} chat`;
        model.reply = () => {
          abort.abort();
          return { text: "late", delayMs: 60_000 };
        };
        const onEvent = () => moment === "announced" && abort.abort();
        const result = await run({ prompt, chat, signal: abort.signal, onEvent });
        expect(result.failure.kind).toBe("interrupted");
        await expectTruthful(result, prompt);
      }
    }
    await eventually(() => expect(processesOf(home)).toEqual([]));
  });
});

test("Claude Code's reply is whole when the output limit splits a word", async () => {
  const replies = [{ text: "Use check", stopReason: "max_tokens" }, "pointed offsets."];
  const { text, events } = await (await setUp("claude", () => replies.shift())).run();
  expect([text, shown(events)]).toEqual(["Use checkpointed offsets.", "Use checkpointed offsets."]);
});

test("Codex names a chat that another turn has open", async () => {
  const { run, model, server } = await setUp("codex", "ok");
  const chat = resume(await run());
  model.reply = { text: "late", delayMs: 60_000 };
  const abort = new AbortController();
  const holder = run({ chat, prompt: "first", signal: abort.signal });
  await eventually(() => expect(server.requests).toHaveLength(2));
  expect(await run({ chat, prompt: "second" })).toMatchObject({ failure: { kind: "chat-busy" }, delivered: false });
  abort.abort();
  await holder;
});

test("Codex is not started when its config cannot be read", async () => {
  const { run, home } = await setUp("codex", "ok");
  writeFiles(home, { ".codex/config.toml": "[mcp_servers\n" });
  expect((await run()).failure.message).toMatch(/settings cannot be read.*config\.toml/);
});

test("inspect reads the version and login, and names the key that would be billed", async () => {
  const { env, dir, home, server } = await setUp("claude", "ok");
  const inspect = (name, changes = {}) => seatOf(name, { ...env, ...changes }, dir).agent.inspect();
  const pinned = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8"));
  const versions = { ...pinned.dependencies, ...pinned.devDependencies };

  const claude = await inspect("claude");
  expect(claude).toMatchObject({ version: versions["@anthropic-ai/claude-code"], login: "yes" });
  expect([claude.loginDetail, claude.tooOld]).toEqual(["custom provider", undefined]);
  expect(seatOf("claude", env, dir).agent.preflight({ cwd: dir }).notices[0].text).toContain("ANTHROPIC_API_KEY");
  expect(await inspect("claude", { ANTHROPIC_API_KEY: undefined })).toMatchObject({ login: "no" });

  const codex = await inspect("codex");
  expect(codex).toMatchObject({ version: versions["@openai/codex"], login: "unknown" });
  expect([codex.loginDetail, codex.tooOld]).toEqual(["custom provider", undefined]);
  const config = readFileSync(join(home, ".codex/config.toml"), "utf8");
  writeFiles(home, { ".codex/config.toml": config.replace('model_provider = "scripted"', "") });
  expect(await inspect("codex")).toMatchObject({ login: "no" });
  await execa("codex", ["login", "--with-api-key"], { env, extendEnv: false, input: "stored" });

  for (const [variable, billed] of Object.entries({ OPENAI_API_KEY: false, CODEX_API_KEY: true })) {
    const { agent, run } = seatOf("codex", { ...env, [variable]: "exported" }, dir);
    const health = await agent.inspect();
    await run();
    expect(server.requests.at(-1).headers.authorization).toBe(billed ? "Bearer exported" : "Bearer stored");
    expect(health).toMatchObject({ login: "yes", loginDetail: "API key" });
    const { notices } = agent.preflight({ cwd: dir });
    expect(notices.some(({ text }) => text.includes(variable))).toBe(billed);
    expect(JSON.stringify([health, notices])).not.toMatch(/exported|stored/);
  }
});
