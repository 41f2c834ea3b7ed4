import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { planText, say } from "../../support/council.ts";
import { cloneOf, squash, talked, tell } from "../support.ts";

test("a fork has its parent's base and its own folder, and both merge without a clash", async () => {
  const room = await talked(["First", "Second"]);
  const base = room.git("rev-parse", "main");
  await room.ok("draft");
  room.git("commit", "--allow-empty", "-qm", "Move on");
  const parent = await room.entries();
  const tip = room.git("rev-parse", "plan/export");

  expect(await room.json("fork", "4", "Batch", "instead")).toMatchObject({
    session: "batch-instead",
    from: { session: "export", turn: 4 },
  });
  const [first, ...rest] = await room.entries();
  expect(first.session).not.toBe(parent[0].session);
  expect(first.origin).toEqual({ session: parent[0].session, name: "export", entry: parent[3].id });
  expect(rest).toEqual([...parent.slice(1, 4), expect.objectContaining({ kind: "fork", title: "Batch instead" })]);
  expect(room.git("rev-parse", "plan/batch-instead^")).toBe(base);
  expect(room.git("ls-tree", "--name-only", "plan/batch-instead:.botference/sessions")).toBe("batch-instead");
  expect(room.git("rev-parse", "plan/export")).toBe(tip);

  room.script.claude = [say(planText("One batch."))];
  await room.ok("draft");
  room.git("merge", "--no-edit", "plan/export");
  room.git("merge", "--no-edit", "plan/batch-instead");
  expect((await room.json("sessions")).sessions.map(({ stage }) => stage)).toEqual(["merged", "merged"]);
});

test("with no point it copies all that stands, with a hand edit, the pages and the working copy", async () => {
  const room = await talked();
  await room.ok("draft");
  await room.ok("finalize");
  await tell(room, "A regret");
  await room.ok("undo");
  appendFileSync(join(room.dir, ".botference/local/export/implementation-plan.md"), "\nMy note.\n");
  expect(await room.json("fork")).toMatchObject({ session: "export-fork", title: "Export (fork)" });
  expect(await room.stored("checkpoint.md")).toContain("T1");
  expect(await room.stored(".gitattributes")).toContain("-text");
  expect(readFileSync(join(room.dir, ".botference/local/export-fork/implementation-plan.md"), "utf8")).toContain(
    "My note.",
  );
  expect(() => room.git("grep", "regret", "plan/export-fork")).toThrow();
});

test("a fork half way through a thread can be continued", async () => {
  const room = await talked();
  await room.ok("fork", "plan/export~1");
  await room.ok("continue");
  expect((await room.turns()).map((turn) => turn.split(":")[1])).toEqual([
    "message",
    "reply",
    "fork",
    "continue",
    "reply",
  ]);
});

test("a word that could be read two ways, or that names nothing, is refused", async () => {
  const room = await talked();
  room.git("tag", "2", "plan/export");
  for (const [word, problem] of [
    ["2", "both a turn and a commit"],
    ["2027", "no turn 2027; its last is 4"],
    ["abc1234", "cannot find the commit"],
    ["main", "does not hold the session"],
    ["plan/export~99", "cannot find the commit"],
  ]) {
    expect((await room.bf("fork", word, "roadmap")).stderr).toContain(problem);
  }
  expect((await room.json("sessions")).sessions).toHaveLength(1);
  const forked = (...args) => room.json("fork", "--session", "export", ...args);
  expect(await forked("--turn", "2")).toMatchObject({ from: { turn: 2 } });
  expect(await forked("--commit", "2")).toMatchObject({ from: { turn: 4 } });
  expect(await forked("--title", "2027")).toMatchObject({ title: "2027" });
  expect(await forked("decade", "view")).toMatchObject({ title: "decade view" });
});

test("a turn number that two clones both used asks for an id", async () => {
  const room = await talked();
  await room.ok("lead", "@claude");
  room.git("branch", "mine", "plan/export");
  room.git("branch", "-f", "plan/export", "plan/export^");
  await room.ok("lead", "@codex");
  room.git("checkout", "-q", "plan/export");
  room.git("merge", "--no-edit", "mine");
  room.git("checkout", "-q", "main");
  const [, id] = /bf fork (\w+)/.exec((await room.bf("fork", "5")).stderr);
  expect(await room.json("fork", id)).toMatchObject({ from: { entry: id } });
});

test("forks a session that is only on the remote, in a shallow clone, or merged", async () => {
  const room = await talked();
  const base = room.git("rev-parse", "main");
  room.git("commit", "--allow-empty", "-qm", "Move on");
  const [full, shallow] = [cloneOf(room), cloneOf(room, "--depth=1", "--no-single-branch")];
  await full.ok("fork", "--session", "export", "Other");
  expect(full.git("rev-parse", "plan/other^")).toBe(base);
  expect((await shallow.ok("fork", "--session", "export", "Other")).stderr).toContain("too shallow");
  expect(shallow.git("rev-parse", "plan/other^")).toBe(room.git("rev-parse", "main"));

  squash(room);
  room.git("branch", "-D", "plan/export");
  await room.ok("fork", "2", "Other");
  expect(await room.turns()).toEqual(["user:message", "user:fork"]);
  expect(room.git("branch", "--list", "plan/*").trim()).toBe("plan/other");
});

test("forks a session that began with a root commit", async () => {
  const room = await talked(undefined, {}, { files: null });
  await room.ok("fork", "Other");
  expect(room.git("rev-list", "--count", "plan/other")).toBe("1");
});
