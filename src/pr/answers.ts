// The replies that the log has ready for a pull request.
import type { Feedback, Forge, Reply } from "../forge/forge.ts";
import { postedReply } from "../forge/markers.ts";
import { seatTitle, speakerOf } from "../transcript/describe.ts";
import type { Entry } from "../transcript/entry.ts";
import type { Session } from "../transcript/session.ts";
import type { PulledFinding, TrackedComment } from "./comments.ts";
import { labelsSpeltOut } from "./glossary.ts";
import { outgoingLine, outgoingQuote } from "./outgoing.ts";

const LONGEST_ANSWER = 6000;

/**
 * How far a comment is on its way to an answer.
 * - `unpulled`: it is new or has changed, and waits for `bf pr pull`.
 * - `open`: it waits for the lead.
 * - `ready`: it has an answer or a waiver, which waits for `bf pr reply`.
 * - `posted`: that answer is on the forge.
 * - `settled`: it is resolved or deleted, or the lead says that it needs no reply.
 */
export type CommentProgress = "settled" | "unpulled" | "open" | "ready" | "posted";

export function commentProgressOf({ comment, finding, update }: TrackedComment, feedback: Feedback): CommentProgress {
  if (!comment || comment.resolved) return "settled";
  // An answer to words that have since been changed is not posted under the new ones.
  if (!finding || update?.change === "edited") return "unpulled";
  if (postedReply(feedback, { source: comment.source, version: finding.raised.body })) return "posted";
  if (finding.state === "closed") return "unpulled";
  if (needsNoReply(finding)) return "settled";
  return finding.state === "open" ? "open" : "ready";
}

/** Whoever requests changes gets a reply, whatever the lead says. */
export function needsNoReply({ state, answers, raised }: PulledFinding): boolean {
  return state === "answered" && answers.at(-1)?.action === "no-reply" && !raised.blocking;
}

export interface CommentReply extends Reply {
  finding: PulledFinding;
  action: "fixed" | "disputed" | "acknowledged" | "waived";
  /** The part of `text` that is somebody's own words, as they wrote it. */
  words: string;
  edited: boolean;
}

/** Words that the user has put in place of an answer's. */
export interface Rewording {
  /**
   * The id of the entry whose answer was reworded. If the lead answers again later, the rewording no longer applies.
   */
  of: string;
  by: string;
  words: string;
}

/** The entry that holds the answer to a finding. */
export function answeringEntry({ settled, answers }: PulledFinding): Entry | undefined {
  return settled ?? answers.at(-1)?.entry;
}

/** `finding` is answered or waived. `commitOf` finds the commit that holds an entry, if that is published. */
export async function replyTo(
  session: Session,
  finding: PulledFinding,
  forge: Pick<Forge, "commitUrl">,
  commitOf: (entry: Entry) => Promise<string | undefined>,
  rewording?: Rewording,
): Promise<CommentReply> {
  const { raised, settled, answers } = finding;
  const edit = rewording?.of === answeringEntry(finding)?.id ? rewording : undefined;
  const reply = (action: CommentReply["action"], head: string, written = ""): CommentReply => {
    const words = edit?.words ?? written;
    const quoted = words.trim() && outgoingQuote(words, LONGEST_ANSWER);
    const text = [head, quoted, labelsSpeltOut(session, quoted)].filter(Boolean).join("\n\n");
    return { source: raised.source, version: raised.body, text, finding, action, words, edited: edit !== undefined };
  };

  const answer = answers.at(-1);
  if (settled || !answer) {
    const user = outgoingLine(edit?.by ?? (settled ? speakerOf(settled) : "the author"), 60);
    return reply("waived", `**Waived** by ${user} in their own words, not a model's.`, settled?.body);
  }
  const { why, entry } = answer;
  const action = answer.action === "no-reply" ? "acknowledged" : answer.action;
  const writer = edit ? `Edited by ${edit.by}, in their own words` : `Written by a model (${seatTitle(entry.by)})`;
  const byline = outgoingLine(`${writer}, posted with Botference.`);
  if (action !== "fixed") return reply(action, `**${seatTitle(action)}.** ${byline}`, why);
  const commit = await commitOf(entry);
  const place = commit ? `[\`${commit.slice(0, 10)}\`](${forge.commitUrl(commit)})` : "this version";
  return reply(action, `**Fixed** in ${place}. ${byline}`, why);
}
