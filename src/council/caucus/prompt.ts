// What a seat is asked in a caucus: for its position, to argue a round, to write the outcome, or to judge that.

import type { TaskOfKind } from "../../session/step.ts";
import type { Session } from "../../transcript/session.ts";
import {
  BLOCKED_STATUS,
  decisionsKey,
  describeFooter,
  questionKeys,
  type TaskText,
  writerKey,
} from "../turn/task-text.ts";

export function caucusText(
  session: Session,
  seat: string,
  task: TaskOfKind<"caucus" | "outcome" | "verdict">,
): TaskText {
  const writer = writerKey(session, seat);
  if (task.kind === "verdict") {
    const status = '- "status": "converged" to confirm the outcome, "continuing" to dissent from it.';
    const footer = describeFooter([status, writer]);
    return { name: "caucus-verdict", template: "caucus-verdict", footer };
  }
  const footer = describeFooter([
    `- "status": "continuing" while a disagreement remains, "converged" when none does, ${BLOCKED_STATUS}.`,
    writer,
    decisionsKey(session),
    questionKeys(session, seat),
  ]);
  if (task.kind === "outcome") return { name: "caucus-outcome", template: "caucus-outcome", footer };
  if (task.round === 0) return { name: "caucus-position", template: "caucus-position", footer };
  const situation = `This is round ${task.round} of at most ${task.rounds}.`;
  return { name: "caucus-round", situation, template: "caucus-round", footer };
}
