import { expect, test } from "vitest";
import { extractPlan } from "../../src/plan/extract.ts";
import { PLAN } from "./sample.ts";

const F = "```";
const BARE_CODE = `${PLAN.replace(`${F}ts`, F)}\n${F}\nlast\n${F}\n`;

test.each([
  ["nothing", (plan) => plan],
  ["no last line break", (plan) => plan.trimEnd()],
  ["chatter", (plan) => `Here it is.\n\n${plan}\nLet me know what you think!\n\nwriter: @codex`],
  ["rules", (plan) => `Sure.\n\n---\n\n${plan}\n---\n\nChanges made:\n\n- Split T1\n`],
  ["a list of changes first", (plan) => `# Summary of changes\n\n## F1\nFixed.\n\n${plan}`],
  ["a shell comment first", (plan) => `I ran:\n${F}\n# list\nls\n${F}\n\n${plan}`],
  ["a fence", (plan) => `Here:\n\n${F}markdown\n${plan}${F}\n\nAnything at all.`],
  ["a bare fence", (plan) => `${F}\n${plan}${F}`],
  ["a longer fence", (plan) => `${F}\`md\n${plan}${F}\`\nRun:\n${F}\nbf\n${F}`],
  ["a fence, then code", (plan) => `${F}md\n${plan}${F}\n\nRun:\n${F}\nbf\n${F}`],
  ["a tag", (plan) => `Here.\n<proposed_plan>\n${plan}</proposed_plan>\n\nAnything at all.`],
  ["an aside below a rule", (plan) => `${plan}\n---\n\nI kept it short on purpose.`],
  ["a word about the sandbox", (plan) => `${plan}\nI couldn't write the file, so the plan is above.`],
  ["an unclosed fence", (plan) => `${F}markdown\n${plan}`],
])("the plan is kept byte for byte around %s", (_, wrap) => {
  for (const plan of [PLAN, BARE_CODE]) {
    expect(extractPlan(wrap(plan))).toBe(plan);
    expect(extractPlan(wrap(plan), PLAN)).toBe(plan);
    expect(extractPlan(wrap(plan).replaceAll("\n", "\r\n"))).toBe(plan.replaceAll("\n", "\r\n"));
  }
});

test.each([
  ["a last paragraph", `${PLAN}\nThe importer can follow next quarter.\n`],
  ["a section's only paragraph", `${PLAN}\n## Open questions\n\nShould I keep the old format?\n`],
  ["questions", `${PLAN}\n## Open questions\n\nWhich region?\n\nShould I keep the old format?\n`],
  ["a last paragraph that begins like chatter", `${PLAN}\nThanks to offsets, nothing is sent twice.\n`],
  ["front matter", `---\nowner: data\n---\n\n${PLAN}`],
  ["no title", PLAN.slice(PLAN.indexOf("## Goal"))],
  ["another outline", "# Export\n\n## Contexte\n\nLent.\n\n## Étapes\n\nLire, puis écrire.\n"],
  ["underlined headings", "Export\n======\n\nWhy\n---\n\nSlow.\n\nHow\n---\n\nChunks.\n"],
  ["a title about changes", PLAN.replace("Stream the export", "Changes to the export")],
  ["a title about a review", PLAN.replace("Stream the export", "Responses to webhooks")],
  ["a title about a fault", PLAN.replace("Stream the export", "Cannot export large files")],
  ["things that stay the same", `${PLAN}\n- The API (unchanged)\n- The rest of the system is unchanged.\n`],
  ["a diff in a code block", `${PLAN}\n${F}diff\n@@ -1 +1 @@\n(unchanged)\n${F}\n`],
])("a plan may have %s", (_, plan) => {
  expect(extractPlan(`Here it is.\n\n${plan}`)).toBe(plan);
});

test.each([
  "",
  "I can't help with that.",
  "# Plan\n\nWhich database do you use?",
  "# I need more information\n\n## Database\nWhich?\n\n## Scale\nHow big?",
  "## Summary of changes\n\n### Tasks\n- T2 is split\n\n### Risks\n- One more",
  "# Revised plan\n\n## What changed\n- T1 is smaller\n\n## Why\nThe review.",
  "I updated the plan.\n\n## Changes\n- [x] T1 split\n\n## Remaining\n- [ ] T2",
  `${F}diff\n${PLAN.replace(/^/gm, "+")}\n${F}`,
  `--- a/plan.md\n+++ b/plan.md\n@@ -1,3 +1,3 @@\n${PLAN.replace(/^/gm, " ")}`,
  PLAN.replace("- Schema drift.", "(unchanged)"),
  PLAN.replace("- Schema drift.", "_Same as before._"),
  PLAN.replace("## Risks\n\n- Schema drift.", "## Risks (unchanged)"),
  PLAN.replace("Add the reader\n  - Verify: `npm test`", "(unchanged)"),
  PLAN.replace("Imports.", "[... rest as before ...]"),
  `${PLAN}\nT3–T5 unchanged.`,
])("no plan: %j", (reply) => {
  expect(extractPlan(reply)).toBeUndefined();
  expect(extractPlan(reply, PLAN)).toBeUndefined();
});

test("a few sections do not replace a whole plan", () => {
  const fragment = "# Stream the export\n\n## Tasks\n\n- [ ] T3. Add retries\n";
  expect(extractPlan(fragment)).toBe(fragment);
  expect(extractPlan(fragment, PLAN)).toBeUndefined();
});

test("a revision keeps a person's closing words, though they read like chatter", () => {
  const edited = `${PLAN}\n---\n\nI want this done before the audit.\n\nLet me know if it slips.\n`;
  expect(extractPlan(edited, edited)).toBe(edited);
});
