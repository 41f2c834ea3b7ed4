import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { Editor } from "../../src/room/editor.ts";

/** Presses keys by name, and shows the cursor as `|`. */
function edit(text, keys, history = []) {
  const editor = new Editor(history);
  editor.set(text);
  for (const name of keys.split(" ")) editor.press({ name });
  return `${editor.text.slice(0, editor.cursor)}|${editor.text.slice(editor.cursor)}`;
}

test.each([
  ["a👨‍👩‍👧", "backspace", "a|"],
  ["🇫🇷🇯🇵", "left", "🇫🇷|🇯🇵"],
  ["e\u0301x", "home delete", "|x"],
  ["one two  ", "cut-word-left", "one |"],
  ["one two", "home word-right cut-to-end home yank", " two|one"],
  ["one\ntwo", "cut-to-start", "one\n|"],
  ["one\ntwo", "home cut-to-start", "one|two"],
  ["日本語\nabcd", "up", "日本|語\nabcd"],
  ["abc\n", "up", "|abc\n"],
  ["a\nlonger", "up down", "a\nl|onger"],
  ["", "backspace delete left right up down word-left cut-to-end", "|"],
])("%j after %s is %j", (text, keys, expected) => {
  expect(edit(text, keys)).toBe(expected);
});

test("the history steps over whole entries, and keeps what was being typed", () => {
  const history = ["first", "two\nlines"];
  expect(edit("draft", "up up up", history)).toBe("first|");
  expect(edit("draft", "up up down down down", history)).toBe("draft|");
});

test("pasted control characters become visible, and line endings one kind", () => {
  const editor = new Editor();
  editor.press({ name: "paste", text: "a\r\nb\rc\t\x1b[2J\x00" });
  expect(editor.text).toBe("a\nb\nc\t␛[2J␀");
});

test("a backslash at the end of a line asks for another", () => {
  const editor = new Editor();
  editor.set("one\\");
  expect([editor.continueLine(), editor.text, editor.continueLine()]).toEqual([true, "one\n", false]);
});

test("the rows fit the box and show the cursor once", () => {
  const text = fc.string({ unit: fc.constantFrom("a", " ", "日", "😀", "e\u0301", "\n", "\t"), maxLength: 80 });
  fc.assert(
    fc.property(text, fc.nat(80), fc.integer({ min: 4, max: 20 }), (typed, steps, width) => {
      const editor = new Editor();
      editor.set(typed);
      for (let step = 0; step < steps; step++) editor.press({ name: "left" });
      const { rows } = editor.rows(width, 3, (under) => `\x1b[7m${under}\x1b[27m`);
      expect(rows.length).toBeLessThanOrEqual(3);
      expect(Math.max(...rows.map((row) => stringWidth(row)))).toBeLessThanOrEqual(width);
      expect(rows.join("").split("\x1b[7m")).toHaveLength(2);
    }),
    { seed: 1 },
  );
});

test.each([
  ["Should the export stream", 0, ["Should the ", "export ", "stream[ ]"]],
  ["Should the export stream", 11, ["Should the ", "ex[p]ort ", "stream"]],
  ["an organization x", 0, ["an ", "organization", " x[ ]"]],
  ["see src/export/pipeline.ts", 0, ["see src/expo", "rt/pipeline.", "ts[ ]"]],
  ["导出 应该分块 吗\nok", 3, ["导出 ", "应该分块 吗[ ]", "ok"]],
])("the line being typed is wrapped at words: %j, %d from its end", (typed, steps, expected) => {
  const editor = new Editor();
  editor.set(typed);
  for (let step = 0; step < steps; step++) editor.press({ name: "left" });
  expect(editor.rows(12, 5, (under) => `[${under}]`).rows).toEqual(expected);
});
