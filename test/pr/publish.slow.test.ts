import { expect, test } from "vitest";
import { edits } from "../amend/support.ts";
import { agree, council, planText, say } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";
import { BRANCH, drafted, opened, PLAN, REVIEW } from "./support.ts";

test("the description tells a reviewer the goal, decisions, questions and sign-off, and pings nobody", async () => {
  const decisions = [{ choice: "Stream it, fixes #12", why: "`@codex` and @Claude agree.", rejected: ["Batch"] }];
  const { site, bare, ok } = await drafted({
    claude: [agree("Stream.", { decisions, questions: ["Which day?"] })],
  });
  await ok("finalize");
  expect((await ok("pr")).stdout).toBe(`Opened: ${site.url}/pulls/1\n`);
  expect(site.pull.title).toBe("Plan: Chunked export");
  const draft = bare("rev-parse", REVIEW);
  const body = site.pull.body.replaceAll(site.url, "SITE").replace(draft, "DRAFT").replaceAll("\u2060", "¦");
  expect(body).toMatchInlineSnapshot(`
    "<!-- botference:start -->

    **[Read the plan](SITE/src/branch/plan/export.review-1/.botference/sessions/export/implementation-plan.md)** · [this version](SITE/src/commit/DRAFT/.botference/sessions/export/implementation-plan.md) · [decisions](SITE/src/branch/plan/export.review-1/.botference/sessions/export/decisions.md)

    ## Goal

    > Export in constant memory.

    ## Key decisions

    - Stream it, fixes #¦12. \`@¦codex\` and @¦Claude agree.
      - Rejected: Batch

    ## Questions for the reviewer

    - Which day?

    ## Sign-off

    Written by Claude. Codex signed off this exact text. Finalized.

    ---

    Models wrote this plan, and Botference rendered this summary from their record. To review it, comment on the lines of \`implementation-plan.md\` in the diff, or suggest a change. The other files are generated.

    <!-- botference:end -->"
  `);
  expect((await ok("pr")).stdout).toMatch(/^Up to date/);
});

test("an update keeps people's words and their title, and the link to the plan survives a lack of room", async () => {
  const { site, ok } = await opened();
  await ok("rename", "Rows for @codex");
  site.pull.body = `Before.\r\n${site.pull.body}\r\nAfter.`;
  await ok("finalize");
  await ok("pr");
  expect(site.pull.title).toBe("Plan: Rows for codex");
  expect(site.pull.body).toMatch(/^Before\.\r\n<!--.* Finalized\..*-->\r\nAfter\.$/s);

  Object.assign(site.pull, { title: "Mine", body: "x".repeat(65_250) });
  await ok("pr");
  expect(site.pull.title).toBe("Mine");
  expect(site.pull.body.length).toBeLessThanOrEqual(65_536);
  expect(site.pull.body).toContain(`(${site.url}/src/branch/${REVIEW}/${PLAN})`);
});

