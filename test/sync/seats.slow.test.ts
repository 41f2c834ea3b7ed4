import { expect, test } from "vitest";
import { planText, say } from "../support/council.ts";
import { converge, team } from "./support.ts";

test("clones that change seats, review and retry at once end with one council and a true record", async () => {
  const { a, b } = await team({ drafted: true });
  a.script.claude = [say(planText("Use a cursor."))];
  await a.ok("retry", "@claude");
  await a.ok("seat", "set", "@codex", "--agent", "claude");
  await b.ok("seat", "add", "@critic", "--agent", "codex");
  await b.ok("seat", "set", "@codex", "--model", "gpt-5");
  await converge(a, b);

  for (const clone of [a, b]) {
    expect(clone.plan()).toBe(planText("Use a cursor."));
    expect((await clone.json("seat")).seats).toMatchObject([
      { name: "claude" },
      { name: "codex", agent: "claude", model: null },
      { name: "critic", agent: "codex" },
    ]);
    expect((await clone.json("status")).plan.signOffs).toMatchObject([{ seat: "codex", agent: "codex" }]);
  }
});
