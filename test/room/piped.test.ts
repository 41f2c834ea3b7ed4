import { expect, test } from "vitest";
import { council } from "../support/council.ts";

const messages = async ({ entries }) =>
  (await entries()).filter(({ kind }) => kind === "message").map(({ body }) => body);

test("lines run in order, each to its end, and make the commits that single commands make", async () => {
  const [room, shell] = [council(), council()];
  const { stderr } = await room.ok("plan", {
    input: "\ufeffBatch or stream?\r\n\r\n/lead @codex\r\n/draft 1\r\n/finalize",
  });
  for (const args of [["ask", "Batch or stream?"], ["lead", "@codex"], ["draft", "1"], ["finalize"]])
    await shell.ok(...args);
  expect((await room.turns()).toSorted()).toEqual((await shell.turns()).toSorted());
  expect((await room.turns()).at(-1)).toContain("checkpoint");
  expect(stderr).toContain("Next: /finalize");
});

test("dashes and paths are text, a backslash joins lines, and /quit ends it", async () => {
  const room = council();
  await room.ok("plan", { input: "@claude -\n-\n--help\n/etc/hosts?\none\\\n  two\n/quit\nunread\n" });
  expect(await messages(room)).toEqual(["-", "-", "--help", "/etc/hosts?", "one\n  two"]);
});

test("a line that fails fails the run, and the later ones still run", async () => {
  const room = council();
  const input = Buffer.from("\ufeff/darft\r\n/ask --file -\r\n/plan\r\n@claude Hello\r\n", "utf16le");
  const { exit, stderr } = await room.bf("plan", { input });
  expect(exit).toBe(2);
  expect(stderr).toMatch(/Did you mean `\/draft`\?[\s\S]*no standard input[\s\S]*only from the shell/);
  expect(await messages(room)).toEqual(["Hello"]);
});

test("--session holds until a line moves to another session", async () => {
  const room = council();
  await room.ok("new", "First");
  await room.ok("new", "Second");
  await room.ok("plan", "--session", "first", { input: "@claude To first\n/new Third\n@claude To third\n" });
  const subjects = (name) => room.git("log", "--format=%s", `plan/${name}`).match(/To \w+/g);
  expect(["first", "second", "third"].map(subjects)).toEqual([["To first"], null, ["To third"]]);
});

test("with --json every line of output is an event", async () => {
  const { stdout } = await council().ok("plan", "--json", { input: "@claude Hello\n" });
  const types = stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line).type);
  expect([types[0], types.at(-1)]).toEqual(["session", "pause"]);
});

test("/help lists the commands with slashes, and a seat's words are not respelt", async () => {
  const room = council({ claude: ["Run `bf draft` next."] });
  const { stdout } = await room.ok("plan", { input: "/help\n/help draft\n@claude Hello\n" });
  expect(stdout).toMatch(/^ {2}\/pr pull {2}[\s\S]*^\/draft \[options\] \[rounds\][\s\S]*Run `bf draft` next\./m);
  expect(stdout).not.toContain("/demo");
});

test("lines that are joined by backslashes count together against the limit of a message", async () => {
  const { exit, stderr } = await council().bf("plan", { input: `${"x".repeat(999)}\\\n`.repeat(1000) });
  expect([exit, stderr]).toEqual([1, expect.stringContaining("A line of standard input is larger than the limit")]);
});
