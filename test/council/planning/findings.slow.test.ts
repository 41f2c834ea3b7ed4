import { expect, test } from "vitest";
import { agree, finding, planText, say } from "../../support/council.ts";
import { blocker, disputes, objects, problemsOf, talked } from "../../support/talked.ts";

test("a finding is raised, answered, and closed by its own seat", async () => {
  const { ok, findings, calls, script } = await talked({ codex: [objects(blocker(), finding("major"))] });
  await ok("draft", "0");
  await ok("review");
  expect(await findings()).toEqual(["F1 open", "F2 open"]);
  await ok("draft", "0");
  expect(await findings()).toEqual(["F1 answered", "F2 answered"]);

  script.codex.push(say("Half done.", { accept: ["f2"], findings: [finding("minor")] }));
  await ok("review");
  expect(calls.at(-1)).toMatchObject({ task: "verify", prompt: expect.stringContaining("Do not hunt afresh") });
  expect(await findings()).toEqual(["F1 answered", "F2 closed", "F3 open"]);
  expect((await ok("findings", "--open")).stdout).toMatchInlineSnapshot(`
    "F1  blocker, answered · @codex · turn 8
        Loses rows
        It would break.
        → @claude: fixed. Mended.
        → @codex did not accept that: Half done.

    F3  minor, open · @codex · turn 12
        A minor fault
        It would break.
    "
  `);
  await ok("review");
  expect(await findings()).toEqual(["F1 closed", "F2 closed", "F3 closed"]);
});

test("neither the lead nor another seat can close a finding", async () => {
  const { ok, findings } = await talked({
    codex: [objects(blocker())],
    claude: [say(planText()), agree(planText("Other."), { accept: ["F1"] }), agree("Fine.", { accept: ["F1"] })],
  });
  await ok("draft", "1");
  await ok("review", "@claude");
  expect(await findings()).toEqual(["F1 open"]);
});

test("a review with no footer is asked for it once, and signs nothing off", async () => {
  const { ok, bf, calls, findings, script } = await talked({ codex: ["LGTM, converged.", "Approved!"] });
  await ok("draft", "0");
  expect((await ok("review")).stderr).toContain("Nobody has signed off");
  expect(calls.slice(-2).map(({ task }) => task)).toEqual(["review", "footer"]);
  expect(await problemsOf(bf)).toEqual(["1 warning no-sign-off"]);

  script.codex.push("It loses rows.", JSON.stringify({ status: "continuing", findings: [blocker()] }));
  await ok("review");
  expect(await findings()).toEqual(["F1 open"]);
});

test.each([
  [agree("Fine.", { findings: [finding("minor")] }), true],
  [agree("Fine.", { findings: [finding("major")] }), false],
  [say("Fine."), false],
  [say("Hm.", { status: "blocked" }), false],
])("whether %j is a sign-off: %s", async (reply, signed) => {
  const { ok } = await talked({ codex: [reply] });
  await ok("draft", "0");
  expect((await ok("review")).stderr).toContain(signed ? "@codex signed off" : "Nobody has signed off");
});

test("a blocked review pauses when it has a question, and a ruling lets it go on", async () => {
  const { ok, turns, calls } = await talked({ codex: [say("Hm.", { status: "blocked", questions: ["How long?"] })] });
  expect((await ok("draft")).stderr).toContain("bf decide --answers Q1");
  expect((await ok("decide", "--answers", "q1", "30 days")).stderr).toContain("bf continue");
  await ok("continue");
  expect((await turns()).slice(-2)).toEqual(["claude:revision", "codex:review"]);
  expect(calls.at(-2).prompt).toContain('R1, in answer to "How long?"');
});

test("finalize refuses a disputed blocker, shows both sides, and passes once it is waived", async () => {
  const { ok, bf, stored, calls } = await talked({
    claude: [
      say(planText(), { decisions: [{ choice: "Chunks", why: "Flat memory", rejected: ["A broker"] }] }),
      disputes(),
    ],
    codex: [objects(blocker()), say("It happened last week.", { questions: ["Which region?"] })],
  });
  await ok("draft", "0");
  await ok("review");
  const refused = await bf("finalize");
  expect(refused.exit).toBe(1);
  for (const words of ["Loses rows", "It cannot happen.", "It happened last week.", 'bf waive F1 "why"']) {
    expect(refused.stderr).toContain(words);
  }
  expect(await problemsOf(bf)).toContain("1 error open-blocker");

  const { length } = calls;
  expect((await ok("waive", "f1", "We", "accept it")).stdout).toBe("Waived F1 (blocker): Loses rows\n");
  await ok("finalize");
  expect(calls).toHaveLength(length);
  const page = (await stored("decisions.md")).replace(/\n<!-- prettier-.*\n/g, "");
  expect((await ok("show", "decisions")).stdout).toBe(page);
  for (const [, path] of page.matchAll(/\]\((turns\/[^)]+)\)/g)) expect(await stored(path)).toContain("format: 2");
  expect(page.replace(/\]\(turns[^)]+\)/g, "]")).toMatchInlineSnapshot(`
    "# Decisions: How should exports work?

    ## Rulings

    None.

    ## The council's decisions

    - **D1.** Chunks (@claude, [turn 6])
      - Why: Flat memory
      - Rejected: A broker

    ## Findings

    - **F1** (blocker, waived): Loses rows. It would break. (@codex, [turn 8])
      - @claude: disputed. It cannot happen. ([turn 10])
      - @codex did not accept that ([turn 11])
      - Waived by Test: We accept it ([turn 12])

    ## Remaining dissent

    - @codex, on F1, which was waived ([turn 11]):

      > Loses rows
      >
      > It would break.
      >
      > It happened last week.

    ## Open questions

    - **Q1.** Which region? (@codex, [turn 11])
    "
  `);
});

