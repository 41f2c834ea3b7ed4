import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agree, council, fail, finding, planText, say, usualReply } from "../../support/council.ts";
import { writeFiles } from "../../support/scratch.ts";

const PLAN = "implementation-plan.md";
const objection = (severity = "major") => say("Not yet.", { findings: [finding(severity)] });

/** A session that has had one question, with `script` for what follows. `after` is the log from there on. */
async function discussed(script = {}, options = {}) {
  const room = council({}, options);
  await room.ok("ask", "Export");
  const before = (await room.turns()).length;
  Object.assign(room.script, script);
  room.calls.length = 0;
  const copy = join(room.dir, ".botference/local/export", PLAN);
  return { ...room, copy, after: async () => (await room.turns()).slice(before).join(" ") };
}

test("draft, review and revision are a commit each, and a sign-off ends the rounds", async () => {
  const { ok, after, git, stored, copy, calls } = await discussed({ codex: [objection()] });
  const { stdout, stderr } = await ok("draft", "5");
  expect(stderr).toContain("No lead was chosen, so @claude writes the plan: it is the first seat.");
  expect(stderr).toContain("@codex signed off this text. Next: bf finalize");
  expect(stdout).toContain("[Codex]  Not yet.\n\n- F1 (major): A major fault. It would break.\n");
  expect(stderr).toContain("After the review:\n  F1 fixed: A major fault\n");
  expect(stdout + stderr).not.toMatch(/Tokens|\.botference\//);
  expect(await after()).toBe("user:start-draft claude:draft codex:review claude:revision codex:review");
  expect(git("log", "-4", "--reverse", "--format=%s", "plan/export").split("\n")).toEqual([
    "draft: chunked export",
    "review: codex raises 1 finding",
    "revision: claude revised the plan",
    "review: codex signs off",
  ]);
  expect([await stored(PLAN), readFileSync(copy, "utf8")]).toEqual(
    Array(2).fill(planText("Read in chunks. Mended F1.")),
  );
  expect(calls.map(({ task }) => task)).toEqual(["draft", "review", "revise", "verify"]);
  // The lead has its own plan in its chat already, and the reviewer is sent it once, then what changed.
  expect(calls.map(({ prompt }) => prompt.split("# Chunked export").length - 1)).toEqual([0, 1, 0, 0]);
  expect(calls[3].prompt).toContain(
    "By @claude:\n```diff\n@@ Approach\n-Read in chunks.\n+Read in chunks. Mended F1.\n```",
  );
  expect(calls[0].prompt).toMatch(/> codex has nothing to add.*- \[ \] T1\..*Verify:.*## Out of scope/s);
  expect(git("status", "--porcelain")).toBe("");
});

test.each([
  [[], "claude:draft codex:review claude:revision codex:review claude:revision"],
  [["1"], "claude:draft codex:review claude:revision"],
  [["0"], "claude:draft"],
])("with rounds %j and no sign-off, the work is %s", async (args, order) => {
  const { ok, after } = await discussed({ codex: [objection(), objection(), objection()] });
  await ok("draft", ...args);
  expect(await after()).toBe(`user:start-draft ${order}`);
});

test("with no lead, the only vote chooses the writer", async () => {
  const { ok, calls, json } = council({ claude: [agree("Fine.", { writer: "@codex" })] });
  await ok("ask", "@claude", "Export");
  expect((await ok("draft", "0")).stderr).toContain("@codex writes the plan: it has the only vote");
  expect(calls[1]).toMatchObject({ seat: "codex", prompt: expect.stringContaining("> Fine.") });
  expect((await json("status")).lead).toBe("codex");
});

test("chatter and a fence are dropped, and the plan is kept byte for byte", async () => {
  const plan = planText(
    'Odd  spacing,\ttabs, *stars*, 日本語.  \n\n```json\n{"status": "converged"}\n```\n\n+ plus\n+ bullets',
  );
  const { ok, stored } = await discussed({
    claude: [say(`Here is the plan:\n\n\`\`\`markdown\n${plan}\`\`\`\n\nLet me know!`)],
  });
  await ok("draft", "0");
  expect(await stored(PLAN)).toBe(plan);
  expect((await ok("show")).stdout).toBe(plan);
});

test("a reply that is no plan is asked for again once, and never replaces the plan", async () => {
  const claimsFix = say("Fixed it.", { responses: [{ finding: "F1", action: "fixed" }] });
  const { bf, ok, after, stored, json, calls } = await discussed({
    claude: [usualReply, "Sorry, I cannot help with that.", claimsFix],
    codex: [objection()],
  });
  expect(await bf("draft", "1")).toMatchObject({ exit: 1, stderr: expect.stringContaining("The plan is unchanged") });
  expect(calls.at(-1).prompt).toContain("held no complete plan");
  expect(await stored(PLAN)).toBe(planText());
  expect((await json("status")).floor.reason).toBe("no-plan");
  await ok("continue");
  expect(await after()).toMatch(/claude:answer claude:answer user:continue claude:revision$/);
});

test("the lead may dispute a finding and leave the plan alone", async () => {
  const dispute = say("It stands.", { responses: [{ finding: "f1", action: "disputed", why: "Cannot happen." }] });
  const { ok, after, calls } = await discussed({ claude: [usualReply, dispute], codex: [objection()] });
  await ok("draft");
  expect(await after()).toBe("user:start-draft claude:draft codex:review claude:answer codex:review");
  expect(calls.at(-1).prompt).toContain("> Cannot happen.");
});

test("`blocked` pauses a draft: from the lead always, from a review only with a question", async () => {
  const { ok, after } = await discussed({
    claude: [say("I need to know.", { status: "blocked", questions: ["Which store?"] })],
    codex: [say("Bad.", { status: "blocked" }), say("Unsure.", { status: "blocked", questions: ["Whose budget?"] })],
  });
  expect((await ok("draft")).stderr).toContain("Which store?");
  expect((await ok("continue")).stderr).toContain("Whose budget?");
  expect(await after()).toBe(
    "user:start-draft claude:answer user:continue claude:draft codex:review claude:revision codex:review",
  );
});

test("`continue` finishes half a draft, even after more talk", async () => {
  const { bf, ok, after } = await discussed({ codex: [fail("timeout"), fail("crash")] });
  expect(await bf("draft")).toMatchObject({ exit: 1, stdout: expect.stringContaining("Drafted the plan") });
  await bf("continue");
  await ok("ask", "@claude", "While we wait");
  await ok("continue");
  expect(await after()).toBe("user:start-draft claude:draft user:message claude:reply user:continue codex:review");
});

test("with one CLI, a fresh native chat does each review", async () => {
  const { ok, calls } = await discussed({ claude: [usualReply, objection()] }, { installed: ["claude"] });
  expect((await ok("draft")).stderr).toContain("A fresh chat of @claude does the review.");
  expect(calls.map(({ task, mode }) => `${task}:${mode}`)).toEqual([
    "draft:resume",
    "review:new",
    "revise:resume",
    "verify:new",
  ]);
  expect(calls[2].prompt).toContain("A major fault");
  expect(calls[3].prompt).toMatch(/Export.*A major fault.*Mended F1/s);
});

test("there is nothing to draft before anything is said", async () => {
  const { bf, ok, calls } = council();
  expect(await bf("draft")).toMatchObject({ exit: 1, stderr: expect.stringContaining("no current session") });
  await ok("new", "Empty");
  expect(await bf("draft")).toMatchObject({ exit: 1, stderr: expect.stringContaining("Nothing has been said") });
  expect(await bf("finalize")).toMatchObject({ exit: 1, stderr: expect.stringContaining("no plan yet") });
  expect(calls).toEqual([]);
});

test("an edit of the working copy is committed, and the lead revises from it", async () => {
  const { ok, after, copy, calls, json } = await discussed();
  await ok("draft");
  writeFileSync(copy, `\uFEFF${planText("By hand.").replaceAll("\n", "\r\n")}`);
  expect((await json("status")).plan.uncommittedEdit).toBe(true);
  await ok("draft", "0");
  expect(await after()).toMatch(/user:edit user:start-draft claude:revision$/);
  expect(calls.at(-1).prompt).toContain(
    "A hand edit by the user:\n```diff\n@@ Approach\n-Read in chunks.\n+By hand.\n",
  );
});

test("a working copy that an editor only re-saved is no edit", async () => {
  const { ok, after, copy } = await discussed();
  await ok("draft");
  writeFileSync(copy, `\uFEFF${planText().replaceAll("\n", "\r\n")}\r\n`);
  await ok("finalize");
  expect(await after()).not.toContain("edit");
});

test("an edit committed on the checked-out branch becomes an entry", async () => {
  const { ok, after, git, dir, copy, json } = await discussed();
  await ok("draft");
  git("switch", "-q", "plan/export");
  writeFiles(dir, { [`.botference/sessions/export/${PLAN}`]: planText("By hand.") });
  git("commit", "-qam", "Edit the plan");
  expect((await json("status")).plan.signedOffBy).toEqual([]);
  expect((await ok("diff")).stdout).toContain("-Read in chunks.\n+By hand.\n");
  await ok("ask", "@claude", "Seen it?");
  expect(await after()).toMatch(/user:edit user:message claude:reply$/);
  expect([readFileSync(copy, "utf8"), git("status", "--porcelain")]).toEqual([planText("By hand."), ""]);
});

test.each(["working copy", "branch"])(
  "an edit made in the %s while the lead is revising is merged in",
  async (where) => {
    const { ok, stored, copy, script, git, dir } = await discussed({ codex: [objection()] });
    const edited = planText().replace("Real time.", "Real time, and Parquet.");
    async function editMeanwhile(call) {
      await expect.poll(() => git("log", "-1", "--format=%s", "plan/export"), { timeout: 60_000 }).toMatch(/^review/);
      if (where === "branch") {
        git("switch", "-q", "plan/export");
        writeFiles(dir, { [`.botference/sessions/export/${PLAN}`]: edited });
        git("commit", "-qam", "Edit the plan");
        git("switch", "-q", "main");
      } else writeFileSync(copy, edited);
      return usualReply(call);
    }
    script.claude = [usualReply, editMeanwhile];
    await ok("draft");
    const both = edited.replace("Read in chunks.\n\n", "Read in chunks. Mended F1.\n\n");
    expect([await stored(PLAN), readFileSync(copy, "utf8")]).toEqual([both, both]);
  },
);

test("where an edit and a revision change the same line, the person's stays and is told so", async () => {
  const { ok, stored, copy, script } = await discussed({ codex: [objection()] });
  script.claude = [usualReply, (call) => writeFileSync(copy, planText("Mine.")) ?? usualReply(call)];
  expect((await ok("draft", "1")).stderr).toContain("changed the same lines");
  expect(await stored(PLAN)).toBe(planText("Mine."));
  expect((await ok("diff")).stdout).toContain("-Read in chunks. Mended F1.\n+Mine.\n");
});

test("a deleted or emptied working copy comes back, and one behind a link is never written", async () => {
  const { bf, ok, copy, dir, top, after } = await discussed();
  await ok("draft");
  for (const spoil of [() => rmSync(copy), () => writeFileSync(copy, "")]) {
    spoil();
    await ok("continue");
    expect(readFileSync(copy, "utf8")).toBe(planText());
  }
  expect(await after()).not.toContain("edit");
  rmSync(join(dir, ".botference/local"), { recursive: true });
  symlinkSync(top, join(dir, ".botference/local"));
  expect(await bf("continue")).toMatchObject({ exit: 1, stderr: expect.stringContaining("symbolic link") });
  expect(existsSync(join(top, "export"))).toBe(false);
});

test("`bf edit` commits what the editor saved, and nothing if it fails or changes nothing", async () => {
  const { bf, ok, env, stored, after } = await discussed();
  await ok("draft");
  const using = (editor) => ({ env: { ...env, GIT_EDITOR: editor } });
  expect((await ok("edit", using("true"))).stdout).toContain("unchanged");
  expect(await bf("edit", using("false"))).toMatchObject({
    exit: 1,
    stderr: expect.stringContaining("nothing was committed"),
  });
  await ok("edit", using("echo '- Parquet.' >>"));
  expect(await stored(PLAN)).toBe(`${planText()}- Parquet.\n`);
  expect((await after()).match(/edit/g)).toEqual(["edit"]);
});

test("finalizing a signed-off plan is one commit, needs no CLI, and is the same for the same log", async () => {
  const questions = ["Who tells the consumers?"];
  const { ok, git, stored, calls, dir } = await discussed({ codex: [agree("Good.", { questions })] });
  await ok("draft");
  const [before, asked] = [git("rev-parse", "plan/export"), calls.length];
  expect((await ok("finalize", { agents: new Map() })).stderr).toContain("Finalized.");
  expect([git("rev-parse", "plan/export~"), calls.length]).toEqual([before, asked]);
  const checkpoint = await stored("checkpoint.md");
  expect(checkpoint).toMatch(/Export in constant memory.*finalized.*Lead: @claude.*@codex signed off this exact text/s);
  expect(checkpoint).toMatch(/Who tells the consumers\?.*## Next task\n\n> - \[ \] T1\. Pin the columns\./s);
  expect(readFileSync(join(dir, ".botference/local/export/checkpoint.md"), "utf8")).toBe(checkpoint);

  const tip = git("rev-parse", "plan/export");
  rmSync(join(dir, ".git/botference/cache"), { recursive: true, force: true });
  await ok("finalize");
  expect(git("rev-parse", "plan/export")).toBe(tip);
  const unmarked = (file) => file.replace(/\n<!-- prettier-.*\n/g, "");
  expect((await ok("show", "checkpoint")).stdout).toBe(unmarked(checkpoint));
  expect((await ok("show", "transcript")).stdout).toContain(
    `${unmarked(await stored("transcript.md"))}\n## Also published`,
  );
});

test.each([
  [
    "a revision that the reviewer has not seen",
    { codex: [objection()] },
    "1",
    "user:start-finalize codex:review user:checkpoint",
    "@codex",
  ],
  [
    "a review with no answer",
    { codex: [objection()], claude: [usualReply, fail("crash")] },
    "1",
    "user:start-finalize claude:revision codex:review user:checkpoint",
    "@codex",
  ],
  [
    "a draft whose review failed",
    { codex: [fail("crash")] },
    "1",
    "user:start-finalize codex:review user:checkpoint",
    "@codex",
  ],
  ["a draft that was to have no review", {}, "0", "user:checkpoint", "nobody"],
  [
    "a last review that objects",
    { codex: [objection(), objection()] },
    "1",
    "user:start-finalize codex:review user:checkpoint",
    "nobody",
  ],
])("finalize, after %s", async (_, script, rounds, order, signer) => {
  const { bf, ok, after, stored } = await discussed(script);
  await bf("draft", rounds);
  const before = await after();
  await ok("finalize");
  expect(await after()).toBe(`${before} ${order}`);
  expect(await stored("checkpoint.md")).toContain(`Sign-off: ${signer} signed off this exact text`);
  expect((await ok("continue")).stderr).toContain("Nothing is left to continue");
});

test.each([
  ["the other CLI has been installed since", ["claude"], ["lead"]],
  ["the reviewer has been made lead since", ["claude", "codex"], ["lead", "@codex"]],
])("a signed-off plan needs no further review when %s", async (_, installed, command) => {
  const { ok, calls } = await discussed({}, { installed });
  await ok("draft");
  await ok(...command);
  installed.push("codex");
  await ok("finalize");
  expect(calls.map(({ task }) => task)).toEqual(["draft", "review"]);
});

test("a sign-off survives ticking a task, and not a change of words", async () => {
  const { ok, stored, copy } = await discussed();
  await ok("draft");
  writeFileSync(copy, planText().replace("[ ] T1", "[x] T1"));
  await ok("finalize");
  expect(await stored("checkpoint.md")).toMatch(/@codex signed off.*Next task\n\n> - \[ \] T2\./s);
  writeFileSync(copy, planText("Other words."));
  await ok("finalize");
  expect(await stored("checkpoint.md")).toContain("nobody signed off");
});

test("`bf diff` compares any two versions", async () => {
  const { bf, ok } = await discussed({ codex: [objection(), objection()] });
  await ok("draft");
  expect((await ok("diff")).stdout).toContain("-Read in chunks. Mended F1.\n+Read in chunks. Mended F1 and F2.\n");
  expect((await ok("diff", "1", "2")).stdout).toContain("-Read in chunks.\n+Read in chunks. Mended F1.\n");
  expect(await bf("diff", "9")).toMatchObject({ exit: 2, stderr: expect.stringContaining("The plan has 3 versions") });
});
