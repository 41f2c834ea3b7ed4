// `bf pr pull`: bring reviewers' comments and commits into the log.

import { requireOpen } from "../forge/adapter.ts";
import type { Pull, Review } from "../forge/forge.ts";
import type { Context } from "../session/context.ts";
import { openJournal } from "../session/journal/open.ts";
import { pullSession, remoteOf } from "../sync/exchange.ts";
import { REVIEWER } from "../transcript/entry.ts";
import type { Session } from "../transcript/session.ts";
import { findRequest, forgeFor, keepAdmitted, readRequest, searchFor } from "./request.ts";
import { lockedUnlessDryRun, type PullOptions } from "./run.ts";
import type { Stranger, Update } from "./survey.ts";

export interface Intake {
  pull: Pull;
  session: Session;
  updates: Update[];
  strangers: Stranger[];
  /** Each person's verdict now. */
  verdicts: Review[];
  /** Whether commits from the remote changed the plan. */
  planChanged: boolean;
}

export async function pullComments(context: Context, options: PullOptions & { admit: string[] }): Promise<Intake> {
  const journal = await openJournal(context);
  const remote = await remoteOf(journal, options.remote);
  const { signal } = context;
  const choice = await forgeFor(context, remote, signal);
  const search = await searchFor(context, choice, { local: journal.local, repo: options.repo, signal });
  const request = await findRequest(choice, remote.branch, search);
  requireOpen(request.pull);

  return lockedUnlessDryRun(journal, options, async () => {
    const before = journal.session.plan?.body;
    // Commits first: a comment that another clone has pulled must not be newer than the list, or it looks deleted.
    if (!options.dryRun) await pullSession(journal, remote);
    const reading = await readRequest(request, journal.local, options.admit);
    const { points, strangers } = await reading.survey(journal.session);
    const updates = points.flatMap(({ update }) => update ?? []);
    if (!options.dryRun) {
      if (options.admit.length > 0) keepAdmitted(journal.local, reading);
      for (const { id, content } of updates) {
        context.signal.throwIfAborted();
        await journal.write(content, { by: REVIEWER, id });
      }
    }
    const { session } = journal;
    const verdicts = reading.feedback.reviews.filter(({ standing }) => standing);
    return { pull: request.pull, session, updates, strangers, verdicts, planChanged: session.plan?.body !== before };
  });
}
