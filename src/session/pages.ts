import { BfError, usageError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { oneLine } from "../base/text.ts";
import type { Entry } from "../transcript/entry.ts";
import { type PlanOutline, renderCheckpoint } from "../transcript/pages/checkpoint.ts";
import { renderDecisions } from "../transcript/pages/decisions.ts";
import type { PAGES } from "../transcript/pages/names.ts";
import { renderTranscript } from "../transcript/pages/transcript.ts";
import { replayUpTo } from "../transcript/replay.ts";
import type { Session } from "../transcript/session.ts";
import { turnsNamed } from "./fork-point.ts";
import { noPlan, type View } from "./view.ts";

type Progress = Omit<PlanOutline, "goal">;

/** Rendered from the log as it is now; the files on the branch are never read back. */
export async function pageOf(
  { session, plan }: View,
  page: Exclude<(typeof PAGES)[number], "transcript">,
  now?: Progress,
): Promise<string> {
  if (page === "decisions") return renderDecisions(session);
  if (!plan) throw noPlan();
  if (page === "plan") return plan.text;
  const checkpoint = await checkpointPage(session, now);
  if (checkpoint) return checkpoint;
  throw new BfError("no-checkpoint", "This session has no checkpoint yet.", { hint: `${bf("finalize")} writes one.` });
}

/** Undefined until the plan has been finalized. Without `now`, its tasks are as they were ticked at that time. */
export async function checkpointPage(session: Session, now?: Progress): Promise<string | undefined> {
  const { checkpoint, plans } = session;
  if (!checkpoint) return undefined;
  // Versions that differ only in their ticks share a hash.
  const texts = plans.filter(({ plan }) => plan === checkpoint.plan);
  const text = texts.findLast(({ seq }) => seq < checkpoint.seq) ?? texts[0];
  const { outlineOf } = await import("../plan/read.ts");
  return renderCheckpoint(session, { ...outlineOf(text?.body ?? ""), ...now });
}

/** The talk up to the latest finalize. */
export function finalTranscript(session: Session): string | undefined {
  return session.checkpoint && renderTranscript(replayUpTo(session, session.checkpoint));
}

/** By the number that `bf log` shows, which entries from two clones can share, or by an entry's id. */
export function turnsAt({ entries, undone, nextSeq }: Session, typed: string): Entry[] {
  const turns = turnsNamed(entries, typed);
  if (turns.length > 0) return turns;
  const hint = `${bf("log")} numbers the turns.`;
  if (turnsNamed(undone, typed).length > 0) throw new BfError("turn-undone", `Turn ${typed} was taken back.`, { hint });
  throw usageError("unknown-turn", `This session has no turn ${oneLine(typed, 70)}; its last is ${nextSeq - 1}.`, hint);
}
