// What a seat is asked to do. The wording is in templates that a repository may replace; the footer is not.

import { fenced, mentions, oneLine, plural, quote } from "../../base/text.ts";
import { readTemplate } from "../../config/templates.ts";
import type { SeatTask } from "../../session/step.ts";
import type { Workspace } from "../../session/workspace.ts";
import { labelsOf } from "../../transcript/describe.ts";
import { USER } from "../../transcript/entry.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import { closingQuestion } from "../../transcript/prose.ts";
import type { Session, Spoken } from "../../transcript/session.ts";
import {
  isInCareOf,
  needsAnswer,
  openFindings,
  openQuestions,
  standingDecisions,
  standingRulings,
} from "../../transcript/standing.ts";
import { refusedReply, whyRefused } from "./retry.ts";

export type PromptTask = SeatTask | { kind: "handoff"; for: string; adopted: boolean };

export interface Asking {
  workspace: Workspace;
  session: Session;
  seat: string;
  task: PromptTask;
  /** For an inspection: the plan, the record and the diff, which is all that the seat is told. */
  dossier?: string;
}

export function template({ workspace, session, seat }: Asking, name: string): string {
  const read = (file: string) => readTemplate({ root: workspace.repo.root, packageRoot: workspace.packageRoot }, file);
  const values: Record<string, () => string> = {
    seat: () => `@${seat}`,
    others: () => mentions(peersOf(session, seat)) || "no other seat",
    outline: () => read("plan-outline.md").trim(),
  };
  return read(`prompts/${name}.md`)
    .replace(/\{\{\s*(seat|others|outline)\s*\}\}/gi, (_, key: string) => values[key.toLowerCase()]?.() ?? "")
    .trim();
}

/** The first line of each prompt gives this. As a rule, it also names the task's template. */
export function taskName({ session, seat, task }: Asking): string {
  switch (task.kind) {
    case "answer":
      return task.blind ? "opening" : "answer";
    case "caucus":
      return task.round === 0 ? "caucus-position" : "caucus-round";
    case "outcome":
    case "verdict":
      return `caucus-${task.kind}`;
    case "write":
      return session.plan ? "revise" : "draft";
    case "review":
      return !task.cold && session.reviews.some(({ by }) => by === seat) ? "verify" : "review";
    default:
      return task.kind;
  }
}

const NO_REMARK = "Put no closing remark between a document and the footer: it would become part of the plan.";

export function instructions(asking: Asking): string {
  const name = asking.task.kind === "answer" && repliesToSeat(asking) ? "follow-up" : taskName(asking);
  const wording = asking.task.kind === "footer" ? "" : template(asking, name);
  // A repository's own wording may ask for a bare document, whose end nothing marks.
  const bare = asking.task.kind === "write" && !wording.includes("</plan>") && NO_REMARK;
  return [situation(asking), wording, bare, footerFormat(asking)].filter(Boolean).join("\n\n");
}

/** Whether the user's message follows a question put to them, in a thread where this seat has had its say. */
function repliesToSeat({ session, seat }: Asking): boolean {
  const before = session.work ? session.entries.slice(0, session.entries.indexOf(session.work.opening)) : [];
  const since = before.slice(before.findLastIndex((entry) => hasTrait(entry, "opensWork")) + 1);
  const turns = since.filter((entry) => hasTrait(entry, "spoken"));
  const hasFloor = (turn: Spoken) => turn.next === USER || (turn.next === undefined && turn === turns.at(-1));
  const asks = (turn: Spoken) =>
    turn.status === "blocked" ||
    turn.questions ||
    (turn.kind === "reply" && hasFloor(turn) && closingQuestion(turn.body));
  return turns.some(asks) && turns.some(({ by }) => by === seat);
}

function peersOf({ seats, work }: Session, seat: string): string[] {
  return seats.map(({ name }) => name).filter((name) => name !== seat && !work?.absent.includes(name));
}

