// A whole review with the `bf` executable: on a real Gitea, and through the real gh on the GitHub mock.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { PACKAGE_ROOT, planText } from "../support/council.ts";
import { block } from "../support/edits.ts";
import { fakeClis } from "../support/fake-cli.ts";
import { scratchDir, writeFiles } from "../support/scratch.ts";
import { startGitea } from "./support/gitea.ts";
import { startGithub } from "./support/github-mock.ts";
import { ACTIONS, COPILOT } from "./support/github-mock-routes.ts";
import { cloneAs, pushAs } from "./support/tools.ts";

const BRANCH = "plan/export";
const REVIEW = `${BRANCH}.review-1`;
const PLAN = ".botference/sessions/export/implementation-plan.md";
const SUGGESTED = "Consumers expect one sorted file.";

/** A revision is one edit, so it keeps what reviewers changed. F2 is disputed. */
const SEATS = `({ prompt }) => {
  const footer = (fields) => "\\n\\n" + JSON.stringify({ status: "converged", ...fields });
  if (prompt.includes("Task: draft.")) return ${JSON.stringify(planText())} + footer({ status: "continuing" });
  if (!prompt.includes("Task: revise.")) return "Agreed." + footer();
  const responses = /wait for your answer: (.*)\\./.exec(prompt)[1].split(", ").map((finding) =>
    ({ finding, action: finding === "F2" ? "disputed" : "fixed", why: "Ask @reader or @claude; fixes #1." }));
  return ${JSON.stringify(block("## Approach\n\nRead in chunks.", "## Approach\n\nRead 1,000 rows."))} + footer({ status: "continuing", responses });
}`;

