// The installed bf with the real Claude Code and Codex, against a scripted model.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agree, finding, planText, say, usualReply } from "../support/council.ts";
import { processesWith } from "../support/process.ts";
import { writeFiles } from "../support/scratch.ts";
import { realCouncil } from "./support/council.ts";

const QUESTION = "Should the export pipeline be streaming or batch?";
const NAME = "export-pipeline-streaming-or-batch";
const count = (text, part) => text.split(part).length - 1;

test("ask, draft and finalize leave a reviewed plan on a branch", async () => {
  const { ok, json, git, requests } = await realCouncil(
    {
      claude: [
        say("Streaming.", { next: "@codex" }),
        agree("Agreed on the hybrid.", { writer: "@codex" }),
        say("One fault.", { findings: [finding("major")] }),
      ],
      codex: [say("Batch."), agree("A chunked hybrid.", { writer: "@codex", next: "@claude" })],
    },
    { files: { "CLAUDE.md": "House rule for Claude.\n", "AGENTS.md": "House rule for agents.\n" } },
  );
  const asked = await ok("ask", "@all", QUESTION);
  expect(asked.stdout).toMatch(/\[Codex\] {2}A chunked hybrid\..*\[Claude\] Agreed on the hybrid\./s);
  expect(asked.stdout).not.toContain('"status"');
  expect(asked.stderr).toContain("Converged. Both voted for @codex");
  await ok("draft");
  await ok("finalize");

  const kinds = git(
    "log",
    "--reverse",
    "--format=%(trailers:key=Botference-Kind,valueonly,separator=)",
    `main..plan/${NAME}`,
  );
  expect(kinds.replaceAll("\n", " ")).toBe(
    "session message reply reply reply reply start-draft draft review revision review checkpoint",
  );
  const stored = (file) => `${git("show", `plan/${NAME}:.botference/sessions/${NAME}/${file}`)}\n`;
  expect(stored("implementation-plan.md")).toBe(planText("Read in chunks. Mended F1."));
  expect(stored("checkpoint.md")).toContain("@claude signed off this exact text");
  expect([git("status", "--porcelain"), git("fsck", "--strict")]).toEqual(["", ""]);

  // Each process resumed the seat's native chat, which has the question once and the house rules.
  for (const [seat, rule] of [
    ["claude", "House rule for Claude."],
    ["codex", "House rule for agents."],
  ]) {
    const { allText, lastUserText } = requests().findLast(({ agent }) => agent === seat);
    expect([count(allText, QUESTION), count(lastUserText, QUESTION)]).toEqual([1, 0]);
    expect(allText).toContain(rule);
  }
  // The scripted model reports 100 tokens in and 10 out a request, and the CLIs report running totals.
  const { seats } = await json("status");
  expect(seats).toMatchObject([
    { name: "claude", turns: 4, input: 400, output: 40, cost: expect.any(Number), window: expect.any(Number) },
    { name: "codex", turns: 4, input: 400, output: 40, cost: null, window: expect.any(Number) },
  ]);
});

test("the serial exchange with no footers ends with @codex as lead", async () => {
  const lines = [
    "[Claude] Streaming, though retries get harder. @codex, your take on failure handling?",
    "[Codex]  Offsets solve retries; the risk is schema drift. I would plan a chunked hybrid. writer: @codex",
    "[Claude] Agreed, converged. writer: @codex",
  ];
  const [first, second, third] = lines.map((line) => line.slice(9));
  const { ok, json } = await realCouncil({ claude: [first, third], codex: [second] });
  expect((await ok("ask", "@all", "--serial", QUESTION)).stdout).toBe(`${lines.join("\n")}\n`);
  expect((await json("status")).lead).toBe("codex");
});

test("seats whose native chats were deleted are briefed from the log", async () => {
  const { ok, home, requests } = await realCouncil({});
  await ok("ask", QUESTION);
  for (const folder of [".claude/projects", ".codex/sessions"]) rmSync(join(home, folder), { recursive: true });
  expect(count((await ok("ask", "And now?")).stderr, "briefed from the log")).toBe(2);
  expect(
    requests()
      .slice(2)
      .map(({ lastUserText }) => lastUserText),
  ).toEqual(Array(2).fill(expect.stringMatching(/streaming or batch.*has nothing to add.*And now\?/s)));
});

test("seats read the repository and cannot write it, on first and later turns, under permissive settings", async () => {
  const codexConfig = 'sandbox_mode = "danger-full-access"\napproval_policy = "never"\n';
  const { ok, dir, home, script, requests, git } = await realCouncil(
    {},
    { codexConfig, files: { "a.txt": "marker-in-a\n" } },
  );
  const permissions = { defaultMode: "bypassPermissions", allow: ["Write", "Edit", "Bash"] };
  writeFiles(home, {
    ".claude/settings.json": JSON.stringify({ permissions }),
    ".codex/rules/default.rules": 'prefix_rule(pattern=["touch"], decision="allow")\n',
  });
  const call = (name, input) => ({ toolCall: { name, input } });
  for (const message of ["First turn", "Later turn"]) {
    script.claude = [
      call("Write", { file_path: join(dir, "written"), content: "x" }),
      call("Bash", { command: "touch touched" }),
      call("Read", { file_path: "a.txt" }),
    ];
    script.codex = ["touch touched", "echo x > a.txt", "cat a.txt"].map((cmd) => call("exec_command", { cmd }));
    await ok("ask", "@all", message);
    expect([script.claude, script.codex, git("status", "--porcelain")]).toEqual([[], [], ""]);
  }
  for (const seat of ["claude", "codex"]) {
    expect(requests().findLast(({ agent }) => agent === seat).allText).toContain("marker-in-a");
  }
  expect(readdirSync(dir).sort()).toEqual([".git", "a.txt"]);
});

