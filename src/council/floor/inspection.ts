import { pause, type Step, turnsOf } from "../../session/step.ts";
import type { Entry } from "../../transcript/entry.ts";
import type { Work } from "../../transcript/session.ts";

/** One seat reads the diff. If its answer is in doubt, it is asked once more. */
export function inspectionStep({ opening, turns }: Work<Entry<"start-verify">>): Step {
  const [first, second] = turns.filter((turn) => turn.kind === "inspection");
  if (second || (first && !first.doubt)) return pause("inspected");
  return turnsOf([opening.seat], { kind: "inspect", opening, first, aside: true });
}
