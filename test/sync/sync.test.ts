import { expect, test } from "vitest";
import { team } from "./support.ts";

test("two clones each add a turn and edit the plan, and a sync keeps all of it", async () => {
  const { a, b } = await team({ drafted: true });
  await a.tell("From a");
  await b.tell("From b");
  a.edit("Real time.", "Real time, for now.");
  b.edit("constant memory", "200 MB");
  for (const clone of [a, b, a]) await clone.sync();
  expect((await a.said()).toSorted()).toEqual(["First", "From a", "From b"]);
  expect([a.tip(), a.plan()]).toEqual([b.tip(), expect.stringMatching(/200 MB.*for now/s)]);
});
