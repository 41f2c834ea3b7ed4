// Notices that the remote no longer has commits that it once had, as after somebody purged a secret with a forced push.
// A merge would publish those commits again. So a sync stops if turns are gone, and else follows the remote: see rebase.ts.

import { BfError } from "../base/errors.ts";
import { oneLine, plural } from "../base/text.ts";
import { deletedTurns } from "../git/history.ts";
import { readSession, type Snapshot } from "../git/log.ts";
import { mergeBase } from "../git/remote.ts";
import { findCommit } from "../git/trees.ts";
import type { Journal } from "../session/journal/journal.ts";
import { lastPublished } from "../session/withhold/published.ts";
import { encodeEntry } from "../transcript/codec.ts";
import { whoDidWhat } from "../transcript/describe.ts";
import { type Entry, entryPath } from "../transcript/entry.ts";
import type { Confirm } from "./first-push.ts";
import { indentedList, isLanded, type RemoteSurvey, syncCommand } from "./survey.ts";

/** What to do with turns that the remote has lost: `bf sync --drop` or `bf sync --restore`. */
export type LostTurnsChoice = "drop" | "restore";

/**
 * The session at the newest commit of ours that the remote's branch once had, if it no longer has it. Pass false for
 * `trustsTracking` where one remote-tracking branch stands for two repositories, as with a `pushurl`.
 */
export async function findDropped(
  journal: Journal,
  found: RemoteSurvey,
  trustsTracking: boolean,
): Promise<Snapshot | undefined> {
  const { link, remote, theirs } = found;
  const { repo } = link;
  const ours = journal.snapshot.commit;
  const noted = lastPublished(journal, remote);
  const tracked = trustsTracking ? await findCommit(repo, remote.tracking) : undefined;
  // The user's own `git fetch` may have moved the remote-tracking branch already. Its reflog has the old tip.
  const fetchedOver = tracked && (await repo.lookUp(["merge-base", "--fork-point", remote.tracking, ours]));
  const seen = [noted && (await findCommit(repo, noted)), tracked, fetchedOver].flatMap((commit) => commit || []);
  const shared = seen.length > 0 ? await repo.lookUp(["merge-base", ours, ...seen]) : undefined;
  if (shared === undefined || (theirs && (await mergeBase(link, shared, theirs)) === shared)) return undefined;

  const dropped = await readSession(repo, journal.name, shared);
  if (!theirs?.merged) return dropped;
  // A squash merge leaves the old commits behind too. That is no purge, as long as it took every turn.
  const isWhole = isLanded(journal, found) || (await lostTurns(journal, { ...found, dropped })).length === 0;
  return isWhole ? undefined : dropped;
}

/** The turns of `found.dropped` that the remote now lacks, or has in other words. One that was reverted does not count. */
async function lostTurns({ name }: Journal, { link, dropped, theirs }: RemoteSurvey): Promise<Entry[]> {
  if (!dropped || !theirs) return [];
  const reverted = await deletedTurns(link.repo, name, dropped.commit, theirs.commit);
  // On the default branch, anybody may correct a typing error in a turn with an ordinary commit.
  const formOf = (entry: Entry) => (theirs.merged ? entry.id : encodeEntry(entry));
  const kept = new Set(theirs.entries.map(formOf));
  return dropped.entries
    .filter(
      (entry) => !entry.withheld && !entry.abridged && !kept.has(formOf(entry)) && !reverted.has(entryPath(entry)),
    )
    .sort((a, b) => a.seq - b.seq);
}

/** Throws if the remote has lost turns, unless the person at the terminal agrees to drop them here too. */
export async function stopForLostTurns(journal: Journal, found: RemoteSurvey, confirm?: Confirm): Promise<void> {
  const lost = await lostTurns(journal, found);
  if (lost.length === 0) return;
  const { name, branch } = found.link;
  const named = lost.map((entry) => `turn ${entry.seq}: ${oneLine(whoDidWhat(journal.session, entry), 100)}`);
  const count = plural(lost.length, "turn that this clone has was", "turns that this clone has were");
  const message = `${branch} was rewritten on ${name}, and ${count} removed or reworded:${indentedList(named)}`;
  if (await confirm?.(`${message}\nDrop them here too?`)) return;
  throw new BfError("turns-removed", message, {
    hint: `If that was meant, as to purge a secret, ${syncCommand(name, "--drop")} drops them here too and keeps your other turns. If not, ${syncCommand(name, "--restore")} publishes them again. Nothing was merged or pushed.`,
  });
}

/** Throws if the remote had the session and has deleted its branch unmerged, which is another way to purge it. */
export function stopForDeletedBranch({ link, dropped, theirs }: RemoteSurvey): void {
  if (!dropped || theirs) return;
  throw new BfError("branch-removed", `${link.branch} was deleted on ${link.name} without being merged.`, {
    hint: `If it may be published again, run ${syncCommand(link.name, "--restore")}. Nothing was pushed.`,
  });
}
