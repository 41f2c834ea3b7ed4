import { expect, test } from "vitest";
import { readSession } from "../../src/git/log.ts";
import { readPlan } from "../../src/plan/read.ts";
import { unapprovedTaskIds } from "../../src/session/load/current-plan.ts";
import { replay } from "../../src/transcript/replay.ts";
import { open } from "../git/support.ts";
import { planText, say } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";
import { everythingIn } from "../sync/support.ts";
import { drafted, opened, REVIEW } from "./support.ts";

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
  expect(site.pull.branch).toBe("plan/chunks.review-1");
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
  expect(site.replies()).toEqual([expect.stringContaining(bare("rev-parse", REVIEW))]);
});

test("no command of a request undoes a purge", async () => {
  const { bf, ok, bare } = await opened();
  await ok("decide", "Use swordfish");
  await ok("pr");
  bare("branch", "-f", REVIEW, `${REVIEW}~`);
  bare("gc", "-q", "--prune=now");
  await ok("pr", "pull");
  for (const command of [["pr"], ["pr", "reply", "--yes"]]) {
    expect(await bf(...command)).toMatchObject({ exit: 1, stderr: expect.stringMatching(/has lost turn.*bf undo/s) });
  }
  await ok("undo");
  await ok("pr");
  expect(everythingIn(bare)).not.toContain("swordfish");
});

test("a note that was taken out of a finalized plan is not in the record, and the changed task is still known", async () => {
  const { ok, bare, dir, clone } = await drafted({ claude: ["Stream.", say(planText("Ask swordfish."))] });
  await ok("finalize");
  const edited = planText().replace("memory stays flat", "nothing");
  writeFiles(dir, { ".botference/local/export/implementation-plan.md": edited });
  await ok("pr");
  expect(everythingIn(bare)).not.toContain("swordfish");
  bare("branch", "-M", REVIEW, "main");
  const session = replay((await readSession((await open(clone())).repo, "export", "main")).entries);
  expect(unapprovedTaskIds(session, readPlan(edited))).toEqual(["T2"]);
});

test("the record has neither the question nor the command of a draft that was retried", async () => {
  const first = say(planText().replace("the header is stable.", "`test -n swordfish`"), { questions: ["Swordfish?"] });
  const { bf, ok, bare, site } = await drafted({ claude: ["Stream.", first] });
  await ok("decide", "--answers", "Q1", "Never");
  await bf("verify", "T1", "--yes", "--no-review");
  await ok("retry", "@claude");
  await ok("pr");
  expect(everythingIn(bare)).toContain('"kind":"evidence"');
  expect(everythingIn(bare) + JSON.stringify(site.pull).toLowerCase()).not.toContain("swordfish");
});
