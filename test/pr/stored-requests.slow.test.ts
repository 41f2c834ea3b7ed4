// Remotes that release 0.2 wrote, with what it printed for them: see fixtures/format-1-remotes.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { amend, review, ticked } from "../amend/support.ts";
import { council, PACKAGE_ROOT } from "../support/council.ts";
import { gitIn, scratchRepo } from "../support/scratch.ts";
import { everythingIn, FOLDER, BRANCH as TOPIC } from "../sync/support.ts";
import { BRANCH, PLAN, REVIEW, serve } from "./support.ts";

/** A bare repository made from the fixture, behind the mock of Gitea. `clone` makes a clone of it. */
async function stored(name) {
  const read = (ending) => readFileSync(join(PACKAGE_ROOT, "test/fixtures/format-1-remotes", name + ending), "utf8");
  const { top, env: plain, git } = scratchRepo();
  const env = { ...plain, GITEA_TOKEN: "made-up" };
  const path = join(top, "remote.git");
  git("init", "-q", "--bare", path);
  execFileSync("git", ["fast-import", "--quiet"], { cwd: path, env, input: read(".fast-export") });
  const bare = gitIn(path, env);
  const site = await serve(bare);
  git("config", "--global", `url.${path}.insteadOf`, `${site.url}.git`);
  let clones = 0;
  function clone(...flags) {
    const dir = join(top, `clone-${++clones}`);
    git("clone", "-q", ...flags, `${site.url}.git`, dir);
    return council({}, { repo: { dir, env, git: gitIn(dir, env) } });
  }
  return { printed: JSON.parse(read(".json")), bare, site, clone };
}

async function expectWhole(who, { entries, plan }) {
  expect((await who.json("log", "--all")).entries).toMatchObject(entries);
  expect((await who.ok("show")).stdout).toBe(plan);
}

test("a session that was merged with its turns opens whole, and its amendment adds no turn file", async () => {
  const { printed, bare, clone } = await stored("merged");
  const who = clone("--single-branch");
  await expectWhole(who, printed);
  await amend(who, "Write the manual.", "Write the guide.");
  await who.ok("pr");
  const changed = bare("diff", "--name-only", `--relative=${FOLDER}`, "main", review(1)).split("\n");
  expect(changed).toEqual(["decisions.md", "implementation-plan.md", "turns/record.md"]);

  bare("branch", "-f", "main", review(1));
  const later = clone("--single-branch");
  expect((await later.entries()).slice(0, printed.entries.length)).toMatchObject(printed.entries);
  const { stdout } = await later.ok("show");
  expect([stdout.includes("Write the guide."), ticked(stdout)]).toEqual([true, ["T1"]]);
});

test.each(["its author's", "a fresh"])("amendment branches open whole on %s clone, and go on as one", async (whose) => {
  const { printed, bare, clone } = await stored("amended");
  const who = clone();
  if (whose === "its author's") {
    for (const branch of [TOPIC, `${TOPIC}-amend-1`, printed.branch])
      who.git("branch", "-q", branch, `origin/${branch}`);
  }
  expect(await who.json("resume", "topic")).toMatchObject({ branch: TOPIC, stage: "finalized" });
  await expectWhole(who, printed);

  const before = bare("for-each-ref");
  const { title, description } = await who.json("pr");
  expect([title, description]).toEqual(["Amend plan: Resume a run. is wrong", expect.stringContaining("No new dep")]);
  expect(bare("for-each-ref").replace(/\n.*review-1$/, "")).toBe(before);
  expect(who.git("show", `${TOPIC}:${FOLDER}/implementation-plan.md`)).toBe(printed.plan.trimEnd());
  await expectWhole(who, printed);

  bare("branch", "-f", "main", review(1));
  who.git("fetch", "-q");
  expect((await who.json("sessions")).sessions).toMatchObject([{ name: "topic", stage: "merged" }]);
});

test("a request that is still open is read and answered, and the next one names it", async () => {
  const { printed, bare, site, clone } = await stored("open");
  site.pulls.push(JSON.parse(JSON.stringify(printed.pull).replaceAll(printed.site, site.url)));
  const who = clone();
  await who.ok("resume", "export");
  await expectWhole(who, printed);
  const tip = bare("rev-parse", BRANCH);
  expect(await who.json("pr", "status")).toMatchObject({ pull: { number: 1 }, unanswered: [{ body: "Who runs it?" }] });
  expect((await who.json("pr", "pull")).comments).toMatchObject([{ finding: "F2", change: "new" }]);
  await who.ok("ask", "@claude", "Is swordfish safe?");
  await who.ok("draft");
  expect((await who.ok("pr", "reply", "--yes")).stderr).toContain(
    `This version is on ${REVIEW}, and not on ${site.url}/pulls/1.\nNext: bf pr\n`,
  );
  expect(site.replies().at(-1)).toContain(`/commit/${bare("rev-parse", REVIEW)}`);

  const { stderr } = await who.ok("pr");
  expect([site.pulls.length, site.pull.branch, bare("rev-parse", BRANCH)]).toEqual([2, REVIEW, tip]);
  for (const text of [stderr, site.pull.body]) expect(text).toContain(`${site.url}/pulls/1`);
  expect(bare("show", `${REVIEW}:${PLAN}`)).toContain("Mended F2");
  expect(everythingIn(bare)).not.toContain("swordfish");
});
