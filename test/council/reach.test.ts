import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { completeInRoom } from "../../src/commands/complete.ts";
import { VERBS } from "../../src/commands/table.ts";
import { council, fail, planText, say } from "../support/council.ts";
import { scratchDir, writeFiles } from "../support/scratch.ts";

test("--add-dir and --web hold for one piece of work, the user's config for all, and a repository's for none", async () => {
  const { bf, ok, calls, dir, env, entries } = council({ claude: [fail("server")] });
  const api = join(dir, "../api");
  writeFiles(api, { "spec.md": "" });
  const reach = () => calls.splice(0).map(({ folders, web }) => ({ folders, web }));

  expect((await bf("ask", "@claude", "Why?", "--add-dir", "../nope")).stderr).toMatch(/There is no folder .*nope/);
  await bf("ask", "@claude", "Why?", "--add-dir", "../api", "--web");
  await ok("continue");
  expect(calls[1].prompt).toContain(`You may read these folders: "${api}".`);
  expect(reach()).toEqual(Array(2).fill({ folders: [api], web: true }));
  expect(JSON.stringify(await entries())).not.toContain(api);

  await ok("ask", "@claude", "And now?");
  expect(reach()).toEqual([{ folders: [], web: false }]);

  writeFiles(env.HOME, { ".config/botference/config.yml": "add-dirs: [~/notes]\nweb: yes\n" });
  await ok("draft", "0", "--add-dir", api);
  expect(reach()).toEqual([{ folders: [join(env.HOME, "notes"), api], web: true }]);

  for (const setting of ["web: true", "add_dirs: [/etc]"]) {
    writeFiles(dir, { ".botference/config.yml": setting });
    expect((await bf("ask", "Again?")).stderr).toContain(`A repository cannot set ${setting.split(":")[0]}`);
  }
  expect(calls).toEqual([]);
});

test("a plan that cites a withheld file records neither its hash nor its length", async () => {
  const files = { ".gitignore": "*.local.json\n", ".geminiignore": "keys/\n", "src/a.ts": "a\n", "keys/b.ts": "b\n" };
  const plan = planText("See a.ts:1, b.ts:9, db.local.json:9, link.json:9 and gone.ts:1.");
  const { ok, dir, script, entries } = council({}, { files });
  writeFiles(dir, { "db.local.json": "1234\n" });
  symlinkSync("db.local.json", join(dir, "link.json"));
  await ok("ask", "@claude", "Why?");
  script.claude = [say(plan), say(plan)];
  await ok("draft", "0");
  const { cites, problems } = (await entries()).findLast(({ cites }) => cites);
  expect(cites).toEqual([{ path: "a.ts", hash: expect.any(String), lines: 1 }, { path: "gone.ts" }]);
  expect(problems).toEqual([expect.stringContaining("gone.ts:1")]);
});

test("a draft keeps its own options when an ask with others comes before bf continue", async () => {
  const { bf, ok, calls, script } = council({});
  await ok("ask", "@claude", "Why?");
  script.claude = [fail("server")];
  await bf("draft", "0", "--web");
  await ok("ask", "@claude", "And this?", "--add-dir", scratchDir());
  await ok("continue");
  expect(calls.at(-1)).toMatchObject({ task: "draft", web: true, folders: [] });
});

test("work that bf undo uncovers still has its options", async () => {
  const { bf, ok, calls } = council({ claude: [fail("server")] });
  await bf("ask", "@claude", "Why?", "--web");
  await ok("ask", "@claude", "And this?", "--add-dir", scratchDir());
  await ok("undo");
  await ok("continue");
  expect(calls.map(({ web }) => web)).toEqual([true, false, true]);
});

test("a prompt may be a link to a file of the project, but not to a withheld one", async () => {
  const files = { ".gitignore": ".env\n", ".botference/prompts/.keep": "", "docs/rules.md": "Be brief.\n" };
  const { bf, ok, calls, dir } = council({}, { files });
  writeFiles(dir, { ".env": "KEY=made-up\n" });
  symlinkSync("../../docs/rules.md", join(dir, ".botference/prompts/council.md"));
  await ok("ask", "@claude", "Why?");
  symlinkSync("../../.env", join(dir, ".botference/prompts/answer.md"));
  expect((await bf("ask", "@claude", "And?")).stderr).toContain("answer.md is a link to a file that no seat may read");
  expect(calls.map(({ prompt }) => prompt)).toEqual([expect.stringContaining("Be brief.")]);
});

test("the room completes paths", async () => {
  const folder = scratchDir();
  writeFiles(folder, { "docs/an issue.md": "", "docs/notes.md": "", "docs/.hidden": "" });
  const choices = async (typed) => (await completeInRoom(VERBS, typed, { folder })).choices;
  expect(await choices("/ask Why? --file do")).toEqual(["docs/"]);
  expect(await choices("/caucus --file docs/")).toEqual(["docs/an\\ issue.md", "docs/notes.md"]);
  expect(await choices("/ask --file docs/an\\ i")).toEqual(["docs/an\\ issue.md"]);
  expect(await choices("/draft --add-dir nowhere/")).toEqual([]);
});
