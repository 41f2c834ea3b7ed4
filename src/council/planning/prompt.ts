// What a seat is asked while a plan is made: to write or revise it, to review it, or to send a review's footer again.

import { fenced, listOf, oneLine, quote } from "../../base/text.ts";
import type { TaskOfKind } from "../../session/step.ts";
import { labelsOf } from "../../transcript/describe.ts";
import { type Entry, USER } from "../../transcript/entry.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import type { Session } from "../../transcript/session.ts";
import {
  isInCareOf,
  needsAnswer,
  openFindings,
  standingDecisions,
  standingRulings,
} from "../../transcript/standing.ts";
import { paragraphs } from "../turn/messages.ts";
import {
  BLOCKED_STATUS,
  decisionsKey,
  describeFooter,
  EDIT_FORM,
  PLAN_FORM,
  QUESTIONS_KEY,
  questionKeys,
  type TaskText,
} from "../turn/task-text.ts";
import { refusedReply } from "./lead.ts";

/** How many of the lead's failed edit blocks are quoted back to it. It can find the others in its own reply. */
const MOST_BLOCKS_QUOTED = 5;

export function writingText(session: Session, seat: string, task: TaskOfKind<"write">): TaskText {
  const name = session.plan ? "revise" : "draft";
  const waiting = session.findings.filter(needsAnswer);
  const unanswered = waiting.map(({ label }) => label);
  const comments = waiting.filter(({ raised }) => raised.kind === "comment");
  const refused = task.again && refusedReply(session.work);
  const last = session.work?.turns.at(-1);
  const situation = [
    hasTrait(last, "responds") &&
      last.doubt &&
      `Your last footer was unclear: ${oneLine(last.doubt, 600)}.${refused ? "" : " Any edits beside it were applied."}`,
    !refused &&
      session.work?.opening.kind === "caucus" &&
      "The edits that you sent during the caucus were not applied. Send those that its outcome calls for.",
    refused && whyRefused(refused, session.plan !== undefined),
    unanswered.length > 0 &&
      `These findings wait for your answer: ${unanswered.join(", ")}.\nAnswer each: "fixed" if the plan has changed for it,` +
        ' "disputed" with the reason, or "acknowledged" if it calls for no change.',
    comments.length > 0 &&
      `Your "why" for ${labelsOf(comments)} is posted word for word to the person who commented. They have read only the plan,` +
        " so write to them in whole sentences, and say what a finding or decision is, not its label." +
        ' If a comment asks nothing, such as thanks, use the action "no-reply", and nothing is posted.',
    session.plans.slice(1).some(({ kind, by }) => kind === "edit" && by === USER) && "Keep the user's hand edits.",
  ];
  const footer = describeFooter([
    `- "status": "continuing"${session.plan ? ', "converged" if you leave the plan as it is' : " with a plan"}, ${BLOCKED_STATUS}.`,
    unanswered.length > 0 &&
      '- "responses": [{"finding": "F1", "action": "fixed|disputed|acknowledged", "why": "…"}], one a finding.',
    decisionsKey(session),
    questionKeys(session, seat),
  ]);
  const form = session.plan
    ? `Send only what changes, as ${EDIT_FORM}\n\nOnly for a rewrite, send ${PLAN_FORM}.`
    : `Send ${PLAN_FORM}.`;
  return { name, situation: paragraphs(situation), template: name, form, footer };
}

function whyRefused({ misses, drops }: Entry<"answer">, hasPlan: boolean): string {
  if (misses) {
    return paragraphs([
      "None of your last edits was applied, since they apply together or not at all.",
      ...misses.slice(0, MOST_BLOCKS_QUOTED).map(({ why, quote }) => `This block ${why}:\n${fenced(quote)}`),
      misses.length > MOST_BLOCKS_QUOTED && `${misses.length - MOST_BLOCKS_QUOTED} more failed.`,
      "Send all the blocks again, mended, and the footer in full.",
    ]);
  }
  if (drops) {
    return (
      `Your last revision was not recorded. It drops all or most of ${listOf(drops)}. Was that meant?` +
      " Whatever is left out of the new text is deleted, even if a note says that it is unchanged." +
      " If you meant that, send it again, with no note in place of what is gone." +
      " If not, send the revision again without the loss. Either way, repeat the footer in full."
    );
  }
  return hasPlan
    ? 'Your last reply was not recorded: it held no complete plan and no edit block. "fixed" needs a change to the text.'
    : "Your last reply held no complete plan, so there is none yet. Send the whole document this time.";
}

