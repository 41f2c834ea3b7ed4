import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agree, council, finding, planText, say, TOOL } from "../../support/council.ts";
import { block } from "../../support/edits.ts";
import { writeFiles } from "../../support/scratch.ts";

const PLAN = "implementation-plan.md";
const FIXED = { responses: [{ finding: "F1", action: "fixed" }] };
const T2 = "- [ ] T2. Read in chunks.\n  - Verify: memory stays flat.\n  - Depends: T1\n";
const MEND = block("- Real time.", "- Streaming.");

/** A session with a first draft. `revise` has the lead give these replies to one `bf draft 0`. */
async function drafted(draft = say(planText())) {
  const room = council({ claude: [agree(), draft] });
  await room.ok("ask", "@claude", "Export");
  await room.ok("draft", "0");
  const revise = (...replies) => {
    room.script.claude = replies;
    room.calls.length = 0;
    return room.bf("draft", "0");
  };
  const edit = (text) => writeFileSync(join(room.dir, ".botference/local/export", PLAN), text);
  return { ...room, revise, edit };
}

test("edits make a whole plan that keeps its ticks, and the words beside them stay in the log", async () => {
  const { revise, edit, stored, entries, ok } = await drafted([
    say(`Voici.\n\n${planText()}`),
    TOOL,
    "The lines hold.",
  ]);
  const ticked = planText().replace("[ ] T1", "[x] T1");
  edit(ticked);
  const blocks = [block("Read in chunks.", "Read in pages."), block(T2.trimEnd(), "")];
  const { stdout: shown, stderr } = await revise([
    "I will look around first.",
    TOOL,
    say(`T2 can wait.\n\n${blocks.join("\n")}`),
  ]);

  const plan = ticked.replace("in chunks.", "in pages.").replace(T2, "");
  expect([await stored(PLAN), (await entries()).at(-1).body]).toEqual([plan, plan]);
  expect(stderr).toContain(
    "1 line added, 4 removed. `bf diff 2` shows them.\nRemoved from the plan: T2 (Read in chunks).",
  );
  expect((await ok("diff", "2")).stdout.match(/^[-+](?![-+]{2} )/gm).join("")).toBe("-+---");
  const { stdout } = await ok("log");
  expect(stdout).toMatch(/Voici\.\s+The lines hold\..*T2 can wait\.\s+- Removed T2 \(Read in chunks\)/s);
  expect(shown).toContain("Revised the plan:\n\n> Earlier in this turn: I will look around first.\n\nT2 can wait.");
  expect((await ok("show", "transcript")).stdout).toContain("T2 can wait.");
});

test("a block that misses is quoted back once, with the plan, and nothing is half applied", async () => {
  const { revise, stored, calls, ok } = await drafted();
  const miss = block("- Batch jobs.", "- None.");
  expect((await revise(say(`${MEND}\n${miss}`), say(`${MEND}\n${miss}`))).exit).toBe(1);
  expect([calls.length, await stored(PLAN)]).toEqual([2, planText()]);
  expect(calls[1].prompt).toContain(`This block matches no text of the plan:\n\`\`\`\n${miss}\n\`\`\``);
  expect(calls[1].prompt).toContain(planText());

  expect((await revise(say(miss), say(MEND))).exit).toBe(0);
  expect(await stored(PLAN)).toBe(planText().replace("Real time", "Streaming"));
  await ok("review");
  expect(calls.at(-1).prompt).not.toContain("Batch jobs");
});

test("a document that drops a task counts once it is confirmed, and an extract never does", async () => {
  const { revise, stored, calls, entries } = await drafted();
  const extract = say(planText().replace(T2, "\nAlles andere bleibt gleich.\n"));
  expect(await revise(extract, extract)).toMatchObject({
    exit: 1,
    stdout: expect.not.stringContaining("## Goal"),
    stderr: expect.stringContaining("would drop T2"),
  });
  expect(await stored(PLAN)).toBe(planText());

  const shorter = planText().replace(T2, "");
  expect((await revise(say("Sorry."), say(shorter), say(shorter))).exit).toBe(0);
  expect(calls[2].prompt).toContain("It drops all or most of T2 (Read in chunks). Was that meant?");
  expect((await entries()).at(-1)).toMatchObject({ kind: "revision", body: shorter, removed: ["T2 (Read in chunks)"] });
});

