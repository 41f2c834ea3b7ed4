import { expect, test } from "vitest";
import { writtenIn } from "../../../src/plan/reply/written.ts";
import { block } from "../../support/edits.ts";
import { PLAN } from "../sample.ts";

const F = "```";
const BARE_CODE = `${PLAN.replace(`${F}ts`, F)}\n${F}\nlast\n${F}\n`;
const planIn = (reply, previous) => writtenIn([reply].flat(), previous)?.text;

test.each([
  ["nothing", (plan) => plan, ""],
  ["no last line break", (plan) => plan.trimEnd(), ""],
  ["words above", (plan) => `Voici le plan.\n\n${plan}`, "Voici le plan."],
  ["a label, then words", (plan) => `**Done:** F1.\n\nHere:\n${plan}`, "**Done:** F1.\n\nHere:"],
  ["a shell comment first", (plan) => `${F}\n# list\nls\n${F}\n\n${plan}`, `${F}\n# list\nls\n${F}`],
  ["a fence", (plan) => `Here:\n\n${F}markdown\n${plan}${F}\n\nAnything.`, "Here:\n\nAnything."],
  ["a bare fence", (plan) => `${F}\n${plan}${F}`, ""],
  ["a longer fence", (plan) => `${F}\`md\n${plan}${F}\`\nRun:\n${F}\nbf\n${F}`, `Run:\n${F}\nbf\n${F}`],
  ["a fence, then code", (plan) => `${F}md\n${plan}${F}\n\nRun:\n${F}\nbf\n${F}`, `Run:\n${F}\nbf\n${F}`],
  ["an unclosed fence", (plan) => `${F}markdown\n${plan}`, ""],
  ["its tag", (plan) => `Here.\n<plan>\n${plan}</plan>\n\nLet me know!`, "Here.\n\nLet me know!"],
  ["its tag and a fence", (plan) => `<plan>\n${F}markdown\n${plan}${F}\n</plan>`, ""],
  ["a fence and its tag", (plan) => `${F}\`\n<plan>\n${plan}</plan>\n${F}\``, ""],
  ["an unclosed tag", (plan) => `<plan>\n${plan}`, ""],
  ["Codex's tag", (plan) => `<proposed_plan>\n${plan}</proposed_plan>\nAnything.`, "Anything."],
])("the plan is kept byte for byte, and parted from the words beside it, with %s", (_, wrap, words) => {
  for (const text of [PLAN, BARE_CODE]) {
    expect(writtenIn([wrap(text)])).toMatchObject({ text, words });
    expect(writtenIn([wrap(text).replaceAll("\n", "\r\n")], PLAN)).toMatchObject({ text, words });
  }
});

test.each([
  ["a last paragraph", `${PLAN}\nThe importer can follow next quarter.\n`],
  ["a last paragraph that reads like talk", `${PLAN}\nFeel free to review T1 and T2 together.\n`],
  ["a note under a rule", `${PLAN}\n---\n\nI will own the rollout.\n`],
  ["questions", `${PLAN}\n## Open questions\n\nWhich region?\n\nShould I keep the old format?\n`],
  ["front matter", `---\nowner: data\n---\n\n${PLAN}`],
  ["a comment and a quotation above the title", `<!--\nlint: off\n-->\n> Draft\n\n**Owner:** data\n\n${PLAN}`],
  ["no title", PLAN.slice(PLAN.indexOf("## Goal"))],
  ["sections of the title's rank", PLAN.replaceAll("## ", "# ")],
  ["another outline", "# Export\n\n## Contexte\n\nLent.\n\n## Étapes\n\nLire, puis écrire.\n"],
  ["underlined headings", "Export\n======\n\nWhy\n---\n\nSlow.\n\nHow\n---\n\nChunks.\n"],
  ["a title like a refusal", PLAN.replace("Stream the export", "Cannot export large files")],
  ["things that stay the same", `${PLAN}\n- Existing content stays unchanged.\n- The API (unchanged)\n`],
  ["a diff in a code block", `${PLAN}\n${F}diff\n@@ -1 +1 @@\n(unchanged)\n${F}\n`],
])("a plan may have %s", (_, plan) => {
  expect(planIn(`Here it is.\n\n${plan}`)).toBe(plan);
  expect(planIn(`Here it is.\n\n${plan}`, plan)).toBe(plan);
});

