import * as v from "valibot";
import { expect, onTestFinished, test } from "vitest";
import { decodeEntry, encodeEntry } from "../../src/transcript/codec.ts";
import { hasTrait, KINDS } from "../../src/transcript/kinds.ts";

const header = { id: "a".repeat(12), seq: 2, thread: "a".repeat(12), by: "user", at: "2025-01-01T00:00:00.000Z" };

test("a row is all that the codec needs, and a release without the row refuses the entry", () => {
  const forget = () => delete KINDS.memo;
  onTestFinished(forget);
  KINDS.memo = { traits: ["unheard"], fields: v.object({ topic: v.string() }) };
  const memo = { ...header, kind: "memo", topic: "Retries", body: "Three at most." };
  const file = encodeEntry(memo);
  expect(decodeEntry("memo.md", file)).toEqual({ entry: memo });
  expect([hasTrait(memo, "spoken", "unheard"), hasTrait(memo, "spoken")]).toEqual([true, false]);

  forget();
  expect(() => decodeEntry("memo.md", file)).toThrow("does not know");
});

test("what is no kind has no trait", () => {
  for (const entry of [undefined, { kind: "poll" }, { kind: "constructor" }]) {
    expect(hasTrait(entry, "unheard")).toBe(false);
  }
});
