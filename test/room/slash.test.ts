import { expect, test } from "vitest";
import { choicesFor, completeInRoom, FILES } from "../../src/commands/complete.ts";
import { VERBS } from "../../src/commands/table.ts";
import { argumentsOf, parseTypedLine, quoted } from "../../src/room/slash.ts";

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
  expect(parseTypedLine(line, VERBS)).toMatchObject({ verb, rest });
});

const traitsOf = (verb) => VERBS.find(({ name }) => name === verb);
const options = [{ flags: ["--turns"], takesValue: true }];

test.each([
  ["new", `--project "Data team" it's 'a b' c\\ d ""`, ["--project", "Data team", "it's", "a b", "c d", ""]],
  ["new", `--project="a b" "say \\"hi\\""`, ["--project=a b", 'say "hi"']],
  ["decide", "don't do it, it's 'bad", ["--", "don't do it, it's 'bad"]],
  ["decide", '"All of it quoted"', ["--", "All of it quoted"]],
  ["decide", 'Use  "batch"\n  - never --turns 2', ["--", 'Use  "batch"\n  - never --turns 2']],
  ["decide", "Never pass --force", ["--", "Never pass --force"]],
  ["decide", "--misspelt words", ["--misspelt", "--", "words"]],
  ["decide", "-- --turns is bad", ["--", "--turns is bad"]],
  ["waive", "F1 it's fine", ["F1", "--", "it's fine"]],
  ["ask", '@codex "Why?" --turns 0', ["@codex", "--turns", "0", "--", "Why?"]],
])("for %s, %j is %j", (verb, rest, expected) => {
  expect(argumentsOf(rest, traitsOf(verb), options)).toEqual(expected);
});

test.each(['a "b" c', "back\\", "it's", '\\" x'])("%j survives quoting", (text) => {
  expect(argumentsOf(`${quoted(text)} next`)).toEqual([text, "next"]);
});

test("two megabytes of unclosed quotes are read", () => {
  expect(argumentsOf(`"a 'b `.repeat(330_000), traitsOf("decide"), options)).toHaveLength(2);
});

const names = { seats: async () => ["claude", "codex"], sessions: async () => ["export", "invoices"] };

test.each([
  ["fin", ["findings", "finalize"]],
  ["-C dir --json pr ", ["answer", "pull", "reply", "status"]],
  ["ask @claude @", ["@claude", "@codex", "@all"]],
  ["ask --turns ", []],
  ["ask --t", ["--turns", "--tokens"]],
  ["ask --image ", [FILES]],
  ["lead ", ["@claude", "@codex", "auto"]],
  ["status --session i", ["invoices"]],
  ["nonsense ", []],
])("the shell completes %j", async (line, expected) => {
  const words = line.split(" ");
  expect(await choicesFor(VERBS, words.slice(0, -1), words.at(-1), names)).toEqual(expected);
});

test.each([
  ["/resume e", ["export"]],
  ["/lead @co", ["@codex"]],
  ["plain wor", []],
])("the room completes %j", async (typed, expected) => {
  expect((await completeInRoom(VERBS, typed, names)).choices).toEqual(expected);
});
