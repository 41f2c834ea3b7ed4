// What is particular to GitHub, through the real gh.
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { chooseForge } from "../../src/forge/choose.ts";
import { writeFiles } from "../support/scratch.ts";
import { answerFaults, requestFaults, runQuery } from "./support/github-contract.ts";
import { startGithub } from "./support/github-mock.ts";
import { ACTIONS, COPILOT } from "./support/github-mock-routes.ts";
import { forgeAs, pushAs } from "./support/tools.ts";

let site = null;
let repos = 0;
beforeAll(async () => {
  site = await startGithub();
});
beforeEach(() => {
  Object.assign(site, { intercept: undefined, requests: [] });
});
afterAll(() => site?.stop());

const failure = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );
const whoAmI = async (options) => (await forgeAs(site, "author", "author/any", options)).whoAmI();

async function opened() {
  const repo = await site.addRepo(`repo${++repos}`);
  pushAs(site, "author", repo, "plan/a", { "plan.md": "One\nTwo\nThree\n" });
  const waits = [];
  const forge = await forgeAs(site, "author", repo, { sleep: async (time) => waits.push(time) });
  const pull = await forge.createPull({
    into: repo,
    branch: "plan/a",
    base: "main",
    title: "A",
    body: "",
    draft: false,
  });
  return { repo, forge, pull, waits };
}

test("the contract finds fault with a wrong request, answer or query", async () => {
  const create = "POST /repos/{owner}/{repo}/pulls";
  expect(requestFaults(create, {}, { head: "a" }).join()).toContain("base");
  expect(requestFaults(create, { limit: "1" }, { head: "a", base: "b", darft: true })).toHaveLength(2);
  expect(answerFaults(create, 201, { number: 1 })).toHaveLength(1);
  expect((await runQuery({ query: "{ viewer { logn } }" }, {})).errors).toHaveLength(1);
});

test("ranges, whole files, bots, deleted accounts and long threads are read, with one permission call a login", async () => {
  const { forge, pull } = await opened();
  const range = { path: "plan.md", from: 2, line: 3, body: "Range" };
  const others = [1, 2, 3].map((line) => ({ path: "plan.md", line, body: "Other" }));
  await site.review("reviewer", pull, { comments: [{ path: "plan.md", body: "File" }, ...others, range] });
  const { source } = (await forge.feedback(pull)).comments.at(-1);
  for (let n = 0; n < 4; n++) await site.replyInThread("reviewer", pull, source, "More");
  await site.resolve("reviewer", pull, source);
  await site.comment("checks[bot]", pull, "Bot");
  await site.comment(null, pull, "Deleted");

  const { comments } = await forge.feedback(pull);
  expect(comments[0]).toMatchObject({ path: "plan.md", line: undefined, quote: undefined, outdated: false });
  expect(comments[4]).toMatchObject({ line: 3, quote: "Two\nThree" });
  expect(comments.filter(({ resolved }) => resolved)).toHaveLength(5);
  expect(comments.slice(-2)).toMatchObject([
    { login: "checks[bot]", access: "none" },
    { login: "ghost", access: "none" },
  ]);
  expect(site.requests.filter(({ path }) => path.endsWith("/reviewer/permission"))).toHaveLength(1);
});

test("a login that cannot push is not told about someone who has only left a general comment", async () => {
  const { repo, pull } = await opened();
  await site.comment("reviewer", pull, "Hello");
  const { comments } = await (await forgeAs(site, "stranger", repo)).feedback(pull);
  expect(comments).toMatchObject([{ login: "reviewer", access: "unknown" }]);
});

async function replyTo(forge, pull, source) {
  const statuses = [];
  for await (const { status } of forge.reply(pull, [{ source, version: "1", text: "Done" }])) statuses.push(status);
  return statuses;
}

test("a workflow's token reads and replies, and nobody posts its reply again", async () => {
  const { repo, forge, pull } = await opened();
  const source = await site.comment("reviewer", pull, "Why?");
  const workflow = await forgeAs(site, ACTIONS, repo);
  expect(await workflow.whoAmI()).toBeUndefined();
  expect(await replyTo(workflow, pull, source)).toEqual(["posted"]);
  expect(await replyTo(workflow, pull, source)).toEqual(["already-posted"]);
  expect(await replyTo(forge, pull, source)).toEqual(["already-posted"]);
});

test("beside the author's pending review, a reply goes as a general comment and the review stays unsent", async () => {
  const { forge, pull } = await opened();
  await site.review("reviewer", pull, { comments: [{ path: "plan.md", line: 1, body: "Why?" }] });
  await site.review("author", pull, { state: "pending", comments: [{ path: "plan.md", line: 2, body: "Draft" }] });
  const { comments } = await forge.feedback(pull);
  expect(comments).toMatchObject([{ body: "Why?" }]);
  expect(await replyTo(forge, pull, comments[0].source)).toEqual(["posted"]);
  expect((await site.posted(pull)).general).toEqual([
    expect.stringContaining(`In reply to [this comment](${comments[0].url})`),
  ]);
});

test("Copilot's two logins are one bot", async () => {
  const { forge, pull } = await opened();
  await site.review(COPILOT, pull, { body: "Overview", comments: [{ path: "plan.md", line: 1, body: "Typo" }] });
  expect((await forge.feedback(pull)).comments).toMatchObject([
    { login: COPILOT, bot: true, access: "none" },
    { login: COPILOT, bot: true, access: "none", alias: "Copilot" },
  ]);
});

