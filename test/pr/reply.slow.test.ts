import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import which from "which";
import { planText, say } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";
import { opened, PLAN, REVIEW, terminal } from "./support.ts";

async function answered() {
  const author = await opened();
  const { site, ok, script } = author;
  site.review("reviewer", "REQUEST_CHANGES", "", [
    { line: 9, body: "How large?" },
    { line: 5, body: "Why?" },
  ]);
  site.comment("reviewer", "Nice.");
  site.comment("reviewer", "Add Parquet.");
  await ok("pr", "pull");
  await ok("waive", "F4", "Next quarter.");
  const responses = [
    { finding: "F1", action: "fixed", why: "1,000 rows." },
    { finding: "F2", action: "disputed", why: "Closes #3, says @someone.\n```\n@claude review\n```" },
    { finding: "F3", action: "acknowledged" },
  ];
  script.claude = [say(planText("Read 1,000 rows."), { responses })];
  await ok("draft");
  return author;
}

test("the author posts, skips or edits each reply, and an edit is theirs, also after a no", async () => {
  const { site, bf, json, env, dir } = await answered();
  // As on Windows, the PATH has no shell.
  const bin = join(dir, ".git/bin");
  writeFiles(bin, { editor: '#!/bin/sh\n[ "$1" = --mine ] && echo "500 rows, @all." > "$2"\nexit 0\n' });
  chmodSync(join(bin, "editor"), 0o755);
  symlinkSync(which.sync("git"), join(bin, "git"));
  const run = (editor, ...typed) =>
    bf("pr", "reply", { ...terminal(...typed), env: { ...env, PATH: bin, GIT_EDITOR: editor } });

  expect((await run("editor --mine", "e", "n")).exit).toBe(1);
  expect((await run("editor", "y", "what?", "skip", "e", "y", "")).exit).toBe(0);
  expect(site.replies()).toEqual([
    expect.stringMatching(/\*\*Fixed\*\* in .* Edited by .*, in their own words.*> 500 rows, @\u2060all\.$/s),
    expect.stringContaining("**Acknowledged.** Written by a model"),
  ]);
  const { replies } = await json("pr", "reply", "--dry-run");
  expect(replies).toMatchObject([{ finding: "F2", edited: false }, { finding: "F4" }]);
});

