import fc from "fast-check";
import { expect, test } from "vitest";
import { splitFooter } from "../../src/transcript/footer.ts";
import { FooterGate } from "../../src/transcript/footer-gate.ts";

const F = "```";
const FOOTER = '{"status": "converged", "summary": "§"}';

function stream(reply, sizes, hasPlan = false) {
  const gate = new FooterGate(hasPlan);
  let shown = "";
  for (let at = 0, turn = 0; at < reply.length; turn++) {
    const size = sizes[turn % sizes.length];
    shown += gate.push(reply.slice(at, at + size));
    at += size;
  }
  return shown;
}

const sizes = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1, maxLength: 5 });

test("prose is shown word by word", () => {
  const gate = new FooterGate();
  const words = ["Streaming", " keeps", " memory", " {mostly}", " flat.", "\n\n", "- one", `\n${F}json\n`, FOOTER];
  expect(words.map((word) => gate.push(word))).toEqual([...words.slice(0, 5), "", "\n\n- one", "", ""]);
});

test.each([`${F}ts\nconst a = { b: 1 };`, `${F}json\n{"status": "ok"}`, `${F}sh\nnpm test\n${F}\nThen go.`])(
  "a code block is not held to the end: %j",
  (reply) => {
    expect(stream(`${reply}${" word".repeat(80)}`, [1])).toContain(reply);
  },
);

test("no part of a footer is shown, however it is cut", () => {
  const body = fc.constantFrom("Agreed.", `See.\n${F}js\nlet a = {};\n${F}`, "- one\n- two.", "Use {a, b}.");
  const lead = fc.constantFrom("\n", "\n\n---\n", "\r\n\r\n**Footer:**\r\n", "\nFooter (JSON): ", "\n\n### Footer\n");
  const footer = fc.constantFrom(FOOTER, `${F}json\n${FOOTER}\n${F}\n`, `~~~\n${FOOTER}`);
  fc.assert(
    fc.property(body, lead, footer, sizes, (words, before, ending, cuts) => {
      const shown = stream(words + before + ending, cuts);
      expect(words.startsWith(shown), shown).toBe(true);
      expect(splitFooter(words + before + ending).body).toBe(words);
    }),
    { seed: 2, numRuns: 500 },
  );
});

test("any reply streams in order, and loses nothing unless it has a footer", () => {
  const piece = fc.constantFrom(
    ...[FOOTER, FOOTER, '{"status":"blocked"}', "{status: 'continuing',", '"a": "b', "{", "}", "[", "]", '"', "'", "“"],
    ...[F, `${F}json`, `${F}md\n# Plan\n`, "~~~", "`", "---", "**", "Footer:", "json", "> ", "//", "/*", "*/", "\\"],
    ...["<footer>", "</footer>", "<!--", "-->", "Agreed", "."],
    ...["\n", "\n", "\n", "\r\n", " ", ":", ",", "Yes.", "word", "Thanks!", "😀", " ".repeat(190), "x".repeat(190)],
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 14 }), sizes, (pieces, cuts) => {
      const reply = pieces.join("");
      const { body, footer, faults } = splitFooter(reply);
      expect(reply.startsWith(stream(reply, cuts))).toBe(true);
      if (!footer && !faults) expect(body).toBe(reply);
    }),
    { seed: 3, numRuns: 4000 },
  );
});

test("a long footer in small pieces stays hidden", () => {
  const footer = JSON.stringify({ status: "continuing", questions: Array(5000).fill("Which region?") });
  expect(stream(`Asking.\n${footer}`, [3])).toBe("Asking.");
});

test.each(["<<<<<<< SEARCH\nold", `${F}diff\n<<<<<<< SEARCH\nold`, "<plan>\n# Plan"])(
  "once there is a plan, nothing is shown from its first edit on: %j",
  (edit) => {
    const reply = `Use <b> here.\n\n${edit}${" word".repeat(80)}`;
    fc.assert(
      fc.property(sizes, (cuts) => {
        expect([stream(reply, cuts, true), stream(reply, cuts)]).toEqual(["Use <b> here.", reply]);
      }),
      { seed: 4, numRuns: 30 },
    );
  },
);
