import { expect, test } from "vitest";
import { underRules } from "../../src/git/commit-rules.ts";

const ADA = { name: "Ada", email: "ada@example.invalid" };
const SIGNED = "Signed-off-by: Ada <ada@example.invalid>\n";

test.each([
  ["user: Why.\n\nBotference-By: user\n", `chore: user: Why\n\nBotference-By: user\n${SIGNED}`],
  ["docs(plan): export orders\n", `chore: export orders\n\n${SIGNED}`],
  ["user: Signed-off-by: Bo\n\nSome prose.\n", `chore: user: Signed-off-by: Bo\n\nSome prose.\n\n${SIGNED}`],
  [`${"x".repeat(100)}\n`, `chore: ${"x".repeat(92)}…\n\n${SIGNED}`],
])("%j gets the prefix and the sign-off once", (message, wanted) => {
  const rules = { prefix: "chore: ", signOff: true };
  expect(underRules(message, rules, ADA)).toBe(wanted);
  expect(underRules(wanted, rules, ADA)).toBe(wanted);
  expect(underRules(message, { prefix: "", signOff: false }, ADA)).toBe(message);
});
