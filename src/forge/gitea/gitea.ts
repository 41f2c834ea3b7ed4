// Gitea and Forgejo, through their REST API.

import * as v from "valibot";
import { tolerate } from "../../base/errors.ts";
import type { Adapter } from "../adapter.ts";
import {
  Api,
  type CallOptions,
  MOST_PAGES,
  memoized,
  type Schema,
  unexpectedAnswer,
  urlPath,
  waitFor,
} from "../api.ts";
import { type ListedComment, type ListedReview, quoteOf } from "../feedback.ts";
import type { Pull } from "../forge.ts";
import {
  CommonPull,
  commonPull,
  Flag,
  GeneralComment,
  generalComment,
  Login,
  ownerOf,
  Posted,
  pathOf,
  Text,
  Time,
} from "../shapes.ts";
import { giteaAccess } from "./access.ts";
import { giteaTransport } from "./http.ts";

/** Gitea has no draft flag to set: this prefix makes a draft. */
const WIP = /^(?:WIP:|\[WIP\])\s*/i;
/** Gitea learns of a pushed branch a moment after the push ends, and answers 404 until then. */
const AFTER_PUSH = { tries: 20, wait: 500 };
/** Closed requests cannot be listed by branch, so only the most recent are searched that way. */
const CLOSED_PAGES = 4;
const STATES: Record<string, ListedReview["state"]> = {
  APPROVED: "approved",
  REQUEST_CHANGES: "changes-requested",
  COMMENT: "commented",
};

const ListedPull = v.object({
  ...CommonPull.entries,
  id: v.number(),
  merged: Flag,
  // Once the branch is deleted, only `label` still names it.
  head: v.object({ label: v.string(), sha: Text, repo: v.nullish(v.object({ full_name: v.string() })) }),
});
const GiteaReview = v.object({
  id: v.number(),
  user: Login,
  body: Text,
  state: v.string(),
  html_url: Text,
  commit_id: Text,
  stale: Flag,
  dismissed: Flag,
  comments_count: v.number(),
  submitted_at: Time,
});
const LineComment = v.object({
  ...GeneralComment.entries,
  path: v.string(),
  diff_hunk: Text,
  /** Line numbers: in the new file, or else in the old one. The other is 0. */
  position: v.number(),
  original_position: v.number(),
  resolver: v.nullish(v.object({})),
});
type GiteaReview = v.InferOutput<typeof GiteaReview>;

function pullOf(listed: v.InferOutput<typeof ListedPull>): Pull {
  const pull = commonPull(listed, listed.head.sha, listed.merged);
  return { ...pull, draft: pull.draft || WIP.test(pull.title), title: pull.title.replace(WIP, "") };
}

const pullSchema = v.pipe(ListedPull, v.transform(pullOf));

function storedTitle(title: string, draft: boolean): string {
  return draft && !WIP.test(title) ? `WIP: ${title}` : title;
}

function submitted(reviews: GiteaReview[], pull: Pull): ListedReview[] {
  const verdicts = reviews.filter(({ state }) => state === "APPROVED" || state === "REQUEST_CHANGES");
  const latest = new Map(verdicts.map((review) => [review.user, review]));
  return reviews.flatMap((review) => {
    const { id, user: login, body, submitted_at: at } = review;
    // Gitea also marks a verdict as dismissed when its author gives another, even the same one again.
    const state = review.dismissed && latest.get(login) === review ? "dismissed" : STATES[review.state];
    const url = review.html_url || pull.url;
    return state
      ? [{ source: `review:${id}`, login, body, state, url, at, commit: review.commit_id || undefined }]
      : [];
  });
}

