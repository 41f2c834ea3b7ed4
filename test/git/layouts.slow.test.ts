import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { gitIn, scratchRepo, writeFiles } from "../support/scratch.ts";
import { expectCleanFsck, expectExactSession, open, refusal, userState } from "./support.ts";
import { seqs, turn } from "./turns.ts";

const files = { "README.md": "# Sample\n", "src/a.txt": "a\n", "docs/b.txt": "b\n" };

function cloneOf(source, ...flags) {
  const dir = join(source.top, "clone");
  source.git("config", "uploadpack.allowFilter", "true");
  source.git("clone", "-q", ...flags, flags.includes("--shared") ? source.dir : `file://${source.dir}`, dir);
  return { dir, env: source.env, git: gitIn(dir, source.env) };
}

describe("a session changes only its own files", () => {
  test("beside staged, unstaged and untracked work", async () => {
    const place = scratchRepo({ files });
    writeFiles(place.dir, { "src/a.txt": "staged\n" });
    place.git("add", "-A");
    writeFiles(place.dir, { "src/a.txt": "unstaged\n", "new.txt": "new\n" });
    await expectExactSession(place);
    expect(place.git("reflog", "plan/topic").split("\n")).toHaveLength(2);
  });

  test("in a linked worktree", async () => {
    const place = scratchRepo({ files });
    const dir = join(place.top, "linked");
    place.git("worktree", "add", "-q", dir);
    const { repo } = await expectExactSession({ ...place, dir });
    expect(repo).toMatchObject({ root: dir, commonDir: join(place.dir, ".git") });
  });

  test("from a subfolder", async () => {
    const place = scratchRepo({ files });
    const { repo } = await expectExactSession({ ...place, dir: join(place.dir, "src") });
    expect(repo).toMatchObject({
      root: place.dir,
      gitDir: join(place.dir, ".git"),
      commonDir: join(place.dir, ".git"),
    });
  });

  test("with no commits", async () => {
    const { branch } = await expectExactSession(scratchRepo({ files: null }));
    expect(await branch.baseCommit()).toBeUndefined();
  });

  test("in a submodule, and in its parent", async () => {
    const parent = scratchRepo();
    parent.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", scratchRepo({ files }).dir, "inner");
    parent.git("commit", "-qm", "Add a submodule");
    const inner = { dir: join(parent.dir, "inner"), env: parent.env };
    const { branch } = await expectExactSession(inner);
    await expectExactSession(parent);

    const git = gitIn(inner.dir, inner.env);
    git("switch", "-q", "plan/topic");
    await branch.commit(() => turn(2));
    expect(git("status", "--porcelain")).toBe("");
  });

  test.each([["--depth=1"], ["--filter=blob:none"], ["--filter=tree:0"], ["--sparse"], ["--shared"]])(
    "in a clone made with %s",
    async (flag) => {
      const source = scratchRepo({ files });
      source.git("commit", "-q", "--allow-empty", "-m", "Second");
      await expectExactSession(cloneOf(source, flag));
    },
  );

  test("in a SHA-256 repository", async () => {
    await expectExactSession(scratchRepo({ files, init: ["--object-format=sha256"] }));
  });

  test.each(["", ".botference/", ".botference/sessions/"])("with odd file names in /%s", async (folder) => {
    const odd = ["back\\slash", "new\nline", "é", ".botference.txt", ".botference0", "topic.txt", "topic-a/b"];
    const place = scratchRepo({ files: Object.fromEntries(odd.map((name) => [`${folder}${name}`, name])) });
    writeFileSync(join(place.dir, folder, "run.sh"), "", { mode: 0o755 });
    place.git("add", "-A");
    // A name that is not UTF-8 goes straight into the index, since macOS cannot store one.
    const input = Buffer.from(`100644 ${place.git("rev-parse", `:${folder}run.sh`)}\t${folder}latin\xe9\n`, "latin1");
    execFileSync("git", ["update-index", "--index-info"], { cwd: place.dir, env: place.env, input });
    place.git("commit", "-qm", "Odd names");
    await expectExactSession(place);
  });

  test("beside the config and another session", async () => {
    const kept = { ".botference/config.yml": "a: 1\n", ".botference/sessions/other/turns/000/a.md": "a" };
    await expectExactSession(scratchRepo({ files: kept }));
  });

  test.each(["mon dépôt d'été", "two\nlines"])("in a folder called %j", async (folder) => {
    await expectExactSession(scratchRepo({ folder }));
  });

  test("with core.autocrlf and another commit encoding", async () => {
    const place = scratchRepo({ files });
    place.git("config", "core.autocrlf", "true");
    place.git("config", "i18n.commitEncoding", "ISO-8859-1");
    const { branch } = await expectExactSession(place);
    await branch.commit(() => ({ ...turn(2), message: "-é\0\n# kept" }));
    expect(place.git("log", "-1", "--encoding=UTF-8", "--format=%B", "plan/topic")).toBe("-é\n# kept\n");
  });

  test("with .botference in .gitignore", async () => {
    const place = scratchRepo({ files: { ".gitignore": ".botference\n" } });
    const { branch } = await expectExactSession(place);
    place.git("switch", "-q", "plan/topic");
    await branch.checkWritable();
    await branch.commit(() => turn(2, { "implementation-plan.md": "New\n" }));
    expect(place.git("status", "--porcelain", "--ignored")).toBe("");
  });

  test.each([
    ["relative", "", () => ({ GIT_DIR: ".git", GIT_INDEX_FILE: ".git/index.lock" })],
    ["relative, from a subfolder", "src", () => ({ GIT_DIR: ".git", GIT_WORK_TREE: "." })],
    ["absolute, from a subfolder", "src", (dir) => ({ GIT_DIR: join(dir, ".git") })],
    ["another repository's", "", () => ({ GIT_DIR: join(scratchRepo().dir, ".git") })],
  ])("with a hook's GIT_DIR: %s", async (_, folder, variables) => {
    const place = scratchRepo({ files });
    const env = { ...place.env, ...variables(place.dir) };
    const { repo } = await expectExactSession({ ...place, dir: join(place.dir, folder) }, env);
    expect(repo.root).toBe(place.dir);
    expect(repo.env).toEqual(place.env);
  });

  test("with a git folder that only GIT_DIR names", async () => {
    const place = scratchRepo({ files });
    renameSync(join(place.dir, ".git"), join(place.top, "apart"));
    const env = { ...place.env, GIT_DIR: "../../apart", GIT_WORK_TREE: place.dir };
    await expectExactSession({ dir: join(place.dir, "src"), env });
  });
});

