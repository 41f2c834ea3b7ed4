// Plans in the shapes that other tools write.
import { describe, expect, test } from "vitest";
import { checkPlan } from "../../src/plan/check.ts";
import { commandsOf } from "../../src/plan/progress.ts";
import { findTasks, isFinished, readPlan } from "../../src/plan/read.ts";
import { carryTicks } from "../../src/plan/ticks.ts";
import { tickless } from "../../src/transcript/plan-hash.ts";
import { nextId as next } from "./sample.ts";

const outline = (text) =>
  readPlan(text).tasks.map(({ id, done, title, depends }) =>
    [id, done && "done", title, depends.length > 0 && `< ${depends.join(" ")}`].filter(Boolean).join(" "),
  );

const PLAN_MODE = `# Cache the tide tables

## Context

1. Every page view asks the harbour service.
2. It allows ten calls a minute.

## Implementation

1. Add a store
2. Read through it
   1. on a miss, fetch
3. Expire at midnight

## Files to modify

1. \`src/tides.ts\`

## Verification

1. Load the page twice
`;

const CODEX = `# Tide cache

## Summary

- The harbour allows ten calls a minute.

## Key Changes

- Add a store:
  - one row a day
- Read through it

Afterwards:

- Drop the old call

## Test Plan

- Load the page twice

## Assumptions

- Tides repeat
`;

const SUPERPOWERS = `# Tide Cache Implementation Plan

**Goal:** Ask the harbour once a day.

---

### Task 1: Store

**Files:**
- Create: \`src/store.ts\`

- [x] **Step 1: Write a test that fails**
- [x] **Step 2: Commit**

---

### Task 2: Reader

**Depends on:** Task 1

- [x] **Step 1: Write a test that fails**
- [ ] **Step 2: Commit**
`;

const KIRO = `# Implementation Plan

- [x] 1. Build the store
  - [x] 1.1 Define the record
    - _Requirements: 2.1, 3_
  - [ ] 1.2 Save it
  - [ ]* 1.3 Fuzz it
- [-] 2. Read through it
- [ ] 2.1 Fetch on a miss

## Notes

- Task 3 of the design is dropped
`;

const OPENSPEC = `## 1. Store

- [x] 1.1 Define the record
- [ ] 1.2 Save it

## 2. Tests

- [ ] 2.1 Cover a miss (depends on 1.2)
`;

const CURSOR = `---
name: Tide cache
overview: Ask once a day
todos:
  - id: store
    content: "Add a store: one row a day"
    status: completed
  - id: read
    content: Read through it, and then:
      fetch on a miss
    status: in_progress
    dependencies:
      - store
  - id: expire
    content: Expire at midnight
isProject: false
---

# Tide cache

## Steps

1. Think about the store
`;

const GSD = `---
phase: 02-tides
---

<tasks>

<task type="auto">
  <name>Task 1: Store</name>
  <files>src/store.ts</files>
  <verify>
    <automated>npm run build &amp;&amp; npm test</automated>
  </verify>
  <done>A row is kept</done>
</task>

<task type="auto">
  <name>Task 2: Reader</name>
  <action>
    1. Fetch on a miss
  </action>
  <verify>
    Run \`pytest -k read\` -- all 3 tests pass.
    npm run lint passes
    npm run dev shows the tides
    \`curl localhost\` returns 404
  </verify>
</task>

</tasks>

<verification>
- [ ] It loads
</verification>
`;

const BMAD = `# Story 1.2: Tides

## Status

Review

## Tasks / Subtasks

- [x] Task 1: Store (AC: 1)
  - [x] Define the record
- [ ] Task 2: Reader (AC: 2)

## Dev Agent Record

### Completion Notes List

- Task 1: stored by day
- [x] Task 1: reviewed

## QA Results

### Improvements Checklist

- [ ] Consider a larger cache
`;

