import { expect, test } from "vitest";
import { checkPlan } from "../../src/plan/check.ts";
import { readPlan } from "../../src/plan/read.ts";

const planWith = (verify) => readPlan(`- [ ] T1. A\n  - Verify: ${verify}\n`);
const block = (language, ...lines) => ["", `\`\`\`${language}`, ...lines, "```"].join("\n    ");
const shown = ({ checks }) => checks.map(({ kind, text }) => (kind === "command" ? `$ ${text}` : text));

test.each([
  ["`npm test`", ["$ npm test"]],
  ["`npm test` passes.", ["$ npm test"]],
  ["`npm test` passes and the page loads", ["`npm test` passes and the page loads"]],
  ["`parse(a, b)` succeeds", ["`parse(a, b)` succeeds"]],
  ["`tests/test_rows.py`", ["`tests/test_rows.py`"]],
  ["`$ npm test`", ["$ npm test"]],
  ["`npm test -- a` (new file).", ["$ npm test -- a"]],
  ["`tsc` (no type errors)", ["$ tsc"]],
  ["`npm test`\n  - Expected: all 5 pass, 0 failed", ["$ npm test"]],
  ["`` echo `date` ``", ["$ echo `date`"]],
  [
    "`go test ./... && sort <in >out && grep -q '<div> ... #' a`",
    ["$ go test ./... && sort <in >out && grep -q '<div> ... #' a"],
  ],
  ["`a`\n  Commits: `b`", ["$ a"]],
  [block("bash", "a", "", "  b"), ["$ a\n\n  b"]],
  [block("bash", "# Build first", "a", "b # passes"), ["$ # Build first\na\nb # passes"]],
  [block("sh", "python - <<'END'", "...  # <no> shell", "END"), ["$ python - <<'END'\n...  # <no> shell\nEND"]],
  [block("console", "$ a \\", "  > b", "$ c"), ["$ a \\\n  > b\nc"]],
  ["\n    - `a`\n    - it loads\n    - `b`", ["$ a", "it loads", "$ b"]],
  ["\n    - `a`\n    - `b`\n      - Expected: 404", ["$ a", "`b`\n- Expected: 404"]],
  ["`f({})` returns `b`", ["`f({})` returns `b`"]],
  ["`a` (x) and `b` (y)", ["`a` (x) and `b` (y)"]],
  ["`f()`\n    throws", ["`f()`\nthrows"]],
  ["these are gone:\n    - `rm -r x`", ["these are gone:\n- `rm -r x`"]],
  ["\n    - these are gone:\n      - `rm -r x`", ["these are gone:\n- `rm -r x`"]],
  [block("js", "a()"), ["```js\na()\n```"]],
  ["none\n  - Done when: `a`", ["`a`"]],
])("Verify: %j", (verify, checks) => {
  expect(shown(planWith(verify).tasks[0])).toEqual(checks);
});

test.each([
  ["`grep -rn rows src/` (no matches)", "no matches"],
  ["`grep -rn rows src/` [sin resultados]", "sin resultados"],
  ["`bf check` (exits 1)", "exits 1"],
  ["`npm test` (passes, except for a.ts)", "except"],
  ["`npm test` (in apps/web)", "apps/web"],
  ["`wc -l a`\n    - prints 3", "prints 3"],
  ["`curl localhost`\n  - Expected: 404", "404"],
  ["`curl localhost` → Expected output: 404", "404"],
  ["`curl localhost`\n\n  **Expected:**\n  ```\n  404\n  ```", "404"],
  ["\n    - `curl localhost`\n    - Expected: 404", "404"],
  [`${block("sh", "a")}\n    It prints nothing.`, "prints nothing"],
  [block("sh", "a") + block("text", "3 rows"), "3 rows"],
  [block("console", "$ a", "3 rows"), "3 rows"],
  [block("bash", "# Count", "$ a", "3 rows"), "3 rows"],
  [block("bash", "a", "✓ 3 rows"), "3 rows"],
  [block("zsh", "% a"), "% a"],
  [block("bash", "grep rows a # none left"), "none left"],
  [block("bash", "a", "# 3 rows"), "3 rows"],
  [block("bash", "# Should find nothing", "grep rows a"), "nothing"],
  [block("bash", "a", "...", "b"), "..."],
  ["`npm test -- <file>`", "<file>"],
  ['`curl -f "localhost/orders/<id>"`', "<id>"],
  ["`psql postgres://app:[masked: password]@db.example.com`", "masked"],
])("%j is never run: the seat is given all its words, and bf check says so", (verify, words) => {
  const plan = planWith(verify);
  expect(plan.tasks[0].checks).toEqual([
    { kind: "prose", text: expect.stringContaining(words), notRun: expect.any(String) },
  ]);
  expect(checkPlan(plan, [])).toMatchObject([{ severity: "notice", rule: "not-run" }]);
});

test("a `Run:` is a command where it is expected to pass", () => {
  const [task] = readPlan(`### Task 1: Store

- [ ] **Step 1: See the test fail**

Run: \`pytest -k store\`
Expected: FAIL with "no module named store"

- [ ] **Step 2: See it pass**

Run: \`pytest -k store -v\`
Expected: PASS (3 tests)

Run:

\`\`\`bash
mypy src
\`\`\`

Expected: no errors

Run: \`tides --today\`
Expected: two rows

- [ ] **Step 3: Commit**

Run: \`git commit -am store\`
`).tasks;
  expect(shown(task)).toEqual(["$ pytest -k store -v", "$ mypy src", "`tides --today`\nExpected: two rows"]);
});

test.each([
  ["npm test | tail -5", "hidden-exit-code"],
  ["npm test 2>&1 | tee log", "hidden-exit-code"],
  ["npm test; echo $?", "hidden-exit-code"],
  ["npm test || true", "hidden-exit-code"],
  ["test -f a && echo yes || echo no", "hidden-exit-code"],
  ["cd /home/me/shop && make", "absolute-path"],
  ["node /home/me/shop/test.js", "absolute-path"],
  ["npm test | tail -1 | grep -q ok", undefined],
  ["set -o pipefail; npm test | tail", undefined],
  ['test "$(ls | wc -l)" = 3 && test $(ls | wc -l) = 3', undefined],
  ["grep -q 'a || true' b", undefined],
  ["make || { echo broken; exit 1; }", undefined],
  ["ls /home/me/shop-data", undefined],
])("bf check of `%s` warns of %s", (command, rule) => {
  const problems = checkPlan(planWith(`\`${command}\``), [], "/home/me/shop");
  expect(problems).toMatchObject(rule ? [{ severity: "warning", rule }] : []);
});
