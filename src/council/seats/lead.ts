// `bf lead`: shows or chooses the seat that writes the plan.

import type { Context } from "../../session/context.ts";
import { writeWithoutWaiting } from "../../session/journal/locking.ts";
import { openJournal } from "../../session/journal/open.ts";
import { loadCurrent } from "../../session/load/choose.ts";
import type { Session } from "../../transcript/session.ts";
import { seatNamed } from "./attendance.ts";

/** `seat` is a seat's name, or `auto` to leave the choice to the seats' votes. Without `seat`, nothing is changed. */
export async function leadOfSession(context: Context, { seat }: { seat?: string } = {}) {
  const session = seat === undefined ? (await loadCurrent(context)).session : await chooseLead(context, seat);
  const json = {
    lead: session.lead ?? null,
    chosenBy: session.leadFrom ?? null,
    votes: Object.fromEntries(session.votes),
  };
  return { json, session };
}

async function chooseLead(context: Context, typed: string): Promise<Session> {
  const journal = await openJournal(context);
  await writeWithoutWaiting(journal, (session) => {
    const lead = /^@?auto$/i.test(typed) ? "auto" : seatNamed(session.seats, typed).name;
    const lastChoice = session.leadFrom === "user" ? session.lead : "auto";
    return lead === lastChoice ? undefined : { kind: "lead", lead, body: "" };
  });
  return journal.session;
}
