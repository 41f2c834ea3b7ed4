import { oneLine } from "../../base/text.ts";
import { closingQuestion } from "../../transcript/prose.ts";
import type { Session } from "../../transcript/session.ts";
import { openQuestions } from "../../transcript/standing.ts";

export interface Asked {
  /** Such as Q1. A question that a seat left out of its footer has none. */
  label?: string;
  text: string;
  recommended?: { answer: string };
}

/** The recommended answer is never cut, because `bf decide Q1` makes all of it the user's ruling. */
export function questionLine({ label, text, recommended }: Asked): string {
  const advice = recommended ? ` Recommended: ${oneLine(recommended.answer, Number.POSITIVE_INFINITY)}` : "";
  return `${label ? `${label}.` : "-"} ${oneLine(text, 500)}${advice}`;
}

/**
 * The open questions from the footers of the latest piece of work. If talk has none, a reply that hands the floor to the
 * user and ends in a question counts, with no label.
 */
export function questionsForUser(session: Session): Asked[] {
  const turns = session.work?.turns ?? [];
  const recorded = openQuestions(session).filter(({ text }) => turns.some((turn) => turn.questions?.includes(text)));
  if (recorded.length > 0 || session.work?.opening.kind !== "message") return recorded;
  const lastRuling = session.rulings.at(-1)?.entry.seq ?? 0;
  const lastTurns = [...new Map(turns.map((turn) => [turn.by, turn])).values()];
  return lastTurns
    .filter((turn) => turn.seq > lastRuling && !turn.questions?.length)
    .filter((turn) => turn.next === "user" || (turn.next === undefined && turn === turns.at(-1)))
    .flatMap((turn) => closingQuestion(turn.kind === "revision" ? (turn.remarks ?? "") : turn.body) ?? [])
    .map((text) => ({ text }));
}
