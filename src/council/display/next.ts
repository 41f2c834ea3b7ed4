// What to type next. Every "Next: …" is decided here, from the state of the session or its pull request.
// A move is a command without its `bf` or slash, and then what it is for.

import { oneLine } from "../../base/text.ts";
import type { Pull } from "../../forge/forge.ts";
import type { Pause } from "../../session/events.ts";
import type { TasksSummary } from "../../session/tasks.ts";
import { inSession, inShell, type Spell } from "../../terminal/spelling.ts";
import { isAmendment } from "../../transcript/amendments.ts";
import { unheardRulings } from "../../transcript/currency.ts";
import { labelsOf } from "../../transcript/describe.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import { isSameText } from "../../transcript/plan-hash.ts";
import type { Session } from "../../transcript/session.ts";
import { isAboutCode, needsAnswer, openBlockers, openFindings, stageOf } from "../../transcript/standing.ts";
import { nextStep } from "../floor/next-step.ts";
import type { Status } from "../status.ts";
import { askedOfUser } from "./asked.ts";

/** The log, and what it cannot tell. */
export interface Situation {
  session?: Session;
  /** Some command is at work on it now. */
  running?: boolean;
  /** Work was cut short, or waits to be committed. */
  unfinished?: boolean;
  merged?: boolean;
  /** The user has just chosen it, so a message goes to it even if it is merged. */
  resumed?: boolean;
  /** A remote's copy has commits that this one lacks. */
  behind?: boolean;
  tasks?: TasksSummary;
}

export function situationOf(status: Status & Pick<Situation, "running" | "tasks">, session: Session): Situation {
  const { running, tasks } = status;
  return { session, running, tasks, unfinished: status.spooled > 0, merged: status.stage === "merged" };
}

export function nextLine(spell: Spell, situation: Situation): string {
  return lineOf(spell, movesIn(spell, situation));
}

function lineOf(spell: Spell, moves: string[]): string {
  return `Next: ${moves.map(spell).join(", or ")}`;
}

function movesIn(spell: Spell, { session, running, unfinished, merged, resumed, behind, tasks }: Situation): string[] {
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

  const asked = askedOfUser(session);
  const label = asked.find((question) => question.label)?.label;
  const advised = asked.find(({ recommended }) => recommended)?.label;
  const answer = advised
    ? `decide ${advised} to take the recommended answer`
    : label && `decide --answers ${label} "…"`;
  const decide = answer ? [answer] : [];
  if (step.reason === "blocked") {
    const last = session.entries.at(-1)?.kind;
    if (asked.length === 0 && (last === "ruling" || last === "dismissal")) return ["continue"];
    return ['ask "your answer"', ...decide.map((move) => `${move} and then ${spell("continue")}`)];
  }
  const moves = asked.length > 0 ? [...decide, 'ask "your answer"'] : planMoves(session);
  if (step.reason === "budget") return ["continue for a fresh one", ...moves];
  // A question that came up while the plan was being written does not hold the plan up.
  return asked.length > 0 && session.work === session.planning ? [...decide, ...planMoves(session)] : moves;
}

/** The way to a merged plan, when nothing is half done and nobody waits for an answer. */
function planMoves(session: Session): string[] {
  const { entries, plan, work, planning } = session;
  if (!plan) {
    const begun = work !== undefined || session.rulings.length > 0;
    return begun ? ["draft", 'ask "…" to say more'] : ['ask "your question"'];
  }
  const stage = stageOf(session);
  const outdated = work !== planning || unheardRulings(session).length > 0;
  if (stage === "finalized") {
    // Comments from before a fork or an amendment belong to an earlier pull request.
    const last = entries.findLast((entry) => entry.kind === "comment" || entry.kind === "fork" || isAmendment(entry));
    if (last?.kind === "comment") return ["pr reply"];
    return outdated ? ["draft to revise the plan", "pr"] : ["pr", "handoff"];
  }
  const reviewed = session.reviews.some((review) => isSameText(session, review.plan, plan.plan));
  if (plan.kind === "edit" && !reviewed) return ["review to have it checked", "finalize"];
  const askedForReview = planning?.opening.kind === "start-review";
  const objected = openFindings(session).some(({ raised }) => raised.kind === "comment" || askedForReview);
  return outdated || objected ? ["draft to revise the plan", "finalize"] : ["finalize"];
}

/** For a user who is building the plan. */
export function nextInBuilding(spell: Spell, tasks: TasksSummary): string {
  return lineOf(spell, buildMoves(tasks));
}

