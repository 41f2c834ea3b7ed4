import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { isRunning } from "../support/fake-cli.ts";
import { fakeSeat, startTurnElsewhere } from "./turns.ts";

const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 20 });

/** A CLI that ignores SIGTERM, as does a child of it that holds its pipes. Both pids go to the file `~/pids`. */
const stubborn = (step, options = "") => `async ({ open, env }) => {
  const { spawn } = await import("node:child_process");
  const { renameSync, writeFileSync } = await import("node:fs");
  process.on("SIGTERM", () => {});
  const child = spawn("sh", ["-c", "trap '' TERM; exec sleep 600"], { stdio: "inherit", ${options} });
  await open();
  writeFileSync(env.HOME + "/pids.tmp", JSON.stringify([process.pid, child.pid]));
  renameSync(env.HOME + "/pids.tmp", env.HOME + "/pids");
  return ${JSON.stringify(step)};
}`;

async function pidsIn({ HOME }) {
  await eventually(() => expect(existsSync(join(HOME, "pids"))).toBe(true));
  return JSON.parse(readFileSync(join(HOME, "pids"), "utf8"));
}

const allGone = (pids) => eventually(() => expect(pids.filter(isRunning)).toEqual([]));

describe.each(["claude", "codex"])("%s", (name) => {
  test("an abort interrupts the turn and leaves no process", async () => {
    const { run, env } = fakeSeat(name, stubborn({ hang: true }));
    const abort = new AbortController();
    const result = run({ signal: abort.signal });
    const pids = await pidsIn(env);
    expect(pids.filter(isRunning)).toHaveLength(2);
    abort.abort();
    expect(await result).toMatchObject({ failure: { kind: "interrupted" }, delivered: true });
    await allGone(pids);
  });

  test("a hang ends at the timeout and leaves no process", async () => {
    const { run, env } = fakeSeat(name, stubborn({ text: "Half.", hang: true }));
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
    onTestFinished(() => vi.useRealTimers());
    const result = run({ timeoutMs: 600_000 });
    const pids = await pidsIn(env);
    vi.advanceTimersByTime(600_000);
    expect((await result).failure).toMatchObject({ kind: "timeout", message: expect.stringMatching(/600 seconds/) });
    await allGone(pids);
  });

  test("a finished turn comes back although the CLI never exits", async () => {
    const { run, env } = fakeSeat(name, stubborn({ text: "Done.", linger: true }));
    expect(await run()).toMatchObject({ ok: true, text: "Done." });
    await allGone(await pidsIn(env));
  });

  test("a turn that finishes as it is aborted is kept", async () => {
    const { run } = fakeSeat(name, () => {
      process.on("SIGTERM", () => {});
      return "Done.";
    });
    const abort = new AbortController();
    const onEvent = ({ type }) => type === "messages" && abort.abort();
    expect(await run({ signal: abort.signal, onEvent })).toMatchObject({ ok: true, text: "Done." });
  });

  test("nothing is started after an abort", async () => {
    const { run, calls, queries } = fakeSeat(name, () => "ok");
    expect(await run({ signal: AbortSignal.abort() })).toMatchObject({ failure: { kind: "interrupted" } });
    expect([calls(), queries()]).toEqual([[], []]);
  });

  test("no process survives a kill -9 of bf", async () => {
    const { env, cwd } = fakeSeat(name, stubborn({ hang: true }));
    const bf = await startTurnElsewhere(name, env, cwd);
    const pids = await pidsIn(env);
    expect(pids.filter(isRunning)).toHaveLength(2);
    bf.kill("SIGKILL");
    await allGone(pids);
  });
});

test("a daemon that left the group and holds the pipes does not hold up the turn", async () => {
  const { run, env } = fakeSeat("claude", stubborn({ text: "Done." }, "detached: true"));
  const result = run();
  const [, daemon] = await pidsIn(env);
  onTestFinished(() => void process.kill(daemon, "SIGKILL"));
  expect(await result).toMatchObject({ ok: true, text: "Done." });
});

test("an abort while Codex is asked for its settings ends that, and spares a turn that shared it", async () => {
  const query = `async ({ env }) => {
    const { readFileSync } = await import("node:fs");
    return readFileSync(env.FAKE_CLI_LOG + ".queries", "utf8").trim().split("\\n").length > 1 ? {} : { delayMs: 600000 };
  }`;
  const { run, queries } = fakeSeat("codex", () => "ok", { query });
  const abort = new AbortController();
  const [stopped, spared] = [run({ signal: abort.signal }), run()];
  await eventually(() => expect(queries()).toHaveLength(1));
  abort.abort();
  expect(await stopped).toMatchObject({ failure: { kind: "interrupted" }, delivered: false });
  expect(await spared).toMatchObject({ ok: true });
  await allGone(queries().map(({ pid }) => pid));
});
