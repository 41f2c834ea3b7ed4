import { expect, onTestFinished, test } from "vitest";
import { Repo } from "../../src/store/repo.ts";
import { addToHistory, readHistory } from "../../src/ui/room/history.ts";
import { scratchRepo, writeFiles } from "../support/scratch.ts";

test("the history replaces a damaged file, keeps each line once, and masks credentials", async () => {
  const { dir, env } = scratchRepo();
  const repo = await Repo.open(dir, env);
  onTestFinished(() => repo.close());
  writeFiles(repo.stateDir, { "room-history.json": "{" });
  const token = ["ghp", "a1B2c3".repeat(6)].join("_");
  for (const line of ["/draft", `Use ${token}`, " ", "/draft"]) await addToHistory(repo, line);
  expect(readHistory(repo)).toEqual(["Use [masked: GitHub token]", "/draft"]);
});
