import { expect, test } from "vitest";
import { sightOf, talked, tell } from "../../session/support.ts";
import { fail, say } from "../../support/council.ts";

const handoffs = async (room) => (await room.entries()).filter(({ kind }) => kind === "handoff");

test.each([
  ["codex", {}, "Handoff by codex."],
  ["claude", { codex: [fail("usage-limit")] }, "Handoff by claude."],
  ["bf", { codex: [fail("usage-limit")], claude: [fail("server")] }, "## Goal\n\nStream or batch?"],
])("%s writes the handoff that a fresh chat starts from", async (by, script, words) => {
  const room = await talked();
  Object.assign(room.script, script);
  await room.ok("relay", "@Codex");
  expect(await handoffs(room)).toMatchObject([
    { by, for: "codex", reason: "relay", body: expect.stringContaining(words) },
  ]);
  await tell(room, "And now?");
  const [claude, codex] = ["claude", "codex"].map((seat) => room.calls.findLast((call) => call.seat === seat));
  expect([claude.mode, codex.mode]).toEqual(["resume", "new"]);
  expect(codex.prompt).toContain("wrote a handoff for @codex");
});

test("an interrupted relay keeps the native chat", async () => {
  const room = await talked();
  room.script.codex = [fail("interrupted")];
  expect((await room.bf("relay", "@codex")).exit).toBe(130);
  await tell(room, "And now?", "@codex");
  expect([room.calls.at(-1).mode, await handoffs(room)]).toEqual(["resume", []]);
});

test("a seat that runs out of context is relayed by its peer, and answers", async () => {
  const room = await talked();
  room.script.codex = [fail("context-overflow")];
  await tell(room, "And now?", "@codex");
  expect((await room.turns()).slice(-3)).toEqual(["user:message", "claude:handoff", "codex:reply"]);
  expect(room.calls.at(-1).mode).toBe("new");
});

test("an overflow in a blind opening does not give the peer's answer away", async () => {
  const room = await talked();
  room.script.claude = [say("Swordfish.", { summary: "swordfish", questions: ["Swordfish?"] })];
  room.script.codex = [() => done.then(() => fail("context-overflow"))];
  let finish = () => {};
  const done = new Promise((resolve) => {
    finish = resolve;
  });
  await room.ok("ask", "@all", "--turns", "0", "Blind?", { emit: ({ type }) => type === "turn-end" && finish() });
  expect(await handoffs(room)).toMatchObject([{ by: "bf", reason: "overflow" }]);
  expect(sightOf(room, "codex")).not.toMatch(/swordfish/i);
});

test.each(["@codex", "@claude"])("relaying %s half way through a blind opening keeps it blind", async (seat) => {
  const room = await talked();
  Object.assign(room.script, { claude: [say("Swordfish.")], codex: [fail("server")] });
  await room.bf("ask", "@all", "--turns", "0", "Blind?");
  room.script[seat.slice(1)] = [fail("server")];
  await room.ok("relay", seat);
  await room.ok("continue");
  expect((await room.turns()).at(-1)).toBe("codex:reply");
  expect(sightOf(room, "codex")).not.toMatch(/swordfish/i);
});

test("relay_at relays a seat between threads once it has passed the share, and is off by default", async () => {
  const messages = ["One", "Two", "Three"];
  expect(await handoffs(await talked(messages))).toEqual([]);

  const room = await talked(["One"], {}, { files: { ".botference/config.yml": "relay_at: 20%\n" } });
  await tell(room, "Two", "@codex");
  expect(await handoffs(room)).toMatchObject([{ by: "codex", for: "codex", reason: "context" }]);
  await tell(room, "Three", "@codex");
  expect([room.calls.at(-1).mode, (await handoffs(room)).length]).toEqual(["new", 1]);
});

test("a missing or unknown seat, or an empty session, is refused", async () => {
  const room = await talked([]);
  const exits = [await room.bf("relay"), await room.bf("relay", "@nobody"), await room.bf("relay", "@codex")];
  expect(exits.map(({ exit }) => exit)).toEqual([2, 2, 1]);
  expect(await room.turns()).toEqual([]);
});
