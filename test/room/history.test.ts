import { expect, test } from "vitest";
import { Repo } from "../../src/git/repo.ts";
import { open } from "../../src/index.ts";
import { scratchRepo, writeFiles } from "../support/scratch.ts";

test("the history replaces a damaged file, keeps each line once, and masks credentials", async () => {
  const { dir, env } = scratchRepo();
  writeFiles((await Repo.open(dir, env)).stateDir, { "room-history.json": "{" });
  const bf = open({ cwd: dir, env });
  const token = ["ghp", "a1B2c3".repeat(6)].join("_");
  for (const line of ["/draft", `Use ${token}`, " ", "/draft"]) await bf.remember(line);
  expect(await bf.history()).toEqual(["Use [masked: GitHub token]", "/draft"]);
});
