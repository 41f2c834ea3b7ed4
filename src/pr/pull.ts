// `bf pr pull`: bring reviewers' comments and commits into the log.

import { requireOpen } from "../forge/adapter.ts";
import type { Pull, Review } from "../forge/forge.ts";
import { REVIEWER } from "../transcript/entry.ts";
import type { Session } from "../transcript/session.ts";
import type { CommentUpdate, Stranger } from "./comments.ts";
import { requestOf } from "./find.ts";
import { keepAdmitted, pullJson, readRequest } from "./request.ts";
import { takeInReview } from "./review-branch.ts";
import { lockedUnlessDryRun, openRequest, type PullOptions, safeToRepeat } from "./run.ts";

/** What one `bf pr pull` brought in, or in a dry run would have. */
export interface Intake {
  pull: Pull;
  session: Session;
  updates: CommentUpdate[];
  strangers: Stranger[];
  /** Each person's verdict now. */
  verdicts: (Review & { body: string })[];
  /** Whether commits from the remote changed the plan. */
  planChanged: boolean;
}

export const pullComments = safeToRepeat(async (context, options: PullOptions & { admit: string[] }) => {
  const { journal, review } = await openRequest(context, options, { needsPlan: false });
  const request = requestOf(review);
  requireOpen(request.pull);

  const intake = await lockedUnlessDryRun(journal, options, async (): Promise<Intake> => {
    const before = journal.session.plan?.body;
    // Fetch commits before listing comments. The other way round, a comment that was made and pulled on another clone
    // in between would be in the log and not in the list, and would look deleted.
    if (!options.dryRun) await takeInReview(journal, review);
    const reading = await readRequest(request, journal.local, options.admit);
    const { tracked, strangers } = await reading.compareWith(journal.session);
    const updates = tracked.flatMap(({ update }) => update ?? []);
    if (!options.dryRun) {
      if (options.admit.length > 0) keepAdmitted(journal.local, reading);
      for (const { id, content } of updates) {
        context.signal.throwIfAborted();
        await journal.write(content, { by: REVIEWER, id });
      }
    }
    const { session } = journal;
    const { reviews, comments } = reading.feedback;
    const verdicts = reviews
      .filter(({ standing }) => standing)
      .map((review) => ({ ...review, body: comments.find(({ source }) => source === review.source)?.body ?? "" }));
    return { pull: request.pull, session, updates, strangers, verdicts, planChanged: session.plan?.body !== before };
  });
  return { json: intakeJson(intake, options.dryRun), intake };
});

/** What `bf pr pull --json` prints. Its fields are a promise; see docs/scripting.md. */
export function intakeJson({ pull, session, updates, strangers, verdicts, planChanged }: Intake, dryRun: boolean) {
  const comments = updates.map((update) => {
    const { source, login, url, path = null, line = null, body, blocking = false, resolved = false } = update.content;
    const finding =
      session.findings.find(({ raised }) => raised.kind === "comment" && raised.source === source)?.label ?? null;
    return { change: update.change, finding, source, login, url, path, line, body, blocking, resolved };
  });
  const given = verdicts.map(({ login, state, access, body }) => ({ login, state, access, body }));
  return { dryRun, pull: pullJson(pull), comments, strangers, verdicts: given, planChanged };
}
