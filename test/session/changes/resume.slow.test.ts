import { expect, test } from "vitest";
import { say } from "../../support/council.ts";
import { cloneOf, lastModes, sightOf, squash, talked, tell } from "../support.ts";

const reasons = async (room, name = "export") => (await room.json("resume", name)).seats.map(({ why }) => why);

test("on the same machine the seats carry on in their native chats, after a whole draft too", async () => {
  const room = await talked(undefined, { codex: [say("Batch.\r\nSurely.\n", { questions: ["How large?"] })] });
  await room.ok("draft");
  await room.ok("finalize");
  await room.ok("new", "Other");
  expect((await room.ok("resume", "EXP")).stdout).toMatchInlineSnapshot(`
    "Export
    export: finalized, lead @claude, last turn just now

      [Test] asked @claude for a draft, with up to 2 rounds of review
      [Claude] drafted the plan: chunked export
      [Codex] signed off the plan: codex has nothing to add.
      [Test] finalized the plan

    Q1. How large?

    @claude carries on in its native chat.
    @codex carries on in its native chat.
    "
  `);
  await tell(room, "And now?");
  expect(lastModes(room)).toEqual(["resume", "resume"]);
});

test.each([
  ["other-clone", []],
  ["shallow-clone", ["--depth=1", "--no-single-branch"]],
])("%s: the seats are briefed from the log", async (why, flags) => {
  const clone = cloneOf(await talked(), ...flags);
  expect(await reasons(clone, "latest")).toEqual([why, why]);
  await tell(clone, "And now?");
  expect(lastModes(clone)).toEqual(["new", "new"]);
  expect(sightOf(clone, "codex")).toContain("Stream or batch?");
});

test("a squashed session goes on from published work, and ends again when it is merged again", async () => {
  const room = await talked();
  squash(room);
  room.git("branch", "-D", "plan/export");
  const clone = cloneOf(room);
  clone.git("commit", "--allow-empty", "-qm", "Unpushed");
  expect(await reasons(clone)).toEqual(["merged", "merged"]);
  await clone.ok("rename", "Export, again");
  await tell(clone, "And now?");
  expect(sightOf(clone, "claude")).toContain("Stream or batch?");
  expect(await clone.json("status")).toMatchObject({ session: "export", stage: "talking" });
  expect(clone.git("log", "--format=%s", "plan/export")).not.toContain("Unpushed");

  squash(clone);
  expect((await tell(clone, "Next topic")).stderr).toContain("starts a new one");
});

test("resuming before a merge does not keep the session current after it", async () => {
  const room = await talked();
  await room.ok("resume", "export");
  squash(room);
  expect((await tell(room, "Next topic")).stderr).toContain("starts a new one");
});

test("says when another copy has more than the local branch", async () => {
  const room = await talked();
  const clone = cloneOf(room);
  clone.git("branch", "plan/export", "origin/plan/export");
  await tell(room, "More");
  clone.git("fetch", "-q");
  expect((await clone.ok("resume", "export")).stderr).toMatch(/origin\/plan\/export has 3 commits.*bf sync/s);

  squash(room);
  room.git("branch", "-D", "plan/export");
  clone.git("pull", "-q", "--prune");
  expect((await clone.ok("resume", "export")).stderr).toContain("merged with 3 more entries");
});

test("gives each seat's own reason", async () => {
  const room = await talked([]);
  await tell(room, "Only you", "@claude");
  expect(await reasons(room)).toEqual([null, "not-spoken"]);
  await tell(room, "Both");
  await room.ok("relay", "@codex");
  expect(await reasons(room)).toEqual([null, "relayed"]);
  room.git("branch", "-f", "plan/export", "plan/export~4");
  expect((await reasons(room))[0]).toBe("rewritten");
  await room.ok("fork", "Other");
  expect(await reasons(room, "other")).toEqual(["forked", "forked"]);
});

test("an ambiguous prefix, or no name in a script, lists the candidates", async () => {
  const room = await talked([]);
  await room.ok("new", "Export CSV");
  for (const args of [["ex"], []]) {
    const { exit, stderr } = await room.bf("resume", ...args);
    expect([exit, stderr.match(/^ {2}export(-csv)?\b/gm).length]).toEqual([2, 2]);
  }
  await room.ok("archive");
  expect(await room.json("resume", "latest")).toMatchObject({ session: "export" });
});

test("the start of a title resumes a session whose name is in another script", async () => {
  const room = await talked([]);
  for (const title of ["Экспорт данных", "Экспорт отчётов"]) await room.ok("new", title);
  expect(await room.json("resume", "экспорт д")).toMatchObject({ session: "eksport-dannykh" });
  expect(await room.bf("resume", "Экспорт")).toMatchObject({ exit: 2, stderr: expect.stringContaining("dannykh") });
  expect((await room.bf("resume", "Импорт")).stderr).toContain("There is no session called");
});

test("a relay that was taken back is not mistaken for a fresh clone", async () => {
  const room = await talked();
  await room.ok("relay", "@claude");
  await room.ok("undo");
  expect((await room.json("resume", "export")).seats.map(({ why }) => why)).toEqual(["rewritten", null]);
});
