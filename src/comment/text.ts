// The user's comments in words, for the terminal and for the lead.

import { fenced, oneLine, quote } from "../base/text.ts";
import type { CommentNews } from "../session/events.ts";
import { placeOf } from "../transcript/describe.ts";
import { recentHistoryOf, sentenceOf } from "../transcript/finding.ts";
import type { UserComment } from "../transcript/session.ts";

/** Of the changes at one comment. `bf diff` has them all. */
const SHOWN_LINES = 8;

function heading({ label, comment }: UserComment): string {
  return `${label}, on ${placeOf(comment)}: ${oneLine(comment.text, 300)}`;
}

/** What `bf comment` has recorded. The start of each quotation lets the user see that it is on the text they meant. */
export function recordedLines(comments: UserComment[]): string[] {
  if (comments.length === 0) return ["No new comments."];
  return comments.flatMap((each) => [
    heading(each),
    ...(each.comment.quote ? [`  > ${oneLine(each.comment.quote, 74)}`] : []),
  ]);
}

/** For the end of a run: each comment, its answer, and what changed there. */
export function answeredLines(news: CommentNews[]): string[] {
  return news.flatMap(({ finding, changes }) => {
    const [answer] = recentHistoryOf(finding);
    // With two spaces after the sign, `fold` keeps a wrapped line clear of it.
    const shown = (changes ?? []).slice(0, SHOWN_LINES).map((line) => `${line[0]}  ${oneLine(line.slice(1), 400)}`);
    const more = (changes?.length ?? 0) - shown.length;
    const below = [
      answer ? oneLine(sentenceOf(answer), 2000) : "The lead has not answered it.",
      ...shown,
      more > 0 && `… and ${more} more`,
      changes?.length === 0 && "Nothing changed there.",
    ];
    return [heading(finding), ...below.flatMap((line) => (line ? `  ${line}` : []))];
  });
}

/** A comment in the prompt's list of open findings. The user's words go in whole, and as typed. */
export function commentPrompt({ label, comment }: UserComment): string {
  const about = comment.quote ? `\nThe text that it is about:\n${quote(comment.quote)}` : "";
  const head = `${label} (waits for the lead's answer, which the user will read). The user's comment on ${placeOf(comment)}:`;
  return `${head}\n${fenced(comment.text)}${about}`;
}
