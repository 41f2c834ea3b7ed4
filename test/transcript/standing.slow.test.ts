// What stands, on logs made by hand or at random. A clone is a list of entries, and a sync is their union.
import fc from "fast-check";
import { expect, test } from "vitest";
import { readRecord } from "../../src/council/turn/read-reply.ts";
import { rulingEntry } from "../../src/session/changes/decide.ts";
import { choiceText } from "../../src/transcript/choices.ts";
import { planHash } from "../../src/transcript/plan-hash.ts";
import { replay } from "../../src/transcript/replay.ts";
import {
  acceptedRisks,
  openFindings,
  openQuestions,
  standingDecisions,
  standingRulings,
} from "../../src/transcript/standing.ts";
import { coverOf, isUpToDate, unheardCautions } from "../../src/transcript/up-to-date.ts";
import { planText } from "../support/council.ts";
import { context, expectViewsToAgree, viewsOf } from "./views.ts";

const PLAN = { body: planText(), plan: planHash(planText()) };
const seats = ["claude", "codex"].map((name) => ({ name, agent: name }));
const entry = (id, seq, fields, author = "A") => ({
  id,
  seq,
  thread: id,
  by: "user",
  at: "2026-01-01T00:00:00Z",
  author,
  body: "",
  ...fields,
});
const START = [
  entry("s", 1, { kind: "session", session: "s", title: "Topic", seats }),
  entry("p", 2, { kind: "draft", by: "claude", ...PLAN, rulings: [] }),
];
START.push(entry("c", 3, { kind: "checkpoint", plan: PLAN.plan, covers: coverOf(replay(START)) }));

const MOVES = ["decide", "decide", "rule", "replace", "replace", "ask", "answer", "close", "dismiss", "object"];
const move = fc.record({
  what: fc.constantFrom(...MOVES, "waive", "accept", "undo", "undo", "sync", "sync", "sync"),
  who: fc.nat(2),
  pick: fc.nat(50),
  order: fc.nat(9),
});

/** Plays the moves, and keeps beside the log a plain account of what each did, by tokens and with no order. */
function play(moves) {
  const clones = [0, 1, 2].map(() => [...START]);
  const deeds = [];
  const undone = new Set();
  for (const [n, { what, who, pick, order }] of moves.entries()) {
    const log = clones[who];
    const session = replay(log);
    const one = (items) => items[pick % items.length];
    const write = (fields, deed) => {
      const id = `${order}e${n}`;
      log.push(entry(id, session.nextSeq, fields, `Author ${who}`));
      deeds.push({ id, ends: [], ...deed });
    };
    const speak = (footer, deed) =>
      write({ kind: "reply", by: "claude", tokens: 1, ...readRecord(context, session, "claude", footer) }, deed);
    const rule = (request, deed) =>
      write(rulingEntry(session, { text: `ruling${n}x`, ...request }), { makes: `ruling${n}x`, ...deed });
    const choice = one([...standingRulings(session), ...standingDecisions(session)]);
    const question = one(openQuestions(session));
    const finding = one(openFindings(session));
    const review = { kind: "review", by: "codex", plan: PLAN.plan, status: "continuing" };

    if (what === "sync") {
      const other = (who + 1 + (pick % 2)) % 3;
      clones[who] = [...new Set([...log, ...clones[other]])];
    } else if (what === "undo") {
      const last = session.entries.findLast(({ author, kind }) => author === `Author ${who}` && kind !== "undo");
      if (last) write({ kind: "undo", undoes: [last.id] }, {});
      undone.add(last?.id);
    } else if (what === "decide") {
      const old = order < 7 ? choice : undefined;
      const made = { makes: `decision${n}x`, ends: old ? [choiceText(old)] : [] };
      speak({ decisions: [{ choice: `decision${n}x`, replaces: old && [old.label] }] }, made);
    } else if (what === "rule") rule({}, {});
    else if (what === "replace" && choice) {
      const ends = (session.conflicts.find((group) => group.includes(choice)) ?? [choice]).map(choiceText);
      rule({ replaces: choice.label }, { ends });
    } else if (what === "ask") speak({ questions: [{ question: `question${n}x` }] }, { makes: `question${n}x` });
    else if (what === "answer" && question) rule({ answers: question.label }, { ends: [question.text] });
    else if (what === "close" && question) speak({ answered: [question.label] }, { ends: [question.text] });
    else if (what === "dismiss" && question)
      write({ kind: "dismissal", dismisses: [question.ref] }, { ends: [question.text] });
    else if (what === "object") {
      write({ ...review, findings: [{ severity: "blocker", title: `finding${n}x` }] }, { makes: `finding${n}x` });
    } else if (what === "waive" && finding) write({ kind: "waiver", finding: finding.ref }, { ends: [finding.title] });
    else if (what === "accept" && finding) write({ ...review, accept: [finding.ref] }, { ends: [finding.title] });
  }

  const deedOf = (token) => deeds.find(({ makes }) => makes === token);
  const isDecision = ({ makes = "" }) => makes.startsWith("decision");
  const meetsRuling = ({ ends }) =>
    ends.some((token) => (undone.has(deedOf(token).id) ? meetsRuling(deedOf(token)) : token.startsWith("ruling")));
  const live = deeds.filter((deed) => !undone.has(deed.id) && !(isDecision(deed) && meetsRuling(deed)));
  // What replaces a thing also ends all that it had ended. Only a ruling takes over a question.
  const endedBy = (deed) =>
    deed.ends
      .flatMap((token) => [token, ...endedBy(deedOf(token))])
      .filter((token) => !(isDecision(deed) && token.startsWith("question")));
  const ended = new Set(live.flatMap(endedBy));
  const standing = live.filter(({ makes }) => makes && !ended.has(makes));
  // Two answers to a question that has been taken back answer nothing.
  const isPoint = (token) => !token.startsWith("question") || live.some(({ makes }) => makes === token);
  const rivals = standing.flatMap((a) =>
    standing
      .filter((b) => a !== b && endedBy(a).some((token) => isPoint(token) && endedBy(b).includes(token)))
      .map((b) => [a.makes, b.makes]),
  );
  return { clones, standing: standing.map(({ makes }) => makes), rivals };
}

