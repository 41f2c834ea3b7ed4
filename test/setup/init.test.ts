import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { council } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";

test("init copies the config, overwrites nothing, and a wrong key is named with its line", async () => {
  const { bf, ok, dir } = council();
  expect((await ok("init")).stdout).toBe("Created .botference/config.yml\n");
  writeFiles(dir, { ".botference/config.yml": "# mine\nbudget:\n  turn: 3\n" });
  await ok("init", "--prompts");
  expect(readFileSync(join(dir, ".botference/config.yml"), "utf8")).toContain("# mine");
  expect(readdirSync(join(dir, ".botference"))).toEqual(["config.yml", "plan-outline.md", "prompts"]);
  expect(await bf("ask", "Why?")).toMatchObject({ exit: 1, stderr: expect.stringMatching(/config\.yml:3.*turns/s) });
});
