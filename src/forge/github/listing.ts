// What GitHub lists on a pull request, as reviews and comments.
import * as v from "valibot";
import { GHOST, type ListedComment, type ListedFeedback, type ListedReview, quoteOf } from "../feedback.ts";
import { GeneralComment, generalComment, Text, Time } from "../shapes.ts";

const STATES: Record<string, ListedReview["state"]> = {
  APPROVED: "approved",
  CHANGES_REQUESTED: "changes-requested",
  COMMENTED: "commented",
  DISMISSED: "dismissed",
};

const Count = v.nullish(v.number());
const Account = v.pipe(
  v.nullish(v.object({ login: Text, id: Count, type: Text }), {}),
  v.transform(({ login, id, type }) => ({ login: login || GHOST, id, bot: type === "Bot" || login.endsWith("[bot]") })),
);
export const GithubComment = v.object({ ...GeneralComment.entries, user: Account });
export const GithubReview = v.object({
  id: v.number(),
  user: Account,
  body: Text,
  state: v.string(),
  html_url: v.string(),
  commit_id: Text,
  submitted_at: v.nullish(Time),
});
export const GithubLineComment = v.object({
  ...GithubComment.entries,
  pull_request_review_id: Count,
  in_reply_to_id: Count,
  path: v.string(),
  diff_hunk: Text,
  side: Text,
  subject_type: Text,
  line: Count,
  original_line: Count,
  original_start_line: Count,
});
export const Thread = v.object({
  isResolved: v.boolean(),
  isOutdated: v.boolean(),
  comments: v.object({ nodes: v.array(v.nullable(v.object({ fullDatabaseId: v.nullable(v.string()) }))) }),
});

type GithubComment = v.InferOutput<typeof GithubComment>;
type GithubLineComment = v.InferOutput<typeof GithubLineComment>;
type GithubReview = v.InferOutput<typeof GithubReview>;
type Thread = v.InferOutput<typeof Thread>;

/**
 * A bot can have two logins: Copilot signs its review `copilot-pull-request-reviewer[bot]`, and that review's comments
 * `Copilot`. The first becomes the comment's `login`, and the second its `alias`. `review` is one by the same account.
 */
function commentOf(listed: GithubComment, review: GithubReview | undefined): ListedComment {
  const { bot, login: shown } = listed.user;
  const login = bot && review?.user.bot ? review.user.login : shown;
  return { ...generalComment({ ...listed, user: login }), bot, alias: login === shown ? undefined : shown };
}

function lineComment(
  listed: GithubLineComment,
  thread: Thread | undefined,
  review: GithubReview | undefined,
): ListedComment {
  const onLines = listed.subject_type !== "file";
  const line = onLines ? (listed.original_line ?? listed.line ?? undefined) : undefined;
  const count = line && listed.original_start_line ? line - listed.original_start_line + 1 : 1;
  return {
    ...commentOf(listed, review),
    source: `line:${listed.id}`,
    // A reply must go to the first comment of its thread.
    conversation: `thread:${thread?.comments.nodes[0]?.fullDatabaseId ?? listed.in_reply_to_id ?? listed.id}`,
    kind: "line",
    review: `review:${listed.pull_request_review_id}`,
    path: listed.path,
    line,
    quote: onLines ? quoteOf(listed.diff_hunk, listed.side === "LEFT" ? "old" : "new", count) : undefined,
    outdated: onLines && (thread?.isOutdated ?? listed.line == null),
    resolved: thread?.isResolved ?? false,
  };
}

function submitted(review: GithubReview): ListedReview[] {
  const { id, body, html_url: url, commit_id, submitted_at: at } = review;
  const { login, bot } = review.user;
  const state = STATES[review.state];
  return state && at
    ? [{ source: `review:${id}`, login, bot, body, state, url, at, commit: commit_id || undefined }]
    : [];
}

export function listingOf(
  reviews: GithubReview[],
  lines: GithubLineComment[],
  threads: Thread[],
  general: GithubComment[],
): ListedFeedback {
  const threadOf = new Map(
    threads.flatMap((thread) => thread.comments.nodes.map((node) => [Number(node?.fullDatabaseId), thread] as const)),
  );
  const byId = new Map(reviews.map((review) => [review.id, review]));
  const byAccount = new Map(reviews.map((review) => [review.user.id, review]));
  const onLines = lines.flatMap((listed) => {
    const review = byId.get(listed.pull_request_review_id ?? 0);
    const thread = threadOf.get(listed.id) ?? threadOf.get(listed.in_reply_to_id ?? 0);
    return review?.state === "PENDING" ? [] : [lineComment(listed, thread, review)];
  });
  const others = general.map((listed) => commentOf(listed, listed.user.id ? byAccount.get(listed.user.id) : undefined));
  return {
    reviews: reviews.flatMap(submitted).sort((a, b) => Date.parse(a.at) - Date.parse(b.at)),
    comments: [...onLines, ...others],
    withUnsentReview: reviews.filter(({ state }) => state === "PENDING").map(({ user }) => user.login),
  };
}
