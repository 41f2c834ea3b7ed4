import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Progress } from "../../../src/agents/progress.ts";
import { readReview } from "../../../src/council/planning/read-review.ts";
import { LiveReply } from "../../../src/council/turn/live.ts";
import { readMessages, wordsToStore } from "../../../src/council/turn/messages.ts";
import { agree, council, finding, planText, say, TOOL } from "../../support/council.ts";

const NOTE = "I will look around first.";
const PROSE = "Stream the rows, since a batch has to hold the whole table in memory. ".repeat(5).trim();
const LIST = "Two ways:\n\n- Stream.\n- Batch.";
const CITING = "Stream: `src/export.ts:12` loads every row.";
const commentary = (text) => ({ text, phase: "commentary" });

/** Plays a turn word by word. `shown` is what a listener's text events add up to. */
function play(steps, task = "answer") {
  const events = [];
  const live = new LiveReply("claude", task, (event) => events.push(event));
  const progress = new Progress((event) => live.hear(event));
  for (const step of steps) {
    const { text = step, phase } = step;
    if (step === TOOL) progress.usingTool();
    else {
      if (!phase) for (const word of text.match(/\s*\S+/g)) progress.stream(word);
      progress.settle(text, { phase });
    }
  }
  live.end(progress.messages);
  const shown = events.reduce((text, event) => ({ text: text + event.text, restart: "" })[event.type] ?? text, "");
  const reply = readMessages(progress.messages, task);
  return { ...reply, ...wordsToStore(reply.parts), events, shown };
}

describe("a turn of several messages", () => {
  const SHORT = "No. Use batch: the loader cannot resume a stream.";
  const final = (text) => ({ text, phase: "final_answer" });

  test.each([
    ["a short answer, then a remark", [SHORT, TOOL, say("Confirmed.")], [SHORT], ["Confirmed."]],
    ["a long answer, then a remark", [NOTE, TOOL, PROSE, TOOL, say("Yes.")], [NOTE, PROSE], ["Yes."]],
    ["an answer with evidence, then a longer one", [CITING, TOOL, say(PROSE)], [CITING], [PROSE]],
    ["no footer", ["我先看看。", TOOL, "Stream."], ["我先看看。"], ["Stream."]],
    ["prose that the CLI labels as commentary", [commentary(PROSE), TOOL, say("Stream.")], [], ["Stream."]],
    ["a list that it labels so", [commentary(LIST), TOOL, say(PROSE)], [LIST], [PROSE]],
    ["a short answer, then the footer alone", [NOTE, TOOL, "Stream.", TOOL, say("")], [NOTE], ["Stream."]],
    ["an answer with its footer, then a remark", [say("Stream."), TOOL, "It holds."], [], ["Stream.", "It holds."]],
    ["a final answer before a tool call", [final("Stream."), TOOL, final("Yes.")], [], ["Stream.", "Yes."]],
    ["no tool call", ["Stream.", say("Yes.")], [], ["Stream.", "Yes."]],
    ["nothing but commentary", [commentary(PROSE), TOOL, commentary(NOTE), TOOL], [], [NOTE]],
  ])("%s", (_, steps, earlier, body) => {
    const turn = play(steps);
    expect(turn).toMatchObject({
      earlier: earlier.join("\n\n") || undefined,
      body: body.join("\n\n"),
      shown: [...earlier, ...body].join("\n\n"),
    });
    expect(turn.events.filter(({ type }) => type === "restart")).toEqual([]);
  });

  test("notes are activity, except in a caucus, and never repeat what was shown", () => {
    const steps = [LIST, TOOL, commentary(NOTE), TOOL, say("Stream.")];
    const notes = (task) => play(steps, task).events.filter(({ note }) => note);
    for (const task of ["answer", "write"]) {
      expect(notes(task)).toEqual([{ type: "activity", seat: "claude", text: NOTE, note: true }]);
    }
    expect(notes("caucus")).toEqual([]);
  });

  test("an option that is nothing but signs is kept", () => {
    const decisions = [{ choice: "||", rejected: ["&&"] }];
    expect(play([say("Or.", { decisions })]).footer.decisions).toEqual(decisions);
  });

  test("a later footer adds to an earlier one, and cannot turn it into agreement", () => {
    const first = say("One.", { summary: "no", questions: ["Where?"], accept: ["F1"], next: "@codex" });
    expect(play([first, TOOL, agree("Two.", { summary: "yes", questions: ["When?"] })]).footer).toEqual({
      status: "continuing",
      summary: "no",
      next: "codex",
      questions: [{ question: "Where?" }, { question: "When?" }],
    });
  });
});

