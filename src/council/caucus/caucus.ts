// `bf caucus`: has the seats settle a point among themselves.

import { BfError } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import { nonEmpty } from "../../base/lists.ts";
import { mentions } from "../../base/text.ts";
import type { Context } from "../../session/context.ts";
import type { Ended } from "../../session/events.ts";
import { sessionFor } from "../../session/journal/open.ts";
import type { Attachment, Seat } from "../../transcript/entry.ts";
import { convene } from "../loop.ts";
import { checkMessageSize } from "../message-size.ts";
import { type Attendance, noteAbsence, takeAttendance } from "../seats/attendance.ts";

const ROUNDS = 3;

export async function caucus(context: Context, topic: string, attached: Attachment[] = []): Promise<Ended> {
  checkMessageSize(topic, attached);
  const journal = await sessionFor(context, topic, (seats) => requireTwoSeats(context, seats));
  return convene(journal, async () => {
    const { seats, lead } = journal.session;
    const attendance = requireTwoSeats(context, seats);
    noteAbsence(context, attendance);
    const { present, absent } = attendance;
    const chair = present.find((seat) => seat === lead) ?? present[0] ?? "";
    const attachments = nonEmpty(attached);
    await journal.begin({ kind: "caucus", seats: present, chair, rounds: ROUNDS, attachments, absent, body: topic });
    return undefined;
  });
}

function requireTwoSeats(context: Context, seats: readonly Seat[]): Attendance {
  const attendance = takeAttendance(context, seats);
  const { present, absent } = attendance;
  if (present.length > 1) return attendance;
  const remedy = absent
    ? `install the CLI for ${mentions(absent, "or")} (${bf("doctor")} says how)`
    : `add a seat to .botference/config.yml and run ${bf("new")}`;
  throw new BfError("caucus-needs-two", `A caucus needs two seats, and only ${mentions(present)} can speak here.`, {
    hint: `Ask it with ${bf("ask")}, or ${remedy}. Nothing was changed.`,
  });
}
