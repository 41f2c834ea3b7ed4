import { oneLine } from "../../base/text.ts";
import { joined, ownSummary } from "../../transcript/describe.ts";
import type { Entry } from "../../transcript/entry.ts";
import { gradeOf } from "../../transcript/finding.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import { inline, page, section } from "../../transcript/pages/markdown.ts";
import { replay } from "../../transcript/replay.ts";
import type { Session } from "../../transcript/session.ts";
import { openFindings, openQuestions, stageOf, standingDecisions } from "../../transcript/standing.ts";

const LAST_TURNS = 20;
const LAST_DECISIONS = 60;

/**
 * A summary of the session for a seat's new chat, made from the log alone, for when no seat can write one. It is not the
 * brief of `bf handoff`. It leaves out the `hidden` turns, such as other seats' answers in a round that is still blind.
 */
export function renderHandoff(whole: Session, hidden: readonly Entry[]): string {
  const session = replay(
    [...whole.entries, ...whole.undone].filter(({ id }) => !hidden.some((entry) => entry.id === id)),
  );
  const item = (text: string) => `- ${inline(oneLine(text, 400))}`;
  const first = session.entries.find((entry) => hasTrait(entry, "asks"));
  const talk = session.entries.filter((entry) => hasTrait(entry, "asks", "spoken")).slice(-LAST_TURNS);
  const decisions = standingDecisions(session)
    .slice(-LAST_DECISIONS)
    .map(({ choice, why }) => item(joined(choice, why)));
  const state = [
    item(`Stage: ${stageOf(session)}. Lead: ${session.lead ? `@${session.lead}` : "none yet"}.`),
    ...openFindings(session).map((each) => item(`${each.label} (${gradeOf(each)}) is open: ${each.title}`)),
    ...talk.map((entry) => item(`${entry.by}: ${ownSummary(entry) || entry.body}`)),
  ];
  const questions = openQuestions(session).map(({ text }) => item(text));
  return page([
    `## Goal\n\n${inline(oneLine(first?.body ?? session.title, 2000))}`,
    section("Decisions", decisions, "None recorded."),
    section("State", state, ""),
    section("Open questions", questions, "None."),
  ]).trimEnd();
}
