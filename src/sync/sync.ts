// `bf sync`, and opening a session for any command that pushes it.

import type { CommitLine } from "../git/history.ts";
import type { Remote } from "../git/route.ts";
import type { Context } from "../session/context.ts";
import type { Journal } from "../session/journal/journal.ts";
import { withSessionLock } from "../session/journal/locking.ts";
import { openJournal } from "../session/journal/open.ts";
import { journalForPush } from "./amendment.ts";
import { lastPublished } from "./dropped.ts";
import { look, outgoing, pushSession, remoteOf, type SyncOptions } from "./exchange.ts";
import { newTitles } from "./private-turns.ts";
import { withholdTakenBack } from "./withhold.ts";

export interface SyncRequest extends SyncOptions {
  /** The remote's name as the user typed it. By default, git's settings choose one. */
  remote?: string;
}

interface Names {
  session: string;
  /** The branch's name on the remote. */
  branch: string;
  remote: string;
}

export interface SyncJson extends Names {
  /** The ids of the entries that came from the remote, and the number of commits that came and that were pushed. */
  received: string[];
  commits: number;
  pushed: number;
  mergedInto: string | null;
}

export interface PreviewJson extends Names {
  outgoing: CommitLine[];
}

export async function sync(context: Context, request: SyncRequest = {}): Promise<{ json: SyncJson }> {
  const { journal, remote } = await openForPush(context, request);
  const { received, mergedInto, ...counts } = await withSessionLock(journal, false, () =>
    pushSession(journal, remote, request),
  );
  const ids = received.map(({ id }) => id);
  return { json: { ...namesOf(journal, remote), received: ids, ...counts, mergedInto: mergedInto ?? null } };
}

/** Does not take the lock, since that would commit an edit in the working copy. */
export async function syncPreview(context: Context, request: SyncRequest = {}): Promise<{ json: PreviewJson }> {
  const { journal, remote } = await openForPush(context, { ...request, dryRun: true });
  return { json: { ...namesOf(journal, remote), outgoing: await outgoing(journal, remote, request) } };
}

function namesOf(journal: Journal, remote: Remote): Names {
  return { session: journal.name, branch: remote.branch, remote: remote.name };
}

/**
 * The session, and where it is pushed to. One that is named after a question that was taken back is renamed first,
 * since `bf pr` tells the forge the branch's name before it pushes. A dry run only acts as if it had been.
 */
export async function openForPush(
  context: Context,
  request: SyncRequest & { dryRun?: boolean },
): Promise<{ journal: Journal; remote: Remote }> {
  const journal = await (request.dryRun ? openJournal(context) : journalForPush(context, request.remote));
  const remote = await remoteOf(journal, request.remote);
  const isPublished = lastPublished(journal, remote) !== undefined && request.lostTurns !== "restore";
  if (isPublished || (await newTitles(journal)).length === 0) return { journal, remote };

  const rename = async () => {
    const found = await look(journal, remote, request);
    return found.theirs || found.dropped ? journal : withholdTakenBack(journal, found, request.dryRun);
  };
  const renamed = await (request.dryRun ? rename() : withSessionLock(journal, false, rename));
  return { journal: renamed, remote: await remoteOf(renamed, request.remote) };
}
