import fc from "fast-check";
import { format } from "prettier";
import { expect, test } from "vitest";
import { changeFor } from "../../src/session/journal/change.ts";
import { encodeEntry, encodeRecord } from "../../src/transcript/codec.ts";
import { planText } from "../support/council.ts";

const PIECES = [
  ...`"'\\*_#:\`|<>&$~[]!-.\n\t `,
  "  ",
  "é",
  "字",
  "* item\n",
  "a_b",
  "word",
  "1. ",
  "https://a.test/_x_",
];
const text = fc
  .array(fc.constantFrom(...PIECES, "a line that is long ".repeat(5), "<!-- prettier-ignore-end -->"), { minLength: 1 })
  .map((pieces) => pieces.join(""));

function entry(seq, kind, fields) {
  const id = `entry${seq}`.padEnd(12, "x");
  return { id, seq, thread: id, by: "user", at: "2026-01-02T03:04:05.000Z", kind, body: "", ...fields };
}

async function expectFormatted(file) {
  expect(await format(file, { parser: "markdown" })).toBe(file);
}

test("a turn file passes prettier, whatever its front matter holds", async () => {
  const property = fc.asyncProperty(
    text,
    text,
    fc.constantFrom("", planText(), 'Stream it.\n\nIt\'s "safe", and quick.'),
    (summary, title, body) =>
      expectFormatted(encodeEntry(entry(1, "review", { summary, findings: [{ severity: "minor", title }], body }))),
  );
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("so does the record, whatever its lines hold", async () => {
  const property = fc.asyncProperty(text, (body) =>
    expectFormatted(encodeRecord([entry(1, "ruling", { body: `${body}\n\`\`\`sh\n` })])),
  );
  await fc.assert(property, { seed: 1, numRuns: 20 });
});

test("the pages pass prettier, whatever people said", async () => {
  const property = fc.asyncProperty(text, text, async (title, body) => {
    const entries = [
      entry(1, "session", { session: "s", title: title.trim(), seats: [{ name: "claude", agent: "claude" }] }),
      entry(2, "outcome", { body, questions: [body] }),
      entry(3, "ruling", { body }),
      entry(4, "draft", { body: planText(), plan: "hash" }),
      entry(5, "checkpoint", { plan: "hash" }),
    ];
    const { files } = await changeFor("topic", [], { entries });
    for (const page of ["decisions.md", "checkpoint.md", "transcript.md"]) await expectFormatted(files[page]);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});
