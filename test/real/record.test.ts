import { symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { PACKAGE_ROOT, planText, say } from "../support/council.ts";
import { scratchDir, scratchRepo } from "../support/scratch.ts";
import { blocker, objects, talked } from "../support/talked.ts";
import { realAgents } from "./support/agents.ts";

const PRIVATE = "the contents of a private file";

test("Claude Code attaches a file that its prompt names with an @", async () => {
  const { server, env } = await realAgents(() => "Read it.");
  const { dir } = scratchRepo({ files: { ".private": PRIVATE } });
  await execa("claude", ["-p", "Read @.private first."], { cwd: dir, env, extendEnv: false, stdin: "ignore" });
  expect(server.requests.at(-1).allText).toContain(PRIVATE);
});

test.each([
  'claude -p "$(bf handoff)"',
  "bf handoff | claude -p",
  "bf handoff | codex exec -",
  "bf handoff --task T1 | codex exec --sandbox workspace-write -",
])("%s gives the model the whole brief, and no file that a seat names", async (command) => {
  const files = { "private.txt": PRIVATE, ".private": PRIVATE };
  const plan = say(planText("Read @.private first."));
  const { ok, dir } = await talked(
    { claude: [plan, plan], codex: [objects(blocker("See @private.txt and $(pwd) too"))] },
    { files },
  );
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
  expect(server.requests.at(-1).allText).not.toContain(PRIVATE);
});
