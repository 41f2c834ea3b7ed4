// What a seat is asked to do. The wording is in templates that a repository may replace.

import { fenced, mentions, oneLine, plural, quote } from "../../base/text.ts";
import { readTemplate } from "../../config/templates.ts";
import { labelsOf } from "../../transcript/describe.ts";
import { USER } from "../../transcript/entry.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import { closingQuestion } from "../../transcript/prose.ts";
import type { Session, Spoken } from "../../transcript/session.ts";
import {
  isInCareOf,
  needsAnswer,
  openFindings,
  standingDecisions,
  standingRulings,
} from "../../transcript/standing.ts";
import { type Asking, peersOf } from "./asking.ts";
import { footerFormat } from "./footer.ts";
import { refusedReply, whyRefused } from "./retry.ts";

export function template({ context, session, seat }: Asking, name: string): string {
  const read = (file: string) => readTemplate({ root: context.repo.root, packageRoot: context.packageRoot }, file);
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
