// One review, told the same way on a real Gitea and through the real gh on the GitHub mock.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { LONGEST } from "../../src/forge/forge.ts";
import { markReply, postedReply, withBlock } from "../../src/forge/markers.ts";
import { startGitea } from "./support/gitea.ts";
import { startGithub } from "./support/github-mock.ts";
import { cloneAs, forgeAs, pushAs } from "./support/tools.ts";

const BRANCH = "plan/export";
const PATH = "plans/the plan (é).md";
const PLAN = "# Plan\n\nStream the rows.\nRetry three times.\nShip on Friday.\n";
const on = (line, body) => ({ path: PATH, line, body });
const answer = ({ source, body }) => ({ source, version: body, text: `Answer to: ${body}` });

async function statuses(outcomes) {
  const all = [];
  for await (const { status } of outcomes) all.push(status);
  return all;
}

describe.each([
  ["Gitea", startGitea, {}],
  ["GitHub", startGithub, { sleep: async () => {} }],
])("%s", (_name, start, options) => {
  let site = null;
  let repos = 0;
  beforeAll(async () => {
    site = await start();
  });
  afterAll(() => site?.stop());

  const as = (login, repo) => forgeAs(site, login, repo, options);
  const request = (into, more) => ({
    into,
    branch: BRANCH,
    base: "main",
    title: "Plan",
    body: "",
    draft: false,
    ...more,
  });

  async function opened(more) {
    const repo = await site.addRepo(`repo${++repos}`);
    const commit = pushAs(site, "author", repo, BRANCH, { [PATH]: PLAN });
    const forge = await as("author", repo);
    const pull = await forge.createPull(request(repo, more));
    const comments = async () => Object.fromEntries((await forge.feedback(pull)).comments.map((c) => [c.body, c]));
    return { repo, commit, forge, pull, comments };
  }

  test("a request is opened, found, updated around a person's words, closed, opened again and squashed", async () => {
    const { repo, commit, forge, pull } = await opened({ draft: true, body: withBlock("", "First") });
    expect(await forge.whoAmI()).toBe("author");
    expect(pull).toMatchObject({ repository: repo, state: "open", draft: true, title: "Plan", head: commit });
    expect(await forge.findPull(BRANCH)).toEqual(pull);
    expect(await forge.findPull("plan/other")).toBeUndefined();
    await expect(forge.createPull(request(repo))).rejects.toMatchObject({
      code: "forge-refused",
      message: expect.stringContaining("already exists"),
    });

    await site.describe(pull, `Above\r\n\r\n${pull.body.replaceAll("\n", "\r\n")}\r\n\r\nBelow`);
    const edited = await forge.findPull(BRANCH);
    const updated = await forge.updatePull(edited, { title: "Better", body: withBlock(edited.body, "Sécond 🙂") });
    expect(updated).toMatchObject({ draft: true, title: "Better" });
    expect(updated.body).toBe(`Above\r\n\r\n${withBlock("", "Sécond 🙂")}\r\n\r\nBelow`);
    const longest = "é".repeat(LONGEST.description);
    expect((await forge.updatePull(updated, { body: longest })).body).toBe(longest);
    await expect(forge.updatePull(updated, { body: `${longest}x` })).rejects.toMatchObject({ code: "too-large" });
    await expect((await as("stranger", repo)).updatePull(pull, { body: "Mine" })).rejects.toMatchObject({
      code: "forge-permission",
    });

    await site.close(pull);
    expect(await forge.findPull(BRANCH)).toMatchObject({ number: 1, state: "closed" });
    await expect(statuses(forge.reply(pull, []))).rejects.toMatchObject({ code: "pull-closed" });
    const second = await forge.createPull(request(repo));
    expect(await forge.findPull(BRANCH)).toMatchObject({ number: 2, state: "open", draft: false });
    await site.squash(second);
    expect(await forge.findPull(BRANCH)).toMatchObject({ number: 2, state: "merged", head: commit });
    expect(cloneAs(site, "reader", repo).git("show", `main:${PATH}`)).toBe(PLAN.trimEnd());
  });

  test("every kind of comment comes in with its lines, its thread, its state and its author's access", async () => {
    const { repo, forge, pull, comments } = await opened();
    const lines = [on(3, "Why stream?"), on(4, "Why three?"), on(5, "Not Friday.")];
    await site.review("reviewer", pull, { state: "changes-requested", body: "Needs work.", comments: lines });
    await site.review("reader", pull, { body: "A reader's view." });
    await site.review("stranger", pull, { comments: [on(1, "A stranger's line.")] });
    for (let n = 1; n <= 7; n++) await site.comment("reviewer", pull, `General ${n}\r\nand more`);
    await site.replyInThread("author", pull, (await comments())["Why stream?"].source, "For memory.");
    await site.resolve("reviewer", pull, (await comments())["Why stream?"].source);
    await site.review("author", pull, { state: "pending", body: "Unsent", comments: [on(4, "Unsent line")] });
    await site.review("reviewer", pull, { state: "pending", body: "Unsent too", comments: [on(4, "Unsent as well")] });
    const before = await comments();
    pushAs(site, "reviewer", repo, BRANCH, { [PATH]: PLAN.replace("Friday", "Monday") }, "Apply suggestion");

    const { comments: all } = await forge.feedback(await forge.findPull(BRANCH));
    const by = Object.fromEntries(all.map((comment) => [comment.body, comment]));
    expect(all).toHaveLength(14);
    expect(all.map(({ source }) => source)).toEqual(Object.values(before).map(({ source }) => source));
    expect(by["Needs work."]).toMatchObject({ kind: "summary", verdict: "changes-requested", blocking: false });
    expect(by["Why three?"]).toMatchObject({ kind: "line", login: "reviewer", access: "write", path: PATH, line: 4 });
    expect(by["Why three?"]).toMatchObject({
      quote: "Retry three times.",
      outdated: false,
      resolved: false,
      blocking: true,
    });
    expect(by["Not Friday."]).toMatchObject({ line: 5, quote: "Ship on Friday.", outdated: true });
    expect(by["Why stream?"].resolved).toBe(true);
    const { conversation } = by["Why stream?"];
    expect(by["For memory."]).toMatchObject({ conversation, login: "author", resolved: true, blocking: false });
    expect(by["Why three?"].conversation).not.toBe(conversation);
    expect(by["General 7\nand more"]).toMatchObject({ kind: "general", blocking: false });
    expect([by["A reader's view."].access, by["A stranger's line."].access]).toEqual(["none", "none"]);

    // Someone who can push but is no administrator learns the same.
    const seen = (await (await as("reviewer", repo)).feedback(pull)).comments;
    expect(seen.map(({ source, access }) => [source, access])).toEqual(
      all.map(({ source, access }) => [source, access]),
    );
  });

  test("a request for changes blocks until it is dismissed or its author approves", async () => {
    const { repo, commit, forge, pull, comments } = await opened();
    const blocking = async () => Object.values(await comments()).flatMap((c) => (c.blocking ? [c.body] : []));
    await site.review("reviewer", pull, { state: "changes-requested", body: "One", comments: [on(3, "Line")] });
    await site.review("reviewer", pull, { state: "changes-requested", body: "Two" });
    await site.review("reviewer", pull, { body: "A remark" });
    const other = await site.review("reader", pull, { state: "changes-requested", body: "Three" });
    expect((await blocking()).sort()).toEqual(["Line", "Three", "Two"]);

    const revised = pushAs(site, "author", repo, BRANCH, { [PATH]: `${PLAN}More.\n` });
    await site.review("reviewer", pull, { state: "approved" });
    expect(await blocking()).toEqual(["Three"]);
    await site.dismiss(pull, other);
    expect(await blocking()).toEqual([]);
    const { reviews } = await forge.feedback(pull);
    expect(reviews.map((review) => [review.login, review.state, review.standing, review.commit])).toEqual([
      ["reviewer", "changes-requested", false, commit],
      ["reviewer", "changes-requested", false, commit],
      ["reviewer", "commented", false, commit],
      ["reader", "dismissed", false, commit],
      ["reviewer", "approved", true, revised],
    ]);
  });

  test("each reply is posted once, in its thread, whoever runs it again and whatever a stranger pastes", async () => {
    const { repo, forge, pull, comments } = await opened();
    await site.review("reviewer", pull, { body: "Summary", comments: [on(3, "Kept line"), on(5, "Cut line")] });
    const general = await site.comment("reviewer", pull, "General");
    const deleted = await site.comment("reviewer", pull, "Never mind");
    await site.replyInThread("reviewer", pull, (await comments())["Kept line"].source, "And another thing");
    const asked = await comments();
    const replies = ["Kept line", "Cut line", "And another thing", "Summary", "General"].map((body) =>
      answer(asked[body]),
    );
    await site.remove("reviewer", pull, deleted);
    await site.comment("stranger", pull, markReply(replies[0]));
    pushAs(site, "author", repo, BRANCH, { [PATH]: "# Plan\n\nStream the rows.\n" });

    for await (const _ of forge.reply(pull, replies)) break;
    const again = await statuses(forge.reply(pull, [...replies, answer(asked["Never mind"])]));
    expect(again).toEqual(["already-posted", "posted", "posted", "posted", "posted", "comment-deleted"]);
    const teammate = await as("reviewer", repo);
    expect(await statuses(teammate.reply(pull, replies))).toEqual(Array(5).fill("already-posted"));

    const feedback = await forge.feedback(pull);
    expect(feedback.replies).toHaveLength(5);
    expect(feedback.comments.map(({ login }) => login)).toEqual([...Array(5).fill("reviewer"), "stranger"]);
    expect(postedReply(feedback, replies[0]).url).toContain(`/${repo}/pull`);
    const posted = await site.posted(pull);
    expect(posted.threads).toEqual([
      ["Kept line", "And another thing", markReply(replies[0]), markReply(replies[2])],
      ["Cut line", markReply(replies[1])],
    ]);
    expect(posted.general.slice(2).map((body) => body.split("\n").slice(2))).toEqual([
      [`In reply to [this review](${asked.Summary.url}):`, "", "Answer to: Summary"],
      [`In reply to [this comment](${asked.General.url}):`, "", "Answer to: General"],
    ]);

    await site.edit("reviewer", pull, general, "General, reworded");
    const reworded = (await comments())["General, reworded"];
    expect(reworded.source).toBe(general);
    expect(await statuses(forge.reply(pull, [answer(reworded)]))).toEqual(["posted"]);
  });

  test("a request from a fork lives on the parent, apart from the parent's branch of the same name", async () => {
    const { repo, forge: upstream } = await opened();
    const fork = await site.fork("stranger", repo);
    const commit = pushAs(site, "stranger", fork, BRANCH, { [PATH]: `${PLAN}From a fork.\n` });
    const forge = await as("stranger", fork);
    expect(await forge.repository()).toMatchObject({ name: fork, parent: { name: repo, defaultBranch: "main" } });
    expect(await forge.findPull(BRANCH)).toBeUndefined();
    const pull = await forge.createPull(request(repo));
    expect(await forge.findPull(BRANCH)).toMatchObject({ repository: repo, number: 2, head: commit });
    expect(await upstream.findPull(BRANCH)).toMatchObject({ number: 1 });

    await site.review("reviewer", pull, { comments: [on(6, "From a maintainer")] });
    await site.review("reader", pull, { body: "From a reader" });
    await site.comment("author", pull, "From the owner");
    const { comments } = await forge.feedback(pull);
    expect(Object.fromEntries(comments.map(({ login, access }) => [login, access]))).toEqual({
      reviewer: "write",
      reader: "none",
      author: "write",
    });
    expect(await statuses(forge.reply(pull, [answer(comments[0])]))).toEqual(["posted"]);
    expect(await statuses(forge.reply(pull, [answer(comments[0])]))).toEqual(["already-posted"]);
  });

  test("a repository that is not there is named", async () => {
    await expect((await as("author", "author/missing")).findPull(BRANCH)).rejects.toMatchObject({
      code: "forge-not-found",
      message: expect.stringContaining("author/missing"),
    });
  });
});
