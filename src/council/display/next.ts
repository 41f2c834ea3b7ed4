// The "Next: …" line that follows from where a session stands. A move is a command without its `bf` or slash, and may
// go on to say what it is for: `draft to revise the plan`.

import { commandLine, nextMoves, withCommandStyle } from "../../base/hints.ts";
import { oneLine } from "../../base/text.ts";
import type { TasksSummary } from "../../session/queries/tasks.ts";
import { isAmendment } from "../../transcript/amendments.ts";
import { labelsOf } from "../../transcript/describe.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import type { Session } from "../../transcript/session.ts";
import {
  decidedSince,
  isAboutCode,
  needsAnswer,
  openBlockers,
  openFindings,
  reviewsOf,
  stageOf,
  waitingComments,
} from "../../transcript/standing.ts";
import { unheardRulings } from "../../transcript/up-to-date.ts";
import { nextStep } from "../next-step.ts";
import type { Status } from "../status.ts";
import { isJustFinalized, questionLines, questionsForUser } from "./asked.ts";

/** A session, and the facts about it that are not in its entries. */
interface Situation {
  session?: Session;
  /** Some command is at work on it now. */
  running?: boolean;
  /** Work was cut short, or waits to be committed. */
  unfinished?: boolean;
  merged?: boolean;
  /** The user has just run `bf resume`, so a message goes to this session even if it is merged. */
  resumed?: boolean;
  /** A remote's copy has commits that this one lacks. */
  behind?: boolean;
  tasks?: TasksSummary;
  /** The open questions have just been printed, with their recommended answers. */
  questionsShown?: boolean;
}

export function situationOf(status: Status & Pick<Situation, "running" | "tasks">, session: Session): Situation {
  const { running, tasks } = status;
  return { session, running, tasks, unfinished: status.spooled > 0, merged: status.stage === "merged" };
}

/** If a move answers a question, that question comes first, so that nobody takes an answer without reading it. */
export function nextLine(situation: Situation): string {
  const { session, questionsShown } = situation;
  const moves = movesIn(situation);
  const offer = session && !questionsShown ? offeredAnswer(session) : undefined;
  const isOffered = session && offer && moves.some((move) => move.startsWith(offer.move));
  return [...(isOffered ? questionLines(session, offer.question) : []), nextMoves(...moves)].join("\n");
}

/** A recommended answer is not offered once anything has been decided since, as that may have rejected it. */
function offeredAnswer(session: Session) {
  const asked = questionsForUser(session).filter(({ label }) => label);
  const advised = asked.find((question) => question.recommended && decidedSince(session, question).length === 0);
  if (advised) return { question: advised, move: `decide ${advised.label} to take the recommended answer` };
  return asked[0] && { question: asked[0], move: `decide --answers ${asked[0].label} "…"` };
}

/** After `bf new`, `fork` or `adopt`: `session` is the current one now, whatever `--session` named before. */
export function nextInNewSession(session: Session): string {
  return withCommandStyle({ session: undefined }, () => nextLine({ session }));
}

function movesIn({ session, running, unfinished, merged, resumed, behind, tasks }: Situation): string[] {
  if (!session) return ['ask "your question"'];
  if (behind) return ["sync"];
  if (running) return ['ask "…" to take the floor after this turn, or wait'];
  const step = nextStep(session);
  const verifying = session.work?.opening.kind === "start-verify";
  if (verifying && (unfinished || step.kind !== "pause")) return ["continue"];
  if (merged && resumed) return ['ask "…" to go on with it'];
  if (merged || hasTrait(session.entries.at(-1), "building")) {
    return tasks ? buildMoves(tasks) : [verifying ? "tasks" : "handoff"];
  }
  if (unfinished || step.kind !== "pause" || step.reason === "no-plan") return ["continue"];
  if (step.reason === "blockers" && openBlockers(session).length > 0) return ["findings"];

  const [side] = session.conflicts[0] ?? [];
  if (side)
    return [
      `decide --replaces ${side.label} "…" to settle the conflict between ${labelsOf(session.conflicts[0] ?? [])}`,
    ];

  const asked = questionsForUser(session);
  const offer = offeredAnswer(session);
  const decide = offer ? [offer.move] : [];
  if (step.reason === "blocked") {
    const last = session.entries.at(-1)?.kind;
    if (asked.length === 0 && (last === "ruling" || last === "dismissal")) return ["continue"];
    return ['ask "your answer"', ...decide.map((move) => `${move} and then ${commandLine("continue")}`)];
  }
  const moves = asked.length > 0 ? [...decide, 'ask "your answer"'] : planMoves(session);
  if (step.reason === "budget") return ["continue for a fresh one", ...moves];
  // A question that came up while the plan was being written, or changed in talk, does not hold the plan up.
  const wasWritten = session.work === session.planning || session.work?.turns.some(({ kind }) => kind === "revision");
  return asked.length > 0 && (wasWritten || isJustFinalized(session)) ? [...decide, ...planMoves(session)] : moves;
}