describe("a review", () => {
  const own = { label: "F1", ref: "ref-1", state: "answered", raised: { kind: "review", by: "codex" } };
  const review = (steps, first) =>
    readReview({ findings: [own] }, { seat: "codex", first }, play([steps].flat(), first ? "footer" : "review"));
  const BLOCKER = finding("blocker", "It drops the table");

  test.each([
    { findings: [] },
    { findings: null, notes: "", new_findings: [], has_blockers: false, blocker_count: 0 },
    { findings: [finding("Minor")] },
  ])("signs off with %j", (fields) => {
    expect(review(agree("Good.", fields))).toMatchObject({ status: "converged", accept: ["ref-1"], doubt: undefined });
  });

  test.each([
    [agree("Good.", { new_findings: [BLOCKER] }), '"new_findings" is not a key', BLOCKER.title],
    [agree("Good.", { review: { concerns: { db: BLOCKER.title } } }), '"review" is not a key', BLOCKER.title],
    [agree("Good.", { has_blockers: true }), '"has_blockers" is not a key', "has_blockers: true"],
    [agree("Good.", { blocker_count: 2 }), '"blocker_count" is not a key', "blocker_count: 2"],
    [agree("Good.", { caveat: "只要先备份" }), '"caveat" is not a key', "只要先备份"],
    [agree("Good.", { findings: "Keine." }), "not marked blocker, major or minor", "Keine."],
    [agree("Good.", { findings: "No rollback." }), "not marked blocker, major or minor", "No rollback."],
    [agree("Good.", { findings: [finding("FYI", "Odd")] }), "not marked blocker, major or minor", "Odd"],
    [agree("Good.", { accept: ["all but F1"] }), 'an item of "accept"', "all but F1"],
    [agree("Good.", { responses: [{ finding: "F1", action: "disputed", why: "Still" }] }), '"responses"', "Still"],
    ['Good.\n\n{"status": "converged", "findi', "cut off", '"findi'],
    ['Good.\n\n{"status": "converged", "findings": ["Odd"], "findings": []}', "twice", "Odd"],
    ['Good.\n\n{"status": "approved", "summary": "Fine"}', 'a valid "status"', "Fine"],
    [[agree("Good."), TOOL, "Wait: T2 drops the table."], "more words follow", "T2 drops"],
    [[say("Not yet."), TOOL, agree("Good.")], "they disagree", "Not yet."],
    [`${say("No.", { findings: [BLOCKER] })}\n\n${agree("Good.")}`, "two footers", BLOCKER.title],
    ["Good.", "does not end with a footer", "Good."],
  ])("is asked again, closes nothing and keeps its words: %j", (steps, doubt, words) => {
    expect(review(steps)).toEqual({ doubt: expect.stringContaining(doubt) });
    expect(play([steps].flat(), "review").body).toContain(words);
  });

  test("keeps a blocker past a second footer", () => {
    const steps = [say("No.", { findings: [BLOCKER] }), TOOL, agree("Checked.", { findings: [] })];
    expect(review(steps)).toEqual({ status: "continuing", findings: [BLOCKER] });
  });

  test("is asked to rate an objection of an unknown severity, which is major if it then does not", () => {
    const first = review(say("No.", { findings: [{ ...BLOCKER, severity: "critical" }] }));
    expect(first).toMatchObject({ status: undefined, findings: undefined });
    expect(review(say("", { findings: [BLOCKER] }), first).findings).toEqual([BLOCKER]);
    for (const second of [agree(""), "Sorry?"]) {
      const { status, findings } = review(second, first);
      expect(status).not.toBe("converged");
      expect(findings).toMatchObject([{ severity: "major", title: BLOCKER.title }]);
    }
  });

  test("when asked again, cannot sign off in doubt or past what it raised, and an unknown severity is major", () => {
    expect(review(agree("", { notes: "But" }), {})).toEqual({ status: "continuing", doubt: expect.any(String) });
    expect(review(agree("", { findings: [BLOCKER] }), { findings: [BLOCKER] })).toEqual({ status: "continuing" });
    expect(review(agree("", { findings: [finding("FYI", "Odd")] }), {}).findings).toEqual([
      { severity: "major", title: "Odd", detail: "FYI; It would break." },
    ]);
    expect(review(`${agree("Corrected:")}\nThanks.`, {}).status).toBe("converged");
  });
});

