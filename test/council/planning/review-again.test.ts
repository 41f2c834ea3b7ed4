import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { council, planText } from "../../support/council.ts";
import { writeFiles } from "../../support/scratch.ts";

test("a review that broke off once its session was made goes on in that session", async () => {
  const { bf, ok, turns, git, dir } = council();
  // A file in the place of the working copies' folder.
  writeFiles(dir, { "PLAN.md": planText(), ".botference/local": "" });
  expect((await bf("review", "PLAN.md", "@codex")).exit).toBe(1);
  expect(git("branch", "--list", "plan/*")).toBe("  plan/chunked-export");

  rmSync(join(dir, ".botference/local"));
  await ok("review", "PLAN.md", "@codex");
  expect(git("branch", "--list", "plan/*")).toBe("  plan/chunked-export");
  expect(await turns()).toEqual(["user:edit", "user:start-review", "codex:review"]);
});
