import { Chalk } from "chalk";
import { expect, test } from "vitest";
import { CouncilDisplay } from "../../../src/council/display/council-display.ts";

test.each([
  ["a terminal", true, "Heard precedent.\n\n[Claude] Stream it.\n\n"],
  ["a pipe", false, "Heard precedent.\n[Claude] Stream it.\n"],
])("a notice and the reply after it, in %s", (_, rich, expected) => {
  let shown = "";
  const out = (text) => {
    shown += text;
  };
  const chalk = new Chalk({ level: 0 });
  const note = (text) => out(`${text}\n`);
  const display = new CouncilDisplay({ rich, chalk, noteChalk: chalk, width: () => 80, out, note, live() {} });
  display.hear({ type: "notice", text: "Heard precedent." });
  display.hear({ type: "turn-start", seat: "claude", task: "answer", quiet: false });
  display.hear({ type: "text", seat: "claude", text: "Stream it." });
  display.close();
  expect(shown).toBe(expected);
});
