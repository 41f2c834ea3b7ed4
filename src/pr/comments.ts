// Compares the comments that the forge lists with those that the log holds. `bf pr pull`, `bf pr reply` and `bf pr
// status` all start from this.

import { shortHash } from "../base/ids.ts";
import type { Comment, ForgeAccess, Pull } from "../forge/forge.ts";
import type { Content, Entry } from "../transcript/entry.ts";
import { maskText } from "../transcript/secrets/mask.ts";
import type { Finding, Session } from "../transcript/session.ts";
import { clip } from "./outgoing.ts";

const LONGEST_COMMENT = 20_000;
/**
 * Secrets are masked before a comment is cut, in this much of it, so that one which lies across the cut is still seen.
 */
const LONGEST_MASKED = 2 * LONGEST_COMMENT;
const NO_REASON = "[Requested changes, and gave no reason.]";

/** A change to a comment on the forge, and the entry that would record it. */
export interface CommentUpdate {
  change: "new" | "edited" | "resolved" | "reopened" | "blocking" | "unblocked" | "deleted";
  id: string;
  content: Content<"comment">;
}

export type PulledFinding = Finding & { raised: Entry<"comment"> };

/** One comment, as the forge has it and as the log has it. */
export interface TrackedComment {
  /** Absent once it has been deleted on the forge. */
  comment?: Comment;
  /** Absent until it has been pulled. */
  finding?: PulledFinding;
  /** The entry that would bring the log up to date. */
  update?: CommentUpdate;
}

/** Somebody whose comments are left out: a bot, or a person with no write access whom `--admit` has not let in. */
export interface Stranger {
  login: string;
  why: Exclude<ForgeAccess, "write"> | "bot";
  /** Those that were left out. */
  comments: number;
}

export interface CommentComparison {
  tracked: TrackedComment[];
  strangers: Stranger[];
}

type Wording = Pick<Content<"comment">, "source" | "body" | "blocking" | "resolved" | "supersedes">;

/**
 * An entry's id is a hash of the change, so two clones that pull the same change make the same id, and replay counts it
 * once.
 */
function entryId({ source, body, blocking, resolved, supersedes }: Wording): string {
  return digest([source, body, Boolean(blocking), Boolean(resolved), supersedes ?? ""]);
}

function digest(value: unknown): string {
  return shortHash(JSON.stringify(value));
}

function commentText(text: string): string {
  const whole = text.trim().slice(0, LONGEST_MASKED).replaceAll("\0", "\ufffd").toWellFormed();
  return clip(maskText(whole).text, LONGEST_COMMENT);
}

/**
 * Whether a comment in the log was made on this request, by its URL. The log may also have comments from an earlier
 * request, or from the session that it was forked from. This request does not list those, but they are not deleted.
 */
export function belongsToPull(pull: Pull, { url }: Entry<"comment">): boolean {
  const number = /\/(?:pulls?|issues)\/(\d+)(?:\/files)?(?:#|$)/.exec(url ?? "")?.[1];
  return number === undefined || Number(number) === pull.number;
}

/** `admitted` has the logins, in lower case, whose comments count whatever their access. */
export async function compareComments(
  session: Session,
  pull: Pull,
  comments: readonly Comment[],
  admitted: ReadonlySet<string>,
): Promise<CommentComparison> {
  const pulled = new Map<string, PulledFinding>();
  for (const finding of session.findings) {
    const { raised } = finding;
    if (raised.kind === "comment" && belongsToPull(pull, raised)) pulled.set(raised.source, { ...finding, raised });
  }
  const undone = new Set(session.undone.map(({ id }) => id));
  const updateOf = (
    change: CommentUpdate["change"],
    content: Content<"comment">,
    words = content.body,
  ): CommentUpdate => {
    let id = entryId({ ...content, body: words });
    // An id that was undone stays undone, so a comment that is pulled again needs another.
    while (undone.has(id)) id = digest(id);
    return { change, id, content };
  };
  const gaveReasons = new Set(
    comments.filter(({ blocking, body }) => blocking && body.trim()).map(({ login }) => login),
  );
  const tracked: TrackedComment[] = [];
  const strangers = new Map<string, Stranger>();

  for (const comment of comments) {
    const { login, access, source } = comment;
    const finding = pulled.get(source);
    const stored = finding?.raised;
    // The words of an approval ask for nothing. One that 0.2 made a finding of is still followed.
    if (!stored && (comment.verdict === "approved" || comment.dismissed)) continue;
    const wordless = comment.body.trim() === "";
    // A comment with no words is kept only if it requests changes, and its author gave no reason in another.
    if (wordless && !(comment.blocking && (stored || !gaveReasons.has(login)))) continue;
    pulled.delete(source);

    const words = wordless ? NO_REASON : commentText(comment.body);
    // A stored body can differ from the forge's words without any edit, since absolute paths into the clone are
    // shortened when it is stored. The entry's id was made from the original words, so check against that too.
    const reworded = !stored || (stored.body !== words && entryId({ ...stored, body: words }) !== stored.id);
    const isAdmitted = [login, comment.alias].some((name) => name && admitted.has(name.toLowerCase()));
    const why = isAdmitted ? "write" : comment.bot || login.endsWith("[bot]") ? "bot" : access;
    if (why !== "write" && reworded) {
      strangers.set(login, { login, why, comments: (strangers.get(login)?.comments ?? 0) + 1 });
      if (!stored) continue;
    }
    // Another clone may have admitted a stranger's comment. Then follow whether it is resolved, but take no new words
    // from it.
    const body = stored && (!reworded || why !== "write") ? stored.body : words;
    const change = changeOf(stored, { ...comment, body });
    const update = change && updateOf(change, contentOf(comment, body, stored?.id), reworded ? body : words);
    tracked.push({ comment, finding, update });
  }

  // What is left in `pulled` is in the log and no longer on the forge.
  for (const finding of pulled.values()) {
    const { id, seq, thread, by, at, author, ...content } = finding.raised;
    const gone = { ...content, blocking: undefined, resolved: true, deleted: true, supersedes: id };
    tracked.push({ finding, update: content.resolved ? undefined : updateOf("deleted", gone) });
  }
  return { tracked, strangers: [...strangers.values()] };
}

/** A line that moves or becomes outdated is no change. */
function changeOf(stored: Wording | undefined, now: Wording): CommentUpdate["change"] | undefined {
  if (!stored) return "new";
  if (stored.body !== now.body) return "edited";
  if (Boolean(stored.resolved) !== now.resolved) return now.resolved ? "resolved" : "reopened";
  if (Boolean(stored.blocking) !== now.blocking) return now.blocking ? "blocking" : "unblocked";
  return undefined;
}

function contentOf(comment: Comment, body: string, supersedes: string | undefined): Content<"comment"> {
  const { source, conversation, login, url, path, line, quote, verdict } = comment;
  return {
    kind: "comment",
    ...{ source, conversation, login, url, path, line, quote, verdict, supersedes, body },
    outdated: comment.outdated || undefined,
    blocking: comment.blocking || undefined,
    resolved: comment.resolved || undefined,
  };
}