describe("tasks are found in", () => {
  test.each([
    ["plan mode's numbered steps", PLAN_MODE, ["T1 Add a store", "T2 Read through it", "T3 Expire at midnight"]],
    [
      "numbered headings",
      "# P\n## Why\n### 1. Cost\n## Changes\n### 1. Store\n1. a\n2. b\n### 2. Tests\n## Verification\n- [ ] it loads",
      ["T1 Store", "T2 Tests"],
    ],
    ["step headings", "# P\n## Step 1: Store ✅\n## Step 2 — Read\n## Testing\n1. Load", ["T1 done Store", "T2 Read"]],
    [
      "numbered sections between the context and the checks",
      "# P\n## Context\na\n## 1. Store\nb\n## 2. Read\nc\n## Verification\nd",
      ["T1 Store", "T2 Read"],
    ],
    [
      "steps within phases",
      "# P\n## Implementation Plan\n### Phase 1: Store\n#### 1.1 A\n#### 1.2 B\n### Phase 2: Read\n#### 2.1 C\nDepends on: 1.2",
      ["1.1 A", "1.2 B", "2.1 C < 1.2"],
    ],
    [
      "steps that name each other",
      "# P\n## Steps\n### Step 1: A\n- [x] a\n### Step 2: B (depends on step 3)\n### Step 3: C\n**Prerequisites:** Step 1, Node 20",
      ["T1 done A", "T2 B < T3", "T3 C < T1"],
    ],
    ["bold steps", "# P\n## Approach\n**Step 1: Store**\n\n1. a\n\n**Step 2: Read**", ["T1 Store", "T2 Read"]],
    ["a heading for each file", "# P\n## Changes\n### `src/a.ts`\n- b\n### Notes\nc", ["T1 `src/a.ts`"]],
    [
      "phases with criteria",
      "# P\n## Phase 1: Store\n### Success Criteria\n- [x] a\n## Phase 2: Read\n### Success Criteria\n- [ ] b",
      ["T1 done Store", "T2 Read"],
    ],
    [
      "numbers that start again",
      "# P\n## Implementation\n### Server\n1. A\n2. B\n### Client\n1. C",
      ["T1 A", "T2 B", "T3 C"],
    ],
    ["Codex's plain bullets", CODEX, ["T1 Add a store:", "T2 Read through it", "T3 Drop the old call"]],
    [
      "plain headings",
      "# P\n## Implementation\n### Store\n- a\n### Reader\nb\n### Notes\nc",
      ["T1 Store", "T2 Reader"],
    ],
    [
      "lettered parts",
      "# P\n## Part A: Store ✅ COMPLETE\n## Part B — Read\n## Fix a typo",
      ["T1 done Store", "T2 Read"],
    ],
    [
      "files to change, if there is nothing else",
      "# P\n## Design\n### Why\n## Files to Create\n### `a.ts`\n## Files to Modify\n### `b.ts`\n- c",
      ["T1 `a.ts`", "T2 `b.ts`"],
    ],
    ["ticked boxes, beside a list of remarks", "# P\n## Changes\n- [x] A\n\nFiles:\n- a.ts", ["T1 done A"]],
    ["open boxes, beside a remark", "# P\n## Steps\n- [ ] A\n- Mind the tide\n- [x] B", ["T1 A", "T2 done B"]],
    ["Spanish", "# P\n## Contexto\n1. a\n## Paso 1: A\n## Paso 2: B\n## Verificación\n1. c", ["T1 A", "T2 B"]],
    ["French", "# P\n## Contexte\n1. a\n## Mise en œuvre\n1. A\n2. B\n## Vérification\n- [ ] c", ["T1 A", "T2 B"]],
    ["Chinese", "# P\n## 背景\n1. a\n## 实施步骤\n### 步骤1：建表\n### 步骤 2：读取", ["T1 建表", "T2 读取"]],
    [
      "spec-kit's phases",
      `# Tasks: Tides\n## Phase 1: Setup\n- [ ] T001 A\n## Phase 2: Foundational (Blocking)\n- [ ] T002 B
## Phase 3: User Story 1 - Store\n- [ ] T003 C\n## Phase 4: User Story 2 - Read\n- [ ] T004 D\n## Phase 5: User Story 3\n- [ ] T005 E
## Phase 6: Polish\n- [ ] T006 F\n## Dependencies & Execution Order\n### Phase Dependencies
- **Setup (Phase 1)**: No dependencies, and comes before the polish
- **Foundational (Phase 2)**: Depends on Setup completion - BLOCKS all user stories
- **User Stories (Phase 3+)**: All depend on Phase 2
- **Polish (Phase 6)**: Depends on all desired user stories
- **User Story 2 (P2)**: Can start after Foundational - may use US1
- **US3**: Needs US2, but not US1`,
      ["T1 A", "T2 B < T1", "T3 C < T2", "T4 D < T2", "T5 E < T2 T4", "T6 F < T3 T4 T5"],
    ],
    [
      "Cursor's todos",
      CURSOR,
      [
        "T1 done Add a store: one row a day",
        "T2 Read through it, and then: fetch on a miss < T1",
        "T3 Expire at midnight",
      ],
    ],
    ["GSD's elements", GSD, ["T1 Store", "T2 Reader"]],
    ["BMAD, whose notes repeat them", BMAD, ["T1 done Store (AC: 1)", "T2 Reader (AC: 2)"]],
    [
      "headings that a checklist repeats",
      "# P\n## Tasks\n### 1. Chunk rows\na\n### 2. Write\n## Progress\n- [x] Complete Task 1\n- [ ] Complete Task 2",
      ["T1 done Chunk rows", "T2 Write"],
    ],
    [
      "headings with ids, under a checklist of them",
      "# P\n## Progress\n- [x] Task 1: A\n- [ ] Task 2: B\n## Task 1: A\na\n## Task 2: B\nb",
      ["T1 done A", "T2 B"],
    ],
    [
      "headings that only a checklist calls tasks",
      "# P\n### 1. A\n### 2. B\n## Tasks\n- [x] Complete Task 1",
      ["T1 done A", "T2 B"],
    ],
    ["steps of some kind", "# P\n## Goal\na\n## TDD steps\n1. A\n2. B\n## Next steps\n1. c", ["T1 A", "T2 B"]],
    ["lettered tasks", "# P\n## Part A: Store\n### Task A1: A\n- [ ] a\n### Task A2: B", ["T1 A", "T2 B"]],
    ["two halves of the changes", "# P\n## Server changes\n### 1. A\n## Client changes\n- B", ["T1 A", "T2 B"]],
    [
      "phases, if only one of them has steps",
      "# P\n## Phase 1: Store\n### 1.1 A\n### 1.2 B\n## Phase 2: Read\na\n## Build order\n1. c",
      ["T1 Store", "T2 Read"],
    ],
    [
      "the one section that is no remark",
      "# P\n## Why\na\n## Backend\n### 1. A\n### 2. B\n## Verification\nc",
      ["T1 A", "T2 B"],
    ],
    [
      "numbered headings, each with its criteria",
      "# P\n## Ahead\n### 1. A\n- [ ] a\n### 2. B\n- [ ] b\n## Today\n- [ ] c",
      ["T1 A", "T2 B"],
    ],
    ["a phase that was put in between", "# P\n## [x] Phase 1: A\n## Phase 1.5: B", ["1 done A", "1.5 B"]],
    ["bullets with checks", "# P\n## Approach\n1. a\n## Tasks\n- A\n  - Verify: b", ["T1 A"]],
    ["superpowers", SUPERPOWERS, ["T1 done Store", "T2 Reader < T1"]],
    [
      "Kiro",
      KIRO,
      [
        "1 Build the store < 1.1 1.2",
        "1.1 done Define the record",
        "1.2 Save it",
        "1.3 Fuzz it",
        "2 Read through it < 2.1",
        "2.1 Fetch on a miss",
      ],
    ],
    [
      "Kiro's waves",
      '## Tasks\n- [ ] 1.1 A\n- [ ] 1.2 B\n- [ ] 2.1 C\n## Task Dependency Graph\n```json\n{"waves": [{"tasks": ["1.2", "2.1"]}, {"tasks": ["1.1"]}]}\n```',
      ["1.1 A < 1.2 2.1", "1.2 B", "2.1 C"],
    ],
    ["OpenSpec", OPENSPEC, ["1.1 done Define the record", "1.2 Save it", "2.1 Cover a miss < 1.2"]],
    [
      "spec-kit",
      `# Tasks: Tides\n## Phase 1: Setup\n- [X] T001 A\n- [ ] T002 [P] B\n## Phase 2: Story\n- [ ] T003 [US1] C (depends on T001, T002)\n- [ ] T004 D\n- [ ] T005 E
## Dependencies\n- Setup (T001-T002) before polish (T005)\n- T003 blocks T004\n- T004 blocks T002\n- T004 does not block T005\n## Implementation Strategy\n1. Finish phase 1`,
      ["T1 done A", "T2 [P] B", "T3 [US1] C < T1 T2", "T4 D < T3", "T5 E < T1 T2"],
    ],
    [
      "the original Botference",
      "# P\n## Phase 1 — Read\n- [x] 1. A\n- [x] 2. B\n## Phase 2 — Write\n- [ ] 3. C (depends: 1,2) — **coder**",
      ["T1 done A", "T2 done B", "T3 C < T1 T2"],
    ],
    [
      "phases that a checklist names again",
      "# P\n## Phases\n### Phase 1: A\n### Phase 2: B\n## Verification\n### Phase 1\n- [ ] a\n### Phase 2\n- [ ] b\n## Files\n### Phase 1\n- a.ts\n### Phase 2\n- b.ts",
      ["T1 A", "T2 B"],
    ],
    [
      "phases, one of which has a list of its own",
      "# P\n## Phase 1: A\na\n## Phase 2: B\n\n**Tasks:**\n\n1. b\n2. c",
      ["T1 A", "T2 B"],
    ],
    [
      "phases beside a quick start",
      "# P\n## Phase 1: A\n## Phase 2: B\n## Quick start\n### Step 1: Install\n### Step 2: Run",
      ["T1 A", "T2 B"],
    ],
    [
      "phases whose steps count from 1 again",
      "# P\n## Phase 1: A\n- Step 1: a\n- Step 2: b\n## Phase 2: B\n- Step 1: c",
      ["T1 A", "T2 B"],
    ],
    [
      "sittings",
      "# P\n## Screens\n1. Home\n## Breakdown\n### Session 1: A\n### Session 2: B",
      ["T1 Session 1: A", "T2 Session 2: B"],
    ],
    ["todos after a comment", "---\ntodos:\n  # soon\n\n  - content: A\n  - content: B\n---", ["T1 A", "T2 B"]],
    ["a table", "# P\n## Tasks\n| # | Task | Done |\n|-|-|-|\n| 1 | A | [x] |\n| 2 | B | [ ] |", ["T1 done A", "T2 B"]],
  ])("%s", (_, text, tasks) => {
    expect(outline(text)).toEqual(tasks);
    expect(outline(`\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual(tasks);
    expect(checkPlan(readPlan(text), []).filter(({ severity }) => severity === "error")).toEqual([]);
  });
});

test.each([
  "# P\n## Context\n1. a\n## Verification\n1. b\n## Risks\n1. c",
  "# P\n## 1. Overview\n## 2. Options\n- ✅ cheap\n\n| Option | Fast |\n|-|-|\n| a | ✅ |",
  "# P\n## 1. Context\n## 2. Design\n## 3. Risks\n## References",
  "# P\n## Approach\n1. a\n## Tasks\nNone yet.",
  "# Review\n## 1. Store\n`a.ts` is slow\n## 2. Reader\n`b.ts` is fine",
  "# Plan\n## 1. Context\n`a.ts`\n## 2. Design\n`b.ts`",
  "# Notes\n- a\n- b",
])("other lists and headings are no tasks: %j", (text) => {
  expect(outline(text)).toEqual([]);
});

test.each([
  ["an open part", "- [x] 1. A\n  - [ ] 1.2 B", "1.2"],
  ["an open box under a tick", "- [x] T1. A\n  - [ ] and this", "T1"],
  ["an open part of a numbered item", "# P\n1. [x] A\n   - [ ] 1.2 B\n2. [x] C", "1.2"],
  ["a phase without boxes", "# P\n## Phase 1\n- [x] A\n## Phase 2\n1. B", "T2"],
  ["a box under way", "- [x] T1. A\n- [-] T2. B", "T2"],
  ["another sign", "## Tasks\n- [x] A\n- [~] B", "T2"],
  ["a box under a later heading", "# P\n## Tasks\n- [x] T1. A\n## Rollout\n- [ ] Tell support", "T2"],
  ["one tick in a list without boxes", "# P\n## Tasks\n1. [x] A\n2. B", "T2"],
  ["one tick among headings without boxes", "# P\n### [x] Task 1: A\n### Task 2: B", "T2"],
  ["one tick among plain bullets", "# P\n## Steps\n- [x] A\n- B", "T2"],
  ["a group of bullets with no tick", "# P\n## Changes\n### Server\n- [x] A\n### Client\n\n- B", "T2"],
  ["an optional task, which comes last", "- [ ]* 1. A\n- [ ] 2. B", "T2"],
  ["an open question", "# P\n## Tasks\n- [x] T1. A\n## Open questions\n- [ ] Which port?", undefined],
  ["a final checklist", "# P\n## Tasks\n- [x] T1. A\n## Verification\n- [ ] it loads", undefined],
])("work is left with %s", (_, text, id) => {
  expect([next(text), isFinished(readPlan(text))]).toEqual([id, false]);
});

test("a task is found by its id, with or without a T, and never by its place in the list", () => {
  const found = (text, ...names) => names.map((name) => findTasks(readPlan(text), name)[0]?.id);
  expect(found(OPENSPEC, "2.1", "Task 2.1", "T2.1", "T3", "3")).toEqual(["2.1", "2.1", "2.1", undefined, undefined]);
  expect(found(PLAN_MODE, "T3", "t03", "3", "step 3")).toEqual(Array(4).fill("T3"));
  expect(found("- [ ] 1. A\n- [ ] 1.1 B\n- [ ] 2. C", "2", "T2", "T3")).toEqual(["2", "2", undefined]);
});

test("a box under a later heading is counted after the tasks, however they are numbered", () => {
  expect(outline(`${OPENSPEC}\n## Rollout\n\n- [ ] Tell support`).at(-1)).toBe("T4 Tell support");
});

test("a table of 900 rows is read, and what follows it", () => {
  const rows = Array.from({ length: 900 }, (_, at) => `| ${at} |${" cell |".repeat(30)}`).join("\n");
  const { tasks } = readPlan(`# P\n\n| a | b |\n|---|---|\n${rows}\n\n## Tasks\n- [ ] T1. A`);
  expect(tasks).toMatchObject([{ id: "T1", line: 907 }]);
});

test("a task's hash and files are its own", () => {
  const second = (text) => readPlan(text).tasks.find(({ title }) => title === "Reader");
  const { hash } = second(SUPERPOWERS);
  const elsewhere = `${SUPERPOWERS.replace("src/store", "lib/store").replace("[ ]", "[x]")}\n---\n\n### Task 3: More\n`;
  expect(second(elsewhere.replaceAll("\n", "\r\n")).hash).toBe(hash);
  expect(second(SUPERPOWERS.replace("Task 1\n", "none\n")).hash).not.toBe(hash);
  expect(readPlan(SUPERPOWERS).tasks.map(({ files }) => files)).toEqual([["src/store.ts"], []]);
});

describe("ticks", () => {
  test.each([
    ["### [ ] T1. A", "### [x] T1. A"],
    ["### T1. [ ] A", "### T1. [X] A"],
    ["### Task 1: A", "### Task 1: A ✅"],
    [
      "## Tasks\n| Id | Task | Done |\n|-|-|-|\n| T1 | A | [ ] |",
      "## Tasks\n| Id | Task | Done |\n|-|-|-|\n| T1 | A | [x] |",
    ],
    ["[ ] T1. A", "[x] T1. A"],
    ["- ☐ T1. A", "- ☑ T1. A"],
    [
      "---\ntodos:\n  - content: A\n    status: pending\n---",
      "---\ntodos:\n  - content: A\n    status: completed\n---",
    ],
    ["<task>\n  <name>Task 1: A</name>\n</task>", "<task>\n  <name>[x] Task 1: A</name>\n</task>"],
    ["## Tasks\n| # | Step |\n|-|-|\n| 1 | A |", "## Tasks\n| # | Step |\n|-|-|\n| [x] 1 | A |"],
    ["- [-] A", "- [x] A"],
    ["# P\n## Changes\n- A", "# P\n## Changes\n- [x] A"],
    ["## Implementation\n1. A", "## Implementation\n1. [x] A"],
    ["### Task 1: A\n- [ ] a\n- [] b", "### Task 1: A\n- [x] a\n- [x] b"],
  ])("are no change of the text, and are carried: %j", (open, ticked) => {
    expect(tickless(ticked)).toBe(tickless(open));
    const [before] = readPlan(open).tasks;
    const [after] = readPlan(carryTicks(ticked, open.startsWith("---") ? open : `# Revised\n\n${open}`)).tasks;
    expect([before.done, after.done, after.hash]).toEqual([false, true, before.hash]);
  });

  test.each([
    ["- T1. A\n  - [ ] b", "- T1. A\n  - b"],
    ["Use a[x] here", "Use a[ ] here"],
    ["```\n[x]\n```", "```\n[ ]\n```"],
    ["| a | ✅ |", "| a | ❌ |"],
    ["## [x](a.md)", "## [ ](a.md)"],
  ])("%j to %j is a change", (one, other) => {
    expect(tickless(one)).not.toBe(tickless(other));
  });

  test("stay with their task, and do not pass to another under its id", () => {
    const open = SUPERPOWERS.replaceAll("[x]", "[ ]");
    expect(carryTicks(SUPERPOWERS, open)).toBe(SUPERPOWERS);
    expect(carryTicks("- [x] T1. A\n- [x] T2. B", "- [ ] T1. A\r\n- [ ] T2. C")).toBe("- [x] T1. A\r\n- [ ] T2. C");
    expect(carryTicks("1. [x] A\n2. [ ] B", "1. [ ] New\n2. [ ] A")).toBe("1. [ ] New\n2. [x] A");
  });
});

test("however the tasks are ticked, they keep their ids and hashes, and only the last tick finishes a plan", () => {
  const plans = [
    PLAN_MODE,
    "# P\n## Changes\n### 1. A\n1. a\n### 2. B\n",
    "# P\n## Approach\n1. A\n2. B\n3. C\n",
    "# P\n## Key Changes\n- A\n  - a\n- B\n- C\n## Test Plan\n- D\n",
    "# P\n## Implementation\n### A\n### B\n",
    "# P\n## Files to Modify\n### `a.ts`\n### `b.ts`\n",
    "# P\n## Context\n## 1. A\n## 2. B\n",
    "# P\n## Phase 1: A\n## Phase 2: B\n",
    "# P\n## Server\n- T1. A\n## Client\n- T2. B\n- T3. C\n",
    "# P\n## Steps\n**Step 1: A**\n\n**Step 2: B**\n",
  ];
  const names = ({ tasks }) => tasks.map(({ id, hash }) => [id, hash]);
  for (const text of plans) {
    const { tasks } = readPlan(text);
    for (let ticks = 1; ticks < 2 ** tasks.length; ticks++) {
      const lines = text.split("\n");
      const ticked = tasks.filter((_, at) => ticks & (1 << at));
      for (const { line } of ticked) lines[line - 1] = lines[line - 1].replace(/^(?:#+ |\d\. |- )?/, "$&[x] ");
      const plan = readPlan(lines.join("\n"));
      expect(names(plan), lines.join("\n")).toEqual(names({ tasks }));
      expect([tickless(lines.join("\n")), isFinished(plan)]).toEqual([tickless(text), ticked.length === tasks.length]);
    }
  }
});

test("GSD's tasks have their commands and files", () => {
  const { tasks } = readPlan(GSD);
  expect(tasks.map(commandsOf)).toEqual([["npm run build && npm test"], ["pytest -k read", "npm run lint"]]);
  expect(tasks.map(({ checks }) => checks.length)).toEqual([2, 4]);
  expect(tasks[0].files).toEqual(["src/store.ts"]);
});

test.each([
  ["# P\n**Status:** Done\n## Steps\n1. A\n2. B", [true, true], undefined],
  ["---\nstatus: completed\n---\n# P\n## Steps\n1. A", [true], undefined],
  ["# P\n## Status\n\nDone\n## Tasks\n- [x] Task 1: A\n- [ ] Task 2: B", [true, false], undefined],
  ["# P\n## Phase 1: A (complete)\n### 1.1 a\n## Phase 2: B\n### 2.1 b", [true, false], "2.1"],
  ["# P\n## Step 1: A\nStatus: done\n## Step 2: B — DONE\n## Step 3: C", [true, true, false], "T3"],
  ["# P\n- Program status: Completed\n## Steps\n1. A", [true], undefined],
  ["# P\n## Stage 1: A\n**狀態（Status）**: Complete\n## Stage 2: B", [true, false], "T2"],
  ["# P\n## Fase 1: A (concluída)\n## Fase 2: B — DONE (PR #12)\n## Fase 3: C", [true, true, false], "T3"],
  ["# 计划\n- 建表（已经解决）\n- 读取", [true, false], "T2"],
  ["# Tides (done)\n## Steps\n1. A", [true], undefined],
  ["# P\n## Phase 1: A (COMPLETED - Feb 2026)\n## Phase 2: B (done in part)", [true, false], "T2"],
  ["# P\n## Completed (so far)\n### Phase 1\n### Phase 2\n## Left\n### Phase 3", [true, true, false], "T3"],
  ["# P\n## Steps\n1. ~~A~~\n2. B", [true, false], "T2"],
  ["# P\n## Tasks\n| # | Task | State |\n|-|-|-|\n| 1 | A | Done |\n| 2 | B | Open |", [true, false], "T2"],
  ...["done", "Completed", "completed # in May"].map((status) => [
    CURSOR.replace("in_progress", status),
    [true, true, false],
    "T3",
  ]),
  ['<task status="done">\n<name>A</name>\n</task>\n<task>\n<name>B</name>\n</task>', [true, false], "T2"],
  [CURSOR.replace("in_progress", "cancelled"), [true, false, false], "T3"],
  ["# P\n## Phase 1: A\nStatus: completed for v1\n## Phase 2: B\nStatus: done for Linux only", [true, false], "T2"],
  ["# P\n## Steps\n1. A\n2. B\n## Result\n\nShipped:\n- A and B", [true, true], undefined],
  ["# P\n## Steps\n1. A\n2. B\n## Result\n\nShipped:\n- A\n\nB remains.", [false, false], "T1"],
  ["# P\n## Steps\n1. A\n2. B\n## Outcome\nCompleted orders are archived.", [false, false], "T1"],
  ["# P\n**Status:** Design complete, not built\n## Steps\n1. A", [false], "T1"],
  ["# P\n**Status:** Done, except for step 1\n## Steps\n1. A", [false], "T1"],
  ["# P\n## ✅ Steps\n1. Mark the order as done\n2. Set its status: done", [false, false], "T1"],
  ["# P\n## Step 1: A (90% done)\n## Step 2: B", [false, false], "T1"],
])("work that the plan calls finished is not handed out: %j", (text, done, id) => {
  expect([readPlan(text).tasks.map((task) => task.done), next(text)]).toEqual([done, id]);
});

const LONG = "\nText.".repeat(12);

test.each([
  ["changes, not a short rollout", `## Changes\n### 1. A${LONG}\n### 2. B\n## Rollout\n### Phase 1: x\n### Phase 2: y`],
  ["phases, not a few steps to deploy", `## Phase 1: A${LONG}\n## Phase 2: B\n## Deployment steps\n1. x\n2. y`],
  ["phases, not what comes next", "## Phase 1: A\n## Phase 2: B\n## Immediate next steps\n1. x\n2. y"],
  ["steps that say so, however few", `## Design\n### Phase 1: x${LONG}\n### Phase 2: y\n## Steps\n1. A\n2. B`],
  ["phases, not their criteria", "## Stage 1: A\n**Success criteria**:\n- [ ] x\n## Stage 2: B\nTests:\n- [ ] y"],
  ["steps, not the list under a label", "## Changes\n**Current state:**\n1. x\n\nThen:\n1. A\n2. B"],
  ["each person's tasks", "## Ada\n### Tasks\n1. A\n### Result\n## Bo\n### Tasks\n1. B\n### Result\n## Merge\n- [ ] x"],
  ["sections that are counted with any word", "## Context\n## Bagian 1: A\n## Bagian 2: B"],
  ["steps, not options", "## Option 1: x\n## Option 2: y\n## Approach\n1. A\n2. B"],
  ["numbered sections that name files", "## Tujuan\nx\n## 1. A\n`a.ts`\n## 2. B\n`b.ts`\n## Lain-lain\n- y"],
  ["numbered sections, but not a last one of checks", "## 1. A\n`a.ts`\n## 2. B\n`b.ts`\n## 3. Verification\n1. x"],
  ["numbered headings that name files", "## Tausta\n1. x\n## Työ\n### 1. A\n`a.ts`\n### 2. B\n`b.ts`"],
  ["subheadings that are counted with any word", "## Työ\n### Vaihe 1: A\n`a.ts`\n### Vaihe 2: B\n`b.ts`\n## Muu\nx"],
  ["sections that are lettered with any word", "## Tanda A: A\n## Tanda B: B\n## Otros\n1. x"],
  ["numbers that run on", `## Now\n### 1. A${LONG}\n## Later\n### 2. B\n## Today\n- [ ] x`],
  ["numbered work that goes on", "## 后端改造\n### 1. A\n## 前端工程\n### 1. B\n`b.vue`\n### 2. B\n`c.vue`", 3],
  ["the order of work, for unlike halves", "## 后端改动\n### 1. x\n## 前端改动\n- y\n## 落地顺序\n1. A\n2. B"],
  ["the boxes, not an order that nobody ticks", "## Server\n- [x] A\n- [ ] B\n## Build order\n1. x\n2. y"],
  ["the tasks, not the steps of a routine", "## Tasks\n1. A\n2. B\n## Routine\n### Step 1: x\n### Step 2: y"],
  ["steps, not the phases of one", "## Steps\n### Step 1: A\n#### Phase 1: x\n#### Phase 2: y\n### Step 2: B"],
  ["phases, not their timeline", "## Time\n### Phase 1: x\n### Phase 2: y\n## Phases\n### Phase 1: A\n### Phase 2: B"],
  ["phases, not a heading that speaks of one", "## Phase 1: A\n## Phase 2: B\n## Phase 1 results\nx"],
  ["phases, not lists that count from 1 again", "## Phase 1: A\n1. x\n2. y\n## Phase 2: B\n1. z"],
  ["numbered files, if there is nothing else", "## Goal\nx\n## Files to change\n1. `a.ts`: A\n2. `b.ts`: B"],
  ["the bullets, if there is nothing else", "- A\n- B"],
  [
    "bold lines, with no sections",
    "**Steps**\n1. A\n2. B\n\n**Verification**\n1. x\n\n**Further Considerations**\n1. y",
  ],
  ["phases under the files, if there is nothing else", "## Files\n### Phase 1: A\n- a.ts\n### Phase 2: B\n- b.ts"],
  ["the progress that is ticked", "## Concrete steps\n1. x\n2. y\n## Progress\n- [x] A\n- [ ] B"],
  ["steps, not the progress that repeats them", "## Steps\n1. A\n2. B\n## Progress\n- [x] Step 1"],
  ["weeks whose number comes first", "## 4주\n### 1주차: A\n- [ ] x\n### 2주차: B\n- [ ] y"],
  ["files, whatever they are called", "## Changes\n### context.ts: A\n### tests/a.py: B"],
  ["steps, not a log of progress", "## Steps\n1. A\n2. B\n## Progress\n- [x] x"],
  ["the work in Indonesian", "## Fitur\n1. x\n## Langkah Implementasi\n1. A\n2. B\n## Verifikasi\n1. y"],
  ["the work in Korean", "## 배경\n1. x\n## 상세 변경 사항\n1. A\n2. B\n## 검증 방법\n1. y"],
  ["a section with a Chinese numeral", "## 一、背景\n1. x\n## 二、具体实施步骤\n1. A\n2. B"],
])("of several lists in prose, the tasks are %s", (_, text, count = 2) => {
  const titles = readPlan(`# Plan\n${text}`).tasks.map(({ title }) => title.replace(/.*: /, ""));
  expect(titles).toEqual(["A", "B", "B"].slice(0, count));
});

test.each([
  [`# P\n## Pages\n### 1. Home${LONG}\n### 2. Tides\n## Launch\n- [ ] Tell support`, "lines 3 and 18"],
  ["# P\n## Server\n1. A\n2. B\n## Client\n1. C", "lines 3 and 6"],
  ["# P\n## Implementation details\n### Options\n### Storage", "line 3"],
  ["# P\n## Pages\n### 1. Home\n### 2. Tides\n## Look\nBlue.", "line 3"],
])("prose that may or may not list tasks says so: %j", (text, lines) => {
  expect(checkPlan(readPlan(text), [])).toMatchObject([
    { rule: "unclear-tasks", message: expect.stringContaining(lines) },
  ]);
});

test("a list for which 0.2 stored evidence stays the tasks", () => {
  // 0.2 passed over Cursor's todos, and gave the step under `Steps` this hash.
  const plan = readPlan(CURSOR, new Set(["51e14468dbe88920"]));
  expect(plan.tasks).toMatchObject([{ id: "T1", title: "Think about the store" }]);
  expect(readPlan(CURSOR, new Set(["0000000000000000"])).tasks).toHaveLength(3);
});

test("a heading that reports on one task of a table does not take the table's place", () => {
  const rows = ["T1 | Store | ✅ **hecha**", "T2 | Read | ✅ Done, after a second try", "T3 | Expire | Open"];
  const table = ["# | Task | State", "--- | --- | ---", ...rows].map((row) => `| ${row} |`).join("\n");
  const text = `# P\n\n## Work\n\n${table}\n\n### T2 was sent back once\n\nIt missed a case.\n`;
  expect(outline(text)).toEqual(["T1 done Store", "T2 done Read", "T3 Expire"]);
});
