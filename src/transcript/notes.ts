// What an entry holds besides its words, such as findings, decisions and votes, one item a line. Nothing is escaped.

import { listOf, oneLine, plural } from "../base/text.ts";
import { changesInWords } from "./amendments.ts";
import { attachmentsOf, endOf, findingLabel, isFolded, joined, labelsOf, verdictOf } from "./describe.ts";
import { type Decision, decisionRef, type Entry, refOf } from "./entry.ts";
import { objectionOf } from "./finding.ts";
import { hasTrait } from "./kinds.ts";
import { sourceOf } from "./precedent.ts";
import type { Session, Spoken } from "./session.ts";

/** Such as `F1 (major): It loads every row.` The vote of an entry whose id is in `repeated` is left out: see `repeatedVotes`. */
export function notesOf(session: Session, entry: Entry, repeated?: ReadonlySet<string>): string[] {
  const notes: string[] = [];
  for (const { name, text } of attachmentsOf(entry)) {
    notes.push(`Attached: ${oneLine(name)} (${plural(text.split("\n").length, "line")})`);
  }
  for (const heard of entry.kind === "precedent" ? session.precedents : []) {
    if (heard.entry === entry) notes.push(`${heard.label}, ${sourceOf(heard)}: ${oneLine(heard.text, 2000)}`);
  }
  if (entry.kind === "message" && entry.images) notes.push(`Images: ${entry.images.join(", ")}`);
  if (entry.kind === "evidence")
    notes.push(...entry.commands.map((run) => `\`${oneLine(run.command)}\` ${endOf(run)}`));
  if (entry.kind === "inspection") {
    const done = entry.tasks?.filter(({ verdict }) => verdict === "done") ?? [];
    notes.push(...done.map((judgement) => `${judgement.task}: ${verdictOf(judgement)}`));
  }
  if (entry.kind === "seat" && entry.role) notes.push(`Role: ${entry.role}`);
  if (entry.kind === "review" || entry.kind === "inspection") {
    entry.findings?.forEach(({ severity, title, detail }, index) => {
      notes.push(`${findingLabel(session, refOf(entry, index))} (${severity}): ${joined(title, detail)}`);
    });
    const closed = session.findings.filter(({ settled }) => settled?.id === entry.id);
    if (closed.length > 0) notes.push(`Closed: ${closed.map(({ label }) => label).join(", ")}`);
  }
  for (const finding of entry.kind === "annotation" ? session.findings : []) {
    if (finding.raised.id === entry.id) notes.push(`${finding.label} (comment): ${objectionOf(finding)}`);
  }
  if (hasTrait(entry, "responds")) {
    for (const { finding, action, why } of entry.responses ?? []) {
      notes.push(`${findingLabel(session, finding)} ${action}${why ? `: ${why}` : ""}`);
    }
  }
  if (entry.kind === "revision" && entry.removed) notes.push(`Removed ${listOf(entry.removed)}`);
  if (entry.kind === "revision" && entry.amended) notes.push(changesInWords(entry.amended).join(" "));
  if (entry.kind === "answer" && entry.drops) notes.push(`Not applied: it would drop ${listOf(entry.drops)}`);
  if (entry.kind === "reply") notes.push(...(entry.positions ?? []).map((each) => `Position: ${reasoned(each)}`));
  if (hasTrait(entry, "spoken")) {
    notes.push(...recordNotesOf(session, entry));
    // A turn with no `status` had no footer, so its vote was read from its body, and is shown there.
    if (entry.writer && entry.status && !repeated?.has(entry.id))
      notes.push(`Votes for @${entry.writer} to write the plan`);
  }
  return notes.filter(Boolean);
}

/** The notes on a turn's decisions and questions, as they were stated then. standing.ts says which still hold. */
function recordNotesOf(session: Session, entry: Spoken): string[] {
  const decisions = (entry.decisions ?? []).map((decision, index) => {
    const recorded = session.decisions.find(({ ref }) => ref === decisionRef(entry, index));
    const replacing = recorded?.retires.length ? `, replacing ${labelsOf(recorded.retires)}` : "";
    const head = `Decision${recorded ? ` ${recorded.label}${replacing}` : ""}`;
    return `${head}: ${reasoned(decision)}`;
  });
  const questions = (entry.questions ?? []).map((text) => {
    const answer = entry.recommended?.find(({ question }) => question === text)?.answer;
    return `Question for the user: ${text}${answer ? ` (recommended: ${answer})` : ""}`;
  });
  const closed = entry.answered ? labelsOf(session.questions.filter(({ answer }) => answer?.id === entry.id)) : "";
  return [...decisions, ...questions, ...(closed ? [`Answered: ${closed}`] : [])];
}

function reasoned({ choice, why, rejected }: Decision): string {
  return `${joined(choice, why)}${rejected ? ` (rejected: ${rejected.join("; ")})` : ""}`;
}

/** The ids of the turns in which a seat only repeats its previous vote for the lead, which is not worth showing again. */
export function repeatedVotes({ entries }: Session): Set<string> {
  const votes = new Map<string, string>();
  const repeated = new Set<string>();
  for (const entry of entries) {
    if (!hasTrait(entry, "spoken") || !entry.writer || isFolded(entry)) continue;
    if (votes.get(entry.by) === entry.writer) repeated.add(entry.id);
    votes.set(entry.by, entry.writer);
  }
  return repeated;
}
