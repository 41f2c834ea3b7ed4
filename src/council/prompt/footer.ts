// Tells a seat which footer to end its turn with. A repository cannot reword this, since code reads the answer.

import { isInCareOf, needsAnswer, openFindings, openQuestions } from "../../transcript/standing.ts";
import { type Asking, peersOf } from "./asking.ts";

const FOOTER = "End with one JSON object, the footer. People read its words, in commits and pull requests.";

const DECISIONS =
  '- "decisions" (optional): [{"choice": "…", "why": "…", "rejected": ["…"]}], for what you newly settle.' +
  ' To change a recorded decision, add "replaces": "D1" to the new one. Only the user can replace a ruling.';

const QUESTIONS =
  '- "questions" (optional): [{"question": "…", "recommended": "your own best answer, if you have one"}],' +
  " for what only the user can settle.";

const ANSWERED = '- "answered" (optional): ["Q1"], your own questions that have been answered, or no longer matter.';

const BLOCKED = '"blocked" if you cannot go on without the user';

export function footerFormat({ session, seat, task }: Omit<Asking, "context">): string {
  const peers = peersOf(session, seat).map((name) => `"@${name}"`);
  const writer = `- "writer" (optional): your vote for who writes the plan, one of ${[`"@${seat}"`, ...peers].join(", ")}.`;
  const hasAsked = openQuestions(session).some(({ askers }) => askers.includes(seat));
  const isCold = task.kind === "footer" ? task.review.cold : task.kind === "review" && task.cold;
  const questions = hasAsked && !isCold ? [QUESTIONS, ANSWERED] : [QUESTIONS];
  const format = (example: string, ...lines: string[]) => [FOOTER, example, ...lines].join("\n");
  const plain = '{"status": "continuing", "summary": "one line, under 60 characters"}';

  switch (task.kind) {
    case "handoff":
      return "";
    case "answer":
    case "debate":
      return format(
        plain,
        `- "status": "continuing" while there is something to weigh, "converged" when there is not, ${BLOCKED}.`,
        `- "next" (optional): who should speak next, one of ${[...peers, '"@user"'].join(", ")}.`,
        writer,
        DECISIONS,
        ...questions,
      );
    case "caucus":
    case "outcome":
      return format(
        plain,
        `- "status": "continuing" while a disagreement remains, "converged" when none does, ${BLOCKED}.`,
        writer,
        DECISIONS,
        ...questions,
      );
    case "inspect":
      return format(
        '{"status": "converged", "summary": "one line", "tasks": [{"task": "T1", "verdict": "done", "at": "src/a.ts:12", "why": "…"}]}',
        '- "status": "converged" once you have judged every task, whatever the verdicts.',
        '- "tasks": one item for each task to judge. "verdict" is "done", "partly", "missing" or "different".' +
          ' "at" is the path:line that shows it, and "done" does not count without one.',
        '- "unasked" (optional): ["path:line: what was changed"], for changes that no task of the plan asked for.',
        '- "findings" (optional): [{"severity": "major|minor", "title": "…", "detail": "…"}], for any other fault in' +
          " the change, such as a ruling that it breaks.",
      );
    case "verdict":
      return format(plain, '- "status": "converged" to confirm the outcome, "continuing" to dissent from it.', writer);
    case "write":
      return format(
        plain,
        `- "status": "continuing"${session.plan ? ', "converged" if you leave the plan as it is' : " with a plan"}, ${BLOCKED}.`,
        ...(session.findings.some(needsAnswer)
          ? ['- "responses": [{"finding": "F1", "action": "fixed|disputed|acknowledged", "why": "…"}], one a finding.']
          : []),
        DECISIONS,
        ...questions,
      );
    case "review":
    case "footer":
      return format(
        plain,
        `- "status": "converged" signs the plan off, "continuing" asks for a revision, ${BLOCKED}.`,
        '- "findings": [{"severity": "blocker|major|minor", "title": "…", "detail": "…"}], new ones only, or [].' +
          " A blocker makes the plan fail; a major one costs real time or safety. A sign-off has neither.",
        ...(openFindings(session).some((finding) => isInCareOf(session, finding, seat))
          ? ['- "accept": ["F1"], your own findings that are now settled.']
          : []),
        ...questions,
      );
  }
}
