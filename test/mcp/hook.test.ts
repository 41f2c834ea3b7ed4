import { createReadStream } from "node:fs";
import { expect, test } from "vitest";
import { agree, council, fail, finding, planText, say } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";
import { planMode } from "./support.ts";

const blocker = (title = "Unbounded") => say("No.", { findings: [finding("blocker", title)] });

test("with nothing to do it prints nothing, calls nobody and commits nothing", async () => {
  const { claude, codex, env, ok, calls, git, dir, bf } = planMode({});
  expect(await codex([planText()], [])).toBe("");
  expect(await claude(planText(), { env: { ...env, BF_SEAT: "1" } })).toBe("");
  expect((await ok("hook", "plan", { input: "not JSON" })).stdout).toBe("");
  writeFiles(env.HOME, { ".config/botference/config.yml": "notify: false\n" });
  writeFiles(dir, { ".botference/config.yml": "plan_review: true\n" });
  expect(await claude(planText())).toBe("");
  expect((await bf("ask", "Why?")).stderr).toContain("A repository cannot set plan_review");
  expect([calls, git("branch", "--list", "plan/*")]).toEqual([[], ""]);
});

test("a blocker goes back by id, the revision is verified, and nothing approves it", async () => {
  const { claude, turns, calls, json, ok, planFile } = planMode({
    codex: [blocker(), agree("Good.", { accept: ["F1"] })],
  });
  const { hookSpecificOutput: refusal } = await claude(planText());
  expect(refusal.permissionDecision).toBe("deny");
  expect(refusal.permissionDecisionReason).toMatch(/^This is a review.*F1 \(blocker\), from @codex:\n> Unbounded/s);

  const revised = planText("Read 1,000 rows at a time.");
  const passed = await claude(revised);
  expect(passed).toEqual({ systemMessage: expect.stringMatching(/@codex signed off this plan.*`bf pr`/s) });
  // The dialog shows the plan's file, and not the message.
  expect(planFile().split("\n").slice(0, 3)).toEqual([
    "> Botference: @codex signed off this plan.",
    "> F1 (blocker) is settled: Unbounded",
    "> Since its first version: 1 line added, 1 removed, in Approach.",
  ]);
  expect(await claude(planFile())).toEqual(passed);
  expect(calls.map(({ seat, task }) => `${seat} ${task}`)).toEqual(["codex review", "codex verify"]);
  expect(calls[1].prompt).toContain("its only answer to the findings is the new text");
  expect((await turns()).filter((turn) => turn.startsWith("user"))).toEqual([]);
  await ok("finalize");
  expect(await json("status")).toMatchObject({ stage: "finalized", openFindings: 0 });
});

test("it stops when the rounds are spent or the author will not revise, and shows what stands", async () => {
  const script = { claude: [blocker(), say("Still."), say("Still."), say("Still.")] };
  const { codex, calls, stored } = planMode(script);
  const plans = ["One.", "Two.", "Three.", "Four."].map(planText);
  expect(await codex(plans.slice(0, 1))).toEqual({
    decision: "block",
    reason: expect.stringContaining("round 1 of 2"),
  });
  expect((await codex(plans.slice(0, 2))).reason).toMatch(/round 2 of 2.*F1/s);
  expect((await codex(plans.slice(0, 3))).systemMessage).toMatch(
    /^Botference: @claude reviewed this plan, and it is not signed off.\nF1 \(blocker\) still stands: Unbounded.*keep planning.*`bf findings --open`/s,
  );
  expect([calls.length, await stored("implementation-plan.md")]).toEqual([3, plans[2]]);
  expect(calls[2].prompt).toContain("Three.");

  // The person has seen it and asked for more, so the count starts again.
  expect((await codex([], [plans[3]])).reason).toContain("round 1 of 2");
  expect((await codex([], [plans[3]])).systemMessage).toMatch(/is not signed off.\nF1 \(blocker\) still stands/);
  expect(calls).toHaveLength(4);
});

test("the last revision can be signed off, and with no rounds nobody is called", async () => {
  const { claude, planFile, env, calls } = planMode(
    { codex: [blocker(), agree()] },
    { config: "plan_review: true\nbudget: { rounds: 1 }\n" },
  );
  await claude(planText());
  await claude(planText("Mended."));
  expect(planFile()).toMatch(/^> Botference: @codex signed off this plan/);
  writeFiles(env.HOME, { ".config/botference/config.yml": "plan_review: true\nbudget: { rounds: 0 }\n" });
  await claude(planText("Changed."));
  expect([calls.length, planFile()]).toEqual([
    2,
    expect.stringMatching(/^> Botference: this revision was not reviewed/),
  ]);
});

