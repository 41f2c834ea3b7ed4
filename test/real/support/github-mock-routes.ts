// The part of GitHub's API that `bf` uses, over the mock's state.
import { crc32 } from "node:zlib";

export class Refusal extends Error {
  constructor(status, message, { headers = {}, errors } = {}) {
    super(message);
    Object.assign(this, {
      status,
      headers,
      body: { message, documentation_url: "https://docs.github.com/rest", errors },
    });
  }
}

function invalid(message) {
  return new Refusal(422, "Validation Failed", { errors: [{ code: "custom", message }] });
}

function found(thing) {
  if (!thing) throw new Refusal(404, "Not Found");
  return thing;
}

/** What a workflow's token acts as. It has no account of its own to read. */
export const ACTIONS = "github-actions[bot]";
/** Copilot's reviews have this login, and their comments have `Copilot`, with the same id. */
export const COPILOT = "copilot-pull-request-reviewer[bot]";

const user = (login) =>
  login === null ? null : { login, id: crc32(login), type: login.endsWith("[bot]") ? "Bot" : "User" };

export function routesOver(world) {
  const repoOf = ({ owner, repo }) => found(world.repos.get(`${owner}/${repo}`));
  const pullOf = (at) => found(repoOf(at).pulls[Number(at.pull_number ?? at.issue_number) - 1]);
  const link = (pull, anchor = "") => `https://${world.host}/${pull.repository}/pull/${pull.number}${anchor}`;
  const showRepo = (name) => ({ full_name: name, default_branch: "main" });
  const written = ({ id, login, body, at }) => ({ id, user: user(login), body, created_at: at, updated_at: at });
  // Everybody is a MEMBER, which says nothing of the right to push.
  const member = { author_association: "MEMBER" };

  const showPull = (pull) => ({
    number: pull.number,
    html_url: link(pull),
    state: pull.state,
    draft: pull.draft,
    title: pull.title,
    body: pull.body || null,
    user: user(pull.login),
    created_at: pull.at,
    merged_at: pull.mergedAt ?? null,
    head: { ref: pull.branch, sha: world.headOf(pull), repo: showRepo(pull.from) },
    base: { ref: pull.base, repo: showRepo(pull.repository) },
  });
  const showGeneral = (pull, comment) => ({
    ...written(comment),
    ...member,
    html_url: link(pull, `#issuecomment-${comment.id}`),
  });
  const showLine = (pull, comment) => ({
    ...written(comment),
    ...member,
    ...(comment.login === COPILOT && { user: { ...user(COPILOT), login: "Copilot" } }),
    html_url: link(pull, `#discussion_r${comment.id}`),
    pull_request_review_id: comment.review.id,
    in_reply_to_id: comment.thread.comments[0] === comment ? undefined : comment.thread.comments[0].id,
    path: comment.thread.path,
    diff_hunk: comment.thread.hunk,
    side: "RIGHT",
    subject_type: comment.thread.line ? "line" : "file",
    // GitHub sends null for an outdated line, which its description does not allow. Both read the same.
    line: world.isOutdated(pull, comment.thread) ? undefined : comment.thread.line,
    original_line: comment.thread.line,
    original_start_line: comment.thread.from,
    original_commit_id: comment.thread.commit,
  });
  const showReview = (pull, { id, login, body, state, commit, at }) => ({
    ...member,
    id,
    user: user(login),
    body,
    state,
    commit_id: commit,
    html_url: link(pull, `#pullrequestreview-${id}`),
    submitted_at: state === "PENDING" ? undefined : at,
  });
  const visibleTo = (login) => (review) => review.state !== "PENDING" || review.login === login;

  function checkText(body) {
    if ([...(body ?? "")].length > 65_536) throw invalid("Body is too long (maximum is 65536 characters)");
  }

  const rest = {
    "GET /user": ({ login }) => {
      if (login === ACTIONS) throw new Refusal(403, "Resource not accessible by integration");
      return { login, user_view_type: "private" };
    },
    "GET /repos/{owner}/{repo}/branches/{branch}": ({ at }) => {
      found(world.tipOf(repoOf(at).name, at.branch));
      return { name: at.branch };
    },
    "GET /repos/{owner}/{repo}": ({ at }) => {
      const { name, parent } = repoOf(at);
      return { ...showRepo(name), fork: Boolean(parent), parent: parent && showRepo(parent) };
    },
    "GET /repos/{owner}/{repo}/collaborators/{username}/permission": ({ at, login }) => {
      const { writers } = repoOf(at);
      if (!writers.has(login)) throw new Refusal(403, "Must have push access to view collaborator permission.");
      if (/\[bot\]$|^Copilot$/.test(at.username)) throw new Refusal(404, `${at.username} is not a user`);
      const permission = writers.has(at.username) ? "write" : "read";
      return { permission, role_name: permission, user: user(at.username) };
    },
    "GET /repos/{owner}/{repo}/pulls": ({ at }) =>
      repoOf(at)
        .pulls.filter((pull) => at.state === "all" || pull.state === (at.state ?? "open"))
        .filter((pull) => !at.head || at.head === `${pull.from.split("/")[0]}:${pull.branch}`)
        .map(showPull)
        .reverse(),
    "POST /repos/{owner}/{repo}/pulls": ({ at, login, body: { head, base, title, body, draft = false } }) => {
      const repo = repoOf(at);
      const [branch, owner = at.owner] = head.split(":").reverse();
      const from = `${owner}/${at.repo}`;
      if (!world.repos.get(from)?.writers.has(login)) throw new Refusal(403, "Resource not accessible by this token");
      if (!world.tipOf(from, branch) || !world.tipOf(repo.name, base)) throw invalid("head or base is invalid");
      world.git(repo.name, "fetch", "-q", `../../${from}.git`, branch);
      if (!world.git(repo.name, "rev-list", "--boundary", "FETCH_HEAD", `^${base}`).includes("-")) {
        throw invalid(`The ${branch} branch has no history in common with ${base}`);
      }
      if (repo.pulls.some((pull) => pull.state === "open" && pull.from === from && pull.branch === branch)) {
        throw invalid(`A pull request already exists for ${owner}:${branch}.`);
      }
      checkText(body);
      const fields = { repository: repo.name, number: repo.pulls.length + 1, from, branch, base, title, body, draft };
      repo.pulls.push({ ...world.stamp(login), ...fields, state: "open", reviews: [], threads: [], general: [] });
      return showPull(repo.pulls.at(-1));
    },
    "GET /repos/{owner}/{repo}/pulls/{pull_number}": ({ at }) => showPull(pullOf(at)),
    "PATCH /repos/{owner}/{repo}/pulls/{pull_number}": ({ at, login, body }) => {
      const pull = pullOf(at);
      if (pull.login !== login && !repoOf(at).writers.has(login)) throw new Refusal(403, "Must have push access");
      checkText(body.body);
      return showPull(Object.assign(pull, body));
    },
    "GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews": ({ at, login }) =>
      pullOf(at)
        .reviews.filter(visibleTo(login))
        .map((review) => showReview(pullOf(at), review)),
    "GET /repos/{owner}/{repo}/pulls/{pull_number}/comments": ({ at, login }) =>
      pullOf(at)
        .threads.flatMap((thread) => thread.comments)
        .filter((comment) => visibleTo(login)(comment.review))
        .sort((a, b) => a.id - b.id)
        .map((comment) => showLine(pullOf(at), comment)),
    "POST /repos/{owner}/{repo}/pulls/{pull_number}/comments/{comment_id}/replies": ({ at, login, body: { body } }) => {
      // Only the first comment of a thread can be replied to.
      const thread = found(pullOf(at).threads.find(({ comments }) => comments[0].id === Number(at.comment_id)));
      if (pullOf(at).reviews.some((review) => review.state === "PENDING" && review.login === login)) {
        throw invalid("user_id can only have one pending review per pull request");
      }
      checkText(body);
      return showLine(pullOf(at), world.addReply(login, pullOf(at), thread, body));
    },
    "GET /repos/{owner}/{repo}/issues/{issue_number}/comments": ({ at }) =>
      pullOf(at).general.map((comment) => showGeneral(pullOf(at), comment)),
    "POST /repos/{owner}/{repo}/issues/{issue_number}/comments": ({ at, login, body: { body } }) => {
      checkText(body);
      pullOf(at).general.push({ ...world.stamp(login), body });
      return showGeneral(pullOf(at), pullOf(at).general.at(-1));
    },
  };

  const connection =
    (nodes, most = world.pageSize) =>
    ({ first, after }) => {
      if (!(first >= 1 && first <= 100)) throw new Error("A connection needs `first`, from 1 to 100.");
      const start = Number(after ?? 0);
      const end = start + Math.min(first, most);
      return { nodes: nodes.slice(start, end), pageInfo: { hasNextPage: end < nodes.length, endCursor: String(end) } };
    };

  const graph = {
    repository: ({ owner, name }) => ({
      pullRequest({ number }) {
        const at = { owner, repo: name, pull_number: number };
        const pull = pullOf(at);
        const threads = pull.threads.map((thread) => ({
          isResolved: thread.resolved,
          isOutdated: world.isOutdated(pull, thread),
          comments: connection(thread.comments.map(({ id }) => ({ fullDatabaseId: String(id) }))),
        }));
        const reviews = pull.reviews.map(({ login }) => ({
          author: login && { __typename: "User", login },
          authorCanPushToRepository: repoOf(at).writers.has(login),
        }));
        return { reviewThreads: connection(threads), reviews: connection(reviews) };
      },
    }),
  };

  return { rest, graph };
}
