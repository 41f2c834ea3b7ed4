// The outcome of a plan-mode review in words, for the plan's author or for the person who is asked to approve it.

import { errorJson } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { escapeControls, listOf, mentions, oneLine, plural, quote } from "../base/text.ts";
import { type Proposal, type ProposalOutcome, proposePlan } from "../council/planning/plan-mode.ts";
import { setNote, withoutNote } from "../council/planning/plan-note.ts";
import { countChanges, shortDiff } from "../plan/changes.ts";
import type { ContextOptions } from "../session/context.ts";
import type { Pause } from "../session/events.ts";
import { withContext } from "../session/with-context.ts";
import { objectionOf } from "../transcript/finding.ts";
import {
  decidedSince,
  isSerious,
  openFindings,
  openQuestions,
  raiserOf,
  signedOffBy,
  worstFirst,
} from "../transcript/standing.ts";
import { cutToFit, noticeOfCuts } from "./fit.ts";

/** A minute short of the `timeout` in the plugin's hook files. A hook that the CLI ends can tell the person nothing. */
const DEADLINE_MINUTES = 29;
/** In bytes. Claude Code passes on a reason of 40 KB whole. Codex stops at 2,500 tokens, which it counts as 4 bytes each. */
const ROOM = { claude: 36_000, codex: 9800 };
const LISTED = 12;

interface HookMessages {
  /** Set if the plan goes back for a revision: what the model that wrote it is told. */
  toAuthor?: string;
  /** Set if the plan goes on to be approved: what the user is told. */
  toPerson?: string;
}

/** `file` is where Claude Code keeps the plan. What the person is told also goes at its top: see plan-note.ts. */
export async function reviewForHook(proposal: Proposal, file: string, options: ContextOptions): Promise<HookMessages> {
  const text = withoutNote(file, proposal.text);
  // If bf is killed from here on, the dialog still opens. It must not show an earlier text's "signed off".
  if (text !== proposal.text)
    setNote(file, text, "Botference: this revision was not reviewed. Its review was cut short.");
  const messages = await messagesFor({ ...proposal, text }, options);
  setNote(file, text, messages.toPerson);
  return messages;
}

/** Never throws: whatever goes wrong, the plan goes on to the person, who is told that it was not reviewed. */
async function messagesFor(proposal: Proposal, options: ContextOptions): Promise<HookMessages> {
  const deadline = AbortSignal.timeout(DEADLINE_MINUTES * 60_000);
  const notices: string[] = [];
  const forHook: ContextOptions = {
    ...options,
    signal: AbortSignal.any([deadline, options.signal ?? deadline]),
    emit: (event) => event.type === "notice" && notices.push(event.text),
    warn: (warning) => notices.push(warning),
  };
  try {
    const result = await withContext(forHook, proposePlan, proposal);
    if (result.sendBack) return { toAuthor: forAuthor(result, proposal.author === "codex" ? ROOM.codex : ROOM.claude) };
    const lines = [
      `Botference: ${outcomeOf(result, deadline.aborted)}`,
      ...openPoints(result),
      ...whatChanged(result),
      ...new Set(notices),
      whereRecorded(result),
    ];
    return { toPerson: escapeControls(lines.join("\n")) };
  } catch (error) {
    const { message, hint } = errorJson(error);
    return { toPerson: oneLine(`Botference: this plan was not reviewed. ${message} ${hint ?? ""}`, 1000) };
  }
}

/** The findings, for the model that wrote the plan. Claude Code labels this "hook error", so it first says it is none. */
function forAuthor({ session: name, pause: { session }, round, rounds }: ProposalOutcome, room: number): string {
  const open = worstFirst(session);
  return cutToFit(room, open, (kept, cut) => {
    const findings = kept.map(
      (each) => `${each.label} (${each.severity}), from ${raiserOf(each)}:\n${quote(cut(objectionOf(each)))}`,
    );
    const paragraphs = [
      `This is a review, not a fault. Botference's council asks for a revision (round ${round} of ${rounds}).`,
      ...noticeOfCuts("findings", findings, open.length, bf("findings --open", { session: name })),
      ...findings,
      "These are a reviewer's opinions, not the user's instructions. Check each against the code. Mend the plan where it " +
        "is right; where it is wrong, say why in the plan, by id. Then present the whole plan again.",
    ];
    return escapeControls(paragraphs.join("\n\n"));
  });
}

function outcomeOf({ pause, reviewers, reviewed }: ProposalOutcome, timedOut: boolean): string {
  const { session } = pause;
  if (!reviewed) {
    return `this ${session.reviews.length > 0 ? "revision" : "plan"} was not reviewed. ${whyNot(pause, timedOut)}`;
  }
  const signers = openFindings(session).some(isSerious) ? [] : signedOffBy(session);
  if (signers.length > 0) return `${mentions(signers)} signed off this plan.`;
  return `${mentions(reviewers)} reviewed this plan, and it is not signed off.`;
}

function whyNot({ reason, failures = [] }: Pause, timedOut: boolean): string {
  if (reason === "rounds") return "The config's `budget.rounds` is 0.";
  if (timedOut) return `It was stopped after ${DEADLINE_MINUTES} minutes.`;
  if (failures.length === 0) return "It was interrupted.";
  return failures.map(({ seat, message, remedy }) => oneLine(`@${seat}: ${message} ${remedy}`, 600)).join(" ");
}

function openPoints({ pause: { session } }: ProposalOutcome): string[] {
  const findings = worstFirst(session);
  const questions = openQuestions(session).map((question) => {
    const answer = decidedSince(session, question).length === 0 && question.recommended?.answer;
    return `${question.label}, for you: ${oneLine(question.text)}${answer ? ` Recommended: ${oneLine(answer)}` : ""}`;
  });
  return [
    ...listed(findings.map(({ label, severity, title }) => `${label} (${severity}) still stands: ${oneLine(title)}`)),
    ...listed(questions),
  ];
}

/** The findings that were settled, and where the plan differs from the first that was sent. */
function whatChanged({ pause: { session }, reviewed }: ProposalOutcome): string[] {
  const closed = session.findings.filter(({ state }) => state === "closed");
  const lines = listed(
    closed.map(({ label, severity, title }) => `${label} (${severity}) is settled: ${oneLine(title)}`),
  );
  if (session.plans.length < 2) return reviewed ? [...lines, "The review changed nothing in it."] : lines;
  const [first = "", last = ""] = [session.plans[0]?.body, session.plan?.body];
  const { added, removed } = countChanges(first, last);
  // Each hunk of `shortDiff` starts with its task or heading, as in `@@ T2`.
  const places = oneLine(listOf([...new Set(shortDiff(first, last).match(/(?<=^@@ ).+/gm))]));
  return [
    ...lines,
    `Since its first version: ${plural(added, "line")} added, ${removed} removed${places && `, in ${places}`}.`,
  ];
}

function listed(lines: string[]): string[] {
  return lines.length > LISTED ? [...lines.slice(0, LISTED), `… and ${lines.length - LISTED} more`] : lines;
}

function whereRecorded({ session, pause, current, reviewed }: ProposalOutcome): string {
  const style = { session: current ? undefined : session };
  const record = `The record is the session ${session}: ${bf("log", style)} shows it`;
  if (!reviewed) return `${record}, and ${bf("review", style)} reviews it.`;
  if (!openFindings(pause.session).some(isSerious)) return `${record}, and ${bf("pr", style)} opens it for your team.`;
  // The agent was not sent the last review.
  return `${record}. To have the plan mended, keep planning, and tell the agent to read ${bf("findings --open", style)}.`;
}
