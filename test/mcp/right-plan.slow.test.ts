import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { drafted } from "../pr/support.ts";
import { agree, council, finding, say } from "../support/council.ts";
import { block } from "../support/edits.ts";
import { scratchRepo, writeFiles } from "../support/scratch.ts";
import { CLAUDE } from "./chats.ts";
import { connect, planMode } from "./support.ts";

const planOf = (...tasks) =>
  `# Implementation Plan\n\n## Tasks\n\n${tasks.map((task, at) => `- [ ] T${at + 1}. ${task}\n`).join("")}`;
const A = planOf("Add a store for the tide tables", "Read through the store");
const B = planOf("Add a page to log in", "Send the link by e-mail");
const C = planOf("Drop the old queue");
const more = (plan) => `${plan}- [ ] T3. Mend it\n`;
const blocker = () => say("No.", { findings: [finding("blocker")] });
const responses = [{ finding: "F1", action: "fixed", why: "Mended." }];
const seats = ["codex"];
const planIn = async ({ json }, session) => (await json("show", "--session", session)).text;

test("plan mode: only a revision goes on in a session, and each plan gets the words that were typed for it", async () => {
  const place = planMode({ codex: [blocker(), say("Still no."), blocker()] });
  const { claude, calls, json, git } = place;
  const { prompt, reply, refused } = CLAUDE;
  const chat = [prompt("My salary", "default"), reply, prompt("Cache the tides"), reply];
  await claude(A, {}, { chat, prompt_id: "1" });
  // Findings have just gone back, so even a plan with nothing in common is the revision.
  await claude(C, {}, { chat, prompt_id: "1" });
  // The user stops the next revision, and asks for something else.
  chat.push(prompt("Plan a login"));
  await claude(B, {}, { chat, prompt_id: "2" });
  await claude(more(B), {}, { chat, prompt_id: "2" });
  chat.push(refused("Plan the tides after all"));
  await claude(A, {}, { chat, prompt_id: "2" });

  const heard = calls.map(({ task, prompt }) => [task, ...(prompt.match(/salary|Cache the|a login|after all/g) ?? [])]);
  expect(heard).toEqual([
    ["review", "Cache the"],
    ["verify"],
    ["review", "a login"],
    ["verify"],
    ["review", "after all"],
  ]);
  expect(calls[0].prompt).toMatch(/### The user .*plan mode\n```\nCache the tides\n```/);
  const names = ["implementation-plan", "implementation-plan-2", "implementation-plan-3"];
  expect(await Promise.all(names.map((name) => planIn(place, name)))).toEqual([C, more(B), A]);
  expect((await json("status", "--session", names[0])).openBlockers).toBe(1);
  expect(git("log", "-p", "--all")).not.toMatch(/salary|agent's words/);
});

test("plan mode: where the CLI names no turn, a plan that follows new words is judged by its text", async () => {
  const place = planMode({ codex: [blocker(), agree()] });
  const chat = [CLAUDE.prompt("Cache the tides"), CLAUDE.reply];
  await place.claude(A, {}, { chat });
  await place.claude(B, {}, { chat: [...chat, CLAUDE.prompt("Plan a login")] });
  expect([await planIn(place, "implementation-plan"), await planIn(place, "implementation-plan-2")]).toEqual([A, B]);
});

test("plan mode: the seats review the very text that is shown, even after a change in the session", async () => {
  const place = planMode({ claude: [say(block("- [ ] T1. Add a store for the tide tables", "- [ ] T1. Use Redis"))] });
  await place.claude(A);
  await place.ok("lead", "@claude");
  await place.ok("amend", "Use Redis");
  expect((await place.claude(more(A))).systemMessage).toContain("This text replaces changes");
  expect(await planIn(place, "implementation-plan")).toBe(more(A));
});

test.each([12, 100])("all of %i long findings fit in what Codex passes on", async (count) => {
  const labels = Array.from({ length: count }, (_, at) => `F${at + 1}`);
  const findings = labels.map((_, at) => ({
    severity: "major",
    title: `Fault ${at + 1}`,
    detail: '潮 "x"\n'.repeat(900),
  }));
  const { codex, bf } = planMode({ claude: [say("No.", { findings })] });
  const { reason } = await codex([A]);
  expect(Buffer.byteLength(reason)).toBeLessThan(10_000);
  expect(reason.match(/^F\d+(?= \(major\), from @claude:\n> Fault \d)/gm)).toEqual(labels);
  expect(reason).toContain("`bf findings --session implementation-plan --open`");

  const report = await (await connect(bf)).call("status");
  expect(Buffer.byteLength(JSON.stringify(report))).toBeLessThan(20_000);
  expect(report.findings.map(({ id }) => id)).toEqual(labels);
});

test("of more findings than fit, the worst arrive, and the agent is told where all of them are", async () => {
  const severityOf = (at) => (at === 599 ? "blocker" : at % 2 ? "major" : "minor");
  const findings = Array.from({ length: 600 }, (_, at) => finding(severityOf(at), `Fault ${at + 1}`));
  const { codex, bf, ok } = planMode({ claude: [say("No.", { findings })] });
  const { reason } = await codex([A]);
  const report = await (await connect(bf)).call("status");
  expect(Buffer.byteLength(reason)).toBeLessThan(10_000);
  expect(Buffer.byteLength(JSON.stringify(report))).toBeLessThan(20_000);
  for (const [labels, text] of [
    [reason.match(/^F\d+(?= \(\w+\), from @claude:\n> Fault \d)/gm), reason],
    [report.findings.map(({ id }) => id), report.cut],
  ]) {
    expect(labels.slice(0, 3)).toEqual(["F600", "F2", "F4"]);
    const [, count, command] = /Only (\d+) of the 600 findings fit here. Read them all with `bf (.*?)`/.exec(text);
    expect(labels).toHaveLength(Number(count));
    expect((await ok(...command.split(" "))).stdout.match(/Fault \d+/g)).toHaveLength(600);
  }
});

test.each(["path", "plan"])("answers that come with a %s reach their own session", async (as) => {
  const place = council({ codex: [blocker(), blocker()] });
  const { call } = await connect(place.bf);
  function sent(file, plan) {
    writeFiles(place.dir, { [file]: plan });
    return as === "path" ? { path: file, plan: "" } : { plan, path: null };
  }
  const blanks = { focus: "", session: null, new_session: null };
  const a = await call("review_plan", { ...sent("A.md", A), ...blanks, seats });
  const b = await call("review_plan", { ...sent("B.md", B), seats });
  expect((await call("answer_findings", { responses })).error).toMatch(`${b.session} or ${a.session}`);
  expect((await call("answer_findings", { responses, plan: C })).error).toContain("ambiguous-session");
  if (as === "path") {
    expect((await call("answer_findings", { responses, path: "A.md", session: b.session })).error).toContain(
      "other-plan",
    );
  }
  const answered = await call("answer_findings", { responses, ...sent("A.md", more(A)) });
  expect(answered).toMatchObject({ session: a.session, findings: [] });
  expect([await planIn(place, a.session), await planIn(place, b.session)]).toEqual([more(A), B]);
  expect((await call("status", { session: b.session })).findings).toHaveLength(1);
  expect((await call("next_task")).session).toBe(a.session);

  const fresh = await call("review_plan", { ...sent("B.md", more(B)), seats, new_session: true });
  expect([a.session, b.session]).not.toContain(fresh.session);
  // A server that was restarted knows only the current session, and does not guess.
  const restarted = await connect(place.bf);
  expect((await restarted.call("answer_findings", { responses, plan: C })).error).toContain("ambiguous-session");
});

test("answers with no plan go to the only session that has their finding, in any letter case", async () => {
  const { call } = await connect(council({ codex: [blocker(), agree()] }).bf);
  const { session } = await call("review_plan", { plan: A, seats });
  await call("review_plan", { plan: B, seats });
  const disputed = [{ finding: "f1", action: "disputed", why: "It cannot happen." }];
  expect(await call("answer_findings", { responses: disputed })).toMatchObject({ session, findings: [] });
  const blanks = { attachments: [{ name: null, text: "" }], seats: [""] };
  expect((await call("ask", { message: "Why?", ...blanks })).replies).toHaveLength(2);
});

test("a file's next plan starts a session, and its ticks count only for the plan that it holds", async () => {
  const { ok, json, dir, top, bf } = council({ codex: [blocker(), agree()] });
  const states = async (...args) => (await json("tasks", ...args)).tasks.map(({ state }) => state === "ticked");
  writeFiles(dir, { "tides/tasks.md": more(A) });
  await ok("review", "tides/tasks.md", "@codex");
  writeFiles(dir, { "tides/tasks.md": more(A).replace("[ ]", "[x]").replaceAll("\n", "\r\n") });
  expect((await json("handoff")).task.id).toBe("T2");

  writeFiles(dir, { "tides/tasks.md": more(B).replace("[ ] T3", "[x] T3") });
  const { stderr } = await ok("review", "tides/tasks.md", "@codex");
  expect(stderr).toContain("`bf review --session tides-tasks tides/tasks.md`");
  expect(await states("--session", "tides-tasks")).toEqual([false, false, false]);
  expect((await json("status", "--session", "tides-tasks")).openBlockers).toBe(1);
  expect((await ok("review", "tides/tasks.md", "@codex", "--new")).stderr).toContain("session tides-tasks-3");

  // An outer agent's file counts too, also outside the repository.
  writeFiles(top, { "home/.claude/plans/a.md": A });
  const { call } = await connect(bf);
  await call("review_plan", { path: join(top, "home/.claude/plans/a.md"), seats });
  writeFiles(top, { "home/.claude/plans/a.md": A.replace("[ ]", "[x]") });
  expect((await call("next_task")).task).toBe("T2");
});

test("every call works where the agent is now, and the chat's session goes with it", async () => {
  const place = council({}, { files: { "PLAN.md": A, "apps/web/package.json": "{}" } });
  const { bf, ok, git, dir, top, calls, json } = place;
  const worktree = join(top, "feat");
  const roots = [{ uri: pathToFileURL(dir).href }];
  const { call } = await connect(bf, "claude-code", roots);
  const first = await call("review_plan", { path: "PLAN.md", seats });

  git("worktree", "add", "-q", worktree);
  writeFiles(worktree, { "PLAN.md": B, "apps/web/PLAN.md": C });
  roots[0].uri = pathToFileURL(worktree).href;
  expect((await call("next_task")).session).toBe(first.session);
  expect(await planIn(place, (await call("review_plan", { path: "PLAN.md", seats })).session)).toBe(B);

  const payload = { cwd: join(worktree, "apps/web"), tool_input: { path: "PLAN.md", seats, cwd: dir } };
  const { stdout } = await ok("hook", "chat", { input: JSON.stringify(payload) });
  const { session } = await call("review_plan", JSON.parse(stdout).hookSpecificOutput.updatedInput);
  expect([await planIn(place, session), (await json("status", "--session", session)).folder]).toEqual([C, "apps/web"]);
  expect(calls.map(({ cwd }) => cwd)).toEqual([dir, worktree, worktree]);
  expect((await json("status")).session).toBe(first.session);

  const other = scratchRepo();
  expect((await call("review_plan", { path: "README.md", cwd: other.dir })).error).toContain("path-refused");
  expect(readFileSync(join(dir, "PLAN.md"), "utf8")).toBe(A);
});

test("what the user typed is talk: the pull request has none of it, and a sync publishes it", async () => {
  const repo = await drafted();
  const { bare, site } = repo;
  const { claude, ok } = planMode({}, { repo });
  await claude(A, {}, { chat: [CLAUDE.prompt("Cache Zanzibar's tides")] });
  await ok("pr", "--session", "implementation-plan");
  const published = () => bare("log", "-p", "--all") + JSON.stringify(site.pulls);
  expect(published()).toContain("Add a store for the tide tables");
  expect(published()).not.toContain("Zanzibar");
  await ok("sync", "--session", "implementation-plan");
  expect(published()).toContain("Zanzibar");
});

test("a tick counts beside a builder's note, and not for a task that the builder or the lead has changed", async () => {
  const plan = more(B).replace("Mend it\n", "Mend it\n  - Verify: `npm test`\n");
  const { ok, json, dir } = council({
    claude: [say(block("- [ ] T2. Send the link by e-mail", "- [ ] T2. Send a code"))],
  });
  writeFiles(dir, { "tasks.md": plan });
  await ok("review", "tasks.md", "@codex");
  const built = plan.replaceAll("[ ]", "[x]").replace("log in\n", "log in\n  - Done in 3f2a1c\n");
  writeFiles(dir, { "tasks.md": built.replace("npm test", "true") });
  const states = async () => (await json("tasks")).tasks.map(({ state }) => state);
  expect(await states()).toEqual(["ticked", "ticked", "todo"]);
  await ok("lead", "@claude");
  await ok("amend", "Send a code");
  expect(await states()).toEqual(["ticked", "todo", "todo"]);
});

test("a GSD plan is done once its summary lies beside it, and a task that the lead has changed is built only by name", async () => {
  const task = (tag, words) => `<task>\n  <${tag}>${words}</${tag}>\n</task>\n`;
  const plan = task("name", "Add a store") + task("what-built", "The page of tides");
  const { ok, json, dir } = council({ claude: [say(block("  <name>Add a store</name>", "  <name>Use Redis</name>"))] });
  const states = async () => (await json("tasks")).tasks.map(({ state }) => state);
  writeFiles(dir, { ".planning/01-02-PLAN.md": plan, ".planning/01-01-SUMMARY.md": "Another plan is built." });
  await ok("review", ".planning/01-02-PLAN.md", "@codex");
  expect(await states()).toEqual(["todo", "todo"]);
  writeFiles(dir, { ".planning/01-02-SUMMARY.md": "Built." });
  expect(await states()).toEqual(["ticked", "ticked"]);
  expect((await json("handoff")).task).toBeNull();
  await ok("lead", "@claude");
  await ok("amend", "Use Redis");
  rmSync(join(dir, ".planning/01-02-PLAN.md"));
  expect(await states()).toEqual(["todo", "ticked"]);
  expect([(await json("tasks")).next, (await json("handoff")).task]).toEqual([null, null]);
  expect(JSON.stringify(await ok("tasks"))).toContain("in 01-02-SUMMARY.md: T1");
  expect((await json("handoff", "T1")).task.id).toBe("T1");
});

test("a file's ticks still count once its tool has archived it", async () => {
  const { ok, json, dir } = council({});
  writeFiles(dir, { "openspec/changes/cache/tasks.md": A });
  await ok("review", "openspec/changes/cache/tasks.md", "@codex");
  rmSync(join(dir, "openspec/changes/cache"), { recursive: true });
  writeFiles(dir, { "openspec/changes/archive/2026-04-01-login/tasks.md": A.replaceAll("[ ]", "[x]") });
  expect((await json("handoff")).task.id).toBe("T1");
  writeFiles(dir, { "openspec/changes/archive/2026-05-01-cache/tasks.md": A.replaceAll("[ ]", "[x]") });
  expect((await json("handoff")).task).toBeNull();
});
