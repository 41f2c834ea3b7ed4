import { rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { drafted as draftedWithForge } from "../pr/support.ts";
import { agree, council, planText, say } from "../support/council.ts";
import { scratchDir, writeFiles } from "../support/scratch.ts";

async function drafted() {
  const place = council({ claude: [] }, { files: { "src/a.ts": "one\ntwo\n" } });
  await place.ok("decide", "Export in chunks");
  await place.ok("draft");
  return place;
}

test("a comment reopens a finalized plan, and finalize waits for its answer", async () => {
  const { bf, ok, json, script, stored } = await drafted();
  await ok("finalize");
  await ok("comment", "5", "How much is <b>constant</b>? \x1b[2J");
  expect(await json("status")).toMatchObject({ stage: "drafted", openBlockers: 1 });
  for (const verb of ["status", "handoff", "check"]) {
    const { stdout, stderr } = await bf(verb);
    expect(stdout + stderr, verb).toContain("comment");
    expect(stdout + stderr, verb).not.toMatch(/(?<!open-)blocker/i);
  }
  expect(await stored("checkpoint.md")).toContain("reopened, since a comment waits for its answer (F1)");
  expect((await ok("findings")).stdout).toContain('comment, open · Test · turn 7\n    On line 5 ("Export in constant');

  script.claude.push(say(planText("Other words.")), say(planText("More words.")));
  const refused = await bf("finalize");
  expect(refused.exit).toBe(1);
  expect(refused.stderr).toMatch(/Not finalized: 1 comment is still open\.[\s\S]*The lead has not answered it\./);
  expect(refused.stderr).not.toContain("\x1b");

  script.claude.push(agree("No change.", { responses: [{ finding: "F1", action: "acknowledged", why: "50 MB." }] }));
  expect((await ok("finalize")).stderr).toMatch(/@claude: acknowledged\. 50 MB\.[\s\S]*Finalized/);
  expect(await stored("decisions.md")).toContain("**F1** (comment, answered): On line 5");
});

test("an export is placed in the version that the tool had open, and never in another file's lines", async () => {
  const { ok, json, script, dir } = await drafted();
  writeFiles(dir, { "old.txt": planText() });
  script.claude.push(say(planText("Read in chunks.\n\nThen stop.")));
  await ok("draft", "0");
  const places = async (input) =>
    (await JSON.parse((await ok("comment", "--file", "-", "--json", { input })).stdout).comments).map(
      ({ detail, on }) => [detail, on.task ?? on.line],
    );

  const revdiff = "\ufeff## old.txt:13 ( )\r\nA\r\n\r\n## src/a.ts:2 (+)\r\nB\r\n\r\n## plan.md:99 ( )\r\nC\r\n";
  expect(await places(revdiff)).toEqual([
    ["A", "T1"],
    ["src/a.ts:2: B", null],
    ["plan.md:99: C", null],
  ]);
  expect(await places(revdiff)).toEqual([]);
  const crit = [
    { path: "plan.md", start_line: 13, end_line: 13, anchor: "- [ ] T1. Pin the columns.", body: "Moved" },
    { path: "plan.md", start_line: 5, end_line: 5, anchor: "Text that is gone", body: "Gone" },
  ];
  expect(await places(JSON.stringify(crit))).toEqual([
    ["Moved", "T1"],
    ["Gone", null],
  ]);
  await ok("undo");
  expect((await json("findings", "--open")).findings).toHaveLength(3);
});

test("bad input changes nothing, and comments outlast an editor that fails", async () => {
  const { bf, ok, turns, env } = await drafted();
  const before = await turns();
  const many = Array.from({ length: 201 }, (_, at) => `## plan.md:1 ( )\nNo. ${at}\n`).join("\n");
  for (const [args, message] of [
    [["T9", "Why?"], "Its tasks are T1 and T2."],
    [["T1"], "The comment is empty."],
    [["--file", "-", { input: many }], "the limit is 200"],
    [["--file", "-", { input: "word ".repeat(30_000) }], "the limit of 100 KB"],
  ]) {
    expect(await bf("comment", ...args)).toMatchObject({ stdout: "", stderr: expect.stringContaining(message) });
  }
  expect((await ok("comment", { env: { ...env, GIT_EDITOR: "true" } })).stdout).toBe("No new comments.\n");
  expect(await turns()).toEqual(before);

  const editor = join(scratchDir(), "editor.mjs");
  writeFileSync(editor, 'import fs from "node:fs"; fs.appendFileSync(process.argv[2], "Why?\\n"); process.exit(1);');
  const failed = await bf("comment", { env: { ...env, GIT_EDITOR: `node ${editor}` } });
  const [, kept] = /--file '?([^'`]+)/.exec(failed.stderr);
  expect((await ok("comment", "--file", kept)).stdout).toBe("F1, on line 25: Why?\n  > - Real time.\n");
  rmSync(dirname(kept), { recursive: true });
});

test("a clone with only main finds the author's comments, and has its own answered", async () => {
  const { ok, git, site, clone } = await draftedWithForge();
  await ok("comment", "T2", "Mind the replicas");
  await ok("finalize");
  await ok("pr");
  git("fetch", "-q");
  git("merge", "-q", "--squash", `origin/${site.pull.branch}`);
  git("commit", "-qm", "Add the plan");
  git("push", "-q", "origin", "main");

  const mate = clone();
  expect((await mate.ok("why", "replicas")).stdout).toMatch(/Finding F1 · Test .*\n.*Mind the replicas\n.*fixed/);
  await mate.ok("comment", "--session", "export", "9", "Say how many");
  const { stderr } = await mate.ok("draft", "--session", "export");
  expect(stderr).toContain("F2, on line 9: Say how many\n  @claude: fixed. Mended.\n  -  Read in chunks. Mended F1.\n");
  expect(stderr).not.toContain("replicas");
});
