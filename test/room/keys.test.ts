import fc from "fast-check";
import { expect, test } from "vitest";
import { KeyDecoder } from "../../src/room/keys.ts";

const decode = (...chunks) => {
  const decoder = new KeyDecoder();
  return chunks.flatMap((chunk) => decoder.push(chunk));
};
const names = (input) => decode(input).map(({ name }) => name);

test("each terminal's spelling of a key is read", () => {
  expect(names("\x1b[A\x1bOA\x10")).toEqual(["up", "up", "up"]);
  expect(names("\x1b[H\x1b[1~\x01\x1b[4~")).toEqual(["home", "home", "home", "end"]);
  expect(names("\x1b[1;5D\x1bb\x1b\x1b[D")).toEqual(["word-left", "word-left", "word-left"]);
  expect(names("\r\n\x1b\r\x7f\x1b\x7f")).toEqual(["enter", "newline", "newline", "backspace", "cut-word-left"]);
});

test("an unknown key types nothing", () => {
  expect(decode("\x1b[15~\x1bOP\x1bx\x00\x1b[Ia")).toEqual([{ name: "text", text: "a" }]);
});

test("Escape is a key only once nothing follows it", () => {
  const decoder = new KeyDecoder();
  expect([decoder.push("\x1b"), decoder.push("[A"), decoder.settle()]).toEqual([[], [{ name: "up" }], []]);
  expect([decoder.push("\x1b"), decoder.settle()]).toEqual([[], [{ name: "escape" }]]);
});

test("a paste is one key wherever it is split, and nothing in it acts", () => {
  const text = "/draft\r\x03\x04\x1b[A\x1b[201 日本語\r";
  const input = `\x1b[200~${text}\x1b[201~\r`;
  fc.assert(
    fc.property(fc.array(fc.nat(input.length)), (cuts) => {
      const edges = [0, ...cuts.toSorted((a, b) => a - b), input.length];
      const chunks = edges.slice(1).map((end, index) => input.slice(edges[index], end));
      expect(decode(...chunks)).toEqual([{ name: "paste", text }, { name: "enter" }]);
    }),
    { seed: 1 },
  );
});

test("a pause inside a paste is not Escape", () => {
  const decoder = new KeyDecoder();
  decoder.push("\x1b[200~a\x1b");
  expect([decoder.settle(), decoder.push("[201~")]).toEqual([[], [{ name: "paste", text: "a" }]]);
});
