import { BfError } from "../base/errors.ts";
import { renderCheckpoint } from "../transcript/pages/checkpoint.ts";
import { renderDecisions } from "../transcript/pages/decisions.ts";
import type { PAGES } from "../transcript/pages/names.ts";
import { renderTranscript } from "../transcript/pages/transcript.ts";
import { replayUpTo } from "../transcript/replay.ts";
import type { Session } from "../transcript/session.ts";
import { noPlan, type View } from "./view.ts";

/** Rendered from the log as it is now; the files on the branch are never read back. */
export async function pageOf({ session, plan }: View, page: (typeof PAGES)[number]): Promise<string> {
  if (page === "decisions") return renderDecisions(session);
  if (page === "transcript") return renderTranscript(session);
  if (!plan) throw noPlan();
  if (page === "plan") return plan.text;
  const pages = await finalPages(session);
  if (pages) return pages.checkpoint;
  throw new BfError("no-checkpoint", "This session has no checkpoint yet.", { hint: "`bf finalize` writes one." });
}

/** The pages of the latest finalize, from the log as it stood then. */
export async function finalPages(session: Session): Promise<{ checkpoint: string; transcript: string } | undefined> {
  if (!session.checkpoint) return undefined;
  const then = replayUpTo(session, session.checkpoint);
  const { outlineOf } = await import("../plan/read.ts");
  return {
    checkpoint: renderCheckpoint(then, outlineOf(then.plan?.body ?? "")),
    transcript: renderTranscript(then),
  };
}
