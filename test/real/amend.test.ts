// The whole life of a plan, with the installed bf, the real CLIs, and a real Gitea or the real gh on the GitHub mock.
// Only the model is scripted. "swordfish" is planted in all the talk, and must never reach the forge.
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { agree, promptHead, say, shortcuts, TOOL } from "../support/council.ts";
import { block } from "../support/edits.ts";
import { startProcess } from "../support/process.ts";
import { gitIn, scratchDir, writeFiles } from "../support/scratch.ts";
import { everythingIn } from "../sync/support.ts";
import { realAgents } from "./support/agents.ts";
import { startGitea } from "./support/gitea.ts";
import { startGithub } from "./support/github-mock.ts";
import { installedBin } from "./support/install.ts";
import { cloneAs, forgeAs, pushAs } from "./support/tools.ts";

const FILE = ".botference/sessions/slugs/implementation-plan.md";
const checking = (input, slug) =>
  `require("node:assert").equal(require("../slug.js")(${JSON.stringify(input)}), "${slug}");\n`;
const PROJECT = {
  "slug.js": "module.exports = (title) => title;\n",
  "checks/case.js": checking("A Title", "a-title"),
  "checks/accents.js": checking("Café", "cafe"),
};
const LOWER = 'module.exports = (title) => title.toLowerCase().replaceAll(" ", "-")';
const PLAN = `# Readable slugs

## Goal

A title becomes a slug that is safe in an address.

## Approach

Change the one function, at \`slug.js:1\`.

## Tasks

- [ ] T1. Lower the case, and join words with hyphens.
  - Verify: \`node checks/case.js\`
- [ ] T2. Take accents off with the iconv program.
  - Verify: \`node checks/accents.js\`
  - Depends: T1
- [ ] T3. Describe slugs in the readme.
  - Verify: it has an example with an accent.
  - Depends: T2

## Risks

- Old addresses change.

## Out of scope

- Other alphabets.
`;

const FORGES = { Gitea: startGitea, GitHub: startGithub };

