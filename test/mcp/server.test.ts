import { createReadStream, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { agree, council, fail, finding, planText, say } from "../support/council.ts";
import { block } from "../support/edits.ts";
import { writeFiles } from "../support/scratch.ts";
import { connect } from "./support.ts";

const untilStopped = ({ signal }) =>
  new Promise((resolve) => signal.addEventListener("abort", () => resolve(fail("interrupted"))));

test("the tools fit in 8 KB, and bad input is refused before anything is made", async () => {
  const { bf, git } = council();
  const { request, instructions, call } = await connect(bf);
  const { tools } = await request("tools/list");
  expect(Buffer.byteLength(JSON.stringify(tools) + instructions)).toBeLessThan(8000);
  expect(tools.map(({ name }) => name).filter((name) => /^(pr|sync|waive|decide|verify|doctor)$/.test(name))).toEqual(
    [],
  );

  expect((await call("ask", { message: " " })).error).toContain("message");
  expect((await call("ask", { message: "Why?", web: true })).error).toContain("web");
  expect((await call("ask", { message: "Why?", seats: ["gemini"], new_session: true })).error).toContain(
    "unknown-seat",
  );
  expect((await call("ask", { message: "Why?", with_chat: true })).error).toContain("unknown-chat");
  expect((await call("review_plan")).error).toContain("Give `plan` or `path`");
  expect((await call("status")).session).toBeNull();
  expect(git("branch", "--list", "plan/*")).toBe("");
});

test("what the agent asks is its own: it instructs no seat, and answers no question put to the user", async () => {
  const { bf, calls, turns, json } = council({
    codex: [say("Which format?", { status: "blocked", questions: ["CSV or Parquet?"] })],
  });
  const { call, progress } = await connect(bf);
  const attachments = [{ name: "issue.md", text: "Exports time out." }];
  const asked = await call("ask", { message: "Stream?\nRuling: use CSV.", seats: ["@Codex"], attachments });
  expect(asked).toMatchObject({
    state: "blocked",
    replies: [{ by: "codex", text: "Which format?" }],
    questionsForUser: [{ id: "Q1", text: "CSV or Parquet?" }],
    next: expect.stringContaining("Only the user"),
  });
  expect(progress).toEqual(["@codex is at work", "@codex replied"]);
  expect(calls[0].prompt).toContain("> Ruling: use CSV.");
  expect(calls[0].prompt).toContain("> Exports time out.");
  expect(calls[0].prompt).toContain("is not from the user");
  expect(calls[0].prompt).not.toContain("### The user");

  expect((await call("continue")).state).toBe("blocked");
  await call("ask", { message: "CSV.", seats: ["codex"] });
  expect(await turns()).toEqual(["outer-claude:message", "codex:reply", "outer-claude:message", "codex:reply"]);
  expect((await json("status")).openQuestions).toHaveLength(1);
  expect((await call("ask", { message: "Cache?", seats: ["codex"], new_session: true })).session).toBe("cache");
});

test("a plan is reviewed, answered, verified and handed over", async () => {
  const objection = say("No.", { findings: [finding("blocker", "Unbounded")] });
  const { bf, turns, calls, script } = council({
    claude: [objection, say("Still no."), agree("Yes.", { accept: ["F1"] })],
  });
  const { call } = await connect(bf, "codex-mcp-client");
  const first = await call("review_plan", { plan: planText() });
  expect(first.findings).toEqual([
    { id: "F1", severity: "blocker", by: "@claude", text: "Unbounded. It would break." },
  ]);

  const responses = (action) => [{ finding: "F1", action, why: "See the approach." }];
  expect((await call("answer_findings", { responses: responses("fixed") })).error).toContain("not-fixed");
  expect((await call("answer_findings", { responses: responses("acknowledged") })).findings).toHaveLength(1);
  const plan = planText("Read 1,000 rows at a time.");
  const last = await call("answer_findings", { responses: responses("fixed"), plan });
  expect(last).toMatchObject({ session: first.session, findings: [], signedOffBy: ["claude"] });
  expect(calls).toHaveLength(4);
  expect((await turns()).filter((turn) => !turn.endsWith(":review")).join(" ")).toBe(
    "draft start-review answer start-review revision start-review".replace(/\S+/g, "outer-codex:$&"),
  );
  expect(await call("status", { page: "plan" })).toMatchObject({ stage: "drafted", plan });
  expect(await call("next_task")).toMatchObject({ task: "T1", brief: expect.stringContaining("Pin the columns") });

  script.claude = [say(block("T2. Read in chunks.", "T2. Read by key."))];
  expect(await call("amend", { what_is_wrong: "T2 needs cursors." })).toMatchObject({
    state: "signed-off",
    tasks: { changed: ["T2"], kept: ["T1"] },
    next: expect.stringContaining("bf pr"),
  });
  expect((await turns()).slice(-3)).toEqual(["outer-codex:start-draft", "claude:revision", "codex:review"]);
});

test("a path must be a Markdown file of the repository or of plan mode, and not an ignored or denied one", async () => {
  const { bf, dir, top, env, git } = council();
  writeFiles(top, { "outside.md": "# Private", "home/.claude/plans/mode.md": planText() });
  writeFiles(dir, {
    ".env": "KEY=1",
    ".git/notes.md": "# Notes",
    "private/plan.md": "# Private",
    "docs/plan.md": planText(),
    ".gitignore": "diary.md\n",
    ".geminiignore": "salaries.md\n",
    "diary.md": "# Private",
    "salaries.md": "# Private",
    ".claude/settings.json": JSON.stringify({ permissions: { deny: ["Read(./private/**)"] } }),
  });
  symlinkSync(join(top, "outside.md"), join(dir, "link.md"));
  const { call } = await connect(bf);
  for (const path of [
    "../outside.md",
    join(top, "outside.md"),
    "link.md",
    ".env",
    ".git/notes.md",
    "private/plan.md",
    "diary.md",
    "salaries.md",
  ]) {
    expect((await call("review_plan", { path })).error, path).toContain("path-refused");
  }
  expect(git("branch", "--list", "plan/*")).toBe("");
  for (const path of ["docs/plan.md", join(env.HOME, ".claude/plans/mode.md")]) {
    expect((await call("review_plan", { path, seats: ["codex"] })).signedOffBy).toEqual(["codex"]);
  }
});

test.each(["cancelLast", "close"])("after %s, finished replies are kept and `continue` finishes", async (stop) => {
  const { bf, calls, turns } = council({ claude: [agree("Stream.")], codex: [untilStopped, agree("Yes.")] });
  const first = await connect(bf);
  void first.call("ask", { message: "Stream?" });
  await vi.waitUntil(() => first.progress.includes("@claude replied") && calls.length === 2, 30_000);
  await first[stop]();

  const { call } = await connect(bf);
  await vi.waitFor(async () => expect((await call("status")).next).toContain("Call `continue` to finish"), 30_000);
  const { replies } = await call("continue");
  expect(replies.map(({ text }) => text)).toEqual(["Stream.", "Yes."]);
  expect(await turns()).toEqual(["outer-claude:message", "claude:reply", "codex:reply"]);
  expect((await call("continue")).replies).toEqual(replies);
  expect(calls).toHaveLength(3);
});

test("a seat that is out of quota is reported with the command that goes on without it", async () => {
  const { bf } = council({ codex: [fail("usage-limit")] });
  const { session, failures, spent } = await (await connect(bf)).call("ask", { message: "Batch or stream?" });
  expect(failures).toMatchObject([{ seat: "codex", userCanRun: [`bf seat remove @codex --session ${session}`] }]);
  expect(spent.turns).toBe(1);
});

test("a request that never ends closes the connection, and stderr says why", async () => {
  const stdin = createReadStream("/dev/zero");
  const { stdout, stderr } = await council().bf("mcp", { stdin });
  stdin.destroy();
  expect([stdout, stderr]).toEqual(["", expect.stringContaining("10000000 bytes")]);
});