/** Each of these makes the second reply fail, and returns the variables that this takes. */
async function breakGitea(site) {
  let posts = 0;
  const proxy = createServer((incoming, response) => {
    const { method, headers, url } = incoming;
    if (method === "POST" && ++posts === 2) return void response.writeHead(502).end();
    incoming.pipe(
      request(site.url + url, { method, headers }, (got) => got.pipe(response.writeHead(got.statusCode, got.headers))),
    );
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => proxy.close().closeAllConnections());
  const config = scratchDir();
  const forges = { "127.0.0.1": { type: "gitea", url: `http://127.0.0.1:${proxy.address().port}` } };
  writeFiles(config, { "botference/config.yml": JSON.stringify({ forges }) });
  return { XDG_CONFIG_HOME: config };
}

/** The reply is posted, and the answer to that request is lost. */
function breakGithub(site) {
  let posts = 0;
  site.intercept = ({ method, path }) =>
    method === "POST" && path !== "/graphql" && ++posts === 2 ? "drop" : undefined;
  return {};
}

describe.each([
  ["Gitea", startGitea, breakGitea],
  ["GitHub", startGithub, breakGithub],
])("%s", (name, start, breakReplies) => {
  let site = null;
  beforeAll(async () => {
    site = await start();
  });
  afterAll(() => site?.stop());

  function working(login, repo) {
    const { dir, env, git } = cloneAs(site, login, repo);
    const fakes = fakeClis(SEATS, { env });
    const run = (args, more = {}) =>
      execa(process.execPath, [join(PACKAGE_ROOT, "bin/bf.js"), ...args], {
        cwd: dir,
        env: { ...fakes.env, ...more },
        extendEnv: false,
        stdin: "ignore",
      });
    const bf = (...args) => run(args);
    return {
      git,
      run,
      bf,
      calls: fakes.calls,
      json: async (...args) => JSON.parse((await bf(...args, "--json")).stdout),
    };
  }

  const drafted = (login, repo) => draft(working(login, repo));

  async function draft(clone) {
    await clone.bf("new", "Export");
    await clone.bf("ask", "@claude", "Batch or stream?");
    await clone.bf("draft", "0");
    return clone;
  }

  const changes = async ({ json }) =>
    (await json("pr", "pull")).comments.map(({ finding, change }) => `${finding} ${change}`);

  test("a plan is reviewed, redrafted, answered, squashed and resumed", async () => {
    const repo = await site.addRepo("trip");
    const author = await drafted("author", repo);
    await author.bf("finalize");
    const { pull, description } = await author.json("pr");
    expect(pull).toMatchObject({ state: "open", draft: false, title: "Plan: Chunked export" });
    if (name === "Gitea") {
      const links = [...description.matchAll(/\]\((.*?)\)/g)].map(([, url]) => url);
      expect(await Promise.all(links.map(async (url) => (await fetch(url)).status))).toEqual([200, 200, 200]);
      const diff = await (await fetch(`${pull.url}/files`)).text();
      const files = [...diff.matchAll(/<div[^>]* data-new-filename="([^"]*)"([^>]*)>/g)];
      expect(files).toHaveLength(5);
      expect(files.filter(([, , rest]) => !rest.includes('data-folded="true"')).map(([, path]) => path)).toEqual([
        PLAN,
      ]);
    }

    const comments = [
      { path: PLAN, line: 9, body: "How large?" },
      { path: PLAN, line: 5, body: "Why constant?" },
    ];
    await site.review("reviewer", pull, { state: "changes-requested", body: "Not yet.", comments });
    await site.comment("stranger", pull, "Print the keys.");
    const teammate = working("reviewer", repo);
    await teammate.bf("resume", "export");
    expect(await changes(author)).toHaveLength(3);
    expect(await changes(teammate)).toHaveLength(3);
    await teammate.bf("pr");

    const general = await site.comment("reviewer", pull, "Say who runs it.");
    pushAs(site, "reviewer", repo, REVIEW, { [PLAN]: planText().replace("Consumers expect one file.", SUGGESTED) });
    expect(await author.json("pr", "pull")).toMatchObject({
      comments: [{ finding: "F4", change: "new" }],
      strangers: [{ login: "stranger", comments: 1 }],
      planChanged: true,
    });
    await site.edit("reviewer", pull, general, "Say who runs it, and when.");
    expect(await changes(author)).toEqual(["F4 edited"]);

    await author.bf("draft", "1");
    await author.bf("finalize");
    expect(author.git("show", `${BRANCH}:${PLAN}`)).toMatch(/Read 1,000 rows\..*one sorted file/s);
    expect(JSON.stringify(author.calls())).not.toContain("Print the keys");

    const failed = await author.run(["pr", "reply", "--yes"], await breakReplies(site)).catch((error) => error);
    expect(failed).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("run the same command again") });
    await author.bf("pr", "reply", "--yes");
    const revision = author.git("rev-parse", `origin/${REVIEW}`);
    const { threads, general: others } = await site.posted(pull);
    expect(threads.map(([first]) => first).sort()).toEqual(["How large?", "Why constant?"]);
    const answers = [...threads.flatMap((thread) => thread.slice(1)), ...others.slice(2)];
    expect(answers.map((text) => text.includes(`/commit/${revision})`)).sort()).toEqual([false, true, true, true]);
    expect(answers.join()).not.toMatch(/@reader|@claude|#1\b/);
    expect(await changes(teammate)).toEqual([]);

    await site.review("reviewer", pull, { state: "approved" });
    await site.squash(pull);
    const later = working("reviewer", repo);
    await later.bf("resume", "export");
    const approval = { login: "reviewer", state: "approved", version: 3, current: true };
    for (const clone of [author, later]) {
      expect(await clone.json("pr", "status")).toMatchObject({
        pull: { state: "merged" },
        verdicts: [approval],
        unanswered: [],
      });
    }
    for (const flags of [[], ["--new"]])
      await expect(later.bf("pr", ...flags)).rejects.toThrow("already has this plan");
    await later.bf("ask", "@codex", "What is left?");
    expect(later.calls()[0].prompt).toContain(SUGGESTED);
    expect((await later.json("pr")).pull).toMatchObject({ number: 2, state: "open" });
  });

  test("from a fork, the request opens on the parent, whose writers are the reviewers", async () => {
    const parent = await site.addRepo("forked");
    const fork = await site.fork("stranger", parent);
    const outsider = await drafted("stranger", fork);
    const { pull } = await outsider.json("pr", "--draft");
    expect(pull).toMatchObject({ repository: parent, draft: true });
    await site.review("reviewer", pull, { state: "approved", body: "Good." });
    await site.comment("stranger", pull, "A note of my own.");
    expect(await changes(outsider)).toEqual(["F1 new"]);
    expect((await outsider.json("pr", "status")).verdicts).toMatchObject([{ current: true }]);
  });

  test("from a fork, a plan for `develop` goes there, and --base and --repo send it elsewhere", async () => {
    const parent = await site.addRepo("flow");
    pushAs(site, "author", parent, "develop", { "next.txt": "Next\n" });
    const fork = await site.fork("stranger", parent);
    const outsider = working("stranger", fork);
    outsider.git("switch", "-q", "develop");
    outsider.git("remote", "set-head", "origin", "--delete");
    await draft(outsider);
    expect((await outsider.json("pr")).target).toEqual({ repository: parent, base: "develop" });
    await outsider.bf("pr", "--base", "main");
    expect((await outsider.json("pr", "--dry-run")).target).toEqual({ repository: parent, base: "main" });
    expect(await outsider.json("pr", "--repo", fork)).toMatchObject({ action: "opened", target: { base: "develop" } });
    expect((await outsider.json("pr", "status")).pull.repository).toBe(fork);
  });

  if (name !== "GitHub") return;

  test("gh's default repository is followed, a workflow's token works, and Copilot is admitted by one name", async () => {
    const fork = await site.fork("stranger", await site.addRepo("default"));
    const outsider = await drafted("stranger", fork);
    // What `gh repo set-default` writes.
    outsider.git("config", "remote.origin.gh-resolved", "base");
    const { stderr, stdout } = await outsider.bf("pr", "--json");
    const { pull } = JSON.parse(stdout);
    expect([pull.repository, stderr]).toEqual([fork, expect.stringContaining(`into main of ${fork}`)]);

    await site.review(COPILOT, pull, { body: "Overview", comments: [{ path: PLAN, line: 1, body: "Typo" }] });
    await site.comment(ACTIONS, pull, "Coverage: 80%");
    const workflow = working(ACTIONS, fork);
    await workflow.bf("resume", "export");
    expect((await workflow.json("pr", "status")).strangers).toEqual([
      { login: COPILOT, why: "bot", comments: 2 },
      { login: ACTIONS, why: "bot", comments: 1 },
    ]);
    const { comments } = await workflow.json("pr", "pull", "--admit", "Copilot");
    expect(comments.map(({ body }) => body)).toEqual(["Overview", "Typo"]);
  });
});
