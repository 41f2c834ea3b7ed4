// Where a session goes: the branch that it was planned against, git's own rules for remotes, and a new project.
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { council, planText, say } from "../support/council.ts";
import { gitIn, scratchRepo, writeFiles } from "../support/scratch.ts";
import { BRANCH, drafted, REVIEW } from "./support.ts";

function withRemote(options) {
  const place = scratchRepo(options);
  const addRemote = (name) => {
    const path = join(place.top, `${name}.git`);
    place.git("init", "-q", "--bare", path);
    place.git("remote", "add", name, path);
    return Object.assign(gitIn(path, place.env), { path });
  };
  return { ...council({}, { repo: place }), origin: addRemote("origin"), addRemote };
}

function commit({ dir, git }, file) {
  writeFiles(dir, { [file]: "Work\n" });
  git("add", file);
  git("commit", "-qm", `Add ${file}`);
}

const branchesOf = (remote) => remote("branch", "--format=%(refname:short)").split("\n").join(" ");

test("a request targets the branch that was planned against, says so first, and --base moves it", async () => {
  const author = await drafted({}, (repo) => {
    repo.git("switch", "-qc", "develop");
    commit(repo, "next.txt");
    repo.git("push", "-qu", "origin", "develop");
    repo.git("switch", "-qc", "feat/mine");
    commit(repo, "private.txt");
  });
  const { ok, bf, json, git, site, bare } = author;
  expect((await author.entries())[0].base).toBe("develop");
  expect(git("merge-base", BRANCH, "HEAD")).toBe(git("rev-parse", "develop"));
  for (const flags of [
    ["--base", "nope"],
    ["--repo", "elsewhere.invalid/a/b"],
    ["--repo", "../.."],
  ]) {
    expect(await bf("pr", ...flags)).toMatchObject({ exit: 2 });
  }
  expect(branchesOf(bare)).toBe("develop main");

  expect((await ok("pr")).stderr).toMatch(/into develop of author\/sample.*sessions\/export\/.*bf rename --name/s);
  expect(site.pull.base.ref).toBe("develop");
  const moved = await ok("pr", "--base", "main");
  expect(moved.stderr).toContain("began on develop, so the request also holds whatever main lacks");
  expect(moved.stderr).not.toContain("bf rename");
  expect(await json("pr")).toMatchObject({
    action: "unchanged",
    target: { repository: "author/sample", base: "main" },
  });

  bare("branch", "-M", REVIEW, "develop");
  git("fetch", "-q");
  expect((await json("sessions")).sessions).toMatchObject([{ stage: "merged" }]);
});

test("the title is the plan's own, and follows it", async () => {
  const { ok, site, script } = await drafted();
  await ok("pr");
  expect(site.pull.title).toBe("Plan: Chunked export");
  script.claude = [say(planText().replace("Chunked export", "Implementation plan: Streamed export"))];
  await ok("draft", "0");
  await ok("pr");
  expect(site.pull.title).toBe("Plan: Streamed export");
  await ok("undo");
  await ok("pr");
  expect(site.pull.title).toBe("Plan: Chunked export");
});

test("a new project's plan becomes no default branch, and is proposed on top of the first commit", async () => {
  const author = withRemote({ files: null });
  const { ok, bf, git, origin } = author;
  await ok("new", "Export");
  await ok("ask", "@claude", "Batch or stream?");
  await ok("draft", "0");
  for (const command of ["sync", "pr"]) {
    expect(await bf(command)).toMatchObject({
      exit: 1,
      stderr: expect.stringMatching(/origin is empty.*git commit --allow-empty.*git push -u origin main/s),
    });
  }
  expect(branchesOf(origin)).toBe("");

  commit(author, "README.md");
  git("push", "-qu", "origin", "main");
  await ok("pr");
  expect(origin("merge-base", "main", REVIEW)).toBe(git("rev-parse", "main"));
  expect(origin("diff", "--name-only", "main", REVIEW, "--", ":!.botference")).toBe("");
});

test("git's settings say where the branch is pulled from and pushed to", async () => {
  const { ok, json, git, origin, addRemote } = withRemote();
  const [fork, mirror] = [addRemote("fork"), addRemote("mirror")];
  for (const name of ["origin", "fork", "mirror"]) git("push", "-q", name, "main");
  await ok("new", "Export");

  // Tracking the default branch never makes a push go to it.
  git("branch", "-q", "-u", "origin/main", BRANCH);
  git("config", "push.default", "upstream");
  await ok("sync");
  expect([origin("rev-parse", "main"), branchesOf(origin)]).toEqual([git("rev-parse", "main"), `main ${BRANCH}`]);

  git("branch", "-q", "-u", `origin/${BRANCH}`, BRANCH);
  git("config", "remote.pushDefault", "fork");
  const theirs = origin("commit-tree", "-p", BRANCH, "-m", "A teammate's", `${BRANCH}^{tree}`);
  origin("branch", "-f", BRANCH, theirs);
  expect(await json("sync")).toMatchObject({ remote: "fork", commits: 1 });
  expect(fork("rev-parse", BRANCH)).toBe(theirs);

  git("config", "remote.fork.pushurl", mirror.path);
  git("config", "remote.fork.push", "refs/heads/*:refs/heads/me/*");
  expect(await json("sync")).toMatchObject({ branch: `me/${BRANCH}`, pushed: 2 });
  expect(await json("sync")).toMatchObject({ pushed: 0 });
  expect(branchesOf(mirror)).toBe(`main me/${BRANCH}`);
});

test("a renamed branch keeps its published name, and a failing pre-push hook is heard", async () => {
  const { ok, bf, json, git, dir, origin } = withRemote();
  git("push", "-q", "origin", "main");
  await ok("new", "Export");
  await ok("sync");
  git("branch", "-m", BRANCH, "plan/export-v2");
  git("switch", "-qc", "feat/build", "plan/export-v2");
  await ok("decide", "No new dependency.");

  writeFiles(dir, { ".git/hooks/pre-push": "#!/bin/sh\necho 'To fix: Connection refused in lint'\nexit 1\n" });
  chmodSync(join(dir, ".git/hooks/pre-push"), 0o755);
  expect((await bf("sync")).stderr).toMatch(/was stopped.*To fix: Connection refused in lint/s);
  git("config", "core.hooksPath", "none");
  expect(await json("sync")).toMatchObject({ session: "export", branch: BRANCH, pushed: 1 });
  expect(branchesOf(origin)).toBe(`main ${BRANCH}`);
  git("push", "-q", "origin", "plan/export-v2");
  expect(await json("sync")).toMatchObject({ branch: "plan/export-v2" });
});

test("nothing of a deleted session reaches the next of its name, and its edit is kept", async () => {
  const { ok, git, dir, turns } = council();
  await ok("new", "Export");
  await ok("ask", "@claude", "Batch or stream?");
  await ok("draft", "0");
  const admitted = ".git/botference/sessions/export/admitted.json";
  writeFiles(dir, { ".botference/local/export/implementation-plan.md": planText("Mine."), [admitted]: '["stranger"]' });
  git("branch", "-D", BRANCH);

  await ok("new", "Export");
  await ok("decide", "Start again.");
  expect([await turns(), existsSync(join(dir, admitted))]).toEqual([["user:ruling"], false]);
  const kept = readdirSync(join(dir, ".botference/local")).find((name) => name.startsWith("export~"));
  expect(readFileSync(join(dir, ".botference/local", kept, "implementation-plan.md"), "utf8")).toContain("Mine.");
});
