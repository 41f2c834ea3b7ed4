import { harmless, mentions, oneLine, plural } from "../base/text.ts";
import type { Status } from "../council/status.ts";
import type { Session } from "../transcript/session.ts";
import { nextMove } from "./endings.ts";
import { columns, formatPath, formatTokens, lines } from "./format.ts";
import type { Screen } from "./screen.ts";

const FLOOR: Partial<Record<Status["floor"]["reason"], string>> = {
  converged: "yours; the seats converged",
  blocked: "yours; a seat is waiting for your answer",
  budget: "yours; the budget is spent",
  "no-plan": "yours; the lead did not send a plan",
  blockers: "yours; a blocker stands",
  unfinished: "the work is unfinished",
};
const LEAD_FROM = { user: "your choice", votes: "by vote", default: "by default" };

export function statusText({ chalk }: Screen, cwd: string, status: Status, session: Session): string {
  const { floor, budget, plan } = status;
  const rows = [
    ["Session", `${status.session}, on branch ${status.branch}`],
    status.project !== null && ["Project", oneLine(status.project)],
    ["Stage", status.stage],
    ["Lead", leadText(session)],
    ["Floor", floor.seats.length > 0 ? mentions(floor.seats) : (FLOOR[floor.reason] ?? "yours")],
    budget && [
      "Budget",
      `${budget.turnsUsed} of ${plural(budget.turns, "turn")} and ${formatTokens(budget.tokensUsed)} of ${formatTokens(budget.tokens)} tokens used`,
    ],
    plan && ["Plan", plan.signedOffBy.length > 0 ? `signed off by ${mentions(plan.signedOffBy)}` : "not signed off"],
    plan?.workingCopy && [
      "",
      `${formatPath(cwd, plan.workingCopy)}${plan.uncommittedEdit ? " (edited; not committed yet)" : ""}`,
    ],
    status.openFindings > 0 && [
      "Findings",
      `${status.openFindings} not closed, ${plural(status.openBlockers, "blocker")}`,
    ],
    ...status.openQuestions.map(({ label, text }, index) => [
      index === 0 ? "Questions" : "",
      `${label}. ${oneLine(text)}`,
    ]),
    status.spooled > 0 && [
      "Spool",
      `${plural(status.spooled, "finished reply", "finished replies")} not committed yet`,
    ],
  ].filter((row) => Array.isArray(row));

  const [heading = "", ...seats] = columns([
    ["Seat", "Turns", "Tokens in", "out", "Cost", "Context", "Vote", "Model"],
    ...status.seats.map((seat) => [
      `@${seat.name}`,
      String(seat.turns),
      formatTokens(seat.input),
      formatTokens(seat.output),
      seat.cost === null ? "-" : `$${seat.cost.toFixed(seat.cost < 0.1 ? 4 : 2)}`,
      contextOf(seat),
      seat.vote ? `@${seat.vote}` : "-",
      oneLine(seat.model ?? "-", 40),
    ]),
  ]);
  return lines([chalk.bold(oneLine(status.title)), ...columns(rows).map(harmless), "", chalk.dim(heading), ...seats]);
}

export function leadText({ lead, leadFrom }: Session): string {
  return lead && leadFrom ? `@${lead} (${LEAD_FROM[leadFrom]})` : "none yet";
}

export function statusHint({ floor, spooled }: Status, session: Session): string {
  if (spooled > 0 || ["unfinished", "budget", "no-plan"].includes(floor.reason)) return "Next: bf continue";
  if (floor.reason === "blockers") return "Next: bf findings";
  return `Next: ${floor.reason === "blocked" ? 'bf ask "your answer"' : nextMove(session)}`;
}

function contextOf({ context, window }: Status["seats"][number]): string {
  if (context === null) return "-";
  return window ? `${formatTokens(context)} (${Math.round((context / window) * 100)}%)` : formatTokens(context);
}
