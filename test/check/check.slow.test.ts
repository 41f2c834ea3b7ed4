import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { council, planText, say } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";
import { blocker, cloneOf, objects, planned, problemsOf, SOURCE, talked } from "../support/talked.ts";

test("--strict fails on a warning, and paths start from the repository's root", async () => {
  const { bf, dir } = council({}, { files: { ...SOURCE, "docs/plan.md": planText("src/export.ts:1 TBD") } });
  const cwd = join(dir, "src");
  expect(await bf("check", "../docs/plan.md", { cwd })).toMatchObject({
    exit: 0,
    stdout: expect.stringMatching(/^\.\.\/docs\/plan\.md:9: warning: /),
  });
  expect(await bf("check", "../docs/plan.md", "--strict", "--format", "github", { cwd })).toMatchObject({
    exit: 1,
    stdout: expect.stringMatching(/^::error file=docs\/plan\.md,line=9,/),
  });
});

test("annotations are escaped", async () => {
  const { bf } = council({}, { files: { "a,b:100%\n.md": planText("Do <the 100% case>") } });
  const { stdout } = await bf("check", "a,b:100%\n.md", "--format", "github");
  expect(stdout.split("\n")[0]).toBe(
    "::warning file=a%2Cb%3A100%25%0A.md,line=9,title=bf check%3A placeholder::A placeholder is left: <the 100%25 case>",
  );
});

test("a cited path may have spaces anywhere", async () => {
  const text = "`My Docs/a.md:2`, Our My Docs/a.md:2, `old notes.md:1`, `vim src/export.ts:1`, [a](<My Docs/a.md#L1>)";
  const files = { ...SOURCE, "My Docs/a.md": "a\nb\n", "old notes.md": "a\n", "plan.md": planText(text) };
  const { bf, dir } = council({}, { files });
  expect(await problemsOf(bf, "plan.md")).toEqual([]);
  writeFiles(dir, { "plan.md": planText("`My Docs/a.md:3` and `My Docs/b.md:1`") });
  expect(await problemsOf(bf, "plan.md")).toEqual(["9 error missing-line", "9 error missing-file"]);
});

test("finding nothing to check is a failure", async () => {
  expect(await council().bf("check")).toMatchObject({ exit: 1, stdout: "" });
  const room = await talked();
  expect(await room.bf("check")).toMatchObject({ exit: 1, stderr: expect.stringContaining("no plan yet") });
  expect(await cloneOf(room).bf("check")).toMatchObject({ exit: 1, stderr: expect.stringContaining(room.session) });
  room.squash();
  expect(await cloneOf(room, ["--depth=1"]).bf("check")).toMatchObject({ exit: 1, stdout: "" });
});

test("citations are judged by the tree that was planned against", async () => {
  const { ok, bf, commit } = await talked(
    { claude: [say(planText("src/export.ts:3 and src/late.ts:1"))] },
    { files: SOURCE },
  );
  await ok("draft", "0");
  commit("Rework", { "src/export.ts": "one\n", "src/late.ts": "here now\n" });
  expect(await problemsOf(bf)).toEqual(["1 warning no-sign-off", "9 error missing-file", "9 warning drift"]);
});

test("a hand edit on the branch is what gets checked, in a file that can be opened", async () => {
  const { bf, git, dir, branch, committed, workingCopy, edit, commit, session } = await planned();
  git("switch", "-q", branch);
  edit(committed, "src/export.ts:2", "src/export.ts:4, README.md:1 and README.md:2");
  const expected = ["1 warning no-sign-off", "9 error missing-line", "9 error missing-line"];
  expect(await problemsOf(bf)).toEqual(expected);
  expect(await problemsOf(bf, committed)).toEqual(expected);
  expect((await bf("check")).stdout).toContain(`${committed}:9: `);
  commit("Edit the plan", {});
  git("switch", "-q", "main");

  expect(await problemsOf(bf, session.slice(0, 4))).toEqual(expected);
  expect((await bf("check")).stdout).toContain(`${workingCopy}:9: `);
  expect(readFileSync(join(dir, workingCopy), "utf8")).toContain("README.md:2");
  expect(await problemsOf(bf, workingCopy)).toEqual(expected);
  expect((await bf("check", "--format", "github")).stdout).toContain(`::error file=${committed},line=9,`);
  expect(git("status", "--porcelain")).toBe("");
});

test("a plan file that cannot be read does not pass on the log's text", async () => {
  const { bf, git, branch, committed, commit } = await planned();
  git("switch", "-q", branch);
  commit("Break the plan", { [committed]: "\0" });
  git("switch", "-q", "main");
  expect(await problemsOf(bf)).toEqual(["1 error damaged"]);
});

