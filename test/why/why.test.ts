import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../mcp/support.ts";
import { council, say } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";
import { cloneOf } from "../support/talked.ts";
import { CODE, exportPlanned, RULING } from "./support.ts";

const ALL = ["R1 stands", "D1 stands", "F2 stands"];

test("a merged plan is found by file, folder and words, through renames and after deletion", async () => {
  const { ok, bf, json, git, dir, why, merge, commit, session, calls, ...room } = await exportPlanned();
  expect(await why("src/export.ts")).toEqual(["R1 proposed", "D1 proposed", "F2 proposed"]);
  await ok("decide", "Name the file by its date.");
  await ok("decide", "--replaces", "R2", "Name it by a counter.");
  await ok("decide", "Taken back at once.");
  await ok("undo");
  await merge();
  const turns = calls.length;

  const { stdout, stderr } = await ok("why", "src/rows.ts");
  expect(
    (stdout + stderr).replaceAll(/\d{4}-\d\d-\d\d/g, "DATE").replaceAll(session, "exports"),
  ).toMatchInlineSnapshot(`
    "What stands

      Waived finding F1 · Test · exports · DATE · turn 10
        Wide rows. A row in src/rows.ts may be huge.
        Waived because: Rows are capped at 1 MB.

    What stands (only the plan names it)

      Ruling R3 · Test · exports · DATE · turn 12
        Name it by a counter.

      Ruling R1 · Test · exports · DATE · turn 5
        Never load the whole table into memory.

      Decision D1 · @claude · exports · DATE · turn 7
        Read by primary key
        Why: Offsets drift
        Rejected: Database cursors

      Dissent F2 · @codex · exports · DATE · turn 8
        No progress bar
        @claude: disputed. Not now.

    Replaced (only the plan names it)

      Ruling R2 · Test · exports · DATE · turn 11
        Name the file by its date.
        → Replaced by ruling R3 (exports · DATE · turn 12): Name it by a counter.

    \`bf show --session exports 10\` prints a turn whole.
    "
  `);
  const standing = ["R3 stands", ...ALL, "R2 replaced"];
  expect(await why("src/export.ts")).toEqual(standing);
  expect(await why("export.ts", "-C", "src")).toEqual(standing);
  expect(await why("src/export.ts", "-C", "src")).toEqual(standing);
  expect(await why(join(dir, "src/export.ts"))).toEqual(standing);
  expect(await why("src/")).toEqual(["F1 stands", ...standing]);
  expect(await why("src/login.ts")).toEqual([]);
  expect(await why("database", "cursor")).toEqual(["D1 stands"]);
  expect(await why("date")).toEqual(["R3 stands", "R2 replaced"]);
  expect((await ok("why", "dark", "mode")).stdout).toBe('Nothing in the record of 1 session bears on "dark mode".\n');
  expect(await bf("why", "../elsewhere.ts")).toMatchObject({ exit: 2, stderr: expect.stringContaining("outside") });
  expect((await bf("why")).exit).toBe(2);

  mkdirSync(join(dir, "lib"));
  git("mv", "src/export.ts", "lib/dump.ts");
  expect(await why("lib/dump.ts")).toEqual(standing);
  commit("Move it");
  expect(await why("lib")).toEqual(standing);
  git("mv", "lib/dump.ts", "lib/out.ts");
  commit("Move it again");
  expect(await why("lib/out.ts")).toEqual(standing);

  const shallow = cloneOf({ ...room, dir }, ["--depth=1"]);
  const there = JSON.parse((await shallow.bf("why", "src/rows.ts:1", "--json")).stdout);
  expect(there.records.map(({ text }) => text)).toContain(RULING);
  expect(there.notes.join(" ")).toMatch(/whole file, because this clone is too shallow.*--unshallow/);

  git("rm", "-q", "lib/out.ts");
  commit("Drop it");
  expect(await why("lib/out.ts")).toEqual(standing);
  expect((await json("why", "lib/out.ts")).notes).toEqual(["There is no lib/out.ts in this checkout."]);
  expect(calls).toHaveLength(turns);
});

test("forks count once, archiving gives up only what is not merged, and an unreadable session is named", async () => {
  const { ok, json, why, merge, commit, git, session, dir } = await exportPlanned();
  await ok("fork", "Another way");
  await ok("decide", "--replaces", "R1", "Load it all.");
  const fork = (await json("status")).session;
  await ok("resume", session);
  await merge();
  await ok("archive");
  const { records } = await json("why", "src/export.ts");
  expect(records.map(({ id, state }) => `${id} ${state}`)).toEqual([...ALL, "R2 proposed"]);
  expect(records[0]).toMatchObject({ session, opposedBy: [{ id: "R2", session: fork }] });
  await ok("archive", fork);
  expect(await why("src/export.ts")).toEqual(ALL);

  const first = git("ls-files", `.botference/sessions/${session}/turns`).split("\n")[0];
  const newer = readFileSync(join(dir, first), "utf8").replace(/^(botference|format): 2$/m, "$1: 99");
  const damaged = `.botference/sessions/${session}/turns/000/0099-user-aaaaaaaaaaaa.md`;
  commit("Add files that cannot be read", { [first.replace(session, "future")]: newer, [damaged]: "<<<<<<<" });
  const { stderr, stdout } = await ok("why", "src/export.ts");
  expect(stdout).toContain(RULING);
  expect(stderr).toContain("The session future is left out. It needs a newer bf.");
  expect(stderr).toContain(`Skipped ${damaged}`);
});

