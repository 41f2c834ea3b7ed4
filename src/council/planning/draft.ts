// `bf draft`: has the lead write or revise the plan, and the other seats review it.

import { BfError } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import { mentions } from "../../base/text.ts";
import { type Context, notify } from "../../session/context.ts";
import type { Ended } from "../../session/events.ts";
import { openJournal } from "../../session/journal/open.ts";
import type { Content } from "../../transcript/entry.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import type { Session } from "../../transcript/session.ts";
import { convene } from "../loop.ts";
import { type Attendance, takeAttendance } from "../seats/attendance.ts";
import { writerAmong } from "./lead.ts";

export async function draft(context: Context, rounds = context.config.rounds): Promise<Ended> {
  const journal = await openJournal(context);
  return convene(journal, async () => {
    const { session } = journal;
    if (!session.plan && !session.entries.some((entry) => hasTrait(entry, "material"))) {
      const message = "Nothing has been said in this session, so there is nothing to plan from.";
      throw new BfError("nothing-to-draft", message, { hint: `Ask first: ${bf('ask "your question"')}.` });
    }
    const { cast, notes } = chooseLeadAndReviewers(session, takeAttendance(context, session.seats));
    if (rounds > 0 && cast.reviewers.length === 0) notes.push(`A fresh chat of @${cast.lead} does the review.`);
    for (const note of notes) notify(context, note);
    await journal.begin({ kind: "start-draft", ...cast, rounds, body: "" });
    return undefined;
  });
}

type Cast = Pick<Content<"start-draft">, "lead" | "reviewers" | "absent">;

/** Who writes and who reviews, with what the user should be told of that choice. */
export function chooseLeadAndReviewers(
  session: Session,
  { present, absent }: Attendance,
): { cast: Cast; notes: string[] } {
  const lead = writerAmong(session, present);
  const notes = absent ? [`No CLI is installed for ${mentions(absent)}.`] : [];
  if (session.lead && lead !== session.lead) notes.push(`@${lead} writes in place of the lead, @${session.lead}.`);
  if (!session.lead) {
    const why =
      new Set([lead, ...session.votes.values()]).size === 1 && session.votes.size > 0
        ? "it has the only vote"
        : "it is the first seat";
    notes.push(`No lead was chosen, so @${lead} writes the plan: ${why}. ${bf("lead")} changes that.`);
  }
  return { cast: { lead, reviewers: present.filter((seat) => seat !== lead), absent }, notes };
}
