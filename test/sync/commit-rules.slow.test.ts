import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/scratch.ts";
import { BRANCH, converge, FOLDER, team } from "./support.ts";

/** Refuses a commit of bf's that lacks the prefix or its author's sign-off. */
const HOOK = `#!/bin/sh
read old new ref
for commit in $(git rev-list --grep=^Botference- $old..$new); do
  git log -1 --format=%s $commit | grep -q '^chore(plan): [a-z].*[^.]$' || { echo "Bad subject"; exit 1; }
  git log -1 --format=%B $commit | grep -qxF "$(git log -1 --format='Signed-off-by: %an <%ae>' $commit)" || exit 1
done
`;

test("a refused push names the settings, and the next one rewords the commits that were made without them", async () => {
  const { a, b, url, remote } = await team();
  await b.tell("From B");
  await b.sync();
  writeFileSync(join(url, "hooks/pre-receive"), HOOK, { mode: 0o755 });
  await a.tell("From A.");
  a.git("switch", "-q", BRANCH);
  writeFiles(a.dir, { [`${FOLDER}/notes.md`]: "Mine\n" });
  a.git("add", FOLDER);
  a.git("commit", "-qm", "Add notes");
  a.git("switch", "-q", "main");
  expect((await a.bf("sync")).stderr).toMatch(/Bad subject[\s\S]*`commit_prefix` or `commit_signoff`/);

  writeFiles(a.dir, { ".botference/config.yml": 'commit_prefix: "chore(plan):"\ncommit_signoff: true\n' });
  await a.ok("decide", "Use chunks.");
  const entries = await a.entries();
  await converge(a, b);
  expect(remote("log", "-5", "--first-parent", "--format=%s", BRANCH).split("\n")).toEqual([
    "chore(plan): ruling: Use chunks",
    "chore(plan): sync: merge plan/topic",
    "Add notes",
    "chore(plan): claude: claude has nothing to add",
    "chore(plan): user: From A",
  ]);
  expect(await b.entries()).toEqual(entries);
});
