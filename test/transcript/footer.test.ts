import fc from "fast-check";
import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { splitFooter } from "../../src/transcript/footer.ts";
import { KINDS } from "../../src/transcript/kinds.ts";

const JSON_FOOTER = '{"status": "converged", "next": "@codex"}';
const FOOTER = { status: "converged", next: "codex" };
const F = "```";
const read = (fields) => splitFooter(`Done.\n${JSON.stringify({ status: "continuing", ...fields })}`).footer;

describe("a footer is found", () => {
  test.each([
    ["bare", `\n\n${JSON_FOOTER}\n`],
    ["on the sentence's line", ` ${JSON_FOOTER}`],
    ["fenced", `\n\n${F}json\n${JSON_FOOTER}\n${F}\n`],
    ["in a bare fence", `\n${F}\n${JSON_FOOTER}\n${F}`],
    ["in another fence", `\n~~~~javascript\n${JSON_FOOTER}\n~~~~`],
    ["in an unclosed fence", `\n${F}JSON\n${JSON_FOOTER}`],
    ["fenced on one line", ` ${F}json ${JSON_FOOTER}${F}`],
    ["with CRLF", `\r\n\r\n---\r\n${F}json\r\n{\r\n"status": "converged",\r\n"next": "@codex"\r\n}\r\n${F}\r\n`],
    ["after a rule and a label", `\n\n---\n\n**Footer:**\n${F}json\n${JSON_FOOTER}\n${F}`],
    ["after a heading", `\n\n## Footer\n${JSON_FOOTER}`],
    ["after a label on the same line", ` Footer: ${JSON_FOOTER}`],
    ["before a full stop", `\n${JSON_FOOTER}.`],
    ["before a brace too many", `\n${JSON_FOOTER}}`],
    ["before a rule", `\n${JSON_FOOTER}\n\n---`],
    ["with a comma missing", '\n{\n"status": "converged"\n"next": "@codex"\n}'],
    ["as JSON5", "\n{status: 'converged', /* so */ next: '@codex', // over\n}"],
    ["with curly quotes", "\n{“status”: “converged”, ‘next’: ‘@codex’}"],
    ["with bare words", "\n{status: converged, next: @codex, writer: None}"],
    ["in other letter case", '\n{"Status": "CONVERGED", "NEXT": "Codex"}'],
    ["with nothing in its other keys", `\n${JSON_FOOTER.slice(0, -1)}, "writer": null, "findings": [], "accept": ""}`],
  ])("%s", (_, ending) => {
    expect(splitFooter(`Stream it.${ending}`)).toStrictEqual({ body: "Stream it.", footer: FOOTER });
  });

  test.each([
    `${F}js\nconst a = { status: "blocked" };\n${F}`,
    `${F}json\n{"status": "blocked"}\n${F}`,
    `${F}js\nnever closed`,
    'A stray { brace and {"an unclosed: string',
    '{"key": "never closed',
    "  Indented, and ending with a comma,",
    "> A quotation",
    "",
  ])("after %j", (body) => {
    expect(splitFooter(`${body}\n\n${JSON_FOOTER}`)).toEqual({ body, footer: FOOTER });
  });

  test.each(["Agreed.", "同意。", "LGTM —"])("on the line of %j, with nothing but a status", (body) => {
    expect(splitFooter(`${body} {"status":"converged"}`)).toEqual({ body, footer: { status: "converged" } });
  });

  test.each(["Let me know if that helps!", "Sag Bescheid."])("before the last line %j, which stays", (line) => {
    expect(splitFooter(`Stream it.\n${F}json\n${JSON_FOOTER}\n${F}\n${line}\n`)).toEqual({
      body: `Stream it.\n\n${line}`,
      footer: FOOTER,
      faults: [{ problem: "more words follow its footer", slight: true }],
    });
  });

  test("after a colon, when it was asked for", () => {
    expect(splitFooter(`Corrected:\n${JSON_FOOTER}`, true)).toEqual({ body: "Corrected:", footer: FOOTER });
  });

  test("with any one closing bracket missing, and is read whole or kept as words", () => {
    const footer = {
      status: "continuing",
      findings: [{ severity: "blocker", title: "A" }],
      decisions: [{ choice: "B", rejected: ["C"], why: "D" }],
      accept: ["F1"],
      summary: "E",
      questions: [{ question: "F?" }],
    };
    for (const json of [JSON.stringify(footer), JSON.stringify(footer, null, 2)]) {
      for (const { index } of json.matchAll(/]/g)) {
        const words = json.slice(0, index) + json.slice(index + 1);
        const split = splitFooter(`Plan.\n\n${words}`);
        const damaged = { faults: [{ problem: expect.any(String), words, damaged: true }] };
        expect(split).toEqual({ body: "Plan.", ...(split.footer ? { footer } : damaged) });
      }
    }
  });

  test.each([JSON_FOOTER, `${F}json\n${JSON_FOOTER}\n${F}`])("below the fence around a plan: %j", (footer) => {
    for (const code of ["", `${F}sh\nnpm test\n${F}\n`, `${F}\nnpm test\n${F}\n`]) {
      const plan = `${F}markdown\n# Plan\n${code}The end.`;
      expect(splitFooter(`${plan}\n${F}\n${footer}`)).toEqual({ body: `${plan}\n${F}`, footer: FOOTER });
    }
  });

  test("with braces, quotes, line breaks and backslashes in its strings", () => {
    const { footer } = splitFooter(
      'Yes.\n{"status": "blocked", "summary": "a } and "this" too", "questions": ["a\nb \\d"]}',
    );
    expect(footer).toEqual({ status: "blocked", summary: 'a } and "this" too', questions: [{ question: "a\nb \\d" }] });
  });
});

