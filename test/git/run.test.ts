import { expect, test } from "vitest";
import { Repo } from "../../src/git/repo.ts";
import { scratchRepo } from "../support/scratch.ts";

test("a git command that prints without end is stopped at the limit", async () => {
  const { dir, env } = scratchRepo();
  const repo = await Repo.open(dir, env);
  await expect(repo.query(["-c", "alias.flood=!cat /dev/zero", "flood"])).rejects.toThrow(
    "git flood failed: it printed more than the limit of 250 MB",
  );
});
