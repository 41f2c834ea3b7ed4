// Work on a plan must grow in proportion to its size. The work is counted and not timed, so a busy machine cannot fail it.
import { expect, test } from "vitest";
import { shortDiff } from "../../src/plan/changes.ts";
import { checkPlan } from "../../src/plan/check.ts";
import { nextToBuild, progressOf } from "../../src/plan/progress.ts";
import { readPlan, tasksIn } from "../../src/plan/read.ts";
import { comparePlans } from "../../src/plan/reply/compare.ts";
import { taskChanges } from "../../src/plan/same-task.ts";
import { carryKeptTicks, withTicksAfterAmendment, withTicksAfterRevision } from "../../src/plan/ticks.ts";

/** Counts each use of a set or a map, and each call of an array search's or filter's callback, while `work` runs. */
function stepsTaken(work) {
  let steps = 0;
  const restorers = [];
  const replace = (prototype, name, wrap) => {
    const original = prototype[name];
    prototype[name] = wrap(original);
    restorers.push(() => Object.assign(prototype, { [name]: original }));
  };
  const counted = (original) =>
    function (...args) {
      steps++;
      return original.apply(this, args);
    };
  const withCountedCallback = (original) =>
    function (callback) {
      return original.call(this, counted(callback));
    };
  for (const name of ["add", "has"]) replace(Set.prototype, name, counted);
  for (const name of ["get", "set"]) replace(Map.prototype, name, counted);
  for (const name of ["filter", "find", "findLast", "some", "every"])
    replace(Array.prototype, name, withCountedCallback);
  try {
    work();
  } finally {
    for (const restore of restorers) restore();
  }
  return steps;
}

const each = (count, line) => Array.from({ length: count }, (_, at) => line(at + 1)).join("\n");
const listed = (count) => each(count, (n) => `- [x] T${n}. Job ${n}`);

test.each([
  ["depend on the last", (count) => each(count, (n) => `- [x] T${n}. Job ${n} (Depends: T${n - 1})`)],
  ["block the next", (count) => each(count, (n) => `- [x] T${n}. Job ${n} (Blocks: T${n + 1})`)],
  [
    "are chained in a section",
    (count) => `${listed(count)}\n## Dependencies\n${each(count, (n) => `T${n} → T${n + 1}`)}`,
  ],
  [
    "are chained from the end",
    (count) => `${listed(count)}\n## Dependencies\n${each(count, (n) => `T${count - n + 1} needs T${count - n}`)}`,
  ],
  ["each have a section", (count) => each(count, (n) => `## Phase ${n}\n- [x] T${n}. Job ${n}`)],
  ["are parts of one", (count) => `- [x] 1. All\n${each(count, (n) => `- [x] 1.${n} Job ${n}`)}`],
])("four times as many tasks that %s take about four times the work", (_, tasks) => {
  const stepsFor = (count) => {
    const before = `# P\n\n${tasks(count)}\n`;
    const after = before.replace("Job 1", "The first job");
    return stepsTaken(() => {
      const plan = readPlan(before);
      expect(plan.tasks.length).toBeGreaterThanOrEqual(count);
      checkPlan(plan, []);
      nextToBuild(progressOf({ entries: [], undone: [] }, plan));
      comparePlans(before, withTicksAfterRevision(before, after));
      taskChanges(plan.tasks, tasksIn(withTicksAfterAmendment(before, after)));
      shortDiff(before, carryKeptTicks(before, after));
    });
  };
  expect(stepsFor(400) / stepsFor(100)).toBeLessThan(4.5);
});
