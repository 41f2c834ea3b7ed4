import { format } from "prettier";
import { describe, expect, test } from "vitest";
import { commentsInCopy, copyOf } from "../../src/comment/copy.ts";
import { readExport } from "../../src/comment/exports.ts";
import { isPlace, PlanText } from "../../src/comment/place.ts";
import { planText } from "../support/council.ts";

const plan = new PlanText({ plan: "abc123", body: planText("Read in **chunks**,\nof 500 rows.") });

describe("a place", () => {
  test.each([
    ["T2", 16, 18],
    ["t02:", 16, 18],
    ["T1-T2", 14, 18],
    ["2", 2, 2],
    ["L9-L10", 9, 10],
    ["10–9", 9, 10],
    ["implementation-plan.md:5", 5, 5],
  ])("%s", (typed, line, last) => {
    expect(isPlace(typed)).toBe(true);
    expect(plan.named(typed)).toEqual({ line, last });
  });

  test("that the plan lacks is refused, and a sentence is none", () => {
    expect(() => plan.named("T9")).toThrow('no task "T9"');
    expect(() => plan.named("0")).toThrow("no line 0");
    expect(() => plan.named("5-99")).toThrow("no line 99: the plan has 26 lines");
    expect(["3 retries are too many", "Too", "src/a.ts:3", ""].filter(isPlace)).toEqual([]);
  });

  test("is found by rendered words, and never guessed among several", () => {
    expect(plan.find("chunks, of 500")).toEqual({ line: 9, last: 10 });
    expect(plan.find("Read in chunks")).toBeUndefined();
    expect(plan.find("Read in chunks", 15)).toEqual({ line: 16, last: 16 });
    expect(plan.find("…")).toBeUndefined();
  });
});

describe("the editor's copy", () => {
  const read = (change) => commentsInCopy(plan, change(copyOf(plan))).map(({ text, line, last }) => [text, line, last]);

  test.each([
    ["under a task", "stays flat.\n", "$&How flat?\n", [["How flat?", 16, 17]]],
    ["after a blank line", "500 rows.\n\n", "$&Why 500?\n\n", [["Why 500?", 9, 10]]],
    ["above everything", "-->\n", "$&Too long.\n", [["Too long.", undefined, undefined]]],
    ["at the end", /$/, "# And audits?", [["# And audits?", 26, 26]]],
    ["that repeats a line", "one file.\n", "$&- Real time.\n", [["- Real time.", 22, 22]]],
    ["at the end of a line", "the columns.", "$& Which?", [["Which?", 14, 14]]],
    ["a rewritten line", "constant", "little", [["Change this to:\n```\nExport in little memory.\n```", 5, 5]]],
    ["a deleted line", "  - Depends: T1\n", "", [["Remove this.", 18, 18]]],
  ])("%s", (_, from, to, comments) => {
    expect(read((copy) => copy.replace(from, to))).toEqual(comments);
  });

  test("lines that touch are one comment, and a blank line starts another", () => {
    expect(read((copy) => copy.replace("memory.\n", "$&One\nand more.\n\nTwo.\n"))).toEqual([
      ["One\nand more.", 5, 5],
      ["Two.", 5, 5],
    ]);
  });

  test("what an editor does by itself is no comment, nor is an emptied file", () => {
    expect(read((copy) => copy.replace(/^ {2}- /gm, "\t* ").replaceAll("\n", " \n\n"))).toEqual([]);
    expect(read(() => "\n")).toEqual([]);
  });

  test.each([
    ["wrapped anew", "**chunks**,\nof 500 rows.", "**chunks**, of\n500 rows.", []],
    ["joined, with a comment below", ",\nof 500 rows.", ", of 500 rows.\nWhy 500?", [["Why 500?", 9, 10]]],
    ["joined with its comment", ",\nof 500 rows.", ", of 500 rows. Why\n500?", [["Why\n500?", 9, 10]]],
    ["given a word in front", "of 500", "not of 500", [["Change this to:\n```\nnot of 500 rows.\n```", 10, 10]]],
    ["given a longer word", "chunks**,", "chunks**,x", [["Change this to:\n```\nRead in **chunks**,x\n```", 9, 9]]],
  ])("a paragraph that is %s", (_, from, to, comments) => {
    expect(read((copy) => copy.replace(from, to))).toEqual(comments);
  });

  test.each(["preserve", "always", "never"])(
    "prettier on saving adds no comment, with proseWrap %s",
    async (proseWrap) => {
      const long =
        "It is *quick*, __safe__ and 2 * 3 times as small as the export_all job, which it replaces in the end.";
      const body = `Export\n======\n\n${long}\n\n***\n\n|a|b|\n|-|:-:|\n|1|2|\n\n1) One.\n1) Two.\n\n> ${long}\n`;
      const messy = new PlanText({ plan: "abc123", body });
      const saved = await format(copyOf(messy).replace("One.\n", "$&Why one?\n"), { parser: "markdown", proseWrap });
      expect(commentsInCopy(messy, saved)).toMatchObject([{ text: "Why one?", quote: "1) One." }]);
    },
  );
});