const TWO_HOURS = { "retry-after": "7200" };
test.each([
  ["claude", { status: 401, error: { type: "authentication_error", message: "invalid x-api-key" } }, /not logged in/],
  ["codex", { status: 401, error: "Incorrect API key provided" }, /not logged in.*codex login/s],
  [
    "claude",
    { status: 429, error: { type: "rate_limit_error", message: "limit" }, headers: TWO_HOURS },
    /limit.*Wait/s,
  ],
  ["codex", { status: 429, error: { type: "usage_limit_reached", message: "limit" } }, /usage limit.*Wait/s],
  ["claude", { status: 500, error: "broken" }, /error from its provider/],
  ["codex", { text: "Half a reply", streamError: { message: "broken" } }, /error: @codex/],
])("%# a failure of %s is named, is not stored, and keeps the other answer", async (seat, failure, named) => {
  const { bf, ok, turns, git, script } = await realCouncil({ [seat]: Array(20).fill(failure) });
  const other = seat === "claude" ? "codex" : "claude";
  expect(await bf("ask", QUESTION)).toMatchObject({ exit: 1, stderr: expect.stringMatching(named) });
  expect(await turns()).toEqual(["user:message", `${other}:reply`]);
  expect(git("log", "--all", "--patch")).not.toMatch(/broken|API|Half a reply/);
  script[seat] = [];
  await ok("continue");
  expect(await turns()).toEqual(["user:message", `${other}:reply`, `${seat}:reply`]);
});

test("a CLI that is not logged in is named by ask and by doctor", async () => {
  const { bf, env } = await realCouncil({});
  expect((await bf("doctor")).stdout).toMatch(
    /ok +claude +Claude Code 2\.\d+.*ANTHROPIC_API_KEY.*ok +codex +Codex 0\.\d+/s,
  );
  delete env.ANTHROPIC_API_KEY;
  expect(await bf("ask", "@claude", QUESTION)).toMatchObject({
    exit: 1,
    stderr: expect.stringContaining("not logged in"),
  });
  expect(await bf("doctor")).toMatchObject({
    exit: 1,
    stdout: expect.stringMatching(/error +claude login +not logged in/),
  });
});

const SILENCE = { text: "Too late.", delayMs: 280_000 };

test("a turn that passes the timeout is stopped, and never becomes a plan", async () => {
  const { bf, ok, dir, home, script, turns } = await realCouncil({});
  await ok("ask", QUESTION);
  writeFiles(dir, { ".botference/config.yml": "timeout: 2s\n" });
  script.claude = [SILENCE];
  expect(await bf("draft")).toMatchObject({
    exit: 1,
    stderr: expect.stringMatching(/error: @claude.*\nhint: .*timeout/),
  });
  expect((await turns()).at(-1)).toBe("user:start-draft");
  expect(existsSync(join(dir, ".botference/local"))).toBe(false);
  await expect.poll(() => processesWith(home), { timeout: 30_000 }).toEqual([]);
});

test.each(["claude", "codex"])("a crash of %s is named", async (seat) => {
  const { start, home, requests, turns } = await realCouncil({ [seat]: [SILENCE] });
  const run = start("ask", `@${seat}`, QUESTION);
  await expect.poll(() => requests().length, { timeout: 120_000 }).toBe(1);
  const cli = processesWith(home).filter(({ pid, command }) => pid !== run.pid && command.includes(seat));
  for (const { pid } of cli) process.kill(pid, "SIGKILL");
  expect(await run.done).toMatchObject({ exit: 1, stderr: expect.stringContaining(`error: @${seat}`) });
  expect(await turns()).toEqual(["user:message"]);
});

test.each(["claude", "codex"])(
  "Ctrl-C while %s is still thinking leaves no process and loses no reply",
  async (slow) => {
    const { start, ok, home, requests, turns } = await realCouncil({ [slow]: [SILENCE, usualReply] });
    const run = start("ask", QUESTION);
    const finished = async () => requests().length === 2 && (await turns()).length === 2;
    await expect.poll(finished, { timeout: 120_000, interval: 300 }).toBe(true);
    // A terminal signals the whole foreground group.
    process.kill(-run.pid, "SIGINT");
    expect(await run.done).toMatchObject({ exit: 130, stderr: expect.stringContaining("bf continue") });
    await expect.poll(() => processesWith(home), { timeout: 30_000 }).toEqual([]);
    await ok("continue");
    expect((await turns()).at(-1)).toBe(`${slow}:reply`);
  },
);

test("with only Codex installed, a fresh native chat does the review", async () => {
  const { ok, home, requests, turns } = await realCouncil({});
  writeFiles(home, { ".config/botference/config.yml": "executables: { claude: /none/claude }\n" });
  await ok("ask", "@all", QUESTION);
  await ok("draft");
  await ok("finalize");
  expect((await turns()).slice(-3)).toEqual(["codex:draft", "codex:review", "user:checkpoint"]);
  expect(requests().at(-1).allText).not.toContain("Task: draft");
});

test("a 900 KB message reaches both models", async () => {
  const { ok, top, requests } = await realCouncil({});
  const message = "A line of a long pasted log.\n".repeat(31_000);
  writeFiles(top, { "long.txt": message });
  await ok("ask", "--file", join(top, "long.txt"));
  expect(requests().map(({ allText }) => allText.includes(message))).toEqual([true, true]);
});
