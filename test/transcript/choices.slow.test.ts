import { expect, test } from "vitest";
import { agree, council, say } from "../support/council.ts";

test("a blind opening's decision is the council's only once a later turn records it", async () => {
  const decides = (choice) => ({ decisions: [{ choice }] });
  const { ok, json, calls } = council({
    claude: [say("One way.", decides("Stream it")), agree("You are right.", decides("Batch it"))],
    codex: [say("Another.", decides("Batch it"))],
  });
  await ok("ask", "Which?");
  expect(calls[2].prompt).toContain("Position: Batch it");
  await ok("draft", "0");
  const { decisions, brief } = await json("handoff");
  expect(decisions).toMatchObject([{ id: "D1", choice: "Batch it" }]);
  expect(brief).not.toContain("Stream it");
  expect((await ok("log")).stdout).toContain("Position: Stream it");
});

test("a recommended answer is offered only beside its question, and not after a later decision", async () => {
  const questions = [{ question: "Which broker?", recommended: "Kafka" }];
  const { ok, script } = council({ claude: [agree("Tell me.", { questions })], codex: [] });
  const offer = "Q1. Which broker? Recommended: Kafka\nNext: bf decide Q1 to take";
  expect((await ok("ask", "@claude", "--turns", "0", "How?")).stderr.split("Which broker?")).toHaveLength(2);
  expect((await ok("resume", "latest")).stderr).toContain(offer);

  script.claude.push(say("Again.", { questions, next: "@codex" }));
  script.codex.push(agree("No.", { next: "@user", decisions: [{ choice: "Use the outbox", rejected: ["Kafka"] }] }));
  const outputs = [
    await ok("ask", "@claude", "--turns", "1", "Well?"),
    await ok("status"),
    await ok("resume", "latest"),
  ];
  for (const { stdout, stderr } of outputs) {
    expect(stdout + stderr).toMatch(/Recommended: Kafka\n +Decided since: D1\. Use the outbox \(rejected: Kafka\)\n/);
    expect(stderr).toContain('Next: bf decide --answers Q1 "…"');
  }
  expect((await ok("decide", "Q1")).stderr).toMatch(/warning: .*before D1.*bf undo/);
});
