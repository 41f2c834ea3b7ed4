// Other tools' plans, from `bf review` to the builder.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { format } from "prettier";
import { expect, test } from "vitest";
import { council, say } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";

const COPY = ".botference/local/tides/implementation-plan.md";

test("ambiguous prose says so, and `bf draft` has the lead mark its tasks", async () => {
  const plan = "# Tides\n\n## Server\n\n1. Store\n2. Expire\n\n## Client\n\n1. Read\n";
  const { ok, json, dir, script, calls } = council();
  writeFiles(dir, { "PLAN.md": plan });
  await ok("review", "PLAN.md");
  const { stdout, stderr } = await ok("tasks");
  expect(stdout + stderr).toMatch(/unclear .* lines 5 and 10 .* `bf draft` has the lead mark them/);

  script.claude = [say(`${plan}\n## Tasks\n\n- [ ] T1. Store\n- [ ] T2. Read\n`)];
  await ok("lead", "@claude");
  await ok("draft", "0");
  expect(calls.at(-1).prompt).toContain("It is unclear what the plan's tasks are");
  expect((await json("tasks")).tasks.map(({ id }) => id)).toEqual(["T1", "T2"]);
});

test("Cursor's plan keeps its sign-off when a todo is completed and prettier is run", async () => {
  const todo = (content) => `  - content: '${content}'\n    status: pending\n`;
  const plan = `---\ntodos:\n${todo("Store")}${todo("Read")}---\n# Tides\n* Ask *once* a day\n`;
  const { ok, json, dir } = council();
  writeFiles(dir, { "PLAN.md": plan });
  await ok("review", "PLAN.md");
  await ok("finalize");
  const ticked = readFileSync(join(dir, COPY), "utf8").replace("pending", "completed");
  writeFiles(dir, { [COPY]: await format(ticked, { parser: "markdown" }) });
  expect(await json("handoff")).toMatchObject({ finalized: true, warnings: [] });
  expect((await ok("handoff")).stdout).toContain("tick T2 (`status: completed`)");
  expect(await json("tasks")).toMatchObject({ tasks: [{ state: "ticked" }, { state: "todo" }], unapproved: [] });
});

test("a story that is done is not handed out, though a box was left open", async () => {
  const { ok, json, dir } = council();
  writeFiles(dir, { "PLAN.md": "# Tides\n\nStatus: Done\n\n## Tasks\n\n- [x] Task 1: Store\n- [ ] Task 2: Try it\n" });
  await ok("review", "PLAN.md");
  for (const flags of [[], ["--all"]]) {
    expect((await json("handoff", ...flags)).warnings).toContainEqual(expect.stringContaining("as on line 3: T2."));
  }
  expect((await ok("handoff", "T2")).stdout).toContain("Do T2");
});

test("what GSD's summary or the reviewed file has as built is not open in the checkpoint, and has no drift", async () => {
  const task = (name) => `<task>\n  <name>${name}</name>\n  <files>store.ts</files>\n</task>\n`;
  const { ok, json, dir } = council();
  const checkpoint = (name) => readFileSync(join(dir, `.botference/local/${name}/checkpoint.md`), "utf8");
  writeFiles(dir, { "store.ts": "a\n", "01-PLAN.md": `# Tides\n${task("Store")}${task("Read")}` });
  await ok("review", "01-PLAN.md");
  await ok("finalize");
  writeFiles(dir, { "store.ts": "b\n" });
  const rules = async () => (await json("check")).problems.map(({ rule }) => rule);
  expect([checkpoint("tides"), await rules()]).toEqual([
    expect.stringContaining("0 of 2"),
    expect.arrayContaining(["drift"]),
  ]);

  writeFiles(dir, { "01-SUMMARY.md": "Built." });
  await ok("finalize");
  expect(checkpoint("tides")).toMatch(/2 of 2 tasks done.*Every task is done/s);
  expect(await rules()).not.toContain("drift");
  expect((await ok("check", "01-PLAN.md")).stderr).toContain("built already: 01-SUMMARY.md");

  writeFiles(dir, { "tasks.md": "# Waves\n\n- [ ] T1. Count\n- [ ] T2. Draw\n" });
  await ok("review", "tasks.md");
  writeFiles(dir, { "tasks.md": "# Waves\n\n- [x] T1. Count\n- [ ] T2. Draw\n" });
  await ok("finalize");
  expect(checkpoint("waves")).toMatch(/1 of 2 tasks done.*Next task\n\n.*T2\. Draw/s);
});
