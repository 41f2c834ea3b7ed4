import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inReplayOrder } from "../../../src/transcript/order.ts";
import { council, fail, planText, say } from "../../support/council.ts";
import { writeFiles } from "../../support/scratch.ts";
import { asTeammate, cloneOf, lastModes, reword, sightOf, talked, tell } from "../support.ts";

const copyOf = ({ dir }, file = "implementation-plan.md") => join(dir, ".botference/local/export", file);
const filesOf = ({ git }) => git("ls-tree", "--name-only", "plan/export:.botference/sessions/export").split("\n");
const messages = async (room) =>
  (await room.entries()).filter(({ kind }) => kind === "message").map(({ body }) => body);

test("each undo is one commit that takes the plan, its pages and the working copies back a thread", async () => {
  const room = await talked();
  await room.ok("draft");
  room.script.claude = [say(planText("Use a queue."))];
  await room.ok("draft", "0");
  await room.ok("finalize");
  const tip = room.git("rev-parse", "plan/export");

  expect(await room.json("undo")).toMatchObject({ plan: "unchanged", before: tip });
  expect(room.git("log", "-1", "--format=%s", "plan/export")).toMatch(/^user: took back/);
  expect(room.git("log", "--format=%s", "plan/export")).not.toContain("finalize:");
  expect(filesOf(room)).not.toContain("checkpoint.md");
  expect(existsSync(copyOf(room, "checkpoint.md"))).toBe(false);

  expect((await room.ok("undo")).stdout).toMatchInlineSnapshot(`
    "Took back 2 entries:
      [Test] asked @claude for a draft, with no review
      [Claude] revised the plan
    The plan is back at its earlier text.
    "
  `);
  expect(await room.stored("implementation-plan.md")).toBe(planText());
  expect(readFileSync(copyOf(room), "utf8")).toBe(planText());

  expect(await room.json("undo")).toMatchObject({ plan: "removed" });
  expect(filesOf(room)).toEqual([".gitattributes", ".ignore", "turns"]);
  expect(existsSync(copyOf(room))).toBe(false);

  await room.ok("undo");
  expect(await room.bf("undo")).toMatchObject({ exit: 1, stderr: expect.stringContaining("no thread by Test") });
  expect(await room.turns()).toEqual(Array(4).fill("user:undo"));
});

test("the command that it prints gets the thread back", async () => {
  const room = await talked(["First", "Second"]);
  const [, args] = /bf (fork .*)/.exec((await room.ok("undo")).stderr);
  await room.ok(...args.split(" "));
  expect(await messages(room)).toEqual(["First", "Second"]);
});

test("a teammate's later thread stays, and a person is known by e-mail", async () => {
  const room = await talked(["Mine"]);
  await room.ok("ask", "--turns", "0", "Theirs", asTeammate(room));
  await room.ok("undo", { env: { ...room.env, GIT_AUTHOR_NAME: "Renamed", GIT_AUTHOR_EMAIL: "TEST@example.invalid" } });
  expect(await messages(room)).toEqual(["Theirs"]);
  expect((await room.bf("undo")).exit).toBe(1);
});

test("says so when a teammate's later plan is built on the thread", async () => {
  const room = await talked();
  await room.ok("draft", "0");
  await room.ok("draft", "0", asTeammate(room));
  expect((await room.ok("undo")).stdout).toContain("unchanged: a later version has changed the same lines");
});

test("a sync does not bring the thread back, and the teammate's seats forget it too", async () => {
  const room = await talked(["First"]);
  const [mine, theirs] = [cloneOf(room), cloneOf(room)];
  mine.git("config", "user.email", "mine@example.invalid");
  for (const clone of [mine, theirs]) await clone.ok("resume", "export");
  await tell(mine, "The word is swordfish");
  for (const clone of [mine, theirs]) await clone.ok("sync");
  await tell(theirs, "Theirs");
  expect(sightOf(theirs, "codex")).toContain("swordfish");
  await mine.ok("undo");
  for (const clone of [theirs, mine, theirs]) await clone.ok("sync");
  for (const clone of [mine, theirs]) expect(await messages(clone)).toEqual(["First", "Theirs"]);
  await tell(theirs, "And now?");
  expect(sightOf(theirs, "codex")).not.toContain("swordfish");
});

test("work that bf carried on by itself goes with its thread, and a handoff that sums it up goes too", async () => {
  const room = await talked(["First"], {});
  room.script.codex = [fail("server")];
  await room.bf("ask", "--turns", "0", "Second");
  await room.ok("lead", "@codex");
  await room.ok("relay", "@claude");
  await room.ok("continue");
  const { undone } = await room.json("undo");
  expect(undone.map(({ kind }) => kind)).toEqual(["message", "reply", "handoff", "continue", "reply"]);
  expect((await room.json("undo")).undone).toMatchObject([{ kind: "lead" }]);
});

