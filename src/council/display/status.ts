import { commandLine } from "../../base/hints.ts";
import { formatPath } from "../../base/paths.ts";
import { escapeControls, mentions, oneLine, plural } from "../../base/text.ts";
import type { TasksSummary } from "../../session/queries/tasks.ts";
import { stateCounts } from "../../session/queries/tasks-text.ts";
import { fold } from "../../terminal/fold.ts";
import { columns, formatCost, formatTokens, lines } from "../../terminal/format.ts";
import { type Screen, terminalWidth } from "../../terminal/screen.ts";
import { choiceText } from "../../transcript/choices.ts";
import { conflictOf, signersOf } from "../../transcript/describe.ts";
import { countBlockers } from "../../transcript/finding.ts";
import type { Session } from "../../transcript/session.ts";
import { openBlockers, openQuestions } from "../../transcript/standing.ts";
import type { Status } from "../status.ts";
import { questionLines } from "./asked.ts";

const FLOOR: Partial<Record<Status["floor"]["reason"], string>> = {
  converged: "yours; the seats converged",
  blocked: "yours; a seat is waiting for your answer",
  budget: "yours; the budget is spent",
  "no-plan": "yours; the lead did not send a plan",
  blockers: "yours; an open finding holds up finalizing",
  unfinished: "the work is unfinished",
};
type LiveStatus = Status & { running?: boolean; tasks?: TasksSummary };

const LEAD_FROM = { user: "your choice", votes: "by vote", default: "by default" };

export function statusText(screen: Screen, cwd: string, status: LiveStatus, session: Session): string {
  const { budget, plan } = status;
  const blockers = countBlockers(openBlockers(session));
  const rows = [
    ["Session", status.session],
    ["Branch", status.branch],
    status.project !== null && ["Project", oneLine(status.project)],
    status.folder !== null && ["Folder", oneLine(status.folder)],
    ["Stage", status.stage],
    ["Lead", leadText(session)],
    ["Floor", floorText(status)],
    budget !== null &&
      budget.turns > 0 && [
        "Budget",
        `${budget.turnsUsed} of ${plural(budget.turns, "turn")} and ${formatTokens(budget.tokensUsed)} of ${formatTokens(budget.tokens)} tokens used`,
      ],
    plan && ["Plan", plan.signedOffBy.length > 0 ? `signed off by ${signersOf(session, plan.hash)}` : "not signed off"],
    plan?.workingCopy && [
      "",
      `${formatPath(cwd, plan.workingCopy)}${plan.uncommittedEdit ? " (edited; not committed yet)" : ""}`,
    ],
    status.tasks && status.tasks.states.length > 0 && ["Tasks", stateCounts(status.tasks)],
    status.tasks?.note && ["", status.tasks.note],
    status.openFindings > 0 && [
      "Findings",
      `${status.openFindings} not closed${blockers && `; finalizing waits for ${blockers}`}`,
    ],
    ...openQuestions(session)
      .flatMap((question) => questionLines(session, question))
      .map((line, index) => [index === 0 ? "Questions" : "", line]),
    ...session.conflicts.flatMap((choices) => [
      ["Conflict", conflictOf(choices)],
      ...choices.map((choice) => ["", `${choice.label}. ${oneLine(choiceText(choice))}`]),
    ]),
    status.spooled > 0 &&
      !status.running && ["Spool", `${plural(status.spooled, "entry", "entries")} not committed yet`],
  ].filter((row) => Array.isArray(row));
  const width = terminalWidth(screen);
  const facts = [screen.chalk.bold(oneLine(status.title)), ...columns(rows).map(escapeControls)];
  const [heading = "", ...seats] = seatTable(status, width);
  return lines([...facts.map((line) => fold(line, width)), "", screen.chalk.dim(heading), ...seats]);
}

function floorText({ floor, running }: LiveStatus): string {
  const state = running ? "the council is running" : (FLOOR[floor.reason] ?? "yours");
  return floor.seats.length > 0 ? `${mentions(floor.seats)}; ${state}` : state;
}

/** A narrow window loses the last columns. */
function seatTable(status: Status, width: number): string[] {
  const spent = ({ turns, input, output, cost }: Omit<Status["usage"], "unpriced">) => [
    String(turns),
    formatTokens(input),
    formatTokens(output),
    formatCost(cost),
  ];
  const rows = [
    ["Seat", "Turns", "Tokens in", "out", "Cost", "Context", "Vote", "Model"],
    ...status.seats.map((seat) => [
      `@${seat.name}`,
      ...spent(seat),
      contextOf(seat),
      seat.vote ? `@${seat.vote}` : "-",
      oneLine(seat.model ?? "-", 40),
    ]),
    ...status.formerSeats.map((seat) => [
      `@${seat.name} (was ${oneLine(seat.agent, 32)})`,
      ...spent(seat),
      "-",
      "-",
      oneLine(seat.model ?? "-", 40),
    ]),
    ["Total", ...spent(status.usage)],
  ];
  for (let count = rows[0]?.length ?? 0; ; count--) {
    const table = columns(rows.map((row) => row.slice(0, count)));
    if (count <= 2 || table.every((line) => line.length <= width)) return table;
  }
}

export function leadText({ lead, leadFrom }: Session): string {
  return lead && leadFrom ? `@${lead} (${LEAD_FROM[leadFrom]})` : "none yet";
}

function contextOf({ context, window }: Status["seats"][number]): string {
  if (context === null) return "-";
  return window ? `${formatTokens(context)} (${Math.round((context / window) * 100)}%)` : formatTokens(context);
}

/** What to try where there is no session. */
export function firstSteps(holdsPlans = false): string {
  const step = (command: string, why: string) => [`  ${commandLine(command)}`, why];
  const steps = [
    step('ask "your question"', "start a council here"),
    step("sessions", "list earlier ones"),
    step("demo", "watch a scripted one; needs no account"),
    step("help", "all commands"),
    ...(holdsPlans ? [step("tasks", "what is built of the plans in this checkout")] : []),
  ];
  return ["", ...columns(steps)].join("\n");
}
