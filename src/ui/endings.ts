// Why the floor is back with the user, and what to type next.
import { EXIT } from "../base/errors.ts";
import { listOf, mentions, oneLine, plural } from "../base/text.ts";
import { problemsIn } from "../council/floor/planning.ts";
import type { Pause } from "../session/events.ts";
import { joined } from "../transcript/describe.ts";
import type { Finding, Question, Session, Spoken } from "../transcript/session.ts";
import { openBlockers, openFindings, openQuestions, raiserOf, signedOffBy, stageOf } from "../transcript/standing.ts";

export function exitCodeOf({ reason }: Pause): number {
  if (reason === "interrupted") return EXIT.interrupted;
  return reason === "failed" || reason === "no-plan" || reason === "blockers" ? EXIT.failed : EXIT.done;
}

/** What to type when nothing is half done. */
export function nextMove(session: Session): string {
  const stage = stageOf(session);
  // Comments from before a fork belong to the parent's pull request.
  const reviewed = session.entries.findLast(({ kind }) => kind === "comment" || kind === "fork")?.kind === "comment";
  if (stage === "finalized") {
    if (reviewed) return "bf pr reply";
    return session.work === session.planning ? "bf pr, or bf handoff" : "bf draft to revise the plan, or bf pr";
  }
  if (stage === "drafted") {
    const talkedSince =
      session.work !== session.planning || openFindings(session).some(({ raised }) => raised.kind === "comment");
    return talkedSince ? "bf draft to revise the plan, or bf finalize" : "bf finalize";
  }
  return session.work || session.entries.length > 1 ? 'bf draft, or bf ask "…" to say more' : 'bf ask "your question"';
}

export function endingOf(pause: Pause, session: Session, leadChanged: boolean): string[] {
  const lead = leadChanged && session.leadFrom === "votes" ? ` ${votedLead(session)}` : "";
  const next = `Next: ${nextMove(session)}`;
  switch (pause.reason) {
    case "idle":
      return [`Nothing is left to continue. ${next}`];
    case "answered":
      return [`The floor is yours: no seat handed it on.${lead} ${next}`];
    case "converged":
      return [`Converged.${lead} ${next}`];
    case "caucus": {
      const over = `The caucus is over; \`bf log --all\` shows its debate.${lead}`;
      const questions = questionsFrom(session.work?.turns ?? [], session);
      if (!questions[0]) return [`${over} ${next}`];
      return [over, ...questions.map(questionLine), `Next: bf decide --answers ${questions[0].label} "…"`];
    }
    case "budget":
      return [`Paused: the budget is spent.${lead} Next: bf continue for a fresh one, or ${nextMove(session)}`];
    case "blocked":
      return blocked(pause, session);
    case "drafted":
      return [...problems(session), `Drafted, with no review. ${next}`];
    case "signed-off":
      return [...problems(session), `${signOff(session)}${openNote(session)} ${next}`];
    case "rounds":
      return [
        ...problems(session),
        `The rounds are spent; the last revision has had no review.${openNote(session)} ${next}`,
      ];
    case "reviewed": {
      const content = signedOffBy(session).length > 0 && openFindings(session).length === 0;
      const move = content ? "bf finalize" : "bf draft to revise the plan, or bf finalize";
      return [`${signOff(session)}${openNote(session)} Next: ${move}`];
    }
    case "finalized":
      return [...problems(session), `Finalized. ${signOff(session)}${openNote(session)} ${next}`];
    case "no-plan":
      return [
        `error: The lead replied twice without a plan. ${session.plan ? "The plan is unchanged" : "There is no plan yet"}, and the replies are in the log.`,
        "hint: `bf continue` asks again. Or give the job to another seat with `bf lead`, then `bf draft`.",
      ];
    case "blockers":
      return blockers(session);
    case "yielded":
      return ["A newer message takes the floor."];
    case "interrupted":
      return ["Interrupted. Every finished reply is committed. Next: bf continue"];
    case "failed":
      return [
        ...(pause.failures ?? []).flatMap(({ seat, message, remedy }) => [
          `error: @${seat}: ${message}`,
          `hint: ${remedy}`,
        ]),
        "Every finished reply is committed. Next: bf continue",
      ];
  }
}

function votedLead({ votes, lead }: Session): string {
  const voters =
    votes.size === 1 ? `${mentions([...votes.keys()])} voted` : `${votes.size === 2 ? "Both" : "All"} voted`;
  return `${voters} for @${lead}, who is now the lead.`;
}

function signOff(session: Session): string {
  const seats = signedOffBy(session);
  return seats.length > 0 ? `${mentions(seats)} signed off this text.` : "Nobody has signed off this text.";
}

function openNote(session: Session): string {
  const { length } = openFindings(session);
  return length > 0 ? ` ${plural(length, "finding is", "findings are")} not closed.` : "";
}

function problems(session: Session): string[] {
  return problemsIn(session).map((problem) => `warning: the plan, ${problem}`);
}

function questionsFrom(turns: Spoken[], session: Session): Question[] {
  return openQuestions(session).filter(({ text }) => turns.some((turn) => turn.questions?.includes(text)));
}

function questionLine({ label, text }: Question): string {
  return `  ${label}. ${oneLine(text, 500)}`;
}

function blocked({ by = [] }: Pause, session: Session): string[] {
  const questions = questionsFrom(by, session);
  const label = questions[0]?.label;
  const rule = label ? `, or bf decide --answers ${label} "…" and then bf continue` : "";
  return [
    `Paused: ${mentions(by.map((turn) => turn.by))} cannot go on without you.`,
    ...questions.map(questionLine),
    `Next: bf ask "your answer"${rule}`,
  ];
}

function blockers(session: Session): string[] {
  const standing = openBlockers(session);
  const labels = standing.map(({ label }) => label);
  return [
    `error: Not finalized: ${listOf(labels)} ${labels.length === 1 ? "is a blocker that is" : "are blockers that are"} neither closed nor waived.`,
    ...standing.flatMap(bothSides),
    "hint: Nothing was lost. The ways out:",
    "  bf draft              let the lead try again",
    '  bf decide "…"         settle the point yourself, then bf draft',
    "  bf edit               mend the plan by hand, then bf review",
    `  ${`bf waive ${labels[0]} "why"`.padEnd(20)}  overrule it, on the record`,
  ];
}

function bothSides(finding: Finding): string[] {
  const { label, title, detail, raised, answers, upheld } = finding;
  const answer = answers.at(-1);
  const objection = raised.kind === "comment" ? raised.body : joined(title, detail);
  return [
    `  ${label}, ${raiserOf(finding)}: ${oneLine(objection, 1000)}`,
    answer
      ? `    @${answer.entry.by} (${answer.action}): ${oneLine(answer.why ?? "", 1000)}`
      : "    The lead has not answered it.",
    ...(upheld
      ? [`    @${upheld.by} did not accept that: ${oneLine(upheld.body || (upheld.summary ?? ""), 1000)}`]
      : []),
  ];
}