test("answers are shown, and posted only on a yes", async () => {
  const { site, bf, ok, bare } = await answered();
  const pushed = bare("rev-parse", REVIEW);
  expect((await ok("pr", "reply", "--dry-run")).stdout).toMatch(/^F1 {2}reviewer on .*1,000 rows.*Would push/s);
  expect(await bf("pr", "reply")).toMatchObject({ exit: 2, stderr: expect.stringContaining("--yes") });
  expect((await bf("pr", "reply", terminal("n"))).exit).toBe(1);
  expect([bare("rev-parse", REVIEW), site.replies()]).toEqual([pushed, []]);

  expect((await bf("pr", "reply", terminal("y"))).exit).toBe(0);
  const commit = bare("rev-parse", REVIEW);
  const plain = (text) =>
    text
      .replace(/^.*\n\n/, "")
      .replaceAll(site.url, "SITE")
      .replace(commit, "REVISION")
      .replace(commit.slice(0, 10), "SHORT")
      .replaceAll("\u2060", "¦");
  expect(site.replies().map(plain).join("\n=====\n")).toMatchInlineSnapshot(`
    "**Fixed** in [\`SHORT\`](SITE/commit/REVISION). Written by a model (Claude), posted with Botference.

    > 1,000 rows.
    =====
    **Disputed.** Written by a model (Claude), posted with Botference.

    > Closes #¦3, says @¦someone.
    > \`\`\`
    > @¦claude review
    > \`\`\`
    =====
    In reply to [this comment](SITE/pulls/1#issuecomment-4):

    **Acknowledged.** Written by a model (Claude), posted with Botference.
    =====
    In reply to [this comment](SITE/pulls/1#issuecomment-5):

    **Waived** by Test in their own words, not a model's.

    > Next quarter."
  `);
  expect(site.pull.body).toMatch(/## Dissent\n\n- reviewer: Why\?\n.*disputed.*Waived by the author: Next quarter\./s);
  expect(site.pull.body).not.toMatch(/@claude|@someone|#3/);
  expect(bare("log", "--format=%s", `main..${REVIEW}`)).toBe("docs(plan): revise export\ndocs(plan): propose export");
  expect((await ok("pr", "reply")).stdout).toBe("No answer waits to be posted.\n");
  expect((await ok("pr", "pull")).stdout).toMatch(/^No new comments/);
});

test("after a failure halfway, another clone posts only the rest", async () => {
  const { site, bf, clone } = await answered();
  site.refuse = (method) => (method === "POST" && site.replies().length === 2 ? 429 : undefined);
  expect(await bf("pr", "reply", "--yes")).toMatchObject({
    exit: 1,
    stdout: expect.stringMatching(/F2 {2}Posted: \S+\n$/),
    stderr: expect.stringContaining("rate limit"),
  });
  site.refuse = () => undefined;
  const { replies } = await clone().json("pr", "reply", "--yes", "--session", "export");
  expect(replies).toMatchObject([
    { finding: "F3", status: "posted" },
    { finding: "F4", action: "waived" },
  ]);
  expect(site.replies()).toHaveLength(4);
});

test("a comment that was edited, resolved or deleted meanwhile gets no stale answer", async () => {
  const { site, ok, json } = await answered();
  const [edited, resolved] = site.pull.reviews[0].comments;
  edited.body = "How large, in bytes?";
  resolved.resolver = {};
  site.pull.general.shift();
  expect(await json("pr", "reply", "--yes")).toMatchObject({ replies: [{ finding: "F4" }], unpulled: 1 });
  await ok("pr", "pull");
  expect(await json("pr", "reply", "--yes")).toMatchObject({ replies: [], open: 1 });
  await ok("draft");
  expect((await json("pr", "reply", "--yes")).replies).toMatchObject([{ finding: "F1", status: "posted" }]);
});

test("the link to a fix follows a rebase on the forge", async () => {
  const { site, ok, clone, bare } = await answered();
  await ok("pr");
  const { git } = clone();
  git("commit", "-q", "--allow-empty", "-m", "Move on");
  git("checkout", "-q", REVIEW);
  git("rebase", "-q", "main");
  git("push", "-qf", "origin", "main", REVIEW);
  await ok("pr", "reply", "--yes");
  expect(site.replies()[0]).toContain(`/commit/${git("log", "-1", "--format=%H", "--", PLAN)})`);
  expect(bare("rev-parse", REVIEW)).toBe(git("rev-parse", REVIEW));
});

test("the status says who approved which version, and where each thread is stuck", async () => {
  const { site, ok, json, git, suggest } = await answered();
  site.review("second", "APPROVED", "");
  site.comment("second", "One more thing.");
  site.review("author", "COMMENT", "", [{ line: 5, body: "Answered by hand." }]);
  expect((await ok("pr", "status")).stdout.replace(site.url, "SITE")).toMatchInlineSnapshot(`
    "Plan: Chunked export
    SITE/pulls/1 is open.
    This clone has a newer plan than the pull request.

    reviewer requested changes to version 1; the plan has changed since.
    second approved version 1; the plan has changed since.
    4 threads are unanswered:
      F1  answer not posted  reviewer on implementation-plan.md:9: How large?
      F3  answer not posted  reviewer: Nice.
      F4  answer not posted  reviewer: Add Parquet.
      -   not pulled         second: One more thing.
    "
  `);

  await ok("pr", "reply", "--yes");
  site.review("second", "APPROVED", "");
  await ok("finalize");
  await ok("pr");
  expect((await json("pr", "status")).verdicts.at(-1)).toMatchObject({ version: 2, current: true });

  suggest("1,000", "500");
  site.review("reviewer", "APPROVED", "");
  const refs = git("for-each-ref");
  expect(await json("pr", "status")).toMatchObject({
    ahead: "remote",
    verdicts: [
      { login: "second", current: false },
      { login: "reviewer", current: true, version: null },
    ],
    unanswered: [{ progress: "unpulled" }],
  });
  expect(git("for-each-ref")).toBe(refs);
  expect((await json("pr", "pull")).planChanged).toBe(true);
});
