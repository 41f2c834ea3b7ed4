import { expect, test } from "vitest";
import { agree, council, fail, say } from "../../support/council.ts";

const argues = (seat) => [0, 1, 2, 3].map((round) => say(`${seat} argues ${round}.`, { summary: `argues ${round}` }));
const stubborn = () => ({
  claude: [...argues("claude"), say("**Alternatives**: outbox or broker.")],
  codex: [...argues("codex"), say("A broker was never costed.")],
});

test("the user sees the outcome and the dissent, and the debate only on request", async () => {
  const { ok, calls } = council(stubborn());
  const { stdout, stderr } = await ok("caucus", "Outbox or broker?");
  expect(stdout).toContain("[Claude] **Alternatives**: outbox or broker.");
  expect(stdout).toContain("Dissented from the outcome: A broker was never costed.");
  expect(stdout + stderr).toMatch(/argued round 3/i);
  expect(stdout + stderr).not.toContain("argues");
  expect(calls.filter(({ seat }) => seat === "codex").map(({ task }) => task.slice(7))).toEqual([
    "position",
    ...Array(3).fill("round"),
    "verdict",
  ]);
  for (const [at, { prompt, seat }] of calls.slice(0, 8).entries()) {
    const [peer, round] = [seat === "claude" ? "codex" : "claude", Math.floor(at / 2)];
    expect(prompt).not.toContain(`${peer} argues ${round}`);
    expect(prompt).toContain(round === 0 ? "Outbox or broker?" : `${peer} argues ${round - 1}`);
  }
  expect((await ok("log")).stdout).not.toContain("argues");
  expect((await ok("log", "--all")).stdout).toContain("codex argues 3.");
  expect((await ok("show", "decisions")).stdout).toMatch(/Remaining dissent[\s\S]*> A broker was never costed\./);
});

test("--json keeps the debate folded too", async () => {
  const { stdout } = await council(stubborn()).ok("caucus", "--json", "Outbox or broker?");
  expect(stdout).toContain("A broker was never costed.");
  expect(stdout).not.toContain("argues");
  expect(JSON.parse(stdout.trim().split("\n").at(-1))).toMatchObject({ type: "pause", reason: "caucus" });
});

test("agreement ends the rounds, votes count, and the lead chairs the next one", async () => {
  const votes = () => [say("A."), agree("Yes.", { writer: "@codex" })];
  const { ok, json, turns } = council({ claude: votes(), codex: votes() });
  await ok("caucus", "Outbox or broker?");
  expect(await turns()).toHaveLength(7);
  expect((await json("status")).lead).toBe("codex");
  await ok("caucus", "Which table?");
  expect((await turns()).slice(-2)).toEqual(["codex:outcome", "claude:verdict"]);
  expect((await ok("show", "decisions")).stdout).toContain("## Remaining dissent\n\nNone.");
});

test("a blocked seat ends the debate, and the outcome's question can be ruled on", async () => {
  const asks = say("**Question**: what is the budget?", { status: "blocked", questions: ["What is the budget?"] });
  const { ok, turns } = council({ claude: [say("A."), asks], codex: [say("B.", { status: "blocked" })] });
  expect((await ok("caucus", "Outbox or broker?")).stderr).toContain("bf decide --answers Q1");
  expect(await turns()).toHaveLength(5);
  await ok("decide", "--answers", "Q1", "None");
});

test("a caucus that fails half way goes on with bf continue, still blind", async () => {
  const { ok, bf, calls, turns } = council({ claude: [agree("Outbox, surely.")], codex: [fail("rate-limit")] });
  expect((await bf("caucus", "Outbox or broker?")).exit).toBe(1);
  await ok("continue");
  expect(calls[2]).toMatchObject({ seat: "codex", prompt: expect.not.stringContaining("surely") });
  expect((await turns()).slice(-2)).toEqual(["claude:outcome", "codex:verdict"]);
});

test("one seat is no caucus, and no session is started for it", async () => {
  const { bf, git } = council({}, { installed: ["codex"] });
  expect(await bf("caucus", "Outbox?")).toMatchObject({ exit: 1, stderr: expect.stringContaining("needs two seats") });
  expect(git("branch", "--list", "plan/*")).toBe("");
});

test("with three seats, each of the others gives its own verdict", async () => {
  const seats =
    "seats:\n  - { name: claude, agent: claude }\n  - { name: codex, agent: codex }\n  - { name: third, agent: codex }\n";
  const { ok, turns } = council(
    { third: [agree(), say("Not so fast.")] },
    { files: { ".botference/config.yml": seats } },
  );
  await ok("caucus", "Outbox or broker?");
  expect((await turns()).slice(-3).sort()).toEqual(["claude:outcome", "codex:verdict", "third:verdict"]);
  const [, dissent] = (await ok("show", "decisions")).stdout.split("## Remaining dissent");
  expect(dissent.match(/@\w+/g)).toEqual(["@third"]);
});
