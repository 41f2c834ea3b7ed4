import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import { council } from "../../support/council.ts";

test("status gives the same tasks from the cached plan, and follows a tick in the working copy", async () => {
  const { ok, json, dir } = council();
  await ok("ask", "How should exports work?");
  await ok("draft");
  const { tasks, plan } = await json("status");
  expect(tasks.next.id).toBe("T1");
  expect([(await json("status")).tasks, (await json("show")).tasks]).toEqual([tasks, tasks]);
  const path = resolve(dir, plan.workingCopy);
  writeFileSync(path, readFileSync(path, "utf8").replace("[ ]", "[x]"));
  expect((await json("status")).tasks.next.id).toBe("T2");
});
