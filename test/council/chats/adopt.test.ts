import { readFileSync, rmSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { sightOf, tell } from "../../session/support.ts";
import { council, fail } from "../../support/council.ts";

const HANDOFF = "# Handoff\n\n**Goal:** Export in `chunks`. Nothing else.\n\n## State\n\nOffsets were chosen.";

function withChats(script = { codex: [HANDOFF] }) {
  const room = council(script);
  for (const [agent, id, day] of [
    ["claude", "aa11", 1],
    ["codex", "aa22", 2],
  ]) {
    room.chats.set(id, ["My private words"]);
    room.agents.get(agent).listChats = async () => [
      { id, title: "My private words", updatedAt: new Date(2026, 0, day) },
    ];
  }
  return room;
}

test("with no id, a script gets the list, newest first", async () => {
  const room = withChats();
  expect((await room.json("adopt")).chats.map(({ id, seat }) => `${seat} ${id}`)).toEqual([
    "codex aa22",
    "claude aa11",
  ]);
  expect((await room.ok("adopt", "@claude")).stdout).toMatch(/^aa11 {2}@claude .* My private words\n$/);
  expect(room.calls).toEqual([]);
});

test("the seat keeps its memory and has the rules, the peer is briefed, and only the title is in git", async () => {
  const room = withChats();
  expect((await room.ok("adopt", "AA2", "--project", "Data")).stdout).toContain("Offsets were chosen.");
  expect(await room.json("status")).toMatchObject({ title: "Export in chunks", project: "Data" });
  expect(await room.turns()).toEqual(["codex:handoff"]);

  await tell(room, "Go on");
  expect(sightOf(room, "codex")).toMatch(/My private words.*You hold the seat @codex.*Go on/s);
  expect(sightOf(room, "codex").match(/Offsets were chosen/g)).toHaveLength(1);
  expect(sightOf(room, "claude")).toContain("Offsets were chosen.");
  expect(sightOf(room, "claude") + room.git("log", "--all", "-p", "--decorate")).not.toMatch(/private/i);
  expect(room.chats.get("aa22")).toEqual(["My private words"]);
  expect(room.git("log", "--all", "-p")).not.toMatch(/Offsets|Nothing else/);
});

test("no summary of an adopted chat is committed, and a clone without them is briefed from the log", async () => {
  const room = withChats({ codex: [HANDOFF, "Noted.", "The user is unwell."] });
  await room.ok("adopt", "aa22", "--title", "Export");
  await tell(room, "Go on");
  await room.ok("relay", "@codex");
  await tell(room, "And then?");
  const briefing = () => room.calls.findLast(({ prompt }) => prompt.includes("You hold the seat @codex")).prompt;
  expect(briefing()).toMatch(/Offsets were chosen.*The user is unwell/s);
  expect((await room.ok("log", "--all")).stdout).toMatch(/Offsets were chosen.*The user is unwell/s);
  await room.ok("fork", "Other");
  expect(room.git("log", "--all", "-p")).not.toMatch(/Offsets|chunks|unwell/);

  rmSync(`${room.dir}/.git/botference/handoffs`, { recursive: true });
  await tell(room, "Still there?");
  expect(briefing()).toContain("Go on");
  expect(briefing()).not.toMatch(/unwell|personal chat/);
});

test("undoing an adoption takes back the title and name that came from it", async () => {
  const room = withChats();
  await room.ok("adopt", "aa22");
  await room.ok("undo");
  expect(room.git("log", "--all", "-p", "--decorate")).not.toMatch(/chunks/);
});

test.each([
  [["aa"], {}, 2, "Several chats"],
  [["bb"], {}, 1, "No chat of yours"],
  [["@claude", "aa22"], {}, 1, "No chat of yours"],
  [["aa22"], { codex: [fail("context-overflow")] }, 1, "/compact"],
  [["aa22"], { codex: [fail("interrupted")] }, 130, "No session was made"],
])("adopt %j fails and makes no session", async (args, script, exit, words) => {
  const room = withChats(script);
  expect(await room.bf("adopt", ...args)).toMatchObject({ exit, stderr: expect.stringContaining(words) });
  expect(room.git("branch", "--list", "plan/*")).toBe("");
  expect(await room.json("status")).toMatchObject({ session: null });
});

test("what would stop the commit is found before the model is called", async () => {
  const room = withChats();
  room.git("branch", "plan");
  expect([(await room.bf("adopt", "aa22")).exit, room.calls]).toEqual([1, []]);
});

test("a handoff that cannot be committed is saved in a file", async () => {
  const room = withChats();
  room.git("config", "commit.gpgsign", "true");
  room.git("config", "gpg.program", "false");
  const [, path] = /The handoff is in (.*)\.$/m.exec((await room.bf("adopt", "aa22")).stderr);
  expect(readFileSync(path, "utf8")).toContain("Offsets were chosen.");
  rmSync(path);
  expect(room.git("branch", "--list", "plan/*")).toBe("");
});

test("a whole id from the list is found without opening older chats", async () => {
  const room = withChats();
  const listChats = vi.spyOn(room.agents.get("codex"), "listChats");
  await room.ok("adopt", "aa22");
  expect(listChats.mock.calls).toEqual([[room.dir, 20]]);
});
