import { expect, test } from "vitest";
import { checkPlan } from "../../src/plan/check.ts";
import { commandsOf } from "../../src/plan/progress.ts";
import { isFinished, readPlan } from "../../src/plan/read.ts";
import { comparePlans } from "../../src/plan/reply/compare.ts";
import { taskStamper } from "../../src/plan/stamps.ts";
import { nextId } from "./sample.ts";

const STEPS = "# Tides\n\n## Steps\n\n1. Store\n2. Read (Depends: T1)\n";
const PLAN = `${STEPS}
## Verification

1. **Tests**: \`npm test\` passes
2. \`npm run dev\`
3. Open the page

### Types

\`\`\`sh
cd web
npx tsc --noEmit
\`\`\`
`;

test("a plan's section of checks is a last task, which runs only what tests, builds or lints", () => {
  const plan = readPlan(PLAN);
  const closing = plan.tasks.at(-1);
  expect(closing).toMatchObject({ id: "T3", title: "Verification", closing: true, depends: ["T1", "T2"] });
  expect(commandsOf(closing)).toEqual(["npm test", "cd web\nnpx tsc --noEmit"]);
  expect(checkPlan(plan, []).filter(({ line }) => line === closing.line)).toMatchObject([{ rule: "not-run" }]);
});

test("the other tasks keep the stamps that their evidence has, and the closing check's evidence keeps them tasks", () => {
  const stamps = ({ tasks }) => tasks.slice(0, 2).map(taskStamper(tasks));
  const { tasks } = readPlan(PLAN);
  expect(stamps({ tasks })).toEqual(stamps(readPlan(STEPS)));
  expect(readPlan(PLAN, new Set([tasks[2].hash])).tasks).toEqual(tasks);
});

test("it is ticked with the last of the others, unless it has an open box", () => {
  const ticked = PLAN.replace("1. Store", "1. [x] Store").replace("2. Read", "2. [x] Read");
  expect([nextId(ticked), isFinished(readPlan(ticked))]).toEqual([undefined, true]);
  const boxed = ticked.replace("3. Open", "3. [ ] Open");
  expect([nextId(boxed), readPlan(boxed).openBoxes]).toEqual(["T3", []]);
  expect(nextId(boxed.replace("## Steps", "Status: Done\n\n## Steps"))).toBeUndefined();
});

test.each([
  ["it has no command", `${STEPS}\n## Test Plan\n\n- Open the page\n- \`npm start\`\n`],
  ["a task has a command", PLAN.replace("1. Store", "1. Store\n   Verify: `node store.js`")],
])("it is no task if %s", (_, text) => {
  expect(readPlan(text).tasks.map(({ id }) => id)).toEqual(["T1", "T2"]);
});

test("a revision that gives a task a command has removed nothing", () => {
  expect(comparePlans(PLAN, PLAN.replace("1. Store", "1. Store\n   Verify: `node store.js`")).removed).toEqual([]);
});
