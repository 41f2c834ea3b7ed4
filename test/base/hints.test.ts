import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { expect, test } from "vitest";
import { bf, commandLine, SESSIONLESS_COMMANDS, SHELL_ONLY_COMMANDS, withCommandStyle } from "../../src/base/hints.ts";
import { VERBS } from "../../src/commands/table.ts";
import { council, PACKAGE_ROOT, say } from "../support/council.ts";

test.each([
  [{}, "draft 1", "bf draft 1"],
  [{ typedIn: "room" }, "draft 1", "/draft 1"],
  [{ typedIn: "room" }, "plugin install", "bf plugin install"],
  [{ session: "export" }, "draft 1", "bf draft --session export 1"],
  [{ session: "export" }, "pr pull --admit ana", "bf pr pull --session export --admit ana"],
  [{ session: "export" }, "projects", "bf projects"],
  [{ session: "export" }, "project Billing", "bf project --session export Billing"],
  [{ session: "export" }, 'decide "drop --session"', 'bf decide --session export "drop --session"'],
  [{ session: "Ana's plan" }, "log", String.raw`bf log --session 'Ana'\''s plan'`],
])("in the style %j, %s is %s", (style, words, expected) => {
  expect(withCommandStyle(style, () => commandLine(words))).toBe(expected);
});

test("calls that overlap each keep their own style", async () => {
  const later = (style, ms) =>
    withCommandStyle(style, () => new Promise((resolve) => setTimeout(resolve, ms)).then(() => bf("log")));
  const hints = await Promise.all([later({ session: "a" }, 5), later({ typedIn: "room" }, 1), later({}, 3)]);
  expect(hints).toEqual(["`bf log --session a`", "`/log`", "`bf log`"]);
});

test("the lists of exceptions agree with the table of commands", () => {
  const namesOf = (verbs) => verbs.map(({ name }) => name);
  expect(SHELL_ONLY_COMMANDS.toSorted()).toEqual(namesOf(VERBS.filter(({ shellOnly }) => shellOnly)).toSorted());
  expect(namesOf(VERBS)).toEqual(expect.arrayContaining(SESSIONLESS_COMMANDS));
});

test("--session never splits the name of a command", () => {
  const spelt = VERBS.map(({ name }) => commandLine(name, { session: "export" }).replace(/ --session export$/, ""));
  expect(spelt).toEqual(VERBS.map(({ name }) => `bf ${name}`));
});

test("an error's hint is spelt for the shell, for a named session and for the room", async () => {
  const { bf, ok } = council();
  await ok("new", "Export");
  expect((await bf("show")).stderr).toContain("`bf draft`");
  expect((await bf("diff", "--session", "export")).stderr).toContain("`bf draft --session export`");
  expect((await bf("plan", { input: "/show\n" })).stderr).toContain("`/draft`");
});

test("a command in a seat's words is not respelt, though it stands beside a hint", async () => {
  const question = "Should CI run `bf check` too?";
  const { ok } = council({ claude: [0, 1].map((n) => say("It depends.", { questions: [`${question} ${n}`] })) });
  await ok("new", "Export");
  const named = await ok("ask", "--session", "export", "@claude", "Stream?");
  expect(named.stderr).toContain(`${question} 0\nNext: bf decide --session export --answers Q1`);
  const inRoom = await ok("plan", { input: "@claude And then?\n" });
  expect(inRoom.stderr).toContain(`${question} 1\nNext: /decide --answers`);
});

test('only nextMoves writes "Next:"', () => {
  const src = join(PACKAGE_ROOT, "src");
  const code = (file) => readFileSync(join(src, file), "utf8").replace(/^\s*(\/[/*]|\*).*/gm, "");
  const files = readdirSync(src, { recursive: true }).filter((file) => file.endsWith(".ts"));
  const writers = files.filter((file) => /(?<!"\. )\bNext[:,] /.test(code(file)));
  expect(writers).toEqual([`base${sep}hints.ts`]);
});
