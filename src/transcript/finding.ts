// A finding and its history in words. The terminal, decisions.md, prompts and briefs all use these words, and each
// escapes them in its own way.

import { oneLine, plural } from "../base/text.ts";
import { joined, placeOf, seatTitle, speakerOf } from "./describe.ts";
import type { Entry } from "./entry.ts";
import type { Finding } from "./session.ts";

/** One thing that happened to a finding after it was raised. */
interface Development {
  entry: Entry;
  /** Who did what, on one line: `@claude: fixed.` or `Waived by Ada:`. */
  what: string;
  /** That person's or seat's own words, which follow `what`. They may be empty. */
  words: string;
}

/** What the reviewer objected to, in their own words. With `apart`, the detail starts a line of its own. */
export function objectionOf({ raised, title, detail, comment }: Finding, { apart = false } = {}): string {
  if (comment) {
    const about = comment.quote ? ` ("${oneLine(comment.quote, 100)}")` : "";
    return `On ${placeOf(comment)}${about}:${apart ? "\n" : " "}${comment.text}`;
  }
  if (raised.kind === "comment") return raised.body;
  return apart && detail ? `${title}\n${detail}` : joined(title, detail);
}

/** A finding's severity, or `comment` for one of the user's, who gave it none. */
export function gradeOf({ comment, severity }: Finding): string {
  return comment ? "comment" : severity;
}

/** Counts what holds up `bf finalize`, as in `1 blocker and 2 comments`. `blockers` is from `openBlockers`. */
export function countBlockers(blockers: readonly Finding[]): string {
  const counts = ["blocker", "comment"].flatMap((grade) => {
    const { length } = blockers.filter((finding) => gradeOf(finding) === grade);
    return length > 0 ? plural(length, grade) : [];
  });
  return counts.join(" and ");
}

/** Oldest first: the lead's answers, the reviewer's refusal of the last one, and how it was settled. */
export function historyOf({ answers, upheld, settled }: Finding): Development[] {
  const history: Development[] = answers.map(({ action, why = "", entry }) => ({
    entry,
    what: `@${entry.by}: ${action}${why && "."}`,
    words: why,
  }));
  if (upheld) {
    const words = upheld.body || (upheld.summary ?? "");
    history.push({ entry: upheld, what: `@${upheld.by} did not accept that${words && ":"}`, words });
  }
  if (settled) history.push(settlementBy(settled));
  return history;
}

/** The history from the lead's last answer on. */
export function recentHistoryOf(finding: Finding): Development[] {
  return historyOf(finding).slice(Math.max(0, finding.answers.length - 1));
}

/**
 * The finding's waiver, or else the lead's last answer, for a pull request. It says `Claude` and not `@claude`, which on
 * a forge would notify whoever has that login.
 */
export function lastWordOn({ settled, answers }: Finding): string | undefined {
  if (settled?.kind === "waiver") return `Waived by the author: ${settled.body}`;
  const answer = answers.at(-1);
  return answer && joined(`${seatTitle(answer.entry.by)} answered "${answer.action}"`, answer.why);
}

/** As in `@claude: fixed. The reader now streams.` */
export function sentenceOf({ what, words }: Development): string {
  return words ? `${what} ${words}` : what;
}

function settlementBy(entry: Entry): Development {
  if (entry.kind === "waiver") return { entry, what: `Waived by ${oneLine(speakerOf(entry), 60)}:`, words: entry.body };
  if (entry.kind !== "comment") return { entry, what: `Closed by @${entry.by}`, words: "" };
  return { entry, what: `${entry.deleted ? "Deleted" : "Resolved"} on the pull request`, words: "" };
}
