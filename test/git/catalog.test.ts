import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { SessionBranch } from "../../src/git/branch.ts";
import { findSession, findSessions } from "../../src/git/catalog.ts";
import { summarize } from "../../src/git/summaries.ts";
import { gitIn, scratchRepo, writeFiles } from "../support/scratch.ts";
import { open, started } from "./support.ts";
import { FOLDER, seqs, turn, turnPath } from "./turns.ts";

const begin = (repo, name, prefix = "plan/") => new SessionBranch(repo, name, prefix + name).create(turn(0, {}, name));

async function listed(repo) {
  const found = await findSessions(repo, "plan/");
  for (const located of found) expect(await findSession(repo, "plan/", located.name)).toEqual(located);
  return found
    .map(({ name, branch, where, merged }) => `${name} ${branch} ${where}${merged ? " (merged)" : ""}`)
    .sort();
}

async function cloneOf(source, ...flags) {
  const place = { dir: join(source.top, "clone"), env: source.env };
  source.git("clone", "-q", ...flags, `file://${source.dir}`, place.dir);
  return { ...place, ...(await open(place)), git: gitIn(place.dir, place.env) };
}

function squash(git, branch) {
  git("merge", "-q", "--squash", branch);
  git("commit", "-qm", "Squash");
}

test("finds nothing in a repository with no commits", async () => {
  const { repo } = await open(scratchRepo({ files: null }));
  expect(await findSessions(repo, "plan/")).toEqual([]);
  expect(await findSession(repo, "plan/", "topic")).toBeUndefined();
  expect(await findSession(repo, "plan/", "../topic")).toBeUndefined();
});

test("finds local, remote and merged sessions, once each", async () => {
  const strange = Object.fromEntries(["-x", "a b", "a..b", "é"].map((name) => [`.botference/sessions/${name}/a`, "a"]));
  const source = await started({}, { files: strange });
  for (const name of ["theirs", "done"]) await begin(source.repo, name);
  await begin(source.repo, "elsewhere", "council/");
  source.git("branch", "plan/empty");
  source.git("branch", "plan/a/b");
  source.git("merge", "-q", "plan/done");
  source.git("branch", "-d", "plan/done");
  source.git("branch", "feature");

  const { repo, branch, git } = await cloneOf(source);
  await branch.startAt("origin/plan/topic");
  const { commit } = await branch.commit(() => turn(1));
  expect(await listed(repo)).toEqual([
    "done plan/done merged (merged)",
    "elsewhere council/elsewhere remote",
    "theirs plan/theirs remote",
    "topic plan/topic local",
  ]);
  expect(await findSession(repo, "plan/", "topic")).toMatchObject({
    commit,
    tree: git("rev-parse", `${commit}:${FOLDER}`),
  });

  git("switch", "-q", "council/elsewhere");
  git("commit", "-q", "--allow-empty", "-m", "A hand edit has no trailer");
  expect(await listed(repo)).toContain("elsewhere council/elsewhere local");
});

test("a session is merged while the main line has every turn, also after a squash", async () => {
  const { repo, branch, git, dir } = await started();
  const merged = async () => (await findSession(repo, "plan/", "topic")).merged;
  await branch.commit(() => turn(100));
  expect(await merged()).toBe(false);
  squash(git, "plan/topic");
  writeFiles(dir, { [`${FOLDER}/implementation-plan.md`]: "Ticked\n", [turnPath(101)]: "A teammate's" });
  git("add", "-A");
  git("commit", "-qm", "Go on");
  expect([await merged(), await listed(repo)]).toEqual([true, ["topic plan/topic local (merged)"]]);
  await branch.commit(() => turn(102));
  expect([await merged(), await listed(repo)]).toEqual([false, ["topic plan/topic local"]]);
});

test.each([[[]], [["--detach"]]])("checking the session out %j does not merge it", async (flags) => {
  const { repo, git } = await started();
  git("switch", "-q", ...flags, "plan/topic");
  expect(await listed(repo)).toEqual(["topic plan/topic local"]);
});

test("a branch cut from a session's neither merges it nor becomes its branch", async () => {
  const { repo, git } = await started();
  git("switch", "-qc", "feat/build", "plan/topic");
  expect(await listed(repo)).toEqual(["topic plan/topic local"]);
  git("branch", "-D", "plan/topic");
  expect(await listed(repo)).toEqual(["topic plan/topic merged"]);
  git("branch", "-f", "main");
  expect(await listed(repo)).toEqual(["topic plan/topic merged (merged)"]);
});

