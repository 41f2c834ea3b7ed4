// The seats' part of `bf pr answer`: the lead answers the comments that were pulled, and the others check that once.

import { BfError, interruption } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { oneLine } from "../base/text.ts";
import { takeUp } from "../council/continue.ts";
import { convene } from "../council/loop.ts";
import { nextStep } from "../council/next-step.ts";
import { announceCast } from "../council/planning/draft.ts";
import type { Context } from "../session/context.ts";
import type { CouncilEvent, Pause } from "../session/events.ts";
import type { Journal } from "../session/journal/journal.ts";
import { openJournal } from "../session/journal/open.ts";
import { objectionOf } from "../transcript/finding.ts";
import type { Finding, Session, Work } from "../transcript/session.ts";
import { needsAnswer, openBlockers, raiserOf } from "../transcript/standing.ts";

/** How a round ends if every seat has had its turn. */
const COMPLETE: Pause["reason"][] = ["signed-off", "reviewed", "finalized", "blockers", "idle"];

/** Finishes a round that was cut short, or begins one if a comment waits. Throws unless the result may be published. */
export async function answerComments(caller: Context): Promise<void> {
  // The command goes on after a complete round, and says itself how to go on after a Ctrl-C. So the council's own
  // "Next: …" is left out.
  const emit = (event: CouncilEvent) =>
    (event.type === "pause" && [...COMPLETE, "interrupted"].includes(event.reason)) || caller.emit(event);
  const journal = await openJournal({ ...caller, emit });
  const { pause } = await convene(journal, () => openRound(journal));

  const again = `${bf("pr answer")} goes on from here. Nothing was pushed or posted.`;
  if (pause.reason === "interrupted") throw interruption("Interrupted.", again);
  if (!COMPLETE.includes(pause.reason)) {
    const failures = (pause.failures ?? []).map(({ seat, message }) => ` @${seat}: ${message}`);
    throw new BfError("round-unfinished", `The seats have not finished.${failures.join("")}`, { hint: again });
  }
  const blockers = objectionsIn(pause.session);
  if (blockers.length === 0) return;
  const lines = blockers.map((each) => `\n  ${each.label}, ${raiserOf(each)}: ${oneLine(objectionOf(each), 1000)}`);
  throw new BfError("round-blocked", `The check of the lead's answers found a blocker:${lines.join("")}`, {
    hint: `${bf("pr answer")} has the lead mend it, and ${bf(`waive ${blockers[0]?.label} "why"`)} overrules it. Nothing was pushed or posted.`,
  });
}

/** Returns a pause if the seats have nothing to do. Talk that has paused in the meantime is left as it is. */
async function openRound(journal: Journal): Promise<Pause | undefined> {
  const { context, session } = journal;
  const round = roundIn(session);
  // A teammate's round that came in a record has no words to go on from.
  if (round && !round.opening.abridged && nextStep(session, round).kind !== "pause") {
    await takeUp(journal, round);
    return undefined;
  }
  const comments = session.findings.filter(({ raised }) => raised.kind === "comment");
  if (![...comments, ...objectionsIn(session)].some(needsAnswer)) return { reason: "idle" };
  const cast = announceCast(context, session);
  await journal.begin({ kind: "start-draft", ...cast, rounds: 1, answering: true, body: "" });
  return undefined;
}

/** The latest work on the plan, if `bf pr answer` began it. */
function roundIn({ planning }: Session): Work | undefined {
  return planning?.opening.kind === "start-draft" && planning.opening.answering ? planning : undefined;
}

/** The blockers that the latest round raised or upheld. An older one is on the request already. */
function objectionsIn(session: Session): Finding[] {
  const turns = new Set(roundIn(session)?.turns.map(({ id }) => id));
  return openBlockers(session).filter(({ raised, upheld }) => turns.has((upheld ?? raised).id));
}