test.each([
  'It returns:\n{"status": "ok"}',
  'The job then reports {"status": "blocked"}',
  `The API answers:\n${F}json\n{"status": "blocked"}\n${F}`,
  `See the row.\n${F}json\n{"status": "blocked", "user": 4}\n${F}`,
  'I cannot answer {"status": "converged"}',
  `For example:\n\`${JSON_FOOTER}\``,
  `${F}html\n<!-- ${JSON_FOOTER} -->\n${F}`,
  `For example:\n${JSON_FOOTER}`,
  `First.\n${JSON_FOOTER}\nThat is what a footer looks like.`,
  `First.\n${JSON_FOOTER}\nThen more.\n\nAnd more again.`,
  `Codex wrote this.\n> ${JSON_FOOTER}`,
  `Write this. \`${JSON_FOOTER}\``,
  `It said "${JSON_FOOTER}"`,
  `Data.\n{"result": ${JSON_FOOTER}}`,
  `Data.\n{"result":\n${JSON_FOOTER}`,
  `Data.\n[\n{"a": 1},\n${JSON_FOOTER}`,
  `${F}js\nreply();\n${JSON_FOOTER}\n${F}`,
  `${F}\`md\nAgreed.\n${F}json\n${JSON_FOOTER}\n${F}\n${F}\``,
  'Done.\n{"status": "continuing|converged|blocked"}',
  `Zum Beispiel:\n${JSON_FOOTER}`,
  'The job answers:\n{"status": "ok", "next": "/page/2"}',
  `# Plan\n\n${F}\n{"status": "blocked",\n${F}\n\n## Tasks\n\n- One.`,
  `<<<<<<< SEARCH\nold\n=======\nIt answers.\n${JSON_FOOTER}\n>>>>>>> REPLACE`,
  "Only words. \n\n",
  `# Plan\n\n## Reply\n\n${F}json\n{"status": "converged", "iterations": 4}\n${F}`,
  ...[
    '{"status": "ok", "next": null}',
    '{"status": "approved", "summary": "Fine"}',
    '{"summary": <text>, ...}',
    "{}",
    '{"status": 0}',
    '{"status": "blocked", "user": 4}',
    '{"tasks": [{"id": 1}], "summary": "One"}',
  ].flatMap((json) => [
    `# Plan\n\nIt answers with this.\n\n${json}`,
    `# Plan\n\n## Reply\n\n${F}json\n${json}\n${F}\n`,
  ]),
  `<plan>\n# Plan\n\n${JSON_FOOTER}\n</plan>`,
])("the reply keeps its own content: %j", (reply) => {
  expect(splitFooter(reply)).toStrictEqual({ body: reply });
});

test("a footer that is cut off anywhere leaves the body, keeps its words and is a fault", () => {
  const json = '{"status": "converged", "findings": [{"severity": "minor", "title": "A {b}"}], "summary": "C"}';
  for (const lead of ["", `${F}json\n`]) {
    for (let length = 4; length < json.length; length++) {
      const words = json.slice(0, length).trim();
      expect(splitFooter(`Plan.\n\n${lead}${words}`), words).toMatchObject({
        body: "Plan.",
        faults: [{ words, damaged: true }],
      });
    }
  }
});

test.each([
  '{"responses": [{"finding": "F1", "action": "fixed"}]}',
  '{"status": "converged"}, "findings": ["A"]}',
  '{"status": "continuing", "findings": {"title": "A"}], "summary": "B"}',
])("a footer past reading leaves the body and keeps its words: %s", (words) => {
  expect(splitFooter(`Plan.\n\n${words}`)).toMatchObject({ body: "Plan.", faults: [{ words }] });
});

