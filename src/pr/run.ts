// What the `bf pr` commands share: their options, and how a dry run differs from a real one.

import type { Remote } from "../git/route.ts";
import { type Context, notify } from "../session/context.ts";
import type { Journal } from "../session/journal/journal.ts";
import { withSessionLock } from "../session/journal/locking.ts";
import { workingCopyOf } from "../session/journal/plan-files.ts";
import { noPlan, planTextOf } from "../session/load/plan-file.ts";
import { openForPush } from "../sync/sync.ts";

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
  const opened = await openForPush(context, options);
  const { snapshot, session } = opened.journal;
  if (planTextOf(snapshot, session) === undefined) throw noPlan();
  return opened;
}

/** Holds the session for `action`. A dry run does not, since that commits whatever an editor has left. */
export function lockedUnlessDryRun<T>(journal: Journal, { dryRun }: PullOptions, action: () => Promise<T>): Promise<T> {
  if (!dryRun) return withSessionLock(journal, false, action);
  if (workingCopyOf(journal).edit()) {
    notify(journal.context, "The working copy of the plan has an edit, which a real run would commit first.");
  }
  return action();
}
