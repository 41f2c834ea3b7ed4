import { expect, test } from "vitest";
import { agree, council, say } from "../../support/council.ts";
import { writeFiles } from "../../support/scratch.ts";
import { talked } from "../../support/talked.ts";

test("a ruling starts a session, and needs no CLI", async () => {
  const { ok, bf, json, git, dir } = council({}, { installed: [] });
  expect((await bf("decide", "--answers", "Q1", "Yes")).exit).toBe(1);
  expect((await bf("decide", " ")).exit).toBe(2);
  expect(git("branch", "--list", "plan/*")).toBe("");

  expect((await ok("decide", "No new broker")).stdout).toBe("Recorded R1: No new broker\n");
  await ok("decide", "-", { input: "From a pipe\n" });
  writeFiles(dir, { "rule.md": "\uFEFFOne\r\nTwo\r\n" });
  expect(await json("decide", "--file", "rule.md")).toMatchObject({ id: "R3", text: "One\nTwo" });
});

test("a ruling answers a question, and its replacement takes the answer over", async () => {
  const { ok, bf, json } = council({ claude: [agree("Hm.", { questions: ["How long?"] })] });
  await ok("ask", "Retention?");
  await ok("decide", "--answers", "Q1", "30 days");
  expect((await bf("decide", "--answers", "Q1", "60 days")).stderr).toContain("--replaces R1");
  expect(await json("decide", "--replaces", "r1", "90 days")).toMatchObject({
    id: "R2",
    answers: "Q1",
    replaces: "R1",
  });
  expect((await bf("decide", "--replaces", "R1", "1 day")).stderr).toContain("--replaces R2");
  expect(await bf("decide", "--replaces", "R3", "1 day")).toMatchObject({ exit: 2 });
  expect(await bf("decide", "--answers", "R1", "1 day")).toMatchObject({ exit: 2 });

  const page = (await ok("show", "decisions")).stdout;
  expect(page).toContain("~~30 days~~ Replaced by R2.");
  expect(page).toContain("## Open questions\n\nNone.");
});

test("a seat is told that a replaced ruling no longer holds", async () => {
  const { ok, calls } = await talked();
  await ok("decide", "30 days");
  await ok("ask", "And then?");
  await ok("decide", "--replaces", "R1", "90 days");
  await ok("draft", "0");
  expect(calls.at(-1).prompt).toContain("R2, replacing R1, which no longer holds:\n```\n90 days");
});

test("rulings stand in every draft, review and briefing, however long the session", async () => {
  const { ok, calls, chats } = await talked();
  await ok("decide", "No new broker");
  for (let round = 0; round < 6; round++) await ok("ask", "@claude", `Part ${round}. ${"talk ".repeat(20_000)}`);
  const from = calls.length;
  await ok("draft");
  await ok("draft");
  await ok("review", "--cold");
  chats.clear();
  await ok("ask", "@all", "Anything else?");

  const later = calls.slice(from);
  expect(later.map(({ task }) => task)).toEqual([
    "draft",
    "review",
    "revise",
    "verify",
    "review",
    "opening",
    "opening",
  ]);
  for (const { prompt } of later) expect(prompt.split("No new broker")).toHaveLength(2);
  expect(later.at(-1).prompt).toContain("left out, for length");
});

test("rulings that would not fit in a prompt are refused", async () => {
  const { ok, bf } = await talked();
  const long = "rule ".repeat(30_000);
  await ok("decide", long);
  expect(await bf("decide", long)).toMatchObject({ exit: 1, stderr: expect.stringContaining("limit of 200 KB") });
  await ok("decide", "--replaces", "R1", long);
});

test("a ruling during a debate leaves no commit in the user's name but the ruling, and undo takes both parts", async () => {
  const { ok, json, git, script, entries } = await talked();
  const before = (await entries()).length;
  script.claude = [
    async () => {
      await ok("decide", "No new broker");
      return say("Your turn.", { next: "codex" });
    },
  ];
  await ok("ask", "@claude", "And retries?");
  const added = (await entries()).slice(before).sort((a, b) => a.seq - b.seq);
  expect(added.filter(({ by }) => by === "user").map(({ kind }) => kind)).toEqual(["message", "ruling"]);
  expect(added.filter(({ by }) => by === "bf").map(({ kind }) => kind)).toEqual(["continue"]);
  expect(git("log", "--all", "--format=%s")).toContain("bf: gave the floor back to the seats");
  expect((await ok("log")).stdout).not.toContain("let the seats go on");
  expect((await json("undo")).undone.map(({ kind }) => kind).slice(0, 3)).toEqual(["message", "reply", "continue"]);
});

test("a ruling and a waiver do not wait for a running turn, and the next turn has them", async () => {
  const { ok, script, calls, findings } = await talked({ codex: [say("No.", { findings: ["blocker: Loses rows"] })] });
  await ok("draft", "1");
  script.claude = [
    async () => {
      await ok("decide", "No new broker");
      await ok("waive", "F1", "Rare enough");
      return agree("No change.");
    },
  ];
  await ok("draft", "1");
  expect(calls.at(-1).prompt).toMatch(/R1:\n```\nNo new broker[\s\S]*F1 is waived/);
  expect(await findings()).toEqual(["F1 waived"]);
});
