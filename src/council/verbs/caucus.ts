import { BfError } from "../../base/errors.ts";
import { nonEmpty } from "../../base/lists.ts";
import { mentions } from "../../base/text.ts";
import type { Workspace } from "../../session/context.ts";
import type { Pause } from "../../session/events.ts";
import { sessionFor } from "../../session/journal/open.ts";
import type { Attachment, Seat } from "../../transcript/entry.ts";
import { convene } from "../loop.ts";
import { type Attendance, noteAbsence, takeAttendance } from "../seats.ts";

const ROUNDS = 3;

export async function caucus(workspace: Workspace, topic: string, attached: Attachment[] = []): Promise<Pause> {
  const journal = await sessionFor(workspace, topic, (seats) => quorum(workspace, seats));
  return convene(journal, async () => {
    const { seats, lead } = journal.session;
    const attendance = quorum(workspace, seats);
    noteAbsence(workspace, attendance);
    const { present, absent } = attendance;
    const chair = present.find((seat) => seat === lead) ?? present[0] ?? "";
    const attachments = nonEmpty(attached);
    await journal.begin({ kind: "caucus", seats: present, chair, rounds: ROUNDS, attachments, absent, body: topic });
    return undefined;
  });
}

function quorum(workspace: Workspace, seats: readonly Seat[]): Attendance {
  const attendance = takeAttendance(workspace, seats);
  const { present, absent } = attendance;
  if (present.length > 1) return attendance;
  const remedy = absent
    ? `install the CLI for ${mentions(absent, "or")} (\`bf doctor\` says how)`
    : "add a seat to .botference/config.yml and run `bf new`";
  throw new BfError("caucus-needs-two", `A caucus needs two seats, and only ${mentions(present)} can speak here.`, {
    hint: `Ask it with \`bf ask\`, or ${remedy}. Nothing was changed.`,
  });
}
