import { execSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { packLooseObjects, SessionBranch } from "../../src/git/branch.ts";
import { buildCommit } from "../../src/git/commit.ts";
import { moveBranch } from "../../src/git/move.ts";
import { gitIn, scratchRepo, writeFiles } from "../support/scratch.ts";
import { expectCleanFsck, hook, open, refusal, started, until, userState } from "./support.ts";
import { PLAN, seqs, turn, turnPath } from "./turns.ts";

const plan = (text) => ({ "implementation-plan.md": text });

describe("making a branch", () => {
  test.each(["origin", "upstream"])("starts on what %s has, not on unpushed work", async (remote) => {
    const source = scratchRepo({ init: ["--initial-branch=trunk"] });
    const dir = join(source.top, "clone");
    source.git("clone", "-q", "--origin", remote, source.dir, dir);
    gitIn(dir, source.env)("commit", "-q", "--allow-empty", "-m", "Unpushed");
    const { branch } = await open({ dir, env: source.env });
    await branch.create(turn(0));
    expect(await branch.baseCommit()).toBe(source.git("rev-parse", "HEAD"));
  });

  test("remembers a given base after a long session and a merge of the main line", async () => {
    const place = scratchRepo();
    const base = place.git("rev-parse", "HEAD");
    place.git("commit", "-q", "--allow-empty", "-m", "Later");
    const { branch } = await open(place);
    const { commit } = await branch.create(turn(0), base);
    const empty = "commit refs/heads/plan/topic\ncommitter T <t@example.invalid> 1 +0000\ndata 0\n";
    const input = `${empty}from ${commit}\nmerge ${place.git("rev-parse", "HEAD")}\n${empty.repeat(600)}`;
    execSync("git fast-import --quiet", { cwd: place.dir, env: place.env, input });
    expect(await branch.baseCommit()).toBe(base);
  });

  test("refuses a name that a branch or a merged session has", async () => {
    const { branch, git } = await started();
    await refusal(branch.create(turn(0)), "session-exists");
    git("merge", "-q", "plan/topic");
    git("branch", "-d", "plan/topic");
    await refusal(branch.create(turn(1)), "session-exists");
    expect(await branch.read()).toBeUndefined();
    await refusal(() => branch.commit(() => turn(1)), "session-gone");
    await refusal(branch.startAt("HEAD^"), "session-gone");
    await branch.startAt("HEAD");
    expect(seqs(await branch.commit(() => turn(1)))).toEqual([0, 1]);
    await refusal(branch.startAt("HEAD"), "session-exists");
  });

  test("takes no name for the short id of a commit", async () => {
    const place = await started();
    const other = new SessionBranch(place.repo, "topic", `plan/x-g${place.git("rev-parse", "--short", "plan/topic")}`);
    expect(await other.read()).toBeUndefined();
  });

  test("refuses names and paths that lead elsewhere", async () => {
    const { repo, branch } = await started();
    for (const name of ["../x", "a/b", "-x", "", "a..b"]) {
      await refusal(() => new SessionBranch(repo, name, "plan/x"), "bad-session-name");
    }
    for (const name of ["-x", "plan/x.lock", "plan/x^", "a b", "plan//x", "plan/x.", "x\ny"]) {
      await refusal(() => new SessionBranch(repo, "x", name), "bad-branch");
    }
    for (const path of ["../x", "/x", ".git/config", ""]) {
      await refusal(
        branch.commit(() => turn(1, { [path]: "x" })),
        "bad-path",
      );
    }
  });
});

describe("committing", () => {
  test("does nothing when there is nothing to commit", async () => {
    const { branch, git } = await started();
    const tip = git("rev-parse", "plan/topic");
    expect((await branch.commit(() => undefined)).commit).toBe(tip);
    expect(git("rev-parse", "plan/topic")).toBe(tip);
  });

  test("builds again after a lost race, and never brings back what the user reset", async () => {
    const { branch, git } = await started();
    const seen = [];
    const meanwhile = [() => branch.commit(() => turn(1)), () => git("branch", "-f", "plan/topic", "plan/topic^")];
    const tip = await branch.commit(async (tip) => {
      seen.push(seqs(tip));
      await meanwhile.shift()?.();
      return turn(2);
    });
    expect(seen).toEqual([[0], [0, 1], [0]]);
    expect(seqs(tip)).toEqual([0, 2]);
  });

  test("builds a merge on any tree, and moves the branch only from where it was", async () => {
    const { repo, branch, git } = await started();
    const start = git("rev-parse", "plan/topic");
    const theirs = await buildCommit(repo, { ...turn(1), name: "topic", parents: [start] });
    const ours = (await branch.commit(() => turn(2))).commit;
    const onto = git("rev-parse", `${theirs}^{tree}`);
    const to = await buildCommit(repo, { ...turn(2), name: "topic", parents: [ours, theirs], onto });
    expect(await moveBranch(repo, { name: "topic", branch: "plan/topic", from: start, to })).toBe(false);
    expect(await moveBranch(repo, { name: "topic", branch: "plan/topic", from: ours, to })).toBe(true);
    expect(seqs(await branch.read())).toEqual([0, 1, 2]);
    expect(git("log", "-1", "--format=%P", "plan/topic")).toBe(`${ours} ${theirs}`);
  });

  test.each([
    ["plain", {}],
    ["another committer", { GIT_COMMITTER_NAME: "Zoë <x>", GIT_COMMITTER_EMAIL: "" }],
    ["set dates", { GIT_AUTHOR_DATE: "2001-02-03T04:05:06+0530", GIT_COMMITTER_DATE: "2002-02-03T04:05:06-0800" }],
  ])("makes the commit that git would: %s", async (_, variables) => {
    const place = await started();
    const env = { ...place.env, ...(process.env.TZ && { TZ: process.env.TZ }), ...variables };
    const { repo } = await open({ dir: place.dir, env });
    const message = "Größe: 流式\n\nBotference-Kind: reply\n";
    const id = await buildCommit(repo, { ...turn(1), message, name: "topic", parents: ["plan/topic"] });
    const seconds = Number(place.git("log", "-1", "--format=%ct", id));
    const date = `@${seconds}`;
    const byGit = gitIn(place.dir, { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date, ...env });
    expect(byGit("commit-tree", "-p", "plan/topic", "-m", message, `${id}^{tree}`)).toBe(id);
    expect(seconds).toBeGreaterThanOrEqual(env.GIT_COMMITTER_DATE ? 0 : Number(byGit("log", "-1", "--format=%ct")));
  });

  test("asks git to sync objects and refs", async () => {
    const place = await started();
    hook(place, "reference-transaction", "git config --get-regexp ^core.fsync > fsync");
    await place.branch.commit(() => turn(1));
    expect(readFileSync(join(place.dir, "fsync"), "utf8")).toBe(
      "core.fsync loose-object,reference\ncore.fsyncmethod fsync\n",
    );
  });

  test("fails when a tree that it would change is missing", async () => {
    const { dir, git, env } = await started();
    const id = git("rev-parse", "plan/topic:.botference");
    rmSync(join(dir, ".git/objects", id.slice(0, 2), id.slice(2)));
    const { repo, branch } = await open({ dir, env });
    await refusal(branch.read(), "unreadable-object");
    await refusal(buildCommit(repo, { ...turn(1), name: "topic", parents: ["plan/topic"] }), "unreadable-object");
  });

  test("tidy lets git pack what has piled up", async () => {
    const { repo, branch, dir, git } = await started();
    git("repack", "-qd");
    await branch.commit(() => turn(1));
    git("repack", "-qd");
    git("config", "gc.autoPackLimit", "1");
    packLooseObjects(repo);
    await until(() => git("count-objects", "-v").includes("packs: 1") && !existsSync(join(dir, ".git/gc.pid")));
    expect(seqs(await branch.commit(() => turn(2)))).toEqual([0, 1, 2]);
  });
});

describe("a branch that is checked out", () => {
  async function checkedOut() {
    const place = await started(plan("One\n"), { files: { "a.txt": "a\n", "b.txt": "b\n" } });
    place.git("switch", "-q", "plan/topic");
    return place;
  }

  test("is fast-forwarded around the user's own work, whatever their merge settings", async () => {
    const place = await checkedOut();
    const { branch, dir, git } = place;
    git("config", "merge.autoStash", "true");
    git("config", "merge.verifySignatures", "true");
    git("config", "branch.plan/topic.mergeOptions", "--no-ff --squash");
    hook(place, "post-merge", "touch hook-ran");
    writeFiles(dir, { "a.txt": "staged\n", "b.txt": "unstaged\n", "c.txt": "new\n" });
    git("add", "a.txt");
    await branch.checkWritable();
    const { commit } = await branch.commit(() => turn(1, plan("Two\n")));
    expect(git("rev-parse", "HEAD")).toBe(commit);
    expect(git("status", "--porcelain")).toBe("M  a.txt\n M b.txt\n?? c.txt");
    expect(git("diff", "--name-only", "HEAD^", "HEAD")).toBe(`${PLAN}\n${turnPath(1)}`);
    expect(readFileSync(join(dir, PLAN), "utf8")).toBe("Two\n");
    expectCleanFsck(place);
  });

  test("under another name is found too", async () => {
    const { branch, git } = await checkedOut();
    git("symbolic-ref", "refs/heads/alias", "refs/heads/plan/topic");
    git("symbolic-ref", "HEAD", "refs/heads/alias");
    await branch.commit(() => turn(1));
    expect(git("status", "--porcelain")).toBe("");
  });

  test("in another worktree is updated there, and holds until that one is pruned", async () => {
    const place = await started();
    const linked = join(place.top, "my worktree");
    place.git("worktree", "add", "-q", linked, "plan/topic");
    const before = userState(place);
    await place.branch.commit(() => turn(1));
    expect(gitIn(linked, place.env)("status", "--porcelain")).toBe("");
    expect(existsSync(join(linked, turnPath(1)))).toBe(true);
    expect(userState(place)).toEqual(before);
    rmSync(linked, { recursive: true });
    expect((await refusal(place.branch.checkWritable(), "branch-busy")).hint).toContain("git worktree prune");
  });

  test.each([
    ["edited", PLAN],
    ["ignored", PLAN.replace("implementation-plan", "checkpoint")],
  ])("keeps an %s file, and the hint commits it", async (_, path) => {
    const place = await checkedOut();
    writeFiles(place.dir, { [path]: "Mine\n", ".git/info/exclude": ".botference\n" });
    const before = userState(place);
    const change = turn(1, { ...plan("Two\n"), "checkpoint.md": "Two\n" });
    const { hint } = await refusal(place.branch.checkWritable(), "uncommitted-edit");
    await refusal(
      place.branch.commit(() => change),
      "uncommitted-edit",
    );
    expect({ ...userState(place), index: "" }).toEqual({ ...before, index: "" });
    expect(place.git("diff", "--cached")).toBe("");

    execSync(hint.split("`")[1], { cwd: join(place.dir, ".botference"), env: place.env });
    await place.branch.checkWritable();
    expect(place.git("show", `plan/topic:${path}`)).toBe("Mine");
  });

  test.each([
    ["rebase", "--merge"],
    ["rebase", "--apply"],
    ["merge", "--no-edit"],
  ])("does not move during a %s %s", async (verb, flag) => {
    const place = await checkedOut();
    const { branch, git } = place;
    for (const name of ["main", "plan/topic"]) {
      git("switch", "-q", name);
      writeFiles(place.dir, { "a.txt": `${name}\n` });
      git("commit", "-qam", "Edit");
    }
    expect(() => git(verb, flag, "main")).toThrow();
    const before = [userState(place), git("rev-parse", "plan/topic")];
    await refusal(branch.checkWritable(), "branch-busy");
    await refusal(
      branch.commit(() => turn(1)),
      "branch-busy",
    );
    expect([userState(place), git("rev-parse", "plan/topic")]).toEqual(before);
    git(verb, "--abort");
    expect(seqs(await branch.commit(() => turn(1)))).toEqual([0, 1]);
    expectCleanFsck(place);
  });
});
