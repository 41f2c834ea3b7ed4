import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { nextStep } from "../../../src/council/next-step.ts";
import { replay } from "../../../src/transcript/replay.ts";

const SEATS = ["claude", "codex", "third"];

/** Plays a thread from the log alone. `replyOf(seat, index)` gives each reply's fields. */
function play(replyOf, { seats = SEATS.slice(0, 2), to = seats, earlier = [], ...message } = {}) {
  const entries = [];
  const add = (fields, thread) => {
    const id = `entry${String(entries.length).padStart(7, "0")}`;
    entries.push({ id, seq: entries.length + 1, thread: thread ?? id, by: "user", at: "", body: "x", ...fields });
    return id;
  };
  add({ kind: "session", session: "s", title: "t", seats: seats.map((name) => ({ name, agent: name })) });
  for (const fields of earlier) add(fields);
  const thread = add({ kind: "message", to, budget: { turns: 6, tokens: 8000 }, ...message });
  const order = [];
  for (let index = 0; index < 100; ) {
    const session = replay(entries);
    const step = nextStep(session);
    if (step.kind === "pause") return { order: order.join(" "), reason: step.reason, session };
    order.push(step.turns.map(({ seat }) => seat).join("+"));
    for (const { seat } of step.turns) add({ kind: "reply", by: seat, tokens: 10, ...replyOf(seat, index++) }, thread);
  }
  throw new Error(`The thread did not end: ${order.join(" ")}`);
}

const inOrder =
  (...replies) =>
  (_, index) =>
    replies[index] ?? {};
const on = (next) => ({ status: "continuing", next });
const done = (fields) => ({ status: "converged", ...fields });
const one = { to: ["claude"] };

describe.each([
  ["both converge in the opening", [done(), done({ next: "claude" })], {}, "claude+codex", "converged"],
  ["nobody is handed the floor", [on(), on()], {}, "claude+codex claude", "answered"],
  ["the seat that was handed it begins", [on("codex"), on()], {}, "claude+codex codex claude", "answered"],
  [
    "a blind `converged` is not one of two in a row",
    [on(), done(), done({ next: "codex" }), done()],
    {},
    "claude+codex claude codex",
    "converged",
  ],
  ["either opening is blocked", [{ status: "blocked" }, on("claude")], {}, "claude+codex", "blocked"],
  ["a later turn is blocked", [on(), on(), { status: "blocked", next: "codex" }], {}, "claude+codex claude", "blocked"],
  ["a single answer names nobody", [on()], one, "claude", "answered"],
  ["a single answer names itself", [on("claude")], one, "claude", "answered"],
  ["a reply to a handoff goes back once", [on("codex")], one, "claude codex claude", "answered"],
  ["a reply to a handoff names the user", [on("codex"), on("user")], one, "claude codex", "answered"],
  ["two converge in a row", [done({ next: "codex" }), done({ next: "claude" })], one, "claude codex", "converged"],
  ["a seat has yet to vote", [on(), on(), done({ writer: "codex" })], {}, "claude+codex claude codex", "answered"],
  ["the seat with no vote is not in the thread", [done({ writer: "codex" })], one, "claude", "answered"],
  ["one opening has a vote", [done({ writer: "codex" }), done(), done()], {}, "claude+codex codex", "answered"],
  [
    "a vote comes with `blocked`",
    [on(), on(), { status: "blocked", writer: "codex" }],
    {},
    "claude+codex claude",
    "blocked",
  ],
  ["no turns are allowed", [on("codex"), on("claude")], { budget: { turns: 0, tokens: 9 } }, "claude+codex", "budget"],
  ["serial answers name nobody", [{}, {}], { serial: true }, "claude codex", "answered"],
  ["a serial answer is the reply to a handoff", [on("codex")], { serial: true }, "claude codex claude", "answered"],
  [
    "a serial answer calls on a seat that was not addressed",
    [on("third")],
    { serial: true, seats: SEATS, to: SEATS.slice(0, 2) },
    "claude codex third claude",
    "answered",
  ],
  ["the seat that is named is absent", [on("codex")], { ...one, absent: ["codex"] }, "claude", "answered"],
])("when %s", (_, replies, options, order, reason) => {
  test(`the floor goes ${order}, and ends ${reason}`, () => {
    expect(play(inOrder(...replies), options)).toMatchObject({ order, reason });
  });
});

const pingPong = (fields) => (seat) => ({ ...on(seat === "claude" ? "codex" : "claude"), ...fields });

test("the budget counts bot-to-bot turns, not direct answers", () => {
  const { order, reason } = play(pingPong());
  expect([order.split(" ").length, reason]).toEqual([7, "budget"]);
});

test("the budget counts the tokens of bot-to-bot turns, not of direct answers", () => {
  expect(play(pingPong({ tokens: 4000 }))).toMatchObject({ order: "claude+codex codex claude", reason: "budget" });
});

test("the lead is the seat that every latest vote names, and stays so until they agree on another", () => {
  const votes = (...writers) =>
    play(inOrder(...writers.map((writer, i) => ({ ...pingPong()(SEATS[i % 2]), writer }))), one);
  expect(votes("codex").session.lead).toBeUndefined();
  expect(votes("codex", "claude").session.lead).toBeUndefined();
  expect(votes("codex", "codex").session.lead).toBe("codex");
  expect(votes("codex", "codex", "claude").session.lead).toBe("codex");
  expect(votes("codex", "codex", "claude", "claude").session.lead).toBe("claude");
});

test("the user's lead beats the votes until `auto`", () => {
  const lead = (...leads) =>
    play(() => done({ writer: "codex" }), { earlier: leads.map((name) => ({ kind: "lead", lead: name })) }).session
      .lead;
  expect([lead("claude"), lead("claude", "auto")]).toEqual(["claude", "codex"]);
});

test("whatever the seats say, a thread ends within its budget, and each addressed seat answers", () => {
  const maybe = (...values) => fc.constantFrom(undefined, ...values);
  const reply = fc.record({
    status: maybe("continuing", "continuing", "converged", "blocked"),
    next: maybe(...SEATS, ...SEATS, "user", "nobody"),
    writer: maybe(...SEATS),
    tokens: fc.nat(3000),
  });
  const message = fc.record({
    to: fc.shuffledSubarray(SEATS, { minLength: 1 }),
    serial: fc.boolean(),
    budget: fc.record({ turns: fc.nat(8), tokens: fc.integer({ min: 1, max: 8000 }) }),
  });
  fc.assert(
    fc.property(message, fc.array(reply, { minLength: 1, maxLength: 12 }), (opening, replies) => {
      const { session } = play((_, index) => replies[index % replies.length], { seats: SEATS, ...opening });
      const { turns } = session.work;
      const counted = turns.slice(opening.to.length);
      expect(turns.slice(0, opening.to.length).map(({ by }) => by)).toEqual(opening.to);
      expect(counted.length).toBeLessThanOrEqual(opening.budget.turns);
      expect(counted.slice(0, -1).reduce((sum, { tokens }) => sum + tokens, 0)).toBeLessThan(opening.budget.tokens);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