export function giteaAdapter(site: string, repository: string, options: CallOptions): Adapter {
  const api = new Api(giteaTransport(site, options));

  /** The server chooses the page size, and some lists ignore paging, so this reads until nothing new comes. */
  async function everyPage<T extends { id: number }>(
    doing: string,
    path: string,
    item: Schema<T>,
    { query = "", pages = Infinity } = {},
  ) {
    const items = new Map<number, T>();
    for (let page = 1; page <= pages; page++) {
      if (page > MOST_PAGES) throw unexpectedAnswer(api.host, "a list that does not end");
      const call = { path: `${path}?${query}limit=50&page=${page}` };
      const { data, headers } = await api.call(doing, call, v.nullish(v.array(item), []));
      const before = items.size;
      for (const listed of data) items.set(listed.id, listed);
      if (items.size === before || String(items.size) === headers.get("x-total-count")) break;
    }
    return [...items.values()];
  }

  const linesAt = memoized(async (name: string, commit: string, file: string) => {
    const path = `repos/${name}/contents/${urlPath(file)}?ref=${urlPath(commit)}`;
    const found = await api.find("read a file", path, v.object({ content: Text }));
    const text = Buffer.from(found?.content ?? "", "base64").toString();
    return text.split(/\r?\n/);
  });

  async function lineComments(pull: Pull, review: GiteaReview): Promise<ListedComment[]> {
    const data = await api.get(
      "read the comments",
      `${pathOf(pull)}/reviews/${review.id}/comments`,
      v.array(LineComment),
    );
    const threadOf = (listed: (typeof data)[number]) =>
      `thread:${listed.position || -listed.original_position}:${listed.path}`;
    const resolved = new Set(data.filter(({ resolver }) => resolver).map(threadOf));
    const comments: ListedComment[] = [];
    for (const listed of data.sort((a, b) => a.id - b.id)) {
      const { path, position } = listed;
      const quote = quoteOf(listed.diff_hunk, position ? "new" : "old");
      // The API does not say whether a comment is outdated, and any push at all marks its review `stale`. So compare
      // the quoted line with the file as it is now, and fall back on `stale` only if there is no line to compare.
      const comparable = position > 0 && quote !== undefined && pull.head !== "";
      const outdated = comparable
        ? (await linesAt(pull.repository, pull.head, path))[position - 1] !== quote
        : review.stale;
      comments.push({
        ...generalComment(listed),
        source: `line:${listed.id}`,
        conversation: threadOf(listed),
        kind: "line",
        review: `review:${review.id}`,
        path,
        line: position || listed.original_position || undefined,
        quote,
        outdated,
        resolved: resolved.has(threadOf(listed)),
      });
    }
    return comments;
  }

  return {
    type: "gitea",
    api,
    pullSchema,
    storedTitle,
    site,
    repository,
    hasAppTokens: false,
    fileUrl: (at, path) =>
      `${site}/${repository}/src/${urlPath(`${"branch" in at ? `branch/${at.branch}` : `commit/${at.commit}`}/${path}`)}`,
    access: giteaAccess(api),

    async pullsFrom(into, from, branch) {
      const doing = "list the pull requests";
      const path = `repos/${into.name}/pulls`;
      const ours = (pulls: v.InferOutput<typeof ListedPull>[]) =>
        pulls
          .filter(({ head }) => head.label.split(":").at(-1) === branch && head.repo?.full_name === from)
          .map((listed) => ({ pull: pullOf(listed), created: listed.created_at }));
      const open = ours(await everyPage(doing, path, ListedPull, { query: "state=open&" }));
      if (open.length > 0) return open;
      const closed = ours(await everyPage(doing, path, ListedPull, { query: "state=closed&", pages: CLOSED_PAGES }));
      if (closed.length > 0) return closed;
      const head = into.name === from ? urlPath(branch) : `${ownerOf(from)}:${urlPath(branch)}`;
      const byBranches = `${path}/${encodeURIComponent(into.defaultBranch)}/${head}`;
      const older = await api.find(doing, byBranches, ListedPull);
      return ours(older ? [older] : []);
    },

    async createPull(from, { into, branch, base, title, body, draft }) {
      const head = into === from ? branch : `${ownerOf(from)}:${branch}`;
      const fields = { head, base, title: storedTitle(title, draft), body };
      const create = () => api.post("open a pull request", `repos/${into}/pulls`, fields, pullSchema);
      for (let tries = 1; tries < AFTER_PUSH.tries; tries++) {
        const created = await create().catch(tolerate("forge-not-found"));
        if (created) return created;
        await waitFor(options, AFTER_PUSH.wait);
      }
      return create();
    },

    async list(pull) {
      const all = await everyPage("read the reviews", `${pathOf(pull)}/reviews`, GiteaReview);
      const withUnsentReview = all.filter(({ state }) => state === "PENDING").map(({ user }) => user);
      const reviews = all.filter(({ state }) => STATES[state]).sort((a, b) => a.id - b.id);
      const comments: ListedComment[] = [];
      for (const review of reviews) if (review.comments_count > 0) comments.push(...(await lineComments(pull, review)));
      const general = await everyPage("read the comments", `${pathOf(pull, "issues")}/comments`, GeneralComment);
      return {
        reviews: submitted(reviews, pull),
        comments: [...comments, ...general.map(generalComment)],
        withUnsentReview,
      };
    },

    // There is no call for a reply. A review with one comment on the same line joins the conversation.
    async postInThread(pull, conversation, body) {
      const [, line, path] = /^thread:(-?\d+):(.*)$/s.exec(conversation) ?? [];
      if (!Number(line)) return undefined;
      const position = Number(line) > 0 ? { new_position: Number(line) } : { old_position: -Number(line) };
      const fields = { event: "COMMENT", comments: [{ path, body, ...position }] };
      return (await api.post("post a reply", `${pathOf(pull)}/reviews`, fields, Posted)).html_url || pull.url;
    },
  };
}
