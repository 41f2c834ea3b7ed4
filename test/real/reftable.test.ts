// Needs git 2.45 or later in .scratch/tools-git/bin: micromamba create -y -p .scratch/tools-git -c conda-forge git
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { findSessions } from "../../src/git/catalog.ts";
import { expectCleanFsck, expectExactSession, refusal, workers } from "../git/support.ts";
import { seqs, turn } from "../git/turns.ts";
import { cleanEnv, gitIn, scratchDir, writeFiles } from "../support/scratch.ts";

const TOOLS = fileURLToPath(new URL("../../.scratch/tools-git/bin", import.meta.url));

function newerRepo(...flags) {
  expect(existsSync(join(TOOLS, "git")), `a newer git in ${TOOLS}`).toBe(true);
  const top = scratchDir();
  const dir = join(top, "repo");
  mkdirSync(dir);
  const env = { ...cleanEnv(join(top, "home")), PATH: `${TOOLS}:${process.env.PATH}` };
  const git = gitIn(dir, env);
  git("init", "-q", ...flags);
  writeFiles(dir, { "README.md": "# Sample\n" });
  git("add", "-A");
  git("commit", "-qm", "Start");
  return { top, dir, env, git };
}

test.each([
  ["reftable", "sha1"],
  ["reftable", "sha256"],
  ["files", "sha1"],
])("a session with %s refs and %s ids", async (refs, ids) => {
  const place = newerRepo(`--ref-format=${refs}`, `--object-format=${ids}`);
  const { repo, branch } = await expectExactSession(place);
  place.git("gc", "-q");
  expect(await findSessions(repo, "plan/")).toMatchObject([{ name: "topic", where: "local", merged: false }]);

  const linked = join(place.top, "linked");
  place.git("worktree", "add", "-q", linked, "plan/topic");
  await branch.checkWritable();
  expect(seqs(await branch.commit(() => turn(2)))).toEqual([0, 1, 2]);
  const git = gitIn(linked, place.env);
  expect(git("status", "--porcelain")).toBe("");
  expect(() => git("rebase", "--exec", "false", "main")).toThrow();
  await refusal(
    branch.commit(() => turn(3)),
    "branch-busy",
  );
  expectCleanFsck(place);
});

test("racing processes keep every turn in a reftable", async () => {
  const place = newerRepo("--ref-format=reftable");
  const { branch } = await expectExactSession(place);
  const start = workers(place);
  for (const result of await Promise.all([2, 5, 8, 11].map((first) => start("append", first, 3).done))) {
    expect(result).toMatchObject({ status: 0, stderr: "" });
  }
  expect(seqs(await branch.read())).toEqual([...Array(14).keys()]);
  expectCleanFsck(place);
});

test("a reftable lock that is not bf's is named and left", async () => {
  const place = newerRepo("--ref-format=reftable");
  const { branch } = await expectExactSession(place);
  writeFiles(place.dir, { ".git/reftable/tables.list.lock": "" });
  expect(
    (
      await refusal(
        branch.commit(() => turn(2)),
        "git-locked",
      )
    ).message,
  ).toContain("tables.list.lock");
  expect(existsSync(join(place.dir, ".git/reftable/tables.list.lock"))).toBe(true);
});
