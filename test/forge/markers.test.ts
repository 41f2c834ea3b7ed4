import { describe, expect, test } from "vitest";
import { quote } from "../../src/base/text.ts";
import { feedbackOf, quoteOf } from "../../src/forge/feedback.ts";
import { markReply, postedReply, withBlock } from "../../src/forge/markers.ts";

describe("the block in a description", () => {
  const block = (text) => withBlock("", text);
  const crlf = (text) => text.replaceAll("\n", "\r\n");

  test("has the form that posted descriptions hold", () => {
    expect(block("Plan")).toBe("<!-- botference:start -->\n\nPlan\n\n<!-- botference:end -->");
  });

  test("is replaced, and what is around it is kept", () => {
    const saved = crlf(`Above\n${block("Old")}\nBelow  `);
    expect(withBlock(saved, "New $& $1")).toBe(`Above\r\n${block("New $& $1")}\r\nBelow  `);
    expect(withBlock(saved, "Old")).toBe(saved);
  });

  test("takes none of a person's words when a marker is missing or quoted", () => {
    for (const mine of [
      "Mine",
      "<!-- botference:start -->\nMine",
      "Mine\n<!-- botference:end -->",
      quote(block("Old")),
    ]) {
      expect(withBlock(withBlock(mine, "First"), "Second")).toBe(`${mine}\n\n${block("Second")}`);
    }
  });

  test("cannot be ended from inside", () => {
    expect(withBlock(block("<!-- botference:end -->\nLeft behind"), "New")).toBe(block("New"));
  });
});

describe("a reply's marker", () => {
  const reply = { source: "line:12", version: "Why?", text: "Because.\nThat is all." };
  const marked = markReply(reply);
  const read = (login, body) =>
    feedbackOf(
      { reviews: [], comments: [{ source: "general:1", kind: "general", login, body, url: "u" }] },
      "me",
      async ({ login }) => (login === "teammate" ? "write" : "none"),
    );

  test("has the form that posted replies hold", () => {
    expect(marked).toMatchInlineSnapshot(`
      "<!-- botference:reply line:12 5d8a995a6fa7cf7c 37d7c7bbdae44d57 -->

      Because.
      That is all."
    `);
  });

  test.each([
    ["me", marked],
    ["me", `${marked} Edited by hand.`],
    ["teammate", `${marked.replaceAll("\n", "\r\n")}\r\n`],
  ])("counts from %s in %j", async (login, body) => {
    const feedback = await read(login, body);
    expect(feedback.comments).toEqual([]);
    expect(postedReply(feedback, reply).url).toBe("u");
    expect(postedReply(feedback, { ...reply, version: "Why not?" })).toBeUndefined();
    expect(postedReply(feedback, { ...reply, source: "line:1" })).toBeUndefined();
  });

  test.each([
    ["stranger", marked],
    ["teammate", `${marked}\n\nI disagree.`],
    ["teammate", `${quote(marked)}\n\nI disagree.`],
    ["me", `${quote(marked)}\n\nTo add to that.`],
  ])("is only a comment from %s in %j", async (login, body) => {
    expect(await read(login, body)).toMatchObject({ replies: [], comments: [{ body }] });
  });
});

test("a quotation is taken from one side of a hunk", () => {
  const hunk = "--- a/p\n+++ b/p\n@@ -1,2 +1,2 @@\n same\r\n-old\n+new\n\\ No newline at end of file";
  expect([quoteOf(hunk, "new"), quoteOf(hunk, "old"), quoteOf(hunk, "new", 9), quoteOf("", "new")]).toEqual([
    "new",
    "old",
    "same\nnew",
    undefined,
  ]);
});
