import { plural } from "../../base/text.ts";
import { signersOf } from "../describe.ts";
import { DECISIONS_FILE, PLAN_FILE, TRANSCRIPT_FILE } from "../entry.ts";
import type { Session } from "../session.ts";
import { authorOf, openFindings, openQuestions } from "../standing.ts";
import { findingItem, questionItem } from "./decisions.ts";
import { block, inline, page, section } from "./markdown.ts";

/** What the checkpoint takes from the plan's own text. */
export interface PlanOutline {
  goal?: string;
  tasks: { done: boolean }[];
  /** The Markdown of the first task that can be started. */
  next?: string;
  /** Why none can, if the tasks do not show it. */
  stopped?: string;
}

/** Where a finalized session stands. `session` is the log up to its checkpoint entry. */
export function renderCheckpoint(session: Session, { goal, tasks, next, stopped }: PlanOutline): string {
  const signed = signersOf(session);
  const findings = openFindings(session);
  const done = tasks.filter((task) => task.done).length;
  const lead = session.lead ?? authorOf(session);
  const stuck = tasks.length === 0 ? "The plan lists no tasks." : "None can start: each open task waits for another.";
  const noNext = stopped ?? (tasks.length > 0 && done === tasks.length ? "Every task is done." : stuck);
  return page([
    `# Checkpoint: ${inline(session.title)}`,
    `## Goal\n\n${block(goal || session.title)}`,
    section(
      "Status",
      [
        `- Status: finalized${findings.length > 0 ? `, with ${plural(findings.length, "open finding")}` : ""}`,
        `- Finalized at: ${session.checkpoint?.at}`,
        `- Lead: ${lead ? `@${lead}` : "nobody"}`,
        `- Sign-off: ${inline(signed) || "nobody"} signed off this exact text`,
        `- Plan: [${PLAN_FILE}](${PLAN_FILE}), text \`${inline(session.plan?.plan ?? "")}\`, ${done} of ${plural(tasks.length, "task")} done`,
        `- Record: [${DECISIONS_FILE}](${DECISIONS_FILE}), [${TRANSCRIPT_FILE}](${TRANSCRIPT_FILE})`,
      ],
      "",
    ),
    section("Open questions", openQuestions(session).map(questionItem), "None."),
    findings.length > 0 && section("Open findings", findings.map(findingItem), ""),
    `## Next task\n\n${next ? block(next) : noNext}`,
  ]);
}
