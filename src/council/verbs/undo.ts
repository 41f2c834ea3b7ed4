import { BfError } from "../../base/errors.ts";
import { type Entry, USER } from "../../transcript/entry.ts";
import { canBeUndone } from "../../transcript/order.ts";
import type { Session } from "../../transcript/session.ts";
import { holding, openJournal } from "../journal/open.ts";
import { refreshCheckpointCopy, settlePlan } from "../journal/plan-files.ts";
import { authorIn } from "../journal/stamp.ts";
import type { Workspace } from "../workspace.ts";

export interface Undone {
  name: string;
  /** The session as it was, and a commit that still has it so. */
  before: Session;
  commit: string;
  entries: Entry[];
  plan: "unchanged" | "restored" | "removed";
}

/** Takes back the user's own last thread. A council that is running stops first, at its next turn boundary. */
export async function undo(workspace: Workspace): Promise<Undone> {
  const journal = await openJournal(workspace);
  const author = await authorIn(workspace);
  const known = journal.session.byId;
  return holding(journal, true, async () => {
    // Taking the session commits any hand edit, which would be the last thread without the user having seen it so.
    if (journal.session.plans.some(({ id, by }) => by === USER && !known.has(id))) {
      throw new BfError(
        "undo-after-edit",
        "The plan had a hand edit, which is now committed. Nothing was taken back.",
        {
          hint: "See it with `bf diff`. `bf undo` now takes back that edit, and a second one the thread before it.",
        },
      );
    }
    let [before, commit, entries] = [journal.session, journal.snapshot.commit, [] as Entry[]];
    await journal.write((session) => {
      [before, commit, entries] = [session, journal.snapshot.commit, lastThreadOf(session, author)];
      if (entries.length > 0) return { kind: "undo", undoes: entries.map(({ id }) => id), body: "" };
      throw new BfError("nothing-to-undo", `This session has no thread by ${author} to take back.`, {
        hint: "`bf log` shows who began each. To go on from an earlier point, use `bf fork <turn>`.",
      });
    });
    await settlePlan(journal);
    await refreshCheckpointCopy(journal);
    const now = journal.session.plan;
    const plan = now?.body === before.plan?.body ? "unchanged" : now ? "restored" : "removed";
    return { name: journal.name, before, commit, entries, plan };
  });
}

/** The entries of the author's last thread, as a person sees it, in replay order. */
function lastThreadOf(session: Session, author: string): Entry[] {
  const email = emailOf(author);
  const own = session.entries.filter((entry) => entry.id === entry.thread && emailOf(entry.author) === email);
  /** Each of the author's threads, and the thread that it is part of. */
  const partOf = new Map<string, string>();
  /** Each piece of work, and the thread that the author last gave it. */
  const carriedBy = new Map<string, string>();
  let last: string | undefined;
  for (const opening of own.filter(canBeUndone)) {
    if (opening.kind === "handoff" && opening.reason === "context") continue;
    const work = opening.kind === "continue" ? opening.continues : opening.id;
    const automatic = opening.kind === "continue" && !opening.budget && !opening.unblock;
    last = (automatic && carriedBy.get(work)) || opening.id;
    partOf.set(opening.id, last);
    carriedBy.set(work, last);
  }
  const start = session.entries.findIndex(({ id }) => id === last);
  if (start < 0) return [];
  // A later handoff sums the thread up, and would tell a seat all about it.
  const threads = new Set(own.map(({ id }) => id));
  const sumsUp = ({ kind, thread }: Entry) => kind === "handoff" && threads.has(thread);
  return session.entries
    .slice(start)
    .filter((entry) => canBeUndone(entry) && (partOf.get(entry.thread) === last || sumsUp(entry)));
}

function emailOf(author = ""): string {
  return author.slice(author.lastIndexOf("<")).toLowerCase();
}
