import type { Context } from "../../session/context.ts";
import { annotate } from "../../session/journal/locking.ts";
import { openJournal } from "../../session/journal/open.ts";
import type { Session } from "../../transcript/session.ts";
import { seatNamed } from "../seats.ts";

/** `typed` is a seat, or `auto` to leave it to the votes. */
export async function chooseLead(context: Context, typed: string): Promise<Session> {
  const journal = await openJournal(context);
  await annotate(journal, (session) => {
    const lead = /^@?auto$/i.test(typed) ? "auto" : seatNamed(session.seats, typed).name;
    const pinned = session.leadFrom === "user" ? session.lead : "auto";
    return lead === pinned ? undefined : { kind: "lead", lead, body: "" };
  });
  return journal.session;
}
