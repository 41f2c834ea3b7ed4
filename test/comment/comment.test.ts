import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { council, planText, say } from "../support/council.ts";
import { block } from "../support/edits.ts";
import { scratchDir } from "../support/scratch.ts";

test("comments from the command line, the editor and revdiff are each answered by the next draft", async () => {
  const { ok, json, script, calls, env } = council({ claude: [] });
  await ok("decide", "Export in chunks");
  await ok("draft", "0");

  expect((await ok("show", "t2")).stdout).toBe(
    "- [ ] T2. Read in chunks.\n  - Verify: memory stays flat.\n  - Depends: T1\n",
  );
  const first = await ok("comment", "T2", "Why not stream this?");
  expect(first.stdout).toBe(
    "F1, on T2: Why not stream this?\n  > - [ ] T2. Read in chunks. - Verify: memory stays flat. - Depends: T1\n",
  );
  expect(first.stderr).toContain("Next: bf draft");
  const editor = join(scratchDir(), "editor.mjs");
  writeFileSync(
    editor,
    `import fs from "node:fs";
    const path = process.argv[2];
    fs.writeFileSync(path, fs.readFileSync(path, "utf8").replace("one file.\\n", "$&Which consumers?\\n"));`,
  );
  await ok("comment", { env: { ...env, GIT_EDITOR: `node ${editor}` } });
  await ok("comment", "--file", "-", { input: "## scratch-buffer (file-level)\nToo long.\n" });
  expect((await ok("show")).stdout).toBe(planText());

  const responses = [
    { finding: "F1", action: "fixed", why: "It streams now." },
    { finding: "F2", action: "acknowledged", why: "Billing only." },
  ];
  script.claude.push(
    say(block("T2. Read in chunks.", "T2. Stream the rows."), { responses }),
    say("It stays.", { responses: [{ finding: "F3", action: "disputed", why: "It is one page." }] }),
  );
  calls.length = 0;
  const { stderr } = await ok("draft", "1");

  expect(calls.map(({ seat, task }) => `${seat}:${task}`)).toEqual(["claude:revise", "claude:revise", "codex:review"]);
  expect(calls[0].prompt).toContain("comment on line 21:\n```\nWhich consumers?\n```");
  expect(calls[0].prompt).toContain("about:\n> - Consumers expect one file.");
  expect(calls[2].prompt).toContain("Why not stream this?");
  expect(stderr).toContain(`F1, on T2: Why not stream this?
  @claude: fixed. It streams now.
  -  - [ ] T2. Read in chunks.
  +  - [ ] T2. Stream the rows.
F2, on line 21: Which consumers?
  @claude: acknowledged. Billing only.
  Nothing changed there.
F3, on the plan: Too long.
  @claude: disputed. It is one page.
`);
  expect(stderr).toContain("@codex signed off");
  expect((await json("findings", "--open")).findings).toEqual([]);
});
