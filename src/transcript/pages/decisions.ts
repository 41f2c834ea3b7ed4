import { speakerOf } from "../describe.ts";
import { historyOf, objectionOf, sentenceOf } from "../finding.ts";
import type { Finding, Question, Ruling, Session } from "../session.ts";
import { type Dissent, dissentOf, openQuestions, raiserOf } from "../standing.ts";
import { amendmentsSection } from "./amendments.ts";
import { block, indented, inline, page, section, turnLink } from "./markdown.ts";

/** The record: what was ruled, decided, objected to and left open, each linked to its turn. */
export function renderDecisions(session: Session): string {
  const decisions = session.decisions.flatMap(({ choice, why, rejected, entry }) => [
    `- **${inline(choice)}** (@${entry.by}, ${turnLink(entry)})`,
    ...(why ? [`  - Why: ${inline(why)}`] : []),
    ...(rejected ?? []).map((option) => `  - Rejected: ${inline(option)}`),
  ]);
  const outcomes = session.entries
    .filter((entry) => entry.kind === "outcome")
    .map((entry) => `- **Caucus outcome** (@${entry.by}, ${turnLink(entry)})\n\n${indented(block(entry.body))}\n`);
  const rulings = session.rulings.map((ruling) => rulingItem(session, ruling));
  return page([
    `# Decisions: ${inline(session.title)}`,
    section("Rulings", rulings, "None."),
    section("The council's decisions", [...decisions, ...outcomes], "None recorded."),
    amendmentsSection(session),
    section("Findings", session.findings.map(findingItem), "None."),
    section("Remaining dissent", dissentOf(session).map(dissentItem), "None."),
    section("Open questions", openQuestions(session).map(questionItem), "None."),
  ]);
}

function rulingItem(session: Session, { label, entry, replacedBy }: Ruling): string {
  const question = session.questions.find(({ answer }) => answer === entry);
  const text = replacedBy ? `~~${inline(entry.body)}~~ Replaced by ${replacedBy.label}.` : inline(entry.body);
  const answers = question ? `\n  - Answers ${question.label}: ${inline(question.text)}` : "";
  return `- **${label}.** ${text} (${inline(speakerOf(entry))}, ${turnLink(entry)})${answers}`;
}

export function findingItem(finding: Finding): string {
  const { label, severity, state, raised } = finding;
  // A review's words are about the whole plan, so its link stands for them.
  const history = historyOf(finding).map(
    (each) =>
      `${inline(each.entry.kind === "review" ? each.what.replace(/:$/, "") : sentenceOf(each))} (${turnLink(each.entry)})`,
  );
  const head = `- **${label}** (${severity}, ${state}): ${inline(objectionOf(finding))} (${inline(raiserOf(finding))}, ${turnLink(raised)})`;
  return [head, ...history.map((line) => `  - ${line}`)].join("\n");
}

function dissentItem({ by, words, entry, finding }: Dissent): string {
  const about = finding
    ? `${finding.label}${finding.state === "waived" ? ", which was waived" : ""}`
    : "a caucus outcome";
  return `- ${inline(by)}, on ${about} (${turnLink(entry)}):\n\n${indented(block(words))}\n`;
}

export function questionItem({ label, text, entry }: Question): string {
  return `- **${label}.** ${inline(text)} (@${entry.by}, ${turnLink(entry)})`;
}
