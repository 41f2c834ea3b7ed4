// Moments too brief for seeded kills to be sure of finding them.

import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { amend } from "../../src/amend/amend.ts";
import { withContext } from "../../src/session/with-context.ts";
import { TURN_PARTS } from "../../src/turn-parts.ts";
import { BRANCH, edits, merged } from "../amend/support.ts";
import { agree, PACKAGE_ROOT } from "../support/council.ts";
import { judged } from "../verify/support.ts";
import { processCouncil } from "./support.ts";

test("a retry that is killed once its answer is complete keeps that answer", async () => {
  const { ok, start, setScript, entries, calls, dir } = processCouncil();
  await ok("ask", "@claude", "Export");
  setScript(`() => ({ text: ${JSON.stringify(agree("Second thoughts"))}, linger: true })`);
  const run = start("retry");
  const spool = () => readdirSync(join(dir, ".git/botference"), { recursive: true }).join("\n");
  await expect.poll(spool, { timeout: 60_000, interval: 5 }).toMatch(/spool\/.*\.json$/m);
  run.kill("SIGKILL");
  expect((await run.done).exit).toBe("SIGKILL");

  await ok("continue");
  const log = (await entries()).slice(2).map(({ kind, body }) => `${kind}: ${body}`);
  expect([log, calls().length]).toEqual([["retry: ", "reply: Second thoughts"], 2]);
});

test.each(["new", "fork"])("bf %s that is killed before its branch exists leaves the session current", async (verb) => {
  const { ok, bf, start, json, dir, git } = processCouncil();
  await ok("new", "Export");
  // git waits for this lock, which gives the time to kill.
  const lock = join(dir, ".git/refs/heads/plan/other.lock");
  writeFileSync(lock, "");
  const run = start(verb, "Other");
  const pointer = () => readFileSync(join(dir, ".git/botference/current/main.json"), "utf8");
  await expect.poll(pointer, { timeout: 60_000, interval: 2 }).toContain("plan/other");
  run.kill("SIGKILL");
  expect((await run.done).exit).toBe("SIGKILL");
  expect(await json("status")).toMatchObject({ session: "export" });

  await ok(verb, "Third");
  git("branch", "-D", "plan/third");
  expect((await bf("log")).stderr).toContain("no current session");
});

test("after a merge, bf continue follows a finished verify, and finds an amendment that is only in the spool", async () => {
  const { a } = await merged();
  a.script.codex = [judged({ T1: "done" })];
  await a.ok("verify", "T1");
  await a.ok("continue");
  expect(await a.json("status")).toMatchObject({ stage: "merged" });

  const lock = join(a.dir, `.git/refs/heads/${BRANCH}.lock`);
  const emit = ({ type }) => type === "session" && writeFileSync(lock, "");
  const options = { cwd: a.dir, env: a.env, packageRoot: PACKAGE_ROOT, parts: TURN_PARTS, agents: a.agents, emit };
  a.script.claude = [edits("Write the manual.", "Write the guide.")];
  await expect(withContext(options, amend, { text: "T4 is wrong" })).rejects.toThrow(/holds/);
  rmSync(lock);
  await a.ok("continue");
  expect(await a.json("status")).toMatchObject({ branch: BRANCH, stage: "finalized", spooled: 0 });
  expect(await a.stored("implementation-plan.md")).toContain("Write the guide.");
});
