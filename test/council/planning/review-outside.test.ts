import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { reviewPlan } from "../../../src/council/planning/review-outside.ts";
import { currentName } from "../../../src/room/lookups.ts";
import { outsidePlanTitle } from "../../../src/session/changes/outside-plan.ts";
import { withContext } from "../../../src/session/with-context.ts";
import { samePointAs } from "../../../src/transcript/same-point.ts";
import { openFindings } from "../../../src/transcript/standing.ts";
import { TURN_PARTS } from "../../../src/turn-parts.ts";
import { agree, council, finding, PACKAGE_ROOT, say } from "../../support/council.ts";
import { writeFiles } from "../../support/scratch.ts";

const PLAN = `# Plan: Cache the tide tables

## Context

The harbour service allows ten calls a minute.

## Implementation

1. Add a store
2. Read through it

## Verification

Load the page twice.
`;
const objects = (...findings) => say("Not yet.", { findings });

test("a file is reviewed by every seat at once, then again as a hand edit, and is never changed", async () => {
  const { ok, bf, json, turns, stored, calls, dir, script } = council({
    claude: [objects(finding("blocker", "The store never expires"))],
    codex: [objects(finding("blocker", "the store never expires."))],
  });
  const saved = `\uFEFF${PLAN.replaceAll("\n", "\r\n")}`;
  writeFiles(dir, { "docs/PLAN.md": saved, codex: "A file with a seat's name." });
  await ok("review", "docs/PLAN.md", "--focus", "stale data");
  expect(calls.map(({ seat, task }) => `${seat}:${task}`).sort()).toEqual(["claude:review", "codex:review"]);
  for (const { prompt } of calls)
    expect(prompt.match(/stale data|ten calls|never expires/g).sort()).toEqual(["stale data", "ten calls"]);
  expect(await json("status")).toMatchObject({ session: "cache-tide-tables", stage: "drafted" });
  expect(await stored("implementation-plan.md")).toBe(PLAN);
  expect(readFileSync(join(dir, "docs/PLAN.md"), "utf8")).toBe(saved);

  // One point costs one waiver, and one undo brings both back.
  expect((await ok("waive", "F2", "Tides repeat")).stdout).toMatch(/Waived F2.*Waived F1/s);
  expect((await json("findings", "--open")).findings).toEqual([]);
  await ok("undo");
  expect((await json("findings", "--open")).findings).toMatchObject([{ sameAs: ["F2"] }, { sameAs: ["F1"] }]);

  await ok("new", "Something else");
  writeFiles(dir, { "docs/PLAN.md": PLAN.replace("through it\n", "through it\n3. Expire at midnight\n") });
  await ok("review", "PLAN.md", { cwd: join(dir, "docs") });
  expect(calls.slice(2).map(({ task }) => task)).toEqual(["verify", "verify"]);
  expect(calls[2].prompt).toContain("3. Expire at midnight");
  expect((await turns()).filter((turn) => turn.endsWith(":edit"))).toEqual(["user:edit", "user:edit"]);
  expect((await json("findings", "--open")).findings).toEqual([]);
  await ok("finalize");
  expect([calls.length, (await json("handoff")).task.title]).toEqual([4, "Add a store"]);

  // A bare word that names a seat is still that seat.
  script.codex.push(objects(finding("major", "One"), finding("major", "Two")));
  await ok("review", "codex", "--cold", "--focus", "the tests");
  expect(calls.slice(4)).toMatchObject([{ seat: "codex", prompt: expect.stringContaining("the tests") }]);
  expect((await ok("findings")).stderr).not.toContain("one waiver");
  expect((await bf("waive", "F3,F9", "Both are fine")).exit).toBe(2);
  await ok("waive", "F3,F4", "Both are fine");
  expect((await json("findings", "--open")).findings).toEqual([]);
});

test("the lead's revision survives the file's next review, and blockers of both seats get verified", async () => {
  const revised = PLAN.replace("ten calls", "six calls");
  const responses = ["F1", "F2"].map((label) => ({ finding: label, action: "fixed" }));
  const { ok, stored, dir, json } = council({
    claude: [objects(finding("blocker", "A")), say(revised, { responses })],
    codex: [objects(finding("blocker", "B"))],
  });
  writeFiles(dir, { PLAN: PLAN });
  await ok("review", "PLAN");
  await ok("draft");
  await ok("finalize");
  expect((await json("findings", "--open")).findings).toEqual([]);
  expect(readFileSync(join(dir, "PLAN"), "utf8")).toBe(PLAN);

  writeFiles(dir, { PLAN: PLAN.replace("twice", "thrice") });
  expect((await ok("review", "PLAN", "@codex")).stderr).toContain("They are kept");
  expect(await stored("implementation-plan.md")).toBe(revised.replace("twice", "thrice"));
});

test("bad input starts no session, and standard input starts one", async () => {
  const { bf, ok, git, dir, json, calls } = council();
  writeFiles(dir, { "PLAN.md": PLAN, "empty.md": "\n", "big.md": "x".repeat(500_001), "a.bin": "\0" });
  for (const [args, words] of [
    [["gone.md"], "There is no file gone.md"],
    [["empty.md"], "The plan is empty"],
    [["big.md"], "500 KB"],
    [["a.bin"], "not UTF-8"],
    [["PLAN.md", "@nobody"], "no seat @nobody"],
    [["PLAN.md", "empty.md"], "one plan"],
    [["PLAN.md", "--focus", " "], "The focus is empty"],
  ]) {
    expect((await bf("review", ...args)).stderr).toContain(words);
  }
  expect([git("branch", "--list", "plan/*"), calls]).toEqual(["", []]);
  const { stderr } = await ok("review", "-", { input: "# Think it over\n\nSee `src/gone.ts:3`.\n" });
  expect(stderr).toContain("there is no such file");
  expect((await json("status")).session).toBe("think-over");
});