test("replies are paced, and none is posted twice after a rate limit or a lost answer", async () => {
  const { forge, pull, waits } = await opened();
  const replies = [];
  for (const text of ["a", "b", "c"])
    replies.push({ source: await site.comment("reviewer", pull, text), version: text, text });
  async function run() {
    for await (const _ of forge.reply(pull, replies));
  }
  const message = "You have exceeded a secondary rate limit.";
  const answers = [undefined, { status: 403, headers: { "retry-after": "120" }, body: { message } }, "drop"];
  site.intercept = ({ method }) => (method === "POST" ? answers.shift() : undefined);
  expect(await failure(run())).toMatchObject({
    code: "forge-rate-limit",
    hint: expect.stringContaining("in 2 minutes"),
  });
  expect(await failure(run())).toMatchObject({ code: "forge-down" });
  await run();
  expect((await site.posted(pull)).general.map((body) => body.at(-1)).join("")).toBe("abcabc");
  expect(waits).toEqual([1000, 1000, 1000, 1000]);
});

test("GraphQL's rate limit, which comes with status 200, is one too", async () => {
  const { forge, pull } = await opened();
  await site.review("reviewer", pull, { comments: [{ path: "plan.md", line: 1, body: "Line" }] });
  const body = { errors: [{ type: "RATE_LIMITED", message: "API rate limit exceeded" }] };
  site.intercept = ({ path }) => path === "/graphql" && { status: 200, body };
  expect((await failure(forge.feedback(pull))).code).toBe("forge-rate-limit");
});

test("the hourly limit says when it ends", async () => {
  const headers = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": Math.floor(Date.now() / 1000) + 1800 };
  site.intercept = () => ({ status: 403, headers, body: { message: "API rate limit exceeded" } });
  expect((await failure(whoAmI())).hint).toMatch(/in [23]\d minutes/);
});

test.each([
  ["forge-login", { status: 401, body: { message: "Bad credentials" } }],
  ["forge-down", { status: 502, body: "<h1>Bad gateway</h1>" }],
  ["forge-answer", { status: 200, body: "<h1>Sign in</h1>" }],
  ["forge-answer", { status: 200, body: { unrelated: true } }],
])("%s is reported for %j", async (code, answer) => {
  site.intercept = () => answer;
  expect(await failure(whoAmI())).toMatchObject({ code, hint: expect.any(String) });
});

test("a server that hangs is given up on", async () => {
  site.intercept = () => "hang";
  const error = await failure(whoAmI({ timeout: 500, forges: { "gh.invalid": { type: "github" } } }));
  expect(error).toMatchObject({ code: "forge-down", message: expect.stringContaining("no answer in 0.5 s") });
});

test("with no login, the error says how to log in", async () => {
  const env = site.env("reader");
  writeFiles(env.HOME, { ".config/gh/hosts.yml": "" });
  const error = await failure(whoAmI({ env, forges: { "gh.invalid": { type: "github" } } }));
  expect(error).toMatchObject({ code: "forge-login", hint: expect.stringContaining("--hostname gh.invalid") });
});

test("a token in the environment goes only to the host that it is for", async () => {
  const env = { ...site.env("author"), GH_ENTERPRISE_TOKEN: site.tokens.reviewer };
  const choose = (more) => chooseForge({ url: "git@other.invalid:a/b.git", forges: {}, env: { ...env, ...more } });
  expect((await choose()).forge).toBeUndefined();
  expect(site.requests).toEqual([]);
  expect(await (await choose({ GH_HOST: "other.invalid" })).forge.whoAmI()).toBe("reviewer");
  expect(await whoAmI({ env: { ...env, GH_HOST: "other.invalid" } })).toBe("author");
});

test("a host's port is kept, and settings that dress gh's output do no harm", async () => {
  const dressed = { GH_FORCE_TTY: "1", CLICOLOR_FORCE: "1", GH_DEBUG: "api" };
  const env = {
    ...site.env("author"),
    ...dressed,
    GH_HOST: "gh.invalid:8443",
    GH_ENTERPRISE_TOKEN: site.tokens.reader,
  };
  expect(await whoAmI({ env, url: "https://gh.invalid:8443/a/b" })).toBe("reader");
  expect(site.requests.map(({ url }) => url.host)).toEqual(["gh.invalid:8443"]);
});

test("neither a redirect nor a Link header takes the token to another host", async () => {
  const { forge } = await opened();
  const elsewhere = () => site.requests.filter(({ url }) => url.host !== "gh.invalid");
  const link = '<https://other.invalid/api/v3/user>; rel="next"';
  site.intercept = ({ url }) => url.searchParams.get("page") === "1" && { status: 200, headers: { link }, body: [] };
  await forge.findPull("plan/a");
  expect(site.requests.at(-1).url.searchParams.get("page")).toBe("2");
  expect(elsewhere()).toEqual([]);

  const redirect = { status: 307, headers: { location: "https://other.invalid/api/v3/user" }, body: {} };
  site.intercept = ({ url }) => url.host === "gh.invalid" && redirect;
  await failure(whoAmI());
  expect(elsewhere().map(({ authorization }) => authorization)).toEqual([undefined]);
});
