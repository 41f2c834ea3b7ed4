// checkpoint.md: one page on where a finalized plan stands, for somebody who picks the work up.
import { plural } from "../../base/text.ts";
import { labelsOf, signersOf } from "../describe.ts";
import { DECISIONS_FILE, PLAN_FILE, TRANSCRIPT_FILE } from "../entry.ts";
import type { Session } from "../session.ts";
import { authorOf, isUserComment, openBlockers, openFindings, openQuestions, stageOf } from "../standing.ts";
import { unheardCautions } from "../up-to-date.ts";
import { conflictsSection, findingItem, questionItem } from "./decisions.ts";
import { block, inline, page, section } from "./markdown.ts";

/** What the checkpoint takes from the plan's own text. */
export interface PlanOutline {
  goal?: string;
  tasks: { done: boolean }[];
  /** The Markdown of the first task that can be started. */
  next?: string;
  /** Why there is no `next`, where `tasks` do not show it: the plan cannot be read, or only a box outside them is open. */
  stopped?: string;
}

/** The outline is that of the text that was finalized. All else, such as the open findings, is as the session is now. */
export function renderCheckpoint(session: Session, outline: PlanOutline, hasTranscript: boolean): string {
  const { goal, tasks, next, stopped } = outline;
  const record = hasTranscript ? [DECISIONS_FILE, TRANSCRIPT_FILE] : [DECISIONS_FILE];
  const hash = session.checkpoint?.plan ?? "";
  const signed = signersOf(session, hash);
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
        `- Status: ${statusOf(session)}`,
        `- Finalized at: ${session.checkpoint?.at}`,
        `- Lead: ${lead ? `@${lead}` : "nobody"}`,
        `- Sign-off: ${inline(signed) || "nobody"} signed off this exact text`,
        ...unheardCautions(session).map((caution) => `- ${caution}`),
        `- Plan: [${PLAN_FILE}](${PLAN_FILE}), text \`${inline(hash)}\`, ${done} of ${plural(tasks.length, "task")} done`,
        `- Record: ${record.map((file) => `[${file}](${file})`).join(", ")}`,
      ],
      "",
    ),
    conflictsSection(session),
    section("Open questions", openQuestions(session).map(questionItem), "None."),
    findings.length > 0 && section("Open findings", findings.map(findingItem), ""),
    `## Next task\n\n${next ? block(next) : noNext}`,
  ]);
}

function statusOf(session: Session): string {
  const blockers = openBlockers(session);
  const what = blockers.every(isUserComment) ? "a comment waits for its answer" : "a blocker stands";
  if (blockers.length > 0) return `reopened, since ${what} (${labelsOf(blockers)})`;
  if (stageOf(session) !== "finalized") return "reopened, since the plan has changed";
  const { length } = openFindings(session);
  return length > 0 ? `finalized, with ${plural(length, "open finding")}` : "finalized";
}
