import { readdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { agree, PACKAGE_ROOT, planText, say } from "../support/council.ts";
import { talked } from "../support/talked.ts";
import { realAgents } from "./support/agents.ts";

/** The ripgrep that Codex ships, and gives its model. */
function ripgrep() {
  const folder = join(PACKAGE_ROOT, "test/real/node_modules/@openai");
  return join(
    folder,
    readdirSync(folder, { recursive: true }).find((path) => path.endsWith("/rg")),
  );
}

test("searches skip the talk of a merged session, even one begun by an older release, and git tracks it", async () => {
  const decisions = [{ choice: "Keep exportRows" }];
  const room = await talked(
    { claude: [say(planText("Change exportRows."), { decisions })], codex: [agree("exportRows is fine.")] },
    { files: { "src/export.ts": "function exportRows() {}\n" } },
  );
  const { ok, git, dir, branch, session } = room;
  const folder = `.botference/sessions/${session}`;
  await ok("draft");
  git("switch", "-q", branch);
  git("rm", "-q", `${folder}/.ignore`);
  git("commit", "-qm", "As an older release left it");
  git("switch", "-q", "main");
  await ok("finalize");
  room.squash();

  const wanted = [`${folder}/decisions.md`, `${folder}/implementation-plan.md`, "src/export.ts"];
  const tracked = git("grep", "-l", "exportRows");
  expect(tracked).toMatch(/transcript\.md[\s\S]*turns\//);
  const found = async (...flags) =>
    (await execa(ripgrep(), ["--hidden", "-l", "-g!.git", ...flags, "exportRows"], { cwd: dir, stdin: "ignore" }))
      .stdout;
  expect((await found()).split("\n").sort()).toEqual(wanted);
  expect((await found("--no-ignore-dot")).split("\n").sort()).toEqual(tracked.split("\n").sort());

  const grep = { toolCall: { name: "Grep", input: { pattern: "exportRows" } } };
  const { server, env } = await realAgents(({ toolResults }) => (toolResults.length > 0 ? "Found." : grep));
  await execa("claude", ["-p", "Search.", "--tools", "Grep"], { cwd: dir, env, extendEnv: false, stdin: "ignore" });
  const [result] = server.requests.at(-1).toolResults;
  expect(result.match(/\S+\.(?:md|ts)\b/g).sort()).toEqual(wanted);
});