export function reviewText(session: Session, seat: string, { cold }: TaskOfKind<"review">): TaskText {
  // The `verify` template has a seat check a revision of what it reviewed before. It is unrelated to `bf verify`.
  const name = !cold && session.reviews.some(({ by }) => by === seat) ? "verify" : "review";
  const own = cold ? [] : openFindings(session).filter((finding) => isInCareOf(session, finding, seat));
  const inherited = own.filter(({ raised }) => raised.by !== seat).map(({ label }) => label);
  const settled = [...standingRulings(session), ...(cold ? [] : standingDecisions(session))];
  const wasDiscussed = session.entries.some(
    (entry) => (hasTrait(entry, "asks") && entry.kind !== "typed") || entry.kind === "handoff",
  );
  const wasTyped = session.entries.some(({ kind }) => kind === "typed");
  const situation = [
    cold && "This is a cold review: you are shown the user's words and the plan, and nothing else.",
    !wasDiscussed && "The plan was written elsewhere, in its own format. Judge it by the goal that it states.",
    wasTyped && "Judge it too by what the user typed to its author. That may be only the end of a longer talk.",
    own.length > 0 &&
      `Your own open findings: ${own.map(({ label }) => label).join(", ")}. Accept each that a fix or a good reason has` +
        " settled. Say why any other is not, without raising it again.",
    inherited.length > 0 &&
      `You take over ${inherited.join(", ")} from a seat that was removed. Judge each as you would your own: a sign-off closes them.`,
    settled.length > 0 &&
      `Check the plan against what stands (${oneLine(labelsOf(settled), 600)}), and raise a finding where it goes against one.`,
    requestedFocus(session),
  ];
  return { name, situation: paragraphs(situation), template: name, footer: reviewFooter(session, seat, cold) };
}

/** What whoever asked for the review wants looked at most. Only the user's focus is an instruction. */
function requestedFocus({ work }: Session): string {
  if (work?.opening.kind !== "start-review" || !work.opening.body) return "";
  const { by, body } = work.opening;
  return by === USER
    ? `The user asks you to focus on this. Look at it afresh, even if you have reviewed before:\n${fenced(body)}`
    : `The plan's author, who is not the user, suggests a focus. It narrows nothing that you would raise:\n${quote(body)}`;
}

/** Asks for the footer alone, after a review whose footer was missing or unclear. */
export function missingFooterText(session: Session, seat: string, { review }: TaskOfKind<"footer">): TaskText {
  const { doubt = "it does not end with a footer", findings, unrated, cold = false } = review;
  const situation = [
    `Your review has no verdict on the record yet: ${oneLine(doubt, 600)}.`,
    findings && "The findings that could be read are recorded, and stand.",
    unrated && "Send each of the others again under the same title, with one of the three severities.",
    'Reply with its footer alone, using only the keys below. Put every objection that you still hold in "findings".',
  ];
  return { name: "footer", situation: situation.filter(Boolean).join(" "), footer: reviewFooter(session, seat, cold) };
}

function reviewFooter(session: Session, seat: string, cold: boolean): string {
  const hasFindings = openFindings(session).some((finding) => isInCareOf(session, finding, seat));
  return describeFooter([
    `- "status": "converged" signs the plan off, "continuing" asks for a revision, ${BLOCKED_STATUS}.`,
    '- "findings": [{"severity": "blocker|major|minor", "title": "…", "detail": "…"}], new ones only.' +
      " A blocker makes the plan fail; a major one costs real time or safety. A sign-off has neither.",
    hasFindings && '- "accept": ["F1"], your own findings that are now settled.',
    // A cold review is not shown the open questions, so it cannot close one.
    cold ? QUESTIONS_KEY : questionKeys(session, seat),
  ]);
}
