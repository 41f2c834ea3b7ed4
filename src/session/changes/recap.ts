// What `bf resume` and `bf undo` print: one line for each of the latest turns, or for each turn taken back.

import { bf } from "../../base/hints.ts";
import { oneLine, plural } from "../../base/text.ts";
import { formatAge, lines, seatColour } from "../../terminal/format.ts";
import type { Screen } from "../../terminal/screen.ts";
import { actionOf, finalWordsOf, isFolded, ownSummary, speakerOf } from "../../transcript/describe.ts";
import type { Entry } from "../../transcript/entry.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import type { Session } from "../../transcript/session.ts";
import { openFindings, openQuestions } from "../../transcript/standing.ts";
import type { BriefingReason, Resumed } from "./resume.ts";
import type { Undone } from "./undo.ts";

const LAST_TURNS = 4;
const MOST_UNDONE = 12;

const WHY: Record<BriefingReason, string> = {
  rewritten: "the log was rewritten, and no longer has all that its native chat was told",
  "not-spoken": "it has not spoken in this session yet",
  relayed: "it was relayed, and starts from its handoff",
  forked: "it has not spoken since the fork",
  merged: "the session was merged or squashed, and this clone has no native chat for it",
  "shallow-clone": "this is a shallow clone, with no native chat for it",
  "other-clone": "this clone has no native chat for it, as after a fresh clone",
};
const PLAN: Record<Undone["plan"], string> = {
  unchanged: "The plan is unchanged.",
  restored: "The plan is back at its earlier text.",
  removed: "There is no plan any more.",
  reverted: "Its changes are out of the plan, and everybody else's stay.",
  kept: "The plan is unchanged: a later version has changed the same lines.",
};

export function recapText(screen: Screen, { located, session, seats }: Resumed, stage: string, now: Date): string {
  const findings = openFindings(session).length;
  const said = session.entries.filter((entry) => !hasTrait(entry, "bookkeeping") && !isFolded(entry));
  const last = said.at(-1);
  const facts = [
    stage,
    session.project && `project ${oneLine(session.project, 80)}`,
    session.lead && `lead @${session.lead}`,
    findings > 0 && `${plural(findings, "finding")} not closed`,
    last && `last turn ${formatAge(last.at, now)}`,
  ];
  const parts = [
    [screen.chalk.bold(oneLine(session.title)), `${located.name}: ${facts.filter(Boolean).join(", ")}`],
    said.slice(-LAST_TURNS).map((entry) => gist(screen, session, entry)),
    openQuestions(session).map(({ label, text }) => `${label}. ${oneLine(text)}`),
    seats.map(({ name, installed, why }) => {
      if (!installed) return `@${name} cannot speak here: its CLI is not installed.`;
      return why ? `@${name} will be briefed from the log: ${WHY[why]}.` : `@${name} carries on in its native chat.`;
    }),
  ];
  return parts
    .filter((part) => part.length > 0)
    .map(lines)
    .join("\n");
}

export function undoneText(screen: Screen, { before, entries, plan }: Undone): string {
  const more = entries.length - MOST_UNDONE;
  return lines([
    `Took back ${plural(entries.length, "entry", "entries")}:`,
    ...entries.slice(0, MOST_UNDONE).map((entry) => gist(screen, before, entry)),
    ...(more > 0 ? [`  and ${more} more`] : []),
    ...(before.plan
      ? [plan === "kept" ? `${PLAN.kept} ${bf("edit")} takes out what is left of yours.` : PLAN[plan]]
      : []),
  ]);
}

function gist(screen: Screen, session: Session, entry: Entry): string {
  const speaker = `[${oneLine(speakerOf(entry), 30)}]`;
  const words = ownSummary(entry) || (entry.kind === "handoff" ? "" : finalWordsOf(entry));
  const action = actionOf(session, entry);
  const text =
    entry.kind === "message" || entry.kind === "reply" ? words || action : [action, words].filter(Boolean).join(": ");
  const name = seatColour(screen.chalk, session.seats, entry.by)(speaker);
  return `  ${name} ${oneLine(text, Math.max(30, screen.width() - speaker.length - 4))}`;
}

/** What to know before going on with a session that has been resumed. */
export function resumeWarnings({ located, session, behind, newerInHead }: Resumed): string[] {
  return [
    session.archived && `It is archived; ${bf("archive --undo")} lists it again.`,
    behind && `${behind.ref} has ${plural(behind.commits, "commit")} that your branch does not.`,
    !behind &&
      newerInHead > 0 &&
      `It was merged with ${plural(newerInHead, "more entry", "more entries")} than ${located.branch} has. To go on from the merged copy, delete that branch and resume again.`,
  ].filter((line) => typeof line === "string");
}
