// What the `prompt.ts` of each kind of work returns, and the wording that they share.
// A repository may replace the templates. The form of a plan, an edit and a footer is stated here, since code reads it.

import { hasTrait } from "../../transcript/kinds.ts";
import type { Session } from "../../transcript/session.ts";
import { openQuestions, standingDecisions, standingRulings } from "../../transcript/standing.ts";
import { presentIn } from "../seats/attendance.ts";

/** What a seat is told under "Your task". The parts are sent in this order: situation, template, form, footer. */
export interface TaskText {
  /** Goes in the prompt's first line, as `revise` does in `You are @codex. Task: revise.` */
  name: string;
  /** What is particular to this turn, such as "This is round 2 of at most 3." */
  situation?: string;
  /** The file with the task's standing wording: `revise` means `prompts/revise.md`. */
  template?: string;
  /** How to send a plan or an edit of it, for a task that may have one. */
  form?: string;
  /** Describes the JSON that the reply must end with. Empty for a task that takes no footer. */
  footer: string;
}

/** The other seats that can speak in the current work. */
export function otherSeatsPresent(session: Session, seat: string): string[] {
  return presentIn(session, session.work).filter((name) => name !== seat);
}

const EXAMPLE_FOOTER = '{"status": "continuing", "summary": "one line, under 60 characters"}';

export const BLOCKED_STATUS = '"blocked" if you cannot go on without the user';

export const PLAN_FORM = "the whole document between a line `<plan>` and a line `</plan>`, with no fence around it";

export const EDIT_FORM = `a block for each place. Only the text under SEARCH is replaced, and it must match one place. Keep it to a line, or a part of one.

<<<<<<< SEARCH
text of the plan, exactly
=======
the new text
>>>>>>> REPLACE`;

/** Whether a blind opening has taken a position, and no turn has recorded a decision since. */
function hasOpenPositions({ entries }: Session): boolean {
  const last = entries.findLast(
    (entry) => hasTrait(entry, "spoken") && (entry.decisions || ("positions" in entry && entry.positions)),
  );
  return last?.kind === "reply" && last.positions !== undefined;
}

export function decisionsKey(session: Session): string {
  const earlier = standingDecisions(session)[0] ?? session.precedents[0];
  return [
    '- "decisions" (optional): [{"choice": "…", "why": "…", "rejected": ["…"]}], for what you newly settle.',
    hasOpenPositions(session) && "A position in an opening answer is no decision until a later turn records it.",
    earlier && `To change a recorded one, add "replaces": "${earlier.label}" to the new one.`,
    standingRulings(session).length > 0 && "Only the user can replace a ruling.",
  ]
    .filter(Boolean)
    .join(" ");
}

export const QUESTIONS_KEY =
  '- "questions" (optional): [{"question": "…", "recommended": "your own best answer, if you have one"}],' +
  " for what only the user can settle.";

const ANSWERED_KEY =
  '- "answered" (optional): ["Q1"], your own questions that have been answered, or no longer matter.';

/** `keys` has one line for each key that the footer may have. Empty ones are left out. */
export function describeFooter(keys: (string | false)[], example = EXAMPLE_FOOTER): string {
  const rule =
    "Put your whole answer in your last message, and end it with one JSON object, the footer." +
    " People read its words. Leave out any key that has nothing to say.";
  return [rule, example, ...keys].filter(Boolean).join("\n");
}

/** The line for "questions", and also that for "answered" if `seat` has a question open. */
export function questionKeys(session: Session, seat: string): string {
  const hasAsked = openQuestions(session).some(({ askers }) => askers.includes(seat));
  return hasAsked ? `${QUESTIONS_KEY}\n${ANSWERED_KEY}` : QUESTIONS_KEY;
}

/** Empty once there is a plan, since it has its writer. */
export function writerKey(session: Session, seat: string): string {
  if (session.plan) return "";
  const choices = [seat, ...otherSeatsPresent(session, seat)].map((name) => `"@${name}"`);
  return `- "writer" (optional): your vote for who writes the plan, one of ${choices.join(", ")}.`;
}
