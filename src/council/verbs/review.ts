import type { Pause } from "../../session/events.ts";
import { openJournal } from "../../session/journal/open.ts";
import { noPlan } from "../../session/view.ts";
import { notify, type Workspace } from "../../session/workspace.ts";
import { authorOf } from "../../transcript/standing.ts";
import { convene } from "../loop.ts";
import { agentOf, namesOf, noteAbsence, seatNamed, takeAttendance } from "../seats.ts";

/** `typed` are the seats as the user gave them, `@all` among them. With none, all but the plan's author review. */
export async function review(workspace: Workspace, typed: string[], cold: boolean): Promise<Pause> {
  const journal = await openJournal(workspace);
  return convene(journal, async () => {
    const { session } = journal;
    const named = typed.filter((name) => !/^@?all$/i.test(name)).map((name) => seatNamed(session.seats, name));
    if (!session.plan) throw noPlan();
    for (const seat of named) agentOf(workspace, seat);

    const attendance = takeAttendance(workspace, session.seats);
    const { present, absent } = attendance;
    const author = authorOf(session);
    const others = present.filter((seat) => seat !== author);
    let reviewers = [...new Set(namesOf(named))];
    if (named.length === 0 || named.length < typed.length) {
      noteAbsence(workspace, attendance);
      reviewers = typed.length === 0 && others.length > 0 ? others : present;
    }
    if (author && reviewers.includes(author))
      notify(workspace, `@${author} wrote the plan, so it reviews in a fresh chat.`);
    await journal.begin({ kind: "start-review", reviewers, cold: cold || undefined, absent, body: "" });
    return undefined;
  });
}
