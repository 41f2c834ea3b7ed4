// Logs as a sync leaves them: each clone wrote its entries without knowing the other's.
import { expect, test } from "vitest";
import { nextStep } from "../../src/council/next-step.ts";
import { signersOf } from "../../src/transcript/describe.ts";
import { replay } from "../../src/transcript/replay.ts";
import { settingsOf } from "../../src/transcript/seating.ts";

const idOf = (at) => `entry${String(at).padStart(7, "0")}`;
const seats = ["claude", "codex"].map((name) => ({ name, agent: name }));

/** A seat's turn joins the last thread that the user opened. The first entry given is number 1. */
function log(...contents) {
  let thread = "";
  return replay(
    [{ kind: "session", session: idOf(0), title: "T", seats }, ...contents].map((content, at) => {
      if (!content.by) thread = idOf(at);
      return { id: idOf(at), seq: at + 1, thread, by: "user", body: "", ...content };
    }),
  );
}
const seat = (change, name, more) => ({ kind: "seat", change, seat: name, agent: name, ...more });
const ask = (...to) => ({ kind: "message", to, budget: { turns: 0, tokens: 100 } });
const reply = (by, more) => ({ kind: "reply", by, tokens: 1, status: "converged", ...more });
const start = { kind: "start-draft", lead: "claude", reviewers: ["codex"], rounds: 2 };
const draft = { kind: "draft", by: "claude", plan: "p1", body: "# Plan" };
const review = (by, more) => ({ kind: "review", by, plan: "p1", status: "converged", ...more });
function due(session) {
  const step = nextStep(session);
  return step.turns?.map(({ seat, task }) => `${seat}:${task.kind}`) ?? step.reason;
}

test("changes made at once leave a council that can work", () => {
  const names = (session) => session.seats.map(({ name }) => name);
  expect(names(log(seat("remove", "codex"), seat("remove", "claude")))).toEqual(["claude"]);
  expect(names(log(seat("add", "gemini"), seat("add", "gemini"), seat("add", "user")))).toHaveLength(3);
  expect(names(log(seat("remove", "codex"), seat("set", "codex", { model: "m" })))).toEqual(["claude"]);
  expect(log(seat("remove", "codex"), { kind: "lead", lead: "codex" }).lead).toBeUndefined();

  const both = log(seat("set", "codex", { model: "m" }), seat("set", "codex", { effort: "high" }));
  expect(settingsOf(both.seats[1], [])).toEqual({ model: "m", effort: "high" });
  const refilled = log(seat("fill", "codex", { agent: "gemini" }), seat("set", "codex", { model: "gpt-5" }));
  expect([refilled.seats[1].agent, settingsOf(refilled.seats[1], []).model]).toEqual(["gemini", undefined]);
});

test("a review that lands after another clone refilled its seat is still its own agent's", () => {
  const usage = { input: 1, cached: 0, output: 1, model: "gpt-5" };
  const session = log(seat("fill", "codex", { agent: "gemini" }), start, draft, review("codex", { usage }));
  expect(signersOf(session)).toBe("@codex (codex, gpt-5; since replaced)");
});

test("a removed seat takes its vote, the votes for it and the lead with it", () => {
  const split = [ask("claude", "codex"), reply("claude", { writer: "claude" }), reply("codex", { writer: "codex" })];
  expect(log(...split).lead).toBeUndefined();
  expect(log(...split, seat("remove", "codex"))).toMatchObject({ lead: "claude", route: ["claude"] });
  const agreed = log(...split, reply("claude", { writer: "codex" }), seat("remove", "codex"));
  expect([agreed.lead, [...agreed.votes]]).toEqual([undefined, []]);
  expect([...log(...split, seat("fill", "codex", { agent: "gemini" })).votes.keys()]).toEqual(["claude"]);
});

test("work that had ended stays ended, and what was still owed passes on", () => {
  const [gone, come] = [seat("remove", "codex"), seat("add", "gemini")];
  const caucus = { kind: "caucus", seats: ["claude", "codex"], chair: "codex", rounds: 3 };
  expect(due(log(start, draft, review("codex"), gone, come))).toBe("signed-off");
  expect(due(log(ask("claude", "codex"), reply("claude"), reply("codex"), gone, come))).toBe("converged");
  expect(due(log(start, draft, gone, come))).toEqual(["gemini:review"]);
  expect(due(log(ask("codex"), gone))).toEqual(["claude:answer"]);
  expect(due(log(caucus, reply("claude", { round: 0 }), gone))).toEqual(["claude:outcome"]);
  expect(due(log(caucus, reply("claude", { round: 0 }), gone, come))).toEqual(["gemini:caucus"]);
  expect(due(log(start, draft, { kind: "start-review", reviewers: ["codex"] }, gone))).toEqual(["claude:review"]);

  const unclear = [start, draft, review("codex", { status: undefined })];
  expect(due(log(...unclear))).toEqual(["codex:footer"]);
  expect(due(log(...unclear, gone))).toEqual(["claude:review"]);
  expect(due(log(...unclear, seat("fill", "codex", { agent: "gemini" })))).toEqual(["codex:review"]);
});

test("only a removed seat's finding can be closed by another", () => {
  const raised = [start, draft, review("codex", { findings: [{ severity: "blocker", title: "Rows are lost" }] })];
  const closing = [{ kind: "start-review", reviewers: ["claude"] }, review("claude", { accept: [`${idOf(3)}#1`] })];
  expect(log(...raised, ...closing).findings[0].state).toBe("open");
  expect(log(...raised, seat("remove", "codex")).findings[0].state).toBe("open");
  expect(log(...raised, seat("remove", "codex"), ...closing).findings[0].state).toBe("closed");
});
