import { expect, test } from "vitest";
import { reword } from "../session/support.ts";
import { agree, bfIn } from "../support/council.ts";
import { scratchRepo } from "../support/scratch.ts";
import { realAgents } from "./support/agents.ts";

test("the real CLIs carry on after a resume, and forget what an undo, a reset, a rebase or a fork removed", async () => {
  const repo = scratchRepo();
  const { env, server } = await realAgents(() => agree());
  const bf = async (...args) => expect(await bfIn(repo.dir, env)(...args)).toMatchObject({ exit: 0 });
  /** Asks both seats, and returns each one's request to the model. */
  const ask = async (message) => {
    await bf("ask", "@all", message);
    return ["claude", "codex"].map((name) => server.requests.findLast(({ agent }) => agent === name));
  };
  await bf("new", "Export");
  await ask("Stream or batch?");
  await bf("new", "Other");
  await bf("resume", "export");
  for (const { allText, lastUserText } of await ask("The word is word0")) {
    expect([allText, lastUserText].map((text) => text.includes("Stream or batch?"))).toEqual([true, false]);
  }

  const rewrites = [
    () => bf("undo"),
    () => repo.git("branch", "-f", "plan/export", "plan/export~3"),
    () => reword(repo, "word2", "[removed]"),
    () => bf("fork", "4"),
  ];
  for (const [index, rewrite] of rewrites.entries()) {
    await rewrite();
    for (const { allText } of await ask(`The word is word${index + 1}`)) {
      expect(allText).toContain("Stream or batch?");
      expect(allText.match(/word\d/g)).toEqual([`word${index + 1}`]);
    }
  }
}, 180_000);
