import { bf } from "../base/hints.ts";
import { escapeControls, listOf, oneLine, plural } from "../base/text.ts";
import { fold } from "../terminal/fold.ts";
import { lines } from "../terminal/format.ts";
import { type Screen, terminalWidth } from "../terminal/screen.ts";
import type { why } from "./why.ts";

type Answer = Awaited<ReturnType<typeof why>>["json"];
type Shown = Answer["records"][number];
type Mention = Shown["replacedBy"][number];

const HEADINGS = { stands: "What stands", proposed: "Proposed, in plans that are not merged", replaced: "Replaced" };
const KINDS = {
  ruling: "Ruling",
  decision: "Decision",
  dissent: "Dissent",
  waived: "Waived finding",
  finding: "Finding",
  task: "Task",
};
/** A record's text or reason is cut to this many characters. */
const LONGEST = 600;

export function whyText(screen: Screen, answer: Answer): string {
  const { chalk } = screen;
  const { records, origin, notes, more } = answer;
  const headings = records.map(({ state, direct }) => HEADINGS[state] + (direct ? "" : " (only the plan names it)"));
  const sections = records.flatMap((record, at) => [
    ...(headings[at] === headings[at - 1] ? [] : [lines([chalk.bold(headings[at])])]),
    recordText(screen, record),
  ]);
  const opening = [
    ...(origin ? [originLine(answer.line, origin)] : []),
    ...notes.map((note) => oneLine(note, LONGEST)),
  ];
  if (records.length === 0) opening.push(nothingLine(answer));
  const rest = more > 0 ? [lines([`And ${more} more; \`--all\` lists them.`])] : [];
  const wrapped = opening.map((line) => fold(line, terminalWidth(screen)));
  return [lines(wrapped), ...sections, ...rest].filter(Boolean).join("\n");
}

export function whyHint({ records: [first] }: Answer): string {
  return first ? `\n${bf(`show ${first.turn}`, { session: first.session })} prints a turn whole.` : "";
}

function originLine(line: Answer["line"], { commit, session, tasks }: NonNullable<Answer["origin"]>): string {
  const named = tasks.map(({ id, title }) => oneLine(title ? `${id} (${title.replace(/\.$/, "")})` : id));
  const where = commit ? `in commit ${commit.slice(0, 7)}` : "and is not committed";
  return `Line ${line} was written for ${listOf(named, "or")} of ${session}, ${where}.`;
}

function nothingLine({ sessions, words, path, origin }: Answer): string {
  if (sessions === 0) return "This repository has no sessions to search.";
  if (origin) return "That plan recorded nothing that bears on it.";
  const asked = words === null ? oneLine(path || "this repository") : `"${oneLine(words, 80)}"`;
  return `Nothing in the record of ${plural(sessions, "session")} bears on ${asked}.`;
}

function nameOf({ kind, id }: Mention): string {
  return id ? `${KINDS[kind]} ${id}` : KINDS[kind];
}

function placeOf({ session, at, turn }: Mention): string {
  return `${session} · ${at.slice(0, 10)} · turn ${turn}`;
}

function recordText(screen: Screen, record: Shown): string {
  const { chalk } = screen;
  const { kind, by, text, why, question, rejected, replacedBy, opposedBy } = record;
  const other = (what: string, next: Mention) =>
    `→ ${what} ${nameOf(next).replace(/^./, (first) => first.toLowerCase())} (${placeOf(next)}): ${oneLine(next.text)}`;
  const reason = kind === "waived" ? "Waived because: " : kind === "decision" ? "Why: " : "";
  const body = [
    question && `Asked: ${oneLine(question)}`,
    oneLine(text, LONGEST),
    why && `${reason}${oneLine(why, LONGEST)}`,
    ...rejected.map((option) => `Rejected: ${oneLine(option)}`),
    ...replacedBy.map((next) => other("Replaced by", next)),
    ...opposedBy.map((next) => other("Once merged, would be replaced by", next)),
  ];
  // Indented, so that no line of somebody's words can pass for another record.
  const indented = body.flatMap((line) => (line ? fold(`    ${escapeControls(line)}`, terminalWidth(screen)) : []));
  return lines([
    `  ${chalk.bold(nameOf(record))} ${chalk.dim(`· ${oneLine(by, 60)} · ${placeOf(record)}`)}`,
    ...indented,
  ]);
}
