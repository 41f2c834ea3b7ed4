import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { currentSession, LocalState, setCurrentSession } from "../../src/git/local.ts";
import { scratchRepo, writeFiles } from "../support/scratch.ts";
import { open, refusal } from "./support.ts";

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

test.each(["", "{", "null", "\0\0"])("a file damaged to %j reads as nothing", async (text) => {
  const { repo } = await open(scratchRepo());
  const paths = ["current/main.json", "sessions/a/key.json", "sessions/a/spool/1.x.json"];
  writeFiles(repo.stateDir, Object.fromEntries(paths.map((path) => [path, text])));
  const state = new LocalState(repo, "a");
  state.spool("y", 1);
  expect([currentSession(repo), state.read("key"), state.spooled()]).toEqual([
    undefined,
    undefined,
    [{ id: "y", item: 1 }],
  ]);
});

test("the spool keeps its order, and what is set aside is kept", async () => {
  const { repo } = await open(scratchRepo());
  const state = new LocalState(repo, "a");
  const ids = [..."zyxwvutsrqpo"];
  for (const id of ids) state.spool(id, "first");
  state.spool("x", "second");
  state.unspool("z");
  state.unspool("absent");
  expect(JSON.parse(readFileSync(state.setAside("y"), "utf8"))).toEqual({ id: "y", item: "first" });
  expect(state.spooled()).toEqual(ids.slice(2).map((id) => ({ id, item: id === "x" ? "second" : "first" })));
  await refusal(() => state.setAside("y"), "not-spooled");
});

test("a failed write is explained", async () => {
  const { repo } = await open(scratchRepo());
  writeFiles(repo.commonDir, { botference: "a file" });
  await refusal(() => new LocalState(repo, "a").spool("x", 1), "local-state");
});
