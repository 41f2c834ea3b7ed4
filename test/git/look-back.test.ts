import { existsSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readableFiles } from "../../src/agents/registry.ts";
import { LookBack } from "../../src/git/look-back.ts";
import { Repo } from "../../src/git/repo.ts";
import { scratchRepo, writeFiles } from "../support/scratch.ts";

async function withHistory() {
  const files = {
    "a.txt": "one\n",
    "old.txt": "gone\n",
    "keys/prod": "PRIVATE 1\n",
    ".geminiignore": "keys/\n",
    ".gitignore": ".env\nlocal/\n",
    ".gitattributes": "* filter=f diff=d\n",
  };
  const place = scratchRepo({ files });
  writeFiles(place.dir, { "a.txt": "one\ntwo\n", "keys/prod": "PRIVATE 2\n", "../outside.txt": "OUTSIDE\n" });
  place.git("rm", "-q", "old.txt");
  place.git("commit", "-qam", "Count to two");
  const repo = await Repo.open(place.dir, place.env);
  onTestFinished(() => repo.close());
  return {
    ...place,
    past: new LookBack(repo, () => readableFiles({ cwd: place.dir }, place.env)),
  };
}

test("a seat reads the log, commits, old files, diffs and blame, and git runs and writes nothing", async () => {
  const { past, dir, git } = await withHistory();
  const ran = join(dir, "../ran");
  for (const key of ["filter.f.clean", "diff.d.textconv", "diff.external", "core.fsmonitor"]) {
    git("config", key, `touch '${ran}'; cat`);
  }
  git("config", "filter.f.required", "true");
  writeFiles(dir, { "a.txt": "one\ntwo\nthree\n" });
  utimesSync(join(dir, ".gitattributes"), 1, 1);
  const index = readFileSync(join(dir, ".git/index"));

  expect(await past.log({})).toMatch(/Test: Count to two\n.* Test: Start$/);
  expect(await past.log({ revision: "HEAD~..", code: "two", path: join(dir, "a.txt") })).toMatch(
    /^[^\n]*Count to two$/,
  );
  expect(await past.log({ message: "--all" })).toBe("Nothing.");
  expect(await past.show({ revision: "HEAD" })).toContain("+two");
  expect(await past.show({ revision: "HEAD^", path: "old.txt" })).toBe("gone");
  expect(await past.diff({})).toContain("+three");
  expect(await past.diff({ from: "HEAD^", to: "HEAD", path: "a.txt" })).toMatch(/ one\n\+two$/);
  expect(await past.blame({ path: "a.txt", from: 2, to: 2 })).toMatch(/^[^\n]*\(Test .* 2\) two$/);
  expect([existsSync(ran), readFileSync(join(dir, ".git/index"))]).toEqual([false, index]);
});

test("no argument becomes an option, leaves the repository, or shows a file that the user has denied", async () => {
  const { past, dir, git } = await withHistory();
  const refusals = [
    [past.log({ revision: "--output=x" }), "names no commit"],
    [past.diff({ from: "../outside.txt", to: "a.txt" }), "names no commit"],
    [past.show({ revision: "HEAD:keys/prod" }), "names no commit"],
    [past.show({ revision: git("rev-parse", "HEAD:keys/prod") }), "names no commit"],
    [past.diff({ path: "../outside.txt" }), "outside the repository"],
    [past.blame({ path: join(dir, "../outside.txt") }), "outside the repository"],
    [past.show({ revision: "HEAD", path: "./keys/../keys/prod" }), "deny reading it"],
    [past.blame({ path: "keys/prod" }), "deny reading it"],
  ];
  await Promise.all(refusals.map(([call, words]) => expect(call).rejects.toThrow(words)));
  const shown = [
    await past.show({ revision: "HEAD" }),
    await past.diff({ from: "HEAD^", path: "keys" }),
    await past.diff({ path: "--output=x" }),
  ];
  expect(shown.join("\n")).not.toContain("PRIVATE");
  expect(await past.log({ code: "PRIVATE 2" })).toBe("Nothing.");
  expect(git("status", "--porcelain")).toBe("");
});