test.each([
  "",
  "I can't help with that.",
  "# Plan\n\nWhich database do you use?",
  "# Il me faut des précisions\n\n## Base\nLaquelle ?\n\n## Taille\nCombien ?",
  `${F}diff\n${PLAN.replace(/^/gm, "+")}\n${F}`,
  `--- a/plan.md\n+++ b/plan.md\n@@ -1,3 +1,3 @@\n${PLAN.replace(/^/gm, " ")}`,
])("no plan: %j", (reply) => {
  expect([planIn(reply), planIn(reply, PLAN)]).toEqual([undefined, undefined]);
});

test("an answer with headings is no revision", () => {
  expect(planIn("# Réponses\n\n## F1\n- T1 suffit.\n\n## F2\nNon.", PLAN)).toBeUndefined();
});

test("a person's lines above the title stay, even if the lead has touched them", () => {
  const edited = `Do not start before the audit in May.\n\n${PLAN}`;
  expect(writtenIn([`Here is the plan.\n\n${edited}`], edited)).toMatchObject({
    text: edited,
    words: "Here is the plan.",
  });
  expect(planIn(edited.replace("May", "June"), edited)).toBe(edited.replace("May", "June"));
  expect(planIn(`## On hold\n\n${edited}`, `## On hold\n\n${edited}`)).toBe(`## On hold\n\n${edited}`);
  expect(planIn(`${F}md\n${edited}${F}`, edited)).toBe(edited);
});

test("a revision starts at the plan's own title", () => {
  expect(writtenIn([`# 変更点\n\n## F1\n修正。\n\n${PLAN}`], PLAN)).toMatchObject({
    text: PLAN,
    words: "# 変更点\n\n## F1\n修正。",
  });
});

const LISTED = PLAN.replace("Imports.", "- Imports.");

test.each([
  ["", "The importer can follow next quarter."],
  ["Here.\n\n", "The importer can follow next quarter."],
  ["", "Who owns the rollout?"],
  ["", "F1 racing is out too."],
  ["", "---\n\nI will own the rollout."],
  ["Here.\n\n", "T1 and T2 can run together."],
  ["Here.\n\n", "Estimate: a week."],
  ["Here.\n\n", "Roll back with `git revert`."],
])("a paragraph below the last list is the plan's own: %j %j", (opening, last) => {
  for (const before of [undefined, LISTED]) {
    expect(planIn(`${opening}${LISTED}\n${last}`, before)).toBe(`${LISTED}\n${last}\n`);
  }
});

const CORRECTED = PLAN.replace("1000", "500");
const HALF = PLAN.indexOf("## Tasks");
const REPORT = "## Checks\n\nThe lines hold.\n\n## Notes\n\nNone.\n\n## Next\n\nReview it.";
const CHECKED = "## Checked\n\n- [x] T1. Its lines hold.";

test.each([
  ["a caveat, then the plan", ["Two guesses:\n\n- The size.\n- T2.", CORRECTED], "Two guesses:\n\n- The size.\n- T2."],
  ["words and a plan, then a corrected one", [`T2 is a guess.\n\n${PLAN}`, CORRECTED], "T2 is a guess."],
  ["a plan, then a report with sections", [CORRECTED, REPORT], REPORT],
  ["a plan, then a corrected one", [PLAN, `One figure was off.\n\n${CORRECTED}`], "One figure was off."],
  ["a plan, then a block that corrects it", [PLAN, block("const size = 1000;", "const size = 500;")], ""],
  ["a plan and a block in one message", [`<plan>\n${PLAN}</plan>\n${block("size = 1000", "size = 500")}`], ""],
  ["a plan, then a remark", [CORRECTED, "The cited lines hold."], "The cited lines hold."],
  ["a plan, then a remark with a task in it", [CORRECTED, CHECKED], CHECKED],
  ["a plan in two halves", [CORRECTED.slice(0, HALF - 1), CORRECTED.slice(HALF - 1)], ""],
])("a turn of %s", (_, messages, words) => {
  expect(writtenIn(messages)).toMatchObject({ text: CORRECTED, words });
  expect(writtenIn(messages, PLAN)).toMatchObject({ text: CORRECTED, words });
});

test("a second plan in a turn cannot drop what the first had", () => {
  const shorter = PLAN.replace("## Risks\n\n- Schema drift.\n\n", "");
  expect(writtenIn([PLAN, `<plan>\n${shorter}</plan>`])).toEqual({ drops: ['the section "Risks"'] });
});