test("a fresh budget that the user gave is a thread of its own", async () => {
  const more = (next) => Array(3).fill(say("More.", { next }));
  const room = await talked([], { claude: more("@codex"), codex: more("@claude") });
  await room.ok("ask", "--turns", "1", "Argue");
  await room.ok("continue", "--turns", "1");
  expect((await room.json("undo")).undone.map(({ kind }) => kind)).toEqual(["continue", "reply"]);
});

test("a hand edit is committed and shown before it can be taken back", async () => {
  const room = await talked();
  await room.ok("draft");
  appendFileSync(copyOf(room), "\nMy own note.\n");
  const { session } = await room.json("status");
  const { exit, stderr } = await room.bf("undo", "--session", session);
  expect([exit, stderr]).toEqual([1, expect.stringMatching(`hand edit[^]*\`bf undo --session ${session}\``)]);
  expect(await room.stored("implementation-plan.md")).toContain("My own note.");
  expect((await room.json("undo")).undone).toMatchObject([{ kind: "edit" }]);
  expect(readFileSync(copyOf(room), "utf8")).toBe(planText());
});

test("no undo entry can take back a first entry, a fork, an undo or a comment", () => {
  const kinds = ["session", "fork", "undo", "comment", "message"];
  const log = kinds.map((kind, seq) => ({ kind, id: kind, thread: kind, seq, undoes: kinds }));
  expect(inReplayOrder(log).undone).toMatchObject([{ kind: "message" }]);
});

const onBranch = (room, ...args) => {
  room.git("checkout", "-q", "plan/export");
  room.git(...args);
  room.git("checkout", "-q", "main");
};

test.each([
  ["undo", (room) => room.ok("undo")],
  ["fork", (room) => room.ok("fork", "4")],
  ["reset", (room) => onBranch(room, "reset", "--hard", "HEAD~3")],
  ["revert", (room) => onBranch(room, "revert", "--no-edit", "HEAD~2")],
  ["a rebase that drops it", (room) => onBranch(room, "rebase", "--onto", "HEAD~3", "HEAD~2")],
  ["a rebase that rewords it", (room) => reword(room, "swordfish", "[removed]")],
])("after %s, no seat remembers the message", async (_, rewrite) => {
  const room = await talked(["Stream or batch?", "The word is swordfish"]);
  expect(sightOf(room, "codex")).toContain("swordfish");
  await rewrite(room);
  await tell(room, "And now?");
  for (const seat of ["claude", "codex"]) {
    expect(sightOf(room, seat)).toContain("Stream or batch?");
    expect(sightOf(room, seat)).not.toContain("swordfish");
  }
});

test.each([
  ["body", say("It is swordfish.")],
  ["footer", say("Fine.", { decisions: [{ choice: "Use swordfish" }] })],
])("a seat forgets its own last reply when its %s is reworded", async (_, reply) => {
  const room = await talked(undefined, { codex: [reply] });
  reword(room, "swordfish", "[removed]");
  await tell(room, "And now?");
  expect(sightOf(room, "codex")).not.toContain("swordfish");
  expect(room.calls.findLast(({ seat }) => seat === "claude").mode).toBe("resume");
});

test("a rebase that changes no turn keeps the native chats", async () => {
  const room = await talked();
  room.git("commit", "--allow-empty", "-qm", "Move on");
  onBranch(room, "rebase", "main");
  await tell(room, "And now?");
  expect(lastModes(room)).toEqual(["resume", "resume"]);
});

test("an undo in a fork restores the plan from the copied log", async () => {
  const room = await talked();
  await room.ok("draft", "0");
  await room.ok("draft", "0");
  await room.ok("fork");
  expect(await room.json("undo")).toMatchObject({ plan: "restored" });
  expect(await room.stored("implementation-plan.md")).toBe(planText());
});

test("the name that an undo took away leads to its own session, and never to another", async () => {
  const { ok, json, bf } = council();
  await ok("ask", "@claude", "--turns", "0", "Is swordfish safe?");
  await ok("new", "Is swordfish safe here?");
  const old = ["--session", "swordfish-safe"];
  const { session } = await json("undo", ...old);
  expect((await json("status", ...old)).session).toBe(session);

  // The day's name is given up, and a third session takes it.
  await ok("rename", "--name", "export", ...old);
  expect((await json("status", ...old)).session).toBe("export");
  await ok("new");
  expect((await json("status")).session).toBe(session);
  expect((await bf("status", "--json", ...old)).stdout).not.toContain(session);
});

test("an undo that cannot rename the checked-out session leaves its branch's name too", async () => {
  const { ok, git, dir } = council();
  await ok("ask", "@claude", "--turns", "0", "Is swordfish safe?");
  git("switch", "-q", "plan/swordfish-safe");
  const notes = ".botference/sessions/swordfish-safe/notes.md";
  writeFiles(dir, { [notes]: "Mine\n" });
  git("add", notes);
  git("commit", "-qm", "Add notes");
  writeFiles(dir, { [notes]: "Changed\n" });
  expect((await ok("undo")).stderr).toContain("The commits of plan/swordfish-safe still hold what was taken back.");
  expect(git("status", "-sb")).toBe(`## plan/swordfish-safe\n M ${notes}`);
});
