// The main path, with a mock of Gitea: a plan is proposed, merged, and amended by a teammate who has only main.
import { expect, test } from "vitest";
import { edits } from "../amend/support.ts";
import { agree, planText, say } from "../support/council.ts";
import { everythingIn } from "../sync/support.ts";
import { BRANCH, drafted, PLAN, REVIEW } from "./support.ts";

const FIVE_FILES = [".gitattributes", ".ignore", "decisions.md", "implementation-plan.md", "turns/record.md"];

test("a request holds five files and no talk, and a clone with only main amends the plan", async () => {
  const { ok, site, bare, clone, git } = await drafted({
    claude: [
      agree("Swordfish.", { summary: "swordfish", decisions: [{ choice: "Stream it" }] }),
      say(`Swordfish.\n<plan>\n${planText()}</plan>`),
    ],
    codex: [agree("Swordfish is fine.")],
  });
  await ok("decide", "No new dependencies.");
  expect((await ok("pr")).stderr).toContain(".botference/sessions/export/");
  const merge = () => {
    bare("branch", "-f", "main", site.pull.branch);
    Object.assign(site.pull, { state: "closed", merged: true });
  };
  merge();

  const teammate = clone();
  expect((await teammate.ok("handoff")).stdout).toMatch(/No new dependencies\..*Stream it/s);
  expect((await teammate.ok("why", "dependencies")).stdout).toContain("No new dependencies.");
  teammate.script.claude = [edits("Pin the columns.", "Name the columns.", { summary: "swordfish" })];
  await teammate.ok("amend", "T1 is wrong");
  expect(await teammate.json("pr")).toMatchObject({ branch: `${BRANCH}.review-2`, action: "opened", pushed: 1 });
  merge();

  expect(bare("log", "--format=%s", "main")).toBe("docs(plan): amend export\ndocs(plan): propose export\nStart");
  expect(bare("ls-tree", "-r", "--name-only", "main:.botference/sessions/export").split("\n")).toEqual(FIVE_FILES);
  expect(bare("show", "main:.botference/sessions/export/decisions.md")).not.toContain("](turns/");
  expect(everythingIn(bare) + JSON.stringify(site.pulls)).not.toMatch(/swordfish|batch or stream/i);
  expect(bare("branch", "--list", BRANCH)).toBe("");
  expect(bare("show", `${REVIEW}:${PLAN}`)).toContain("Pin the columns.");

  git("fetch", "-q");
  expect((await ok("show")).stdout).toContain("Name the columns.");
});