test("after any work on three clones, every view agrees on what stands", async () => {
  let conflicted = 0;
  const property = fc.asyncProperty(fc.array(move, { maxLength: 36, size: "max" }), async (moves) => {
    const { clones, standing, rivals } = play(moves);
    const session = replay(clones.flat());
    const groups = session.conflicts.map((group) => group.map(choiceText));
    for (const pair of rivals) expect(groups).toContainEqual(expect.arrayContaining(pair));
    expect(groups.flat().sort()).toEqual([...new Set(rivals.flat())].sort());
    if (groups.length > 0) conflicted += 1;

    const of = (kinds) => standing.filter((token) => kinds.test(token));
    const views = await viewsOf(clones.flat());
    expectViewsToAgree(views, {
      choices: of(/ruling|decision/),
      questions: of(/question/),
      findings: of(/finding/),
      conflicts: session.conflicts.map((group) => group.map(({ label }) => label)),
      finalized: of(/finding/).length === 0,
    });
    expect(await viewsOf(clones.flat().reverse())).toEqual(views);
    expect(isUpToDate(session)).toBe(session.entries.every((each) => START.includes(each) || each.kind === "undo"));
  });
  await fc.assert(property, { seed: 14, numRuns: 150, endOnFailure: true });
  expect(conflicted).toBeGreaterThan(5);
});

test("an entry that does not list its rulings is judged by what its number proves", () => {
  const ruling = (seq, author) => entry("r", seq, { kind: "ruling", body: "No" }, author);
  const talk = entry("t", 2, { kind: "lead", lead: "claude" });
  const drafted = [
    entry("d", 4, { kind: "start-draft", lead: "claude" }),
    entry("w", 6, { kind: "draft", thread: "d", ...PLAN }),
  ];
  const cautions = (...entries) => unheardCautions(replay([START[0], ...drafted, ...entries])).join();
  expect(cautions(ruling(2, "B"))).toBe("");
  expect(cautions(ruling(2, "A"), { ...talk, author: "B" })).toBe("");
  expect(cautions(ruling(2, "B"), talk)).toContain("may have been written without R1");
  expect(cautions(ruling(5, "A"))).toContain("was written without R1");
});

test("a message answers a question that stopped the council only if its writer had the question", () => {
  const asked = entry("a", 4, { kind: "reply", by: "claude", status: "blocked", questions: ["Which?"] });
  const apart = entry("b", 4, { kind: "lead", lead: "claude" }, "B");
  const open = (author, fields) =>
    openQuestions(replay([...START, asked, apart, entry("m", 5, { kind: "message", ...fields }, author)])).length;
  expect([open("A"), open("B"), open("B", { answers: ["a#1"] })]).toEqual([0, 1, 0]);
});

test("a ref to a repeated question or decision holds when a sync puts another clone's words first", () => {
  const said = { kind: "reply", by: "claude", questions: ["Which?"], decisions: [{ choice: "Poll" }] };
  const ruling = entry("r", 5, { kind: "ruling", answers: "b#1", replaces: ["b#d1", "other/x#d2"] });
  const session = replay([...START, entry("a", 4, said), entry("b", 4, said), ruling]);
  expect([openQuestions(session), standingDecisions(session)]).toEqual([[], []]);
  expect(session.rulings[0].replaces).toEqual(["b#d1", "other/x#d2"]);
});

test("one turn may split a decision in two without a conflict", () => {
  const decides = (id, seq, ...decisions) => entry(id, seq, { kind: "reply", by: "claude", decisions });
  const halves = ["Read", "Write"].map((choice) => ({ choice, replaces: ["a#d1"] }));
  const log = [
    decides("a", 4, { choice: "Both" }),
    decides("b", 5, ...halves),
    decides("d", 6, { choice: "Stream", replaces: ["b#d1"] }),
  ];
  expect(replay([...START, ...log]).conflicts).toEqual([]);
});

test.each([
  ["comment", "acknowledged", 0],
  ["comment", "disputed", 0],
  ["review", "fixed", 0],
  ["review", "acknowledged", 1],
])("a %s that the lead has %s, and that is settled, makes %i accepted risks", (kind, action, count) => {
  const raised = { kind, by: "codex", source: "1", blocking: true, findings: [{ severity: "major", title: "Slow" }] };
  const log = [
    entry("f", 4, { ...raised, body: "Just curious" }),
    entry("a", 5, { kind: "answer", responses: [{ finding: "f#1", action }] }),
    entry("o", 6, { kind: "review", by: "codex", status: "converged", accept: ["f#1"] }),
  ];
  expect(acceptedRisks(replay([...START, ...log]))).toHaveLength(count);
});
