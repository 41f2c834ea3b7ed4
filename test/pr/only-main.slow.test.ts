// A clone that has the record and no turn file.
import { expect, test } from "vitest";
import { amend, BRANCH, change, edits, FOUR_TASKS, merged, planned, review } from "../amend/support.ts";
import { agree, finding, say } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";
import { alone, draft, everythingIn } from "../sync/support.ts";

/** A merged plan with two versions, a ruling, a decision, a dispute and an undone ruling. */
async function withRecord() {
  const made = await planned();
  const { a, merge } = made;
  await a.ok("decide", "Use swordfish.");
  await a.undo();
  await a.ok("decide", "No new dependencies.");
  const footer = {
    decisions: [{ choice: "Stream it", why: "Flat memory.", rejected: ["Batch"] }],
    questions: ["When?"],
  };
  a.script.claude = [
    edits("Verify: the header is stable.", "Verify: `test -f columns.txt`", footer),
    agree("Swordfish.", { responses: [{ finding: "F1", action: "disputed", why: "It is small." }] }),
  ];
  a.script.codex = [say("Swordfish.", { findings: [finding("minor")] }), agree("Swordfish.", { accept: ["F1"] })];
  await a.ok("draft");
  await a.ok("finalize");
  await a.ok("pr");
  merge(review(1));
  a.git("pull", "-q", "origin", "main");
  return { ...made, b: made.cloneAs("teammate") };
}

test("it says all that the author's clone says of the plan, and verifies it, also in CI", async () => {
  const { a, b, cloneAs, remote } = await withRecord();
  expect(everythingIn(remote)).not.toContain("swordfish");
  for (const command of [["tasks"], ["findings"], ["check"]]) {
    const [theirs, ours] = [
      await b.json(...command, "--session", "topic"),
      await a.json(...command, "--session", "topic"),
    ];
    expect(theirs, command[0]).toEqual(ours);
  }
  const withoutTitle = async (who, ...args) => (await who.ok(...args)).stdout.replaceAll(/Topic|Chunked export/g, "");
  for (const command of [["show"], ["handoff"], ["why", "README.md"]]) {
    expect(await withoutTitle(b, ...command), command[0]).toBe(await withoutTitle(a, ...command));
  }

  b.git("switch", "-qc", "build");
  writeFiles(b.dir, { "columns.txt": "id\n" });
  b.git("add", ".");
  change(b, "[ ] T1", "[x] T1");
  await b.ok("verify", "T1", "--yes", "--no-review");
  expect((await b.json("tasks")).tasks[0].state).toBe("verified");
  b.git("push", "-q", "origin", "build");
  const ci = cloneAs("ci", "--branch", "build");
  expect(await ci.json("verify", "--base", "origin/main", "--yes")).toMatchObject({
    ok: true,
    plans: [{ tasks: [{ id: "T1", state: "verified" }] }],
  });

  await b.ok("new");
  await b.ok("ask", "@claude", "Should the chunked export stream, or batch with new dependencies?");
  expect(b.calls[0].prompt).toMatch(/Precedent.*No new dependencies\./s);
});

test("a command that needs the withheld words says so, and changes nothing", async () => {
  const { cloneAs } = await withRecord();
  // The author, on another machine.
  const b = cloneAs("Test");
  await b.ok("resume", "topic");
  const first = (await b.entries()).find(({ kind }) => kind === "draft");
  for (const command of [["diff"], ["show", "transcript"], ["fork", first.id], ["retry"]]) {
    expect(await b.bf(...command), command[0]).toMatchObject({
      exit: 1,
      stderr: expect.stringContaining("not on this"),
    });
  }
  expect((await b.ok("show", String(first.seq))).stdout).toContain("not published");
  expect([b.tip(), b.calls]).toEqual([b.git("rev-parse", "main"), []]);

  const plan = (await b.ok("show")).stdout;
  let undone = await b.bf("undo");
  // A checkpoint can be taken back. The revision before it cannot.
  if (undone.exit === 0) undone = await b.bf("undo");
  expect([undone.stderr, (await b.ok("show")).stdout]).toEqual([expect.stringContaining("not on this clone"), plan]);
});

test("a sync after the merge asks, shares the talk, and puts the turns in place of the lines", async () => {
  const { a, cloneAs, remote } = await merged();
  const b = cloneAs("teammate");
  expect(await b.sync("--session", "topic")).toMatchObject({ pushed: 0 });
  expect(remote("branch", "--list", BRANCH)).toBe("");
  await amend(b, "Write the manual.", "Write the guide.");
  expect(b.calls[0].prompt).toContain(FOUR_TASKS.trim());

  expect((await a.ok("sync")).stderr).toContain("whole conversation");
  const { stderr } = await b.ok("sync");
  expect([stderr.includes("whole conversation"), stderr.includes("rewr")]).toEqual([true, false]);
  expect((await a.ok("sync")).stderr).not.toContain("whole conversation");
  expect([await b.said(), a.tip(), a.plan()]).toEqual([["First"], b.tip(), expect.stringContaining("the guide")]);
  expect((await b.entries()).filter(({ abridged }) => abridged)).toEqual([]);
});

test("nothing links to the missing conversation, and the hint's commands fetch it", async () => {
  const { a, cloneAs } = await merged();
  const b = cloneAs("teammate");
  expect((await b.ok("show", "checkpoint")).stdout).toContain("- Record: [decisions.md](decisions.md)\n");
  expect((await b.bf("show", "transcript")).stderr).toMatch(/`bf resume`\s+and\s+then\s+`bf\s+sync`/);
  await a.ok("sync");
  await b.ok("resume", "topic");
  await b.ok("sync");
  expect((await b.ok("show", "transcript")).stdout).toContain("First");
});

test("after the merge, the author still reads all that a sync would publish", async () => {
  const { a } = await merged();
  const asked = (await a.entries()).find(({ body }) => body.includes("First"));
  expect((await a.ok("show", "transcript")).stdout).toContain("First");
  expect((await a.ok("show", String(asked.seq))).stdout).toContain("First");
});

test("a plan that was finalized again by bf is not put down to the user", async () => {
  const { a } = await merged();
  await amend(a, "Write the manual.", "Write the guide.");
  await amend(a, "Write the guide.", "Write the handbook.");
  const prompts = a.calls.map(({ prompt }) => prompt).join("\n");
  expect(prompts).toContain("### Botference finalized the plan");
  expect(prompts).not.toContain("The user (bf)");
});

test("a review branch is read where it is checked out or named, and never gets a turn", async () => {
  const { cloneAs, remote } = await planned();
  const b = cloneAs("teammate", "--branch", review(1));
  expect(await b.json("check", "--strict")).toMatchObject({ ok: true });
  await b.ok("decide", "No new dependencies.");
  expect(await b.json("resume", review(1))).toMatchObject({ session: "topic", branch: BRANCH });
  expect([b.git("rev-parse", "HEAD"), b.git("status", "--porcelain")]).toEqual([remote("rev-parse", review(1)), ""]);
});

test("a planning branch that is merged by hand is merged, with its talk", async () => {
  const { a, cloneAs } = await alone();
  await a.tell("First");
  await draft(a);
  await a.ok("pr");
  a.git("merge", "-q", BRANCH);
  a.git("push", "-q", "origin", "main");
  expect((await a.json("status")).stage).toBe("merged");
  expect(await cloneAs("teammate").said()).toEqual(["First"]);
});
