// What the outer agent is told of a session. It is JSON, so that no seat's words can pass for bf's own.

import { bf, commandLine, withCommandStyle } from "../base/hints.ts";
import type { Ended, Pause } from "../session/events.ts";
import { amendmentAtHand, revisionFor } from "../transcript/amendments.ts";
import { isFolded, wordsOf } from "../transcript/describe.ts";
import { objectionOf, recentHistoryOf, sentenceOf } from "../transcript/finding.ts";
import type { Session } from "../transcript/session.ts";
import { openFindings, openQuestions, raiserOf, signedOffBy, worstFirst } from "../transcript/standing.ts";
import type { Spent } from "../transcript/usage.ts";
import { cutToFit, noticeOfCuts, sizeOf } from "./fit.ts";

/**
 * In bytes. Codex keeps only the first and last 20 KB of a result, and may escape it once more before it counts. So the
 * findings come first, where they arrive even if a long plan follows.
 */
const ROOM = { findings: 17_000, findingsAndReplies: 30_000 };

type State = Omit<Pause, "reason"> & {
  session: Session;
  reason: Pause["reason"] | "running" | "unfinished";
  spent?: { session: Spent };
};

export function sessionReport({ session: name, pause }: { session: string; pause: State }) {
  const { session, reason, failures } = pause;
  const turns = (session.work?.turns ?? []).filter((turn) => !isFolded(turn));
  const open = worstFirst(session);
  const findings = cutToFit(ROOM.findings, open, (kept, cut) =>
    kept.map((finding) => ({
      id: finding.label,
      severity: finding.severity,
      by: raiserOf(finding),
      text: cut([objectionOf(finding), ...recentHistoryOf(finding).map(sentenceOf)].join("\n")),
    })),
  );
  const replies = cutToFit(ROOM.findingsAndReplies - sizeOf(findings), turns, (kept, cut) =>
    kept.map((turn) => ({ by: turn.by, text: cut(wordsOf(turn)) })),
  );
  const textOf = ({ text }: { text: string }) => text;
  const cuts = [
    ...noticeOfCuts("findings", findings.map(textOf), open.length, bf("findings --open", { session: name })),
    ...noticeOfCuts("replies", replies.map(textOf), turns.length, bf("log", { session: name })),
  ];
  return {
    session: name,
    state: reason,
    cut: cuts.join(" ") || undefined,
    findings,
    replies,
    signedOffBy: signedOffBy(session),
    questionsForUser: openQuestions(session).map(({ label, text }) => ({ id: label, text })),
    failures: failures?.map(({ seat, message, remedy, instead }) => ({
      seat,
      message,
      remedy,
      userCanRun: instead?.map((command) => `${commandLine(command, { session: undefined })} --session ${name}`),
    })),
    spent: pause.spent?.session,
    next: withCommandStyle({ session: name }, () => nextForAgent(session, reason)),
  };
}

/** Adds `tasks`, which says what became of each task. */
export function amendmentReport(ended: Ended) {
  const { session, reason } = ended.pause;
  const amendment = amendmentAtHand(session);
  const revision = amendment && revisionFor(session, amendment);
  const report = { ...sessionReport(ended), tasks: revision?.amended };
  if (reason !== "finalized" && reason !== "signed-off" && reason !== "rounds") return report;
  const style = { session: ended.session };
  const next = !revision
    ? "The lead left the plan as it is. If its reply does not convince you, ask the user."
    : reason === "rounds"
      ? `The change has no sign-off. Stop, and tell the user, who can go on with ${bf("finalize", style)}.`
      : `Tell the user what changed: their team has not seen it until they run ${bf("pr", style)}. \`next_task\` has the new brief.`;
  return { ...report, next };
}

/** What the agent should do now. It calls tools itself, and passes commands on to its user. */
function nextForAgent(session: Session, reason: State["reason"]): string {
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
