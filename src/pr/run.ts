// What the `bf pr` commands share: their options, and how a dry run differs from a real one.

import type { Remote } from "../git/route.ts";
import { type Context, notify } from "../session/context.ts";
import type { Journal } from "../session/journal/journal.ts";
import { withSessionLock } from "../session/journal/locking.ts";
import { openJournal } from "../session/journal/open.ts";
import { workingCopyOf } from "../session/journal/plan-files.ts";
import { noPlan, planTextOf } from "../session/view.ts";
import { journalForPush } from "../sync/amendment.ts";
import { remoteOf } from "../sync/exchange.ts";

export interface PullOptions {
  remote?: string;
  /** The repository that the request is on, as the user typed it. */
  repo?: string;
  dryRun: boolean;
}

/** The session with its plan, and where it would be pushed. */
export async function openToPush(
  context: Context,
  options: PullOptions,
): Promise<{ journal: Journal; remote: Remote }> {
  const journal = await (options.dryRun ? openJournal(context) : journalForPush(context, options.remote));
  if (planTextOf(journal.snapshot, journal.session) === undefined) throw noPlan();
  return { journal, remote: await remoteOf(journal, options.remote) };
}

/** Holds the session for `action`. A dry run does not, since that commits whatever an editor has left. */
export function lockedUnlessDryRun<T>(journal: Journal, { dryRun }: PullOptions, action: () => Promise<T>): Promise<T> {
  if (!dryRun) return withSessionLock(journal, false, action);
  if (workingCopyOf(journal).edit()) {
    notify(journal.context, "The working copy of the plan has an edit, which a real run would commit first.");
  }
  return action();
}
