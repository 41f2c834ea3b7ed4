import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectCleanFsck, hook, userState } from "../git/support.ts";
import { writeFiles } from "../support/scratch.ts";
import { alone, BRANCH, converge, FOLDER, team } from "./support.ts";

test.each([[[]], [["--object-format=sha256"]]])("both keep every turn, in one order %j", async (init) => {
  const { a, b } = await team({ init });
  await a.tell("From A");
  await b.tell("From B");
  const before = userState(b);
  expect((await a.ok("sync")).stdout).toContain("Pushed 2 commits to plan/topic on origin.");
  expect((await b.ok("sync")).stdout).toContain("Received 2 turns from origin.\nPushed 3 commits");
  await converge(a, b);

  expect((await a.said()).toSorted()).toEqual(["First", "From A", "From B"]);
  expect(await a.entries()).toEqual(await b.entries());
  expect(userState(b)).toEqual(before);
  expectCleanFsck(b);
});

test("each one's seats hear the other's turns exactly once", async () => {
  const { a, b } = await team();
  await a.tell("Alpha point");
  await b.tell("Beta point");
  await converge(a, b);
  for (const [who, words] of [
    [a, "Beta point"],
    [b, "Alpha point"],
  ]) {
    await who.tell("Go on");
    await who.tell("And again");
    expect(who.calls.map(({ prompt }) => prompt.split(words).length - 1).slice(-3)).toEqual([0, 1, 0]);
    expect(who.calls.slice(-2).map(({ mode }) => mode)).toEqual(["resume", "resume"]);
  }
});

test("only the session's branch is pushed, whatever the user's settings", async () => {
  const { a, remote } = await alone();
  a.git("tag", "-am", "Private", "v1");
  a.git("branch", "private");
  a.git("config", "push.followTags", "true");
  a.git("config", "remote.origin.mirror", "true");
  a.git("config", "remote.origin.push", "+refs/*:refs/*");
  await a.sync();
  expect(remote("for-each-ref", "--format=%(refname)")).toBe(`refs/heads/main\nrefs/heads/${BRANCH}`);
});

test("a dry run lists what would go, and moves nothing", async () => {
  const { a, remote } = await alone();
  const tip = a.tip();
  expect((await a.sync("--dry-run")).outgoing).toEqual([{ commit: tip, subject: "session: Topic" }]);
  expect([a.tip(), remote("branch", "--list", BRANCH)]).toEqual([tip, ""]);
});

test("a push that somebody overtakes is merged and tried again", async () => {
  const { a, b, remote } = await team();
  await a.tell("From A");
  await b.tell("From B");
  hook(b, "pre-push", `rm "$0"; git -C '${a.dir}' push -q origin ${BRANCH}`);
  expect((await b.sync()).received).toHaveLength(2);
  expect(remote("rev-parse", BRANCH)).toBe(b.tip());
  expect((await b.said()).toSorted()).toEqual(["First", "From A", "From B"]);
});

test.each([false, true])("a reverted turn stays removed (after a rebase: %s)", async (rebased) => {
  const { a, reviewer } = await team();
  await a.tell("Regretted");
  await a.sync();
  const other = reviewer();
  if (rebased) {
    other.advanceMain();
    other.git("rebase", "-q", "main");
  }
  other.git("revert", "--no-edit", "HEAD", "HEAD~");
  other.git("push", "-qf");
  await a.tell("Later");
  expect((await a.ok("sync")).stderr).toContain("2 turns were removed on origin.");
  expect(await a.said()).toEqual(["First", "Later"]);
});

test("turns that a force-push dropped by mistake can be restored", async () => {
  const { a, b, remote } = await team();
  await a.tell("From A");
  await a.sync();
  await b.tell("From B");
  b.git("push", "-qf", "origin", BRANCH);
  expect(await a.refused()).toContain("bf sync --restore");
  await a.sync("--restore");
  expect((await a.said()).toSorted()).toEqual(["First", "From A", "From B"]);
  expect(remote("rev-parse", BRANCH)).toBe(a.tip());
});

test.each([false, true])("a teammate's rebase is followed (checked out: %s)", async (checkedOut) => {
  const { a, reviewer } = await team();
  const other = reviewer();
  other.advanceMain();
  other.git("rebase", "-q", "main");
  other.git("push", "-qf");
  if (checkedOut) a.git("switch", "-q", BRANCH);
  writeFiles(a.dir, { "staged.txt": "Mine\n" });
  a.git("add", "staged.txt");
  expect(await a.sync()).toMatchObject({ pushed: 0 });
  expect(a.tip()).toBe(other.git("rev-parse", "HEAD"));
  expect(a.git("status", "--porcelain")).toBe("A  staged.txt");
});

