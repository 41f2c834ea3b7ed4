// What is stored of a revision once a plan has been amended: which ticks it keeps, and which tasks it changes.
import { tasksIn } from "../plan/read.ts";
import { taskChanges } from "../plan/same-task.ts";
import { withTicksAfterAmendment } from "../plan/ticks.ts";
import { amendmentAtHand, isAmendment, planBefore } from "../transcript/amendments.ts";
import type { Content } from "../transcript/entry.ts";
import type { Session } from "../transcript/session.ts";

/**
 * `text` is the plan as the lead has revised it. In a plan that was never amended, that is the `body` to store. From the
 * first amendment on, code has been built on the plan, so a task keeps its tick only if neither it nor anything that it
 * depends on has changed. During an amendment, `amended` says what became of each task.
 */
export function amendedRevision(session: Session, text: string): Pick<Content<"revision">, "body" | "amended"> {
  if (!session.entries.some(isAmendment)) return { body: text };
  const amendment = amendmentAtHand(session);
  // One amendment may take several revisions. Each is compared with the plan as it was before the first of them.
  const before = ((amendment && planBefore(session, amendment)) ?? session.plan)?.body ?? "";
  return {
    body: withTicksAfterAmendment(before, text),
    amended: amendment && taskChanges(tasksIn(before), tasksIn(text)),
  };
}
