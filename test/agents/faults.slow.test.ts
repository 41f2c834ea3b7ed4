import { chmodSync, readFileSync, rmSync } from "node:fs";
import { delimiter, join, relative } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { nativeAgents } from "../../src/agents/registry.ts";
import { fakeClis } from "../support/fake-cli.ts";
import { scratchDir, scratchRepo, writeFiles } from "../support/scratch.ts";
import { activities, fakeSeat, fork, resume, seatOf, shown } from "./turns.ts";

const failed = (kind, message = "") => ({ ok: false, failure: { kind, message: expect.stringContaining(message) } });
const NEVER = new AbortController().signal;
const UNKNOWN = "11111111-1111-4111-8111-111111111111";

describe.each(["claude", "codex"])("%s", (name) => {
  test("carries a chat on, and forks it", async () => {
    const { run } = fakeSeat(name, ({ history, prompt }) => ({ text: [`${history.length} before`, prompt] }));
    const opening = await run({ prompt: "héllo 日本" });
    expect(opening.text).toBe("0 before\n\nhéllo 日本");
    expect(shown(opening.events)).toBe(opening.text);
    const usage = { input: 100, output: 10, window: 200_000 };
    expect(await run({ prompt: "b", chat: fork(opening) })).toMatchObject({ text: "3 before\n\nb", usage });
    expect(await run({ prompt: "c", chat: resume(opening) })).toMatchObject({ text: "3 before\n\nc", usage });
  });

  test("passes over unknown events, events of the wrong shape and lines that are not JSON", async () => {
    const { run } = fakeSeat(name, async ({ out, err, emit }) => {
      await out('Update available!\r\n\n[1]\nnull\n{"type":\n\x00\xff\n');
      await err("ERROR status 401 from a telemetry server\n");
      for (const type of ["from.the.future", "system", "assistant", "stream_event", "item.started", "item.completed"]) {
        await emit({ type, message: 7, event: null, item: [] });
      }
      return "Stream it.";
    });
    expect(await run()).toMatchObject({ ok: true, text: "Stream it." });
  });

  test("never takes a reply's words for an error", async () => {
    const { run } = fakeSeat(name, () => "Error: status 401, usage limit, no rollout found");
    expect(await run()).toMatchObject({ ok: true });
  });

  test("fails when the CLI exits 0 after failing, with the error kept out of the reply", async () => {
    const { run } = fakeSeat(name, () => ({ text: "So far.", error: "It \x1b[31mbroke\nbadly", exit: 0 }));
    const result = await run();
    expect(result).toMatchObject({ ...failed("crash", "It ␛[31mbroke badly."), delivered: true });
    expect(shown(result.events)).toBe("So far.");
  });

  test("keeps a finished turn although the CLI then exits 1", async () => {
    expect(await fakeSeat(name, () => ({ text: "Done.", exit: 1 })).run()).toMatchObject({ text: "Done." });
  });

  test("fails when the CLI dies in the middle of a line", async () => {
    const { run, calls } = fakeSeat(name, async ({ open, out, err }) => {
      await open();
      await err("out of memory\n");
      await out('{"type":"result","subtype":"succ');
      process.kill(process.pid, "SIGKILL");
    });
    expect(await run()).toMatchObject({
      ...failed("crash", "was killed by SIGKILL without finishing: out of memory."),
      chat: { id: calls()[0].id },
      delivered: true,
    });
  });

  test("names no chat when the CLI exits before it has saved the prompt", async () => {
    const result = await fakeSeat(name, () => process.exit(0)).run();
    expect(result).toMatchObject({ ...failed("crash", "exited with code 0 without finishing"), delivered: false });
    expect(result.chat).toBeUndefined();
  });

  test("does not take an earlier copy of the prompt for this one", async () => {
    const { run } = fakeSeat(name, ({ index }) => (index === 0 ? "ok" : process.exit(1)));
    const opening = await run();
    expect(await run({ chat: resume(opening) })).toMatchObject({ ok: false, chat: opening.chat, delivered: false });
  });

  test("fails on a reply of nothing but white space", async () => {
    const result = await fakeSeat(name, () => ({ text: [" \n", ""] })).run();
    expect(result).toMatchObject({ ...failed("empty"), delivered: true });
  });

  test.each([
    ["one endless line", '({ out }) => out("x".repeat(1 << 20))'],
    ["tiny lines", '({ out }) => out("{x\\n".repeat(1 << 14))'],
    ["unknown events", '({ emit }) => emit({ type: "noise", padding: "x".repeat(1 << 20) })'],
    ["stderr", '({ err }) => err("x".repeat(1 << 16))'],
  ])("ends a flood of %s", async (_, write) => {
    const { run } = fakeSeat(name, `async (turn) => { for (;;) await (${write})(turn); }`);
    expect(await run()).toMatchObject(failed("too-large", "printed far more"));
  });

  test("takes a reply at the limit in bytes, and not one past it", async () => {
    const { run } = fakeSeat(name, ({ prompt }) => "é".repeat(1_000_000) + prompt.slice(1));
    expect((await run({ prompt: "x" })).text).toHaveLength(1_000_000);
    expect(await run({ prompt: "xx" })).toMatchObject(failed("too-large", "more than 2 MB"));
  });

  test("advises an update when the CLI does not know a flag", async () => {
    const { run } = fakeSeat(name, async ({ agent, err }) => {
      const claude = "error: unknown option '--tools'\n(Did you mean --tool?)\n";
      await err(agent === "claude" ? claude : "error: unexpected argument '--ignore-rules' found\n\nUsage: codex\n");
      process.exit(2);
    });
    const result = await run();
    expect(result).toMatchObject(failed("too-old", "'--"));
    expect(result.failure.remedy).toContain(`${name} update`);
  });

  test("finds a chat missing, and starts nothing for an id that could be read as a name or an option", async () => {
    const { run, calls } = fakeSeat(name, () => "ok");
    for (const id of [UNKNOWN, "my chat", "--last", ""]) {
      const result = await run({ chat: { mode: "resume", chat: { id } } });
      expect(result).toMatchObject({ ...failed("chat-missing"), delivered: false });
      expect(result.chat).toBeUndefined();
    }
    expect(calls()).toEqual([]);
  });

  test("keeps a model or an effort from becoming an option of its own", async () => {
    const { run, calls } = fakeSeat(name, () => "ok");
    await run({ model: "--yolo $(false)", effort: '"\nsandbox_mode="x' });
    expect(calls()[0].args).toContain("--model=--yolo $(false)");
    expect(calls()[0].args).toContain(
      name === "claude" ? '--effort="\nsandbox_mode="x' : '--config=model_reasoning_effort="\\"\\nsandbox_mode=\\"x"',
    );
  });

  test("refuses an image that is missing or is no image", async () => {
    const { run, calls, cwd } = fakeSeat(name, () => "ok");
    writeFiles(cwd, { "text.png": "words" });
    for (const file of ["gone.png", "text.png"]) {
      expect(await run({ images: [join(cwd, file)] })).toMatchObject(failed("crash", file));
    }
    expect(calls()).toEqual([]);
  });

  test("passes on the user's settings, but not the state of an outer agent or git hook", async () => {
    const outer = ["GIT_DIR", "GIT_INDEX_FILE", "CLAUDECODE", "CLAUDE_CODE_MESSAGING_TOKEN", "CODEX_SANDBOX"];
    const own = ["GIT_SSH_COMMAND", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_OAUTH_TOKEN", "CODEX_API_KEY"];
    const env = Object.fromEntries([...outer, ...own].map((variable) => [variable, "marked"]));
    const script = ({ env }) => JSON.stringify(Object.keys(env).filter((variable) => env[variable] === "marked"));
    expect(JSON.parse((await fakeSeat(name, script, { env }).run()).text).sort()).toEqual(own.sort());
  });

  test("returns a failure when the listener throws or the folder is gone", async () => {
    const { run, cwd } = fakeSeat(name, () => "ok");
    const onEvent = vi.fn().mockImplementation(() => JSON.parse("{"));
    expect(await run({ onEvent })).toMatchObject(failed("crash", "JSON"));
    expect(await run({ cwd: join(cwd, "gone") })).toMatchObject(failed("blocked", "cannot be read"));
  });

  test("is found at a configured path, but never through a relative folder in PATH", async () => {
    const { env, executables } = fakeClis(() => "ok");
    const cwd = scratchDir();
    writeFiles(cwd, { [name]: readFileSync(executables[name]) });
    chmodSync(join(cwd, name), 0o755);
    const PATH = [".", "", relative(process.cwd(), cwd)].join(delimiter);
    const { agent, run } = seatOf(name, { ...env, PATH }, cwd);
    agent.warmUp({ cwd }, NEVER);
    expect(agent.installed()).toBe(false);
    expect(await run()).toMatchObject(failed("not-installed"));
    expect((await agent.inspect()).path).toBeUndefined();
    const configured = nativeAgents({ env: { ...env, PATH }, executables }).get(name);
    expect(await configured.inspect()).toMatchObject({ path: executables[name], loginDetail: "subscription" });
  });

  test("only an older version is too old", async () => {
    const query = ({ command, env }) => command === "version" && { stdout: `v${env.VERSION}\n` };
    const inspect = (VERSION) => fakeSeat(name, () => "", { query, env: { VERSION } }).agent.inspect();
    expect(await inspect("0.99.0")).toMatchObject({
      version: "0.99.0",
      tooOld: { remedy: expect.stringMatching(/Update/) },
    });
    expect((await inspect("10.0.0")).tooOld).toBeUndefined();
  });
});

test("Claude Code's abandoned half of a message is taken back", async () => {
  const { run } = fakeSeat("claude", async ({ emit, open }) => {
    await open();
    await emit({ type: "assistant", message: { content: [{ type: "text", text: "Let me look." }] } });
    await emit({ type: "stream_event", event: { delta: { type: "text_delta", text: "Bat" } } });
    await emit({ type: "system", subtype: "api_retry", attempt: 2, max_retries: 10, error: "overloaded" });
    return "Stream it.";
  });
  const { text, events } = await run();
  expect([text, shown(events)]).toEqual(Array(2).fill("Let me look.\n\nStream it."));
  expect(shown(events.slice(0, 3))).toBe("Let me look.");
  expect(activities(events)).toEqual(["retrying (2 of 10): overloaded"]);
});

test("what Claude Code takes back is dropped, whichever event says so", async () => {
  const { run } = fakeSeat("claude", async ({ emit, open }) => {
    const say = (uuid, more) =>
      emit({ type: "assistant", uuid, message: { content: [{ type: "text", text: uuid }] }, ...more });
    await open();
    for (const uuid of ["kept", "refused", "refused too"]) await say(uuid);
    await say("instead", { supersedes: ["refused", "a tool result"] });
    await emit({ type: "system", subtype: "model_refusal_fallback", retracted_message_uuids: ["refused too"] });
    return {};
  });
  const { text, events } = await run();
  expect([text, shown(events)]).toEqual(Array(2).fill("kept\n\ninstead"));
});

test("a login that is renewed twice in one long turn is not given up on", async () => {
  const { run } = fakeSeat("claude", async ({ emit }) => {
    for (const pattern of ["retry", "offset"]) {
      await emit({ type: "system", subtype: "api_retry", attempt: 1, max_retries: 10, error_status: 401 });
      await emit({ type: "assistant", message: { content: [{ type: "tool_use", name: "Grep", input: { pattern } }] } });
    }
    return "Stream it.";
  });
  expect(await run()).toMatchObject({ ok: true, text: "Stream it." });
});

describe("Codex", () => {
  test("is stopped when it begins a new thread in place of the one asked for", async () => {
    const { run } = fakeSeat("codex", async ({ index, emit, hang }) => {
      if (index === 0) return "ok";
      await emit({ type: "thread.started", thread_id: "22222222-2222-4222-8222-222222222222" });
      await hang();
    });
    const result = await run({ chat: resume(await run()) });
    expect(result).toMatchObject({ ...failed("chat-missing"), events: [] });
  });

  test("is not started for a prompt past its limit, which counts characters", async () => {
    const { run, calls } = fakeSeat("codex", () => "ok");
    expect(await run({ prompt: "x".repeat(1_048_577) })).toMatchObject(failed("too-large", "1,048,576"));
    expect(calls()).toEqual([]);
    expect(await run({ prompt: `😀${"x".repeat(1_048_575)}` })).toMatchObject({ ok: true });
  });

  test("has its usage worked out from the totals when its chat file does not say", async () => {
    const { run } = fakeSeat("codex", async ({ index, id, emit }) => {
      if (index === 0) return "ok";
      await emit({ type: "thread.started", thread_id: id });
      await emit({ type: "item.completed", item: { type: "agent_message", text: "ok" } });
      await emit({ type: "turn.completed", usage: { input_tokens: 350, cached_input_tokens: 90, output_tokens: 15 } });
      process.exit(0);
    });
    expect((await run({ chat: resume(await run()) })).usage).toEqual({ input: 250, cached: 90, output: 5 });
  });

  test.each([
    { exit: 1, stdout: "", stderr: "Error: invalid config\n" },
    { stdout: "" },
    { stdout: '{"id":0,"error":{"message":"Unknown method"}}\n' },
    {
      stdout:
        '{"id":0,"result":{}}\n{"id":1,"result":{}}\n{"id":2,"result":{}}\n{"id":3,"result":{}}\n{"id":4,"result":{}}\n',
    },
  ])("is not started when asking for its settings gives %j", async (answer) => {
    const { run, agent, calls, cwd } = fakeSeat("codex", () => "ok", { query: `() => (${JSON.stringify(answer)})` });
    agent.warmUp({ cwd }, NEVER);
    const result = await run();
    expect(result).toMatchObject(failed("crash", "settings could not be read"));
    expect(result.failure.remedy).toContain("codex doctor");
    expect(calls()).toEqual([]);
  });

  test("is asked for its settings once, and again after any config file changes", async () => {
    const { run, agent, queries, cwd, env } = fakeSeat("codex", () => "ok");
    const asked = (what) => queries().filter(({ command }) => command === what);
    const main = scratchDir();
    writeFiles(cwd, { ".git": `gitdir: ${main}/.git/worktrees/linked\n`, "a.txt": "" });
    const project = { cwd, gitDir: join(scratchRepo().dir, ".git") };
    const turn = () => run(project);
    agent.warmUp(project, NEVER);
    await turn();
    await turn();
    expect(asked("config")).toHaveLength(1);
    const changes = [env.HOME, cwd, main].map((folder) => () => writeFiles(folder, { ".codex/config.toml": "" }));
    for (const [index, change] of [...changes, () => rmSync(join(cwd, ".codex/config.toml"))].entries()) {
      change();
      await turn();
      expect(asked("config")).toHaveLength(index + 2);
    }
    expect(asked("sandbox")).toEqual([]);
  });

  /** A Codex whose app server answers the trial of its profile with `trial`, and whose `sandbox` command exits with `exit`. */
  function withTrial(trial, exit = 0) {
    const answers = [
      { result: { config: {}, layers: [] } },
      { result: {} },
      { result: {} },
      { result: {} },
      trial ?? [],
    ];
    const stdout = answers
      .flat()
      .map((answer, id) => `${JSON.stringify({ id, ...answer })}\n`)
      .join("");
    const query = `({ command }) => command === "config" ? ${JSON.stringify({ stdout })} : { exit: ${exit} }`;
    return fakeSeat("codex", () => "ok", { query });
  }
  const printing = (stdout) => ({ result: { stdout } });

  test.each([
    [printing("started\nreadable\nopen /home/me/outside\n"), "could read /home/me/outside"],
    [printing("started\n"), "could not read a file of the project"],
    [{ error: { message: "Not allowed" } }, "Not allowed"],
    [{ result: { exitCode: 1 } }, "could not read"],
    [undefined, "could not read"],
  ])(
    "is not started when the trial of its profile gives %j, until the user accepts a wider view",
    async (trial, why) => {
      const { run, calls } = withTrial(trial);
      const result = await run();
      expect(result).toMatchObject(failed("blocked", why));
      expect(result.failure.remedy).toMatch(/`codex_wide_view: true` to .*botference.config\.yml/);
      expect(calls()).toEqual([]);
      expect(await run({ wideView: true })).toMatchObject({ ok: true });
    },
  );

  test("is not started where no sandbox works, whatever the user accepts", async () => {
    const { run, calls } = withTrial(undefined, 1);
    for (const wideView of [false, true]) {
      expect(await run({ wideView })).toMatchObject(failed("blocked", "sandbox does not work"));
    }
    expect(calls()).toEqual([]);
  });

  test("starts with a warning when a tool is missing", async () => {
    const { ok, events } = await withTrial(printing("started\nreadable\nmissing rg\nmissing sed\n")).run();
    expect([ok, events[0]]).toEqual([
      true,
      { type: "warning", text: expect.stringContaining("cannot run rg and sed") },
    ]);
  });
});
