// Finishes what a killed or failed run left in the spool. spool.ts shows the states that an item can be in.

import { bf } from "../../base/hints.ts";
import { plural } from "../../base/text.ts";
import type { Entry } from "../../transcript/entry.ts";
import { replayUpTo, replayWith } from "../../transcript/replay.ts";
import type { Session } from "../../transcript/session.ts";
import { notify } from "../context.ts";
import type { Journal } from "./journal.ts";
import type { Spooled, Unread } from "./spool.ts";

/** Commits the turns that an earlier run finished and did not commit. The caller holds the session's lock. */
export async function recoverSpool(journal: Journal): Promise<void> {
  const { context, spool } = journal;
  let recovered = 0;
  // The spool lists replies in the order that they ended, which need not be that of their `seq`. Unread ones go last.
  const seqOf = ({ item }: { item: Spooled }) => ("entry" in item ? item.entry.seq : Number.MAX_SAFE_INTEGER);
  for (const { id, item } of spool.items().sort((a, b) => seqOf(a) - seqOf(b))) {
    if ("unread" in item && item.retry) await recoverRetry(journal, item.retry, item.unread);
    const after = journal.session.byId.get(item.after ?? "");
    if (journal.isCommitted(id)) {
      spool.remove(id);
    } else if (item.after && !after) {
      const path = spool.setAside(id);
      notify(context, `An entry from an earlier run follows turns that the log no longer has. It is in ${path}.`);
    } else {
      recovered += 1;
      if ("entry" in item) journal.enqueue(item.entry);
      else await recoverReply(journal, id, item.unread, after ? replayUpTo(journal.session, after) : journal.session);
    }
  }
  await journal.flush();
  if (recovered === 0) return;
  const count = plural(recovered, "entry", "entries");
  notify(context, `Committed ${count} from an earlier run. ${bf("log")} shows what was said.`);
}

/**
 * Records the `retry` entry that waited in the spool with its new answer. As in `bf retry`, it is left out if the old
 * answer no longer stands, or if the new one should have held a plan and does not.
 */
async function recoverRetry(journal: Journal, retry: Entry<"retry">, { thread: _, ...reply }: Unread): Promise<void> {
  const { context, session } = journal;
  if (journal.isCommitted(retry.id) || !retry.discards.every((id) => session.byId.has(id))) return;
  const content = await context.parts.readSpooled(context, replayWith(session, [retry]), reply);
  if (content.kind !== "answer" || !content.incomplete) await journal.keep(retry, { id: retry.id, at: retry.at });
}

async function recoverReply(journal: Journal, id: string, unread: Unread, promptedFrom: Session): Promise<void> {
  const { context } = journal;
  const { thread, ...reply } = unread;
  await journal.keep(await context.parts.readSpooled(context, promptedFrom, reply), { by: reply.seat, id, thread });
}