test("from ask to sign-off, only commentary stays out of the record, and an unclear review is asked once", async () => {
  const hidden = finding("blocker", "It drops the table");
  const { ok, entries, calls, json, git } = council({
    claude: [
      ["No. Use batch.", TOOL, say("Confirmed.", { next: "@codex" })],
      [
        planText("Wrong."),
        TOOL,
        `${planText()}\n{"status": "continuing", "questions": ["Where?"}`,
        TOOL,
        "The lines hold.",
      ],
    ],
    codex: [
      [commentary(NOTE), TOOL, agree("Yes.", { next: "@user", risks: ["Slow"] })],
      agree("Good.", { new_findings: [hidden] }),
      say("", { findings: [hidden] }),
    ],
  });
  await ok("ask", "@claude", "Export");
  const { stderr } = await ok("draft");
  const log = await entries();
  const [answer, reply] = log.filter(({ kind }) => kind === "reply");
  expect(answer).toMatchObject({ earlier: "No. Use batch.", body: "Confirmed.", tokens: 6 });
  expect(calls[1].prompt).toContain("> > Earlier in this turn: No. Use batch.\n>\n> Confirmed.");
  expect(git("log", "--format=%s", "plan/export")).toContain("\nclaude: Confirmed.\n");
  expect(reply).toMatchObject({ body: "Yes.\n\nrisks: Slow", status: "continuing" });
  expect(log.find(({ kind }) => kind === "draft")).toMatchObject({ body: planText(), questions: ["Where?"] });
  expect(JSON.stringify([log, calls.map(({ prompt }) => prompt)])).not.toContain(NOTE);

  expect(calls.filter(({ task }) => task === "footer").map(({ prompt }) => prompt)).toEqual([
    expect.stringContaining('"new_findings" is not a key of the footer'),
  ]);
  expect(stderr).toContain("The review by @codex is unclear");
  expect(log.find(({ kind }) => kind === "review").body).toContain(hidden.title);
  expect((await json("findings")).findings).toMatchObject([{ title: hidden.title, state: "closed" }]);
});

test.each([
  ["of several messages", {}, { earlier: NOTE, body: "Stream." }],
  ["that version 0.1 left", { messages: undefined, text: agree("As one text.") }, { body: "As one text." }],
])("a spooled reply %s is recovered", async (_, changes, words) => {
  const messages = [{ text: NOTE, interim: "tool" }, { text: agree("Stream.") }];
  let left = [];
  const killedAfterItsReply = ({ onEvent }) => {
    onEvent({ type: "finished", messages });
    const files = readdirSync(join(dir, ".git"), { recursive: true }).map((name) => join(dir, ".git", name));
    const held = files.filter((path) => /spool\/.+/.test(path)).map((path) => [path, readFileSync(path, "utf8")]);
    left = held.find(([, text]) => text.includes('"unread"'));
    return { kind: "crash" };
  };
  const { bf, ok, entries, calls, dir } = council({ claude: [killedAfterItsReply] });
  await bf("ask", "@claude", "Export");
  expect(left[1].split("Stream.")).toHaveLength(2);
  const spooled = JSON.parse(left[1], (key, value) => (key === "unread" ? { ...value, ...changes } : value));
  writeFileSync(left[0], JSON.stringify(spooled));
  await ok("continue");
  expect((await entries()).find(({ kind }) => kind === "reply")).toMatchObject({ ...words, status: "converged" });
  expect(calls).toHaveLength(1);
});
