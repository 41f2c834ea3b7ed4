import { expect, test } from "vitest";
import { agree, council, finding, planText, say } from "../../support/council.ts";
import { block } from "../../support/edits.ts";
import { signedOff } from "./signed-off.ts";

const PLAN = "implementation-plan.md";
const EDIT = block("- Real time.", "- Streaming.");
const EDITED = planText().replace("Real time", "Streaming");

test.each([
  ["a whole plan in its tag", `<plan>\n${EDITED}</plan>`, EDITED],
  ["a whole plan under its own title", EDITED, EDITED],
  ["an answer that only has the shape of a plan", "# Another way\n\n## Steps\n\n- [ ] Batch it.", planText()],
  ["the plan as it is", planText(), planText()],
])("in talk, the lead sends %s", async (_, reply, plan) => {
  const { ok, script, stored, tasks } = await signedOff();
  script.claude = [agree(reply)];
  const { stderr } = await ok("ask", "@claude", "Well?");
  expect([await stored(PLAN), tasks()]).toEqual([plan, ["claude:answer"]]);
  expect(stderr).not.toContain("cut off");
});

test("a change in talk can be retried and undone, and leaves the other seat's answer alone", async () => {
  const { ok, script, stored, tasks, json } = await signedOff();
  script.claude = [agree(block("- Real time.", "- Wrong.")), agree(EDIT)];
  await ok("ask", "@all", "Reword the scope");
  await ok("retry", "@claude");
  expect([await stored(PLAN), tasks().length]).toEqual([EDITED, 3]);
  await ok("undo");
  await ok("undo");
  expect([await stored(PLAN), (await json("status")).plan.signedOffBy]).toEqual([planText(), ["codex"]]);
});

test("a change in talk does not pass for having worked in a ruling", async () => {
  const { ok, script, tasks } = await signedOff();
  await ok("decide", "Use Parquet.");
  script.claude = [agree(EDIT)];
  await ok("ask", "@claude", "Reword the scope");
  expect((await ok("handoff")).stdout).toContain("was written without R1");
  await ok("draft");
  expect(tasks()).toEqual(["claude:answer", "claude:revise", "codex:verify"]);
});

test("the lead's edit in a caucus is made once the outcome is known", async () => {
  const { ok, script, stored, tasks, calls } = await signedOff();
  script.claude = [agree(`Narrow it.\n${EDIT}`), agree("Recommendation: narrow it."), say(EDIT)];
  await ok("caucus", "The scope");
  expect([await stored(PLAN), tasks().at(-1)]).toEqual([EDITED, "claude:revise"]);
  expect(calls.at(-1).prompt).toContain("during the caucus were not applied");
});

test.each([
  ["a sign-off", agree(), "finalized"],
  ["an objection", say("No.", { findings: [finding("major")] }), "drafted"],
])("after `bf review` with %s, a plan that was finalized and then changed is %s", async (_, review, stage) => {
  const { ok, script, json } = await signedOff();
  await ok("finalize");
  Object.assign(script, { claude: [agree(EDIT)], codex: [review] });
  await ok("ask", "@claude", "Reword the scope");
  await ok("review");
  expect((await json("status")).stage).toBe(stage);
});

test("before a merge, `bf amend` takes two calls, shows the change, and speaks of nothing that is not there", async () => {
  const { ok, script, stored, tasks, calls, json } = await signedOff();
  script.claude = [say(`One word.\n${EDIT}`)];
  const { stdout } = await ok("amend", "Reword the scope");
  expect(stdout).toMatch(/One word\..*\n-- Real time\.\n\+- Streaming\.\n/s);
  expect([await stored(PLAN), tasks()]).toEqual([EDITED, ["claude:revise", "codex:verify"]]);
  expect(await json("status")).toMatchObject({ stage: "drafted", plan: { signedOffBy: ["codex"] } });
  expect(calls[0].prompt).not.toMatch(/built|tick|finding|hand edit|ruling|replaces/);
  expect(calls[1].prompt).not.toMatch(/built|your (own open )?findings|accept/i);
});

test("a chat is sent each decision and question once, and the whole list again when one is replaced", async () => {
  const decide = (choice, replaces) => agree("So.", { decisions: [{ choice, replaces }] });
  const first = agree("So.", { decisions: ["Stream it"], questions: ["Which region?"] });
  const { ok, calls } = council({ claude: [first, agree(), decide("Use CSV"), decide("Use Parquet", "D2")] });
  for (let turn = 0; turn < 6; turn++) await ok("ask", "@claude", "Export");
  const labels = calls.map(({ prompt }) => prompt.match(/^[DQ]\d(?=, from)|no longer holds/gm)?.join(" "));
  expect(labels).toEqual([undefined, "D1 Q1", undefined, "D2", "D1 D3 no longer holds", undefined]);
  expect(calls.filter(({ prompt }) => prompt.includes("What you can read"))).toEqual([calls[0]]);
});

test("a lead that says it is done, and sends no edit, is not taken at its word", async () => {
  const { ok, script } = await signedOff();
  script.claude = [agree("Done:\n\n```diff\n-- Real time.\n+- Streaming.\n```")];
  expect((await ok("ask", "@claude", "Reword the scope")).stderr).toContain("The plan is unchanged. Next:");
});

test("a question after a change does not hide the way to a review", async () => {
  const { ok, script } = await signedOff();
  script.claude = [agree(`${EDIT}\n\nAnything else?`)];
  expect((await ok("ask", "@claude", "Reword the scope")).stderr).toContain("Next: bf draft to have it checked");
});

test("an edit that comes with a sign-off reaches the lead before the plan is finalized", async () => {
  const { ok, script, stored, tasks, calls } = await signedOff();
  Object.assign(script, { codex: [agree(`One nit.\n${EDIT}`)], claude: [say(EDIT)] });
  await ok("review");
  expect(await stored(PLAN)).toBe(planText());
  await ok("finalize");
  expect(calls[1].prompt).toContain("> +- Streaming.");
  expect([await stored(PLAN), tasks()]).toEqual([EDITED, ["codex:verify", "claude:revise", "codex:verify"]]);
});

test("a run that revised the plan and then failed does not call it unchanged", async () => {
  const { bf, ok, script } = await signedOff();
  await ok("comment", "Too long.");
  script.claude = [say(EDIT), "No.", "No."];
  expect((await bf("draft")).stderr).toMatch(/Revised: 1 line added.*The plan is unchanged by that/s);
});

test("an answer to a comment that comes in talk is kept as words, and the comment still waits", async () => {
  const { ok, script, json } = await signedOff();
  await ok("comment", "T1", "Why?");
  script.claude = [
    agree("I saw it.", { responses: [{ finding: "F1", action: "disputed", why: "Billing needs it." }] }),
  ];
  await ok("ask", "@claude", "See my comment");
  expect((await ok("log")).stdout).toContain("On F1: Billing needs it.");
  expect((await json("findings")).findings).toMatchObject([{ state: "open" }]);
});
