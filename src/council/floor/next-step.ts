import { pause, type Step } from "../../session/step.ts";
import type { Session, Work } from "../../transcript/session.ts";
import { caucusStep } from "./caucus.ts";
import { inspectionStep } from "./inspection.ts";
import { draftStep, finalizeStep, reviewStep } from "./planning.ts";
import { withStandIns } from "./stand-ins.ts";
import { talkStep } from "./talk.ts";

/** What happens next, from the log alone. Every command that calls a model runs one loop over this. */
export function nextStep(session: Session, work: Work | undefined = session.work): Step {
  if (!work) return pause("idle");
  const step = stepOf(session, work);
  // Work that had ended is not taken up again because a seat has gone. Talk, though, passes over such a seat in silence.
  const recast = (step.kind === "turns" || work.opening.kind === "message") && withStandIns(session, work);
  return recast ? stepOf(session, recast) : step;
}

function stepOf(session: Session, work: Work): Step {
  const { opening } = work;
  switch (opening.kind) {
    case "message":
      return talkStep(session, { ...work, opening });
    case "caucus":
      return caucusStep({ ...work, opening });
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