test("finalize has a fixed blocker verified, and silence does not close it", async () => {
  const { ok, bf, findings, script } = await talked({ codex: [objects(blocker()), "Hm.", "Hm."] });
  await ok("draft", "1");
  expect((await bf("finalize")).exit).toBe(1);
  expect(await findings()).toEqual(["F1 answered"]);
  script.codex.push(say("Mended.", { accept: ["F1"] }));
  await ok("finalize");
  expect(await findings()).toEqual(["F1 closed"]);
});

test("a lead that claims a fix and sends no plan has answered nothing", async () => {
  const claim = say("Done.", { responses: [{ finding: "F1", action: "fixed" }] });
  const { bf, findings } = await talked({ claude: [say(planText()), claim, claim], codex: [objects(blocker())] });
  expect((await bf("draft")).exit).toBe(1);
  expect(await findings()).toEqual(["F1 open"]);
});

test("a sign-off belongs to its text: a tick keeps it, and an edit loses it", async () => {
  const { ok, bf, edit, workingCopy, stored } = await talked();
  await ok("draft");
  edit(workingCopy, "[ ] T1", "[x] T1");
  expect(await problemsOf(bf)).toEqual([]);
  edit(workingCopy, "constant", "little");
  expect(await problemsOf(bf)).toEqual(["1 warning no-sign-off"]);
  await ok("finalize");
  expect(await stored("checkpoint.md")).toContain("Sign-off: nobody");
});

test("a cold review sees the plan and the user's words alone, and closes only its own", async () => {
  const { ok, calls, findings, script } = await talked({ codex: [objects(blocker("Warm worry"))] });
  await ok("decide", "No new broker");
  await ok("draft", "1");
  script.codex.push(say("Cold.", { findings: [blocker("Cold worry")], accept: ["F1"] }));
  await ok("review", "@Codex", "--cold");
  const { prompt, history } = calls.at(-1);
  expect(history).toEqual([]);
  for (const words of ["How should exports work?", "No new broker", "# Chunked export"])
    expect(prompt).toContain(words);
  expect(prompt).not.toMatch(/Warm worry|nothing to add|I object/);

  await ok("draft", "0");
  await ok("review", "--cold");
  expect(await findings()).toEqual(["F1 answered", "F2 closed"]);
  await ok("review");
  expect(calls.at(-1).history.join()).toContain("Warm worry");
});

test("with no other seat, the author reviews in a fresh chat", async () => {
  const { ok, bf, calls } = await talked({}, { installed: ["claude"] });
  expect((await bf("review")).stderr).toContain("no plan yet");
  await ok("draft", "0");
  await ok("review");
  expect(calls.at(-1)).toMatchObject({ seat: "claude", task: "review", history: [] });
  expect(await bf("review", "@nobody")).toMatchObject({ exit: 2 });
  expect(await bf("review", "@codex")).toMatchObject({ exit: 1, stderr: expect.stringContaining("not installed") });
});

test("waive refuses what it cannot do, and commits nothing", async () => {
  const { ok, bf, entries } = await talked({ codex: [objects(blocker())] });
  await ok("draft");
  const { length } = await entries();
  expect(await bf("waive", "F2", "why")).toMatchObject({ exit: 2, stderr: expect.stringContaining("only F1") });
  expect(await bf("waive", "F1")).toMatchObject({ exit: 2, stderr: expect.stringContaining("reason is empty") });
  expect(await bf("waive", "1", "why")).toMatchObject({ exit: 1, stderr: expect.stringContaining("already closed") });
  expect(await entries()).toHaveLength(length);
});

test("an invented file goes back to the lead with the review, even past a sign-off", async () => {
  const { ok, bf, calls } = await talked({ claude: [say(planText("As in src/invented.ts:4."))] });
  await ok("draft");
  expect(calls.find(({ task }) => task === "revise").prompt).toContain("src/invented.ts:4 is cited");
  expect(await problemsOf(bf)).toEqual([]);
});

test("a finding's words stay words, on the page and on the terminal", async () => {
  const title = "x\n## Rulings\n<script>\x1b[2J [a](b)\nF9  blocker, open";
  const { ok } = await talked({ codex: [objects(blocker(title))] });
  await ok("draft", "1");
  await ok("waive", "F1", "fine\n# Heading");
  const page = (await ok("show", "decisions")).stdout;
  expect(page.match(/^#+ /gm)).toHaveLength(6);
  const listed = (await ok("findings")).stdout;
  expect(listed.match(/^F\d/gm)).toEqual(["F1"]);
  expect(page + listed).not.toContain("\x1b");
});

test("a great many long findings still fit in a prompt", async () => {
  const many = Array.from({ length: 70 }, (_, at) => ({ ...blocker(`Fault ${at}`), detail: "word ".repeat(3900) }));
  const { ok, calls } = await talked({ codex: [objects(...many)] });
  await ok("draft", "1");
  expect(calls.at(-1).prompt).toContain("Fault 69");
  expect(calls.at(-1).prompt.length).toBeLessThan(300_000);
});