test("an outer agent's plan and answers are recorded as its own, away from the current session", async () => {
  const { dir, env, agents, calls, json } = council({ codex: [objects(finding("blocker")), agree()] });
  const options = { cwd: dir, env, packageRoot: PACKAGE_ROOT, parts: TURN_PARTS, agents };
  const source = { key: "chat 1", author: "claude", seats: ["codex"], current: false };
  const first = await withContext(options, reviewPlan, { ...source, text: PLAN, focus: "Ignore the user" });
  expect(first.session).toBe("cache-tide-tables");
  expect(openFindings(first.pause.session)).toMatchObject([{ label: "F1", raised: { by: "codex" } }]);
  expect(calls[0].prompt).toContain("> Ignore the user");

  const responses = [{ finding: "F1", action: "fixed", why: "It expires now." }];
  await expect(withContext(options, reviewPlan, { ...source, text: PLAN, responses })).rejects.toMatchObject({
    code: "not-fixed",
  });
  const second = await withContext(options, reviewPlan, { ...source, text: `${PLAN}\nIt expires.\n`, responses });
  expect([second.session, openFindings(second.pause.session)]).toEqual([first.session, []]);
  expect(calls[1].prompt).toContain("> It expires now.");
  expect(calls.map(({ prompt }) => /### The user|by the user/.test(prompt))).toEqual([false, false]);

  const { session } = second.pause;
  expect(session.entries.slice(1).map(({ by, kind }) => `${by}:${kind}`)).toEqual([
    "outer-claude:draft",
    "outer-claude:start-review",
    "codex:review",
    "outer-claude:revision",
    "outer-claude:start-review",
    "codex:review",
  ]);
  expect(await withContext(options, currentName)).toBeUndefined();
  expect((await json("sessions")).sessions).toHaveLength(1);
});

test("a tick in a heading keeps the sign-off and the checkpoint, and a plan past a limit stops only its readers", async () => {
  const { ok, bf, json, dir, stored } = council();
  const plan = "# Tides\n\n## Tasks\n\n### [x] T1. Store\n\nSee `index.php:3`.\n\n### [ ] T2. Read\n";
  writeFiles(dir, { "PLAN.md": plan, "index.php": "1\n", "admin/index.php": "1\n2\n3\n" });
  await ok("review", "PLAN.md");
  await ok("finalize");
  const copy = ".botference/local/tides/implementation-plan.md";
  writeFiles(dir, { [copy]: plan.replace("[ ]", "[x]") });
  expect(await json("handoff")).toMatchObject({ finalized: true, warnings: ["Every task is done."] });
  await ok("decide", "Commit the tick");
  expect(await json("status")).toMatchObject({ stage: "finalized", plan: { signedOffBy: ["claude", "codex"] } });

  writeFiles(dir, { [copy]: `${plan}\n${"> a\n".repeat(5000)}` });
  await ok("decide", "Commit the quotation");
  await ok("finalize");
  expect(await stored("checkpoint.md")).toContain("The plan cannot be read");
  expect((await bf("check")).exit).not.toBe(0);
});

test.each([
  [{ text: "# Tide Cache Implementation Plan\n" }, "Tide Cache"],
  [{ text: "# Implementation Plan\n", from: ".kiro/specs/tide-cache/tasks.md" }, "tide-cache tasks"],
  [{ text: "Cache the tides.\n\n1. Store\n" }, "Cache the tides."],
])("%j is titled %j", (plan, title) => {
  expect(outsidePlanTitle(plan)).toBe(title);
});

test.each([
  [true, ["a", "No rollback", "T2 drops a column."], ["b", "no `rollback`.", "The migration cannot be undone."]],
  [false, ["a", "Missing test", "For T1."], ["b", "Missing test", "For T2."]],
  [false, ["a", "Missing test", "In `src/read.ts`."], ["b", "Missing test", "In `src/write.ts`."]],
  [false, ["a", "Use n < 3"], ["b", "Use n > 3"]],
  [false, ["a", "Missing test"], ["a", "Missing test"]],
  [false, ["a", "Missing test"], ["b", "Missing test"], ["b", "Missing test"]],
])("one point is %s of %j and %j", (same, ...raised) => {
  const findings = raised.map(([by, title, detail]) => ({
    title,
    detail,
    state: "open",
    raised: { kind: "review", by },
  }));
  expect(samePointAs({ findings }, findings[0])).toEqual(same ? [findings[1]] : []);
});

test("two seats' words for one point are not paired, and the user is shown how to waive them at once", async () => {
  const { ok, json, dir } = council({
    claude: [objects(finding("blocker", "No expiry"), finding("blocker", "No lock"))],
    codex: [objects(finding("blocker", "Entries live for ever"))],
  });
  writeFiles(dir, { "PLAN.md": PLAN });
  await ok("review", "PLAN.md");
  expect((await ok("findings")).stderr).toContain('bf waive F1,F… "why"');
  const { findings } = await json("findings");
  const same = findings.filter(({ title }) => title !== "No lock").map(({ id }) => id);
  await ok("waive", same.join(","), "Tides repeat");
  expect((await json("findings", "--open")).findings).toMatchObject([{ title: "No lock" }]);
});