/** The way to a merged plan, when nothing is half done and nobody waits for an answer. */
function planMoves(session: Session): string[] {
  const { entries, plan, work, planning } = session;
  if (!plan) {
    const begun = work !== undefined || session.rulings.length > 0;
    return begun ? ["draft", 'ask "…" to say more'] : ['ask "your question"'];
  }
  if (session.findings.some((each) => each.raised.kind === "comment" && needsAnswer(each))) return ["pr answer"];
  const stage = stageOf(session);
  const outdated = work !== planning || unheardRulings(session).length > 0;
  if (stage === "finalized") {
    // Comments from before a fork or an amendment belong to an earlier pull request.
    const last = entries.findLast((entry) => entry.kind === "comment" || entry.kind === "fork" || isAmendment(entry));
    // `bf pr answer` posts its own replies, and only the forge knows whether it got that far.
    const wasRound = planning?.opening.kind === "start-draft" && planning.opening.answering;
    if (last?.kind === "comment") return [wasRound ? "pr status" : "pr reply"];
    return outdated ? ["draft to revise the plan", "pr"] : ["pr", "handoff"];
  }
  if (waitingComments(session).length > 0) return ["draft to have your comments answered"];
  const reviewed = reviewsOf(session).length > 0;
  if (plan.kind === "edit" && !reviewed) return ["review to have it checked", "finalize"];
  if (plan.kind === "revision" && !reviewed && work !== planning) return ["draft to have it checked", "finalize"];
  const objected = planning?.opening.kind === "start-review" && openFindings(session).length > 0;
  return outdated || objected ? ["draft to revise the plan", "finalize"] : ["finalize"];
}

const FINISHED = ["verified", "passing", "reviewed"];

/** For a user who is building the plan. */
export function nextInBuilding(tasks: TasksSummary): string {
  const { states, note } = tasks;
  const isFinished = states.length > 0 && !note && states.every(({ state }) => FINISHED.includes(state));
  return (
    (isFinished ? "Every task is done, and the code is yours to commit and merge.\n" : "") +
    nextMoves(...buildMoves(tasks))
  );
}

function buildMoves({ next, states }: TasksSummary): string[] {
  const state = states.find(({ id }) => id === next?.id)?.state;
  const unchecked = states.some(({ state }) => state === "ticked" || state === "stale" || state === "changed");
  const verify = unchecked ? ["verify to check what is claimed"] : [];
  if (!next)
    return unchecked
      ? verify
      : states.length > 0
        ? ["sync to share the results", 'new "a title" to plan the next change']
        : ["handoff"];
  const task = oneLine(`${next.id} (${oneLine(next.title, 60).replace(/\.$/, "")})`);
  if (state === "failed") return [`handoff to mend ${task}`, 'amend "…" if the plan is wrong'];
  return [`handoff to build ${task}`, ...verify];
}

/** For a user who is dealing with the findings. */
export function nextAfterFindings(session: Session): string {
  if (!session.plan) return nextMoves("draft");
  const [first] = [...openBlockers(session), ...openFindings(session).filter((one) => !isAboutCode(one))];
  const inCode = first ? undefined : openFindings(session)[0];
  if (inCode) return nextMoves("verify once the code is mended", `waive ${inCode.label} "why"`);
  if (!first && session.work?.opening.kind === "start-verify") return `No finding stands. ${nextMoves("tasks")}`;
  const finalized = stageOf(session) === "finalized";
  if (!first) return `No finding stands. ${nextMoves(...(finalized ? planMoves(session) : ["finalize"]))}`;
  const settle = session.findings.some(needsAnswer)
    ? "draft to have the lead answer"
    : "review to have the answers checked";
  const move = finalized || openBlockers(session).length > 0 ? settle : "finalize";
  return nextMoves(move, `waive ${first.label} "why"`);
}
