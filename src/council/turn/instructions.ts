// The last part of a prompt, "Your task". Each kind of work words its own tasks, and this file puts the words together.

import { mentions, oneLine } from "../../base/text.ts";
import { readTemplate } from "../../config/templates.ts";
import type { Context } from "../../session/context.ts";
import type { SeatTask } from "../../session/step.ts";
import type { Session } from "../../transcript/session.ts";
import { caucusText } from "../caucus/prompt.ts";
import { inspectionText } from "../inspection.ts";
import { missingFooterText, reviewText, writingText } from "../planning/prompt.ts";
import { talkText } from "../talk/prompt.ts";
import { paragraphs } from "./messages.ts";
import { otherSeatsPresent, type TaskText } from "./task-text.ts";

/**
 * Write a summary of a native chat: that of the seat `for`, or with `adopted` one of the user's own. `bf relay` and
 * `bf adopt` ask for it, and `nextStep` never does. The log, the events and the prompts call a summary a "handoff".
 */
type SummaryTask = { kind: "handoff"; for: string; adopted: boolean };

/** Whom a prompt is for, and what it asks. */
export interface PromptRequest {
  context: Context;
  session: Session;
  seat: string;
  task: SeatTask | SummaryTask;
  /** Whether the log's precedent is sent. See `wantsPrecedent`. */
  withPrecedent: boolean;
  /** For an `inspect` task: the plan, the rulings and the diff. They are sent in place of the log. */
  inspectionMaterial?: string;
  /** For a new chat in a monorepo: the session's package, and its instructions. */
  aboutFolder?: string;
  /** The tasks of other plans that name this plan's files. See overlap.ts. */
  overlaps?: string[];
  /** The section on what later plans have replaced. `session` then lacks that. */
  replaced?: string;
}

export function taskText({ session, seat, task }: Pick<PromptRequest, "session" | "seat" | "task">): TaskText {
  switch (task.kind) {
    case "answer":
    case "debate":
      return talkText(session, seat, task);
    case "caucus":
    case "outcome":
    case "verdict":
      return caucusText(session, seat, task);
    case "write":
      return writingText(session, seat, task);
    case "review":
      return reviewText(session, seat, task);
    case "footer":
      return missingFooterText(session, seat, task);
    case "inspect":
      return inspectionText(task);
    case "handoff":
      return summaryText(task);
  }
}

function summaryText(task: SummaryTask): TaskText {
  const situation = task.adopted
    ? "The user is bringing this chat into a planning council, where other agents will join it."
    : `The chat of @${oneLine(task.for)} is about to be replaced by a fresh one.`;
  return { name: "handoff", situation, template: "handoff", footer: "" };
}

/** The body of the "Your task" section. */
export function renderTask(request: PromptRequest, { situation, template, form, footer }: TaskText): string {
  return paragraphs([situation, template && fillTemplate(request, template), form, footer]);
}

/** Reads `prompts/<name>.md`, the repository's copy if there is one, and fills in its {{placeholders}}. */
export function fillTemplate({ context, session, seat }: PromptRequest, name: string): string {
  const read = (file: string) => readTemplate({ root: context.repo.root, packageRoot: context.packageRoot }, file);
  const values: Record<string, () => string> = {
    seat: () => `@${seat}`,
    others: () => mentions(otherSeatsPresent(session, seat)) || "no other seat",
    outline: () => read("plan-outline.md").trim(),
  };
  return read(`prompts/${name}.md`)
    .replace(/\{\{\s*(seat|others|outline)\s*\}\}/gi, (_, key: string) => values[key.toLowerCase()]?.() ?? "")
    .trim();
}
