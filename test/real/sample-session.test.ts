// A whole session of model-written replies, shaped as live models shape their turns, through the real CLIs.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { TOOL } from "../support/council.ts";
import * as sample from "../support/sample-session.ts";
import { realCouncil } from "./support/council.ts";

const { planOf, wordsOf, handEdited } = sample;
const PLAN = "implementation-plan.md";
const NOTES = ["I will look around first.", "Now the retry path."];
const turn = (phase) => (text) => [...NOTES.flatMap((note) => [{ text: note, phase }, TOOL]), text];

test("from ask to finalize, the plan, the log and the commits hold what was said and nothing else", async () => {
  const room = await realCouncil(sample.script(turn(), turn("commentary")), { files: sample.CITED });
  const { json, entries, stored, git, requests, script } = room;
  const { branch, copy } = await sample.play(room);
  expect(script).toEqual({ claude: [], codex: [] });

  const log = await entries();
  const bodies = (...kinds) => log.filter(({ kind }) => kinds.includes(kind)).map(({ body }) => body);
  expect(bodies("draft", "revision", "edit")).toEqual([
    planOf(5),
    planOf(7),
    handEdited(planOf(7)),
    planOf(10),
    planOf(11),
  ]);
  expect([await stored(PLAN), readFileSync(copy, "utf8")]).toEqual([planOf(11), planOf(11)]);
  expect(bodies("reply").sort()).toEqual([1, 2, 3, 4].map(wordsOf).sort());
  expect(bodies("answer")).toEqual([wordsOf(9)]);
  expect(bodies("review")).toEqual([wordsOf(6), wordsOf(8), ...Array(3).fill("The changes hold.")]);
  expect((await json("findings")).findings.map(({ id, state }) => `${id} ${state}`)).toEqual(
    [1, 2, 3, 4, 5].map((number) => `F${number} closed`),
  );
  expect(await stored("transcript.md")).toContain("I've confirmed the test helper and the readme anchors.");
  expect(await stored("decisions.md")).toContain("Is the budget per instance or per origin?");
  expect(await stored("checkpoint.md")).toContain("@codex signed off this exact text");

  const subjects = git("log", "--reverse", "--format=%s", `main..${branch}`).split("\n");
  // The openings are committed in the order in which they end.
  expect(subjects.toSpliced(2, 2, ...subjects.slice(2, 4).sort())).toMatchInlineSnapshot(`
    [
      "session: Add a retry budget",
      "user: Add a retry budget",
      "claude: Opt-in RetryBudget object passed as retry.budget",
      "codex: Structural budget interface; policy stays in userland",
      "claude: Structural type plus tree-shakable factory",
      "codex: Agreed on shape; scope needs the issue",
      "ruling: No timers: refill on success. The budget is per object, not…",
      "user: asked claude for a draft, with up to 2 rounds of review",
      "draft: First draft, nine tasks in three phases",
      "review: codex raises 4 findings; One blocker, two majors, one minor",
      "revision: Fixed F1, F2, F4; disputed F3",
      "review: codex signs off; Signed off",
      "user: edited the plan by hand",
      "user: asked claude for a draft, with up to 2 rounds of review",
      "claude: F5 already fixed by the hand edit",
      "review: codex signs off",
      "ruling: Charge forced retries too, with a way to opt out. Use a stub…",
      "user: asked claude for a draft, with up to 2 rounds of review",
      "revision: Charge forced retries; stub fetch in T7",
      "review: codex signs off",
      "ruling: Refill before any hook sees the response.",
      "user: asked claude for a draft, with up to 2 rounds of review",
      "revision: T5 refills in #fetch",
      "review: codex signs off",
      "finalize: Add a retry budget",
    ]
  `);

  // No commentary, footer or marker is committed, and no seat is sent the plan a second time.
  const history = git("log", "-p", `main..${branch}`);
  const prompts = requests().flatMap(({ toolResults, lastUserText }) => (toolResults.length > 0 ? [] : lastUserText));
  for (const text of ["<<<<<<<", '"status"']) expect(history).not.toContain(text);
  const onTheWay = log.filter(({ earlier }) => earlier).map(({ by, earlier }) => `${by}: ${earlier}`);
  expect(onTheWay).toEqual(Array(7).fill(`claude: ${NOTES.join("\n\n")}`));
  // Each resumed request begins with the whole of the last one, so the provider's prompt cache holds.
  for (const seat of ["claude", "codex"]) {
    const texts = requests().flatMap(({ agent, allText }) => (agent === seat ? allText : []));
    expect(texts.filter((text, at) => !text.startsWith(texts[at - 1] ?? "")).length).toBe(0);
  }
  expect(prompts.filter((prompt) => prompt.includes("Circuit breaking, which refuses"))).toHaveLength(1);
  expect(prompts.filter((prompt) => prompt.includes("A hand edit by the user"))).toHaveLength(2);
  expect([git("status", "--porcelain"), git("fsck", "--strict")]).toEqual(["", ""]);
});
