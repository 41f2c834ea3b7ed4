import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { saysNoTestRan } from "../../src/verify/no-test.ts";
import { isTestPath } from "../../src/verify/task-files.ts";
import { building, feature, proofsOf } from "./support.ts";

test("a check proves only the work that it fails without, and only while that work is here", async () => {
  const { verify, write, ok, states, dir, git, branch } = await building([
    ["Add a.", "sh run.sh"],
    ["Add b.", "sh run.sh"],
  ]);
  expect(proofsOf(await verify())).toEqual(["T1 todo no-work"]);

  write(feature("a"));
  const { stdout } = await ok("verify", "T1", "--yes", "--no-review");
  expect(stdout).toMatch(
    /T1 +verified.*\n.*passed.*\n +Proven: it fails without the work.\n.*was expected.*\n +│ a is missing/,
  );
  expect(git("log", "-p", branch)).not.toMatch(/a is missing|src\/a.txt/);
  const again = await verify();
  expect([proofsOf(again), again.exit]).toEqual([["T1 verified proven", "T2 todo no-work"], 0]);
  expect(again.stderr).not.toContain("without the work");

  rmSync(join(dir, "src/a.txt"));
  expect(await states()).toEqual(["todo", "todo"]);
});

test.each([
  ["ok  \texample.com/a\t0.002s [no tests to run]\n?   \texample.com/b\t[no test files]", true],
  ["ok  \texample.com/a\t0.002s [no tests to run]\nok  \texample.com/b\t(cached)", false],
  ["test result: ok. 0 passed; 0 failed; 4 filtered out", true],
  ["test result: ok. 10 passed; 0 failed\ntest result: ok. 0 passed; 0 failed", false],
  ["\n  0 passing (1ms)\r\n", true],
  ["  10 passing (1ms)", false],
  ["Test Suites: 3 skipped, 0 of 3 total\nTests:       9 skipped, 9 total", true],
  ["Tests:       8 skipped, 1 passed, 9 total", false],
  ["      Tests  3 skipped (3)", true],
  ["No tests found, exiting with code 0", true],
  ["# tests 2\n# pass 0\n# skipped 2", true],
  ["ℹ pass 20", false],
  ["===== 2 skipped, 5 deselected in 0.03s =====", true],
  ["1 passed, 2 skipped in 0.03s", false],
  ["Ran 0 tests in 0.000s\n\nOK", true],
  ["0 examples, 0 failures", true],
  ["✓ prints a hint if there are no tests to run", false],
  ["", false],
])("%j says that no test ran: %s", (output, expected) => {
  expect(saysNoTestRan(output)).toBe(expected);
});

test("a test is known by a whole word of its path", () => {
  const tests = ["a_test.go", "src/a.spec.ts", "__tests__/a.js", "conftest.py", "a/testdata/b", "AppTests/A.swift"];
  expect([...tests, "src/latest.ts", "inspect.py", "Contest.java", "src/testing.py"].filter(isTestPath)).toEqual(tests);
});
