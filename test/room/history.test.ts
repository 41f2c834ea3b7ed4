import { expect, test } from "vitest";
import { Repo } from "../../src/git/repo.ts";
import { readRoomHistory, rememberLine } from "../../src/room/history.ts";
import { withContext } from "../../src/session/with-context.ts";
import { scratchRepo, writeFiles } from "../support/scratch.ts";

test("the history replaces a damaged file, keeps each line once, and masks credentials", async () => {
  const { dir, env } = scratchRepo();
  writeFiles((await Repo.open(dir, env)).stateDir, { "room-history.json": "{" });
  const options = { cwd: dir, env };
  const token = ["ghp", "a1B2c3".repeat(6)].join("_");
  for (const line of ["/draft", `Use ${token}`, " ", "/draft"]) await withContext(options, rememberLine, line);
  expect(await withContext(options, readRoomHistory)).toEqual(["Use [masked: GitHub token]", "/draft"]);
});
