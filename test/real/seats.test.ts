import { expect, test } from "vitest";
import { agree, finding, say } from "../support/council.ts";
import { realCouncil } from "./support/council.ts";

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
  expect((await ok("finalize")).stderr).toMatch(
    /where reported\.\n(.*\n)*Finalized\. @claude \(claude, claude-sonnet-4-5\) signed/,
  );

  const later = requests().slice(before);
  expect(later.filter(({ allText }) => allText.includes("pigeons"))).toEqual([]);
  expect(later.at(-1).body.model).toBe("claude-sonnet-4-5");
  expect(await json("status")).toMatchObject({ openFindings: 0, formerSeats: [{ name: "codex", turns: 3 }] });
});
