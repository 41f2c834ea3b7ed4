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
    await journal.begin({ kind: "start-draft", ...announceCast(context, session, rounds > 0), rounds, body: "" });
    return undefined;
  });
}

type Cast = Pick<Content<"start-draft">, "lead" | "reviewers" | "absent">;

/** Who writes and who reviews. */
export function castAmong(session: Session, { present, absent }: Attendance): Cast {
  const lead = writerAmong(session, present);
  return { lead, reviewers: present.filter((seat) => seat !== lead), absent };
}

/** The cast on this machine. The user is told of anything in it that they did not choose. */
export function announceCast(context: Context, session: Session, willBeReviewed = true): Cast {
  const cast = castAmong(session, takeAttendance(context, session.seats));
  const { lead, reviewers, absent } = cast;
  const votes = [...session.votes.values()];
  const why =
    votes.length > 0 && votes.every((vote) => vote === lead) ? "it has the only vote" : "it is the first seat";
  const notes = [
    absent && `No CLI is installed for ${mentions(absent)}.`,
    session.lead && lead !== session.lead && `@${lead} writes in place of the lead, @${session.lead}.`,
    !session.lead && `No lead was chosen, so @${lead} writes the plan: ${why}. ${bf("lead")} changes that.`,
    willBeReviewed && reviewers.length === 0 && `A fresh chat of @${lead} does the review.`,
  ];
  for (const note of notes) if (note) notify(context, note);
  return cast;
}
