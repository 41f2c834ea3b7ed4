import { expect, test } from "vitest";
import { agree, finding, say } from "../support/council.ts";
import { fakeClis } from "../support/fake-cli.ts";
import { scratchRepo } from "../support/scratch.ts";
import { realCouncil } from "./support/council.ts";
import { openTerminal } from "./support/tmux.ts";

test("a retried answer is in no later request, and a plan is finalized without the seat that ran out", async () => {
  const { bf, ok, json, script, requests } = await realCouncil({
    claude: [agree("Stream it.")],
    codex: [agree("Use carrier pigeons."), agree("Batch it.")],
  });
  await ok("ask", "--serial", "@codex", "@claude", "Batch or stream?");
  expect(requests().at(-1).allText).toContain("pigeons");
  const before = requests().length;
  await ok("retry", "@codex");

  const spent = { status: 429, error: { type: "usage_limit_reached", message: "limit" } };
  script.codex = [say("No.", { findings: [finding("blocker")] }), spent];
  expect(await bf("draft")).toMatchObject({ exit: 1, stderr: expect.stringContaining("`bf seat remove @codex`") });
  await ok("seat", "remove", "@codex");
  await ok("seat", "set", "@claude", "--model", "claude-sonnet-4-5");
  expect((await ok("finalize")).stderr).toMatch(/Finalized\. @claude \(claude, claude-sonnet-4-5\) signed/);

  const later = requests().slice(before);
  expect(later.filter(({ allText }) => allText.includes("pigeons"))).toEqual([]);
  expect(later.at(-1).body.model).toBe("claude-sonnet-4-5");
  expect(await json("status")).toMatchObject({ openFindings: 0, formerSeats: [{ name: "codex", turns: 3 }] });
});

test("the room offers the command, and runs it only when told to", async () => {
  const { dir, env, git } = scratchRepo();
  const script = `({ agent }) => (agent === "codex" ? { error: "You've hit your usage limit." } : ${JSON.stringify(agree())})`;
  const room = await openTerminal({ dir, env: fakeClis(script, { env }).env });
  const subjects = () => git("log", "--format=%s", "--branches=plan/*");
  room.enter("bf plan");
  await room.sees("Ctrl-D leaves");
  room.enter("Batch or stream?");
  await room.sees("Tab: /seat remove @codex");
  room.press("Tab");
  await room.sees("› /seat remove @codex");
  expect(subjects()).not.toContain("removed the seat");
  room.press("Enter");
  await room.sees(/Removed the seat @codex[\s\S]*○ Claude(?!.*Codex).*Ctrl-D leaves/);
  expect(subjects()).toContain("user: removed the seat codex");
});
