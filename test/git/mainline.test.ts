import { expect, test } from "vitest";
import { defaultBranches, nearestPublishedBranch, startingPoint } from "../../src/git/mainline.ts";
import { scratchRepo } from "../support/scratch.ts";
import { open } from "./support.ts";

test("a session is planned against the published branch that its work is on, never a stale main or a plan", async () => {
  const place = scratchRepo();
  const { git } = place;
  const start = async () => startingPoint((await open(place)).repo, "plan/");
  const commit = () => {
    git("commit", "-q", "--allow-empty", "-m", "Work");
    return git("rev-parse", "HEAD");
  };
  const publish = (branch) => git("update-ref", `refs/remotes/origin/${branch}`, "HEAD");
  const first = git("rev-parse", "HEAD");
  expect(await start()).toEqual({ commit: first, base: "main" });

  publish("main");
  publish("trunk");
  git("switch", "-qc", "mine");
  expect(await start()).toEqual({ commit: first, base: undefined });
  git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk");
  expect(await start()).toEqual({ commit: first, base: "trunk" });

  const second = commit();
  publish("develop");
  commit();
  publish("plan/other");
  expect(await start()).toEqual({ commit: second, base: "develop" });
  git("switch", "-qc", "plan/other");
  expect(await start()).toEqual({ commit: second, base: "develop" });

  // What is asked of a session that noted no base.
  const { repo } = await open(place);
  expect(await nearestPublishedBranch(repo, first, "plan/")).toMatchObject({ branch: "trunk", isDefault: true });
  expect(await nearestPublishedBranch(repo, second, "plan/")).toMatchObject({ branch: "develop" });
});

test("within one command, the default branch follows anybody's fetch, and a new one is seen once bf has run git", async () => {
  const place = scratchRepo();
  const { git } = place;
  const { repo } = await open(place);
  const remote = async () => (await defaultBranches(repo)).find((line) => line.remote)?.commit;
  expect(await remote()).toBeUndefined();
  await repo.git(["update-ref", "refs/remotes/origin/main", "HEAD"]);
  expect(await remote()).toBe(git("rev-parse", "HEAD"));
  git("commit", "-q", "--allow-empty", "-m", "Work");
  git("update-ref", "refs/remotes/origin/main", "HEAD");
  expect(await remote()).toBe(git("rev-parse", "HEAD"));
});