test("an earlier text's sign-off never heads a changed plan", async () => {
  let duringReview = "";
  const look = () => {
    duringReview = planFile();
    return agree();
  };
  const { claude, planFile, env } = planMode({ codex: [agree(), look, fail("usage-limit")] });
  await claude(planText());
  await claude(planFile().replace("## Risks", "More.\n\n## Risks"));
  // This is what the dialog shows if bf is killed.
  expect(duringReview).toMatch(/^> Botference: this revision was not reviewed/);
  expect(duringReview).not.toContain("signed off");
  const signed = planFile();

  await claude(signed.replace("this plan.", "this plan!"));
  expect(planFile()).toMatch(/^> Botference: this revision was not reviewed.*below is out of date.*signed off/s);

  writeFiles(env.HOME, { ".config/botference/config.yml": "plan_review: false\n" });
  await claude(signed.replace("More.", "Else."));
  expect(planFile()).toMatch(/^# Chunked export.*Else/s);
});

test("any failure lets the plan through, and says that it was not reviewed", async () => {
  const notReviewed = (why) => ({ systemMessage: expect.stringMatching(new RegExp(`was not reviewed. .*${why}`)) });
  const { claude, env, top, ok, planFile, stored } = planMode({ codex: [fail("usage-limit")] });
  expect(await claude(planText())).toEqual(notReviewed("Scripted usage-limit"));
  expect(planFile()).toMatch(/^> Botference: this plan was not reviewed.*\n\n# Chunked export/s);
  expect((await claude(planFile())).systemMessage).toContain("signed off");
  expect(planFile().match(/^> .*(Botference|changed).*/gm)).toEqual([
    "> Botference: @codex signed off this plan.",
    "> The review changed nothing in it.",
  ]);
  expect(await stored("implementation-plan.md")).toBe(planText());
  expect(await claude("")).toEqual(notReviewed("empty"));
  const input = JSON.stringify({ cwd: top, tool_name: "ExitPlanMode", tool_input: { plan: planText() } });
  expect(JSON.parse((await ok("hook", "plan", { input })).stdout)).toEqual(notReviewed("repository"));
  writeFiles(env.HOME, { ".config/botference/config.yml": "plan_review: true\nrounds: [\n" });
  expect(await claude(planText())).toEqual(notReviewed("config.yml"));

  const alone = planMode({}, { installed: ["claude"] });
  expect(await alone.claude(planText())).toEqual(notReviewed("No CLI is installed for @codex"));
  expect(alone.git("branch", "--list", "plan/*")).toBe("");
});

test("a chat's next plan gets a session of its own, and the user's session stays current", async () => {
  const { claude, ok, json } = planMode({ codex: [say("Fine.", { findings: [finding("minor", "A typo")] })] });
  expect((await claude(planText())).systemMessage).toContain("F1 (minor) still stands");
  await ok("new", "Mine");
  expect((await claude("# Cache the tides\n\n- [ ] Save them\n")).systemMessage).toContain(
    "`bf pr --session cache-tides`",
  );
  expect((await json("status")).session).toBe("mine");
});

test("a warning reaches the person, who sees none of the hook's stderr", async () => {
  const { claude, git, dir } = planMode({});
  await claude(planText());
  git("checkout", "-q", "plan/chunked-export");
  writeFiles(dir, { ".botference/sessions/chunked-export/turns/000/0009-codex-aaaaaaaaaaaa.md": "Damaged" });
  git("add", "-A");
  git("commit", "-qm", "Damage a turn");
  expect((await claude(planText("Changed."))).systemMessage).toContain("0009-codex-aaaaaaaaaaaa.md");
});

test("a question for the person is shown in the dialog, even with a sign-off", async () => {
  const { claude, planFile } = planMode({
    codex: [agree("Good.", { questions: [{ question: "Keep the old job?", recommended: "No" }] })],
  });
  await claude(planText());
  expect(planFile()).toMatch(/^> Botference: @codex signed off.*\n> Q1, for you: Keep the old job\? Recommended: No\n/);
});

test("hints keep to a session that is not current, and the author's vendor does not read the code", async () => {
  const { claude, ok, bf, calls, dir } = planMode({});
  await ok("new", "Mine");
  await claude("# Cache the tides\n\n- [ ] Save them\n");
  const named = ["--session", "cache-tides"];
  expect((await ok("tasks", ...named)).stderr).toContain("Next: bf handoff --session cache-tides to build T1");
  expect((await ok("finalize", ...named)).stderr).toContain(
    "Next: bf pr --session cache-tides, or bf handoff --session",
  );
  writeFiles(dir, { "tides.js": "export const saved = true;\n" });
  await bf("verify", ...named);
  expect(calls.at(-1)).toMatchObject({ seat: "codex", task: "inspect" });
  expect((await bf("waive", "F9", "No.", ...named)).stderr).toContain("`bf findings --session cache-tides");
  expect((await bf("log", "--session", "nope")).stderr).toContain("`bf sessions`");
  expect((await ok("fork", ...named)).stderr).not.toContain("--session");
});

test.each(["plan", "chat"])("bf hook %s stops reading an input that never ends", async (name) => {
  const stdin = createReadStream("/dev/zero");
  const { exit, stderr } = await council().bf("hook", name, { stdin });
  expect([exit, stderr]).toEqual([1, expect.stringContaining("input is larger than the limit of 10 MB")]);
});
