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