function buildMoves({ next, states }: TasksSummary): string[] {
  const state = states.find(({ id }) => id === next?.id)?.state;
  const unchecked = states.some(({ state }) => state === "ticked" || state === "stale");
  const verify = unchecked ? ["verify to check what is claimed"] : [];
  if (!next) return unchecked ? verify : [states.length > 0 ? "new for the next plan" : "handoff"];
  const task = oneLine(`${next.id} (${oneLine(next.title, 60).replace(/\.$/, "")})`);
  if (state === "failed") return [`handoff to mend ${task}`, 'amend "…" if the plan is wrong'];
  return [`handoff to build ${task}`, ...verify];
}

/** For a user who is dealing with the findings. */
export function nextAfterFindings(spell: Spell, session: Session): string {
  if (!session.plan) return lineOf(spell, ["draft"]);
  const [first] = [...openBlockers(session), ...openFindings(session).filter((one) => !isAboutCode(one))];
  const inCode = first ? undefined : openFindings(session)[0];
  if (inCode) return lineOf(spell, ["verify once the code is mended", `waive ${inCode.label} "why"`]);
  if (!first && session.work?.opening.kind === "start-verify") return `No finding stands. ${lineOf(spell, ["tasks"])}`;
  const finalized = stageOf(session) === "finalized";
  if (!first) return `No finding stands. ${lineOf(spell, finalized ? planMoves(session) : ["finalize"])}`;
  const settle = session.findings.some(needsAnswer)
    ? "draft to have the lead answer"
    : "review to have the answers checked";
  const move = finalized || openBlockers(session).length > 0 ? settle : "finalize";
  return lineOf(spell, [move, `waive ${first.label} "why"`]);
}

/** As much as a command has learnt of the pull request. */
export interface PullSituation {
  state?: Pull["state"];
  /** Which side has a plan that the other lacks. */
  ahead?: "local" | "remote";
  justPushed?: boolean;
  /** How many comments wait to be pulled, to be answered by the lead, and to have their answer posted. */
  unpulled?: number;
  open?: number;
  ready?: number;
}

export function nextOnPull(spell: Spell, situation: PullSituation): string {
  return lineOf(spell, [pullMove(situation)]);
}

function pullMove({ state = "open", ahead, justPushed, unpulled, open, ready }: PullSituation): string {
  if (state !== "open") return state === "merged" ? "handoff" : "pr --new, or reopen it";
  if (justPushed) return "pr pull, once there are comments";
  if (ahead === "remote" || unpulled) return "pr pull";
  if (open) return "draft";
  if (ready) return "pr reply";
  return ahead ? "pr" : "pr status";
}

export type Stop = Pause["reason"] | "running" | "unfinished";

function commandsFor(name: string): Spell {
  return (command) => `\`${inSession(inShell, name)(command)}\``;
}

/** For an outer agent, which calls tools itself, and leaves commands to its user. */
export function nextForAgent(name: string, session: Session, reason: Stop): string {
  const bf = commandsFor(name);
  if (reason === "running") return "The seats are at work. Call `status` again in a minute.";
  if (reason === "failed") return "Nothing was lost. Tell the user the remedy; once it is applied, call `continue`.";
  if (reason === "interrupted" || reason === "unfinished") return "Nothing was lost. Call `continue` to finish.";
  if (reason === "yielded") return "A newer message took the floor. Call `status` to read on.";
  if (reason === "blocked") return `Only the user can answer this. Put it to them; they reply with ${bf('ask "…"')}.`;
  if (openFindings(session).length > 0) {
    return `Mend the plan or dispute each finding, with \`answer_findings\`. Only the user can overrule one: ${bf('waive <id> "why"')}.`;
  }
  const theirs = session.plan ? `open it for their team with ${bf("pr")}` : `have a plan written with ${bf("draft")}`;
  return `Tell the user what the seats said, disagreements included. They can ${theirs}.`;
}

/** The same for an amendment that has run to its end. Undefined for one that has not. */
export function nextAfterAmendment(name: string, reason: Stop, isRevised: boolean): string | undefined {
  const bf = commandsFor(name);
  if (reason !== "finalized" && reason !== "signed-off" && reason !== "rounds") return undefined;
  if (!isRevised) return "The lead left the plan as it is. If its reply does not convince you, ask the user.";
  if (reason === "rounds")
    return `The change has no sign-off. Stop, and tell the user, who can go on with ${bf("finalize")}.`;
  return `Tell the user what changed: their team has not seen it until they run ${bf("pr")}. \`next_task\` has the new brief.`;
}
