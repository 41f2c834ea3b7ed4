// The real Claude Code and Codex read a diff, against a scripted model.
import { expect, test } from "vitest";
import { say, TOOL } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";
import { judged, PLAN, statesOf } from "../verify/support.ts";
import { realCouncil } from "./support/council.ts";

const CODEX_DENIES = `default_permissions = "mine"
[permissions.mine]
extends = ":workspace"
[permissions.mine.filesystem.":workspace_roots"]
"keys/*.pem" = "deny"
`;

test("each seat reads the work cold, without the files that any CLI is denied or that git has come to ignore", async () => {
  const files = {
    "README.md": "# Sample\n",
    ".env": "once-committed\n",
    ".claude/settings.json": '{"permissions":{"deny":["Read(./vault/**)"]}}',
  };
  const { bf, ok, dir, git, script, requests } = await realCouncil(
    { claude: [] },
    { codexConfig: CODEX_DENIES, files },
  );
  await ok("ask", "@claude", "How do we greet?");
  script.claude.push(say(PLAN));
  await ok("draft", "0");
  writeFiles(dir, { "src/hello.txt": "hello there\n", "vault/a.txt": "in-the-vault\n", "keys/a.pem": "on-the-ring\n" });
  git("rm", "-q", "--cached", ".env");
  writeFiles(dir, { ".gitignore": ".env\n" });

  script.codex = [judged({ T1: "done", T2: "done" })];
  const first = await bf("verify", "T1", "T2", "--yes");
  expect(first).toMatchObject({
    exit: 1,
    stderr: expect.stringMatching(/without\s.env,\skeys\/a.pem\sand\svault\/a.txt/),
  });

  script.claude.push(["I will read the README.", TOOL, judged({ T3: "done" })]);
  await ok("verify", "T3", "@claude");
  for (const agent of ["claude", "codex"]) {
    const { allText } = requests().findLast((request) => request.agent === agent);
    expect(allText).toContain("+hello there");
    expect(allText).not.toMatch(/in-the-vault|on-the-ring|once-committed|How do we greet/);
  }
  expect(await statesOf(bf)).toEqual(["T1 verified", "T2 failed", "T3 reviewed", "T4 todo"]);
});
