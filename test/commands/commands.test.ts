import { join } from "node:path";
import { expect, test } from "vitest";
import { VERBS } from "../../src/commands/table.ts";
import { agree, bfIn, council } from "../support/council.ts";
import { cleanEnv, scratchDir } from "../support/scratch.ts";

function outsideGit() {
  const dir = scratchDir();
  const env = { ...cleanEnv(join(dir, "home")), TMPDIR: dir, GIT_CEILING_DIRECTORIES: dir };
  return { dir, env, bf: bfIn(dir, env) };
}

test("every command has help with an example, and takes the shared options", async () => {
  const { bf } = outsideGit();
  const overview = (await bf("help")).stdout;
  for (const { name, summary } of VERBS) {
    expect(overview).toContain(summary);
    const help = await bf(...name.split(" "), "--json", "-C", ".", "--session", "x", "--help");
    expect(help).toMatchObject({ exit: 0, stdout: expect.stringMatching(/Examples\n {2}# /) });
  }
});

test.each([
  [["darft"], "Did you mean `bf draft`?"],
  [["final"], "Did you mean `bf finalize`?"],
  [["@all", "Why?"], "bf ask"],
  [["draft", "1", "2"], "bf help draft"],
  [["draft", "two"], "whole number"],
  [["show", "plans"], "checkpoint"],
  [["ask", "- a list"], "Put `--` before text"],
  [["--nope"], "--nope"],
  [["ask", "@claude", "--bogus", "hi"], "bf ask has no option --bogus."],
  [["ask", "hi", "--seriel"], "Did you mean --serial?"],
  [["ask", "-1 is returned"], "Put `--` before text"],
  [["decide", "-x", "is wrong"], "bf decide has no option -x."],
  [["ask", "hi", "--file"], "--file needs a value."],
  [["ask", "--turns", "-1", "hi"], "--turns=<value>"],
  [["ask", "--serial=yes", "hi"], "--serial takes no value."],
  [["log", "-n5"], "-n needs a space"],
  [["waive"], "it takes <finding> <reason>"],
  [["pr", "pul"], "bf pr pull"],
])("bf %j is a usage error on stderr", async (args, hint) => {
  expect(await outsideGit().bf(...args)).toEqual({ exit: 2, stdout: "", stderr: expect.stringContaining(hint) });
});

test("--help shows the main path first, on one screen", async () => {
  const rows = (await outsideGit().bf("--help")).stdout.split("\n");
  // The last row is the shell's prompt.
  expect(rows.length).toBeLessThanOrEqual(24);
  expect(Math.max(...rows.map((row) => row.length))).toBeLessThan(80);
  const listed = rows.flatMap((row) => /^ {2}(?!bf )(\w+)/.exec(row)?.[1] ?? []);
  expect(listed.slice(0, 5)).toEqual(["ask", "draft", "finalize", "pr", "handoff"]);
});

test.each([
  [["ask", "--file", "nope.md"], "no-file", 1],
  [["ask", " "], "empty-input", 2],
  [["ask", "--bogus"], "usage", 2],
  [["ask", "Why?"], "not-a-repository", 1],
  [["caucus"], "empty-input", 2],
  [["continue", "--turns", "x"], "usage", 2],
  [["draft", "1", "2"], "usage", 2],
  [["relay"], "usage", 2],
  [["adopt", "a", "b"], "usage", 2],
  [["plan"], "not-a-repository", 1],
  [["darft"], "unknown-command", 2],
])("with --json, bf %j is refused with one error event", async (args, code, exit) => {
  const result = await outsideGit().bf("--json", ...args);
  expect({ ...JSON.parse(result.stdout), exit: result.exit }).toMatchObject({ type: "error", code, exit });
});

test.each([[["show"]], [["log", "--bogus"]], [["adopt"]]])(
  "bf %j --json prints no document if it fails",
  async (args) => {
    expect(await outsideGit().bf(...args, "--json")).toMatchObject({
      stdout: "",
      stderr: expect.stringContaining("error:"),
    });
  },
);

test("outside a repository, a bare `bf` points the way and a command fails", async () => {
  const { bf } = outsideGit();
  expect(await bf()).toMatchObject({ exit: 0, stderr: expect.stringContaining("bf demo") });
  expect(await bf("ask", "Why?")).toMatchObject({ exit: 1, stderr: expect.stringContaining("git init") });
});

test("status gives the lead, floor, budget and each seat's usage", async () => {
  const { ok, json } = council({ claude: [agree("Yes.", { writer: "@codex" })] });
  expect(await json("status")).toEqual({ session: null, branch: null, lead: null });
  await ok("new", "Export");
  await ok("ask", "@claude", "Stream?");
  await ok("ask", "Sure?");
  await ok("lead", "@CODEX");
  expect((await ok()).stdout).toMatchInlineSnapshot(`
    "Export
    Session  export
    Branch   plan/export
    Stage    talking
    Lead     @codex (your choice)
    Floor    yours
    Budget   0 of 6 turns and 0 of 8.0k tokens used

    Seat     Turns  Tokens in  out  Cost  Context    Vote    Model
    @claude  2      200        20   -     220 (22%)  @codex  -
    @codex   0      0          0    -     -          -       -
    Total    2      200        20   -
    "
  `);
  expect((await ok("lead", "auto")).stdout).toBe("Lead: none yet\n@claude votes for @codex\n");
});

test("a session with no title takes one from its first message", async () => {
  const { ok, json } = council();
  const { session } = await json("new");
  await ok("ask", "Which queue?");
  expect(await json("status")).toMatchObject({ session, title: "Which queue?" });
  expect((await json("new")).session).toBe(`${session}-2`);
});
