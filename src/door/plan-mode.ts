import { type Proposal, type ProposalOutcome, proposePlan as propose } from "../council/verbs/plan-mode.ts";
import { currentSession } from "../git/local.ts";
import type { Door } from "./door.ts";

/** Records a plan from plan mode, has another vendor's seats review it, and says who should see it next. */
export async function proposePlan(door: Door, proposal: Proposal) {
  let verdict!: ProposalOutcome;
  const ended = await door.convene(async (workspace) => {
    verdict = await propose(workspace, proposal);
  });
  return { ...ended, ...verdict, current: currentSession(await door.repository())?.name === ended.session };
}
