import { expect, test } from "vitest";
import { withCommandStyle } from "../../../src/base/hints.ts";
import { nextLine } from "../../../src/council/display/next.ts";
import { agree, council, deferred, fail, finding, say } from "../../support/council.ts";

test("a vote is shown when it is new or changed, and always recorded", async () => {
  const votes = ["@codex", "@codex", "@claude"];
  const { ok, entries } = council({ claude: votes.map((writer) => agree("Yes.", { writer })) });
  const shown = [];
  for (const _ of votes) shown.push(/Votes for (@\w+)/.exec((await ok("ask", "@claude", "Who?")).stdout)?.[1]);
  expect(shown).toEqual(["@codex", undefined, "@claude"]);
  expect((await ok("log")).stdout.match(/Votes for/g)).toHaveLength(2);
  expect((await entries()).filter(({ writer }) => writer)).toHaveLength(3);
});

test("status and decide tell a running council from one that was cut short", async () => {
  const [started, finish] = [deferred(), deferred()];
  const slow = () => {
    started.resolve();
    return finish.promise;
  };
  const { ok, bf, json } = council({ claude: [slow] });
  const asking = bf("ask", "@claude", "Why?");
  await started.promise;
  expect(await json("status")).toMatchObject({ running: true });
  expect(await ok("status")).toMatchObject({
    stdout: expect.stringContaining("the council is running"),
    stderr: expect.not.stringContaining("bf continue"),
  });
  expect((await ok("decide", "Batch")).stderr).toContain("The council is running");
  finish.resolve(fail("crash"));
  await asking;
  expect(await json("status")).toMatchObject({ running: false });
  expect((await ok("status")).stderr).toContain("Next: bf continue");
  expect((await ok("decide", "Nightly")).stderr).toContain("Next: bf continue");
});

test("a label is never swallowed as the first word of a reason or a ruling", async () => {
  const review = say("No.", { findings: [finding("major"), finding("minor")], questions: ["How long?"] });
  const { ok, bf, script, entries } = council();
  await ok("ask", "Why?");
  await ok("draft", "0");
  script.codex = [review];
  await ok("review");
  const before = await entries();
  for (const [hint, ...line] of [
    ["Waive F2 on its own", "waive", "F1", "F2", "Not now"],
    ["Waive F2 on its own", "waive", "F1", "and", "f2"],
    ["Waive F2 on its own", "waive", "F1", 'F2 "Not now"'],
    ["--answers Q1", "decide", "Q1", "Keep 30 days"],
    ["--replaces R1", "decide", "R1:", "Keep 90 days"],
  ]) {
    expect(await bf(...line)).toMatchObject({ exit: 2, stderr: expect.stringContaining(hint) });
  }
  expect(await entries()).toEqual(before);
  await ok("waive", "F1", "F2 covers this");
  await ok("decide", "Q3 is too late");
  expect((await entries()).slice(-2).map(({ body }) => body)).toEqual(["F2 covers this", "Q3 is too late"]);
});

test("the next step follows what has happened since the plan was settled", async () => {
  const { ok } = council();
  await ok("ask", "Why?");
  await ok("draft", "0");
  expect((await ok("review")).stderr).toMatch(/Next: bf finalize\n$/);
  expect((await ok("finalize")).stderr).toContain("Next: bf pr, or bf handoff");
  expect((await ok("ask", "And bursts?")).stderr).toContain("Next: bf draft to revise the plan");
  expect((await ok("finalize")).stderr).toContain("Next: bf pr, or bf handoff");
});

test("a fork is not told to reply to comments on its parent's pull request", () => {
  const finalized = (...kinds) => ({
    plan: { plan: "a" },
    checkpoint: { plan: "a" },
    rulings: [],
    conflicts: [],
    findings: [],
    plans: [],
    questions: [],
    entries: kinds.map((kind) => ({ kind })),
  });
  expect(nextLine({ session: finalized("comment", "fork") })).toBe("Next: bf pr, or bf handoff");
  expect(withCommandStyle({ typedIn: "room" }, () => nextLine({ session: finalized("fork", "comment") }))).toBe(
    "Next: /pr reply",
  );
});

test("a seat's question ends the run, and stands in for the draft until it is answered", async () => {
  const { ok, script } = council({ claude: [say("It depends.", { questions: ["How long are rows kept?"] })] });
  const next = 'Next: bf decide --answers Q1 "…", or bf ask "your answer"\n';
  const { stderr } = await ok("ask", "@claude", "Stream?");
  expect(stderr).toContain(`\n  Q1. How long are rows kept?\n${next}`);
  expect((await ok("status")).stderr).toContain(next);
  expect((await ok("decide", "--answers", "Q1", "A month")).stderr).toContain("Next: bf draft");

  script.claude.push(say("Two ways.\n\n**Which region is it in?**", { next: "@user" }));
  expect((await ok("ask", "And then?")).stderr).toMatch(/Which region is it in\?\*\*\nNext: bf ask "your answer"\n$/);

  script.claude.push(say("I cannot tell.", { status: "blocked", questions: ["Which cloud?"] }));
  expect((await ok("ask", "Europe")).stderr).toContain('Q2. Which cloud?\nNext: bf ask "your answer", or bf decide');
  expect((await ok("decide", "--answers", "Q2", "Our own")).stderr).toContain("Next: bf continue");
});