test("a document that is cut off, and a block that leaves a note for the rest, are asked for again", async () => {
  const { revise, stored, calls } = await drafted();
  const cutOff = `<plan>\n${planText("Whole.").slice(0, -5)}`;
  const lazy = say(block(T2.trimEnd(), "\n(el resto no cambia)"));
  expect((await revise(cutOff, lazy, say(MEND))).exit).toBe(0);
  expect(calls[2].prompt).toContain("It drops all or most of T2");
  expect(await stored(PLAN)).toBe(planText().replace("Real time", "Streaming"));
});

test("the lead may quote a line as it wrote it, though it was stored masked", async () => {
  const line = `Log in with ghp_${"a1B2c3".repeat(6)} first.`;
  const { revise, stored } = await drafted(say(planText(line)));
  expect(await stored(PLAN)).not.toContain(line);
  await revise(say(block(line, "Log in first.")));
  expect(await stored(PLAN)).toBe(planText("Log in first."));
});

test("a hand edit made during the turn is merged with edits to the text that the lead knew", async () => {
  const { revise, stored, edit } = await drafted();
  await revise(() => edit(planText("By hand.")) ?? say(MEND));
  expect(await stored(PLAN)).toBe(planText("By hand.").replace("Real time", "Streaming"));
});

test("`fixed` with no text holds after a hand edit of the words, and not after a tick", async () => {
  const { revise, edit, script, ok, entries } = await drafted();
  script.codex = [say("No.", { findings: [finding("major")] })];
  await ok("review");
  edit(planText().replace("[ ] T1", "[x] T1"));
  const noChange = say(block("- Real time.", "- Real time."), FIXED);
  expect((await revise(agree("Done.", FIXED), noChange)).exit).toBe(1);
  edit(planText("By hand."));
  expect((await revise(agree("The hand edit did it.", FIXED))).exit).toBe(0);
  expect((await entries()).at(-1)).toMatchObject({ kind: "answer", responses: [{ action: "fixed" }] });
});

test("bf states the form of an edit and of a plan, whatever a copied prompt says", async () => {
  const { revise, dir, calls, stored } = await drafted();
  writeFiles(dir, { ".botference/prompts/revise.md": "Mend it.\n" });
  await revise(say(planText("Whole.")));
  expect(calls[0].prompt).toMatch(/Mend it\..*<<<<<<< SEARCH.*`<plan>`.*"status"/s);
  expect(await stored(PLAN)).toBe(planText("Whole."));
});

test("the answer to a seat's question is not taken for a new question", async () => {
  const { ok, calls } = council({
    claude: [say("It depends.", { status: "blocked", questions: ["Which store?"] }), say("Which region?")],
  });
  for (const message of ["Export", "Postgres", "Europe", "And imports?"]) await ok("ask", "@claude", message);
  expect(calls.map(({ prompt }) => prompt.includes("Take a position"))).toEqual([true, false, false, true]);
});

test("a reviewer in a fresh chat is sent the plan, and what has changed since its seat's review", async () => {
  const script = { claude: [agree(), say(planText()), say("No.", { findings: [finding("major")] }), say(MEND, FIXED)] };
  const { ok, calls } = council(script, { installed: ["claude"] });
  await ok("ask", "Export");
  expect((await ok("draft")).stderr).toContain(
    "The plan has 2 tasks:\n  T1. Pin the columns.\n  T2. Read in chunks.\nAfter the review:\n  F1 fixed: A major fault\nRevised: 1 line added, 1 removed.",
  );
  expect(calls.at(-1).prompt).toMatch(/# Chunked export.*last review.*-- Real time\.\n\+- Streaming\./s);
});

test("answers that cannot be read are asked for once more, and the edits beside them stand", async () => {
  const { ok, script, calls, json, stored } = await drafted();
  script.codex = [say("No.", { findings: [finding("major")] })];
  await ok("review");
  script.claude = [say(MEND, { responses: [{ finding: "F1", action: "addressed" }] }), agree("", FIXED)];
  await ok("draft", "1");
  expect(calls.slice(-3).map(({ task }) => task)).toEqual(["revise", "revise", "verify"]);
  expect(calls.at(-2).prompt).toContain('Your last footer was unclear: an item of "responses"');
  expect(await stored(PLAN)).toContain("Streaming");
  expect((await json("findings")).findings).toMatchObject([{ state: "closed" }]);
});
