// Who speaks next in `bf caucus`. The rules are in docs/protocol.md.

import { pause, type Step, turnsOf } from "../../session/step.ts";
import type { Entry } from "../../transcript/entry.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import type { Work } from "../../transcript/session.ts";
import { stepAfterRefusal } from "../planning/lead.ts";

/**
 * In order:
 * 1. Each seat gives its position without seeing the others'. That is round 0.
 * 2. They argue in further rounds, until all say "converged", one says "blocked", or the rounds run out.
 * 3. The chair writes the outcome.
 * 4. Each other seat confirms the outcome or dissents.
 * 5. If the `lead` sent edits of the plan on the way, it revises the plan, now that it knows the outcome.
 */
export function caucusStep(work: Work<Entry<"caucus">>, lead: string): Step {
  const { opening, turns, absent } = work;
  const seats = opening.seats.filter((seat) => !absent.includes(seat));
  const yetToSpeak = (heard: typeof turns) => seats.filter((seat) => !heard.some(({ by }) => by === seat));

  const outcome = turns.find(({ kind }) => kind === "outcome");
  if (outcome) {
    const verdicts = turns.filter(({ kind }) => kind === "verdict");
    const waiting = yetToSpeak([outcome, ...verdicts]);
    if (waiting.length > 0) return turnsOf(waiting, { kind: "verdict" }, verdicts);
    if (turns.some((turn) => hasTrait(turn, "responds"))) return stepAfterRefusal(work, lead) ?? pause("caucus");
    const hasEdited = turns.some(({ by, proposal }) => by === lead && proposal);
    return hasEdited ? turnsOf([lead], { kind: "write", again: false }) : pause("caucus");
  }

  for (let round = 0; round <= opening.rounds; round++) {
    const heard = turns.filter((turn) => turn.kind === "reply" && turn.round === round);
    const waiting = yetToSpeak(heard);
    if (waiting.length > 0) return turnsOf(waiting, { kind: "caucus", round, rounds: opening.rounds }, heard);
    if (heard.every(({ status }) => status === "converged") || heard.some(({ status }) => status === "blocked")) break;
  }
  return turnsOf([seats.includes(opening.chair) ? opening.chair : (seats[0] ?? opening.chair)], { kind: "outcome" });
}
