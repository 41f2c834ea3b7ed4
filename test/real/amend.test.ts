// The whole life of a plan, with the installed bf, the real CLIs and a real Gitea. Only the model is scripted.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { agree, promptHead, say, shortcuts, TOOL } from "../support/council.ts";
import { block } from "../support/edits.ts";
import { startProcess } from "../support/process.ts";
import { writeFiles } from "../support/scratch.ts";
import { realAgents } from "./support/agents.ts";
import { startGitea } from "./support/gitea.ts";
import { installedBin } from "./support/install.ts";
import { cloneAs, pushAs } from "./support/tools.ts";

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

test("plan, squash merge, a task built and a task falsely ticked, verify, amend, second pull request", async () => {
  const site = await startGitea();
  onTestFinished(() => site.stop());
  const repo = await site.addRepo("slugs");
  pushAs(site, "author", repo, "main", PROJECT);

  const prompts = [];
  const replies = {};
  const agents = await realAgents(({ lastUserText: prompt }) => {
    const { task } = promptHead(prompt);
    prompts.push({ task, prompt });
    return replies[task]?.shift() ?? agree("That holds.");
  });
  const lastPrompt = (wanted) => prompts.findLast(({ task }) => task === wanted).prompt;
  function working(login) {
    const { dir, env, git } = cloneAs(site, login, repo);
    const { HOME, ...access } = env;
    const all = { ...access, ...agents.env, GIT_CONFIG_GLOBAL: join(HOME, ".gitconfig") };
    const bf = (...args) => startProcess(join(installedBin(), "bf"), args, { cwd: dir, env: all }).done;
    const { ok, json } = shortcuts(bf, git);
    const states = async () => (await json("tasks")).tasks.map(({ state }) => state);
    return { dir, git, bf, ok, json, states };
  }

  const author = working("author");
  replies.draft = [say(`<plan>\n${PLAN}</plan>`)];
  await author.ok("new", "Slugs");
  await author.ok("ask", "@claude", "How should titles become slugs?");
  await author.ok("draft");
  await author.ok("finalize");
  const first = (await author.json("pr")).pull;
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
  replies.inspect = [agree("I read the diff.", { tasks: verdicts })];
  expect((await builder.bf("verify", "--yes")).exit).toBe(1);
  expect(lastPrompt("inspect")).toContain(`+${LOWER}`);
  expect(await builder.states()).toEqual(["verified", "failed", "waiting"]);
  expect((await builder.json("handoff")).task.id).toBe("T2");

  const head = builder.git("rev-parse", "HEAD");
  replies.revise = [["I will look.", TOOL, say(block("with the iconv program", "with String.normalize"))]];
  await builder.ok("amend", "T2 is wrong: the servers have no iconv");
  expect(lastPrompt("revise")).toMatch(/T1: verified.*T2: failed.*checks\/accents\.js.*have changed.*> slug\.js/s);
  expect(lastPrompt("verify")).toMatch(/\+- \[ \] T2\. Take accents off with String\.normalize.*Judge the change/s);
  expect(await builder.states()).toEqual(["verified", "stale", expect.stringMatching(/stale|waiting/)]);

  const { pull, description, branch } = await builder.json("pr");
  expect(pull).toMatchObject({ number: first.number + 1, title: "Amend plan: T2 is wrong: the servers have no iconv" });
  expect(description).toMatch(/Changed: T2\..*depending on a change: T3\..*Unchanged: T1\./s);
  expect(builder.git("log", "--reverse", "--format=%s", `origin/main..origin/${branch}`).split("\n")).toEqual([
    "sync: carry over what is not merged yet",
    "amend: T2 is wrong: the servers have no iconv",
    "revision: claude amended the plan",
    "review: codex signs off",
    "finalize: Slugs",
  ]);
  expect(builder.git("diff", "--name-only", "origin/main", branch, "--", ":!.botference")).toBe("");
  expect([builder.git("rev-parse", "HEAD"), builder.git("status", "--porcelain")]).toEqual([head, ""]);

  // The second request is reviewed as the first was.
  const line = PLAN.split("\n").findIndex((text) => text.includes("T2.")) + 1;
  await site.review("author", pull, {
    comments: [{ path: FILE, line, body: "Which form?" }],
  });
  const { comments } = await builder.json("pr", "pull");
  expect(comments).toMatchObject([{ change: "new" }]);
  const [{ finding }] = comments;
  const responses = [{ finding, action: "fixed", why: "NFD." }];
  replies.revise = [say(block("String.normalize", "String.normalize, form NFD"), { responses })];
  await builder.ok("draft");
  await builder.ok("finalize");
  await builder.ok("pr", "reply", "--yes");
  expect((await site.posted(pull)).threads).toEqual([["Which form?", expect.stringContaining("**Fixed**")]]);
  await site.review("author", pull, { state: "approved" });
  await site.squash(pull);
  expect(await builder.json("pr", "status")).toMatchObject({
    pull: { number: pull.number, state: "merged" },
    verdicts: [{ state: "approved", current: true }],
  });

  // The author's clone still has the first branch, from before both merges.
  author.git("pull", "-q");
  expect((await author.ok("show")).stdout).toContain("form NFD");
  expect((await author.json("handoff")).task).toMatchObject({ id: "T2", text: expect.stringContaining("form NFD") });
  expect((await author.json("pr", "status")).pull.number).toBe(pull.number);
  writeFiles(builder.dir, { "slug.js": `${LOWER}.normalize("NFD").replace(/\\p{M}/gu, "");\n` });
  await builder.ok("verify", "T2", "--yes", "--no-review");
  expect((await builder.states()).slice(0, 2)).toEqual(["verified", "verified"]);
}, 400_000);
