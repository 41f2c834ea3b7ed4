import { expect, test } from "vitest";
import { amend as amendPlan } from "../../src/amend/amend.ts";
import { withContext } from "../../src/session/with-context.ts";
import { TURN_PARTS } from "../../src/turn-parts.ts";
import { agree, council, fail, finding, PACKAGE_ROOT, say } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";
import { amend, BRANCH, change, edits, FOUR_TASKS, merged, planned, review, ticked } from "./support.ts";

const SECOND = review(2);
const checkout = ({ git }) => [git("rev-parse", "HEAD"), git("status", "-sb"), git("diff"), git("diff", "--cached")];

test("before a merge: the lead edits, the reviewer checks the change, and what still holds is kept", async () => {
  const { a } = await planned();
  a.edit(FOUR_TASKS, FOUR_TASKS.replace(/\[ \]/g, "[x]"));
  writeFiles(a.dir, { "README.md": "# Rewritten\n" });
  a.calls.length = 0;
  a.script.claude = [
    edits("T2. Read in chunks.", "T2. Read by key."),
    edits("Read by key.", "Read by primary key.", { responses: [{ finding: "F1", action: "fixed" }] }),
  ];
  a.script.codex = [say("Which key?", { findings: [finding("major")] }), agree("Good.", { accept: ["F1"] })];
  const { stdout, stderr } = await a.ok("amend", "T2 is wrong: there are no cursors");

  expect(a.calls.map(({ seat, task }) => `${seat}:${task}`).join()).toBe(
    "claude:revise,codex:verify,claude:revise,codex:verify",
  );
  const [lead, reviewer] = a.calls.map(({ prompt }) => prompt);
  expect(lead).toMatch(/there are no cursors.*## What is built\n\nT1: ticked.*have changed.*> README\.md/s);
  expect(reviewer).toMatch(/\+- \[ \] T2\. Read by key\..*Judge the change/s);
  expect(reviewer).not.toContain("Consumers expect one file");
  expect(stdout + stderr).toMatch(
    /Changed: T2\.\s+To be checked again, for depending on a change: T3\.\s+Unchanged: T1 and T4\./,
  );
  expect(ticked(a.plan())).toEqual(["T1", "T4"]);
  expect(await a.json("status")).toMatchObject({
    branch: BRANCH,
    stage: "finalized",
    plan: { signedOffBy: ["codex"] },
  });
  expect(await a.stored("decisions.md")).toMatch(
    /## Amendments.*there are no cursors.*Changed: T2.*T1 and T4 .*approved as they are: @codex/s,
  );

  await a.undo();
  expect(ticked(a.plan())).toHaveLength(4);
  expect(a.plan()).toContain("T2. Read in chunks.");
});

test("a builder's report is its own, a lead may stand by the plan, and a cut-off amendment goes on", async () => {
  const { a } = await planned();
  const options = { cwd: a.dir, env: a.env, packageRoot: PACKAGE_ROOT, parts: TURN_PARTS, agents: a.agents };
  a.script.claude = [agree("The driver does have cursors.")];
  await withContext(options, amendPlan, { text: "Drop T2.", author: "codex" });
  expect((await a.turns()).slice(-2)).toEqual(["outer-codex:start-draft", "claude:answer"]);
  expect(a.calls.at(-1).prompt).toContain("not the user) asked @claude to amend the plan\n> Drop T2.");
  a.script.claude = [agree("It is right.")];
  expect(Object.values(await a.ok("amend", "T2 is wrong")).join()).toContain("The lead left the plan as it is");

  a.script.claude = [edits("Write the manual.", "Write the guide.")];
  a.script.codex = [fail("auth")];
  expect((await a.bf("amend", "T4 is wrong")).exit).toBe(1);
  await a.ok("continue");
  expect((await a.turns()).slice(-3)).toEqual(["claude:revision", "codex:review", "user:checkpoint"]);
});

test("there must be a plan, and something wrong with it", async () => {
  const { bf, ok, calls } = council();
  expect(await bf("amend", "T1 is wrong")).toMatchObject({ exit: 1, stderr: expect.stringContaining("no plan") });
  await ok("new", "Topic");
  expect(await bf("amend", "T1 is wrong")).toMatchObject({ exit: 1, stderr: expect.stringContaining("bf draft") });
  expect(await bf("amend", " ")).toMatchObject({ exit: 2, stderr: expect.stringContaining("is empty") });
  expect(calls).toEqual([]);
});

test.each([
  { style: "squash", keep: true },
  { style: "rebase", keep: false },
  { style: "merge", keep: true },
])("after a $style merge that this clone has not seen, each amendment is one commit", async (options) => {
  const { a, merge, subjects, planOn } = await planned();
  merge(review(1), options);
  const before = checkout(a);
  const rounds = [
    ["Write the manual.", "Write the guide.", "T4"],
    ["Resume a run.", "Restart a run.", "T3"],
    ["Write the guide.", "Write the book.", "T4"],
  ].slice(0, options.style === "squash" ? 3 : 2);
  for (const [at, [from, to, task]] of rounds.entries()) {
    // With no forge, nothing remembers a deleted branch.
    const branch = review(options.keep ? at + 2 : 1);
    await amend(a, from, to);
    const request = await a.json("pr");
    expect(request).toMatchObject({ branch, pushed: 1, title: `Amend plan: ${from} is wrong` });
    expect(request.description).toMatch(
      new RegExp(`Changed: ${task}\\.\n- Unchanged: T1, T2 and T.*Codex signed`, "s"),
    );
    expect(subjects(branch)).toEqual(["docs(plan): amend topic"]);
    merge(branch, options);
    expect(planOn("main")).toContain(to);
  }
  expect(await a.bf("pr")).toMatchObject({ exit: 1, stderr: expect.stringContaining("already has this plan") });
  expect(await a.json("sessions")).toMatchObject({ sessions: [{ stage: "merged", branch: BRANCH }] });
  expect([checkout(a), a.git("branch", "--list", "plan/*").trim()]).toEqual([before, BRANCH]);
});

test("on a fresh clone's feature branch, nothing of that branch is published, and its ticks still count", async () => {
  const { forge, cloneAs, remote, subjects, planOn, merge } = await merged({ keep: true });
  change(forge, /\[ \] (T1|T3)/g, "[x] $1");
  forge.git("push", "-q");
  const b = cloneAs("builder");
  b.git("switch", "-qc", "feature");
  writeFiles(b.dir, { "README.md": "# Unpublished\n" });
  change(b, /\[ \] (T2|T4)/g, "[x] $1", "Unpublished work");
  await b.ok("rename", "--session", "topic", "Export");
  writeFiles(b.dir, { "README.md": "# Staged\n" });
  b.git("add", ".");
  const before = checkout(b);

  await amend(b, "Verify: memory stays flat.", "Verify: memory stays under 200 MB.");
  expect(b.calls[0].prompt).toMatch(/T2: ticked.*T4: ticked/s);
  expect(b.calls[1].prompt).toMatch(/## The amendment\n\n```diff.*\+ {2}- Verify: memory stays under/s);
  await b.ok("pr");
  await b.sync();
  expect(checkout(b)).toEqual(before);
  expect(subjects(SECOND)).toHaveLength(1);
  expect(remote("log", "-p", "--all")).not.toContain("Unpublished");
  expect(ticked(planOn(SECOND))).toEqual(["T1"]);
  const brief = await b.json("handoff");
  expect(brief).toMatchObject({ title: "Export", task: { id: "T2", verify: "memory stays under 200 MB." } });
  expect(brief.tasks.filter(({ done }) => done).map(({ id }) => id)).toEqual(["T1", "T4"]);

  // Ticks that reach main while the request is open neither clash with it nor land on the task that it changed.
  change(forge, /\[ \] (T2|T4)/g, "[x] $1");
  forge.git("push", "-q");
  await b.ok("pr");
  merge(SECOND);
  expect(ticked(planOn("main"))).toEqual(["T1", "T4"]);
});

test("two clones that amend at once share one request, and neither sees the other's talk", async () => {
  const { a, cloneAs, planOn, subjects } = await merged({ keep: true });
  const b = cloneAs("b");
  await amend(a, "Write the manual.", "Write the guide.");
  await amend(b, "Pin the columns.", "Name the columns.");
  await a.ok("pr");
  expect((await b.json("pr")).description).toContain("Changed: T1 and T4.");
  expect(await a.json("pr")).toMatchObject({ branch: SECOND, pushed: 0 });
  expect(subjects(SECOND)).toHaveLength(2);
  expect([planOn(SECOND), a.plan(), b.plan()]).toEqual(
    Array(3).fill(expect.stringMatching(/Name the col.*the guide/s)),
  );
  expect(await b.said()).toEqual([""]);
});

test("an amendment that another overtook gets a new request, and stops where the two clash", async () => {
  const { a, cloneAs, merge, subjects, planOn } = await merged({ keep: true });
  const [b, c] = [cloneAs("b"), cloneAs("c")];
  await amend(a, "Write the manual.", "Write the guide.");
  await amend(b, "Pin the columns.", "Name the columns.");
  await amend(c, "Write the manual.", "Write the book.");
  await a.ok("pr");
  merge(SECOND, { keep: true });

  expect(await c.bf("pr")).toMatchObject({ exit: 1, stderr: expect.stringContaining("Nothing was pushed") });
  expect((await c.ok("diff")).stdout).toContain("Write the book.");
  expect(await b.json("pr")).toMatchObject({ branch: review(3), title: "Amend plan: Pin the columns. is wrong" });
  expect(subjects(review(3))).toHaveLength(1);
  merge(review(3));
  expect(planOn("main")).toMatch(/Name the columns.*Write the guide/s);
});

test("offline, an amendment starts from what was last fetched, with the rulings made since the merge", async () => {
  const { a, url } = await merged();
  await a.ok("decide", "--session", "topic", "No new dependencies.");
  a.git("remote", "set-url", "origin", `${url}.gone`);
  expect((await amend(a, "Write the manual.", "Write the guide.")).stderr).toContain("last fetched");
  expect(a.calls.at(-2).prompt).toContain("No new dependencies.");
  a.git("remote", "set-url", "origin", url);
  expect((await a.json("pr")).description).toContain("No new dependencies.");
});

test("with the planning branch checked out, or in a shallow clone, an amendment is proposed alike", async () => {
  const { a, cloneAs, merge, subjects } = await merged({ keep: true });
  a.git("switch", "-q", BRANCH);
  await amend(a, "Write the manual.", "Write the guide.");
  merge((await a.json("pr")).branch, { keep: true });
  expect(a.git("status", "--porcelain")).toBe("");

  const b = cloneAs("b", "--depth=1");
  await amend(b, "Write the guide.", "Write the book.");
  expect(subjects((await b.json("pr")).branch)).toHaveLength(1);

  // An amendment that is only proposed is not yet the plan for anybody else.
  const c = cloneAs("c");
  expect(await c.json("resume", "topic")).toMatchObject({ branch: BRANCH, stage: "merged" });
  expect((await c.ok("show")).stdout).toContain("Write the guide.");
});
