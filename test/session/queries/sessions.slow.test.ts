import { expect, test } from "vitest";
import { formatAge } from "../../../src/terminal/format.ts";
import { council, say } from "../../support/council.ts";
import { writeFiles } from "../../support/scratch.ts";
import { cloneOf, squash, talked, tell } from "../support.ts";

const names = async (room, ...args) => (await room.json("sessions", ...args)).sessions.map(({ name }) => name);

test("lists by project, newest first, and filing keeps the order", async () => {
  const room = await talked();
  await room.ok("draft");
  await room.ok("new", "--project", "Billing", "Invoice numbers");
  await room.ok("new", "Refunds");
  await room.ok("project", "BILLING");
  await room.ok("rename", "--session", "export", "Chunked export");
  expect((await room.ok("sessions")).stdout).toMatchInlineSnapshot(`
    "Billing
    * refunds          just now  0 turns  -        talking  Refunds
      invoice-numbers  just now  0 turns  -        talking  Invoice numbers

    Inbox
      export           just now  5 turns  @claude  drafted  Chunked export
    "
  `);
  expect((await room.ok("projects")).stdout).toMatchInlineSnapshot(`
    "* Billing  2 sessions  just now
      Inbox    1 session   just now
    "
  `);
  expect(await names(room, "chunked")).toEqual(["export"]);
  expect(await names(room, "billing", "ref")).toEqual(["refunds"]);

  await room.ok("project", "inbox");
  expect(await room.json("project")).toEqual({ session: "refunds", project: null });
});

test("filing travels with the branch, and saying the same again commits nothing", async () => {
  const room = await talked();
  await room.ok("project", "Données");
  const tip = room.git("rev-parse", "plan/export");
  await room.ok("project", "Données");
  await room.ok("rename", "Export");
  await room.ok("archive", "--undo");
  expect(room.git("rev-parse", "plan/export")).toBe(tip);
  expect((await cloneOf(room).json("sessions")).sessions).toMatchObject([{ project: "Données", where: "remote" }]);
});

test("archiving hides a session until it is brought back", async () => {
  const room = await talked();
  await room.ok("new", "Refunds");
  await room.ok("archive", "exp");
  expect(await names(room)).toEqual(["refunds"]);
  expect(await names(room, "--all")).toEqual(["refunds", "export"]);
  expect((await room.ok("sessions")).stderr).toContain("1 archived session is hidden");
  await room.ok("archive", "--undo", "export");
  expect(await names(room)).toEqual(["refunds", "export"]);
});

test("a merged session stays merged when it is renamed, filed and archived", async () => {
  const room = await talked();
  squash(room);
  room.git("branch", "-D", "plan/export");
  await room.ok("rename", "Done");
  await room.ok("project", "Old");
  await room.ok("archive");
  expect((await room.json("sessions", "--all")).sessions).toMatchObject([{ stage: "merged", archived: true }]);
  expect((await tell(room, "Something else")).stderr).toContain("starts a new one");
});

test("--grep finds what was said, literally and in any case, and not what was taken back", async () => {
  const room = await talked(["Why?"], { codex: [say("The risk is Schema\ndrift (a.*b).")] });
  await tell(room, "A regret");
  await room.ok("undo");
  await room.ok("new", "Schema drift");
  expect((await room.json("sessions", "--grep", "schema DRIFT (a.*")).sessions).toMatchObject([
    { name: "export", matches: [{ by: "Codex", text: "The risk is Schema drift (a.*b)." }] },
  ]);
  expect(await names(room, "--grep", "r.sk")).toEqual([]);
  expect(await names(room, "--grep", "regret")).toEqual([]);
});

test("a session that is too new or damaged hides no other", async () => {
  const room = await talked();
  writeFiles(room.dir, {
    ".botference/sessions/future/turns/000/0001-user-x.md": "---\nformat: 99\n---\n",
    ".botference/sessions/broken/turns/000/0001-user-x.md": "nonsense",
  });
  room.git("add", ".botference/sessions");
  room.git("commit", "-qm", "Add sessions");
  expect((await room.json("sessions")).sessions.map(({ name, problem }) => [name, problem])).toEqual([
    ["export", undefined],
    ["broken", "Its entries are damaged."],
    ["future", "It needs a newer bf."],
  ]);
  expect(await names(room, "--grep", "batch")).toContain("export");
  expect(await room.json("resume", "latest")).toMatchObject({ session: "export" });
  expect((await room.bf("resume", "future")).stderr).toContain("Upgrade bf");
  expect(await room.json("status")).toMatchObject({ session: "export" });
});

test("titles in any script give valid, unique branches, and stay text", async () => {
  const room = council();
  const titles = ["Экспорт данных", "数据导出", "数据导出", "🎉", "..", "@{-1}.lock", "CON", "latest", "a\x1b[2Jb"];
  const branches = [];
  for (const title of titles) branches.push((await room.json("new", title)).branch);
  expect(new Set(branches).size).toBe(titles.length);
  for (const branch of branches) expect(room.git("check-ref-format", "--branch", branch)).toMatch(/^plan\/[a-z0-9-]+$/);
  expect((await room.ok("sessions")).stdout).not.toContain("\x1b");
});

test.each([
  [-3600, "just now"],
  [59, "just now"],
  [60, "1m ago"],
  [86_399, "23h ago"],
  [86_400 * 45, "1mo ago"],
  [86_400 * 800, "2y ago"],
])("%i seconds is %s", (seconds, age) => {
  expect(formatAge("2026-01-01T00:00:00Z", Date.UTC(2026, 0, 1) + seconds * 1000)).toBe(age);
});

test.each([
  ["Straße", "STRASSE"],
  ["ΟΔΟΣ", "οδοσ"],
  ["İzmir", "izmir"],
])("%s and %s are one project", async (first, second) => {
  const room = await talked([]);
  await room.ok("project", first);
  expect(await room.json("new", "--project", second, "Other")).toMatchObject({ project: first });
});
