import { expect, test } from "vitest";
import { planText, say } from "../support/council.ts";
import { everythingIn } from "../sync/support.ts";
import { BRANCH, drafted, opened } from "./support.ts";

test("a request tells the forge nothing of a first question that was taken back", async () => {
  const { clone, site, bare } = await drafted();
  const { ok } = clone();
  await ok("ask", "@claude", "Is swordfish safe?");
  await ok("undo");
  await ok("ask", "@claude", "Chunks?");
  await ok("draft");
  const paths = [];
  site.refuse = (_, path) => void paths.push(path);
  expect(JSON.stringify(JSON.parse((await ok("pr", "--dry-run", "--json")).stdout))).not.toContain("swordfish");
  await ok("pr");
  expect(site.pull.branch).toBe("plan/chunks");
  expect(everythingIn(bare) + JSON.stringify([site.pull, paths]).toLowerCase()).not.toContain("swordfish");
});

test("a reply pushes no discarded revision, and links the commit as it was pushed", async () => {
  const { ok, site, bare, script } = await opened();
  site.comment("reviewer", "Why chunks?");
  await ok("pr", "pull");
  script.claude = [
    say(planText("Use swordfish."), { responses: [{ finding: "F1", action: "fixed", why: "swordfish" }] }),
  ];
  await ok("draft", "0");
  await ok("retry", "@claude");
  await ok("pr", "reply", "--yes");
  expect(everythingIn(bare) + JSON.stringify(site.pull)).not.toContain("swordfish");
  expect(site.replies()).toEqual([expect.stringContaining(bare("rev-parse", BRANCH))]);
});

test("no command of a request undoes a purge", async () => {
  const { bf, ok, bare } = await opened();
  await ok("decide", "Use swordfish");
  await ok("pr");
  bare("branch", "-f", BRANCH, `${BRANCH}~`);
  bare("gc", "-q", "--prune=now");
  for (const command of [["pr"], ["pr", "pull"], ["pr", "reply", "--yes"]]) {
    expect(await bf(...command)).toMatchObject({ exit: 1, stderr: expect.stringContaining("bf sync --drop") });
  }
  expect(everythingIn(bare)).not.toContain("swordfish");
});
