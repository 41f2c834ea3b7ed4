import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { council } from "../../support/council.ts";

test("status and show give the same tasks, and follow a tick in the working copy", async () => {
  const { ok, json, dir } = council();
  await ok("ask", "How should exports work?");
  await ok("draft");
  const { tasks, plan } = await json("status");
  expect(tasks.next.id).toBe("T1");
  expect((await json("show")).tasks).toEqual(tasks);
  const path = join(dir, plan.workingCopy.replace(dir, ""));
  writeFileSync(path, readFileSync(path, "utf8").replace("[ ]", "[x]"));
  expect((await json("status")).tasks.next.id).toBe("T2");
});
