// In a terminal, with the real Claude Code and Codex: a user has a draft changed by comments and by talking to it.
import { join } from "node:path";
import { expect, test } from "vitest";
import { agree, planText, promptHead, say, TOOL } from "../support/council.ts";
import { block } from "../support/edits.ts";
import { scratchDir, writeFiles } from "../support/scratch.ts";
import { realCouncil } from "./support/council.ts";
import { openTerminal } from "./support/tmux.ts";

/** Each comment, by the text that it is left under. */
const COMMENTS = {
  "Export in constant memory.": "How much memory?",
  "  - Depends: T1": "Why not stream this?",
  "- Consumers expect one file.": "Which consumers?",
};
/** An editor that waits for the person, who types each comment on a line of its own. */
const EDITOR = `import fs from "node:fs";
import readline from "node:readline/promises";
const person = readline.createInterface({ input: process.stdin, output: process.stdout });
let text = fs.readFileSync(process.argv[2], "utf8");
for (const line of ${JSON.stringify(Object.keys(COMMENTS))}) {
  text = text.replace(line + "\\n", line + "\\n" + (await person.question("Under " + line.trim() + " > ")) + "\\n");
}
fs.writeFileSync(process.argv[2], text);
person.close();`;

test("three comments and a request in the room are each answered, and signed off, in four model calls", async () => {
  const { ok, dir, env, script, requests, stored, json } = await realCouncil({}, { files: { "README.md": "Hi.\n" } });
  await ok("ask", "Export");
  await ok("draft");
  const before = requests().length;
  const responses = [
    { finding: "F1", action: "fixed", why: "The goal names a limit." },
    { finding: "F2", action: "disputed", why: "The loader cannot resume." },
    { finding: "F3", action: "acknowledged", why: "Only billing." },
  ];
  script.claude = [
    [block("T1. Pin the columns.", "- [ ] T1. Pin the columns in the README."), TOOL, say("T1 has the README now.")],
    say(block("in constant memory", "in 100 MB"), { responses }),
  ];
  script.codex = [agree("That is for the lead."), agree("It all holds.")];

  const tools = scratchDir();
  writeFiles(tools, { "editor.mjs": EDITOR });
  const room = await openTerminal({ dir, env: { ...env, GIT_EDITOR: `node ${join(tools, "editor.mjs")}` }, rows: 50 });
  const done = (text) => room.sees((all) => all.includes(text) && all.includes("Ctrl-D leaves"));
  room.enter("bf plan");
  await done("Next: /finalize");
  room.enter("/show");
  await done("Consumers expect one file.");
  room.enter("/comment");
  for (const [line, comment] of Object.entries(COMMENTS)) {
    await room.sees(`Under ${line.trim()} >`);
    room.enter(comment);
  }
  await done("F3, on");
  room.enter("Make T1 mention the README too");
  const talked = await done("The plan has changed");
  expect(talked).toMatch(/T1 has the README now\..*@@ T1\n-- \[ \] T1\. Pin the columns\.\n\+- \[ \] T1\. .*README/s);
  expect(talked).not.toContain("has not answered");
  room.enter("/draft");
  const screen = await done("@codex signed off this text.");
  expect(screen).toMatch(
    /F1, on [^\n]*How much memory\?\s+@claude: fixed\..*100 MB.*F2, on T2: Why not stream this\?\s+@claude: disputed\. The loader cannot resume\..*F3, on [^\n]*Which consumers\?\s+@claude: acknowledged\. Only billing\./s,
  );
  expect(screen).not.toMatch(/SEARCH|"status"/);
  room.press("C-d");
  await room.atPrompt();

  const calls = requests()
    .slice(before)
    .filter(({ toolResults }) => toolResults.length === 0);
  const tasks = calls.map(({ agent, lastUserText }) => `${agent}:${promptHead(lastUserText).task}`);
  expect(tasks.sort()).toEqual(["claude:opening", "claude:revise", "codex:opening", "codex:verify"]);
  expect(await stored("implementation-plan.md")).toBe(
    planText().replace("constant memory", "100 MB").replace("the columns", "the columns in the README"),
  );
  expect((await json("status")).plan.signedOffBy).toEqual(["codex"]);
});
