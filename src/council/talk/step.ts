// Who speaks next after a message from the user. The rules are in docs/protocol.md.

import { pause, type Step, type TaskOfKind, turnsOf } from "../../session/step.ts";
import type { Entry } from "../../transcript/entry.ts";
import { isSeated } from "../../transcript/seating.ts";
import type { Budget, Session, Spoken, Work } from "../../transcript/session.ts";
import { isIncomplete } from "../../transcript/standing.ts";
import { leadInTalk, stepAfterRefusal } from "../planning/lead.ts";
import { presentIn } from "../seats/attendance.ts";

type Talk = Work<Entry<"message">>;
type NextSpeaker = { seat: string } & Pick<TaskOfKind<"debate">, "why" | "from">;

/**
 * A message gets one direct answer from each seat that it addresses, and then the seats may debate. In order:
 * 1. If the lead sent edits of the plan that do not fit, it is asked again.
 * 2. Seats that still owe a direct answer give it: all at once and blind to each other, or one by one if `serial`.
 * 3. A seat that is blocked stops the council, until the user says to go on.
 * 4. Unless the seats have converged, the last turn names or implies the next speaker.
 * 5. Otherwise, the lead is given another seat's proposal, or a seat that has not voted on the writer is asked.
 * 6. With nobody to call on, or no budget left, the floor is the user's.
 */
export function talkStep(session: Session, work: Talk): Step {
  const lead = leadInTalk(session);
  const again = stepAfterRefusal(work, lead);
  if (again) return again;

  const { to, serial } = work.opening;
  const present = presentIn(session, work);
  const { direct, debate } = splitTurns(work);
  const blind = !serial && to.length > 1;

  const waiting = to.filter((seat) => present.includes(seat) && !direct.some(({ by }) => by === seat));
  if (waiting.length > 0) {
    return turnsOf(blind ? waiting : waiting.slice(0, 1), { kind: "answer", blind }, blind ? direct : []);
  }

  const latest = debate.length > 0 ? debate.slice(-1) : direct;
  const asking = latest.filter(({ status }) => status === "blocked");
  if (asking[0] && work.unblocked < work.turns.length) return pause("blocked", asking);
  const blocked = asking.filter(({ by }) => isSeated(session, by));

  // The seats have converged when every blind answer says so, or when two turns that followed one another do.
  const inTurn = blind ? debate : [...direct, ...debate];
  const justOpened = blind && debate.length === 0;
  const closing = justOpened ? direct : inTurn.slice(-2);
  const converged = closing.length > 1 && closing.every(({ status }) => status === "converged");

  let call: NextSpeaker | undefined;
  if (blocked[0]) call = { seat: blocked[0].by, why: "unblocked" };
  else if (!converged) call = justOpened ? firstReader(direct, present) : afterReply(direct, debate, blind, present);
  call ??= leadToHear([...direct, ...debate], lead, blind ? direct : []);
  call ??= missingVoter(session, work, justOpened ? direct : inTurn.slice(-1), present);
  if (!call) return pause(converged ? "converged" : "answered");

  const { budget, spent } = spending(work);
  if (spent.turns >= budget.turns || spent.tokens >= budget.tokens) return pause("budget");
  const countdown = { turn: spent.turns + 1, turns: budget.turns, tokensLeft: budget.tokens - spent.tokens };
  return turnsOf([call.seat], { kind: "debate", countdown, why: call.why, from: call.from });
}

/** The budget in force and what the debate has used of it. Direct answers are never counted. */
export function spending(work: Talk): { budget: Budget; spent: Budget } {
  const { turns, tokens, from } = work.grant ?? { ...work.opening.budget, from: 0 };
  const { debate } = splitTurns(work);
  const counted = work.turns.slice(from).filter((turn) => debate.includes(turn));
  const used = counted.reduce((sum, turn) => sum + (turn.kind === "reply" ? turn.tokens : 0), 0);
  return { budget: { turns, tokens }, spent: { turns: counted.length, tokens: used } };
}

