// Changing a plan by talking to it.
import { expect, test } from "vitest";
import { agree, planText, say, TOOL } from "../../support/council.ts";
import { block } from "../../support/edits.ts";
import { signedOff } from "./signed-off.ts";

const PLAN = "implementation-plan.md";
const EDIT = block("- Real time.", "- Streaming.");
const EDITED = planText().replace("Real time", "Streaming");
const DIFF = "@@ Out of scope\n-- Real time.\n+- Streaming.\n";

test("the lead's edit is applied and shown, loses the sign-off, and one review finalizes the plan again", async () => {
  const { ok, json, script, stored, calls, tasks } = await signedOff();
  await ok("finalize");
  script.claude = [say(`Done.\n\n\`\`\`\n${EDIT}\n\`\`\`\n\nT2 needs no change.`)];
  const { stdout, stderr } = await ok("ask", "Streaming is what is out of scope");
  expect(stdout).toContain(`[Claude] Done.\n\nT2 needs no change.\n\nChanged in the plan:\n${DIFF}`);
  expect(stdout + stderr).not.toMatch(/SEARCH|cut off/);
  expect(stderr).toContain("The plan has changed, and nobody has signed off this text. Next: bf draft");
  expect(await stored(PLAN)).toBe(EDITED);
  expect(await json("status")).toMatchObject({ stage: "drafted", plan: { signedOffBy: [] } });
  const promptOf = (seat) => calls.find((call) => call.seat === seat).prompt;
  expect(promptOf("claude")).toMatch(/any that you send are applied.*<<<<<<< SEARCH/s);
  expect(promptOf("codex")).toContain("Only the lead, @claude, changes the plan");
  expect(promptOf("claude") + promptOf("codex")).not.toMatch(/take a position|"writer"/i);

  expect((await ok("draft")).stderr).toContain("Finalized. @codex signed off this text.");
  expect(tasks().sort()).toEqual(["claude:opening", "codex:opening", "codex:verify"]);
  expect(await stored("checkpoint.md")).toContain("@codex signed off this exact text");
});

test("another seat's edit is a proposal, which the lead is given", async () => {
  const { ok, script, stored, calls, tasks } = await signedOff();
  script.codex = [agree(`Like so.\n\n${EDIT}`)];
  script.claude = [agree("No: real time is the user's own word.")];
  const { stdout } = await ok("ask", "@codex", "Reword the scope");
  expect(stdout).toContain(`Like so.\n\nA proposal for the lead, @claude. It is not applied:\n${DIFF}`);
  expect(tasks()).toEqual(["codex:answer", "claude:debate"]);
  expect(calls[1].prompt).toMatch(/> \+- Streaming\..*@codex has proposed a change/s);
  expect(await stored(PLAN)).toBe(planText());

  Object.assign(script, { codex: [agree(EDIT)], claude: [agree(EDIT)] });
  await ok("ask", "Do it anyway");
  expect(await stored(PLAN)).toBe(EDITED);
});

test("an edit that does not fit is asked for once more, and is never passed over", async () => {
  const { bf, ok, script, stored, calls, tasks } = await signedOff();
  const miss = agree(`Done.\n${block("- Batch jobs.", "- None.")}`);
  script.claude = [miss, miss, [EDIT, TOOL, agree("Now it is.")]];
  expect(await bf("ask", "@claude", "Reword the scope")).toMatchObject({
    exit: 1,
    stderr: expect.stringContaining("its edits do not fit the plan. The plan is unchanged"),
  });
  expect(calls[1].prompt).toContain("This block matches no text of the plan");
  await ok("continue");
  expect([tasks(), await stored(PLAN)]).toEqual([["claude:answer", "claude:revise", "claude:revise"], EDITED]);
});
