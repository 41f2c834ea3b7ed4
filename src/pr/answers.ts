// The replies that the log has ready for a pull request.
import type { Feedback, Forge, Reply } from "../forge/forge.ts";
import { postedReply } from "../forge/markers.ts";
import type { Journal } from "../session/journal/journal.ts";
import { seatTitle, speakerOf } from "../transcript/describe.ts";
import type { Entry } from "../transcript/entry.ts";
import type { PulledFinding, TrackedComment } from "./comments.ts";
import { labelsSpeltOut } from "./glossary.ts";
import { outgoingLine, outgoingQuote } from "./outgoing.ts";
import { commitThatPublished, type Version } from "./review-branch.ts";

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

/** Words that the user has put in place of an answer's. `of` is the answer's entry, so a later answer is not reworded. */
type Rewording = Record<"of" | "by" | "words", string>;

/** A key of the local state: each `Rewording` by its comment's `source`, kept so that a failed post does not lose it. */
const REWORDINGS = "reworded-replies";

export async function keepRewording({ context, local }: Journal, finding: PulledFinding, words: string): Promise<void> {
  const { name: by } = await context.repo.identity();
  const rewording: Rewording = { of: answeringEntry(finding)?.id ?? "", by, words };
  local.write(REWORDINGS, { ...local.read<object>(REWORDINGS), [finding.raised.source]: rewording });
}

/** The entry that holds the answer to a finding. */
export function answeringEntry({ settled, answers }: PulledFinding): Entry | undefined {
  return settled ?? answers.at(-1)?.entry;
}

/** The reply to a `finding` that is answered or waived, to go with `version` of the plan. */
export async function replyTo(
  journal: Journal,
  forge: Forge,
  version: Version,
  finding: PulledFinding,
): Promise<CommentReply> {
  const { raised, settled, answers } = finding;
  const rewording = journal.local.read<Record<string, Rewording>>(REWORDINGS)?.[raised.source];
  const edit = rewording?.of === answeringEntry(finding)?.id ? rewording : undefined;
  const reply = (action: CommentReply["action"], head: string, written = ""): CommentReply => {
    const words = edit?.words ?? written;
    const quoted = words.trim() && outgoingQuote(words, LONGEST_ANSWER);
    const text = [head, quoted, labelsSpeltOut(version.session, quoted)].filter(Boolean).join("\n\n");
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
  const commit = await commitThatPublished(journal, version, entry);
  const place = commit ? `[\`${commit.slice(0, 10)}\`](${forge.commitUrl(commit)})` : "this version";
  return reply(action, `**Fixed** in ${place}. ${byline}`, why);
}
