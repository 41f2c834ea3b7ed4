import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { READER_VERSION } from "../../src/session/kept-tasks.ts";
import { council } from "../support/council.ts";

test("status gives the same tasks from its cache, and follows a tick in the working copy", async () => {
  const { ok, json, dir } = council();
  await ok("ask", "How should exports work?");
  await ok("draft");
  const { tasks, plan } = await json("status");
  expect(tasks.next.id).toBe("T1");
  expect([(await json("status")).tasks, (await json("show")).tasks]).toEqual([tasks, tasks]);
  const path = join(dir, plan.workingCopy.replace(dir, ""));
  writeFileSync(path, readFileSync(path, "utf8").replace("[ ]", "[x]"));
  expect((await json("status")).tasks.next.id).toBe("T2");
});

test("the cache of tasks has a version that follows the code that fills it", () => {
  const [{ text }] = buildSync({
    entryPoints: [join(import.meta.dirname, "../../src/plan/read.ts")],
    bundle: true,
    minifyWhitespace: true,
    packages: "external",
    platform: "node",
    write: false,
  }).outputFiles;
  const version = createHash("sha256").update(text).digest("hex").slice(0, 8);
  expect(READER_VERSION, `Set READER_VERSION in src/session/kept-tasks.ts to "${version}"`).toBe(version);
});
