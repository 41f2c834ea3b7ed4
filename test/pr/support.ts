// The least of Gitea's API that the commands need, on loopback, over a bare repository. The real one is in test/real.
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { council } from "../support/council.ts";
import { gitIn, scratchRepo, writeFiles } from "../support/scratch.ts";

export const BRANCH = "plan/export";
export const REVIEW = `${BRANCH}.review-1`;
export const PLAN = ".botference/sessions/export/implementation-plan.md";
const REPO = "author/sample";

export async function serve(bare) {
  let id = 0;
  const stamp = (login) => {
    const at = new Date(Date.UTC(2025, 0, 1, 0, 0, ++id)).toISOString();
    const html_url = `${site.pull.html_url}#issuecomment-${id}`;
    return { id, user: { login }, html_url, created_at: at, submitted_at: at };
  };
  const tip = (branch = site.pull.branch) => bare("rev-parse", branch);
  const listed = ({ branch, ...pull }) => ({
    ...pull,
    head: { label: branch, sha: tip(branch), repo: { full_name: REPO } },
  });
  const site = {
    pulls: [],
    get pull() {
      return site.pulls.at(-1);
    },
    /** Returns a status with which to refuse a request. */
    refuse: (_method, _path) => undefined,
    comment(login, body) {
      site.pull.general.push({ ...stamp(login), body });
      return site.pull.general.at(-1);
    },
    review(login, state, body, lines = []) {
      const comments = lines.map(({ line, body, path = PLAN }) => {
        const diff_hunk = `@@ -0,0 +1 @@\n+${bare("show", `${tip()}:${path}`).split("\n")[line - 1]}`;
        return { ...stamp(login), body, path, diff_hunk, position: line, original_position: 0 };
      });
      site.pull.reviews.push({
        ...stamp(login),
        state,
        body,
        comments,
        comments_count: lines.length,
        commit_id: tip(),
      });
      return site.pull.reviews.at(-1);
    },
    replies: () =>
      [...site.pull.reviews.flatMap(({ comments }) => comments), ...site.pull.general]
        .map(({ body }) => body)
        .filter((body) => body.startsWith("<!-- botference:reply")),
  };
  const routes = {
    "GET version": () => ({ version: "1" }),
    "GET user": () => ({ login: "author" }),
    "GET ": () => ({ full_name: REPO, default_branch: "main" }),
    "GET collaborators/([^/]+)/permission": (_, login) => ({ permission: login === "stranger" ? "read" : "write" }),
    "GET pulls": ({ state }) => site.pulls.filter((pull) => pull.state === state).map(listed),
    "POST pulls": ({ title, body, base: ref, head: from }) => {
      const number = site.pulls.length + 1;
      const base = { ref, repo: { full_name: REPO } };
      const head = { id: number, number, html_url: `${site.url}/pulls/${number}`, user: { login: "author" } };
      const created_at = new Date().toISOString();
      const branch = from.split(":").at(-1);
      site.pulls.push({ ...head, created_at, state: "open", title, body, base, branch, reviews: [], general: [] });
      return listed(site.pull);
    },
    "GET pulls/\\d+": () => listed(site.pull),
    "PATCH pulls/\\d+": ({ base = site.pull.base.ref, ...change }) =>
      listed(Object.assign(site.pull, change, { base: { ...site.pull.base, ref: base } })),
    "GET pulls/\\d+/reviews": () => site.pull.reviews,
    "GET pulls/\\d+/reviews/(\\d+)/comments": (_, id) => site.pull.reviews.find((review) => review.id === +id).comments,
    "POST pulls/\\d+/reviews": ({ comments: [{ new_position: line, ...rest }] }) =>
      site.review("author", "COMMENT", "", [{ line, ...rest }]),
    "GET issues/\\d+/comments": () => site.pull.general,
    "POST issues/\\d+/comments": ({ body }) => site.comment("author", body),
    "GET contents/(.*)": ({ ref }, path) => ({
      content: Buffer.from(bare("show", `${ref}:${path}`)).toString("base64"),
    }),
  };
  const server = createServer(async (request, response) => {
    const { method } = request;
    const url = new URL(request.url, site.url);
    const path = url.pathname.replace(new RegExp(`^/api/v1/(repos/${REPO}/?)?`), "");
    const input = method === "GET" ? Object.fromEntries(url.searchParams) : await json(request);
    const match = (route) => new RegExp(`^${route}$`).exec(`${method} ${path}`);
    const route = Object.keys(routes).find(match);
    const status = site.refuse(method, path) ?? (route ? 200 : 404);
    response.writeHead(status).end(JSON.stringify(status === 200 ? routes[route](input, match(route)[1]) : {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(site, { url: `http://127.0.0.1:${server.address().port}/${REPO}` });
}

/** A drafted session called `export`, in a clone whose remote is the mock. `clone` makes another. */
export async function drafted(script = {}, prepare = (_repo) => {}) {
  const repo = scratchRepo();
  const path = join(repo.top, "remote.git");
  repo.git("clone", "-q", "--bare", ".", path);
  const bare = gitIn(path, repo.env);
  const site = await serve(bare);
  repo.git("config", "--global", `url.${path}.insteadOf`, `${site.url}.git`);
  repo.git("remote", "add", "origin", `${site.url}.git`);
  repo.git("fetch", "-q");
  prepare(repo);
  const env = { ...repo.env, GITEA_TOKEN: "made-up" };
  const author = council(script, { repo: { ...repo, env } });
  await author.ok("new", "Export");
  await author.ok("ask", "@claude", "Batch or stream?");
  await author.ok("draft");

  let clones = 0;
  function clone() {
    const dir = join(repo.top, `clone-${++clones}`);
    repo.git("clone", "-q", `${site.url}.git`, dir);
    return council({}, { repo: { dir, env, git: gitIn(dir, env) } });
  }
  /** What accepting a suggestion does. */
  function suggest(from, to) {
    const { dir, git } = clone();
    git("checkout", "-q", site.pull.branch);
    writeFiles(dir, { [PLAN]: `${git("show", `HEAD:${PLAN}`).replace(from, to)}\n` });
    git("commit", "-qam", "Apply a suggestion");
    git("push", "-q");
  }
  return { ...author, site, bare, clone, suggest, path };
}

export async function opened(script) {
  const author = await drafted(script);
  await author.ok("pr");
  return author;
}

/** Types each answer at its question, and the last at every later one. */
export function terminal(...typed) {
  const [stdin, stderr] = [0, 1].map(() => Object.assign(new PassThrough(), { isTTY: true }));
  stderr.on(
    "data",
    (text) => String(text).includes("[y/N]") && stdin.write(`${typed.length > 1 ? typed.shift() : typed[0]}\n`),
  );
  return { stdin, stderr };
}
