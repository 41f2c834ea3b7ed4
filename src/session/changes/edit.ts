import type { Context } from "../context.ts";
import { followMerge } from "../journal/follow-merge.ts";
import { withSessionLock } from "../journal/locking.ts";
import { openJournal } from "../journal/open.ts";
import { workingCopyOf } from "../journal/plan-files.ts";
import { loadCurrent } from "../load/choose.ts";
import { noPlan } from "../load/plan-file.ts";

/**
 * `bf edit`. `change` alters the plan's working copy at `path`, usually by opening an editor, and what the file holds
 * when it returns is committed. The session is not locked meanwhile, so a running council can go on.
 */
export async function edit(context: Context, { change }: { change(path: string): Promise<void> }) {
  const journal = await openJournal(context);
  // Each `withSessionLock` commits any edit of the working copy, and rewrites the copy from the log.
  const copy = workingCopyOf(journal);
  const { before, release } = await withSessionLock(journal, false, async () => {
    await followMerge(journal);
    if (!journal.session.plan) throw noPlan();
    return { before: journal.session.plan, release: copy.hold() };
  });
  const path = copy.planPath;
  try {
    await change(path);
  } finally {
    release();
  }
  const after = await withSessionLock(journal, false, async () => journal.session.plan);
  return { json: { changed: after?.id !== before.id, path }, session: (await loadCurrent(context)).session };
}
