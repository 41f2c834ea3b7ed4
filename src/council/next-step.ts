import { pause, type Step } from "../session/step.ts";
import type { Session, Work } from "../transcript/session.ts";
import { caucusStep } from "./caucus/step.ts";
import { inspectionStep } from "./inspection.ts";
import { leadInTalk } from "./planning/lead.ts";
import { draftStep, finalizeStep, reviewStep } from "./planning/step.ts";
import { withStandIns } from "./seats/stand-ins.ts";
import { talkStep } from "./talk/step.ts";

/** What happens next, from the log alone. Every command that calls a model runs one loop over this. */
export function nextStep(session: Session, work: Work | undefined = session.work): Step {
  if (!work) return pause("idle");
  const step = stepOf(session, work);
  // If a seat has been removed, work out the step again with the seats that are left. Do that only while turns are due,
  // so that removing a seat never restarts finished work. Talk is the exception: `talkStep` skips a removed seat, so it
  // pauses even if that seat never answered the message.
  const reassigned = (step.kind === "turns" || work.opening.kind === "message") && withStandIns(session, work);
  return reassigned ? stepOf(session, reassigned) : step;
}

function stepOf(session: Session, work: Work): Step {
  const { opening } = work;
  switch (opening.kind) {
    case "message":
      return talkStep(session, { ...work, opening });
    case "caucus":
      return caucusStep({ ...work, opening }, leadInTalk(session));
    case "start-draft":
      return draftStep(session, { ...work, opening });
    case "start-review":
      return reviewStep(session, { ...work, opening });
    case "start-finalize":
      return finalizeStep(session, { ...work, opening });
    case "start-verify":
      return inspectionStep({ ...work, opening });
  }
}
