import { expect, test } from "vitest";
import { blameSandbox } from "../../src/agents/sandbox.ts";
import { BfError } from "../../src/base/errors.ts";
import { council, fail } from "../support/council.ts";

test("a failure inside a sandbox names it and the way out, and another failure does not", async () => {
  const { bf, env } = council({ claude: [fail("network"), fail("usage-limit")] });
  const inside = { env: { ...env, SANDBOX_RUNTIME: "1" } };
  expect((await bf("ask", "@claude", "Why?", inside)).stderr).toMatch(
    /hint: .*Claude Code's sandbox.*excludedCommands/,
  );
  expect((await bf("continue", inside)).stderr).toContain("hint: Mend the script.");
  expect(await bf("log", inside)).toMatchObject({ exit: 0, stderr: "" });

  const hint = (code, variables) => blameSandbox(new BfError(code, "Failed.", { hint: "Its own." }), variables).hint;
  expect(hint("read-only", { CODEX_THREAD_ID: "1" })).toContain("Codex's sandbox");
  expect(hint("remote-unreachable", { CODEX_SANDBOX_NETWORK_DISABLED: "1" })).toContain("bf plugin install");
  expect(hint("remote-unreachable", { CODEX_THREAD_ID: "1" })).toBe("Its own.");
  expect(hint("no-session", { SANDBOX_RUNTIME: "1" })).toBe("Its own.");
});

test("a seat cannot run bf", async () => {
  const { bf, env, calls } = council();
  for (const args of [["ask", "Why?"], ["log"], ["mcp"], ["plugin", "install"]]) {
    const refused = await bf(...args, { env: { ...env, BF_SEAT: "1" } });
    expect(refused).toMatchObject({ exit: 1, stdout: "", stderr: expect.stringContaining("A seat of the council") });
  }
  expect(calls).toEqual([]);
});
