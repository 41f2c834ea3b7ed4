import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { currentSession, LocalState } from "../../../src/git/local.ts";
import { Spool } from "../../../src/session/journal/spool.ts";
import { open, refusal } from "../../git/support.ts";
import { scratchRepo, writeFiles } from "../../support/scratch.ts";

test.each(["", "{", "null", "\0\0"])("a file damaged to %j reads as nothing", async (text) => {
  const { repo } = await open(scratchRepo());
  const paths = ["current/main.json", "sessions/a/key.json", "sessions/a/spool/1.x.json"];
  writeFiles(repo.stateDir, Object.fromEntries(paths.map((path) => [path, text])));
  const state = new LocalState(repo, "a");
  const spool = new Spool(state);
  spool.add("y", 1);
  expect([currentSession(repo), state.read("key"), spool.items()]).toEqual([
    undefined,
    undefined,
    [{ id: "y", item: 1 }],
  ]);
});

test("the spool keeps its order, and what is set aside is kept", async () => {
  const { repo } = await open(scratchRepo());
  const spool = new Spool(new LocalState(repo, "a"));
  const ids = [..."zyxwvutsrqpo"];
  for (const id of ids) spool.add(id, "first");
  spool.add("x", "second");
  spool.remove("z");
  spool.remove("absent");
  expect(JSON.parse(readFileSync(spool.setAside("y"), "utf8"))).toEqual({ id: "y", item: "first" });
  expect(spool.items()).toEqual(ids.slice(2).map((id) => ({ id, item: id === "x" ? "second" : "first" })));
  await refusal(() => spool.setAside("y"), "not-spooled");
});

test("a failed write is explained", async () => {
  const { repo } = await open(scratchRepo());
  writeFiles(repo.commonDir, { botference: "a file" });
  await refusal(() => new Spool(new LocalState(repo, "a")).add("x", 1), "local-state");
});
