import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { planText, say } from "../support/council.ts";
import { BRANCH, converge, draft, FOLDER, PLAN, team } from "./support.ts";

const GOAL = "Export in constant memory.";
const RISK = "Consumers expect one file.";
const read = (who, file) => readFileSync(who.local(file), "utf8");

async function expectPlan(clones, text) {
  await converge(...clones);
  for (const who of clones) {
    const logged = (await who.entries()).findLast(({ kind }) => ["draft", "revision", "edit"].includes(kind)).body;
    expect([who.plan(), await who.stored("implementation-plan.md"), logged].map((each) => each.trim())).toEqual(
      Array(3).fill(text.trim()),
    );
  }
}

/** Both changed the goal; `a` changed a risk too, and synced first. */
async function clash() {
  const made = await team({ drafted: true });
  made.a.edit(GOAL, "Goal of A.");
  made.a.edit(RISK, "Risk of A.");
  made.b.edit(GOAL, "Goal of B.");
  await made.a.sync();
  await made.b.ok("lead", "@codex");
  expect(await made.b.refused()).toContain("The same lines of the plan were changed here and on origin.");
  return made;
}

const planWith = (goal, risk = "Risk of A.") => planText().replace(GOAL, goal).replace(RISK, risk);
const mend = (who, goal) =>
  writeFileSync(who.local("conflict.md"), read(who, "conflict.md").replace(/<{7}[\s\S]*>{7}.*/, goal));

test("edits to different parts merge, with one new entry", async () => {
  const { a, b } = await team({ drafted: true });
  a.edit(RISK, "Risk of A.");
  b.edit(GOAL, "Goal of B.");
  await expectPlan([a, b], planWith("Goal of B."));
  expect((await a.turns()).filter((turn) => turn.endsWith(":edit"))).toEqual(["user:edit", "user:edit", "bf:edit"]);
});

test("a reviewer's commit becomes an entry in their name, and two clones settle on it", async () => {
  const { a, b, reviewer } = await team({ drafted: true });
  const other = reviewer();
  other.change(RISK, "A suggested risk.");
  other.git("push", "-q");
  expect(await a.sync()).toMatchObject({ received: [], commits: 1, pushed: 1 });
  expect((await a.entries()).at(-1)).toMatchObject({ kind: "edit", author: "reviewer <reviewer@example.invalid>" });
  b.edit(GOAL, "Goal of B.");
  await expectPlan([b, a], planWith("Goal of B.", "A suggested risk."));
});

test("edits merge across a teammate's rebase", async () => {
  const { a, reviewer } = await team({ drafted: true });
  const other = reviewer();
  other.advanceMain();
  other.git("rebase", "-q", "main");
  other.change(RISK, "A suggested risk.");
  other.git("push", "-qf");
  a.edit(GOAL, "Goal of A.");
  await expectPlan([a], planWith("Goal of A.", "A suggested risk."));
});

test("rendered files are rendered again, and the checkpoint's copy follows", async () => {
  const { a, b } = await team({ drafted: true });
  for (const [who, choice] of [
    [a, "Use Parquet"],
    [b, "Keep CSV headers"],
  ]) {
    who.script.claude = [say("So.", { next: "@user", decisions: [{ choice, why: "It fits." }] })];
    await who.tell("Decide");
    await who.ok("finalize");
  }
  await converge(a, b);
  expect(await a.stored("decisions.md")).toMatch(/(?=[\s\S]*Use Parquet)[\s\S]*Keep CSV headers/);
  for (const who of [a, b]) expect(read(who, "checkpoint.md")).toBe(await who.stored("checkpoint.md"));
});

test("a conflict leaves both versions as files, and the mended file settles it", async () => {
  const { a, b, remote } = await clash();
  expect(read(b, "conflict-ours.md")).toBe(planWith("Goal of B.", RISK));
  expect(read(b, "conflict-theirs.md")).toBe(planWith("Goal of A."));
  expect(b.plan()).toBe(planWith("Goal of B.", RISK));
  expect([remote("rev-parse", BRANCH), b.git("status", "--porcelain")]).toEqual([a.tip(), ""]);

  await b.refused();
  writeFileSync(b.local("conflict.md"), read(b, "conflict.md").replace(/^[<>]{7}.*\n/gm, ""));
  expect(await b.refused()).toContain("still has a conflict marker, on line 6");
  writeFileSync(b.local("conflict.md"), `\uFEFF${planWith("Goal of both.").replaceAll("\n", "\r\n")}`);
  await expectPlan([b, a], planWith("Goal of both."));
  expect(readdirSync(b.local("")).filter((file) => file.startsWith("conflict"))).toEqual([]);
  expect(remote("log", "-p", BRANCH)).not.toContain("=======");
});

test.each([
  ["--ours", "Goal of B."],
  ["--theirs", "Goal of A."],
])("%s wins only where the two clash, and a half-mended file is kept", async (flag, goal) => {
  const { a, b } = await clash();
  mend(b, "Unused words.");
  const kept = /kept in (.*)\./.exec((await b.ok("sync", flag, "--json")).stderr)[1];
  expect(readFileSync(kept, "utf8")).toContain("Unused words.");
  await expectPlan([a, b], planWith(goal));
});

