// A GitHub for the real `gh`, on a unix socket, over real bare repositories. Nothing leaves the machine: gh sends every
// request to the socket, and git reaches the repositories through a stand-in for ssh.
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { text } from "node:stream/consumers";
import { cleanEnv, gitIn, writeFiles } from "../../support/scratch.ts";
import { answerFaults, completeAnswer, requestFaults, runQuery } from "./github-contract.ts";
import { ACTIONS, Refusal, routesOver } from "./github-mock-routes.ts";
import { ACCOUNTS, cloneAs, findTool, pushAs } from "./tools.ts";

const STATES = {
  approved: "APPROVED",
  "changes-requested": "CHANGES_REQUESTED",
  commented: "COMMENTED",
  pending: "PENDING",
};

function createWorld(dir, host) {
  const env = cleanEnv(join(dir, "server"));
  const git = (repo, ...args) => gitIn(join(dir, "repos", `${repo}.git`), env)(...args);
  const files = new Map();
  // Beyond 32 bits, as GitHub's ids are.
  let id = 5_000_000_000;
  let seconds = 0;
  const world = {
    host,
    git,
    pageSize: 3,
    repos: new Map(),
    stamp: (login) => ({ id: id++, login, at: new Date(Date.UTC(2025, 0, 1, 0, 0, seconds++)).toISOString() }),
    tipOf: (repo, branch) => git(repo, "for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`),
    headOf(pull) {
      const tip = pull.state === "open" ? world.tipOf(pull.from, pull.branch) : "";
      if (tip && tip !== pull.head) {
        git(pull.repository, "fetch", "-q", `../../${pull.from}.git`, `+${pull.branch}:refs/pull/${pull.number}/head`);
        pull.head = tip;
      }
      return pull.head;
    },
    linesOf(pull, path) {
      const name = `${world.headOf(pull)}:${path}`;
      if (!files.has(name)) files.set(name, git(pull.repository, "show", name).split("\n"));
      return files.get(name);
    },
    isOutdated: (pull, { path, line, lines }) => Boolean(line) && !world.linesOf(pull, path).includes(lines[line - 1]),
    addReview(login, pull, state, body) {
      pull.reviews.push({ ...world.stamp(login), state, body, commit: world.headOf(pull) });
      return pull.reviews.at(-1);
    },
    /** On GitHub a reply comes with an empty review of its own. */
    addReply(login, pull, thread, body) {
      const review = world.addReview(login, pull, "COMMENTED", "");
      thread.comments.push({ ...world.stamp(login), body, review, thread });
      return thread.comments.at(-1);
    },
  };
  return world;
}

function matchRoute(routes, method, path) {
  for (const route of Object.keys(routes)) {
    const match = new RegExp(`^${route.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`).exec(`${method} ${path}`);
    const parameters = Object.entries(match?.groups ?? {}).map(([name, value]) => [name, decodeURIComponent(value)]);
    if (match) return { route, parameters: Object.fromEntries(parameters) };
  }
  return {};
}

/**
 * It has the same methods as the test Gitea. Call `stop` when done: it throws if any request or answer broke GitHub's
 * description. `requests` lists what came in. `intercept(request)` may return `{ status, headers, body }` to answer in
 * the mock's place, or `"hang"`, or `"drop"` to carry the request out and lose the answer.
 */
export async function startGithub({ host = "gh.invalid" } = {}) {
  const dir = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "bf-github-")));
  const world = createWorld(dir, host);
  const { rest, graph } = routesOver(world);
  const tokens = Object.fromEntries([...ACCOUNTS, ACTIONS].map((login) => [login, crypto.randomUUID()]));
  const faults = [];
  writeFiles(dir, { "ssh.sh": `cd '${dir}/repos' && eval "git \${2#git-}"\n` });
  fs.mkdirSync(join(dir, "bin"));
  fs.symlinkSync(findTool("gh"), join(dir, "bin", "gh"));

  function page(url, items) {
    const size = Math.min(Number(url.searchParams.get("per_page") ?? 30), world.pageSize);
    const number = Number(url.searchParams.get("page") ?? 1);
    const next = new URL(url);
    next.searchParams.set("page", number + 1);
    const headers = number * size < items.length ? { link: `<${next}>; rel="next"` } : {};
    return { headers, body: items.slice((number - 1) * size, number * size) };
  }

  async function answer({ method, url, path, login, body }) {
    if (path === "/graphql" && login) {
      const result = await runQuery(body, graph);
      faults.push(...(result.errors ?? []).map((error) => `GraphQL: ${error.message}`));
      return { status: 200, body: result };
    }
    const { route, parameters } = matchRoute(rest, method, path);
    if (!route) throw new Error(`The mock has no ${method} ${path}.`);
    const at = { ...parameters, ...Object.fromEntries(url.searchParams) };
    faults.push(...requestFaults(route, at, body).map((fault) => `Request to ${route}: ${fault}`));
    let given = null;
    try {
      if (!login) throw new Refusal(401, "Bad credentials");
      const result = rest[route]({ at, login, body });
      given = {
        status: method === "POST" ? 201 : 200,
        ...(Array.isArray(result) ? page(url, result) : { body: result }),
      };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      given = error;
    }
    const complete = completeAnswer(route, given.status, given.body);
    faults.push(...answerFaults(route, given.status, complete).map((fault) => `Answer of ${route}: ${fault}`));
    return { status: given.status, headers: given.headers, body: complete };
  }

  const server = createServer(async (incoming, response) => {
    try {
      const url = new URL(incoming.url, `https://${incoming.headers.host}`);
      const { authorization } = incoming.headers;
      const sent = await text(incoming);
      const request = {
        method: incoming.method,
        url,
        path: url.pathname.replace(/^\/api(\/v3)?/, ""),
        authorization,
        login: Object.keys(tokens).find((login) => authorization?.endsWith(` ${tokens[login]}`)),
        body: sent ? JSON.parse(sent) : undefined,
      };
      site.requests.push(request);
      const instead = site.intercept?.(request);
      if (instead === "hang") return;
      const { status, headers, body } = instead?.status ? instead : await answer(request);
      if (instead === "drop") return void response.destroy();
      const type = typeof body === "string" ? "text/html" : "application/json; charset=utf-8";
      response.writeHead(status, { "content-type": type, ...headers });
      response.end(typeof body === "string" ? body : JSON.stringify(body));
    } catch (error) {
      faults.push(error.stack);
      response.writeHead(500).end();
    }
  });
  await once(server.listen(join(dir, "socket")), "listening");

  const stored = ({ repository, number }) => world.repos.get(repository).pulls[number - 1];
  const named = (items, source) => items.find(({ id }) => source.endsWith(`:${id}`));
  const threadOf = (pull, source) => stored(pull).threads.find(({ comments }) => named(comments, source));

  const site = {
    dir,
    tokens,
    requests: [],
    intercept: undefined,
    remote: (repo) => `git@${host}:${repo}.git`,

    /** The login is stored as `gh auth login` stores it, so no variable names the host. */
    env(login) {
      const home = join(dir, "homes", login);
      writeFiles(home, {
        ".config/gh/config.yml": `version: "1"\nhttp_unix_socket: ${join(dir, "socket")}\n`,
        ".config/gh/hosts.yml": `"${host}":\n  user: "${login}"\n  oauth_token: ${tokens[login]}\n`,
      });
      return {
        ...cleanEnv(home, login),
        PATH: [join(dir, "bin"), process.env.PATH].join(delimiter),
        GH_TELEMETRY: "false",
        GIT_SSH_COMMAND: `sh '${join(dir, "ssh.sh")}'`,
        GIT_SSH_VARIANT: "simple",
      };
    },

    /** With null for `files`, it is empty. */
    async addRepo(name, files = { "README.md": "# Sample\n" }) {
      const repo = `author/${name}`;
      fs.mkdirSync(join(dir, "repos", `${repo}.git`), { recursive: true });
      world.git(repo, "init", "-q", "--bare");
      world.repos.set(repo, { name: repo, writers: new Set(["author", "reviewer", ACTIONS]), pulls: [] });
      if (files) pushAs(site, "author", repo, "main", files, "Start");
      return repo;
    },

    async fork(login, parent) {
      const name = `${login}/${parent.split("/")[1]}`;
      world.git(parent, "clone", "-q", "--bare", ".", join(dir, "repos", `${name}.git`));
      world.repos.set(name, { name, parent, writers: new Set([login]), pulls: [] });
      return name;
    },

    /** A comment may also have `from`, the first line of a range, or no `line`, for the whole file. */
    async review(login, pull, { state = "commented", body = "", comments = [] }) {
      const review = world.addReview(login, stored(pull), STATES[state], body);
      for (const { path, line, from, body } of comments) {
        const lines = world.linesOf(stored(pull), path);
        const added = lines.slice(0, line).map((content) => `+${content}`);
        const hunk = line ? [`@@ -0,0 +1,${lines.length} @@`, ...added].join("\n") : "";
        const thread = { path, line, from, lines, hunk, commit: review.commit, resolved: false, comments: [] };
        thread.comments.push({ ...world.stamp(login), body, review, thread });
        stored(pull).threads.push(thread);
      }
      return `review:${review.id}`;
    },

    async comment(login, pull, body) {
      stored(pull).general.push({ ...world.stamp(login), body });
      return `general:${stored(pull).general.at(-1).id}`;
    },
    async posted(pull) {
      const texts = (comments) => comments.map(({ body }) => body);
      return {
        threads: stored(pull).threads.map(({ comments }) => texts(comments)),
        general: texts(stored(pull).general),
      };
    },
    replyInThread: async (login, pull, source, body) =>
      world.addReply(login, stored(pull), threadOf(pull, source), body),
    resolve: async (_login, pull, source) => Object.assign(threadOf(pull, source), { resolved: true }),
    edit: async (_login, pull, source, body) => Object.assign(named(stored(pull).general, source), { body }),
    async remove(_login, pull, source) {
      const { general } = stored(pull);
      general.splice(general.indexOf(named(general, source)), 1);
    },
    dismiss: async (pull, source) => Object.assign(named(stored(pull).reviews, source), { state: "DISMISSED" }),
    describe: async (pull, body) => Object.assign(stored(pull), { body }),
    close: async (pull) => Object.assign(stored(pull), { state: "closed" }),

    async squash(pull) {
      const { repository, from, branch, base, title, number } = stored(pull);
      const head = world.headOf(stored(pull));
      const { git } = cloneAs(site, "author", repository);
      git("fetch", "-q", "origin", `refs/pull/${number}/head`);
      git("checkout", "-q", base);
      git("merge", "-q", "--squash", head);
      git("commit", "-qm", `${title} (#${number})`);
      git("push", "-q", "origin", base);
      world.git(from, "branch", "-D", branch);
      Object.assign(stored(pull), { state: "closed", mergedAt: world.stamp().at });
    },

    async stop() {
      server.closeAllConnections();
      await once(server.close(), "close");
      fs.rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
      if (faults.length > 0) throw new Error(`GitHub's description was broken:\n${[...new Set(faults)].join("\n")}`);
    },
  };
  return site;
}