test.each(Object.keys(FORGES))(
  "%s: a plan is answered and merged, then verified and amended from main",
  async (name) => {
    const site = await FORGES[name]();
    onTestFinished(() => site.stop());
    const repo = await site.addRepo("slugs");
    pushAs(site, "author", repo, "main", PROJECT);

    const prompts = [];
    const replies = {};
    const agents = await realAgents(({ lastUserText: prompt }) => {
      const { task } = promptHead(prompt);
      prompts.push({ task, prompt });
      return replies[task]?.shift() ?? agree("That holds, swordfish.", { summary: "swordfish" });
    });
    const lastPrompt = (wanted) => prompts.findLast(({ task }) => task === wanted).prompt;
    function working(login) {
      const { dir, env, git } = cloneAs(site, login, repo);
      const { HOME, ...access } = env;
      const own = { GIT_CONFIG_GLOBAL: join(HOME, ".gitconfig"), GH_CONFIG_DIR: join(HOME, ".config/gh") };
      const all = { ...access, ...agents.env, ...own, PATH: [join(site.dir, "bin"), agents.env.PATH].join(delimiter) };
      const bf = (...args) => startProcess(join(installedBin(), "bf"), args, { cwd: dir, env: all }).done;
      const { ok, json, entries } = shortcuts(bf, git);
      const states = async () => (await json("tasks")).tasks.map(({ state }) => state);
      return { dir, git, bf, ok, json, entries, states };
    }

    /** A comment on the line that has `words`, which the lead answers by putting `better` in their place. */
    async function answerComment(who, pull, login, words, better) {
      const line = (await who.ok("show")).stdout.split("\n").findIndex((text) => text.includes(words)) + 1;
      await site.review(login, pull, { comments: [{ path: FILE, line, body: "Is that all?" }] });
      const [{ finding }] = (await who.json("pr", "pull")).comments;
      const responses = [{ finding, action: "fixed", why: "No." }];
      replies.revise = [say(`Swordfish.\n${block(words, better)}`, { responses })];
      await who.ok("pr", "answer", "--yes");
      expect((await site.posted(pull)).threads).toEqual([["Is that all?", expect.stringContaining("**Fixed**")]]);
    }

    const author = working("author");
    replies.draft = [say(`Swordfish.\n<plan>\n${PLAN}</plan>`)];
    await author.ok("ask", "@all", "How should swordfish titles become slugs?");
    await author.ok("draft");
    await author.ok("finalize");
    await author.ok("rename", "--name", "slugs");
    const first = (await author.json("pr")).pull;
    await answerComment(author, first, "reviewer", "Old addresses change", "Old addresses redirect");
    await site.squash(first);

    const builder = working("reviewer");
    builder.git("switch", "-qc", "build");
    expect((await builder.json("handoff")).task.id).toBe("T1");
    const claimed = readFileSync(join(builder.dir, FILE), "utf8").replace(/\[ \] (T[12])/g, "[x] $1");
    writeFiles(builder.dir, { "slug.js": `${LOWER};\n`, [FILE]: claimed });
    builder.git("commit", "-qam", "Work in progress");
    expect(await builder.states()).toEqual(["ticked", "ticked", "todo"]);

    const verdicts = [
      { task: "T1", verdict: "done", at: "slug.js:1" },
      { task: "T2", verdict: "done", at: "slug.js:1", why: "A seat can be wrong too." },
      { task: "T3", verdict: "missing" },
    ];
    replies.inspect = [agree("I read the diff, swordfish.", { tasks: verdicts })];
    expect((await builder.bf("verify", "--yes")).exit).toBe(1);
    expect(lastPrompt("inspect")).toContain(`+${LOWER}`);
    expect(await builder.states()).toEqual(["verified", "failed", "waiting"]);
    expect((await builder.json("handoff")).task.id).toBe("T2");

    const head = builder.git("rev-parse", "HEAD");
    replies.revise = [["I will look, swordfish.", TOOL, say(block("with the iconv program", "with String.normalize"))]];
    await builder.ok("amend", "T2 is wrong: the servers have no iconv");
    expect(lastPrompt("revise")).toMatch(/T1: verified.*T2: failed.*checks\/accents\.js.*have changed.*> slug\.js/s);
    expect(lastPrompt("verify")).toMatch(/\+- \[ \] T2\. Take accents off with String\.normalize.*Judge the change/s);
    expect(await builder.states()).toEqual(["verified", "stale", expect.stringMatching(/stale|waiting/)]);

    const { pull, description, branch } = await builder.json("pr");
    expect(pull).toMatchObject({
      number: first.number + 1,
      title: "Amend plan: T2 is wrong: the servers have no iconv",
    });
    expect(description).toMatch(/Changed: T2\..*depending on a change: T3\..*Unchanged: T1\./s);
    expect(builder.git("log", "--format=%s", `origin/main..origin/${branch}`)).toBe("docs(plan): amend slugs");
    expect(builder.git("diff", "--name-only", "origin/main", `origin/${branch}`, "--", ":!.botference")).toBe("");
    expect([builder.git("rev-parse", "HEAD"), builder.git("status", "--porcelain")]).toEqual([head, ""]);

    await answerComment(builder, pull, "author", "String.normalize", "String.normalize, form NFD");
    await site.review("author", pull, { state: "approved" });
    await site.squash(pull);
    expect(await builder.json("pr", "status")).toMatchObject({
      pull: { number: pull.number, state: "merged" },
      verdicts: [{ state: "approved", current: true }],
    });

    // The author's clone still has the first branch, from before both merges.
    author.git("pull", "-q");
    expect((await author.ok("show")).stdout).toContain("form NFD");
    // The evidence for T1 came with the record, but the builder's code is not in this checkout.
    expect((await author.entries()).filter(({ kind }) => kind === "evidence")).toHaveLength(2);
    expect((await author.json("handoff")).task.id).toBe("T1");
    expect((await author.json("pr", "status")).pull.number).toBe(pull.number);
    writeFiles(builder.dir, { "slug.js": `${LOWER}.normalize("NFD").replace(/\\p{M}/gu, "");\n` });
    await builder.ok("verify", "T2", "--yes", "--no-review");
    expect((await builder.states()).slice(0, 2)).toEqual(["changed", "verified"]);

    const mirror = gitIn(scratchDir(), site.env("author"));
    mirror("clone", "-q", "--mirror", site.remote(repo), ".");
    expect(mirror("log", "--format=%s", "main", "--", ".botference").split("\n")).toHaveLength(2);
    expect(mirror("ls-tree", "-r", "main", ".botference").split("\n")).toHaveLength(5);
    const forge = await forgeAs(site, "author", repo);
    const pages = [1, 2].map((number) => forge.findPull(`plan/slugs.review-${number}`));
    const posted = JSON.stringify(await Promise.all([...pages, site.posted(first), site.posted(pull)]));
    expect(mirror("for-each-ref", "refs/pull")).toContain("refs/pull/2/head");
    expect(posted).toMatch(/## Goal.*## What was wrong.*Fixed/s);
    expect(everythingIn(mirror) + posted).not.toMatch(/swordfish/i);
    for (const { git } of [author, builder]) expect(git("log", "-p", "plan/slugs")).toMatch(/swordfish/);
  },
  900_000,
);
