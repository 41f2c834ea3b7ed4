import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { planText, say } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";
import { BRANCH, converge, draft, everythingIn, team } from "./support.ts";

const SECRET = "swordfish";
const PLAN = planText().replace(
  "  - Verify: the header is stable.",
  "  - Files: `src/new.ts`\n  - Verify: `sh check.sh`",
);

/** `a` has a failed check, which printed the secret. */
async function failed() {
  const made = await team();
  const { a } = made;
  await draft(a, say(PLAN));
  writeFiles(a.dir, {
    "check.sh": `echo the word is ${SECRET}; exit 3`,
    "src/new.ts": "",
    "salaries.csv": "",
    "README.md": "",
  });
  const { exit, stdout } = await a.bf("verify", "T1", "--yes");
  expect([exit, stdout]).toEqual([1, expect.stringContaining(SECRET)]);
  return made;
}

test("a check's output and an unrelated file's name stay on the clone, where the user and the builder see them", async () => {
  const { a, b, remote } = await failed();
  expect((await a.ok("handoff")).stdout).toContain(SECRET);
  expect((await a.json("tasks")).tasks[0].evidence).toMatchObject({
    files: ["check.sh", "src/new.ts", "README.md"],
    commands: [{ exit: 3, tail: `the word is ${SECRET}` }],
  });
  await a.bf("amend", "T1 fails");
  expect(a.calls.at(-1).prompt).not.toContain(SECRET);
  expect(a.calls.findLast(({ seat }) => seat === "claude").prompt).toMatch(/^(?![\s\S]*swordfish)[\s\S]*exit 3/);
  await converge(a, b);
  expect(everythingIn(remote)).not.toMatch(/swordfish|salaries/);
  expect((await b.entries()).find(({ kind }) => kind === "evidence").commands).toEqual([
    { command: "sh check.sh", exit: 3 },
  ]);
});

test("an untracked file that the seat calls unasked is shown, and not recorded", async () => {
  const { a, remote } = await failed();
  const tasks = [{ task: "T1", verdict: "done", at: "src/new.ts:1" }];
  const unasked = ["salaries.csv:1: a list of pay", "README.md:1: emptied"];
  a.script.codex = [say("I also saw `salaries.csv` and offer.txt.", { status: "converged", tasks, unasked })];
  writeFiles(a.dir, { "offer.txt": "" });
  expect((await a.bf("verify", "T1", "--yes")).stderr).toContain("salaries.csv:1: a list of pay");
  await a.sync();
  expect(everythingIn(remote)).not.toMatch(/salaries|list of pay|offer\.txt/);
  expect((await a.json("findings")).findings).toMatchObject([{ title: expect.stringContaining("README.md:1") }]);
});

test("output that 0.2 committed, and did not push, stays too", async () => {
  const { a, remote } = await failed();
  a.git("switch", "-q", BRANCH);
  const file = a.git("grep", "-l", "^kind: evidence");
  a.git("reset", "-q", "--soft", `${a.git("log", "--format=%H", "--", file)}~`);
  writeFiles(a.dir, {
    [file]: readFileSync(join(a.dir, file), "utf8").replace("exit: 3", "exit: 3\n    tail: hunter two"),
  });
  a.git("commit", "-qm", "user: checked T1, which failed", "--", ".botference");
  expect((await a.ok("show", "transcript")).stdout).not.toContain("hunter");
  await a.sync();
  expect(everythingIn(remote)).not.toContain("hunter");
  expect((await a.ok("handoff")).stdout).toContain("hunter two");
});