test.each([
  ...[
    "not F2",
    "F5, but not F6",
    "F2 is still open",
    { F1: false, why: "no" },
    { finding: "F1", accepted: false },
    "all",
  ].map((item) => ({ accept: [item] })),
  ...["not fixed", "partly fixed", "fixed?? no", "pending", undefined].map((action) => ({
    responses: [{ finding: "F1", action }],
  })),
  { responses: ["F1 is not fixed"] },
  { responses: [{ finding: "not F1", action: "fixed" }] },
])("nothing is closed or answered unless it plainly says so: %j", (fields) => {
  const { footer, faults } = splitFooter(`Done.\n${JSON.stringify({ status: "continuing", ...fields })}`);
  expect(footer).toEqual({ status: "continuing" });
  expect(faults).toEqual([{ problem: expect.stringContaining(Object.keys(fields)[0]), words: expect.any(String) }]);
});

describe("findings are never dropped or softened", () => {
  const faultsOf = (findings) => splitFooter(`Done.\n${JSON.stringify({ status: "continuing", findings })}`).faults;

  test.each([
    [[{ severity: "Blocker", title: "A", detail: "B" }], [{ severity: "blocker", title: "A", detail: "B" }]],
    [{ severity: "minor", title: "A", fix: "B" }, [{ severity: "minor", title: "A", detail: "B" }]],
    [
      [{ severity: "major", title: "A", detail: "B", at: ["C"] }, null],
      [{ severity: "major", title: "A", detail: "B\nC" }],
    ],
    [{ blocker: 0, major: 0 }, undefined],
  ])("%j is read", (findings, expected) => {
    expect([read({ findings }).findings, faultsOf(findings)]).toEqual([expected, undefined]);
  });

  test.each([
    [[{ severity: "Critical", title: "A", detail: "B" }], "A"],
    [[{ severity: "nit", title: "A" }], "A"],
    [[{ severity: "minor or major", title: "A" }], "A"],
    [[{ severity: "blocker", description: "A" }], "blocker; A"],
    [[{ blocker: true, title: "A" }], "A"],
    [{ blockers: ["A"], minor: [] }, "A"],
    [["No rollback"], "No rollback"],
    ["None found.", "None found."],
  ])("%j is a fault, which keeps its words and what it would count as", (findings, title) => {
    expect(read({ findings }).findings).toBeUndefined();
    expect(faultsOf(findings)).toMatchObject([
      { words: expect.stringContaining(title.at(-1)), finding: { severity: "major", title } },
    ]);
  });
});

test("a list's items may be plain words, in any letter case, and one of them may stand for the list", () => {
  expect(
    read({
      decisions: ["Stream", { choice: "Offsets", why: "Retries", rejected: "Batch", replaces: "D1" }],
      questions: ["Which region?", { question: "When?", recommended: "Now" }],
      responses: { finding: "f2", action: "Disputed", reason: "It is cached" },
      accept: "f1",
    }),
  ).toEqual({
    status: "continuing",
    decisions: [{ choice: "Stream" }, { choice: "Offsets", why: "Retries", rejected: ["Batch"], replaces: ["D1"] }],
    questions: [{ question: "Which region?" }, { question: "When?", recommended: "Now" }],
    responses: [{ finding: "F2", action: "disputed", why: "It is cached" }],
    accept: ["F1"],
  });
  expect(read({ questions: "none", decisions: "Keine" })).toEqual({ status: "continuing" });
});

test("whatever its values, a footer can be stored", () => {
  const keys = ["next", "writer", "summary", "decisions", "questions", "findings", "responses", "accept"];
  const value = fc.jsonValue({ maxDepth: 3 });
  fc.assert(
    fc.property(fc.dictionary(fc.constantFrom(...keys), value), (fields) => {
      const { questions, ...footer } = read(fields);
      footer.questions = questions?.map(({ question }) => question);
      expect(footer.status).toBe("continuing");
      v.parse(KINDS.review.fields, { ...footer, plan: "" });
      v.parse(KINDS.answer.fields, footer);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a footer that lacks any one mark of its JSON is never left in the body", () => {
  const responses = ["F1", "F2"].map((finding) => ({ finding, action: "fixed" }));
  const footer = { status: "continuing", decisions: [{ choice: "c", rejected: ["d"] }], responses };
  for (const json of [JSON.stringify(footer), JSON.stringify(footer, null, 2)]) {
    for (const { index } of [...json.matchAll(/[[\]{}",:]/g)].slice(1)) {
      const damaged = json.slice(0, index) + json.slice(index + 1);
      expect(splitFooter(`- Real time.\n\n${damaged}`).body, damaged).toBe("- Real time.");
    }
  }
});
