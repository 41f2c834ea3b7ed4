// Sets what a forge lists beside what the log holds. Pulling, replying and the status all start from this.
import { shortHash } from "../base/ids.ts";
import type { Comment, ForgeAccess, Pull } from "../forge/forge.ts";
import type { Content, Entry } from "../transcript/entry.ts";
import { maskText } from "../transcript/secrets/mask.ts";
import type { Finding, Session } from "../transcript/session.ts";
import { clip } from "./words.ts";

const LONGEST_COMMENT = 20_000;
/** Masking reads this much, far enough past the cut to see any credential that straddles it. */
const LONGEST_MASKED = 2 * LONGEST_COMMENT;
const NO_REASON = "[Requested changes, and gave no reason.]";

export interface Update {
  change: "new" | "edited" | "resolved" | "reopened" | "blocking" | "unblocked" | "deleted";
  id: string;
  content: Content<"comment">;
}

export type PulledFinding = Finding & { raised: Entry<"comment"> };

export interface ReviewPoint {
  /** Absent once it has been deleted on the forge. */
  comment?: Comment;
  /** Absent until it has been pulled. */
  finding?: PulledFinding;
  /** The entry that would bring the log up to date. */
  update?: Update;
}

export interface Stranger {
  login: string;
  why: Exclude<ForgeAccess, "write"> | "bot";
  /** Those that were left out. */
  comments: number;
}

export interface CommentSurvey {
  points: ReviewPoint[];
  strangers: Stranger[];
}

type Wording = Pick<Content<"comment">, "source" | "body" | "blocking" | "resolved" | "supersedes">;

/** The same on every clone that sees the same change, so that replay counts it once. */
function idOf({ source, body, blocking, resolved, supersedes }: Wording): string {
  return digest([source, body, Boolean(blocking), Boolean(resolved), supersedes ?? ""]);
}

function digest(value: unknown): string {
  return shortHash(JSON.stringify(value));
}

function commentText(text: string): string {
  const whole = text.trim().slice(0, LONGEST_MASKED).replaceAll("\0", "\ufffd").toWellFormed();
  return clip(maskText(whole).text, LONGEST_COMMENT);
}

/** An earlier request, or that of a fork's parent, keeps its comments: they are not in this one's list, and not deleted. */
export function isOn(pull: Pull, { url }: Entry<"comment">): boolean {
  const number = /\/(?:pulls?|issues)\/(\d+)(?:\/files)?(?:#|$)/.exec(url ?? "")?.[1];
  return number === undefined || Number(number) === pull.number;
}

/** `admitted` holds logins in lower case. */
export async function surveyComments(
  session: Session,
  pull: Pull,
  comments: readonly Comment[],
  admitted: ReadonlySet<string>,
): Promise<CommentSurvey> {
  const pulled = new Map<string, PulledFinding>();
  for (const finding of session.findings) {
    const { raised } = finding;
    if (raised.kind === "comment" && isOn(pull, raised)) pulled.set(raised.source, { ...finding, raised });
  }
  const undone = new Set(session.undone.map(({ id }) => id));
  const updateOf = (change: Update["change"], content: Content<"comment">, words = content.body): Update => {
    let id = idOf({ ...content, body: words });
    // An id that was undone stays undone, so a comment that is pulled again needs another.
    while (undone.has(id)) id = digest(id);
    return { change, id, content };
  };
  const explained = new Set(comments.filter(({ blocking, body }) => blocking && body.trim()).map(({ login }) => login));
  const points: ReviewPoint[] = [];
  const strangers = new Map<string, Stranger>();

  for (const comment of comments) {
    const { login, access, source } = comment;
    const finding = pulled.get(source);
    const stored = finding?.raised;
    const wordless = comment.body.trim() === "";
    if (wordless && !(comment.blocking && (stored || !explained.has(login)))) continue;
    pulled.delete(source);

    const words = wordless ? NO_REASON : commentText(comment.body);
    // Storing makes paths into one clone relative. The id still tells which words the entry was made from.
    const reworded = !stored || (stored.body !== words && idOf({ ...stored, body: words }) !== stored.id);
    const isAdmitted = [login, comment.alias].some((name) => name && admitted.has(name.toLowerCase()));
    const why = isAdmitted ? "write" : comment.bot || login.endsWith("[bot]") ? "bot" : access;
    if (why !== "write" && reworded) {
      strangers.set(login, { login, why, comments: (strangers.get(login)?.comments ?? 0) + 1 });
      if (!stored) continue;
    }
    // Of a stranger's comment that another clone admitted, the state is followed and the words are not.
    const body = stored && (!reworded || why !== "write") ? stored.body : words;
    const change = changeOf(stored, { ...comment, body });
    const update = change && updateOf(change, contentOf(comment, body, stored?.id), reworded ? body : words);
    points.push({ comment, finding, update });
  }

  for (const finding of pulled.values()) {
    const { id, seq, thread, by, at, author, ...content } = finding.raised;
    const gone = { ...content, blocking: undefined, resolved: true, deleted: true, supersedes: id };
    points.push({ finding, update: content.resolved ? undefined : updateOf("deleted", gone) });
  }
  return { points, strangers: [...strangers.values()] };
}

/** A line that moves or becomes outdated is no change. */
function changeOf(stored: Wording | undefined, now: Wording): Update["change"] | undefined {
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
