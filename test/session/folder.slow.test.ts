import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Repo } from "../../src/git/repo.ts";
import { folderPath, packageAround } from "../../src/session/folder.ts";
import { council } from "../support/council.ts";
import { scratchRepo, writeFiles } from "../support/scratch.ts";

const LONG = "line\n".repeat(50);
const files = {
  ".gitignore": "node_modules\napps/web/.env\napps/CLAUDE.md\n",
  ".env": "PUBLIC=1\n",
  "package.json": "{}",
  "src/index.ts": LONG,
  "apps/web/package.json": "{}",
  "apps/web/AGENTS.md": "Use tabs in the shop.\n",
  "apps/web/src/index.ts": "one\ntwo\n",
  "apps/web/src/cart.ts": "one\n",
  "apps/api/Api.csproj": "<Project />",
  "apps/api/CLAUDE.md": "Never block a thread.\n",
  "apps/api/src/cart.ts": LONG,
};
const plan = (cited) => `# Cart\n\nSee ${cited}.\n\n## Tasks\n\n- [ ] T1. Do it.\n  - Verify: \`npm test\`\n`;

test("the folder is the nearest package below the root that git does not ignore", async () => {
  const { dir, env, top } = scratchRepo({ files });
  writeFiles(dir, { "apps/web/node_modules/x/package.json": "{}" });
  const repo = await Repo.open(dir, env);
  const starts = ["apps/web/src", "apps/api", "apps/web/node_modules/x", "apps", "src", ".", ".."];
  const found = await Promise.all(starts.map((start) => packageAround(repo, join(dir, start))));
  expect(found.map((folder) => folder ?? "root").join(" ")).toBe("apps/web apps/api apps/web root root root root");

  symlinkSync(top, join(dir, "out"));
  expect([folderPath(dir, {}), folderPath(dir, { folder: "apps/web" })]).toEqual([dir, join(dir, "apps/web")]);
  for (const folder of ["..", "out", ".git/hooks", "apps/gone", "package.json"]) {
    expect(() => folderPath(dir, { folder }), folder).toThrow("not a folder of this checkout");
  }
});

test("a session keeps the package where it began, and each new chat gets the instructions that it may read", async () => {
  const { ok, json, calls, dir } = council({}, { files });
  writeFiles(dir, { "apps/CLAUDE.md": "My private note.\n" });
  symlinkSync("CLAUDE.md", join(dir, "apps/AGENTS.md"));
  symlinkSync("AGENTS.md", join(dir, "apps/web/CLAUDE.md"));
  const { stderr } = await ok("ask", "@codex", "Cart?", { cwd: join(dir, "apps/web/src") });
  expect(stderr).toContain("Started session cart for apps/web");
  await ok("ask", "@codex", "And?");
  await ok("fork");
  await ok("ask", "@claude", "And?", { cwd: join(dir, "apps/api") });
  const told = calls.map(({ prompt }) => prompt.match(/package in "[^"]*"|Use tabs|Never block|private note/g));
  const briefing = ['package in "apps/web"', "Use tabs"];
  expect(told).toEqual([briefing, null, briefing]);
  expect((await ok("status")).stdout).toMatch(/Folder +apps\/web/);

  await ok("new", "Root");
  expect((await json("status")).folder).toBeNull();
});

test("a plan's citations are looked up in its package first, and drift there", async () => {
  const { ok, bf, json, dir, git, entries } = council({}, { files });
  const cited = "`src/index.ts:40`, `cart.ts:30`, `../../src/index.ts:40`, `apps/api/src/cart.ts:30` and `.env:1`";
  writeFiles(dir, { "apps/web/docs/PLAN.md": plan(cited), "apps/web/.env": "KEY=1\n" });
  const messages = async (...target) =>
    JSON.parse((await bf("check", ...target, "--json")).stdout).problems.map(({ message }) => message);
  const wrong = [
    "src/index.ts:40 is cited, but the file has 2 lines.",
    "cart.ts:30 is cited, but the file has 1 line.",
  ];
  expect(await messages("apps/web/docs/PLAN.md")).toEqual(wrong);
  await ok("review", "apps/web/docs/PLAN.md", "@codex");
  expect((await json("status")).folder).toBe("apps/web");
  expect(await messages()).toEqual(wrong);
  // The package's `.env` is withheld, though the root's is not.
  expect((await entries())[1].cites.map(({ path }) => path)).not.toContain(".env");

  rmSync(join(dir, "apps/web/src/index.ts"));
  git("commit", "-qam", "Drop the index");
  expect((await messages()).filter((message) => !wrong.includes(message))).toEqual([
    expect.stringMatching(/^apps\/web\/src\/index.ts has been deleted or moved.*Drop the index/),
  ]);
});

test("a plan's commands run in its package, and both the output and the brief say so", async () => {
  const { ok, bf, json, dir } = council(
    {},
    { files: { ...files, "test.sh": "exit 0\n", "apps/web/test.sh": "exit 3\n" } },
  );
  writeFiles(dir, { "apps/web/PLAN.md": plan("`cart.ts:1`").replace("npm test", "sh test.sh") });
  await ok("review", "apps/web/PLAN.md", "@codex");
  const { exit, stdout, stderr } = await bf("verify", "T1", "--yes", "--no-review");
  expect([exit, stdout + stderr]).toEqual([1, expect.stringMatching(/in apps\/web.*exited with 3/s)]);
  expect((await json("handoff")).brief).toContain("package in `apps/web`");
});
