import { BfError } from "../../base/errors.ts";
import type { Context } from "../../session/context.ts";
import { withSessionLock } from "../../session/journal/locking.ts";
import { openJournal } from "../../session/journal/open.ts";
import type { Entry } from "../../transcript/entry.ts";
import { nextStep } from "../floor/next-step.ts";
import { concerns } from "../prompt/talk.ts";
import { relay, writersFor } from "../relay.ts";
import { seatNamed } from "../seats.ts";

/** Returns the committed handoff. A council that is running lets this in between two turns. */
export async function relaySeat(context: Context, typed: string): Promise<{ seat: string; handoff: Entry }> {
  const journal = await openJournal(context);
  const seat = seatNamed(journal.session.seats, typed);
  const handoff = await withSessionLock(journal, false, () => {
    const { session } = journal;
    if (!session.entries.some((entry) => concerns(entry, seat.name))) {
      throw new BfError("nothing-to-relay", "Nothing has been said in this session, so there is no chat to replace.", {
        hint: 'Begin with `bf ask "your question"`.',
      });
    }
    const due = [session.work, session.planning].flatMap((work) => {
      const step = nextStep(session, work);
      return step.kind === "turns" ? step.turns : [];
    });
    const hidden = due.flatMap((turn) => (turn.seat === seat.name ? turn.hidden : []));
    // Half way through a blind round, a peer would give its answer away, or be told of one.
    const writers = due.some((turn) => turn.hidden.length > 0) ? [seat] : writersFor(journal, seat);
    return relay(journal, seat, { reason: "relay", writers, hidden });
  });
  return { seat: seat.name, handoff };
}
