import { expect, test } from "vitest";
import { progressOf } from "../../src/plan/progress.ts";
import { readPlan, tasksIn } from "../../src/plan/read.ts";
import { comparePlans } from "../../src/plan/reply/compare.ts";
import { taskChanges } from "../../src/plan/same-task.ts";
import { taskStamper } from "../../src/plan/stamps.ts";
import { carryKeptTicks, carryTicks, withTicksAfterAmendment, withTicksAfterRevision } from "../../src/plan/ticks.ts";

const changes = (before, after) => taskChanges(tasksIn(before), tasksIn(after));
const CHAIN = `# P

## Tasks

- [x] T1. Read
- [x] T2. Write (Depends: T1)
- [x] T3. Resume (Depends: T2)
- [x] T4. Document
`;

test.each([
  ["rewords a task", CHAIN.replace("Read", "Stream"), { changed: ["T1"], affected: ["T2", "T3"], kept: ["T4"] }],
  ["removes one", CHAIN.replace("- [x] T1. Read\n", ""), { removed: ["T1"], affected: ["T2", "T3"], kept: ["T4"] }],
  [
    "puts one in under another's id",
    CHAIN.replace("T4.", "T4. Measure\n- [x] T5."),
    { added: ["T4"], changed: ["T5"], kept: ["T1", "T2", "T3"] },
  ],
  [
    "orders two from elsewhere",
    `${CHAIN}\n## Dependencies\n\n- T4 blocks T2\n`,
    { affected: ["T2", "T3"], kept: ["T1", "T4"] },
  ],
])("an amendment that %s keeps the ticks of the tasks that it leaves alone", (_, amended, expected) => {
  expect(changes(CHAIN, amended)).toEqual(expected);
  const ticked = tasksIn(withTicksAfterAmendment(CHAIN, amended)).filter(({ done }) => done);
  expect(ticked.map(({ id }) => id)).toEqual(expected.kept);
});

test("ticks, evidence, revisions and amendments agree on which task is which", () => {
  const before = "# P\n\n## Tasks\n\n1. [x] Parse\n2. [ ] Print\n";
  const after = "# P\n\n## Tasks\n\n1. [ ] Lex\n2. [ ] Print\n3. [ ] Parse\n";
  for (const carry of [carryTicks, carryKeptTicks, withTicksAfterRevision, withTicksAfterAmendment]) {
    expect(carry(before, after), carry.name).toBe(after.replace("3. [ ]", "3. [x]"));
  }
  expect(changes(before, after)).toEqual({ added: ["T1"], kept: ["T2", "T3"] });
  expect(comparePlans(before, after).removed).toEqual([]);
  const tasks = tasksIn(before);
  const run = { kind: "evidence", ...taskStamper(tasks)(tasks[0]), commands: [{ exit: 0, failedWithout: true }] };
  const progress = progressOf({ entries: [run], undone: [] }, readPlan(after));
  expect(progress.map(({ state }) => state)).toEqual(["todo", "todo", "verified"]);
});

test("a copy of a ticked task is new work, and a task is still itself when its id loses the T", () => {
  const twice = "## Tasks\n1. [x] Deploy\n2. [x] Deploy\n";
  expect(withTicksAfterAmendment("## Tasks\n1. [x] Deploy\n", twice)).toBe(twice.replace("2. [x]", "2. [ ]"));
  expect(changes("- [ ] 1. A\n- [ ] 2. B", "- [ ] 1. A\n- [ ] 1.1 Part\n- [ ] 2. C")).toMatchObject({ changed: ["2"] });
});

test.each(["### T1. [x] Read", "### Task 1: Read ✅", "| Id | Task | Done |\n|-|-|-|\n| T1 | Read | [x] |"])(
  "a seat cannot tick a task, wherever the box is: %j",
  (task) => {
    const ticked = `# P\n\n## Tasks\n\n${task}\n`;
    const open = ticked.replace("[x]", "[ ]").replace(" ✅", "");
    expect([ticked, withTicksAfterRevision(open, ticked)].map((text) => tasksIn(text)[0].done)).toEqual([true, false]);
  },
);

test.each([
  ["rewords it and changes its check", "- [ ] T1. Stream the reader\n  - Verify: `make stream`", false],
  ["changes only its check", "- [x] T1. Add the reader\n  - Verify: `make all`", false],
  ["adds to it", "- [x] T1. Add the reader\n  - Verify: `make`\n  - Also gzip", false],
  ["gives its check to other work", "- [x] T1. Drop the table\n  - Verify: `make`", false],
  ["only unticks it", "- [ ] T1. Add the reader\n  - Verify: `make`", true],
  ["only formats it", "* [ ] T1. Add the\n  reader\n\n    * Verify: `make`", true],
  ["only renumbers it", "- [ ] T1. Measure\n- [ ] T2. Add the reader\n  - Verify: `make`", true],
])("a ticked task, when the lead %s: %j is done: %s", (_, revised, done) => {
  const ticked = withTicksAfterRevision("- [x] T1. Add the reader\n  - Verify: `make`\n", `${revised}\n`);
  expect(tasksIn(ticked).at(-1).done).toBe(done);
});
