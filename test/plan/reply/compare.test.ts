import { expect, test } from "vitest";
import { countChanges, shortDiff } from "../../../src/plan/changes.ts";
import { comparePlans } from "../../../src/plan/reply/compare.ts";
import { withTicksAfterRevision } from "../../../src/plan/ticks.ts";
import { PLAN } from "../sample.ts";

const T1 = "- [ ] T1. Add the reader\n  - Verify: `npm test`\n";
const RISKS = "## Risks\n\n- Schema drift.\n\n";

test.each([
  ["a changed line", PLAN.replace("Imports.", "Backups.")],
  ["a new title", PLAN.replace("Stream the export", "Export in chunks")],
  ["a reworded heading", PLAN.replace("## Risks", "## Dangers").replace("## Tasks", "## Steps")],
  ["a reworded task", PLAN.replace("Add the reader", "Read rows lazily")],
  ["a line about what stays", `${PLAN}\n- Existing content stays unchanged.\n`],
  ["a moved section", `${PLAN.replace(RISKS, "")}\n${RISKS}`],
])("%s loses nothing", (_, after) => {
  expect(comparePlans(PLAN, after)).toEqual({ removed: [], thinned: [], isAbridged: false });
});

test.each([
  [PLAN.replace(T1, ""), "T1 (Add the reader)"],
  [PLAN.replace(T1, "").replace("T2.", "T1."), "T1 (Add the reader)"],
  [PLAN.replace("T2.", "T3."), "T2 (Add the writer)"],
  [PLAN.replace(RISKS, ""), 'the section "Risks"'],
])("a removal is named: %#", (after, name) => {
  expect(comparePlans(PLAN, after)).toEqual({ removed: [name], thinned: [], isAbridged: false });
});

test("so is a person's line above the title", () => {
  expect(comparePlans(`Not before May.\n\n${PLAN}`, PLAN).removed).toEqual(["the text above the title"]);
});

test.each([
  "# Stream the export\n\n## Tasks\n\n- [ ] T3. Add retries\n",
  `# Stream the export\n\n## Tasks\n\n${T1}\nEverything else is unchanged.\n`,
  PLAN.replace(T1, "Le reste ne change pas.\n\n"),
  `${PLAN.replace(T1, "")}\n其余内容不变。\n`,
  PLAN.replace("- Schema drift.", "(unverändert)"),
  PLAN.replace("- Schema drift.", "_Como antes._"),
  PLAN.replace("Imports.", "[... rest as before ...]"),
  PLAN.replace("Imports.", "Sin cambios.").replace("- Schema drift.", "Sin cambios."),
  PLAN.replace("Add the reader\n  - Verify: `npm test`", "без изменений"),
])("an extract is told from a plan in any language: %#", (after) => {
  const { removed, thinned, isAbridged } = comparePlans(PLAN, after);
  expect([isAbridged, removed.length + thinned.length > 0]).toEqual([true, true]);
});

test.each(["## Risks\n\nUnverändert.\n\n", "## Risks\n\n"])(
  "a section that has lost its text is named: %j",
  (risks) => {
    expect(comparePlans(PLAN, PLAN.replace(RISKS, risks)).thinned).toEqual(['the section "Risks"']);
  },
);

test("ticks follow their tasks, and a seat sets none", () => {
  const ticked = PLAN.replace("[ ] T1", "[x] T1");
  expect(withTicksAfterRevision(ticked, PLAN.replace("[ ] T2", "[x] T2"))).toBe(ticked);
  expect(withTicksAfterRevision(ticked, PLAN.replace("the reader", "a reader"))).toContain("[ ] T1. Add a reader");
  const renumbered = PLAN.replace("T2.", "T3.").replace("- [ ] T1.", "- [x] T1. Measure\n- [ ] T2.");
  const other = PLAN.replace(
    "[ ] T1. Add the reader\n  - Verify: `npm test`",
    "[x] T1. Drop the table\n  - Verify: it is gone",
  );
  expect(withTicksAfterRevision(ticked, other)).toContain("[ ] T1. Drop the table");
  expect(withTicksAfterRevision(ticked, renumbered)).toContain("- [ ] T1. Measure\n- [x] T2. Add the reader");
});

test("changes are counted in lines, and each is placed under its task or heading", () => {
  const after = PLAN.replace("  - Depends: T1\n", "")
    .replace("Imports.", "Imports.\nBackups.")
    .replace("npm test", "make");
  expect(countChanges(PLAN, after)).toEqual({ added: 2, removed: 2 });
  expect(shortDiff(PLAN, after)).toBe(
    "@@ T1\n-  - Verify: `npm test`\n+  - Verify: `make`\n@@ T2\n-  - Depends: T1\n@@ Out of scope\n+Backups.",
  );
});

test("a long plan that is wholly rewritten is counted without a search", () => {
  expect(countChanges("a\n".repeat(3000), "b\n".repeat(4000))).toEqual({ added: 4000, removed: 3000 });
});

test("so do the ticks of a task's steps", () => {
  const plan = "# Plan\n\n### Task 1: Reader\n\n- [x] Test\n- [ ] Run\n\n### Task 2: Writer\n\n- [ ] Test\n- [ ] Run\n";
  for (const box of ["[ ]", "[x]"]) expect(withTicksAfterRevision(plan, plan.replace(/\[.\]/g, box))).toBe(plan);
});