describe("a partial clone", () => {
  async function partial() {
    const source = scratchRepo({ files: { ...files, ".botference/config.yml": "a: 1\n" } });
    const { branch } = await open(source);
    await branch.create(turn(0, Object.assign({}, ...[1, 2, 3, 100, 101].map((seq) => turn(seq).files))));
    const clone = cloneOf(source, "--filter=blob:none", "--no-checkout");
    const opened = await open(clone);
    await opened.branch.startAt("origin/plan/topic");
    const fetches = () =>
      readdirSync(join(clone.dir, ".git/objects/pack")).filter((f) => f.endsWith(".pack")).length - 1;
    return { ...opened, clone, fetches, goOffline: () => renameSync(source.dir, `${source.dir}-away`) };
  }

  test("fetches a session's files in one go, and then appends offline", async () => {
    const { branch, clone, fetches, goOffline } = await partial();
    expect(seqs(await branch.read())).toEqual([0, 1, 2, 3, 100, 101]);
    expect(fetches()).toBe(1);
    goOffline();
    expect(seqs(await branch.commit(() => turn(102)))).toHaveLength(7);
    expectCleanFsck(clone);
  });

  test("fails to read what it cannot fetch", async () => {
    const { branch, goOffline } = await partial();
    goOffline();
    await refusal(branch.read(), "git-failed");
  });
});

describe("bf refuses, and changes nothing,", () => {
  async function expectRefused(place, code, checked = true) {
    const before = userState(place);
    const refs = place.git("for-each-ref");
    const { branch } = await open(place);
    if (checked) await refusal(branch.checkWritable(), code);
    const error = await refusal(branch.create(turn(0)), code);
    expect([userState(place), place.git("for-each-ref")]).toEqual([before, refs]);
    expectCleanFsck(place);
    return error;
  }

  test.each(["plan", "plan/topic/old"])("when a branch %s is in the way", async (other) => {
    const place = scratchRepo();
    place.git("branch", other);
    expect((await expectRefused(place, "branch-in-the-way")).hint).toContain(`git branch -m ${other} `);
    await (await open(place, "topic", "council/")).branch.create(turn(0));
  });

  test("with no identity", async () => {
    const place = scratchRepo();
    writeFiles(place.env.HOME, { ".gitconfig": "[user]\nuseConfigOnly = true\n" });
    await expectRefused(place, "no-identity");
  });

  test("when .botference is a file", async () => {
    await expectRefused(scratchRepo({ files: { ".botference": "mine\n" } }), "path-in-the-way", false);
  });

  test("when the commit cannot be signed", async () => {
    const place = scratchRepo();
    place.git("config", "commit.gpgsign", "true");
    place.git("config", "gpg.program", "false");
    await expectRefused(place, "signing-failed", false);
  });

  test("outside a worktree, or without git", async () => {
    const { top, dir, env, git } = scratchRepo();
    mkdirSync(join(top, "plain"));
    git("init", "-q", "--bare", join(top, "bare"));
    await refusal(open({ dir: join(top, "plain"), env: { ...env, GIT_CEILING_DIRECTORIES: top } }), "not-a-repository");
    await refusal(open({ dir: join(top, "bare"), env }), "bare-repository");
    await refusal(open({ dir: join(dir, ".git"), env }), "bare-repository");
    await refusal(open({ dir: join(top, "absent"), env }), "no-folder");
    await refusal(open({ dir, env: { ...env, PATH: join(top, "plain") } }), "git-missing");
  });

  test("in another user's repository", async () => {
    const { dir, env } = scratchRepo();
    const error = await refusal(open({ dir, env: { ...env, GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" } }), "foreign-owner");
    expect(error.hint).toContain(`safe.directory ${dir}`);
  });
});
