// A real Gitea on loopback. It has the same methods as the GitHub mock, so one scenario can run on both.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { vi } from "vitest";
import { cleanEnv, writeFiles } from "../../support/scratch.ts";
import { ACCOUNTS, findTool, pushAs } from "./tools.ts";

const NOBODY = 65534;
const EVENTS = {
  approved: "APPROVED",
  "changes-requested": "REQUEST_CHANGES",
  commented: "COMMENT",
  pending: "PENDING",
};
const SOON = { timeout: 60_000, interval: 200 };

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Pages hold three items, so that every list of a test has several. */
function settings(home, port) {
  return `WORK_PATH = ${home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
MAX_RESPONSE_ITEMS = 3
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`;
}

/** Starts the server in a folder of its own. Gitea refuses to run as root, so root runs it as nobody. */
async function launch(dir, password) {
  const home = join(dir, "server");
  const port = await freePort();
  writeFiles(home, { "app.ini": settings(home, port) });
  let program = findTool("gitea");
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) {
    // The project may be in a folder that only root can enter.
    fs.copyFileSync(program, join(home, "gitea"));
    program = join(home, "gitea");
    fs.chmodSync(dir, 0o755);
    for (const path of [home, join(home, "app.ini")]) fs.chownSync(path, NOBODY, NOBODY);
  }
  const options = { cwd: home, env: { PATH: process.env.PATH, HOME: home, USER: "gitea" }, ...user };
  const config = ["--config", join(home, "app.ini")];
  const run = (...args) => execFileSync(program, [...args, ...config], { ...options, encoding: "utf8", stdio: "pipe" });
  run("migrate");
  const tokens = {};
  for (const login of ACCOUNTS) {
    const account = ["--username", login, "--email", `${login}@example.invalid`, "--password", password];
    const said = run("admin", "user", "create", ...account, "--must-change-password=false", "--access-token");
    tokens[login] = /\b[\da-f]{40}\b/.exec(said)[0];
  }
  const log = fs.openSync(join(dir, "log"), "w");
  const child = spawn(program, ["web", ...config], { ...options, stdio: ["ignore", log, log] });
  fs.closeSync(log);
  return { child, tokens, url: `http://127.0.0.1:${port}` };
}

