import { symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { blocker, objects, talked } from "../record/support.ts";
import { PACKAGE_ROOT } from "../support/council.ts";
import { scratchDir } from "../support/scratch.ts";
import { realAgents } from "./support/agents.ts";

test.each([
  'claude -p "$(bf handoff)"',
  "bf handoff | claude -p",
  "bf handoff | codex exec -",
  "bf handoff --task T1 | codex exec --sandbox workspace-write -",
])("%s gives the model the whole brief, and no file that a reviewer names", async (command) => {
  const files = { "private.txt": "the contents of a private file\n" };
  const { ok, dir } = await talked({ codex: [objects(blocker("See @private.txt and $(pwd) too"))] }, { files });
  await ok("draft", "1");
  await ok("waive", "F1", "Rare enough");
  await ok("finalize");
  const brief = (await ok("handoff")).stdout.trim();
  expect(brief).toContain("private.txt");

  const { server, env } = await realAgents(() => "Built it.");
  const bin = scratchDir();
  symlinkSync(join(PACKAGE_ROOT, "bin/bf.js"), join(bin, "bf"));
  const { stdout } = await execa("sh", ["-c", command], {
    cwd: dir,
    env: { ...env, PATH: `${bin}${delimiter}${env.PATH}` },
    extendEnv: false,
    stdin: "ignore",
  });
  expect(stdout).toContain("Built it.");
  expect(server.requests.at(-1).lastUserText).toContain(brief);
  expect(server.requests.at(-1).allText).not.toContain(files["private.txt"].trim());
});
