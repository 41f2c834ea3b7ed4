// GitHub and GitHub Enterprise. REST does most of it. GraphQL tells which threads are resolved, and which reviewers can
// push.

import * as v from "valibot";
import { BfError, tolerate } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";
import type { Adapter } from "../adapter.ts";
import {
  Api,
  type CallOptions,
  MOST_PAGES,
  memoized,
  RETRY,
  rateLimited,
  type Schema,
  unexpectedAnswer,
  urlPath,
} from "../api.ts";
import type { Pull } from "../forge.ts";
import { CommonPull, commonPull, Login, ownerOf, Posted, pathOf, Text } from "../shapes.ts";
import { ghTransport } from "./gh.ts";
import { GithubComment, GithubLineComment, GithubReview, listingOf, Thread } from "./listing.ts";

const ListedPull = v.object({
  ...CommonPull.entries,
  merged_at: v.nullish(v.string()),
  head: v.object({ ref: v.string(), sha: v.string(), repo: v.nullish(v.object({ full_name: v.string() })) }),
});
const Reviewer = v.object({ author: Login, authorCanPushToRepository: v.boolean() });
const Problems = v.optional(v.array(v.object({ type: Text, message: v.string() })), []);

function pullOf(listed: v.InferOutput<typeof ListedPull>): Pull {
  return commonPull(listed, listed.head.sha, Boolean(listed.merged_at));
}

const pullSchema = v.pipe(ListedPull, v.transform(pullOf));

export function githubAdapter(host: string, repository: string, options: CallOptions): Adapter {
  const api = new Api(ghTransport(host, options));
  const site = `https://${host}`;

  /** The Link header says whether there is more. Where it points is never followed. */
  async function everyPage<T>(doing: string, path: string, item: Schema<T>, query = "") {
    const items: T[] = [];
    for (let page = 1; page <= MOST_PAGES; page++) {
      const call = { path: `${path}?${query}per_page=100&page=${page}` };
      const { data, headers } = await api.call(doing, call, v.array(item));
      items.push(...data);
      if (!headers.get("link")?.includes('rel="next"')) return items;
    }
    throw unexpectedAnswer(host, "a list that does not end");
  }

  /** Every item of one GraphQL list of the request `number`, such as `reviewThreads`, with these `fields`. */
  async function everyNode<T>(name: string, number: number, list: string, fields: string, node: Schema<T>) {
    const query = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
      repository(owner: $owner, name: $name) { pullRequest(number: $number) {
        list: ${list}(first: 100, after: $after) { pageInfo { hasNextPage endCursor } nodes { ${fields} } } } } }`;
    const pageInfo = v.object({ hasNextPage: v.boolean(), endCursor: v.nullable(v.string()) });
    const pullRequest = v.nullable(v.object({ list: v.object({ pageInfo, nodes: v.array(v.nullable(node)) }) }));
    const data = v.nullish(v.object({ repository: v.nullable(v.object({ pullRequest })) }));
    const [owner, short] = name.split("/");
    const nodes: T[] = [];
    for (let page = 1, after: string | null = null; page <= MOST_PAGES; page++) {
      const body: object = { query, variables: { owner, name: short, number, after } };
      const call = { method: "POST", path: "graphql", body } as const;
      const answer = await api.call("read the review threads", call, v.object({ data, errors: Problems }));
      // GraphQL reports its failures, the rate limit included, with status 200.
      const [problem] = answer.data.errors;
      if (problem?.type.startsWith("RATE_LIMIT")) throw rateLimited(host, answer.headers);
      const found = answer.data.data?.repository?.pullRequest?.list;
      if (problem || !found) {
        const message = `${host} refused to list the review threads: ${oneLine(problem?.message ?? "no reason given")}`;
        throw new BfError("forge-refused", message, { hint: `${RETRY} once that is put right.` });
      }
      nodes.push(...found.nodes.filter((item) => item !== null));
      if (!found.pageInfo.hasNextPage) return nodes;
      after = found.pageInfo.endCursor;
    }
    throw unexpectedAnswer(host, "a list that does not end");
  }

  const reviewersOf = memoized((name: string, number: number) =>
    everyNode(name, number, "reviews", "author { login } authorCanPushToRepository", Reviewer),
  );
  /** GitHub tells a person's permission only to a login that can push. These repositories have refused to tell it. */
  const permissionsHidden = new Set<string>();

  return {
    type: "github",
    api,
    pullSchema,
    site,
    repository,
    hasAppTokens: true,
    fileUrl: (at, path) => `${site}/${repository}/blob/${urlPath(`${"branch" in at ? at.branch : at.commit}/${path}`)}`,

    async pullsFrom(into, from, branch) {
      const query = `state=all&head=${encodeURIComponent(`${ownerOf(from)}:${branch}`)}&`;
      const pulls = await everyPage("list the pull requests", `repos/${into.name}/pulls`, ListedPull, query);
      return pulls
        .filter(({ head }) => head.ref === branch && head.repo?.full_name === from)
        .map((listed) => ({ pull: pullOf(listed), created: listed.created_at }));
    },

    createPull(from, { into, branch, base, title, body, draft }) {
      const head = into === from ? { head: branch } : { head: `${ownerOf(from)}:${branch}`, head_repo: from };
      return api.post("open a pull request", `repos/${into}/pulls`, { ...head, base, title, body, draft }, pullSchema);
    },

    async list(pull) {
      // Comments first: a review that is submitted meanwhile is then never missing for a comment that was read.
      const lines = await everyPage("read the comments", `${pathOf(pull)}/comments`, GithubLineComment);
      const general = await everyPage("read the comments", `${pathOf(pull, "issues")}/comments`, GithubComment);
      const reviews = await everyPage("read the reviews", `${pathOf(pull)}/reviews`, GithubReview);
      const fields = "isResolved isOutdated comments(first: 100) { nodes { fullDatabaseId } }";
      const threads = lines.length
        ? await everyNode(pull.repository, pull.number, "reviewThreads", fields, Thread)
        : [];
      return listingOf(reviews, lines, threads, general);
    },

    // `author_association` is no guide: a MEMBER or COLLABORATOR may be able only to read.
    async access(name, login, number) {
      if (login === ownerOf(name)) return "write";
      if (!permissionsHidden.has(name)) {
        const path = `repos/${name}/collaborators/${encodeURIComponent(login)}/permission`;
        const permission = await api
          .find("read a permission", path, v.object({ permission: v.string() }))
          .then((found) => found?.permission ?? "none", tolerate("forge-permission"));
        if (permission) return permission === "admin" || permission === "write" ? "write" : "none";
        permissionsHidden.add(name);
      }
      const review = (await reviewersOf(name, number)).find(({ author }) => author === login);
      if (!review) return "unknown";
      return review.authorCanPushToRepository ? "write" : "none";
    },

    async postInThread(pull, conversation, body) {
      const path = `${pathOf(pull)}/comments/${urlPath(conversation.replace("thread:", ""))}/replies`;
      return (await api.post("post a reply", path, { body }, Posted)).html_url;
    },
  };
}
