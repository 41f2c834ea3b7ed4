// The council's share of `bf verify`, in which one seat reads the code against the plan: its step and its task.
// `src/verify/` makes the diff that the seat is sent, and reads the seat's verdicts.

import { oneLine } from "../base/text.ts";
import { pause, type Step, type TaskOfKind, turnsOf } from "../session/step.ts";
import type { Entry } from "../transcript/entry.ts";
import type { Work } from "../transcript/session.ts";
import { describeFooter, type TaskText } from "./turn/task-text.ts";

/** One seat reads the diff. If its answer is unclear, it is asked once more. */
export function inspectionStep({ opening, turns }: Work<Entry<"start-verify">>): Step {
  const [first, second] = turns.filter((turn) => turn.kind === "inspection");
  if (second || (first && !first.doubt)) return pause("inspected");
  return turnsOf([opening.seat], { kind: "inspect", opening, first, separateChat: true });
}

export function inspectionText({ first }: TaskOfKind<"inspect">): TaskText {
  const situation =
    first && `Your last answer was unclear: ${oneLine(first.doubt ?? "", 600)}. Send the whole footer again.`;
  const example =
    '{"status": "converged", "summary": "one line", "tasks": [{"task": "T1", "verdict": "done", "at": "src/a.ts:12", "why": "…"}]}';
  const keys = [
    '- "status": "converged" once you have judged every task, whatever the verdicts.',
    '- "tasks": one item for each task to judge. "verdict" is "done", "partly", "missing" or "different".' +
      ' "at" is the path:line that shows it, and "done" does not count without one.',
    '- "unasked" (optional): ["path:line: what was changed"], for changes that no task of the plan asked for.',
    '- "findings" (optional): [{"severity": "major|minor", "title": "…", "detail": "…"}], for any other fault in' +
      " the change, such as a ruling that it breaks.",
  ];
  return { name: "inspect", situation, template: "inspect", footer: describeFooter(keys, example) };
}
