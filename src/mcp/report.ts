// What the outer agent is told of a session. It is JSON, so that no seat's words can pass for bf's own.

import { nextAfterAmendment, nextForAgent, type Stop } from "../council/display/next.ts";
import type { Pause } from "../session/events.ts";
import { amendmentAtHand, revisionFor } from "../transcript/amendments.ts";
import { isFolded, wordsOf } from "../transcript/describe.ts";
import { objectionOf, recentHistoryOf, sentenceOf } from "../transcript/finding.ts";
import type { Session } from "../transcript/session.ts";
import { openFindings, openQuestions, raiserOf, signedOffBy } from "../transcript/standing.ts";
import type { Spent } from "../transcript/usage.ts";

/** In characters. Claude Code moves a result of about 50 KB into a file. */
const ROOM = { replies: 24_000, findings: 16_000 };

type State = Omit<Pause, "reason"> & {
  session: Session;
  reason: Stop;
  spent?: { session: Spent };
};

/** Cuts a text to its share of `room`, as one of `count`. */
export function clipped(text: string, room: number, count: number): string {
  const share = Math.max(200, Math.floor(room / count));
  return text.length <= share ? text : `${text.slice(0, share).toWellFormed()}… [cut; \`bf log\` has the whole]`;
}

export function reportOf({ session: name, pause }: { session: string; pause: State }) {
  const { session, reason, failures } = pause;
  const turns = (session.work?.turns ?? []).filter((turn) => !isFolded(turn));
  const findings = openFindings(session);
  return {
    session: name,
    state: reason,
    replies: turns.map((turn) => ({ by: turn.by, text: clipped(wordsOf(turn), ROOM.replies, turns.length) })),
    findings: findings.map((finding) => ({
      id: finding.label,
      severity: finding.severity,
      by: raiserOf(finding),
      text: clipped(
        [objectionOf(finding), ...recentHistoryOf(finding).map(sentenceOf)].join("\n"),
        ROOM.findings,
        findings.length,
      ),
    })),
    signedOffBy: signedOffBy(session),
    questionsForUser: openQuestions(session).map(({ label, text }) => ({ id: label, text })),
    failures: failures?.map(({ seat, message, remedy, instead }) => ({
      seat,
      message,
      remedy,
      userCanRun: instead?.map((command) => `bf ${command} --session ${name}`),
    })),
    spent: pause.spent?.session,
    next: nextForAgent(name, session, reason),
  };
}

export function amendmentReportOf(ended: { session: string; pause: State }) {
  const { session, reason } = ended.pause;
  const amendment = amendmentAtHand(session);
  const revision = amendment && revisionFor(session, amendment);
  const report = { ...reportOf(ended), tasks: revision?.amended };
  return { ...report, next: nextAfterAmendment(ended.session, reason, revision !== undefined) ?? report.next };
}
