// The rules that turn what a forge lists into feedback. They are the same for every forge.
import type { Comment, Feedback, ForgeAccess, Review } from "./forge.ts";
import { readReplyMarker } from "./markers.ts";

export interface ListedReview extends Omit<Review, "access" | "standing"> {
  body: string;
}

export interface ListedComment extends Omit<Comment, "access" | "blocking"> {
  /** The source of the review that it was submitted with. */
  review?: string;
}

/** What has been submitted. Reviews are in the order in which they were. */
export interface ListedFeedback {
  reviews: ListedReview[];
  comments: ListedComment[];
  /** Who has begun a review and not sent it, as far as the forge tells this login. */
  withUnsentReview: string[];
}

/** How both forges show a deleted account. */
export const GHOST = "ghost";
const LONGEST_QUOTE = 4000;

/** The last `count` lines on one side of a diff hunk, which both forges cut off at the line commented on. */
export function quoteOf(hunk: string, side: "old" | "new", count = 1): string | undefined {
  const own = side === "new" ? "+" : "-";
  const lines = hunk.split(/\r?\n/);
  const body = lines.slice(lines.findLastIndex((line) => line.startsWith("@@ ")) + 1);
  const kept = body.filter((line) => line[0] === own || line[0] === " ").map((line) => line.slice(1));
  return kept.length > 0 ? kept.slice(-Math.max(count, 1)).join("\n") : undefined;
}

function summaryOf({ source, login, bot, body, url, at, state }: ListedReview): ListedComment[] {
  const verdict = state === "approved" || state === "changes-requested" ? state : undefined;
  if (!verdict && body.trim() === "") return [];
  const flags = { outdated: false, resolved: false, dismissed: state === "dismissed" || undefined };
  return [
    { source, conversation: source, kind: "summary", login, bot, body, url, at, verdict, review: source, ...flags },
  ];
}

/**
 * `standing` has each person's latest verdict, unless it was dismissed. `blockers` maps the `source` of each review
 * that still requests changes to its author. The author's later approval or a dismissal lifts the request.
 */
function currentVerdicts(reviews: ListedReview[]) {
  const latest = new Map<string, ListedReview>();
  const lifted = new Set<string>();
  const blockers = new Map<string | undefined, string>();
  for (const review of reviews.toReversed()) {
    if (review.state === "commented") continue;
    if (!latest.has(review.login)) latest.set(review.login, review);
    if (review.state !== "changes-requested") lifted.add(review.login);
    if (!lifted.has(review.login)) blockers.set(review.source, review.login);
  }
  return { standing: new Set([...latest.values()].filter(({ state }) => state !== "dismissed")), blockers };
}

export async function feedbackOf(
  listing: ListedFeedback,
  me: string | undefined,
  accessOf: (author: { login: string; bot?: boolean }) => Promise<ForgeAccess>,
): Promise<Feedback> {
  const { standing, blockers } = currentVerdicts(listing.reviews);
  const feedback: Feedback = { comments: [], reviews: [], replies: [] };

  for (const listed of listing.reviews) {
    const { body, ...review } = listed;
    if (review.state === "commented" && body.trim() === "") continue;
    feedback.reviews.push({ ...review, access: await accessOf(review), standing: standing.has(listed) });
  }

  // Check the login too, since Gitea files everybody's replies under the review that began the thread.
  const isBlocking = ({ review, login }: ListedComment) => blockers.get(review) === login;
  const withLines = new Set(listing.comments.filter(isBlocking).map(({ review }) => review));
  const all = [...listing.reviews.flatMap(summaryOf), ...listing.comments];
  for (const { review, ...comment } of all.sort((a, b) => Date.parse(a.at) - Date.parse(b.at))) {
    const access = await accessOf(comment);
    const marker = comment.kind === "summary" ? undefined : readReplyMarker(comment.body);
    // A comment with bf's marker is one of bf's replies if this login posted it. One from a teammate or a bot is too,
    // unless its words have changed: then somebody pasted a reply and added to it, and it is a comment to answer.
    if (marker && (comment.login === me || ((access === "write" || comment.bot) && marker.intact))) {
      feedback.replies.push({ source: marker.source, version: marker.version, url: comment.url });
      continue;
    }
    feedback.comments.push({
      ...comment,
      body: comment.body.replace(/\r\n?/g, "\n"),
      quote: comment.quote?.slice(0, LONGEST_QUOTE).toWellFormed(),
      access,
      blocking: isBlocking({ review, ...comment }) && !(comment.kind === "summary" && withLines.has(review)),
    });
  }
  return feedback;
}
