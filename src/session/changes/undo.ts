import { BfError } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import { BF, type Entry, USER } from "../../transcript/entry.ts";
import { canBeUndone } from "../../transcript/order.ts";
import { tidyPlan } from "../../transcript/plan-hash.ts";
import { replay } from "../../transcript/replay.ts";
import type { Session } from "../../transcript/session.ts";
import { type Context, notify } from "../context.ts";
import type { Journal } from "../journal/journal.ts";
import { withSessionLock } from "../journal/locking.ts";
import { openJournal } from "../journal/open.ts";
import { originalsOf } from "../journal/originals.ts";
import { refreshCheckpointCopy, settlePlan } from "../journal/plan-files.ts";
import { editEntry } from "../journal/plan-versions.ts";
import { authorIn, stamp } from "../journal/stamp.ts";
import { beginWithholding, withholdAtOnce } from "../withhold/withhold.ts";
import { discardedBy, planWithout } from "./take-back.ts";

export interface Undone {
  name: string;
  /** The session as it was, and a commit that still has it so. */
  before: Session;
  commit: string;
  entries: Entry[];
  /** `reverted` takes the thread's changes out of a later version. It is `kept` if that changed the same lines. */
  plan: "unchanged" | "restored" | "removed" | "reverted" | "kept";
}

/** Takes back the user's own last thread. A council that is running stops first, at its next turn boundary. */
export async function undo(context: Context) {
  const journal = await openJournal(context);
  const author = await authorIn(context);
  const known = journal.session.byId;
  const undone = await withSessionLock(journal, true, async () => {
    // Taking the lock has committed any hand edit. That is now the last thread, and not the one that the user meant.
    if (journal.session.plans.some(({ id, by }) => by === USER && !known.has(id))) {
      throw new BfError(
        "undo-after-edit",
        "The plan had a hand edit, which is now committed. Nothing was taken back.",
        {
          hint: `See it with ${bf("diff")}. ${bf("undo")} now takes back that edit, and a second one the thread before it.`,
        },
      );
    }
    beginWithholding(journal);
    const taken = await takeBack(journal, author);
    await settlePlan(journal);
    await refreshCheckpointCopy(journal);
    return { ...taken, name: (await withholdAtOnce(journal, "undo")).name };
  });
  const { name, entries, plan, commit } = undone;
  const listed = entries.map(({ id, seq, kind, by }) => ({ id, turn: seq, kind, by }));
  return { json: { session: name, undone: listed, plan, before: commit }, undone };
}

async function takeBack(journal: Journal, author: string): Promise<Undone> {
  let undone: Undone | undefined;
  await journal.writeAll(async () => {
    const { name, context, snapshot, session: before } = journal;
    const entries = lastThreadOf(before, author);
    if (entries.length === 0) {
      throw new BfError("nothing-to-undo", `This session has no thread by ${author} to take back.`, {
        hint: `${bf("log")} shows who began each. To go on from an earlier point, use ${bf("fork <turn>")}.`,
      });
    }
    const restored = await withheldDiscards(journal, entries);
    // Where an id comes twice, `replay` takes the first, so each restored entry replaces its stub.
    const stored = [...restored, ...snapshot.entries];
    const wanted = await planWithout(journal, entries, stored);
    // Undoing the first draft leaves no plan. No `edit` can say that, so bf's merged versions are undone with it.
    const merges = wanted === "" ? before.plans.filter(({ by }) => by === BF) : [];
    const undoes = [...entries, ...merges].map(({ id }) => id);
    const entry = await stamp(context, { kind: "undo", undoes, body: "" }, before.nextSeq);
    const left = replay([...stored, entry]);
    const edit = wanted && wanted !== tidyPlan(left.plan?.body) && (await editEntry(context, left, wanted, BF));
    const after = edit ? replay([...stored, entry, edit]) : left;

    undone = { name, before, commit: snapshot.commit, entries, plan: planChange(before, after, wanted, !!edit) };
    return [...restored, ...(edit ? [edit] : []), entry];
  });
  return undone as Undone;
}

/** Undoing a retry brings back what it discarded. If the branch has only stubs of that, these are the whole entries. */
async function withheldDiscards({ context, name, session }: Journal, undoing: Entry[]): Promise<Entry[]> {
  const stubs = discardedBy(undoing, session).filter(({ withheld }) => withheld);
  const originals = await originalsOf(context.repo, name, stubs);
  if (originals.length < stubs.length) {
    notify(
      context,
      "The answer that this retry discarded was never published, and only the clone that made it has it.",
    );
  }
  return originals;
}

function planChange(before: Session, after: Session, wanted: string | undefined, edited: boolean): Undone["plan"] {
  if (edited) return "reverted";
  if (after.plan?.body === before.plan?.body) return wanted === undefined ? "kept" : "unchanged";
  return after.plan ? "restored" : "removed";
}

/**
 * The entries of the last thing that the author asked for, in replay order. That can be several threads: when a ruling
 * or a restart interrupts some work, a `continue` with no new budget carries it on, and counts as part of it.
 * A handoff that bf wrote because a chat was full is never the last thing asked for.
 */
function lastThreadOf(session: Session, author: string): Entry[] {
  const email = emailOf(author);
  const own = session.entries.filter((entry) => entry.id === entry.thread && emailOf(entry.author) === email);
  /** From each of the author's threads to the thread that they asked for, of which it is a part. */
  const partOf = new Map<string, string>();
  /** From the entry that opened some work to the last thread in which the author asked for it. */
  const carriedBy = new Map<string, string>();
  let last: string | undefined;
  for (const opening of own.filter(canBeUndone)) {
    if (opening.kind === "handoff" && opening.reason === "context") continue;
    const work = "continues" in opening ? opening.continues : opening.id;
    const automatic = opening.kind === "continue" && !opening.budget && !opening.unblock;
    last = (automatic && carriedBy.get(work)) || opening.id;
    partOf.set(opening.id, last);
    carriedBy.set(work, last);
  }
  const start = session.entries.findIndex(({ id }) => id === last);
  if (start < 0) return [];
  // Later handoffs go too: they sum the thread up, and would tell a seat about it.
  const threads = new Set(own.map(({ id }) => id));
  const sumsUp = ({ kind, thread }: Entry) => kind === "handoff" && threads.has(thread);
  return session.entries
    .slice(start)
    .filter((entry) => canBeUndone(entry) && (partOf.get(entry.thread) === last || sumsUp(entry)));
}

function emailOf(author = ""): string {
  return author.slice(author.lastIndexOf("<")).toLowerCase();
}
