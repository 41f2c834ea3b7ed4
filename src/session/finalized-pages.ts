// The two pages that `bf finalize` writes beside the plan. The journal commits them, and `bf show` prints them.

import { outlineOf } from "../plan/outline.ts";
import { type PlanOutline, renderCheckpoint } from "../transcript/pages/checkpoint.ts";
import { renderTranscript } from "../transcript/pages/transcript.ts";
import { replayUpTo } from "../transcript/replay.ts";
import type { Session } from "../transcript/session.ts";

/**
 * `checkpoint.md`, or undefined if the plan has never been finalized. It shows the tasks as they were ticked when the
 * plan was finalized, unless `progress` says how far they are now.
 */
export function checkpointPage(
  session: Session,
  progress?: Omit<PlanOutline, "goal">,
  hasTranscript = true,
): string | undefined {
  const { checkpoint, plans } = session;
  if (!checkpoint) return undefined;
  // Versions that differ only in their ticks share a hash, so take the last one before the checkpoint.
  const versions = plans.filter(({ plan, body }) => plan === checkpoint.plan && body !== "");
  const finalized = versions.findLast(({ seq }) => seq < checkpoint.seq) ?? versions[0];
  const outline = finalized
    ? outlineOf(finalized.body, checkpoint)
    : { tasks: [], stopped: "The finalized text is not on this clone." };
  return renderCheckpoint(session, { ...outline, ...progress }, hasTranscript);
}

/** The transcript up to the latest `bf finalize`, or undefined if there has been none. */
export function finalTranscript(session: Session): string | undefined {
  return session.checkpoint && renderTranscript(replayUpTo(session, session.checkpoint));
}