function focusOf({ work }: Session): string {
  if (work?.opening.kind !== "start-review" || !work.opening.body) return "";
  const { by, body } = work.opening;
  return by === USER
    ? `The user asks you to focus on this. Look at it afresh, even if you have reviewed before:\n${fenced(body)}`
    : `The plan's author, who is not the user, suggests a focus. It narrows nothing that you would raise:\n${quote(body)}`;
}

function situation({ session, task, seat }: Asking): string {
  switch (task.kind) {
    case "debate": {
      const { turn, turns, tokensLeft } = task.countdown;
      const why = {
        passed: `@${task.from} has handed you the floor.`,
        read: "The opening answers are in.",
        return: `@${task.from} has answered you.`,
        vote: `@${task.from} has voted on who should write the plan, and you have not. Give your vote.`,
        unblocked: "The user wants you to go on with what you have. State any assumption that you must make.",
      }[task.why];
      return `${why} This is turn ${turn} of ${turns}, with ${plural(tokensLeft, "token")} left for all seats' replies.`;
    }
    case "caucus":
      return task.round === 0 ? "" : `This is round ${task.round} of at most ${task.rounds}.`;
    case "write": {
      const due = session.findings.filter(needsAnswer).map(({ label }) => label);
      const refused = task.again && refusedReply(session);
      return [
        refused && whyRefused(refused, session.plan !== undefined),
        due.length > 0 && `These findings wait for your answer: ${due.join(", ")}.`,
      ]
        .filter(Boolean)
        .join("\n\n");
    }
    case "review": {
      const own = openFindings(session).filter((finding) => isInCareOf(session, finding, seat));
      const inherited = own.filter(({ raised }) => raised.by !== seat).map(({ label }) => label);
      const settled = [...standingRulings(session), ...(task.cold ? [] : standingDecisions(session))];
      const hasBrief = session.entries.some((entry) => hasTrait(entry, "asks") || entry.kind === "handoff");
      return [
        task.cold && "This is a cold review: you are shown the user's words and the plan, and nothing else.",
        !hasBrief && "The plan was written elsewhere, in its own format. Judge it by the goal that it states.",
        !task.cold && own.length > 0 && `Your own open findings: ${own.map(({ label }) => label).join(", ")}.`,
        !task.cold &&
          inherited.length > 0 &&
          `You take over ${inherited.join(", ")} from a seat that was removed. Judge each as you would your own: a sign-off closes them.`,
        settled.length > 0 &&
          `Check the plan against what stands (${oneLine(labelsOf(settled), 600)}), and raise a finding where it goes against one.`,
        focusOf(session),
      ]
        .filter(Boolean)
        .join("\n\n");
    }
    case "footer": {
      const { doubt = "it does not end with a footer", findings } = task.review;
      return [
        `Your review has no verdict on the record yet: ${oneLine(doubt, 600)}.`,
        findings && "The findings that could be read are recorded, and stand.",
        'Reply with its footer alone, using only the keys below. Put every objection that you still hold in "findings".',
      ]
        .filter(Boolean)
        .join(" ");
    }
    case "inspect":
      return task.first
        ? `Your last answer was unclear: ${oneLine(task.first.doubt ?? "", 600)}. Send the whole footer again.`
        : "";
    case "handoff":
      return task.adopted
        ? "The user is bringing this chat into a planning council, where other agents will join it."
        : `The chat of @${oneLine(task.for)} is about to be replaced by a fresh one.`;
    default:
      return "";
  }
}

const FOOTER = "End with one JSON object, the footer. People read its words, in commits and pull requests.";
const DECISIONS =
  '- "decisions" (optional): [{"choice": "…", "why": "…", "rejected": ["…"]}], for what you newly settle.' +
  ' To change a recorded decision, add "replaces": "D1" to the new one. Only the user can replace a ruling.';
const QUESTIONS =
  '- "questions" (optional): [{"question": "…", "recommended": "your own best answer, if you have one"}],' +
  " for what only the user can settle.";
const ANSWERED = '- "answered" (optional): ["Q1"], your own questions that have been answered, or no longer matter.';
const BLOCKED = '"blocked" if you cannot go on without the user';

export function footerFormat({ session, seat, task }: Omit<Asking, "workspace">): string {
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