test("a turn that the user reworded by rewriting the branch stays reworded", async () => {
  const { a, b } = await team();
  const file = a.git("diff", "--name-only", `${BRANCH}~`, BRANCH);
  a.git("switch", "-q", BRANCH);
  writeFiles(a.dir, { [file]: readFileSync(join(a.dir, file), "utf8").replace("nothing to add", "better words") });
  a.git("commit", "-qa", "--amend", "--no-edit");
  expect((await a.ok("sync")).stderr).toContain("You rewrote commits that origin has.");
  await b.sync();
  expect((await b.entries()).at(-1).body).toContain("better words");
});

test("a merge of main on the remote reaches a checked-out branch", async () => {
  const { a, reviewer } = await team();
  const other = reviewer();
  other.advanceMain();
  other.git("merge", "-q", "--no-edit", "main");
  other.git("push", "-q");
  a.git("switch", "-q", BRANCH);
  await a.tell("Meanwhile");
  expect(await a.sync()).toMatchObject({ commits: 2, pushed: 3 });
  expect(readFileSync(join(a.dir, "code.txt"), "utf8")).toBe("New work\n");
  expect(a.git("status", "--porcelain")).toBe("");
});

test("a merge of main made here is kept and published", async () => {
  const { a, b, reviewer, remote } = await team();
  reviewer().advanceMain();
  a.git("fetch", "-q");
  a.git("switch", "-q", BRANCH);
  a.git("merge", "-q", "--no-edit", "origin/main");
  await b.tell("From B");
  await converge(b, a);
  expect(remote("show", `${BRANCH}:code.txt`)).toBe("New work");
  expect(await a.said()).toEqual(["First", "From B"]);
});

test("another file of the folder that both changed waits for a choice", async () => {
  const { a, reviewer } = await team();
  const other = reviewer();
  other.commit({ [`${FOLDER}/notes.md`]: "Theirs\n" });
  other.git("push", "-q");
  a.git("switch", "-q", BRANCH);
  writeFiles(a.dir, { [`${FOLDER}/notes.md`]: "Ours\n" });
  a.git("add", FOLDER);
  a.git("commit", "-qm", "Notes");
  expect(await a.refused()).toContain("notes.md");
  await a.sync("--ours");
  expect(await a.stored("notes.md")).toBe("Ours\n");
});

test.each([[["--depth", "1"]], [["--single-branch"]], [["--filter=blob:none"]]])("a clone with %j", async (flags) => {
  const { a, cloneAs, remote } = await team();
  remote("config", "uploadpack.allowFilter", "true");
  const c = cloneAs("third", "--branch", BRANCH, ...flags);
  await a.tell("From A");
  await c.tell("From C");
  await converge(a, c);
  expect((await c.said()).toSorted()).toEqual(["First", "From A", "From C"]);
});

test("a shallow clone is deepened to find the merge base", async () => {
  const { a, cloneAs } = await team();
  const c = cloneAs("third", "--branch", BRANCH, "--depth", "1");
  await c.tell("From C");
  await a.tell("From A");
  await a.sync();
  c.git("fetch", "-q", "--depth", "1");
  expect(() => c.git("merge-base", BRANCH, `origin/${BRANCH}`)).toThrow();
  expect(await c.sync()).toMatchObject({ commits: 2, pushed: 3 });
});

test("a branch that was deleted after its merge comes back only for new turns", async () => {
  const { a, b, reviewer, remote } = await team({ drafted: true });
  await b.tell("From B");
  await b.sync();
  const other = reviewer();
  other.git("switch", "-q", "main");
  other.git("merge", "--squash", BRANCH);
  other.git("commit", "-qm", "The plan");
  other.git("push", "-q", "origin", "main", `:${BRANCH}`);

  expect((await b.ok("sync")).stdout).toContain("merged into main on origin");
  expect(await a.sync()).toMatchObject({ pushed: 0, mergedInto: "main" });
  expect(await a.said()).toEqual(["First", "From B"]);
  expect(remote("branch", "--list", BRANCH)).toBe("");

  await b.tell("One more thing");
  await b.sync();
  expect(remote("diff", "--name-only", `main...${BRANCH}`, "--", `${FOLDER}/turns`).split("\n")).toHaveLength(2);
});

test("a merge is signed when the user signs", async () => {
  const { a, b } = await team();
  await a.tell("From A");
  await a.sync();
  await b.tell("From B");
  const signature = "-----BEGIN PGP SIGNATURE-----\\n\\nmade-up\\n-----END PGP SIGNATURE-----\\n";
  hook(b, "signer", `cat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; printf -- '${signature}'`);
  b.git("config", "gpg.program", join(b.dir, ".git/hooks/signer"));
  b.git("config", "commit.gpgsign", "true");
  await b.sync();
  expect(b.git("cat-file", "commit", BRANCH)).toMatch(/parent .*\nparent [\s\S]*gpgsig -----BEGIN/);
});
