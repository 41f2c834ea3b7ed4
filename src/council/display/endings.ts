// Why the floor is back with the user, and what to type next.

import { EXIT } from "../../base/errors.ts";
import { bf, commandLine } from "../../base/hints.ts";
import { listOf, mentions, oneLine, plural } from "../../base/text.ts";
import { answeredLines } from "../../comment/text.ts";
import type { Ended, Pause, PlanNews, SeatFailure } from "../../session/events.ts";
import { samePointTip } from "../../session/queries/findings-text.ts";
import { columns } from "../../terminal/format.ts";
import { amendmentAtHand, revisionFor } from "../../transcript/amendments.ts";
import { signersOf } from "../../transcript/describe.ts";
import { countBlockers, objectionOf, recentHistoryOf, sentenceOf } from "../../transcript/finding.ts";
import type { Finding, Session } from "../../transcript/session.ts";
import {
  isAboutCode,
  isUserComment,
  openBlockers,
  openFindings,
  openQuestions,
  raiserOf,
} from "../../transcript/standing.ts";
import { refusedReply } from "../planning/lead.ts";
import { questionLines, questionsForUser } from "./asked.ts";
import { nextLine } from "./next.ts";

const LISTED_TASKS = 20;

export function exitCodeOf({ reason }: Pause): number {
  if (reason === "interrupted") return EXIT.interrupted;
  return reason === "failed" || reason === "no-plan" || reason === "blockers" ? EXIT.failed : EXIT.done;
}

/** The last lines of a run: what changed in the plan, why it stopped, and what to type next. */
export function closingLines(pause: Ended["pause"]): string[] {
  return [...answeredLines(pause.comments), ...(pause.news ? newsOf(pause.news) : []), ...outcomeOf(pause)];
}

/** What the run did to the plan: the tasks of a first draft, the findings that it answered, and how many lines changed. */
function newsOf({ tasks, answered, lines, since, removed }: PlanNews): string[] {
  const listed = (tasks ?? []).slice(0, LISTED_TASKS).map(({ id, title }) => `  ${id}. ${oneLine(title, 100)}`);
  const more = (tasks?.length ?? 0) - listed.length;
  return [
    tasks && `The plan has ${plural(tasks.length, "task")}${tasks.length > 0 ? ":" : "."}`,
    ...listed,
    more > 0 && `  … and ${more} more`,
    answered.length > 0 && "After the review:",
    ...answered.map(({ label, action, title }) => `  ${label} ${action}: ${oneLine(title, 100)}`),
    lines &&
      (lines.added + lines.removed === 0
        ? "The revision changed no line."
        : `Revised: ${plural(lines.added, "line")} added, ${lines.removed} removed. ${bf(`diff ${since}`)} shows them.`),
    removed.length > 0 && oneLine(`Removed from the plan: ${listOf(removed)}.`, 2000),
    tasks && `${bf("show")} prints it. To have it changed, use ${bf('amend "…"')} or ${bf("comment")}.`,
  ].filter((line) => typeof line === "string");
}

/** Why the lead's last reply did not become the plan. */
function refusal({ work }: Session): string {
  const { misses, drops } = refusedReply(work) ?? {};
  if (misses) return "The lead was asked again, and its edits do not fit the plan.";
  if (drops) return `The lead was asked again, and its revision would drop ${oneLine(listOf(drops), 500)}.`;
  return "The lead replied twice without a plan.";
}

