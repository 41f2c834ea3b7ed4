import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { writtenIn } from "../../../src/plan/reply/written.ts";
import { block } from "../../support/edits.ts";
import { PLAN } from "../sample.ts";

const F = "```";
const RISK = block("- Schema drift.", "- Schema drift, and $& $1.");
const SCOPE = block("Imports.", "Imports and backups.");
const WITH_RISK = PLAN.replace("drift.", () => "drift, and $& $1.");
const WITH_BOTH = WITH_RISK.replace("Imports.", "Imports and backups.");
const revised = (reply, plan = PLAN) => writtenIn([reply].flat(), plan);

test.each([
  ["bare", `${RISK}\n${SCOPE}`, ""],
  ["out of order", `${SCOPE}\n\n${RISK}`, ""],
  ["in one fence", `${F}\n${RISK}\n\n${SCOPE}\n${F}`, ""],
  [
    "in a fence each, under a file name",
    [RISK, SCOPE].map((b) => `plan.md\n${F}diff\n${b}\n${F}`).join("\n\n"),
    "plan.md\n\nplan.md",
  ],
  ["with prose between", `For F1:\n\n${RISK}\n\nFor F2:\n${SCOPE}\nDone.`, "For F1:\n\nFor F2:\n\nDone."],
  [
    "under headings",
    `# Stream the export\n\n## Risks\n${F}\n${RISK}\n${F}\n## Out of scope\n${F}\n${SCOPE}\n${F}`,
    "# Stream the export\n\n## Risks\n\n## Out of scope",
  ],
  ["beside code of their own", `${F}js\na\n${F}\n${RISK}\n${F}\nb\n${F}\n${SCOPE}`, `${F}js\na\n${F}\n\n${F}\nb\n${F}`],
  ["with CRLF", `${RISK}\n${SCOPE}\n`.replaceAll("\n", "\r\n"), ""],
  ["with other markers", `${RISK.replace("<<<", "").replace("===", "")}\n${SCOPE.replace("REPLACE", "replace ")}`, ""],
  ["indented as a whole", `${RISK}\n${SCOPE}`.replace(/^/gm, "   "), ""],
  ["one of them twice", `${RISK}\n${SCOPE}\n${RISK}`, ""],
  ["one upon another", `${RISK}\n${block("Imports.", "Loads.")}\n${block("Loads.", "Imports and backups.")}`, ""],
  ["after words, in two messages", ["F1 is right.", RISK, SCOPE, "They hold."], "F1 is right.\n\nThey hold."],
  ["again in a later message", [RISK, `${RISK}\n${SCOPE}`], ""],
  ["in the plan's tag", `<plan>\n${RISK}\n${SCOPE}\n</plan>`, ""],
])("blocks apply when they come %s", (_, reply, words) => {
  expect(revised(reply)).toEqual({ text: WITH_BOTH, words });
  expect(revised(reply, `\uFEFF${PLAN.replaceAll("\n", "\r\n")}`).text).toBe(WITH_BOTH);
});

test("a miss is not forgotten because a later message changes something else", () => {
  const miss = block("Exports.", "Backups.");
  expect(writtenIn([miss, RISK], PLAN)).toEqual({ misses: [{ why: "matches no text of the plan", quote: miss }] });
});

describe("all that a turn sends is applied, in order, or none of it", () => {
  const T2 = "- [ ] T2. Add the writer";
  const addT3 = block("  - Depends: T1", "  - Depends: T1\n- [ ] T3. Document it");

  test("a later block on the same lines", () => {
    expect(revised([addT3, block("  - Depends: T1", "  - Depends: none")]).text).toBe(
      PLAN.replace("Depends: T1", "Depends: none\n- [ ] T3. Document it"),
    );
  });

  test("a later block on text that is gone", () => {
    const later = block(T2, "- [ ] T2. Write");
    expect(revised([block(T2, "- [ ] T2. Stream"), later]).misses).toMatchObject([{ quote: later }]);
  });

  test("a later document, with the block's text or without", () => {
    expect(revised([addT3, PLAN]).misses).toMatchObject([{ quote: addT3 }]);
    expect(revised([SCOPE, WITH_BOTH]).text).toBe(WITH_BOTH);
  });
});

test.each([
  ["T2. Add the writer", "- [ ] T2. Add a writer", "- [ ] T2. Add a writer"],
  ["T2. Add the writer", "- [ ] T2. Add a writer\n- [ ] T3. Ship", "- [ ] T2. Add a writer\n- [ ] T3. Ship"],
  ["- [ ] T2. Add", "- [ ] T2. Test the writer", "- [ ] T2. Test the writer"],
  ["T2. Add the", "- [x] T2. Add a writer", "- [ ] T2. Add a writer"],
  ["the writer", "the writer (chunked)", "- [ ] T2. Add the writer (chunked)"],
  ["Add the writer", "- [ ] T3. Add a writer", undefined],
  ["T2. Add", "- [ ] T2. Build a sink", undefined],
  ["- [ ] T2. Add", "- [ ] T2. Add the chunked writer too", undefined],
  ["the writer", "Add the sink", undefined],
])("a SEARCH of %j, a part of a line, with %j in its place gives the line once, or a miss", (search, replace, line) => {
  const { text, misses } = revised(block(search, replace));
  if (line) expect(text.replace("[x] T2", "[ ] T2")).toBe(PLAN.replace("- [ ] T2. Add the writer", line));
  else expect(misses).toMatchObject([{ why: expect.stringContaining("part of a line") }]);
});

test.each(["Later\n=====\n\nLoads.", "Rollout\n=======\nLoads.", "What comes later\n=======\n\nLoads.", "Later\n==="])(
  "new text may have an underlined heading: %j",
  (section) => {
    expect(revised(block("Imports.", `Imports.\n\n${section}`)).text).toBe(`${PLAN}\n${section}\n`);
  },
);

