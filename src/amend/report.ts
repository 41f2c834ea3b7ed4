// What the MCP tool `amend` tells an outer agent, besides the usual report on the session.
import { bf } from "../base/hints.ts";
import type { Ended, Pause } from "../session/events.ts";
import { amendmentAtHand, revisionFor } from "../transcript/amendments.ts";
import type { TaskChanges } from "../transcript/entry.ts";

/** `tasks` is what became of each task. `next` is what to do now, if the amendment has run to its end. */
export function amendmentOutcome({ session: name, pause }: Ended): { tasks?: TaskChanges; next?: string } {
  const amendment = amendmentAtHand(pause.session);
  const revision = amendment && revisionFor(pause.session, amendment);
  return { tasks: revision?.amended, next: nextForAgent(name, pause.reason, revision !== undefined) };
}

function nextForAgent(session: string, reason: Pause["reason"], isRevised: boolean): string | undefined {
  if (reason !== "finalized" && reason !== "signed-off" && reason !== "rounds") return undefined;
  if (!isRevised) return "The lead left the plan as it is. If its reply does not convince you, ask the user.";
  if (reason === "rounds") {
    return `The change has no sign-off. Stop, and tell the user, who can go on with ${bf("finalize", { session })}.`;
  }
  return `Tell the user what changed: their team has not seen it until they run ${bf("pr", { session })}. \`next_task\` has the new brief.`;
}
