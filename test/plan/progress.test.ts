import { expect, test } from "vitest";
import { commandsOf, nextToBuild, progressOf } from "../../src/plan/progress.ts";
import { readPlan } from "../../src/plan/read.ts";
import { taskStamper } from "../../src/plan/stamps.ts";

const PLAN = `# Export

## Tasks

- [x] **T1. Stream rows.**
  Verify: \`npm test\`
- [x] **T2. Add the flag.**
  Verify: \`./flag.sh\`
  Depends: T1
- [ ] **T3. Document it.**
  Verify: the README names the flag.
  Depends: T2
- [ ] **T4. Tidy up.**
  Verify: nothing is left over.
`;

let clock = 0;
function stamp(id, text) {
  const { tasks } = readPlan(text);
  return taskStamper(tasks)(tasks.find((task) => task.id === id));
}
const placed = () => ({ id: `e${++clock}`, thread: `e${clock}`, seq: clock, at: new Date(clock * 1000).toISOString() });
const ran = (id, exit, text = PLAN) => ({
  kind: "evidence",
  ...placed(),
  ...stamp(id, text),
  commands: [{ exit, failedWithout: exit === 0 }],
});
const said = (id, verdict, text = PLAN) => ({
  kind: "inspection",
  ...placed(),
  tasks: [{ ...stamp(id, text), verdict }],
});
const states = (entries, text = PLAN) => progressOf({ entries, undone: [] }, readPlan(text)).map(({ state }) => state);

test("with no evidence, a tick is a claim", () => {
  expect(states([])).toEqual(["ticked", "ticked", "todo", "todo"]);
});

test("commands decide, whatever the tick or the seat says", () => {
  const entries = [ran("T1", 0), ran("T2", 1), said("T1", "missing"), said("T2", "done")];
  expect(states(entries)).toEqual(["verified", "failed", "waiting", "todo"]);
  expect(nextToBuild(progressOf({ entries, undone: [] }, readPlan(PLAN))).task.id).toBe("T2");
  expect(states([ran("T2", undefined)])[1]).toBe("failed");
});

test("a seat decides a task that has no result, and work that nobody began has not failed", () => {
  expect(states([said("T3", "done"), said("T4", "missing")]).slice(2)).toEqual(["reviewed", "todo"]);
  expect(states([said("T2", "missing"), said("T4", "partly")])).toEqual(["ticked", "failed", "waiting", "failed"]);
});

test("the later run counts, in whatever order two clones' entries were merged", () => {
  expect(states([ran("T1", 1), ran("T1", 0)].reverse())[0]).toBe("verified");
  const apart = [
    { ...ran("T4", 0), seq: 1, author: "A" },
    { ...ran("T1", 1), seq: 2, author: "A" },
    { ...ran("T1", 0), seq: 1, author: "B" },
  ];
  expect(states(apart)[0]).toBe("verified");
});

test("a pass from a clock that runs ahead does not outlast a failure that followed it", () => {
  expect(states([{ ...ran("T1", 0), at: "2999-01-01T00:00:00Z" }, ran("T1", 1)])[0]).toBe("failed");
});

test("a change makes stale the task and all that rests on it, and nothing else", () => {
  const entries = [ran("T1", 0), ran("T2", 0), said("T3", "done"), said("T4", "done")];
  expect(states(entries, PLAN.replace("Stream rows", "Batch rows"))).toEqual(["stale", "stale", "stale", "reviewed"]);
  expect(states(entries, PLAN.replace("the flag.**", "a flag.**"))).toEqual(["verified", "stale", "stale", "reviewed"]);
  const ticked = PLAN.replaceAll("[ ]", "[x]").replaceAll("\n", "\r\n");
  expect(states(entries, ticked)).toEqual(["verified", "verified", "reviewed", "reviewed"]);
});

test("rewording a task does not let a seat pass the command that failed", () => {
  const reworded = PLAN.replace("Stream rows", "Batch rows");
  expect(states([ran("T1", 1), said("T1", "done", reworded)], reworded)[0]).toBe("stale");
});

test("evidence follows a task that is renumbered", () => {
  const listed = (...titles) =>
    `## Tasks\n\n${titles.map((title, n) => `${n + 1}. [ ] ${title}\n   Verify: \`make ${title}\`\n`).join("")}`;
  const before = listed("parse", "print");
  const entries = [ran(readPlan(before).tasks[0].id, 0, before)];
  expect(states(entries, listed("lex", "parse", "print"))).toEqual(["todo", "verified", "todo"]);
  const [parse, print] = readPlan(before).tasks.map(({ id }) => id);
  expect(states([ran(print, 0, before), ran(parse, 1, before)], listed("print"))).toEqual(["verified"]);
});

test.each([
  ["Do not verify: `make clean`", []],
  ["Verify: read the log, and only then verify: `make clean`", []],
  ["Give users a way to verify: `make clean`", []],
  ["<!--\n  Verify: `make clean`\n\n  -->", []],
  ["To verify: `make test`", ["make test"]],
  ["Keep the flag. How to verify: `make test`", ["make test"]],
  ["Keep the flag; verify: `make test`", ["make test"]],
])("the commands in %j are %j", (line, commands) => {
  expect(commandsOf(readPlan(`## Tasks\n\n- [ ] T1. Tidy up.\n  ${line}\n`).tasks[0])).toEqual(commands);
});

test("what 0.2 verified with some work stays done until it is proven", () => {
  const plan = readPlan("## Tasks\n\n- [ ] T1. Add a.\n  - Verify: `true`\n");
  const stored = { kind: "evidence", ...taskStamper(plan.tasks)(plan.tasks[0]), commands: [{ exit: 0 }] };
  const stateAfter = (...runs) => {
    const entries = runs.map((run, seq) => ({
      ...stored,
      ...run,
      id: `e${seq}`,
      seq,
      at: new Date(seq).toISOString(),
    }));
    return progressOf({ entries, undone: [] }, plan, () => new Map([["a", "1"]]))[0].state;
  };
  const old = { files: ["a"] };
  const refactored = { ...old, contents: [{ file: "a", after: "1", role: "work" }], unproven: "passes-without" };
  expect([stateAfter({ files: [] }), stateAfter(refactored)]).toEqual(["todo", "todo"]);
  expect([stateAfter(old), stateAfter(old, refactored)]).toEqual(["passing", "passing"]);
  expect(stateAfter(old, { contents: [], unproven: "no-work" })).toBe("todo");
});

test("a closing check does not reopen a plan that 0.2 finished", () => {
  const text = "## Steps\n\n1. Add a.\n2. Add b.\n\n## Verification\n\n- `npm test`\n";
  const found = (id, fields) => {
    const entry = said(id, "done", text);
    return { ...entry, tasks: [{ ...entry.tasks[0], ...fields }] };
  };
  expect(states([found("T1"), found("T2")], text)).toEqual(["reviewed", "reviewed", "ticked"]);
  expect(states([found("T1")], text)[2]).toBe("waiting");
  expect(states([found("T1"), found("T2", { contents: [] })], text)[2]).toBe("todo");
  expect(states([found("T1"), found("T2"), ran("T3", 1, text)], text)[2]).toBe("failed");
});