test("long lists are cut to fit, and say how much is left", async () => {
  const decisions = Array.from({ length: 20 }, (_, n) => ({
    choice: `${n} ${"$".repeat(500)}`,
    rejected: ["$".repeat(500)],
  }));
  const { site } = await opened({ claude: [agree("Stream.", { decisions })] });
  expect(site.pull.body.length).toBeLessThanOrEqual(65_536);
  expect(site.pull.body).toMatch(/- 14 more in \[the record\].*## Sign-off/s);
});

test("a dry run pushes, posts and commits nothing, even with an edit waiting", async () => {
  const { site, bare, ok, git, dir } = await drafted();
  writeFiles(dir, { ".botference/local/export/implementation-plan.md": planText("By hand.") });
  const tip = git("rev-parse", BRANCH);
  const { stdout, stderr } = await ok("pr", "--dry-run");
  expect(stdout).toMatch(
    /^Would push 1 commit to plan\/export.review-1 on origin:\n.*Would open a pull request:.*## Goal/s,
  );
  expect(stderr).toContain("has an edit");
  expect([git("rev-parse", BRANCH), bare("branch", "--list", "plan/*"), site.pulls]).toEqual([tip, "", []]);
  await ok("pr", "--draft");
  expect(site.pull).toMatchObject({
    title: "WIP: Plan: Chunked export",
    body: expect.stringContaining("then edited by hand"),
  });
});

test("a forge that refuses is found out before the push", async () => {
  const { site, bare, bf, env } = await drafted();
  expect((await bf("pr", { env: { ...env, GITEA_TOKEN: "" } })).stderr).toContain("GITEA_TOKEN is not set");
  for (const [status, words] of [
    [401, "refused the login"],
    [403, "does not let you"],
    [429, "rate limit"],
    [503, "not answering"],
  ]) {
    site.refuse = (_, path) => (path === "version" ? undefined : status);
    expect(await bf("pr")).toMatchObject({ exit: 1, stderr: expect.stringContaining(words) });
  }
  const stop = new AbortController();
  site.refuse = () => stop.abort();
  expect(await bf("pr", { signal: stop.signal })).toMatchObject({
    exit: 130,
    stderr: expect.stringContaining("Interrupted."),
  });
  expect(bare("branch", "--list", "plan/*")).toBe("");
});

test("a closed request is an error until --new, and its comments are not taken for deleted", async () => {
  const { site, bf, ok, json } = await opened();
  site.review("reviewer", "REQUEST_CHANGES", "Too slow.");
  await ok("pr", "pull");
  site.pull.state = "closed";
  for (const args of [[], ["pull"], ["reply", "--yes"]]) {
    expect(await bf("pr", ...args)).toMatchObject({
      exit: 1,
      stderr: expect.stringMatching(/is closed.*bf pr --new/s),
    });
  }
  expect((await json("pr", "status")).pull.state).toBe("closed");
  expect(await json("pr", "--new")).toMatchObject({ action: "opened", pull: { number: 2 } });
  expect((await json("pr", "pull")).comments).toEqual([]);
});

test("another remote gets the push and the description to paste, and an alias leads to its forge", async () => {
  const { git, bare, bf, ok, path, site } = await drafted();
  expect((await bf("pr", "pull")).stderr).toContain("has no pull request for plan/export");
  git("remote", "add", "plain", path);
  const { stdout, stderr } = await ok("pr", "--remote", "plain");
  expect(stdout).toContain(`Plan: Chunked export\n\n**Read the plan: \`${PLAN}\`**`);
  expect(stderr).toContain("Open a pull request from plan/export");
  expect(bare("show", `${REVIEW}:${PLAN}`)).toBe(git("show", `${BRANCH}:${PLAN}`));
  expect((await bf("pr", "status", "--remote", "plain")).stderr).toContain("does not name a repository on a forge");

  git("config", `url.${site.url}.insteadOf`, "short:sample");
  git("remote", "add", "alias", "short:sample.git");
  const { stderr: refusal } = await bf("pr", "status", "--remote", "alias", "--repo", "elsewhere.invalid/a/b");
  expect(refusal).toContain(`is not a repository on ${new URL(site.url).host}`);
});

test("a session with no plan has nothing to review", async () => {
  const { ok, bf } = council({ claude: [say("Stream.")] });
  await ok("ask", "@claude", "Batch or stream?");
  expect(await bf("pr")).toMatchObject({ exit: 1, stderr: expect.stringContaining("no plan yet") });
});

test("a fork's description lists the open comments that stayed on its parent's request", async () => {
  const author = await opened();
  author.site.review("reviewer", "REQUEST_CHANGES", "Say who runs it.");
  await author.ok("pr", "pull");
  expect((await author.json("pr")).description).not.toContain("Say who runs it.");
  await author.ok("fork", "Another way");
  expect((await author.json("pr", "--dry-run")).description).toContain("F1 (blocker): Say who runs it.");
});

test("after an undo the status says which side is ahead, and no reply pushes the plan away", async () => {
  const author = await opened();
  await author.ok("draft", "0");
  await author.ok("pr");
  const teammate = author.clone();
  await teammate.ok("pr", "pull", "--session", "export");
  await teammate.ok("resume", "export");
  await author.ok("undo");
  expect(await author.json("pr", "status")).toMatchObject({ ahead: "local" });
  await author.ok("pr");
  expect(await teammate.json("pr", "status")).toMatchObject({ ahead: "remote" });

  await author.ok("undo");
  expect(await author.bf("pr", "reply", "--yes")).toMatchObject({
    exit: 1,
    stderr: expect.stringContaining("no plan"),
  });
  expect(author.bare("ls-tree", "--name-only", REVIEW, PLAN)).toBe(PLAN);
});

test("a plan that was written elsewhere is published as it was reviewed", async () => {
  const { site, ok, dir, git } = await drafted();
  // The forge here knows one branch, so the new session has to take its name.
  git("branch", "-D", BRANCH);
  writeFiles(dir, { "PLAN.md": "# Export\n\n## Implementation\n\n1. Add a store\n" });
  await ok("review", "PLAN.md");
  await ok("finalize");
  await ok("pr");
  expect(site.pull.title).toBe("Plan: Export");
  expect(site.pull.body).toContain("Claude and Codex signed off this exact text. Finalized.");
});

test("amendments that meet on one request keep its title, and a dry run tells of a clash", async () => {
  const { site, bare, clone } = await opened();
  bare("branch", "-f", "main", site.pull.branch);
  Object.assign(site.pull, { state: "closed", merged: true });
  async function amending(report, from, to) {
    const who = clone();
    who.script.claude = [edits(from, to)];
    await who.ok("amend", report);
    return who;
  }
  const early = await amending("The risk is wrong", "one file.", "two files.");
  const late = clone();
  // The ruling puts the report of whoever publishes first later in the log.
  await late.ok("resume", "export");
  await late.ok("decide", "No new dependencies.");
  late.script.claude = [edits("Pin the columns.", "Name the columns.")];
  await late.ok("amend", "T1 is wrong");
  await late.ok("pr");
  await early.ok("pr");
  expect(site.pull).toMatchObject({
    title: "Amend plan: T1 is wrong",
    body: expect.stringContaining("then merged with other changes"),
  });

  const third = await amending("T1 is needless", "Pin the columns.", "Drop the columns.");
  expect((await third.ok("pr", "--dry-run")).stderr).toContain("has changed lines of the plan that you changed");
});
