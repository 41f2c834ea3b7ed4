import { expect, test } from "vitest";
import { bfIn, planText } from "../support/council.ts";
import { cleanEnv, scratchDir, writeFiles } from "../support/scratch.ts";
import { SOURCE } from "../support/talked.ts";

test("a plain file is checked against today's files, outside a repository too", async () => {
  const dir = scratchDir();
  writeFiles(dir, { ...SOURCE, "plan.md": planText("See src/export.ts:3, export.ts:4 and src/gone.ts:1. TBD") });
  const bf = bfIn(dir, cleanEnv(scratchDir()), new Map());
  expect(await bf("check", "plan.md")).toMatchInlineSnapshot(`
    {
      "exit": 1,
      "stderr": "",
      "stdout": "plan.md:9: error: export.ts:4 is cited, but the file has 3 lines. [missing-line]
    plan.md:9: error: src/gone.ts:1 is cited, but there is no such file. [missing-file]
    plan.md:9: warning: A placeholder is left: TBD [placeholder]
    Checked plan.md (2 tasks, 3 citations): 2 errors, 1 warning.
    ",
    }
  `);
  expect(await bf("check", "nothing.md")).toMatchObject({ exit: 1, stderr: expect.stringContaining("no plan file") });
  expect((await bf("check", "plan.md", "--format", "xml")).exit).toBe(2);
});