test("in CI it finds the plan that the checkout is about", async () => {
  const room = await planned();
  const { ok, git, script, json } = room;
  room.squash();
  git("branch", "-qD", room.branch);
  await ok("new", "Second");
  await ok("decide", "Keep it small");
  script.codex = [objects(blocker())];
  await ok("draft", "1");
  const { branch, session } = await json("status");
  git("switch", "-qc", "merge");
  git("merge", "-q", "--no-ff", "-m", "Merge", branch);
  git("switch", "-q", "main");

  const checked = async (flags, { detach = true, variables = {} } = {}) => {
    const clone = cloneOf(room, flags, variables);
    if (detach) clone.git("switch", "-q", "--detach");
    const { stdout, exit } = await clone.bf("check", "--json");
    expect(clone.git("status", "--porcelain", "--ignored")).toBe("");
    return [exit, ...JSON.parse(stdout).plans.map((plan) => plan.session)];
  };
  expect(await checked(["-b", branch], { detach: false })).toEqual([1, session]);
  expect(await checked(["-b", branch, "--depth=1"])).toEqual([1, session]);
  expect(await checked(["-b", "merge"])).toEqual([1, session]);
  expect(await checked(["-b", "merge", "--depth=2"])).toEqual([1, session]);
  expect(await checked(["-b", "merge", "--depth=1"], { variables: { GITHUB_HEAD_REF: branch } })).toEqual([1, session]);
  expect(await checked(["-b", "merge", "--depth=1"])).toEqual([1, room.session, session]);
  expect(await checked(["--depth=1"], { detach: false })).toEqual([0, room.session]);
  expect((await cloneOf(room).bf("check", "--strict")).stdout).toBe(
    `Checked session ${room.session}, which this checkout holds (2 tasks, 1 citation): 0 errors, 0 warnings.\n`,
  );
});

const driftIn = async (bf) =>
  JSON.parse((await bf("check", "--json")).stdout).problems.map(({ rule, drift }) => ({
    rule,
    ...drift,
    commits: drift.commits.map(({ subject }) => subject),
  }));

test.each([
  ["src/export.ts", "src/export.ts"],
  ["export.ts", "src/export.ts"],
  ["`[id]/page.tsx", "app/[id]/page.tsx"],
  ["`My Docs/a.md", "My Docs/a.md"],
])("drift in %s names the commits since the plan", async (cited, path) => {
  const before = ({ commit }) => commit("Before", { [path]: "a\nb\n" });
  const { bf, commit, dir, git } = await planned(`See ${cited}:2\`.`, { before });
  writeFiles(dir, { [path]: "a\r\nb\r\n" });
  expect(await driftIn(bf)).toEqual([]);
  writeFiles(dir, { [path]: "c\n" });
  expect(await driftIn(bf)).toMatchObject([{ path, commits: [], uncommitted: true }]);
  commit("First", {});
  commit("Unrelated", { "other.txt": "x\n" });
  commit("Second", { [path]: "d\n" });
  expect(await driftIn(bf)).toMatchObject([{ commits: ["Second", "First"], basis: "hash", uncommitted: false }]);
  expect((await bf("check")).stdout).toContain(`${git("rev-parse", "--short=7", "HEAD")} Second; `);
  rmSync(join(dir, path));
  commit("Remove", {});
  expect(await driftIn(bf)).toMatchObject([{ deleted: true, commits: ["Remove", "Second", "First"] }]);
});

test("a planned version that was never committed falls back on time", async () => {
  const { bf, commit } = await planned(undefined, {
    before: ({ dir }) => writeFiles(dir, { "src/export.ts": "a\nb\n" }),
  });
  commit("Later", { "src/export.ts": "c\n" });
  expect(await driftIn(bf)).toMatchObject([{ rule: "drift", commits: ["Later"], basis: "time" }]);
});

test("a planning branch behind the planned tree has not drifted", async () => {
  const room = await planned("See src/export.ts:4 and src/new.ts:1.", {
    before: ({ commit }) => commit("Unpushed", { "src/export.ts": "1\n2\n3\n4\n", "src/new.ts": "1\n" }),
  });
  const { bf } = cloneOf(room, ["-b", room.branch]);
  expect(await problemsOf(bf, "--strict")).toEqual(["9 notice older-base", "9 notice older-base"]);
  expect((await bf("check", "--strict")).exit).toBe(0);
});

test("after a squash merge drift is still found, and a shallow clone says what it lacks", async () => {
  const room = await planned();
  room.squash();
  room.git("branch", "-qD", room.branch);
  room.commit("Rework", { "src/export.ts": "new\n" });
  room.git("commit", "-q", "--allow-empty", "-m", "Unrelated");
  expect(await driftIn(cloneOf(room).bf)).toMatchObject([{ commits: ["Rework"], shallow: false }]);
  const { bf } = cloneOf(room, ["--depth=1"]);
  expect(await driftIn(bf)).toMatchObject([{ rule: "drift", commits: [], shallow: true }]);
  expect((await bf("check")).stdout).toContain("too shallow");
  room.edit(room.committed, /\[ \]/g, "[x]");
  expect(await driftIn(room.bf)).toEqual([]);
});

test("files that git ignores are never drift, and a tracked file is found in any folder", async () => {
  const files = { ".gitignore": "build/\n/report.ts\n", "src/export.js": "1\n", "src/coverage/report.ts": "1\n" };
  const { bf, dir, commit } = await planned("See export.js:1, build/export.js:1 and report.ts:1.", {
    files,
    before: ({ dir }) => writeFiles(dir, { "build/export.js": "built\n" }),
  });
  rmSync(join(dir, "build"), { recursive: true });
  expect(await problemsOf(bf)).toEqual([]);
  commit("Rework", { "src/coverage/report.ts": "2\n" });
  expect(await problemsOf(bf)).toEqual(["9 warning drift"]);
});
