import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeEntry, encodeEntry } from "../../src/transcript/codec.ts";
import { planHash } from "../../src/transcript/plan-hash.ts";
import { replay } from "../../src/transcript/replay.ts";

const AWKWARD = [
  "---",
  "\n",
  "\r\n",
  "\r",
  "...",
  "kind: lead",
  " ",
  "\t",
  "#",
  '"',
  "'",
  "\\",
  "*a",
  "&a",
  "null",
  "1e3",
  "\uFEFF",
  "\u0085",
  "\u2028",
  "\0",
  "\u001b",
];
const text = fc
  .array(fc.oneof(fc.constantFrom(...AWKWARD), fc.string({ unit: "grapheme" })))
  .map((parts) => parts.join(""));
const id = fc.oneof(
  fc.constantFrom("123456789012", "12345678e901", "0x1234567890"),
  fc.stringMatching(/^[a-z0-9]{12}$/),
);
const HEADER = { id: "aaaaaaaaaaaa", seq: 2, thread: "aaaaaaaaaaaa", by: "user", at: "2026-01-02T03:04:05.000Z" };
const RULING = encodeEntry({ ...HEADER, kind: "ruling", body: "One.\nTwo." });

test("any words survive a round trip through a file, in the body and in the front matter", () => {
  const review = fc.record({
    id,
    thread: id,
    by: fc.constantFrom("codex", "null", "true", "no"),
    body: text,
    summary: text,
    plan: fc.stringMatching(/^[0-9e]{16}$/),
    questions: fc.array(text),
    findings: fc.array(fc.record({ severity: fc.constant("major"), title: text, detail: text })),
  });
  fc.assert(
    fc.property(review, (fields) => {
      const entry = { ...HEADER, kind: "review", ...fields };
      expect(decodeEntry("x.md", Buffer.from(encodeEntry(entry)).toString())).toEqual({ entry });
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a file with a byte order mark and CRLF reads the same", () => {
  expect(decodeEntry("x.md", `\uFEFF${RULING.replaceAll("\n", "\r\n")}`)).toEqual(decodeEntry("x.md", RULING));
});

test("damage anywhere in a file is reported or harmless, and replay takes whatever is left", () => {
  fc.assert(
    fc.property(fc.nat(RULING.length), fc.nat(20), text, (at, length, junk) => {
      let decoded = {};
      try {
        decoded = decodeEntry("x.md", RULING.slice(0, at) + junk + RULING.slice(at + length));
      } catch (error) {
        expect(error.code).toBe("newer-format");
        return;
      }
      if (decoded.damage) expect(decoded.damage.path).toBe("x.md");
      else expect(replay([decoded.entry]).nextSeq).toBe(decoded.entry.seq + 1);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("unknown keys are ignored, and a newer kind or format is refused", () => {
  expect(decodeEntry("x.md", RULING.replace("kind:", "mood: calm\nkind:"))).toEqual(decodeEntry("x.md", RULING));
  for (const newer of [
    RULING.replace("ruling", "poll"),
    RULING.replace("kind: ruling", "kind: poll\noptional: true"),
    RULING.replace("ruling", "constructor"),
    RULING.replace("format: 2", "format: 3"),
  ]) {
    expect(() => decodeEntry("x.md", newer)).toThrow(
      expect.objectContaining({ hint: expect.stringContaining("Upgrade bf") }),
    );
  }
});

test("a plan's hash ignores line endings and ticks, and nothing else", () => {
  const plan = "# Plan\n\n- [ ] T1. Do.\n  1. [ ] Step.\n";
  expect(planHash(plan)).toMatchInlineSnapshot(`"446ceecc5ec37d4a"`);
  expect(planHash(`\uFEFF${plan.replaceAll("\n", "\r\n").replace("[ ]", "[x]").replace("[ ]", "[X]")}`)).toBe(
    planHash(plan),
  );
  expect(planHash(plan.replace("Do.", "Do!"))).not.toBe(planHash(plan));
});

test("threads replay whole, in the order of their openings, whatever order the files come in", () => {
  const entry = (name, seq, thread) => ({ ...HEADER, kind: "ruling", body: name, id: name, seq, thread });
  const entries = [
    entry("a1", 2, "a1"),
    entry("a2", 3, "a1"),
    entry("a3", 9, "a1"),
    entry("b1", 2, "b1"),
    entry("b2", 3, "b1"),
    entry("c1", 4, "c1"),
  ];
  fc.assert(
    fc.property(fc.shuffledSubarray(entries, { minLength: entries.length }), (shuffled) => {
      expect(replay([...shuffled, shuffled[0]]).entries).toEqual(entries);
    }),
    { seed: 1 },
  );
});
