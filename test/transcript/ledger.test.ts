import { expect, test } from "vitest";
import { shortHash } from "../../src/base/ids.ts";
import { replay } from "../../src/transcript/replay.ts";

const entry = (id, seq, fields) => ({
  id,
  seq,
  thread: id,
  by: "codex",
  at: "2026-01-01T00:00:00Z",
  body: "",
  ...fields,
});
const stateAfter = (...entries) => replay(entries).findings[0].state;

test("a sign-off does not close a finding that another clone raised meanwhile", () => {
  const raised = entry("a", 5, { kind: "review", findings: [{ severity: "blocker", title: "Loses rows" }] });
  const signOff = (accept) => entry("b", 9, { kind: "review", status: "converged", accept });
  expect(stateAfter(raised, signOff(undefined))).toBe("open");
  expect(stateAfter(raised, signOff(["a#1"]))).toBe("closed");
});

test("a reopened comment counts as answered only if its present words were", () => {
  const comment = (seq, body, resolved = false) =>
    entry(`c${seq}`, seq, { kind: "comment", source: "1", body, resolved });
  const answer = entry("a", 2, { kind: "answer", responses: [{ finding: "c1#1", action: "disputed" }] });
  const reopened = (words) => stateAfter(comment(1, "Why?"), answer, comment(3, words, true), comment(4, words));
  expect([reopened("Why?"), reopened("How?")]).toEqual(["answered", "open"]);
});

test("an answer to a comment's old words does not answer the new ones, wherever a sync sorts it", () => {
  const comment = (seq, body) => entry(`c${seq}`, seq, { kind: "comment", source: "1", body });
  const answer = (seq, words) =>
    entry(`a${seq}`, seq, {
      kind: "answer",
      responses: [{ finding: "c1#1", action: "disputed", why: words, words: shortHash(words) }],
    });
  const reworded = [comment(1, "Why?"), comment(2, "How?")];
  expect(stateAfter(...reworded, answer(3, "Why?"))).toBe("open");
  const [finding] = replay([...reworded, answer(3, "How?"), answer(4, "Why?")]).findings;
  expect([finding.state, finding.answers.at(-1).why]).toEqual(["answered", "How?"]);
});
