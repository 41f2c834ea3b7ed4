import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addSessions } from "../bench/fixtures.ts";
import { council, say } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";
import { exportPlanned } from "./support.ts";

const HEADING = "Unbuilt tasks of other plans";
const plan = (...tasks) => `# A plan\n\n## Tasks\n\n${tasks.map((task, at) => `- [ ] T${at + 1}. ${task}\n`).join("")}`;

test("the user and each seat hear once of another plan's unbuilt tasks on the same files", async () => {
  const first = plan(
    "Pin src/export.ts.",
    "Chunk export.ts.",
    "Cap src/rows.ts.",
    "Lock src/login.ts.\n  - Verify: `grep -q locked src/login.ts`",
  );
  const { ok, merge, commit, script, calls, session, dir } = await exportPlanned(first);
  await ok("fork", "Another way");
  expect((await ok("review")).stderr).not.toContain("Other plans");
  await ok("archive");
  await ok("resume", session);
  await merge();
  const file = `.botference/sessions/${session}/implementation-plan.md`;
  commit("Build T1", { [file]: readFileSync(join(dir, file), "utf8").replace("[ ] T1", "[x] T1") });
  writeFiles(dir, { "src/login.ts": "locked\n" });
  await ok("verify", "T4", "--yes", "--no-review");

  await ok("new");
  await ok("decide", "Log it.");
  script.claude = [say(plan("Log in src/export.ts and src/login.ts."))];
  const line = `src/export.ts: T2 of ${session} (merged), "Chunk export.ts."`;
  expect((await ok("draft", "0")).stderr).toContain(`not yet ticked or verified:\n  ${line}\nThe plan has`);

  const cache = join(dir, ".git/botference/cache");
  const digests = join(
    cache,
    readdirSync(cache).find((name) => name.endsWith("-digests")),
  );
  const written = statSync(digests).mtimeMs;
  calls.length = 0;
  expect((await ok("review", "@codex")).stderr).not.toContain("Other plans");
  await ok("review", "@codex");
  await ok("review", "@codex", "--cold");
  await ok("ask", "@claude", "--turns", "0", "Well?");
  expect(calls.map(({ prompt }) => prompt.includes(HEADING))).toEqual([true, false, false, true]);
  expect(calls[0].prompt).toContain(`> ${line}\n`);
  // The session's own turns are no reason to digest anything again.
  expect(statSync(digests).mtimeMs).toBe(written);
  // The first plan's branch is ahead of main by its evidence, and is known to be merged without reading that again.
  expect(readdirSync(cache).filter((name) => name.includes("-merged-"))).not.toEqual([]);
});

test("the seats hear of a plan only once it is in a pull request, and only as it is there", async () => {
  const { ok, git, top, script, calls, session } = await exportPlanned(plan("Chunk src/export.ts."));
  const draftAnother = async () => {
    await ok("new");
    await ok("decide", "Log it.");
    script.claude = [say(plan("Log in src/export.ts."))];
    calls.length = 0;
    const { stderr } = await ok("draft");
    await ok("archive");
    return { toUser: stderr, toSeats: calls.map(({ prompt }) => prompt).join("\n") };
  };
  const unpublished = await draftAnother();
  expect(unpublished.toUser).toContain(`T1 of ${session} (not merged), "Chunk src/export.ts."`);
  expect(unpublished.toSeats).not.toContain("Chunk src/export.ts.");

  git("init", "-q", "--bare", join(top, "remote.git"));
  git("remote", "add", "origin", join(top, "remote.git"));
  git("push", "-q", "origin", "main");
  await ok("pr", "--session", session);
  script.claude = [say(plan("Chunk src/export.ts.", "Hide src/export.ts."))];
  await ok("draft", "0", "--session", session);
  const proposed = await draftAnother();
  expect(proposed.toUser).toContain("Hide src/export.ts.");
  expect(proposed.toSeats).toContain(`T1 of ${session} (not merged), "Chunk src/export.ts."`);
  expect(proposed.toSeats).not.toContain("Hide src/export.ts.");
});

test("the wait for a first search of many sessions is explained, and only then", async () => {
  const repo = council();
  addSessions(
    repo,
    Array.from({ length: 50 }, (_, n) => `plan-${n}`),
    1,
  );
  const first = await repo.ok("why", "--json", "chunks");
  expect(first.stderr).toBe("Indexing 50 sessions. Later commands will be quicker.\n");
  expect(await repo.ok("why", "--json", "chunks")).toMatchObject({ stdout: first.stdout, stderr: "" });
});