test("a renamed branch is found, with or without the prefix or a trailer, also by a teammate", async () => {
  const source = await started();
  const { repo, git } = source;
  git("branch", "-m", "plan/topic", "plan/topic-v2");
  expect(await listed(repo)).toEqual(["topic plan/topic-v2 local"]);
  // Turns must not go to a backup, or to the branch on which it is being built.
  for (const copy of ["plan/backup", "feat/topic"]) {
    git("branch", copy, "plan/topic-v2");
    expect(await listed(repo)).toEqual(["topic plan/topic-v2 local"]);
    git("branch", "-D", copy);
  }
  git(
    "branch",
    "-f",
    "plan/topic-v2",
    git("commit-tree", "-p", "plan/topic-v2", "-m", "By hand", "plan/topic-v2^{tree}"),
  );
  expect(await listed((await cloneOf(source)).repo)).toEqual(["topic plan/topic-v2 remote"]);
  git("branch", "-m", "plan/topic-v2", "ideas");
  git("branch", "build", "ideas");
  expect(await listed(repo)).toEqual(["topic ideas local"]);
});

test("a merge on the remote counts before it is pulled, unless the session is the remote's default", async () => {
  const source = await started();
  const { repo, git } = await cloneOf(source);
  git("remote", "set-head", "origin", "plan/topic");
  expect(await listed(repo)).toEqual(["topic plan/topic remote"]);
  await repo.git(["remote", "set-head", "origin", "--delete"]);
  squash(source.git, "plan/topic");
  git("fetch", "-q");
  expect(await listed(repo)).toEqual(["topic plan/topic remote (merged)"]);
});

test("a summary is made once for each state of a session, and one that fails spoils no other", async () => {
  const { repo, branch, git, dir } = await started();
  await begin(repo, "other");
  const make = vi.fn(seqs);
  const summaries = async (cacheKey = "1") => {
    const sessions = await findSessions(repo, "plan/");
    const made = await summarize(repo, sessions, cacheKey, make);
    return Object.fromEntries(sessions.map(({ name }, index) => [name, made[index]]));
  };
  expect(await summaries()).toEqual({ topic: [0], other: [0] });
  await branch.commit(() => turn(1));
  expect(await summaries()).toEqual({ topic: [0, 1], other: [0] });
  expect(make).toHaveBeenCalledTimes(3);
  await summaries("2");
  expect(make).toHaveBeenCalledTimes(5);

  git("switch", "-q", "plan/topic");
  writeFiles(dir, { [turnPath(1)]: "---\nformat: 3\n---\n" });
  git("commit", "-qam", "Newer");
  expect(await summaries("2")).toMatchObject({ topic: { code: "newer-format" }, other: [0] });
});

test("listing takes as many processes for many sessions as for one", async () => {
  const place = await started();
  const trace = join(place.top, "trace");
  const processes = async () => {
    writeFileSync(trace, "");
    const { repo } = await open({ ...place, env: { ...place.env, GIT_TRACE: trace } });
    const { length } = await summarize(repo, await findSessions(repo, "plan/"), "1", seqs);
    return [length, readFileSync(trace, "utf8").match(/built-in: git/g).length];
  };
  expect(await processes()).toEqual([1, 4]);
  for (const name of "abcde") await begin(place.repo, name);
  expect(await processes()).toEqual([6, 4]);
});

test("a session merged into the branch that it was planned against is listed so, also from the cache", async () => {
  const { repo, git } = await started();
  git("branch", "develop");
  const first = turn(0, {}, "late");
  const [path] = Object.keys(first.files);
  first.files[path] = first.files[path].replace("---\n", "---\nbase: develop\n");
  await new SessionBranch(repo, "late", "plan/late").create(first);
  expect(await listed(repo)).toEqual(["late plan/late local", "topic plan/topic local"]);
  git("branch", "-f", "develop", "plan/late");
  expect(await listed(repo)).toEqual(["late plan/late local (merged)", "topic plan/topic local"]);
});

test("finding the current session, however often, takes three processes, and sees an amendment's branch of 0.2", async () => {
  const place = await started();
  const trace = join(place.top, "trace");
  const { repo } = await open({ ...place, env: { ...place.env, GIT_TRACE: trace } });
  for (const _ of "ab") expect(await findSession(repo, "plan/", "topic")).toMatchObject({ where: "local" });
  expect(readFileSync(trace, "utf8").match(/built-in: git/g)).toHaveLength(3);
  await repo.git(["update-ref", "refs/remotes/origin/plan/topic-amend-1", "plan/topic"]);
  const amended = { merged: false, amendments: [{ branch: "plan/topic-amend-1" }] };
  expect(await findSession(repo, "plan/", "topic")).toMatchObject(amended);
});
