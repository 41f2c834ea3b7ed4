import { expect, test } from "vitest";
import { decodeRecord, encodeRecord, readFrontMatter } from "../../src/transcript/codec.ts";
import { KINDS } from "../../src/transcript/kinds.ts";
import { abridge, bestCopies } from "../../src/transcript/record.ts";

const ID = "aaaaaaaaaaaa";
const HEADER = { id: ID, seq: 2, thread: ID, by: "user", at: "2026-01-02T03:04:05.000Z" };
const RULING = { ...HEADER, kind: "ruling", body: "One.\nTwo." };

/** A value for a schema that has every optional field, and as each value the path to it. */
function sampleOf(schema, path) {
  if (schema.wrapped) return sampleOf(schema.wrapped, path);
  if (schema.item) return [sampleOf(schema.item, path)];
  if (!schema.entries) return schema.type === "string" ? `<${path}>` : { other: `<${path}>` };
  const fields = Object.entries(schema.entries);
  return Object.fromEntries(fields.map(([key, inner]) => [key, sampleOf(inner, path ? `${path}.${key}` : key)]));
}

test("these fields are private, as is any that is added and not listed", () => {
  const pathsIn = (value) => JSON.stringify(value).match(/(?<=<)[\w.]+(?=>)/g) ?? [];
  const left = Object.entries(KINDS).flatMap(([kind, { fields }]) => {
    const entry = { ...HEADER, kind, body: "<body>", ...sampleOf(fields, "") };
    const kept = pathsIn(abridge(entry));
    return pathsIn(entry).filter((path) => !kept.includes(path));
  });
  expect([...new Set(left.map((path) => path.replace(/^usage\..*/, "usage")))].sort().join(" ")).toMatchInlineSnapshot(
    `"attachments.name attachments.text body commands.tail comments.quote drops earlier images misses.quote misses.why origin.name positions.choice positions.rejected positions.replaces positions.why proposal remarks removed role summary usage"`,
  );
});

test("a record reads back as it was written, also with CRLF, and a broken line costs only itself", () => {
  const line = abridge(RULING, RULING.body);
  const text = encodeRecord([line]);
  expect(abridge(line, line.body)).toEqual(line);
  expect(decodeRecord("r", text.replaceAll("\n", "\r\n"))).toEqual([{ entry: line }]);
  expect(decodeRecord("r", text.replace("}\n", "}\n<<<<<<< HEAD\n"))).toEqual([
    { damage: { path: "r:8", problem: "`kind` is missing" } },
    { entry: line },
  ]);
  expect(() => decodeRecord("r", text.replace('"format":2', '"format":3'))).toThrow(/does not know/);
  // Releases 0.1 and 0.2 read this much of any file under turns/, and refuse a format above 1.
  expect(readFrontMatter(text)).toMatchObject({ fields: { format: 2 } });
});

test("the fullest copy of an entry wins, in whatever order they come", () => {
  const copies = [{ ...RULING, body: "", withheld: true }, abridge(RULING), abridge(RULING, "One."), RULING];
  for (const count of [2, 3, 4]) {
    const some = copies.slice(0, count);
    for (const order of [some, some.toReversed()]) expect(bestCopies(order)).toEqual([some.at(-1)]);
  }
});