test("a stash, a commit that was amended away, and a withheld file in a folder that was a file stay hidden", async () => {
  const { past, dir, git } = await withHistory();
  writeFiles(dir, { "untracked.txt": "PRIVATE 3\n" });
  git("stash", "-qu");
  writeFiles(dir, { "a.txt": "PRIVATE 4\n" });
  git("commit", "-qam", "A slip");
  git("reset", "-q", "--hard", "HEAD^");
  for (const revision of ["stash^3", "HEAD@{1}"])
    await expect(past.show({ revision })).rejects.toThrow("names no commit");

  git("rm", "-q", "a.txt");
  writeFiles(dir, { "a.txt/keys/prod": "PRIVATE 5\n", "b.txt": "shown\n" });
  git("add", "-A");
  git("commit", "-qm", "Make a folder of it");
  expect(await past.show({ revision: "HEAD" })).toMatch(/^(?!.*PRIVATE).*Left out.*1 file.*\+shown/s);
});

test("a withheld file is withheld under its earlier names too", async () => {
  const { past, dir, git } = await withHistory();
  writeFiles(dir, { "first.key": "PRIVATE 6\n" });
  git("add", "-A");
  git("commit", "-qm", "Add it");
  for (const move of ["first.key second.key", "second.key keys/third.key", "a.txt b.txt"]) {
    git("mv", ...move.split(" "));
    git("commit", "-qm", "Move it");
  }
  for (const revision of ["HEAD~1", "HEAD~2", "HEAD~3"]) expect(await past.show({ revision })).not.toContain("PRIVATE");
  await expect(past.show({ revision: "HEAD~3", path: "first.key" })).rejects.toThrow("withheld");
  expect(await past.show({ revision: "HEAD~3", path: "a.txt" })).toBe("one\ntwo");
});

test("so is its content under any other name, unless the checkout has it there still", async () => {
  const { past, dir, git } = await withHistory();
  const lines = (word) => Array.from({ length: 20 }, (_, n) => `${word} ${n}\n`).join("");
  const commit = (files, ...gone) => {
    for (const path of gone) git("rm", "-q", path);
    writeFiles(dir, files);
    git("add", "-A");
    git("commit", "-qm", "Change");
  };
  commit({ "moved.key": "PRIVATE older\n" });
  commit({ "edited.key": lines("PRIVATE"), "moved.key": "PRIVATE moved\n", "backup.txt": "PRIVATE 2\n" });
  commit({ "settings.txt": "PRIVATE settings\n", ".env.example": "KEY=\n", "empty.txt": "" });
  commit({ "keys/edited": `${lines("PRIVATE")}more\n`, "backup.txt": "scrubbed\n" }, "edited.key", "moved.key");
  commit({ "settings.txt": "plain\n", "keys/empty": "", "local/a/key": "PRIVATE moved\n" }, "empty.txt");
  writeFiles(dir, { ".env": "KEY=\n", "local/settings": "PRIVATE settings\n" });

  const shown = [await past.diff({ from: "HEAD~2" })];
  for (const back of [0, 1, 2, 3, 4]) shown.push(await past.show({ revision: `HEAD~${back}` }));
  expect(shown.join()).not.toContain("PRIVATE");
  expect(await past.log({ code: "PRIVATE" })).toBe("Nothing.");
  for (const path of ["edited.key", "moved.key", "backup.txt", "settings.txt"]) {
    await expect(past.show({ revision: "HEAD~2", path })).rejects.toThrow("withheld");
    await expect(past.blame({ revision: "HEAD~2", path })).rejects.toThrow("withheld");
  }
  expect(shown[3]).toMatch(/\+KEY=.*empty\.txt/s);
  expect(await past.show({ revision: "HEAD", path: "backup.txt" })).toBe("scrubbed");
});

test("a planning branch is hidden until it is published", async () => {
  const { past, git } = await withHistory();
  const turn = git("commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "user: A slip\n\nBotference-Kind: message");
  git("branch", "plan/topic", git("commit-tree", "HEAD^{tree}", "-p", turn, "-m", "A hand edit"));
  for (const revision of ["plan/topic", "HEAD..plan/topic", ":/A slip"])
    await expect(past.log({ revision })).rejects.toThrow("unpublished talk");
  git("update-ref", "refs/remotes/origin/plan/topic", "plan/topic");
  expect(await past.log({ revision: "plan/topic" })).toContain("A slip");
});

test("a long answer is cut off, and says so", async () => {
  const { past, dir } = await withHistory();
  writeFiles(dir, { "a.txt": "line\n".repeat(50_000) });
  expect((await past.diff({})).slice(40_000)).toBe("\n[Cut off here. Narrow it with a path or a range.]");
});
