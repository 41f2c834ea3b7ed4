import { expect, test } from "vitest";
import { readProse } from "../../src/transcript/prose.ts";

const SEATS = ["claude", "codex", "codex-mini"];

test("an exchange with no footers hands over and votes", () => {
  expect([
    readProse("Streaming, though retries get harder. @codex, your take on failure handling?", SEATS, "claude"),
    readProse(
      "Offsets solve retries; the risk is schema drift. I would plan a chunked hybrid. writer: @codex",
      SEATS,
      "codex",
    ),
    readProse("Agreed, converged. writer: @codex", SEATS, "claude"),
  ]).toStrictEqual([{ next: "codex" }, { writer: "codex" }, { writer: "codex" }]);
});

test.each([
  ["Over to **@Codex**.", { next: "codex" }],
  ["Over to _@codex_", { next: "codex" }],
  ["@codex-mini?", { next: "codex-mini" }],
  ["It's @codex's call, isn't it?", { next: "codex" }],
  ["@codex is right. @user, which region?", { next: "user" }],
  ["- A point\n\n    @codex, agreed?", { next: "codex" }],
  ["Fine.\r\n\r\n**Writer:** @CODEX.\r\n", { writer: "codex" }],
  ["Fine. **writer: @claude**", { writer: "claude" }],
  ["@codex, agreed?\nwriter: @claude", { next: "codex", writer: "claude" }],
])("%j", (body, expected) => {
  expect(readProse(body, SEATS, "claude")).toStrictEqual(expected);
});

test.each([
  "I, @claude, and @gemini, and @all",
  "Run `bf ask @codex` or ``a ` @codex``",
  "```\n@codex\nwriter: @codex\n```",
  "Code:\n\n    @codex",
  "> @codex, go on\n> writer: @codex",
  "You said \"ask @codex\", “@codex” and 'ask @codex'.",
  'End with "writer: @codex"',
  "Mail me@codex.example, install @codex/sdk or @codex-cli, see https://example.com/@codex",
  "A writer: @codex line would be a vote.",
  "writer: @gemini",
  "writer: @user",
])("neither a mention nor a vote: %j", (body) => {
  expect(readProse(body, SEATS, "claude")).toStrictEqual({});
});