function outcomeOf(pause: Ended["pause"]): string[] {
  const { session } = pause;
  const lead = pause.leadChanged && session.leadFrom === "votes" ? ` ${votedLead(session)}` : "";
  const cutShort = pause.reason === "interrupted" || pause.reason === "failed";
  const next = nextLine({ session, unfinished: cutShort, questionsShown: !cutShort });
  const asked = pause.reason === "finalized" ? openQuestions(session) : questionsForUser(session);
  const questions = asked.flatMap((question) => questionLines(session, question)).map((line) => `  ${line}`);
  const ending = (outcome: string) => (questions.length > 0 ? [outcome, ...questions, next] : [`${outcome} ${next}`]);
  const unanswered = asked.length > 0 ? ` ${plural(asked.length, "question waits", "questions wait")} for you:` : "";
  const planEnding = (outcome: string) => [...problems(session), ...ending(outcome + openNote(session) + unanswered)];
  const afterFault = pause.retry
    ? `Nothing was changed: the last answer of @${pause.retry} stands. ${bf(`retry @${pause.retry}`)} asks again.`
    : `Every finished reply is committed. ${next}`;
  const isChanged = pause.news !== undefined && signersOf(session) === "";
  if (isChanged && (pause.reason === "answered" || pause.reason === "converged")) {
    return planEnding("The plan has changed, and nobody has signed off this text.");
  }
  // In talk a seat may say "Done" and send no edit, or one in a form that is not read.
  const unchanged = session.plan && !pause.news ? " The plan is unchanged." : "";
  const blocked = (pause.by ?? []).map(({ by }) => by);
  const why = questions.length > 0 ? "a seat has asked you something" : "no seat handed it on";
  switch (pause.reason) {
    case "idle":
      return ending("Nothing is left to continue.");
    case "answered":
      return ending(`The floor is yours: ${why}.${lead}${unchanged}`);
    case "converged":
      return ending(`Converged.${lead}${unchanged}`);
    case "caucus":
      return ending(`The caucus is over; ${bf("log --all")} shows its debate.${lead}`);
    case "budget":
      return ending(`Paused: the budget is spent.${lead}${unchanged}`);
    case "blocked":
      return [`Paused: ${mentions(blocked)} cannot go on without you.`, ...questions, next];
    case "drafted":
      return [...problems(session), ...ending("Drafted, with no review.")];
    case "signed-off":
      return planEnding(isUnamended(session) ? "The lead left the plan as it is." : signOff(session));
    case "rounds":
      return planEnding("The rounds are spent; the last revision has had no review.");
    case "reviewed":
      return planEnding(signOff(session));
    case "inspected":
      return ending(`The code has been read. ${bf("tasks")} shows what is done.`);
    case "finalized":
      return planEnding(`Finalized. ${signOff(session)}`);
    case "no-plan": {
      const plan = session.plan ? `The plan is unchanged${pause.news ? " by that" : ""}` : "There is no plan yet";
      return [
        `error: ${refusal(session)} ${plan}, and the replies are in the log.`,
        `hint: ${bf("continue")} asks again. Or give the job to another seat with ${bf("lead")}, then ${bf("draft")}.`,
      ];
    }
    case "blockers":
      return blockers(session);
    case "yielded":
      return ["A newer message takes the floor."];
    case "interrupted":
      return [`Interrupted. ${afterFault}`];
    case "failed":
      return [...(pause.failures ?? []).flatMap(failureLines), afterFault];
  }
}

function failureLines({ seat, message, remedy, instead = [] }: SeatFailure): string[] {
  const commands = instead.map((words) => bf(words));
  const ways = commands.length > 0 ? [`hint: To go on without it: ${listOf(commands, "or")}.`] : [];
  return [`error: @${seat}: ${message}`, `hint: ${remedy}`, ...ways];
}

function votedLead({ votes, lead }: Session): string {
  const voters =
    votes.size === 1 ? `${mentions([...votes.keys()])} voted` : `${votes.size === 2 ? "Both" : "All"} voted`;
  return `${voters} for @${lead}, who is now the lead.`;
}

function isUnamended(session: Session): boolean {
  const amendment = amendmentAtHand(session);
  return amendment !== undefined && !revisionFor(session, amendment);
}

function signOff(session: Session): string {
  return `${signersOf(session) || "Nobody has"} signed off this text.`;
}

function openNote(session: Session): string {
  const open = openFindings(session);
  if (open.length === 0) return "";
  // After "@codex signed off", "1 finding is not closed" would sound like a fault in the plan.
  const about = open.every(isAboutCode) ? " about the code" : "";
  if (open.every(isUserComment)) return ` ${plural(open.length, "comment is", "comments are")} not answered.`;
  return ` ${plural(open.length, `finding${about} is`, `findings${about} are`)} not closed.`;
}

function problems({ plan }: Session): string[] {
  return (plan?.problems ?? []).map(
    (problem) => `warning: ${problem.startsWith("line ") ? "the plan, " : ""}${problem}`,
  );
}

function blockers(session: Session): string[] {
  const standing = openBlockers(session);
  return [
    `error: Not finalized: ${countBlockers(standing)} ${standing.length === 1 ? "is" : "are"} still open.`,
    ...standing.flatMap(bothSides),
    "hint: Nothing was lost. The ways out:",
    ...columns([
      [`  ${commandLine("draft")}`, "let the lead try again"],
      [`  ${commandLine('decide "…"')}`, `settle the point yourself, then ${commandLine("draft")}`],
      [`  ${commandLine("edit")}`, `mend the plan by hand, then ${commandLine("review")}`],
      [`  ${commandLine(`waive ${standing[0]?.label} "why"`)}`, "overrule it, on the record"],
    ]),
    ...samePointTip(session, standing),
  ];
}

function bothSides(finding: Finding): string[] {
  const history = recentHistoryOf(finding).map((each) => oneLine(sentenceOf(each), 1000));
  return [
    `  ${finding.label}, ${raiserOf(finding)}: ${oneLine(objectionOf(finding), 1000)}`,
    ...(history.length > 0 ? history : ["The lead has not answered it."]).map((line) => `    ${line}`),
  ];
}
