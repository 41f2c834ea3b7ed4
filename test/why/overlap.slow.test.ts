import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { say } from "../support/council.ts";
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
