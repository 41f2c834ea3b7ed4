import { expect, test } from "vitest";
import { agree, council, planText, say } from "../support/council.ts";
import { blocker, objects, talked } from "../support/talked.ts";

const decides = (...decisions) => agree("So be it.", { decisions });
const tell = (room, reply) => {
  room.script.claude = [reply];
  return room.ok("ask", "@claude", "--turns", "0", "Go on.");
};

test("a decision that is replaced leaves every brief and prompt, and stays in decisions.md", async () => {
  const room = await talked();
  const { ok, bf, json, calls, script, stored } = room;
  await tell(room, decides({ choice: "Use webhooks", rejected: ["Carrier pigeons"] }, { choice: "Keep CSV" }));
  await tell(room, decides({ choice: "keep csv." }));
  expect(calls.at(-1).prompt).toMatch(/D1, from @claude:\n> Use webhooks\n\nD2, from @claude:\n> Keep CSV/);

  script.codex = [agree("Fine.", { decisions: [{ choice: "Poll hourly", replaces: "d1" }] })];
  await ok("draft");
  expect(calls.at(-1).prompt).toContain("Check the plan against what stands (D1 and D2)");
  await tell(room, decides({ choice: "Use webhooks" }));
  expect(await json("decide", "--replaces", "D2", "Write Parquet")).toMatchObject({ id: "R1", replaces: "D2" });
  expect((await bf("decide", "--replaces", "D1", "Again")).stderr).toContain(
    "D1 has already been replaced, and D3 stands",
  );

  const { stderr } = await tell(room, decides({ choice: "Write XML", replaces: ["R1"] }));
  expect(stderr).toContain("Only you can");
  room.chats.clear();
  await tell(room, agree());
  const handoff = await json("handoff");
  expect(handoff.decisions.map(({ id, choice }) => `${id} ${choice}`)).toEqual(["D3 Poll hourly"]);
  for (const text of [handoff.brief, calls.at(-1).prompt]) {
    expect(text).toMatch(/Write Parquet[\s\S]*Poll hourly/);
    expect(text).not.toMatch(/webhooks|pigeons|csv|XML/i);
  }
  const page = await stored("decisions.md");
  expect(page).toContain("**D1.** ~~Use webhooks~~ Replaced by D3.");
  expect(page).toContain("**D2.** ~~Keep CSV~~ Replaced by R1.");
  expect(page).toContain("**D4.** ~~Write XML~~ Never in force");

  await tell(room, decides({ choice: "Use webhooks", replaces: "D3" }));
  expect((await json("handoff")).decisions.map(({ id }) => id)).toEqual(["D5"]);
});

test("a question closes when its seat says so, when it is dismissed, or with the recommended answer", async () => {
  const room = await talked();
  const { ok, bf, json, script, calls, stored } = room;
  const open = async () => (await json("status")).openQuestions.map(({ label }) => label);
  const questions = [
    "Can you paste the issue?",
    "Which region?",
    { question: "How long?", recommended: "Keep 30 days" },
  ];
  const { stderr } = await tell(room, agree("Three things.", { questions }));
  expect(stderr).toContain("Q3. How long? Recommended: Keep 30 days");
  expect(stderr).toContain("bf decide Q3");
  expect((await room.entries()).at(-1).questions).toEqual(["Can you paste the issue?", "Which region?", "How long?"]);

  script.codex = [agree("Done.", { answered: ["Q1"] })];
  await ok("ask", "@codex", "--turns", "0", "Here is the issue.");
  expect(await open()).toEqual(["Q1", "Q2", "Q3"]);
  await tell(room, agree("Thanks.", { answered: ["Q1"] }));
  expect(calls.at(-1).prompt).toMatch(/Q1, from @claude[\s\S]*"answered"/);
  await ok("draft");
  await ok("finalize");
  expect(await stored("checkpoint.md")).toContain("Which region?");

  expect(await bf("decide", "Q2")).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining("No seat has recommended"),
  });
  expect((await ok("waive", "Q2", "Any will do")).stdout).toBe("Dismissed Q2: Which region?\n");
  expect((await bf("waive", "q2", "Again")).stderr).toContain("Q2 has already been dismissed");
  expect(await json("decide", "Q3")).toMatchObject({ id: "R1", answers: "Q3", text: "Keep 30 days" });
  await tell(room, agree("Still.", { questions: ["Which region?"] }));
  expect(await open()).toEqual([]);
  expect(await stored("checkpoint.md")).toContain("## Open questions\n\nNone.");
  expect(await stored("decisions.md")).toContain("~~Which region?~~ Dismissed by");
});

test("a caucus outcome can be replaced like any decision", async () => {
  const outcome = ({ task }) => agree(task === "caucus-outcome" ? "We recommend a broker." : "Agreed.");
  const { ok } = council({ claude: [outcome, outcome] });
  await ok("caucus", "Outbox or broker?");
  await ok("draft", "0");
  expect((await ok("handoff")).stdout).toContain("(D1):\n> We recommend a broker.");
  await ok("decide", "--replaces", "D1", "Use the outbox");
  expect((await ok("handoff")).stdout).not.toContain("We recommend a broker.");
});

test("a ruling made during a draft is unheard until the lead has been sent it", async () => {
  const { ok, json, script } = await talked();
  script.claude = [async () => (await ok("decide", "No new tables")) && say(planText())];
  await ok("draft", "0");
  expect((await json("handoff")).warnings.join()).toContain("The plan was written without R1.");
  script.claude = [agree("The plan has none.")];
  await ok("draft", "0");
  expect((await json("handoff")).warnings.join()).not.toContain("R1");
});

test("bf show prints one turn whole", async () => {
  const draft = say(`I kept it *small*.\n\n<plan>\n${planText()}</plan>`, { decisions: [{ choice: "Use chunks" }] });
  const { ok, bf, json, entries, commit } = await talked({ claude: [draft], codex: [objects(blocker())] });
  await ok("draft", "1");
  commit("Add notes", { "notes.txt": "first_line\nlast_line\n" });
  await ok("ask", "@claude", "--file", "notes.txt", "See this.");
  const all = await entries();
  const shown = async (kind) => (await ok("show", String(all.findLast((entry) => entry.kind === kind).seq))).stdout;
  expect(await shown("draft")).toMatch(
    /^# Turn \d+: Claude drafted[\s\S]*kept it \*small\*[\s\S]*D1: Use chunks[\s\S]*Real time/,
  );
  expect(await shown("review")).toMatch(/I object\.\n\n- F1 \(blocker\): Loses rows. It would break./);
  expect(await shown("message")).toMatch(/See this\.[\s\S]*first_line\nlast_line/);
  expect((await json("show", all[1].id)).entries).toEqual([all[1]]);
  expect(await bf("show", "99")).toMatchObject({ exit: 2, stderr: expect.stringContaining("no turn 99") });
});