/** Call `stop` when done. A `pull` is anything with `repository` and `number`; a `source` is a comment's. */
export async function startGitea() {
  const dir = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "bf-gitea-")));
  const password = crypto.randomUUID();
  const { child, tokens, url } = await launch(dir, password);
  const exited = once(child, "exit");

  async function api(login, method, path, body) {
    const headers = { authorization: `token ${tokens[login]}`, "content-type": "application/json" };
    const response = await fetch(`${url}/api/v1/${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  /** Submits a form of the web pages, for what the API cannot do. */
  async function submit(login, path, fields) {
    const cookies = new Map();
    async function visit(page, form) {
      const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
      const body = form && new URLSearchParams({ _csrf: cookies.get("_csrf") ?? "", ...form });
      const method = form ? "POST" : "GET";
      const response = await fetch(`${url}/${page}`, { method, body, headers: { cookie }, redirect: "manual" });
      for (const set of response.headers.getSetCookie()) cookies.set(...set.split(";")[0].split("="));
      if (response.status >= 400) throw new Error(`${page}: ${response.status}`);
      await response.text();
    }
    await visit("user/login", { user_name: login, password });
    await visit("user/settings");
    await visit(path, fields);
  }

  const pathOf = (pull, kind = "pulls") => `repos/${pull.repository}/${kind}/${pull.number}`;
  const idOf = (source) => source.split(":")[1];

  async function lineComments(pull) {
    const all = [];
    for (let page = 1; ; page++) {
      const reviews = await api("author", "GET", `${pathOf(pull)}/reviews?page=${page}`);
      if (reviews.length === 0) return all.sort((a, b) => a.id - b.id);
      for (const { id } of reviews) all.push(...(await api("author", "GET", `${pathOf(pull)}/reviews/${id}/comments`)));
    }
  }

  const site = {
    dir,
    url,
    tokens,
    api,
    remote: (repo) => `${url}/${repo}.git`,

    env(login) {
      const home = join(dir, "homes", login);
      const env = cleanEnv(home, login);
      const header = `Authorization: token ${tokens[login]}`;
      fs.appendFileSync(join(home, ".gitconfig"), `[http "${url}/"]\nextraHeader = ${header}\n`);
      return { ...env, GIT_TERMINAL_PROMPT: "0", GITEA_TOKEN: tokens[login] };
    },

    /** A public repository of `author`, with one commit on `main`. */
    async addRepo(name, files = { "README.md": "# Sample\n" }) {
      const repo = `author/${name}`;
      await api("author", "POST", "user/repos", { name, default_branch: "main" });
      await api("author", "PUT", `repos/${repo}/collaborators/reviewer`, { permission: "write" });
      await api("author", "PUT", `repos/${repo}/collaborators/reader`, { permission: "read" });
      pushAs(site, "author", repo, "main", files, "Start");
      await vi.waitUntil(async () => !(await api("author", "GET", `repos/${repo}`)).empty, SOON);
      return repo;
    },

    fork: async (login, repo) => (await api(login, "POST", `repos/${repo}/forks`, {})).full_name,

    /** `state` is one of a `Review`, or `pending`. Each comment has a `path`, a `line` and a `body`. */
    async review(login, pull, { state = "commented", body = "", comments = [] }) {
      // Gitea moves the request's own ref a moment after a push, and a review is given on that ref.
      const { head } = await api(login, "GET", pathOf(pull));
      const ref = `repos/${pull.repository}/git/refs/pull/${pull.number}/head`;
      await vi.waitUntil(async () => [await api(login, "GET", ref)].flat()[0].object.sha === head.sha, SOON);
      const lines = comments.map(({ line, ...comment }) => ({ ...comment, new_position: line }));
      const review = await api(login, "POST", `${pathOf(pull)}/reviews`, {
        event: EVENTS[state],
        body,
        comments: lines,
      });
      return `review:${review.id}`;
    },

    comment: async (login, pull, body) =>
      `general:${(await api(login, "POST", `${pathOf(pull, "issues")}/comments`, { body })).id}`,

    /** What people see: the texts of each line thread, and those of the general comments. */
    async posted(pull) {
      const threads = new Map();
      for (const { path, position, body } of await lineComments(pull)) {
        threads.set(`${position} ${path}`, [...(threads.get(`${position} ${path}`) ?? []), body]);
      }
      const general = await api("author", "GET", `${pathOf(pull, "issues")}/comments`);
      return { threads: [...threads.values()], general: general.map(({ body }) => body) };
    },

    async replyInThread(login, pull, source, content) {
      const first = (await lineComments(pull)).find(({ id }) => `line:${id}` === source);
      const { path, position: line, pull_request_review_id: reply } = first;
      const form = { origin: "timeline", side: "proposed", path, line, reply, content, single_review: "true" };
      await submit(login, `${pull.repository}/pulls/${pull.number}/files/reviews/comments`, form);
    },

    resolve: (login, pull, source) =>
      submit(login, `${pull.repository}/issues/resolve_conversation`, {
        origin: "timeline",
        action: "Resolve",
        comment_id: idOf(source),
      }),
    /** For a general comment, as is `remove`. */
    edit: (login, pull, source, body) =>
      api(login, "PATCH", `repos/${pull.repository}/issues/comments/${idOf(source)}`, { body }),
    remove: (login, pull, source) => api(login, "DELETE", `repos/${pull.repository}/issues/comments/${idOf(source)}`),
    dismiss: (pull, source) =>
      api("author", "POST", `${pathOf(pull)}/reviews/${idOf(source)}/dismissals`, { message: "Settled." }),
    describe: (pull, body) => api("author", "PATCH", pathOf(pull), { body }),
    close: (pull) => api("author", "PATCH", pathOf(pull), { state: "closed" }),
    /** Gitea refuses while it is still checking for conflicts. The branch is deleted afterwards. */
    squash: (pull) =>
      vi.waitFor(
        () => api("author", "POST", `${pathOf(pull)}/merge`, { Do: "squash", delete_branch_after_merge: true }),
        SOON,
      ),

    async stop() {
      child.kill("SIGKILL");
      await exited;
      fs.rmSync(dir, { recursive: true, force: true, maxRetries: 10 });
    },
  };

  try {
    await vi.waitFor(() => api("author", "GET", "user"), SOON);
  } catch (error) {
    const log = fs.readFileSync(join(dir, "log"), "utf8");
    await site.stop();
    throw new Error(`Gitea did not start:\n${log}`, { cause: error });
  }
  return site;
}
