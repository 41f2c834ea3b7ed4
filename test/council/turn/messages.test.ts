import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Progress } from "../../../src/agents/progress.ts";
import { readReview } from "../../../src/council/planning/read-review.ts";
import { LiveReply } from "../../../src/council/turn/live.ts";
import { readMessages } from "../../../src/council/turn/messages.ts";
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
  return { ...readMessages(progress.messages, task), events, shown };
}

describe("a turn of several messages", () => {
  test.each([
    ["a note, then the answer", [NOTE, TOOL, say("Stream.")], ["Stream."]],
    ["notes in any language, and no footer", ["我先看看。", TOOL, "Ich lese weiter.", TOOL, "Stream."], ["Stream."]],
    ["a long note that the CLI labels", [commentary(PROSE), TOOL, say("Stream.")], ["Stream."]],
    ["a long answer, then a remark with the footer", [NOTE, TOOL, PROSE, TOOL, say("Yes.")], [PROSE, "Yes."]],
    ["a list labelled as commentary", [commentary(LIST), TOOL, say("Yes.")], [LIST, "Yes."]],
    ["a short answer with evidence, then a remark", [CITING, TOOL, say("It holds.")], [CITING, "It holds."]],
    ["a note between two parts", [LIST, TOOL, NOTE, TOOL, say("Stream.")], [LIST, "Stream."]],
    ["a short answer, then the footer alone", [NOTE, TOOL, "Stream.", TOOL, say("")], ["Stream."]],
    ["an answer with its footer, then a remark", [say("Stream."), TOOL, "It holds."], ["Stream.", "It holds."]],
    [
      "a final answer before a tool call",
      [{ text: "Stream.", phase: "final_answer" }, TOOL, { text: "Yes.", phase: "final_answer" }],
      ["Stream.", "Yes."],
    ],
    ["no tool call", ["Stream.", say("Yes.")], ["Stream.", "Yes."]],
    ["nothing after the note", [NOTE, TOOL], [NOTE]],
  ])("%s", (_, steps, parts) => {
    const turn = play(steps);
    expect(turn).toMatchObject({ parts, shown: parts.join("\n\n") });
    expect(turn.events.filter(({ type, note }) => type === "restart" && !note)).toEqual([]);
  });

  test.each([PROSE, CITING, commentary(LIST)])("before a longer answer, this is a note: %j", (note) => {
    expect(play([note, TOOL, say(`${PROSE} ${PROSE}`)]).parts).toEqual([`${PROSE} ${PROSE}`]);
  });

  test("notes are activity, except in a caucus, and never repeat what was shown", () => {
    const steps = [LIST, TOOL, NOTE, TOOL, say("Stream.")];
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
      questions: ["Where?", "When?"],
    });
  });
});

describe("a review", () => {
  const own = { label: "F1", ref: "ref-1", state: "answered", raised: { kind: "review", by: "codex" } };
  const review = (steps, first) =>
    readReview({ findings: [own] }, { seat: "codex", first }, play([steps].flat(), first ? "footer" : "review"));
  const BLOCKER = finding("blocker", "It drops the table");

  test.each([
    { findings: "None found." },
    { findings: ["No new issues"], notes: null, confidence: 0.9, new_findings: [] },
    { findings: [finding("non-blocking")] },
    { findings: { nits: ["A typo"] } },
    { findings: "None identified.", has_blockers: false, blocker_count: 0 },
    { findings: "No blocking issues found." },
    { findings: "Keine." },
    { findings: "无。" },
    { findings: [finding("Advisory"), { title: "A typo", blocking: false }] },
  ])("signs off with %j", (fields) => {
    expect(review(agree("Good.", fields))).toMatchObject({ status: "converged", accept: ["ref-1"], doubt: undefined });
  });

  test.each([
    [agree("Good.", { new_findings: [BLOCKER] }), '"new_findings" is not a key', BLOCKER.title],
    [agree("Good.", { review: { concerns: { db: BLOCKER.title } } }), '"review" is not a key', BLOCKER.title],
    [agree("Good.", { has_blockers: true }), '"has_blockers" is not a key', "has_blockers: true"],
    [agree("Good.", { blocker_count: 2 }), '"blocker_count" is not a key', "blocker_count: 2"],
    [agree("Good.", { caveat: "只要先备份" }), '"caveat" is not a key', "只要先备份"],
    [agree("Good.", { findings: "No rollback." }), "not marked blocker, major or minor", "No rollback."],
    [agree("Good.", { findings: [finding("FYI", "Odd")] }), "not marked blocker, major or minor", "Odd"],
    [agree("Good.", { accept: ["all but F1"] }), 'an item of "accept"', "all but F1"],
    [agree("Good.", { responses: [{ finding: "F1", action: "disputed", why: "Still" }] }), '"responses"', "Still"],
    ['Good.\n\n{"status": "converged", "findi', "cut off", '"findi'],
    ['Good.\n\n{"status": "converged", "findings": ["Odd"], "findings": []}', "twice", "Odd"],
    ['Good.\n\n{"status": "approved", "summary": "Fine"}', '"status" is not', "Fine"],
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

  test("when asked again, cannot sign off in doubt or past what it raised, and an unknown severity is major", () => {
    expect(review(agree("", { notes: "But" }), {})).toEqual({ status: "continuing", doubt: expect.any(String) });
    expect(review(agree("", { findings: [BLOCKER] }), { findings: [BLOCKER] })).toEqual({ status: "continuing" });
    expect(review(agree("", { findings: [finding("FYI", "Odd")] }), {}).findings).toEqual([finding("major", "Odd")]);
    expect(review(`${agree("Corrected:")}\nThanks.`, {}).status).toBe("converged");
  });
});

test("from ask to sign-off, notes stay out of the record and an unclear review is asked once", async () => {
  const hidden = finding("blocker", "It drops the table");
  const { ok, entries, calls, json } = council({
    claude: [
      [NOTE, TOOL, say("Stream.", { next: "@codex" })],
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
  expect(answer).toMatchObject({ body: "Stream.", tokens: 2 });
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
  ["of several messages", undefined, "Stream."],
  ["that version 0.1 left", "messages", `${NOTE}\n\nStream.`],
])("a spooled reply %s is recovered", async (_, lacks, body) => {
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
  writeFileSync(left[0], JSON.stringify(JSON.parse(left[1], (key, value) => (key === lacks ? undefined : value))));
  await ok("continue");
  expect((await entries()).find(({ kind }) => kind === "reply")).toMatchObject({ body, status: "converged" });
  expect(calls).toHaveLength(1);
});
