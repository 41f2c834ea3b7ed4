// What an outer agent is told to do once `amend` has run.

import { bf } from "../base/hints.ts";
import type { Pause } from "../session/events.ts";

/** Undefined for an amendment that has not run to its end. `isRevised` is whether the lead changed the plan. */
export function nextAfterAmendment(session: string, reason: Pause["reason"], isRevised: boolean): string | undefined {
  if (reason !== "finalized" && reason !== "signed-off" && reason !== "rounds") return undefined;
  if (!isRevised) return "The lead left the plan as it is. If its reply does not convince you, ask the user.";
  if (reason === "rounds") {
    return `The change has no sign-off. Stop, and tell the user, who can go on with ${bf("finalize", { session })}.`;
  }
  return `Tell the user what changed: their team has not seen it until they run ${bf("pr", { session })}. \`next_task\` has the new brief.`;
}
