import { join } from "node:path";
import { expect, test } from "vitest";
import { currentSession, LocalState, setCurrentSession } from "../../src/git/local.ts";
import { scratchRepo } from "../support/scratch.ts";
import { open } from "./support.ts";

test("each worktree has its own current session, and they share the rest", async () => {
  const place = scratchRepo();
  place.git("worktree", "add", "-q", "--detach", join(place.top, "main"));
  const { repo } = await open(place);
  const linked = (await open({ ...place, dir: join(place.top, "main") })).repo;
  const [a, b] = ["a", "b"].map((name) => ({ name, branch: `plan/${name}` }));
  setCurrentSession(repo, a);
  setCurrentSession(linked, b);
  expect([currentSession(repo), currentSession(linked)]).toEqual([a, b]);
  setCurrentSession(repo, undefined);
  expect([currentSession(repo), currentSession(linked)]).toEqual([undefined, b]);
  new LocalState(repo, "a").write("seats/../claude", { chat: 1 });
  expect(new LocalState(linked, "a").read("seats/../claude")).toEqual({ chat: 1 });
  expect(new LocalState(linked, "b").read("seats/../claude")).toBeUndefined();
  new LocalState(linked, "a").remove("seats/../claude");
  expect(new LocalState(repo, "a").read("seats/../claude")).toBeUndefined();
});
