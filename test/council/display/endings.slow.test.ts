import { expect, test } from "vitest";
import { agree, council, planText, say } from "../../support/council.ts";

const questions = [{ question: "Keep the old endpoint?", recommended: "Yes, for a month." }];
const ASKED = "1 question waits for you:\n  Q1. Keep the old endpoint? Recommended: Yes, for a month.\n";

test("finalize shows a question from before the draft, and the brief has its recommended answer", async () => {
  const { ok } = council({ claude: [agree("Stream.", { questions })] });
  await ok("ask", "@claude", "Export");
  await ok("draft");
  expect((await ok("finalize")).stderr).toContain(
    `${ASKED}Next: bf decide Q1 to take the recommended answer, or bf pr`,
  );
  await ok("ask", "@codex", "Is it ready?");
  expect((await ok("finalize")).stderr).toContain(ASKED);
  expect((await ok("handoff")).stdout).toContain(
    "> Keep the old endpoint?\nClaude recommends this, and the user has not agreed to it:\n> Yes, for a month.\n",
  );
});

test("neither gives a recommended answer without what was decided since", async () => {
  const decisions = [{ choice: "Remove the old endpoint" }];
  const { ok } = council({ claude: [agree("Stream.", { questions }), say(planText(), { decisions })] });
  await ok("ask", "@claude", "Export");
  await ok("draft");
  expect((await ok("finalize")).stderr).toContain(
    "Decided since: D1. Remove the old endpoint\nNext: bf decide --answers",
  );
  expect((await ok("handoff")).stdout).toContain("for a month.\nDecided since, perhaps against that: D1.");
});
