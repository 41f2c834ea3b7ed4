// `bf sync`: the one command that publishes the conversation.

import type { CommitLine } from "../git/history.ts";
import type { Remote } from "../git/route.ts";
import { isNameKept } from "../session/changes/rename.ts";
import type { Context } from "../session/context.ts";
import type { Journal } from "../session/journal/journal.ts";
import { withSessionLock } from "../session/journal/locking.ts";
import { journalAt } from "../session/journal/open.ts";
import { locateOrFail } from "../session/load/find.ts";
import { newTitles } from "../session/withhold/private-turns.ts";
import { lastPublished } from "../session/withhold/published.ts";
import { look, outgoing, pushSession, remoteOf, type SyncOptions, withholdFrom } from "./exchange.ts";

interface SyncRequest extends SyncOptions {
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

/** A merged session is opened too, since its talk and its evidence are not on the default branch. */
async function openForPush(context: Context, request: SyncRequest & { dryRun?: boolean }) {
  const journal = await withPublicName(await journalAt(context, await locateOrFail(context)), request);
  return { journal, remote: await remoteOf(journal, request.remote) };
}

/** Renames a session that is named after a question which was taken back. A dry run only acts as if it had. */
export async function withPublicName(journal: Journal, request: SyncRequest & { dryRun?: boolean }): Promise<Journal> {
  if (isNameKept(journal) || (await newTitles(journal, "push")).length === 0) return journal;
  const remote = await remoteOf(journal, request.remote);
  if (lastPublished(journal, remote) !== undefined && request.lostTurns !== "restore") return journal;
  const rename = async () => {
    const found = await look(journal, remote, request);
    return found.theirs || found.dropped ? journal : withholdFrom(journal, found, request.dryRun);
  };
  return request.dryRun ? rename() : withSessionLock(journal, false, rename);
}
