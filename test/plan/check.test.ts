import { expect, test } from "vitest";
import { checkPlan } from "../../src/plan/check.ts";
import { readPlan } from "../../src/plan/read.ts";
import { PLAN } from "./sample.ts";

/** Checks against a repository that has one file, of 20 lines. */
function check(text) {
  const plan = readPlan(text);
  const cites = plan.files.map((path) => (path === "src/export.ts" ? { path, hash: "0", lines: 20 } : { path }));
  return checkPlan(plan, cites).map(({ line, severity, rule, message }) => `${line} ${severity} ${rule}: ${message}`);
}

test("a plan with no tasks is an error", () => {
  expect(check("# P\n\n## Tasks\n\n- Think about it\n")).toEqual([expect.stringMatching(/^1 error no-tasks/)]);
});

test("each problem is named at its line", () => {
  const text = `# <Title>
## Tasks
- [ ] T1. Add retries to src/gone.ts:4 and src/export.ts:21. Verify: a. Depends: T2
- [ ] T2. B, as in src/export.ts:20. Verify: TBD. Depends: T1, T9
- [ ] T2. Handle <the first case> well
- [ ] T3. C. Verify: c. Depends: T3
`;
  expect(check(text)).toEqual([
    "1 warning placeholder: A placeholder is left: <Title>",
    "3 error circular-dependency: T1 depends on itself: T1 → T2 → T1.",
    "3 error missing-file: src/gone.ts:4 is cited, but there is no such file.",
    "3 error missing-line: src/export.ts:21 is cited, but the file has 20 lines.",
    "4 error unknown-dependency: T2 depends on T9, which is not a task in this plan.",
    "4 warning placeholder: A placeholder is left: TBD",
    "5 error repeated-id: T2 is already the task on line 4.",
    "5 warning no-verify: T2 has no way to verify it. Add a `Verify:` line.",
    "5 warning placeholder: A placeholder is left: <the first case>",
    "6 error circular-dependency: T3 depends on itself: T3 → T3.",
  ]);
});

test.each([
  "https://example.com/src/a.ts:12, http://localhost:3000/a.js:1 and [a.ts:3](https://example.com/a.ts#L3)",
  "localhost:5432, db.internal:5432, example.com:443, api.example.sh:443, 10.0.0.1:80, git@host.example:22",
  "At 10:30, 2026-01-02T10:30:00Z, a ratio of 16:9, read/write:80, v1.2.3:4, and/or 3:1",
  "node:20, library/node:20, ghcr.io/org/app.js:12, Node.js:20, postgres:16.2, bitnami/redis:7",
  "```\nsrc/gone.ts:1 TODO <fill this in>\n```\n\n    src/gone.ts:2",
  "Map<string, number>, Promise<void>, <T extends Row>, <K, V>, `<your name>`, a < b and c > d, plan/<session>",
  "<details>\n<summary>More</summary>\n<https://example.com> <br /> <a href='x'>\n</details>",
  "<picture>\n<br/>\n</picture>",
  "Report each as a line (e.g. `lib/sample.py:10: too long`), such as `lib/b.py:3:1: unused`, e.g. lib/c.py:4",
  "Remove the TODO in `TODO.md`, and all TODO comments.",
  "Create `src/new.ts`, then export it from src/new.ts:1 (new.ts:1).",
  "`src/new.ts:1` (new) holds it.",
  "Add a new module at src/new.ts; its src/new.ts:1 is the header.",
  "/etc/hosts.conf:3, ../other/a.ts:3, ~/a.ts:3, src/**/*.ts:1, config.timeout:30",
])("no false alarm: %j", (text) => {
  expect(check(`${PLAN}\n${text}\n`)).toEqual([]);
});

test("a long chain of dependencies is no circle", () => {
  const chain = Array.from({ length: 1500 }, (_, at) => `### T${at + 1}. A\nVerify: a. Depends: T${at + 2}`);
  expect(check(chain.join("\n"))).toEqual([expect.stringContaining("T1500 depends on T1501")]);
});

test.each([
  ["a sentence", "## Dependencies\n- T1 blocks T2\n- T2 blocks T1", 6],
  ["a table", "## Dependencies\n| Task | Depends on |\n|-|-|\n| T2 | T1 |\n| T1 | T2 |", 8],
  ["a task", "- [ ] T3. C (Depends: T2) (Blocks: T2)", 4, "T2 cannot wait for T3"],
])(
  "an order in %s that would close a circle is ignored, with a warning",
  (_, text, line, words = "T1 cannot wait for T2") => {
    const problems = checkPlan(readPlan(`## Tasks\n- [ ] T1. A\n- [ ] T2. B\n${text}`), []);
    expect(problems.filter(({ rule }) => rule !== "no-verify")).toMatchObject([
      { severity: "warning", rule: "ignored-dependency", line, message: expect.stringContaining(words) },
    ]);
  },
);
