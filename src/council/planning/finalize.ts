// `bf finalize`: settles what is still open in the review, then writes the checkpoint.

import { type Context, notify } from "../../session/context.ts";
import type { Ended } from "../../session/events.ts";
import { openJournal } from "../../session/journal/open.ts";
import { refreshCheckpointCopy } from "../../session/journal/plan-files.ts";
import { stamp } from "../../session/journal/stamp.ts";
import { noPlan } from "../../session/load/plan-file.ts";
import { builtInSource } from "../../session/load/source-file.ts";
import { replay } from "../../transcript/replay.ts";
import { isUpToDate } from "../../transcript/up-to-date.ts";
import { convene, writeCheckpoint } from "../loop.ts";
import { nextStep } from "../next-step.ts";
import { namesOf } from "../seats/attendance.ts";
import { announceCast, castAmong } from "./draft.ts";

export async function finalize(context: Context): Promise<Ended> {
  const journal = await openJournal(context);
  return convene(journal, async () => {
    const { session } = journal;
    if (!session.plan) throw noPlan();
    const { built } = builtInSource(context.repo, { located: journal, session });
    if (isUpToDate(session) && built?.join() === session.checkpoint?.built?.join()) {
      notify(context, "Nothing has changed since the last checkpoint.");
      await refreshCheckpointCopy(journal);
      return { reason: "finalized" };
    }

    // First a dry run: ask `nextStep` what it would do if every seat were present. If it needs no turn, finalizing
    // works even on a machine with no CLI installed.
    const everyone = castAmong(session, { present: namesOf(session.seats) });
    const trial = await stamp(context, { kind: "start-finalize", ...everyone, body: "" }, session.nextSeq);
    const step = nextStep(replay([...session.entries, trial]));
    if (step.kind === "pause") return { reason: step.reason };
    if (step.kind === "checkpoint") {
      await writeCheckpoint(journal);
      return { reason: "finalized" };
    }

    await journal.begin({ kind: "start-finalize", ...announceCast(context, session, false), body: "" });
    return undefined;
  });
}
