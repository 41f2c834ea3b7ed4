import type { CommitLine } from "../git/history.ts";
import type { Side } from "../git/merge.ts";
import type { Context } from "../session/context.ts";
import { withSessionLock } from "../session/journal/locking.ts";
import { openJournal } from "../session/journal/open.ts";
import { journalForPush } from "./amendment.ts";
import { outgoing, type Pushed, pushSession, remoteOf } from "./exchange.ts";
import type { Confirm } from "./first-push.ts";

interface Ends {
  session: string;
  branch: string;
  remote: string;
}

export async function sync(
  context: Context,
  wanted?: string,
  prefer?: Side,
  confirm?: Confirm,
): Promise<Ends & Pushed> {
  const journal = await journalForPush(context, wanted);
  const remote = await remoteOf(journal, wanted);
  const result = await withSessionLock(journal, false, () => pushSession(journal, remote, { prefer, confirm }));
  return { session: journal.name, branch: remote.branch, remote: remote.name, ...result };
}

/** Does not take the lock, since that would commit an edit in the working copy. */
export async function previewSync(context: Context, wanted?: string): Promise<Ends & { outgoing: CommitLine[] }> {
  const journal = await openJournal(context);
  const remote = await remoteOf(journal, wanted);
  const ends = { session: journal.name, branch: remote.branch, remote: remote.name };
  return { ...ends, outgoing: await outgoing(journal, remote) };
}