test("a mended file is carried over what either side changed since", async () => {
  const { a, b } = await clash();
  mend(b, "Goal of both.");
  a.edit("Real time.", "Streaming.");
  await a.sync();
  b.edit("# Chunked export", "# Export");
  await expectPlan([b, a], planWith("Goal of both.").replace("Real time.", "Streaming.").replace("Chunked e", "E"));
});

test("a mended line that the remote changed again is a new conflict", async () => {
  const { a, b } = await clash();
  mend(b, "Goal of both.");
  a.edit("Goal of A.", "Third goal.");
  await a.sync();
  expect(await b.refused()).toContain("changed again");
  expect(read(b, "conflict.md")).toMatch(/Goal of both\.\n=======\nThird goal\./);
  mend(b, "Last goal.");
  await expectPlan([b, a], planWith("Last goal."));
});

test("two first drafts are a conflict", async () => {
  const { a, b } = await team();
  await draft(a, say(planText("The way of A.")));
  await draft(b, say(planText("The way of B.")));
  await a.sync();
  expect(await b.refused()).toContain("each have a first draft");
  await b.sync("--theirs");
  await expectPlan([a, b], planText("The way of A."));
});

test("conflict markers that somebody pushed do not become the plan", async () => {
  const { a, reviewer } = await team({ drafted: true });
  const other = reviewer();
  other.change(GOAL, "<<<<<<< HEAD\nOne.\n=======\nTwo.\n>>>>>>> main");
  other.git("push", "-q");
  expect(await a.refused()).toContain("committed with conflict markers");
  await a.refused("--theirs");
  mend(a, "Both.");
  await expectPlan([a], planWith("Both.", RISK));
});

test("an undo stays undone, and merges with a teammate's edit", async () => {
  const { a, b } = await team({ drafted: true });
  a.edit(GOAL, "A regretted goal.");
  await converge(a, b);
  await a.undo();
  b.edit(RISK, "Risk of B.");
  await expectPlan([b, a], planWith(GOAL, "Risk of B."));
});

test("two undos at once restore the plan from before both", async () => {
  const { a, b } = await team({ drafted: true });
  a.edit(GOAL, "Goal of A.");
  await converge(a, b);
  b.edit(RISK, "Risk of B.");
  await converge(b, a);
  await a.undo();
  await b.undo();
  await expectPlan([a, b], planText());
});

test("undoing the only draft takes the plan away on both, or clashes with an edit of it", async () => {
  const { a, b, remote } = await team({ drafted: true });
  await a.undo();
  await a.sync();
  b.edit(GOAL, "Goal of B.");
  await b.ok("lead", "@codex");
  expect(await b.refused()).toContain("it was taken back on origin");
  await b.sync("--theirs");
  await converge(a, b);
  expect(remote("ls-tree", BRANCH, PLAN, `${FOLDER}/decisions.md`)).toBe("");
  expect(existsSync(b.local("implementation-plan.md"))).toBe(false);
});

test("an undo after a sync takes the user's lines out of the merged plan, and leaves the teammate's", async () => {
  const { a, b } = await team({ drafted: true });
  const commit = (who) => who.ok("edit", { env: { ...who.env, GIT_EDITOR: "true" } });
  // The teammate's edit replays between the user's two, though the second was not made from it.
  a.edit(GOAL, "Goal of A.");
  await commit(a);
  await b.tell("Wait");
  b.edit(RISK, "Risk of B.");
  await commit(b);
  await a.tell("One");
  await a.tell("Two");
  a.edit("Real time.", "Regretted.");
  await converge(a, b);

  const before = a.tip();
  expect(await a.json("undo")).toMatchObject({ plan: "reverted", before });
  expect(a.git("rev-parse", `${BRANCH}^`)).toBe(before);
  await expectPlan([b, a], planWith("Goal of A.", "Risk of B."));

  await b.undo();
  for (const _ of ["Two", "One", "the goal"]) await a.undo();
  await expectPlan([a, b], planText());
  expect(await a.json("undo")).toMatchObject({ plan: "removed" });
});

test("undoing a mended conflict keeps what merged, and the teammate's lines", async () => {
  const { a, b } = await clash();
  b.edit("Real time.", "Streaming.");
  mend(b, "Goal of both.");
  await converge(b, a);
  await b.undo();
  await expectPlan([b, a], planWith("Goal of A.").replace("Real time.", "Streaming."));
});

test("a long table, and a plan too complex to read, are merged like any other", async () => {
  const { a, b } = await team({ drafted: true });
  const long = `Risk of A.\n\n| a | b | c |\n|-|-|-|\n${"| 1 | 2 | 3 |\n".repeat(900)}\n${"> quoted\n".repeat(5000)}\nEnd.`;
  a.edit(RISK, long);
  b.edit(GOAL, "Goal of B.");
  await expectPlan([a, b], planWith("Goal of B.", long));
});
