import { expect, test } from "vitest";
import { PRECEDENT_ROOM, precedentPrompt } from "../../src/why/prompt.ts";

test("precedent that does not fit a prompt, as after a sync, stays in the session", () => {
  const entry = {};
  const source = { kind: "ruling", by: "Ada", id: "R1", session: "export", at: "2026-01-01", entry };
  const precedents = [1, 2, 3].map((n) => ({ ...source, ref: `s/e${n}`, label: `P${n}`, text: "word ".repeat(300) }));
  const session = { precedents, rulings: [] };
  const prompt = precedentPrompt(session, [entry], false);
  expect(prompt.match(/^P\d/gm)).toEqual(["P1", "P2"]);
  expect(Buffer.byteLength(prompt)).toBeLessThanOrEqual(PRECEDENT_ROOM);
  expect(session.precedents.map(({ label }) => label)).toEqual(["P1", "P2", "P3"]);
});
