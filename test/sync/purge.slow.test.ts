import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { planText, say } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";
import { BRANCH, converge, draft, everythingIn, team } from "./support.ts";

const SECRET = "swordfish";

/** Forces `purger`'s branch on the remote, and removes the old objects there, as a forge's support would. */
function forcePush(purger, remote) {
  purger.git("push", "-qf", "origin", BRANCH);
  remote("gc", "-q", "--prune=now");
  expect(everythingIn(remote)).not.toContain(SECRET);
}

/** Both clones have a message with the secret, and `a` has then purged it. */
async function purged(prepare = () => {}) {
  const made = await team();
  const { a, b, remote } = made;
  prepare(b);
  await a.tell(`The password is ${SECRET}`);
  await converge(a, b);
  a.git("branch", "-f", BRANCH, `${BRANCH}~2`);
  forcePush(a, remote);
  return made;
}

test("a sync stops, names the purged turns without their words, and drops them when told to", async () => {
  const { a, b, remote } = await purged();
  await a.tell("From A");
  await a.sync();
  await b.tell("From B");
  for (const flags of [[], ["--yes"], ["--dry-run"]]) {
    const said = await b.refused(...flags);
    expect(said).toMatch(/turn 4: Test asked @claude\n +turn 5: Claude replied\n[\s\S]*bf sync --drop/);
    expect(said).not.toContain(SECRET);
  }
  expect(await b.sync("--drop")).toMatchObject({ pushed: 2 });
  expect(remote("log", "-3", "--format=%an %s", BRANCH)).toBe(
    "teammate claude: claude has nothing to add.\nteammate user: From B\nTest claude: claude has nothing to add.",
  );
  await converge(a, b);
  expect(everythingIn(remote)).not.toContain(SECRET);
  expect(await b.said()).toEqual(["First", "From A", "From B"]);
});

test("it stops after the user's own fetch too, with no reflog", async () => {
  const { b, remote } = await purged((clone) => clone.git("config", "core.logAllRefUpdates", "false"));
  b.git("fetch", "-q");
  b.git("reflog", "expire", "--expire=now", "--all");
  await b.refused();
  expect(await b.sync("--drop")).toMatchObject({ pushed: 0 });
  expect(b.tip()).toBe(remote("rev-parse", BRANCH));
});

test.each([false, true])("it stops on a clone that has never synced (fetched: %s)", async (fetched) => {
  const { a, cloneAs, remote } = await team();
  await a.tell(SECRET);
  await a.sync();
  const c = cloneAs("third");
  await c.ok("resume", "topic");
  await c.ok("decide", "Use chunks");
  a.git("branch", "-f", BRANCH, `${BRANCH}~2`);
  forcePush(a, remote);
  if (fetched) c.git("fetch", "-q");
  expect(await c.refused()).toContain("2 turns");
  await c.refused();
});

test("a secret that was replaced in the plan leaves a teammate's unpublished version and comment too", async () => {
  const { a, b, remote } = await team();
  await a.ok("lead", "@claude");
  a.script.claude = [say(planText(`Log in with ${SECRET}.`))];
  await a.ok("draft", "0");
  await converge(a, b);
  b.edit("Real time.", "Streaming.");
  await b.tell("From B");
  await b.ok("comment", "7-9", "Is that safe?");
  expect(JSON.stringify((await b.entries()).at(-1))).toContain(SECRET);
  b.git("switch", "-q", BRANCH);

  a.git("switch", "-q", BRANCH);
  for (const file of a.git("grep", "-l", SECRET).split("\n")) {
    writeFiles(a.dir, { [file]: readFileSync(join(a.dir, file), "utf8").replaceAll(SECRET, "a token") });
  }
  a.git("commit", "-qa", "--amend", "--no-edit");
  forcePush(a, remote);

  expect(await b.refused()).toContain("Claude drafted the plan");
  await b.sync("--drop");
  expect(everythingIn(remote)).not.toContain(SECRET);
  expect(b.plan()).toBe(planText("Log in with a token.").replace("Real time.", "Streaming."));
  expect(b.git("status", "--porcelain")).toBe("");
});

test("a rewrite that changed no turn is followed, and the old commits are not pushed again", async () => {
  const { a, b, reviewer, remote } = await team();
  await draft(a);
  await a.sync();
  const other = reviewer();
  other.git("commit", "-q", "--allow-empty", "-m", SECRET);
  other.git("push", "-q");
  await b.sync();
  await b.tell("From B");
  other.git("commit", "-q", "--allow-empty", "--amend", "-m", "Nothing");
  forcePush(other, remote);
  expect(await b.sync()).toMatchObject({ pushed: 2 });
  expect(everythingIn(remote)).not.toContain(SECRET);
});

test("a purge is still noticed once the branch is merged and deleted", async () => {
  const { b, reviewer, remote } = await purged();
  const other = reviewer();
  other.git("switch", "-q", "main");
  other.git("merge", "--squash", BRANCH);
  other.git("commit", "-qm", "The plan");
  other.git("push", "-q", "origin", "main", `:${BRANCH}`);
  await b.refused();
  expect(await b.sync("--drop")).toMatchObject({ pushed: 0, mergedInto: "main" });
  expect(everythingIn(remote)).not.toContain(SECRET);
});

test("a branch that was deleted unmerged comes back only when asked, and without what was undone", async () => {
  const { a, b, remote } = await team();
  await a.tell(SECRET);
  await converge(a, b);
  a.git("push", "-q", "origin", `:${BRANCH}`);
  remote("gc", "-q", "--prune=now");
  b.git("fetch", "-q", "--prune");
  expect(await b.refused()).toContain("was deleted on origin");
  await a.undo();
  await a.sync("--restore");
  expect(await b.refused()).toContain("turn 4");
  await b.sync("--drop");
  expect(everythingIn(remote)).not.toContain(SECRET);
  expect(await b.entries()).toEqual(await a.entries());
});