describe("an export", () => {
  test("of revdiff", () => {
    const text =
      "## my plan.md (file-level)\nSplit it.\n\n## my plan.md:4 ( )\nOne\n ## a.md:1 (+)\ntwo\n\n" +
      "## my plan.md:6-9 (+)\nThis hunk.\n\n## a.go:18 (-)\nKeep it.\n";
    expect(readExport(text)).toEqual([
      { path: "my plan.md", text: "Split it." },
      { path: "my plan.md", line: 4, last: 4, text: "One\n## a.md:1 (+)\ntwo" },
      { path: "my plan.md", line: 6, last: 9, text: "This hunk." },
      { path: "a.go", text: "On the removed line 18: Keep it." },
    ]);
  });

  test("of crit, as a review file or a list", () => {
    const onLines = { id: "c_1", start_line: 5, end_line: 6, body: "Why?", quote: "constant", anchor: "Export in" };
    const read = { path: "plan.md", line: 5, last: 6, text: "Why?", selected: "constant", anchor: "Export in" };
    const review = {
      review_comments: [{ body: "Good.", scope: "review", replies: [{ body: "Not T2.", author: "Ada" }] }],
      files: {
        "plan.md": { comments: [onLines, { start_line: 0, body: "Long." }, { body: "Done.", resolved: true }] },
        "other.md": { comments: null },
      },
    };
    expect(readExport(JSON.stringify(review))).toEqual([
      { text: "Good.\n\nReply from Ada: Not T2." },
      read,
      { path: "plan.md", text: "Long." },
    ]);
    expect(readExport(JSON.stringify([{ ...onLines, path: "plan.md" }]))).toEqual([read]);
  });

  test("of plannotator, as text or JSON", () => {
    const feedback = [
      "# File Feedback\n\nI've reviewed this file and have 6 pieces of feedback:",
      "## 1. (lines 12–15) Remove this\n```\nOld\n## 2. Risks\n```\n> I don't want this in the file.",
      '## 2. (line 5) Feedback on: "the "header"\nis stable"\n> Which one?\nSay so.',
      "## 3. Change this\n**From:**\n```\nchunks\n```\n**To:**\n```\npages\n```",
      '## 4. [In diff content] [Needs tests] Feedback on: "Pin"',
      "## 5. Add this\n```\nA rollback.\n```",
      "## 6. General feedback about the file\n> Too long.\n\n---\nSplit it.",
      "---\n\n## Label Summary\n\n- **Needs tests**: 1\n\n# Linked Document Feedback\n\nSee the spec.\n",
    ].join("\n\n");
    const comments = [
      { line: 12, last: 15, selected: "Old\n## 2. Risks", text: "Remove this.\nI don't want this in the file." },
      { line: 5, last: 5, selected: 'the "header"\nis stable', text: "Which one?\nSay so." },
      { selected: "chunks", text: "Change this to:\n```\npages\n```" },
      { selected: "Pin", text: "Needs tests" },
      { text: "Add this\n```\nA rollback.\n```" },
      { text: "Too long.\n\n---\nSplit it." },
      { text: "# Linked Document Feedback\n\nSee the spec." },
    ];
    expect(readExport(feedback)).toEqual(comments);
    expect(readExport(JSON.stringify({ decision: "annotated", feedback }))).toEqual(comments);
  });

  test("of revdiff in a pipe, where its screen comes first", () => {
    const screen =
      "\x1b[?25l\x1b[?1049h\x1b[2J\x1b[H\nloading...\x1b[H\x1b[2K\n\x1b[?2004l\x1b[?25h\x1b[?1049l\x1b[?25h";
    expect(readExport(`${screen}## scratch-buffer:3 ( )\nWhy this?\n`)).toEqual([
      { path: "scratch-buffer", line: 3, last: 3, text: "Why this?" },
    ]);
    expect(readExport(screen)).toEqual([]);
  });

  test.each([
    "[]",
    "null",
    '{"files": {}}',
    '{"decision": "approved"}',
    "The user approved.",
    "No feedback provided.",
    '{"decision": "annotated", "feedback": "User reviewed the document and has no feedback.", "nothingToSend": true}',
  ])("%s has no comment", (text) => {
    expect(readExport(text)).toEqual([]);
  });

  test.each(["## Notes\nToo long.\n\n## 1. Why?", '{"files": ["a.ts"]}', "[1, 2]", "42", '[{"body": "cut'])(
    "%j is in no known format, and is one comment",
    (text) => expect(readExport(text)).toEqual([{ text }]),
  );
});
