import { expect, test } from "vitest";
import { comparePlans } from "../../src/plan/reply/compare.ts";
import { writtenIn } from "../../src/plan/reply/written.ts";
import { editsOf, planOf, REVISIONS, wholeLineEdits, wordsOf } from "../support/sample-session.ts";

test.each(REVISIONS)("model-written revision %i gives the same plan however it is sent", (number, before) => {
  const after = planOf(number);
  for (const message of [wordsOf(number), editsOf(number), wholeLineEdits(before, after)]) {
    expect(writtenIn([message], before)).toMatchObject({ text: after, words: "" });
  }
  expect(comparePlans(before, after)).toEqual({ removed: [], thinned: [], isAbridged: false });
});
