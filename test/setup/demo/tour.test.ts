import { join } from "node:path";
import { expect, test } from "vitest";
import { bfIn } from "../../support/council.ts";
import { cleanEnv, gitIn, scratchDir, writeFiles } from "../../support/scratch.ts";

test("the demo runs the whole flow without the user's git settings, and says that it is scripted", async () => {
  const dir = scratchDir();
  const env = { ...cleanEnv(join(dir, "home")), TMPDIR: dir, GIT_CEILING_DIRECTORIES: dir, GIT_DIR: "/none" };
  writeFiles(env.HOME, { ".gitconfig": "[commit]\ngpgsign = true\n[gpg]\nprogram = false\n" });
  const { stdout, stderr, exit } = await bfIn(dir, env)("demo");
  expect([exit, stderr]).toEqual([0, expect.not.stringMatching(/warning|error/)]);
  expect(stdout).toMatch(/^This demo is scripted.*finalize: Should the export/s);
  const git = gitIn(/\n {2}cd (.*)\n/.exec(stdout)[1], { PATH: env.PATH });
  const name = "export-pipeline-streaming-or-batch";
  expect(git("show", `plan/${name}:.botference/sessions/${name}/checkpoint.md`)).toContain("@claude signed off");
  expect(stdout).toMatch(
    /T1 +verified.*T2 +failed.*still reads the whole day.*T3 +passing.*without the work too.*\$ bf amend.*T1 +verified.*T2 +stale/s,
  );
  expect(git("show", `plan/${name}:.botference/sessions/${name}/implementation-plan.md`)).toMatch(
    /\[x\] T1.*\[ \] T2.*creation time/s,
  );
});
