// The installed bf with the real Claude Code and Codex, on turns of several messages.
import { expect, test } from "vitest";
import { agree, finding, planText, say, TOOL } from "../support/council.ts";
import { realCouncil } from "./support/council.ts";

const NOTE = "I will look around first.";
const LONG_NOTE = "I am reading the exporter next, and then the tests that cover it. ".repeat(5).trim();

test("only commentary and what is taken back go unrecorded", async () => {
  const blocker = finding("blocker", "It drops the table");
  const { ok, entries, requests } = await realCouncil(
    {
      claude: [
        [NOTE, TOOL, { text: "Taken back.", stopReason: "refusal" }],
        say("Stream.", { next: "@codex" }),
        agree("Agreed.", { next: "@user" }),
        [planText("Wrong."), TOOL, say(planText()), TOOL, "The cited lines hold."],
      ],
      codex: [
        [{ text: LONG_NOTE, phase: "commentary" }, TOOL, { text: agree("In chunks."), phase: "final_answer" }],
        [NOTE, TOOL, say("One fault.", { findings: [blocker] }), TOOL, agree("Checked.", { findings: [] })],
      ],
    },
    { files: { "README.md": "The exporter.\n" } },
  );
  const asked = await ok("ask", "@claude", "Stream or batch?");
  expect(asked.stdout).toContain(NOTE);
  expect(asked.stderr).toContain(LONG_NOTE);
  const drafted = await ok("draft", "1");
  expect(drafted.stdout).toContain(NOTE);

  const log = await entries();
  const ofKind = (wanted) => log.filter(({ kind }) => kind === wanted);
  expect(ofKind("reply").map(({ body }) => body)).toEqual(["Stream.", "In chunks.", "Agreed."]);
  expect([ofKind("reply")[0].earlier, ofKind("review")[0].earlier]).toEqual([NOTE, NOTE]);
  expect(ofKind("draft")).toMatchObject([
    { body: planText(), remarks: expect.stringContaining("The cited lines hold.") },
  ]);
  expect(ofKind("review")[0]).toMatchObject({
    body: "One fault.\n\nChecked.",
    status: "continuing",
    findings: [blocker],
  });
  expect(requests().some(({ toolResults }) => toolResults.join().includes("The exporter."))).toBe(true);
  for (const note of ["Taken back.", LONG_NOTE]) {
    expect(JSON.stringify([log, requests().map(({ lastUserText }) => lastUserText)])).not.toContain(note);
  }
});
