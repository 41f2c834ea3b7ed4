import { expect, test } from "vitest";
import { choicesFor, completeInRoom, FILES } from "../../src/commands/complete.ts";
import { VERBS } from "../../src/commands/table.ts";
import { argumentsOf, quoted, readLine, slashHints } from "../../src/ui/room/slash.ts";

test.each([
  ["/draft 1", "draft", "1"],
  ["/PR pull --json", "pr pull", "--json"],
  ["bf draft 1", "draft", "1"],
  ["/?", "help", ""],
  ["/etc/hosts is read", "ask", "/etc/hosts is read"],
  [" /draft is a word", "ask", "/draft is a word"],
  ["bf should stream", "ask", "bf should stream"],
  ["  indented", "ask", "  indented"],
])("%j runs %s with %j", (line, verb, rest) => {
  expect(readLine(line, VERBS)).toMatchObject({ verb, rest });
});

const options = [{ flags: ["--turns"], takesValue: true }];

test.each([
  ["<title>", `--project "Data team" it's 'a b' c\\ d ""`, ["--project", "Data team", "it's", "a b", "c d", ""]],
  ["<title>", `--project="a b" "say \\"hi\\""`, ["--project=a b", 'say "hi"']],
  ["<ruling>", "don't do it, it's 'bad", ["--", "don't do it, it's 'bad"]],
  ["<ruling>", '"All of it quoted"', ["--", "All of it quoted"]],
  ["<ruling>", 'Use  "batch"\n  - never --turns 2', ["--", 'Use  "batch"\n  - never --turns 2']],
  ["<ruling>", "Never pass --force", ["--", "Never pass --force"]],
  ["<ruling>", "--misspelt words", ["--misspelt", "--", "words"]],
  ["<ruling>", "-- --turns is bad", ["--", "--turns is bad"]],
  ["<finding> <reason>", "F1 it's fine", ["F1", "--", "it's fine"]],
  ["[@seat…] <message>", '@codex "Why?" --turns 0', ["@codex", "--turns", "0", "--", "Why?"]],
])("for %s, %j is %j", (args, rest, expected) => {
  expect(argumentsOf(rest, { args, options })).toEqual(expected);
});

test.each(['a "b" c', "back\\", "it's", '\\" x'])("%j survives quoting", (text) => {
  expect(argumentsOf(`${quoted(text)} next`)).toEqual([text, "next"]);
});

test("two megabytes of unclosed quotes are read", () => {
  expect(argumentsOf(`"a 'b `.repeat(330_000), { args: "<ruling>", options })).toHaveLength(2);
});

test.each([
  ['Converged. Next: bf draft, or bf ask "…" to say more', 'Converged. Next: /draft, or /ask "…" to say more'],
  ["hint: List them with `bf sessions`.", "hint: List them with `/sessions`."],
  ["  bf draft    let the lead try", "  /draft      let the lead try"],
])("the hint %j is spelt with slashes", (note, expected) => {
  expect(slashHints(note, VERBS)).toBe(expected);
});

test.each([
  "  Q1. Should we run bf draft first?",
  "error: @claude: run bf doctor",
  'Renamed to "bf draft is slow".',
  "Another bf command is using this session.",
  "Next: bf handoff | claude",
  'Next: claude "$(bf handoff)"',
])("%j is left as it is", (note) => {
  expect(slashHints(note, VERBS)).toBe(note);
});

const names = { seats: async () => ["claude", "codex"], sessions: async () => ["export", "invoices"] };

test.each([
  ["fin", ["findings", "finalize"]],
  ["-C dir --json pr ", ["pull", "reply", "status"]],
  ["ask @claude @", ["@claude", "@codex", "@all"]],
  ["ask --turns ", []],
  ["ask --t", ["--turns", "--tokens"]],
  ["ask --image ", [FILES]],
  ["lead ", ["@claude", "@codex", "auto"]],
  ["status --session i", ["invoices"]],
  ["nonsense ", []],
])("the shell completes %j", async (line, expected) => {
  const words = line.split(" ");
  expect(await choicesFor(words.slice(0, -1), words.at(-1), names)).toEqual(expected);
});

test.each([
  ["/de", ["/decide"]],
  ["/resume e", ["export"]],
  ["What does\n@co", ["@codex"]],
  ["plain wor", []],
])("the room completes %j", async (typed, expected) => {
  expect((await completeInRoom(typed, names)).choices).toEqual(expected);
});