test("a line leads to the task that wrote it, where a verify saw that", async () => {
  const plan = `# Chunked export\n\n## Tasks\n\n- [ ] T1. Pin the columns in src/export.ts.\n  - Verify: \`grep -q pinned src/export.ts\`\n- [ ] T2. Read src/export.ts in chunks.\n  - Verify: \`grep -q chunked src/export.ts\`\n`;
  const { ok, json, merge, commit, git, session } = await exportPlanned(plan);
  await ok("decide", "T2 reads 500 rows at a time.");
  await merge();
  git("switch", "-qc", "build");
  commit("Pin", { "src/export.ts": `pinned\n${CODE}` });
  await ok("verify", "T1", "--yes", "--no-review");
  commit("Chunk", { "src/export.ts": `pinned\nchunked\n${CODE}` });
  await ok("verify", "T1", "T2", "--yes", "--no-review");

  const at = (line) => json("why", `src/export.ts:${line}`);
  const [first, second, old] = [await at(1), await at(2), await at(3)];
  expect(first.origin).toMatchObject({ session, commit: git("rev-parse", "HEAD^"), tasks: [{ id: "T1" }] });
  expect(first.records.map(({ id }) => id)).not.toContain("R2");
  expect(second.origin.tasks).toEqual([{ id: "T2", title: "Read src/export.ts in chunks." }]);
  expect(second.records[0].id).toBe("R2");
  expect(old).toMatchObject({ origin: null, notes: [expect.stringContaining("for the whole file")] });
  expect(old.records.map(({ id }) => id)).toEqual(["R2", "T1", "T2", "R1", "D1", "F2"]);
  expect((await at(99)).notes).toEqual(["This answer is for the whole file, because it has no line 99."]);

  // A squash gives the work another commit.
  git("switch", "-q", "main");
  git("merge", "-q", "--squash", "build");
  commit("Build it");
  expect((await at(2)).origin).toMatchObject({ session, commit: git("rev-parse", "HEAD"), tasks: [{ id: "T2" }] });
});

test("fixed findings and tasks are found, and what names a file comes before what only its plan touches", async () => {
  const { ok, merge, why, script } = await exportPlanned();
  await merge();
  await ok("new");
  await ok("decide", "Keep it small.");
  const plan = "# Proxy\n\n## Tasks\n\n- [ ] T1. Read the header in src/export.ts.\n- [ ] T2. Document the flag.\n";
  const responses = [{ finding: "F1", action: "fixed", why: "They ask their parent." }];
  script.claude = [say(plan), say(`${plan}- [ ] T3. Ask the parent.\n`, { responses })];
  script.codex = [
    say("No.", { findings: [{ severity: "blocker", title: "Mounted apps do not inherit the setting" }] }),
  ];
  await ok("draft");

  expect((await ok("why", "mounted")).stdout).toMatch(
    /Finding F1 · @codex .*\n {4}Mounted apps do not inherit the setting\n {4}@claude: fixed\. They ask their parent\./,
  );
  expect(await why("flag")).toEqual(["T2 proposed"]);
  expect(await why("proxy")).toEqual(["R1 proposed"]);
  expect(await why("src/export.ts")).toEqual(["T1 proposed", ...ALL, "R1 proposed"]);
});

test("an outer agent is told the same through MCP", async () => {
  const { bf, json, merge } = await exportPlanned();
  await merge();
  const answer = await (await connect(bf)).call("why", { query: "src/export.ts" });
  expect(answer.records[0].text).toBe(RULING);
  expect(answer).toEqual(await json("why", "src/export.ts"));
});

test("a later plan's verify mentions an earlier waiver only when the work touches its file", async () => {
  const { ok, json, merge, script, dir, session } = await exportPlanned();
  await merge();
  await ok("new");
  await ok("ask", "How should login work?");
  script.claude = [say("# Login\n\n## Tasks\n\n- [ ] T1. Add it.\n  - Verify: `true`\n")];
  await ok("draft");
  const risks = async () => (await json("verify", "T1", "--yes", "--no-review")).risks;
  writeFiles(dir, { "src/login.ts": "login, changed\n" });
  expect(await risks()).toEqual([]);
  writeFiles(dir, { "src/rows.ts": "rows, changed\n" });
  expect(await risks()).toMatchObject([{ session, finding: "F1", files: ["src/rows.ts"] }]);
});

test("a repository with no session, or no commit, has nothing to say", async () => {
  expect((await council({}, { files: null }).ok("why", "src/a.ts:3")).stdout).toContain("no sessions to search");
});
