// What a seat is asked after a message from the user: to answer it, or to take a turn in the debate that follows.

import { plural } from "../../base/text.ts";
import type { TaskOfKind } from "../../session/step.ts";
import { USER } from "../../transcript/entry.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import { closingQuestion } from "../../transcript/prose.ts";
import type { Session, Spoken } from "../../transcript/session.ts";
import { leadInTalk } from "../planning/lead.ts";
import {
  BLOCKED_STATUS,
  decisionsKey,
  describeFooter,
  EDIT_FORM,
  otherSeatsPresent,
  questionKeys,
  type TaskText,
  writerKey,
} from "../turn/task-text.ts";

export function talkText(session: Session, seat: string, task: TaskOfKind<"answer" | "debate">): TaskText {
  const speakers = [...otherSeatsPresent(session, seat), USER].map((name) => `"@${name}"`);
  const footer = describeFooter([
    `- "status": "continuing" while there is something to weigh, "converged" when there is not, ${BLOCKED_STATUS}.`,
    `- "next" (optional): who should speak next, one of ${speakers.join(", ")}.`,
    writerKey(session, seat),
    decisionsKey(session),
    questionKeys(session, seat),
  ]);
  const form = session.plan && editingRule(session, seat);
  if (task.kind === "debate") {
    const vote = !session.plan && "Once you agree, vote for the seat that should write the plan.";
    const situation = [debateSituation(task), vote].filter(Boolean).join(" ");
    return { name: "debate", situation, template: "debate", form, footer };
  }
  const name = task.blind ? "opening" : "answer";
  const template = isFollowUp(session, seat) ? "follow-up" : session.plan ? "about-plan" : name;
  return { name, template, form, footer };
}

/** What becomes of the edits that `seat` sends in talk, and how to send them. */
function editingRule(session: Session, seat: string): string {
  const lead = leadInTalk(session);
  if (seat === lead) {
    return `You are the lead. The plan changes only by your edits, and any that you send are applied at once. Send ${EDIT_FORM}`;
  }
  const { opening } = session.work ?? {};
  if (opening?.kind === "message" && opening.to.includes(lead)) {
    return `Only the lead, @${lead}, changes the plan, and it has this message too. Leave any change to it.`;
  }
  return `Only the lead, @${lead}, changes the plan. To propose a change, which is passed to it, send ${EDIT_FORM}`;
}

/** Why the seat has the floor, and how much of the budget is left. */
function debateSituation({ why, from, countdown }: TaskOfKind<"debate">): string {
  const { turn, turns, tokensLeft } = countdown;
  const reason = {
    passed: `@${from} has handed you the floor.`,
    read: "The opening answers are in.",
    return: `@${from} has answered you.`,
    vote: `@${from} has voted on who should write the plan, and you have not. Give your vote.`,
    proposal: `@${from} has proposed a change to the plan. Make it with edits of your own, or say why not.`,
    unblocked: "The user wants you to go on with what you have. State any assumption that you must make.",
  }[why];
  return `${reason} This is turn ${turn} of ${turns}, with ${plural(tokensLeft, "token")} left for all seats' replies.`;
}

/**
 * Whether the user's message is probably an answer: in the thread before it, `seat` spoke, and some seat put a question
 * to the user. For example, @claude ends with "Which database?", and the user's next message is "Postgres".
 */
function isFollowUp(session: Session, seat: string): boolean {
  const before = session.work ? session.entries.slice(0, session.entries.indexOf(session.work.opening)) : [];
  const lastThread = before.slice(before.findLastIndex((entry) => hasTrait(entry, "opensWork")) + 1);
  const turns = lastThread.filter((entry) => hasTrait(entry, "spoken"));
  const passesToUser = (turn: Spoken) => turn.next === USER || (turn.next === undefined && turn === turns.at(-1));
  const asksUser = (turn: Spoken) =>
    turn.status === "blocked" ||
    turn.questions ||
    (turn.kind === "reply" && passesToUser(turn) && closingQuestion(turn.body));
  return turns.some(asksUser) && turns.some(({ by }) => by === seat);
}
