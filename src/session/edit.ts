import type { Context } from "./context.ts";
import { followMerge } from "./journal/follow-merge.ts";
import { withSessionLock } from "./journal/locking.ts";
import { openJournal } from "./journal/open.ts";
import { workingCopyOf } from "./journal/plan-files.ts";
import { noPlan } from "./view.ts";

/** Has `openEditor` work on the plan's working copy, then commits it. The session is not locked meanwhile. */
export async function editPlan(
  context: Context,
  openEditor: (path: string) => Promise<void>,
): Promise<{ changed: boolean; path: string }> {
  const journal = await openJournal(context);
  // Taking the lock is what brings the working copy up to date, and commits what was changed in it.
  const copy = workingCopyOf(journal);
  const { before, release } = await withSessionLock(journal, false, async () => {
    await followMerge(journal);
    if (!journal.session.plan) throw noPlan();
    return { before: journal.session.plan, release: copy.hold() };
  });
  const path = copy.planPath;
  try {
    await openEditor(path);
  } finally {
    release();
  }
  const after = await withSessionLock(journal, false, async () => journal.session.plan);
  return { changed: after?.id !== before.id, path };
}
