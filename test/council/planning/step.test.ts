// Whom `bf finalize` asks to check a revision, on logs that a sync has merged.
import { expect, test } from "vitest";
import { nextStep } from "../../../src/council/next-step.ts";
import { planHash } from "../../../src/transcript/plan-hash.ts";
import { replay } from "../../../src/transcript/replay.ts";
import { planText } from "../../support/council.ts";

const cast = { lead: "claude", reviewers: ["codex"] };
const version = (kind, approach) => ({ kind, body: planText(approach), plan: planHash(planText(approach)) });
const signOff = (approach) => ({
  kind: "review",
  by: "codex",
  status: "converged",
  plan: planHash(planText(approach)),
});

/** The seats that are called once these entries have followed a draft and its revision. */
function checkersAfter(...later) {
  const entries = [
    { kind: "session", session: "s", title: "t", seats: ["claude", "codex"].map((name) => ({ name, agent: name })) },
    { kind: "start-draft", ...cast, rounds: 1 },
    { ...version("draft", "First."), by: "claude", thread: "e1" },
    { ...version("revision", "Second."), by: "claude", thread: "e1" },
    ...later,
    { kind: "start-finalize", ...cast },
  ].map((fields, at) => ({ id: `e${at}`, seq: at + 1, thread: `e${at}`, by: "user", at: "", body: "", ...fields }));
  const step = nextStep(replay(entries));
  return step.kind === "turns" ? step.turns.map(({ seat }) => seat) : step.kind;
}

test("a review counts for a revision only if it saw that text, or a hand edit of it", () => {
  expect(checkersAfter()).toEqual(["codex"]);
  expect(checkersAfter(signOff("First."))).toEqual(["codex"]);
  expect(checkersAfter(signOff("Second."))).toBe("checkpoint");
  expect(checkersAfter(version("edit", "Third."), signOff("Third."))).toBe("checkpoint");
});
