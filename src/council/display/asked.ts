import { bf } from "../../base/hints.ts";
import { oneLine } from "../../base/text.ts";
import { choiceText } from "../../transcript/choices.ts";
import { labelsOf } from "../../transcript/describe.ts";
import { closingQuestion } from "../../transcript/prose.ts";
import type { Session } from "../../transcript/session.ts";
import { decidedSince, openQuestions } from "../../transcript/standing.ts";

interface Asked {
  /** Such as Q1. A question that a seat left out of its footer has none. */
  label?: string;
  text: string;
  recommended?: { answer: string };
}

/** Of the decisions made since a recommendation, the latest are shown. */
const SHOWN_DECISIONS = 5;

/** A question, and what was decided since. Its recommended answer is never cut: `bf decide Q1` makes all of it a ruling. */
export function questionLines(session: Session, question: Asked): string[] {
  const { label, text, recommended } = question;
  const advice = recommended ? ` Recommended: ${oneLine(recommended.answer, Number.POSITIVE_INFINITY)}` : "";
  const since = decidedSince(session, question);
  const earlier = since.slice(0, -SHOWN_DECISIONS);
  return [
    `${label ? `${label}.` : "-"} ${oneLine(text, 500)}${advice}`,
    ...(earlier.length > 0
      ? [`  Decided since: ${oneLine(labelsOf(earlier))}. ${bf("show decisions")} has them.`]
      : []),
    ...since.slice(-SHOWN_DECISIONS).map((choice) => {
      const rejected = choice.kind === "decision" && choice.rejected?.join("; ");
      const words = `${oneLine(choiceText(choice))}${rejected ? ` (rejected: ${oneLine(rejected, 500)})` : ""}`;
      return `  Decided since: ${choice.label}. ${words}`;
    }),
  ];
}

/** Whether the seats have been given no work since the checkpoint. */
export function isJustFinalized({ checkpoint, work }: Session): boolean {
  return checkpoint !== undefined && checkpoint.seq > (work?.thread.seq ?? 0);
}

/**
 * The open questions from the footers of the latest piece of work. If talk has none, a reply that hands the floor to the
 * user and ends in a question counts, with no label. Right after a checkpoint, every open question counts.
 */
export function questionsForUser(session: Session): Asked[] {
  if (isJustFinalized(session)) return openQuestions(session);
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
