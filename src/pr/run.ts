// What the `bf pr` commands share: their options, what an interruption says, and how a dry run differs from a real one.

import { interruption } from "../base/errors.ts";
import { type Context, notify } from "../session/context.ts";
import type { Journal } from "../session/journal/journal.ts";
import { withSessionLock } from "../session/journal/locking.ts";
import { openJournal } from "../session/journal/open.ts";
import { workingCopyOf } from "../session/journal/plan-files.ts";
import { noPlan, planTextOf } from "../session/load/plan-file.ts";
import { withPublicName } from "../sync/sync.ts";
import { findReviewBranch } from "./find.ts";

export interface PullOptions {
  remote?: string;
  /** The repository that the request is on, as the user typed it. */
  repo?: string;
  dryRun: boolean;
}

/** Opens the session, and finds its review branch. */
export async function openRequest(context: Context, options: PullOptions, { needsPlan = true } = {}) {
  const journal = await withPublicName(await openJournal(context), options);
  const { name, branch, snapshot, session } = journal;
  if (needsPlan && planTextOf(snapshot, session) === undefined) throw noPlan();
  return { journal, review: await findReviewBranch(context, { name, branch: branch.branch, session }, options) };
}

/**
 * Runs `action` with the session locked. A dry run takes no lock, since locking commits any pending edit of the plan.
 */
export function lockedUnlessDryRun<T>(journal: Journal, { dryRun }: PullOptions, action: () => Promise<T>): Promise<T> {
  if (!dryRun) return withSessionLock(journal, false, action);
  if (workingCopyOf(journal).edit()) {
    notify(journal.context, "The working copy of the plan has an edit, which a real run would commit first.");
  }
  return action();
}

/** Wraps a `bf pr` command, so that after a Ctrl-C its error says that running it again is safe. */
export function safeToRepeat<Input, Result>(command: (context: Context, input: Input) => Promise<Result>) {
  return async (context: Context, input: Input): Promise<Result> => {
    try {
      return await command(context, input);
    } catch (error) {
      if (!context.signal.aborted || error !== context.signal.reason) throw error;
      throw interruption("Interrupted.", "Run the command again: it adds and posts nothing twice.");
    }
  };
}
