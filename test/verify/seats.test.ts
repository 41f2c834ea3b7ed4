import { expect, test } from "vitest";
import { finalized, judged } from "./support.ts";

test("a reading of the code is credited to the agent that has the seat now", async () => {
  const { bf, ok, json, script } = await finalized();
  await ok("seat", "set", "@codex", "--agent", "claude");
  script.claude = [judged({ T1: "missing" })];
  await bf("verify", "T1", "@codex", "--yes");
  expect((await json("log")).entries.at(-1)).toMatchObject({ kind: "inspection", by: "codex", agent: "claude" });
});