/**
 * `direct` is each addressed seat's first reply, in the order addressed. `debate` is every other turn, in the order
 * spoken.
 */
function splitTurns({ opening, turns: all }: Talk): { direct: Spoken[]; debate: Spoken[] } {
  // Edits that were refused do not count as a turn: the lead's next reply takes their place.
  const turns = all.filter((turn) => !isIncomplete(turn));
  const direct = opening.to.flatMap((seat) => turns.find(({ by }) => by === seat) ?? []);
  return { direct, debate: turns.filter((turn) => !direct.includes(turn)) };
}

/** The seat that a turn passed the floor to, if it is another one and is present. */
function passedTo({ by, next }: Spoken, present: string[]): NextSpeaker | undefined {
  return next && next !== by && present.includes(next) ? { seat: next, why: "passed", from: by } : undefined;
}

/**
 * The lead, if another seat has proposed an edit since the lead last spoke. The `blind` answers did not see each other,
 * but a lead that changed the plan in its own has done what was asked, and hears the proposal on its next turn.
 */
function leadToHear(turns: Spoken[], lead: string, blind: Spoken[]): NextSpeaker | undefined {
  const spoke = turns.findLast((turn) => turn.by === lead && (!blind.includes(turn) || turn.kind === "revision"));
  const since = turns.slice(spoke ? turns.indexOf(spoke) + 1 : 0);
  const unheard = since.findLast((turn) => turn.proposal && !(spoke && blind.includes(turn)));
  return unheard && { seat: lead, why: "proposal", from: unheard.by };
}

/**
 * Who opens the debate after blind answers: a seat that one of them passed to, or else the first that answered. If one
 * of them changed the plan, the message asked for a change, and there is nothing to debate.
 */
function firstReader(direct: Spoken[], present: string[]): NextSpeaker | undefined {
  const pass = direct.map((turn) => passedTo(turn, present)).find(Boolean);
  const first = present.find((seat) => direct.some(({ by }) => by === seat));
  const hasDebate = direct.length > 1 && !direct.some(({ kind }) => kind === "revision");
  return pass ?? (first && hasDebate ? { seat: first, why: "read" } : undefined);
}

/**
 * Who speaks after the last turn. If that turn named somebody, that settles it. If it named nobody but was the answer
 * to a pass, the floor returns to the seat that passed. Before any debate, a pass that is still unanswered is taken up.
 */
function afterReply(direct: Spoken[], debate: Spoken[], blind: boolean, present: string[]): NextSpeaker | undefined {
  const last = debate.at(-1) ?? direct.at(-1);
  if (!last) return undefined;
  if (last.next) return passedTo(last, present);

  // `waiting` has the turns that had passed the floor and got no answer yet when `last` began. With serial answers, a
  // pass does not count if the seat that it named has given its own answer since.
  const before = debate.length > 0 ? direct : direct.slice(0, -1);
  const waiting =
    debate.length > 1
      ? debate.slice(-2, -1)
      : before.filter(({ next }, index) => blind || !before.slice(index + 1).some(({ by }) => by === next));
  const asker = waiting.findLast((turn) => passedTo(turn, present)?.seat === last.by);
  if (asker && present.includes(asker.by)) return { seat: asker.by, why: "return", from: last.by };
  return debate.length > 0 ? undefined : waiting.map((turn) => passedTo(turn, present)).find(Boolean);
}

/** A seat in this thread that has never voted on the writer, if one of the `closing` turns cast a new vote. */
function missingVoter(session: Session, work: Talk, closing: Spoken[], present: string[]): NextSpeaker | undefined {
  const vote = closing.find(({ id }) => work.newVotes.has(id));
  const inThread = (seat: string) => work.opening.to.includes(seat) || work.turns.some(({ by }) => by === seat);
  const seat = vote && present.find((name) => inThread(name) && !session.votes.has(name));
  return seat ? { seat, why: "vote", from: vote.by } : undefined;
}
