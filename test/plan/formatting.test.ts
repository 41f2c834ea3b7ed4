import { format } from "prettier";
import { expect, test } from "vitest";
import { progressOf } from "../../src/plan/progress.ts";
import { readPlan } from "../../src/plan/read.ts";
import { tickless } from "../../src/transcript/plan-hash.ts";

const PLAN = `Tide cache
==========
Ask the harbour *once* a day, not 2 * 12 times, and keep __each__ answer until the tables that it came from expire.
## Tasks
* [X] T1. Add a store in pkg/__init__.py, and give it one row for each harbour and each day of the year
    * Verify: \`pytest  -k 'a_b*'\`
    \`\`\`js
    const load = day => { return {day,rows:['a']} }
    \`\`\`
* [x] T2. Read through it
Depends: T1
    + Verify:
        ~~~sh
        make  read
        ~~~
***
## Risks
The harbour says:
> Ten calls a minute

1) Cost
1) Drift

Harbour | Calls
|-|-:|
| Leith | 10 |
`;

test.each([{}, { proseWrap: "always", printWidth: 50, tabWidth: 4, semi: false }, { proseWrap: "never" }])(
  "prettier with %j changes neither the plan nor a task",
  async (options) => {
    const formatted = await format(PLAN, { parser: "markdown", ...options });
    expect(formatted).not.toBe(PLAN);
    expect(tickless(formatted)).toBe(tickless(PLAN));
    const commands = (checks) => checks.map(({ kind, text }) => (kind === "command" ? text : kind));
    const summary = (text) =>
      readPlan(text).tasks.map(({ id, hash, done, depends, checks }) => [id, hash, done, depends, commands(checks)]);
    expect(summary(formatted)).toEqual(summary(PLAN));
  },
);

test.each([
  ["'a_b*'", "'a*b*'"],
  ["make  read", "make read"],
  ["make  read", "make  read;"],
  ["rows:['a']", "rows:['b']"],
  ["2 * 12", "2 12"],
  ["1) Drift", "   1) Drift"],
  ["## Risks", "### Risks"],
  ["~~~sh", "~~~text"],
])("%j to %j is a change", (from, to) => {
  expect(tickless(PLAN.replace(from, to))).not.toBe(tickless(PLAN));
});

test("evidence that 0.2 stored holds after formatting, and not after rewording", async () => {
  // The stamps are those that the released 0.2 gives to `PLAN`.
  const stamps = [
    { task: "T1", hash: "155d84dfc23e4233" },
    { task: "T2", hash: "bd9afbbe9a9aacdd", after: "d812b0fdb4e24051" },
  ];
  const draft = { kind: "draft", body: PLAN };
  const entries = [
    draft,
    ...stamps.map((stamp, seq) => ({ kind: "evidence", seq, ...stamp, commands: [{ exit: 0 }] })),
  ];
  const stale = (text) => progressOf({ entries, undone: [] }, readPlan(text)).map(({ run }) => run.stale);
  const formatted = await format(PLAN, { parser: "markdown" });
  expect([PLAN, formatted].map(stale)).toEqual([
    [false, false],
    [false, false],
  ]);
  expect(stale(formatted.replace("Read through", "Write to"))).toEqual([false, true]);
  expect(stale(formatted.replace("Add a store", "Add a queue"))).toEqual([true, true]);
});
