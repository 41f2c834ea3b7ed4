// Who may change the plan, and what follows a reply of that seat's which could not be applied.

import { pause, type Step, turnsOf } from "../../session/step.ts";
import type { Entry } from "../../transcript/entry.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import type { Session, Work } from "../../transcript/session.ts";
import { isIncomplete } from "../../transcript/standing.ts";
import { presentIn } from "../seats/attendance.ts";

/** The seat that writes among those `present`: the lead, else the seat with the only vote, else the first. */
export function writerAmong({ lead, votes }: Session, present: string[]): string {
  const voted = [...new Set(votes.values())];
  const onlyVote = voted.length === 1 ? voted[0] : undefined;
  return [lead, onlyVote, present[0]].find((seat) => seat && present.includes(seat)) ?? lead ?? "";
}

/** The seat whose edits are applied in talk. It is the one that `bf draft` would have write. */
export function leadInTalk(session: Session): string {
  return writerAmong(session, presentIn(session, session.work));
}

/** The lead's last reply in `work`, if `readWriting` could take it neither as a plan nor as an answer to the findings. */
export function refusedReply(work: Work | undefined): Entry<"answer"> | undefined {
  const last = work?.turns.findLast((turn) => hasTrait(turn, "responds"));
  return last?.kind === "answer" && last.incomplete ? last : undefined;
}

/**
 * The step that the lead's last reply forces, if that could not be taken as a plan. It is asked for again, and a second
 * one in a row pauses the work. So does a lead that says it is blocked.
 */
export function stepAfterRefusal(work: Work, lead: string): Step | undefined {
  const last = refusedReply(work);
  if (!last) return undefined;
  // The lead's replies since the user last overruled a pause with `bf continue`.
  const fresh = work.turns.slice(work.unblocked).filter((turn) => hasTrait(turn, "responds"));
  if (last.status === "blocked" && fresh.length > 0) return pause("blocked", [last]);
  const previous = fresh.at(-2);
  if (previous?.kind === "answer" && previous.incomplete) {
    // The lead gets a third try in one case: its second reply was the first to delete something (`drops`), so it has
    // not yet been asked whether it meant that.
    const isNewDoubt = last.drops && !previous.drops && !isIncomplete(fresh.at(-3));
    if (!isNewDoubt) return pause("no-plan");
  }
  return turnsOf([lead], { kind: "write", again: last.status !== "blocked" });
}
