import * as v from "valibot";
import { expect, onTestFinished, test } from "vitest";
import { decodeEntry, encodeEntry } from "../../src/transcript/codec.ts";
import { hasTrait, KINDS } from "../../src/transcript/kinds.ts";

const header = { id: "a".repeat(12), seq: 2, thread: "a".repeat(12), by: "user", at: "2025-01-01T00:00:00.000Z" };

test("a row is all that the codec needs, and says whether a release without it skips the entry or refuses", () => {
  const forget = () => delete KINDS.memo && delete KINDS.order;
  onTestFinished(forget);
  KINDS.memo = { traits: ["unheard"], fields: v.object({ topic: v.string() }), optional: true };
  KINDS.order = { traits: [], fields: v.object({}) };
  const memo = { ...header, kind: "memo", topic: "Retries", body: "Three at most." };
  const files = { memo: encodeEntry(memo), order: encodeEntry({ ...header, kind: "order", body: "" }) };
  expect(decodeEntry("memo.md", files.memo)).toEqual({ entry: memo });
  expect([hasTrait(memo, "spoken", "unheard"), hasTrait(memo, "spoken")]).toEqual([true, false]);

  forget();
  expect(decodeEntry("memo.md", files.memo)).toEqual({ entry: { kind: "skipped", id: header.id, seq: 2 } });
  expect(() => decodeEntry("order.md", files.order)).toThrow("does not know");
});

test("what is no kind has no trait", () => {
  for (const entry of [undefined, { kind: "skipped" }, { kind: "constructor" }]) {
    expect(hasTrait(entry, "unheard")).toBe(false);
  }
});
