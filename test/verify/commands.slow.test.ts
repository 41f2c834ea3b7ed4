import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { isRunning, processStamp } from "../../src/git/processes.ts";
import { runCommand, tailOf } from "../../src/verify/run-command.ts";
import { shownCommand } from "../../src/verify/text.ts";
import { PACKAGE_ROOT } from "../support/council.ts";
import { scratchRepo, writeFiles } from "../support/scratch.ts";
import { finalized, PLAN, statesOf } from "./support.ts";

/** Starts a process that leaves the group and ignores SIGTERM, and notes its id. */
const DAEMON = `node -e 'const c = child_process.spawn("sh", ["-c", "trap \\"\\" TERM; exec sleep 300"], { detached: true, stdio: "inherit" }); c.unref(); fs.writeFileSync("pid", String(c.pid))'`;
const isAlive = (dir) => isRunning(processStamp(Number(readFileSync(join(dir, "pid"), "utf8"))));

function shell(timeoutMs = 60_000) {
  const { dir, env } = scratchRepo();
  const run = (command) => runCommand(command, { cwd: dir, env, timeoutMs, signal: new AbortController().signal });
  return { dir, run };
}

test("a command gets no input, leaves nothing running, and fails at its first failing line", async () => {
  const { dir, run } = shell();
  expect(await run("cat; ! read line")).toEqual({ command: "cat; ! read line", exit: 0 });
  expect(await run("echo one\nfalse\necho two")).toMatchObject({ exit: 1, tail: "one" });
  expect(await run(DAEMON)).toMatchObject({ exit: 0 });
  await vi.waitFor(() => expect(isAlive(dir)).toBe(false));
  expect(await run("kill -9 $$")).toMatchObject({ ended: "was killed by SIGKILL" });
});

test.each([
  ["test -f gone && grep -q x gone\necho ok", 1],
  ["! echo found\necho ok", 1],
  ["false &&\n  true\necho ok", 1],
  ["! echo \\\n  found # it must be gone\necho ok", 1],
  ["# a && b\n! false\ntrue && true\nfalse || true", 0],
  ["if false && true; then\n  exit 3\nfi\necho ok", 0],
  ['cat > f <<EOF\na && b\nEOF\ntest "$(cat f)" = "a && b"', 0],
  ["echo 'a && b\nc' > f\ntest $(wc -l < f) = 2", 0],
  ["set +e\ntrue && (exit 2)\ntest $? = 2", 0],
])("the block %j exits with %i", async (block, exit) => {
  expect(await shell().run(block)).toMatchObject({ exit });
});

test("one that floods, ignores SIGTERM or exits with 0 when stopped has timed out", async () => {
  const { run } = shell(500);
  const results = await Promise.all(["trap '' TERM; yes", "trap 'exit 0' TERM; sleep 300 & wait"].map(run));
  for (const { exit, ended } of results) expect([exit, ended]).toEqual([undefined, "timed out after 0.5s"]);
  expect(results[0].tail.length).toBeLessThan(50);
});

test("a tail is masked before it is cut, and cannot drive a terminal", () => {
  const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  const tail = tailOf(`${token} ${"x".repeat(1900)}\n\x07\x1b[31mred opensesame1 ${token}`, {
    DB_PASSWORD: "opensesame1",
  });
  expect(tail).toContain("␇red [masked: $DB_PASSWORD]");
  expect(tail).not.toContain("c3D4e5F6");
});

test("nothing in a command can hide from the person who is asked about it", () => {
  expect(shownCommand(`rm x\r\x1b[2Kls\u202e\u200b${" ".repeat(500)}; b\nRun it?`)).toBe(
    "  │ rm x⟨U+D⟩⟨U+1B⟩[2Kls⟨U+202E⟩⟨U+200B⟩⟨500 blanks⟩; b\n  │ Run it?",
  );
});

test.each(["SIGINT", "SIGKILL"])("after %s, no process is left and finished results are kept", async (signal) => {
  const plan = PLAN.replace("`cat src/bye.txt`", () => `\`${DAEMON}; sleep 300\``);
  const { bf, dir, env } = await finalized(plan);
  writeFiles(dir, { "src/hello.txt": "hello\n" });
  const args = [join(PACKAGE_ROOT, "bin/bf.js"), "verify", "T1", "T2", "--yes", "--no-review"];
  const child = spawn(process.execPath, args, { cwd: dir, env, stdio: "ignore" });
  const ended = new Promise((resolve) => child.on("exit", resolve));
  await vi.waitFor(() => expect(existsSync(join(dir, "pid")) && isAlive(dir)).toBe(true), { timeout: 60_000 });
  child.kill(signal);
  expect(await ended).toBe(signal === "SIGINT" ? 130 : null);
  await vi.waitFor(() => expect(isAlive(dir)).toBe(false), { timeout: 10_000 });
  expect((await statesOf(bf)).slice(0, 2)).toEqual(["T1 verified", "T2 todo"]);
});
