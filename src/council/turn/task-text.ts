// What the `prompt.ts` of each kind of work returns, and the wording that they share.
// A repository may replace the templates. It cannot reword a footer's format, since code reads the answer.

import type { Session } from "../../transcript/session.ts";
import { openQuestions } from "../../transcript/standing.ts";

/** What a seat is told under "Your task". The parts are sent in this order: situation, template, footer. */
export interface TaskText {
  /** Goes in the prompt's first line, as `revise` does in `You are @codex. Task: revise.` */
  name: string;
  /** What is particular to this turn, such as "This is round 2 of at most 3." */
  situation?: string;
  /** The file with the task's standing wording: `revise` means `prompts/revise.md`. */
  template?: string;
  /** Describes the JSON that the reply must end with. Empty for a task that takes no footer. */
  footer: string;
}

/** The other seats that can speak in the current work. */
export function otherSeatsPresent({ seats, work }: Session, seat: string): string[] {
  return seats.map(({ name }) => name).filter((name) => name !== seat && !work?.absent.includes(name));
}

export const EXAMPLE_FOOTER = '{"status": "continuing", "summary": "one line, under 60 characters"}';

export const BLOCKED_STATUS = '"blocked" if you cannot go on without the user';

export const DECISIONS_KEY =
  '- "decisions" (optional): [{"choice": "…", "why": "…", "rejected": ["…"]}], for what you newly settle.' +
  ' To change a recorded decision, add "replaces": "D1" to the new one. Only the user can replace a ruling.';

export const QUESTIONS_KEY =
  '- "questions" (optional): [{"question": "…", "recommended": "your own best answer, if you have one"}],' +
  " for what only the user can settle.";

const ANSWERED_KEY =
  '- "answered" (optional): ["Q1"], your own questions that have been answered, or no longer matter.';

/** `keys` has one line for each key that the footer may have. */
export function describeFooter(example: string, ...keys: string[]): string {
  const rule = "End with one JSON object, the footer. People read its words, in commits and pull requests.";
  return [rule, example, ...keys].join("\n");
}

/** The line for "questions", and also that for "answered" if `seat` has a question open. */
export function questionKeys(session: Session, seat: string): string[] {
  const hasAsked = openQuestions(session).some(({ askers }) => askers.includes(seat));
  return hasAsked ? [QUESTIONS_KEY, ANSWERED_KEY] : [QUESTIONS_KEY];
}

export function writerKey(session: Session, seat: string): string {
  const choices = [seat, ...otherSeatsPresent(session, seat)].map((name) => `"@${name}"`);
  return `- "writer" (optional): your vote for who writes the plan, one of ${choices.join(", ")}.`;
}
