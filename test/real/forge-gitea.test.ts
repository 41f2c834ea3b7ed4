// What is particular to Gitea, on a real one.
import { inspect } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { defuse, defuseMarkdown } from "../../src/forge/outgoing.ts";
import { startGitea } from "./support/gitea.ts";
import { forgeAs, pushAs } from "./support/tools.ts";

const PATH = "plans/the plan (#1).md";
let site = null;
beforeAll(async () => {
  site = await startGitea();
});
afterAll(() => site?.stop());

async function opened(repo, login = "author") {
  const commit = pushAs(site, "author", repo, "plan/a", { [PATH]: "One\nTwo\n", "README.md": "# Changed\n" });
  const forge = await forgeAs(site, login, repo);
  const pull = await forge.createPull({
    into: repo,
    branch: "plan/a",
    base: "main",
    title: "A",
    body: "",
    draft: false,
  });
  return { forge, pull, commit };
}

async function replyToAll(forge, pull) {
  const replies = (await forge.feedback(pull)).comments.map(({ source }) => ({ source, version: "", text: "Answer" }));
  for await (const _ of forge.reply(pull, replies));
  return site.posted(pull);
}

test("links lead to pages, and a renamed repository is followed", async () => {
  const repo = await site.addRepo("links");
  const { forge, commit } = await opened(repo);
  for (const url of [
    forge.fileUrl({ branch: "plan/a" }, PATH),
    forge.fileUrl({ commit }, PATH),
    forge.commitUrl(commit),
  ]) {
    const response = await fetch(url);
    expect([response.status, await response.text()]).toEqual([200, expect.stringContaining("Two")]);
  }
  await site.api("author", "PATCH", `repos/${repo}`, { name: "renamed" });
  expect(await (await forgeAs(site, "author", repo)).findPull("plan/a")).toMatchObject({
    repository: "author/renamed",
  });
});

test("a reply does not publish the user's unsent review", async () => {
  const { forge, pull } = await opened(await site.addRepo("pending"));
  await site.review("reviewer", pull, { comments: [{ path: PATH, line: 1, body: "Why?" }] });
  await site.review("author", pull, {
    state: "pending",
    body: "Unsent",
    comments: [{ path: PATH, line: 2, body: "Unsent" }],
  });
  expect((await replyToAll(forge, pull)).general).toEqual([expect.stringContaining("Answer")]);
  expect((await forge.feedback(pull)).comments.map(({ body }) => body)).toEqual(["Why?"]);
});

test("a comment on a removed line quotes it, and is answered on that side", async () => {
  const { forge, pull } = await opened(await site.addRepo("removed"));
  await site.review("reviewer", pull, { comments: [{ path: "README.md", old_position: 1, body: "Keep this." }] });
  expect((await forge.feedback(pull)).comments).toMatchObject([{ line: 1, quote: "# Sample", outdated: false }]);
  expect((await replyToAll(forge, pull)).threads).toEqual([["Keep this.", expect.stringContaining("Answer")]]);
});

test("in an organization, a team that only reads has no write access", async () => {
  await site.api("author", "POST", "orgs", { username: "company" });
  await site.api("author", "POST", "orgs/company/repos", { name: "app", default_branch: "main", auto_init: true });
  for (const [login, right] of Object.entries({ reviewer: "write", reader: "read" })) {
    const units_map = { "repo.code": right, "repo.pulls": right, "repo.issues": right };
    const team = { name: right, permission: right, units_map, includes_all_repositories: true };
    const { id } = await site.api("author", "POST", "orgs/company/teams", team);
    await site.api("author", "PUT", `teams/${id}/members/${login}`);
  }
  const { pull } = await opened("company/app");
  for (const login of ["author", "reviewer", "reader", "stranger"]) await site.comment(login, pull, "Hello");
  const seenBy = async (login) =>
    (await (await forgeAs(site, login, "company/app")).feedback(pull)).comments.map((c) => c.access);
  expect(await seenBy("author")).toEqual(["write", "write", "none", "none"]);
  expect(await seenBy("reviewer")).toEqual(["write", "write", "unknown", "none"]);
});

test("a token that Gitea does not know is refused, and not repeated", async () => {
  const token = "ab12".repeat(10);
  const forge = await forgeAs(site, "author", "author/any", { env: { ...site.env("author"), GITEA_TOKEN: token } });
  const error = await forge.whoAmI().catch((thrown) => thrown);
  expect(error.code).toBe("forge-login");
  expect(inspect(error)).not.toContain(token);
});

test("Gitea finds no mention or reference in defused text, and does in the same text as written", async () => {
  const repo = await site.addRepo("pings");
  await site.api("author", "POST", `repos/${repo}/issues`, { title: "Something else" });
  const render = async (Text) => {
    const headers = { authorization: `token ${site.tokens.author}`, "content-type": "application/json" };
    const body = JSON.stringify({ Text, Mode: "comment", Context: `/${repo}` });
    return (await fetch(`${site.url}/api/v1/markup`, { method: "POST", headers, body })).text();
  };
  const live = /href="[^"]*(\/reviewer"|\/(issues|pulls)\/1")/;
  const texts = [
    "ask @reviewer now",
    "ask &#64;reviewer now",
    "ask \\@reviewer now",
    "fixes #1",
    "fixes !1",
    "fixes &num;1",
    `closes ${repo}#1`,
    `closes ${site.url}/${repo}/issues/1`,
    "- ```\n  code\n\n@reviewer\n\n  ```",
    "| a | b |\n|---|---|\n| `x | @reviewer ` |",
    "$a`$ @reviewer `",
  ];
  for (const text of texts) {
    expect(await render(text), text).toMatch(live);
    expect(await render(defuseMarkdown(text)), text).not.toMatch(live);
    expect(await render(defuse(text)), text).not.toMatch(live);
  }
  for (const open of ["```", "~~~", "<!--", "$$", "\\[", "<details>", "<pre>"]) {
    expect(await render(`${defuseMarkdown(`${open}\ntext`)}\n\n**after**`), open).toMatch(
      /<strong>after<\/strong><\/p>\s*$/,
    );
  }
});
