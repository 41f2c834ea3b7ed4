// What bf does to the repository around it, and what it makes of things that happen there meanwhile.
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agree, council, deferred, planText, say } from "../support/council.ts";
import { gitIn, scratchRepo, writeFiles } from "../support/scratch.ts";

async function wholeFlow(ok, ...options) {
  await ok(...options, "ask", "Export");
  await ok(...options, "draft");
  await ok(...options, "finalize");
}

test("a dirty working tree, the index and HEAD stay exactly as they were", async () => {
  const { ok, git, dir } = council({}, { folder: "my répo", files: { "a.txt": "a\n", "src/b.txt": "b\n" } });
  writeFiles(dir, { "a.txt": "staged\n" });
  git("add", "a.txt");
  writeFiles(dir, { "a.txt": "changed again\n", "new.txt": "untracked\n" });
  const state = () => [git("status", "--porcelain=v2", "--branch"), git("diff"), readFileSync(join(dir, ".git/index"))];
  const before = state();
  await wholeFlow(ok, "-C", "src");
  expect(state()).toEqual(before);
  const outside = git("diff", "--name-only", "main", "plan/export").split("\n");
  expect(outside.filter((path) => !path.startsWith(".botference/sessions/export/"))).toEqual([]);
  expect(git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/main\nrefs/heads/plan/export");
  expect(git("fsck", "--strict")).toBe("");
});

test("a repository with no commits gets a planning branch and keeps its unborn HEAD", async () => {
  const { ok, git, stored } = council({}, { files: null });
  await wholeFlow(ok);
  expect(await stored("implementation-plan.md")).toBe(planText());
  expect(git("status", "--short", "--branch")).toBe("## No commits yet on main");
});

test("each worktree has its own current session, and the seats read that worktree", async () => {
  const { ok, json, git, top, calls } = council();
  await ok("ask", "First");
  const other = join(top, "other");
  git("worktree", "add", "-q", other);
  await wholeFlow(ok, "-C", other);
  expect(calls.at(-1).cwd).toBe(other);
  expect([(await json("status")).session, (await json("status", "-C", other)).session]).toEqual(["first", "export"]);
  expect((await json("status", "--session", "exp")).stage).toBe("finalized");
});

test("a checked-out planning branch is fast-forwarded, and an uncommitted edit of its plan stops bf before a model", async () => {
  const { bf, ok, git, dir, calls } = council();
  await ok("ask", "Export");
  git("switch", "-q", "plan/export");
  writeFiles(dir, { "README.md": "mine\n" });
  await ok("draft");
  expect(git("status", "--porcelain")).toBe(" M README.md");
  const plan = ".botference/sessions/export/implementation-plan.md";
  writeFiles(dir, { [plan]: planText("Mine.") });
  const asked = calls.length;
  expect(await bf("draft")).toMatchObject({ exit: 1, stderr: expect.stringContaining("git commit") });
  expect([calls.length, readFileSync(join(dir, plan), "utf8")]).toEqual([asked, planText("Mine.")]);
});

test("a clone with the planning branch checked out is on that session, whatever its line endings", async () => {
  const first = council();
  await wholeFlow(first.ok);
  const dir = join(first.top, "clone");
  first.git("clone", "-q", "--config=core.autocrlf=true", "--branch=plan/export", first.dir, dir);
  const { ok, json, calls, git } = council({}, { repo: { dir, env: first.env, git: gitIn(dir, first.env) } });
  expect(await json("status")).toMatchObject({
    session: "export",
    stage: "finalized",
    plan: { signedOffBy: ["codex"] },
  });
  await ok("ask", "@codex", "Still good?");
  expect(calls[0].prompt).toContain(planText());
  expect(git("status", "--porcelain")).toBe("");
});

test("a merged session stops being current: the next question starts another", async () => {
  const { bf, ok, git, json } = council();
  await wholeFlow(ok);
  git("merge", "-q", "--squash", "plan/export");
  git("commit", "-qm", "Add the plan");
  expect((await json("status")).stage).toBe("merged");
  expect(await bf("draft")).toMatchObject({ exit: 1, stderr: expect.stringContaining("bf resume export") });
  expect((await ok("ask", "Export")).stderr).toContain("has been merged");
  expect((await json("status")).session).toBe("export-2");
});

/** A repository whose `reference-transaction` hook refuses every move while a marker file exists. */
function refusable() {
  const repo = scratchRepo();
  const marker = join(repo.top, "refuse");
  writeFiles(repo.dir, { ".git/hooks/reference-transaction": `#!/bin/sh\ntest ! -e '${marker}'\n` });
  chmodSync(join(repo.dir, ".git/hooks/reference-transaction"), 0o755);
  /** A reply that comes once the message is committed and git has begun to refuse. */
  async function refusedReply() {
    await expect.poll(() => repo.git("log", "-1", "--format=%s", "plan/export"), { timeout: 60_000 }).toMatch(/^user/);
    writeFiles(repo.top, { refuse: "" });
    return agree("Costly.");
  }
  return { repo, refusedReply, refuse: () => writeFiles(repo.top, { refuse: "" }), allow: () => rmSync(marker) };
}

test("a reply that git refuses is kept in the spool, and committed once by the next command", async () => {
  const { repo, refusedReply, allow } = refusable();
  const { bf, ok, turns, json, calls } = council({ claude: [refusedReply] }, { repo });
  expect(await bf("ask", "@claude", "Export")).toMatchObject({
    exit: 1,
    stderr: expect.stringContaining("is kept"),
  });
  expect((await json("status")).spooled).toBe(1);
  allow();
  expect((await ok("continue")).stderr).toContain("Committed 1 entry from an earlier run");
  expect([await turns(), calls.length]).toEqual([["user:message", "claude:reply"], 1]);
  await ok("ask", "More?");
  expect(calls[1]).toMatchObject({ mode: "resume", prompt: expect.not.stringContaining("Costly.") });
});

test("if git refuses the message itself, it and its reply are kept", async () => {
  const { repo, refuse, allow } = refusable();
  const { bf, ok, turns, calls } = council({ claude: [say("Costly.", { next: "@codex" })] }, { repo });
  await ok("new", "Export");
  refuse();
  expect(await bf("ask", "@claude", "--turns=1", "Why?")).toMatchObject({
    exit: 1,
    stderr: expect.stringContaining("is kept"),
  });
  allow();
  // The thread ends where it would have, and the user hears of its spent budget before being given a fresh one.
  expect((await ok("continue")).stderr).toContain("the budget is spent");
  expect([await turns(), calls.length]).toEqual([["user:message", "claude:reply", "codex:reply"], 2]);
});

test("a signing key that fails stops bf before a model", async () => {
  const { bf, ok, git, calls, json } = council();
  await ok("new", "Export");
  git("config", "commit.gpgsign", "true");
  git("config", "gpg.program", "false");
  expect(await bf("ask", "Why?")).toMatchObject({ exit: 1, stderr: expect.stringContaining("could not sign") });
  expect([calls, (await json("status")).spooled]).toEqual([[], 0]);
});

test("a spooled reply to a message that was reset away is set aside, not committed", async () => {
  const { repo, refusedReply, allow } = refusable();
  const { bf, ok, turns, git } = council({ claude: [refusedReply] }, { repo });
  await bf("ask", "@claude", "Export");
  allow();
  git("branch", "-f", "plan/export", "plan/export~");
  const path = /It is in (.*)\.\n/.exec((await ok("continue")).stderr)[1];
  expect([await turns(), readFileSync(path, "utf8")]).toEqual([[], expect.stringContaining("Costly.")]);
});

test("two spooled replies are both committed, whichever CLI closed its turn first", async () => {
  const { repo, refusedReply, allow } = refusable();
  const kept = deferred();
  const closesFirstAndExitsLast = async ({ onEvent }) => {
    onEvent({ type: "finished", messages: [{ text: "Slow to exit." }] });
    await kept.promise;
    return "Slow to exit.";
  };
  const { bf, ok, entries, calls } = council({ claude: [closesFirstAndExitsLast], codex: [refusedReply] }, { repo });
  await bf("ask", "--turns=0", "Export", { emit: ({ type }) => type === "turn-end" && kept.resolve() });
  allow();
  await ok("continue");
  expect((await entries()).slice(2).map(({ body }) => body)).toEqual(["Costly.", "Slow to exit."]);
  expect(calls).toHaveLength(2);
});

test("a second `ask` takes the floor at the next turn boundary", async () => {
  const [speaking, waiting] = [deferred(), deferred()];
  const slowly = () => speaking.resolve() ?? waiting.promise.then(() => say("First.", { next: "@codex" }));
  const { ok, turns, calls } = council({ claude: [slowly] });
  const first = ok("ask", "@claude", "Export");
  await speaking.promise;
  await ok("ask", "@claude", "Wait!", { emit: ({ text }) => text?.includes("Waiting") && waiting.resolve() });
  expect((await first).stderr).toContain("A newer message takes the floor.");
  expect(await turns()).toEqual(["user:message", "claude:reply", "user:message", "claude:reply"]);
  expect(calls.map(({ mode }) => mode)).toEqual(["new", "resume"]);
});

test("a choice of lead does not wait for a running turn, and the thread goes on after it", async () => {
  const { ok, turns, entries, script, calls } = council();
  script.claude = [async () => (await ok("lead", "@codex")) && say("Over to you.", { next: "@codex" })];
  await ok("ask", "@claude", "--turns", "1", "Export");
  expect(await turns()).toEqual(["user:message", "claude:reply", "user:lead", "bf:continue", "codex:reply"]);
  expect((await entries()).map(({ seq }) => seq)).toEqual([1, 2, 4, 3, 5, 6]);
  expect(calls[1].prompt).toContain("made @codex the lead");
});

test("a damaged turn file is named, and the rest of the session stays usable", async () => {
  const { ok, git, dir, turns } = council();
  await ok("ask", "--serial", "Export");
  git("switch", "-q", "plan/export");
  const folder = ".botference/sessions/export/turns/000";
  const [opening, , reply] = readdirSync(join(dir, folder));
  writeFiles(dir, { [`${folder}/${opening}`]: "oops\n", [`${folder}/${reply}`]: "---\nformat: 1\nkind: [\n---\n" });
  git("commit", "-qam", "Damage two turns");
  const { stdout, stderr } = await ok("log");
  expect(stdout).toContain("codex has nothing to add");
  expect([stderr.includes(opening), stderr.includes(reply)]).toEqual([true, true]);
  await ok("ask", "@claude", "Still there?");
  expect((await turns()).slice(-2)).toEqual(["user:message", "claude:reply"]);
});

test("deleting the local state costs the seats their native chats and nothing else", async () => {
  const { ok, dir, calls, entries } = council();
  await wholeFlow(ok);
  const before = await entries();
  rmSync(join(dir, ".git/botference"), { recursive: true });
  rmSync(join(dir, ".botference/local/export/.base"));
  await ok("ask", "--session", "export", "@codex", "Remember?");
  expect(calls.at(-1)).toMatchObject({ mode: "new", prompt: expect.stringContaining("Pin the columns") });
  const after = JSON.parse((await ok("log", "--json", "--session=plan/export")).stdout).entries;
  expect(after.slice(0, -2)).toEqual(before);
  expect(existsSync(join(dir, ".botference/local/export/implementation-plan.md"))).toBe(true);
});

test("with no git identity, bf stops before a model, and says how to set one", async () => {
  const { bf, git, env, calls } = council();
  git("config", "user.useConfigOnly", "true");
  rmSync(join(env.HOME, ".gitconfig"));
  expect(await bf("ask", "Export")).toMatchObject({
    exit: 1,
    stderr: expect.stringContaining("git config --global user.name"),
  });
  expect(calls).toEqual([]);
});
