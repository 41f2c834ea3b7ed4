import { expect, test } from "vitest";
import { readPlan } from "../../src/plan/read.ts";
import { nextId as next, PLAN } from "./sample.ts";

const tasksIn = (text) => readPlan(`# P\n\n## Tasks\n\n${text}\n\n## Risks\n\n- T1: may be slow\n`).tasks;

test("a plan is read into its parts", () => {
  expect(readPlan(PLAN)).toMatchObject({
    title: "Stream the export",
    goal: "Keep memory **flat** in `src/export.ts:12`.",
    risks: "- Schema drift.",
    tasks: [
      { id: "T1", title: "Add the reader", done: false, line: 17, verify: "`npm test`", depends: [] },
      { id: "T2", line: 19, source: "- [ ] T2. Add the writer\n  - Verify: a large export ends\n  - Depends: T1" },
    ],
    citations: [{ path: "src/export.ts", line: 12, at: 5 }],
    files: ["src/export.ts"],
  });
});

test("line endings, a byte order mark and heading case change nothing", () => {
  const saved = `\uFEFF${PLAN.replace(/^## .*/gm, (heading) => heading.toUpperCase()).replaceAll("\n", "\r\n")}`;
  expect(readPlan(saved)).toEqual(readPlan(PLAN));
});

test("no-break spaces read as spaces", () => {
  const { title, tasks } = readPlan(PLAN.replaceAll(" ", "\u00a0"));
  expect([title, tasks.map(({ depends }) => depends)]).toEqual(["Stream the export", [[], ["T1"]]]);
});

test.each([
  "* [ ] T1: Read\n    + verify: a\n* [ ] T2: Write\n    + verify: b\n    + depends on: t1",
  "1. [ ] **T1.** Read\n   - **Verify:** a\n   - **Depends:** none\n2. [ ] **T2. Write**\n   - **Verify**: b\n   - *Depends*: `T1`",
  "- [ ] T1 — Read. Verify: a\n- [ ] T2 — Write (Depends: T1) Verify: b",
  "- [ ] T1. Read\nVerify: a\n- [ ] T2. Write\nVerify: b\nDepends: T1 (not T3)",
  "- [ ] T1. Read\n- Verify: a\n- [ ] T2. Write\n- Verify: b\n- Depends: T1",
  "- [ ] T1. Read\n  - [ ] Verify: a\n- [ ] T2. Write\n  - [ ] Verify: b\n  - Depends:\n    - T1",
  "### T1. Read\n\nVerify: a\n\n### Task 2: Write\n\n- [ ] a step\n- Verify: b\n- Depends: Task 1",
  "### Phase 1\n\n- [ ] T01. Read\n  - Verify: a\n\n### Phase 2\n\n- [] T02. Write\n  - Verify: b\n  - Depends: T01",
  "**T1. Read**\n- Verify: a\n\n**T2. Write**\n- Verify: b\n- Depends: T1",
  "1. Read\n   - Verify: a\n2. Write\n   - Verify: b\n   - Depends: 1",
  "- [ ] Read\n\t- Verify: a\n- [ ] Write\n\t- Verify: b\n\t- Depends: T1",
  "| Id | Task | Verify | Depends |\n|-|-|-|-|\n| T1 | Read | a | - |\n| T2 | Write | b | T1 |",
])("tasks written as %j", (text) => {
  expect(tasksIn(text)).toMatchObject([
    { id: "T1", title: expect.stringMatching(/^Read\.?$/), verify: "a", depends: [], done: false },
    { id: "T2", title: "Write", verify: "b", depends: ["T1"], done: false },
  ]);
});

test.each(["T1-T3", "T1–3", "T1..T3", "T1 through T3", "T1, T2 and T3"])("Depends: %s", (range) => {
  const tasks = tasksIn(`- [ ] T1. A\n- [ ] T2. B\n- [ ] T3. C\n- [ ] T4. D\n  - Depends: ${range}`);
  expect(tasks[3].depends).toEqual(["T1", "T2", "T3"]);
});

test("a check may be a code block", () => {
  expect(tasksIn("- [ ] T1. A\n  - Verify:\n    ```sh\n    npm test\n    ```")[0].verify).toContain("npm test");
});

test("code, comments and quotations hold no tasks", () => {
  expect(tasksIn("```\n- [ ] T1. A\n```\n\n<!--\n- [ ] T2. B\n-->\n\n> - [ ] T3. C")).toEqual([]);
});

test("the next task is the first that is open and free to start", () => {
  expect(next("- [X] T1. A\n- [ ] T2. B\n  - Depends: T3\n- [ ] T3. C\n  - Depends: T1")).toBe("T3");
  expect(next("- [x] T1. A")).toBeUndefined();
});

test.each([
  ["(see src/a.ts:3-9).", { path: "src/a.ts", line: 3, endLine: 9 }],
  ["**./src/a.ts:3:14**", { path: "src/a.ts", line: 3 }],
  ["[the reader](src/a.ts#L3-L9)", { path: "src/a.ts", line: 3, endLine: 9 }],
  ["`export.ts:12`'s loop", { path: "export.ts", line: 12 }],
  ["Makefile:4, then", { path: "Makefile", line: 4 }],
  ["`app/(shop)/[id]/page.tsx:7`", { path: "app/(shop)/[id]/page.tsx", line: 7 }],
  ["`docs/café menu.md:2`", { path: "docs/café menu.md", line: 2 }],
  ["`pkg/__init__.py:1`", { path: "pkg/__init__.py", line: 1 }],
  ["bin/run:2", { path: "bin/run", line: 2 }],
])("a citation: %s", (text, citation) => {
  expect(readPlan(text).citations).toEqual([{ ...citation, at: 1 }]);
});

test("a long plan keeps its line numbers", () => {
  const tasks = tasksIn(Array.from({ length: 300 }, (_, at) => `- [ ] T${at + 1}. A\n  - Verify: ${at}`).join("\n"));
  expect(tasks.map(({ line, verify }) => [line, verify])).toEqual(
    Array.from({ length: 300 }, (_, at) => [5 + 2 * at, String(at)]),
  );
});

test("deep nesting is read, and a plan past the limits is refused", () => {
  expect(readPlan(`${"> - ".repeat(50_000)}x\n\n${PLAN}`).tasks).toHaveLength(2);
  expect(() => readPlan("x".repeat(500_001))).toThrow("larger than the limit of 500 KB");
  expect(() => readPlan("- a\n".repeat(100_000))).toThrow("lines");
  expect(() => readPlan("> a\n".repeat(5000))).toThrow("too long");
});

test("ranges that add up to too many dependencies are refused", () => {
  const allOnAll = (count) => Array.from({ length: count }, (_, at) => `- [ ] T${at + 1}. A (Depends: T1-T${at})`);
  expect(readPlan(allOnAll(400).join("\n")).tasks[399].depends).toHaveLength(399);
  expect(() => readPlan(allOnAll(500).join("\n"))).toThrow("more than 100000 dependencies");
});

test("front matter holds no tasks, and a rule on the first line is no front matter", () => {
  const titles = (text) => readPlan(text).tasks.map(({ title }) => title);
  expect(titles("--- \r\ntodo:\r\n- [ ] T1. A\r\n---\r\n- [ ] T2. B")).toEqual(["B"]);
  expect(titles("---\n- [ ] T1. A\n---\n- [ ] T2. B")).toEqual(["A", "B"]);
});
