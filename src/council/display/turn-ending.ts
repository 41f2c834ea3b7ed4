// What is printed when a seat's turn ends: whatever did not stream, such as its findings and its edits of the plan.

import { bf } from "../../base/hints.ts";
import { oneLine, plural } from "../../base/text.ts";
import { shortDiff } from "../../plan/changes.ts";
import { amendmentAtHand } from "../../transcript/amendments.ts";
import { actionOf, isFolded, ownSummary, seatTitle, spokenWordsOf } from "../../transcript/describe.ts";
import type { Entry } from "../../transcript/entry.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import { notesOf, repeatedVotes } from "../../transcript/notes.ts";
import type { Session } from "../../transcript/session.ts";
import { leadInTalk } from "../planning/lead.ts";
import { paragraphs } from "../turn/messages.ts";

const SHOWN_DIFF_LINES = 60;

/** `text` is Markdown that goes on from what has streamed. A `quiet` turn streamed nothing, so this is all of it. */
export function turnEnding(session: Session, entry: Entry, quiet: boolean): { text: string; diff?: string } {
  const action = seatTitle(actionOf(session, entry));
  if (isFolded(entry) || entry.kind === "handoff") return { text: `${action}.` };
  // A refused revision is as long as a plan, so it is not printed. `bf log` has it.
  const isRefused = entry.kind === "answer" && (entry.drops || entry.misses);
  const proposal = hasTrait(entry, "spoken") ? entry.proposal : undefined;
  const diff = proposal ?? requestedChange(session, entry);
  const words = isRefused ? "" : spokenWordsOf(entry) || ownSummary(entry);
  const notes = notesOf(session, entry, repeatedVotes(session)).map((note) => `- ${oneLine(note, 2000)}`);
  let head = "";
  if (quiet) head = `${action}${words === "" ? "." : `:${words.includes("\n") ? "\n\n" : " "}${words}`}`;
  else if (isRefused || (!diff && entry.body === "")) head = words || `${action}.`;
  const caption = proposal
    ? `A proposal for the lead, @${leadInTalk(session)}. It is not applied:`
    : "Changed in the plan:";
  const text = paragraphs([head, notes.join("\n"), diff ? caption : ""]);
  return { text: quiet || text === "" ? text : `\n\n${text}`, diff: diff && clipped(diff, entry) };
}

/** The diff of a revision that the user asked for in words: in talk, or with `bf amend`. */
function requestedChange(session: Session, entry: Entry): string | undefined {
  const isRequested = session.work?.opening.kind === "message" || amendmentAtHand(session);
  if (entry.kind !== "revision" || !isRequested) return undefined;
  const before = session.plans[session.plans.findIndex(({ id }) => id === entry.id) - 1];
  return before && shortDiff(before.body, entry.body);
}

function clipped(diff: string, { kind, seq }: Entry): string {
  const lines = diff.split("\n");
  const more = lines.splice(SHOWN_DIFF_LINES).length;
  if (more > 0) lines.push(`@@ ${plural(more, "more line")}: see ${bf(kind === "revision" ? "diff" : `show ${seq}`)}`);
  return `${lines.join("\n")}\n`;
}