test.each([
  ["deletes a line", block("  - Depends: T1", ""), "  - Depends: T1\n", ""],
  ["deletes a section", block("## Risks\n\n- Schema drift.", ""), "## Risks\n\n- Schema drift.\n\n", ""],
  ["changes a part of a line", block("memory **flat**", "memory low"), "memory **flat**", "memory low"],
  ["misses trailing spaces", block("Write in chunks.", "Stream."), "Write in chunks.  ", "Stream."],
  ["is wrapped otherwise", block("Write in\nchunks.", "Stream."), "Write in chunks.  ", "Stream."],
  ["lacks a blank line", block("## Risks\n- Schema drift.", "## Risks\n\n- None."), "Schema drift", "None"],
  ["has blank lines to spare", block("\n  - Depends: T1\n\n", "\n  - Depends: none\n\n"), ": T1", ": none"],
  ["lacks the indentation", block("- Depends: T1", "- Depends: T1\n- Small."), ": T1\n", ": T1\n  - Small.\n"],
  ["lacks it in SEARCH alone", block("- Depends: T1", "  - Depends: none"), ": T1", ": none"],
  [
    "is indented with tabs",
    block("- [ ] T1. Add the reader\n\t- Verify: `npm test`", "- [ ] T1. Add the reader\n\t- Verify: `make`"),
    "npm test",
    "make",
  ],
  ["changes only indentation", block("  - Depends: T1", "    - Depends: T1"), "  - Depends", "    - Depends"],
  ["has another tick", block("- [x] T1. Add the reader", "- [ ] T1. Add a reader"), "the reader", "a reader"],
  ["holds a fence", block(`${F}ts\nconst size = 1000;`, `${F}js\nlet size;`), "ts\nconst size = 1000", "js\nlet size"],
])("a block that %s", (_, reply, from, to) => {
  expect(revised(reply).text).toBe(PLAN.replace(from, to));
});

test("a whole row in place of a part of one gives the row once", () => {
  expect(revised(block("rows | 1", "| rows | 2 |"), `${PLAN}\n| rows | 1 |\n`).text).toBe(`${PLAN}\n| rows | 2 |\n`);
});

test("a whole line wins over a part of another, and the exact indentation over another", () => {
  const plan = `${PLAN}\n- No Imports.\n- a\n  - a\n`;
  expect(revised(SCOPE, plan).text).toBe(plan.replace("\nImports.", "\nImports and backups."));
  expect(revised(block("  - a", "  - b"), plan).text).toBe(plan.replace("  - a\n", "  - b\n"));
});

test("a plan may hold dividers and markers of its own", () => {
  const underlined = PLAN.replace("# Stream the export", "Export\n=======");
  expect(revised(block("Export\n=======", "Stream\n======="), underlined).text).toBe(
    underlined.replace("Export", "Stream"),
  );
  const example = `${F}\n${block("old", "new")}\n${F}`;
  const plan = `${PLAN}\n${example}\n`;
  expect(writtenIn([plan]).text).toBe(plan);
  expect(revised(plan.replace("Imports", "Loads"), plan).text).toBe(plan.replace("Imports", "Loads"));
  expect(revised(block("Imports.", `Imports.\n\n${example}`)).text).toBe(plan);
  expect(revised(block(example, "None."), plan).text).toBe(`${PLAN}\nNone.\n`);
  expect(revised(block("old", "older"), plan).text).toBe(plan.replace("old", "older"));
});

test.each([
  ["matches nothing", block("Exports.", "x"), "matches no text"],
  ["differs in a letter's case", block("imports.", "x"), "matches no text"],
  ["matches only within a word", block("mports.", "x"), "matches no text"],
  ["matches twice", block("- Verify:", "- Check:"), "matches 2 places"],
  ["overlaps another", block("## Risks\n\n- Schema drift.", "## Risks\n\n- None."), "another block"],
  ["has an empty SEARCH", block("", "- More."), "nothing under SEARCH"],
  ["is cut off", "<<<<<<< SEARCH\nImports.\n=======\nImp", "cut off"],
  ["has no divider", "<<<<<<< SEARCH\nImports.\n>>>>>>> REPLACE", "marker"],
  ["has no opening", "Imports.\n=======\nLoads.\n>>>>>>> REPLACE", "marker"],
  ["has a divider too many", block("Imports.", "Loads.\n======="), "more than one dividing"],
])("nothing is applied beside a block that %s", (_, bad, why) => {
  expect(revised(`${RISK}\n${bad}`)).toEqual({ misses: [{ why: expect.stringContaining(why), quote: bad }] });
});

test("blocks neither empty a plan nor make a first draft", () => {
  expect(revised(block(PLAN, "")).misses).toHaveLength(1);
  expect(writtenIn([block("", PLAN)])).toBeUndefined();
});

test("any run of lines that occurs once is replaced by exactly the new lines", () => {
  const lines = PLAN.trimEnd().split("\n");
  const text = fc.array(fc.stringMatching(/^ {0,4}[-#`$a-z][ a-z$&\\]{0,12}$/), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(fc.nat(lines.length - 2), fc.integer({ min: 1, max: 6 }), text, (at, count, fresh) => {
      const search = lines.slice(at, at + count).join("\n");
      fc.pre(search.trim() !== "" && PLAN.split(search).length === 2);
      const expected = `${lines
        .toSpliced(at, count, ...fresh)
        .join("\n")
        .trimEnd()}\n`;
      expect(revised(block(search, fresh.join("\n"))).text).toBe(expected);
    }),
    { seed: 1, numRuns: 150 },
  );
});
