// A plan written elsewhere, reviewed by the real Claude Code and Codex against a scripted model.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { finding, say } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";
import { realCouncil } from "./support/council.ts";

const PLAN = "# Cache the tides\n\n## 1. Store\n\n- [x] 1.1 Define the record\n- [ ] 1.2 Save it\n";

test("a file gets one call a seat, and its next text is verified in the same chats", async () => {
  const objection = say("It goes stale.", { findings: [finding("blocker", "Nothing expires")] });
  const { ok, json, dir, requests } = await realCouncil({ claude: [objection], codex: [objection] });
  writeFiles(dir, { "tasks.md": PLAN });
  await ok("review", "tasks.md", "--focus", "old data");
  expect(
    requests()
      .map(({ agent, lastUserText }) => [agent, lastUserText.includes("old data")])
      .sort(),
  ).toEqual([
    ["claude", true],
    ["codex", true],
  ]);
  expect((await json("findings")).findings).toMatchObject([{ sameAs: ["F2"] }, { sameAs: ["F1"] }]);

  const mended = `${PLAN}\n## 2. Expiry\n\n- [ ] 2.1 Expire at midnight\n`;
  writeFiles(dir, { "tasks.md": mended });
  await ok("review", "tasks.md");
  await ok("finalize");
  expect(requests()).toHaveLength(4);
  for (const { allText, lastUserText } of requests().slice(2)) {
    expect(allText).toContain("It goes stale.");
    expect(lastUserText).toContain("Expire at midnight");
  }
  expect(await json("handoff", "--task", "2.1")).toMatchObject({ finalized: true, task: { id: "2.1" } });
  expect(readFileSync(join(dir, "tasks.md"), "utf8")).toBe(mended);
});
