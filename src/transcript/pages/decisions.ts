import { oneLine } from "../../base/text.ts";
import { choiceText, holds, isOutcome } from "../choices.ts";
import { conflictOf, labelsOf, speakerOf } from "../describe.ts";
import type { Entry } from "../entry.ts";
import { historyOf, objectionOf, sentenceOf } from "../finding.ts";
import { departuresOf } from "../precedent.ts";
import type { Choice, Finding, Question, RecordedDecision, Ruling, Session } from "../session.ts";
import { type Dissent, dissentOf, openQuestions, raiserOf, standingOutcomes } from "../standing.ts";
import { amendmentsSection } from "./amendments.ts";
import { block, indented, inline, page, section, turnLink } from "./markdown.ts";

/** The record: what was ruled, decided, objected to and left open, each linked to its turn. */
export function renderDecisions(session: Session): string {
  const decisions = session.decisions.filter((decision) => !isOutcome(decision)).map(decisionItem);
  const outcomes = session.entries
    .filter((entry) => entry.kind === "outcome")
    .map((entry) => outcomeItem(session, entry));
  const closed = session.questions.flatMap(closedItem);
  return page([
    `# Decisions: ${inline(session.title)}`,
    conflictsSection(session),
    section("Rulings", session.rulings.map(rulingItem), "None."),
    section("The council's decisions", [...decisions, ...outcomes], "None recorded."),
    departuresSection(session),
    amendmentsSection(session),
    section("Findings", session.findings.map(findingItem), "None."),
    section("Remaining dissent", dissentOf(session).map(dissentItem), "None."),
    closed.length > 0 && section("Closed questions", closed, ""),
    section("Open questions", openQuestions(session).map(questionItem), "None."),
  ]);
}

export function conflictsSection({ conflicts }: Session): string | false {
  const items = conflicts.flatMap((choices) => [
    `- ${conflictOf(choices)}`,
    ...choices.map((choice) => `  - ${choice.label}: ${inline(oneLine(choiceText(choice), 400))}`),
  ]);
  return items.length > 0 && section("Conflicts", items, "");
}

function departuresSection(session: Session): string | false {
  const items = departuresOf(session).map(({ label, old }) => `- ${label} goes against ${inline(old)}`);
  return items.length > 0 && section("Against precedent", items, "");
}

/** Why it is not in force, or nothing if it is. */
function fateOf(choice: Choice): string | undefined {
  if (choice.replacedBy) return `Replaced by ${labelsOf(choice.replacedBy)}.`;
  const ruling = choice.kind === "decision" && choice.against;
  return ruling ? `Never in force: a seat cannot replace ${ruling.label}.` : undefined;
}

function headOf(choice: Choice): string {
  const [text, fate] = [inline(choiceText(choice)), fateOf(choice)];
  return `- **${choice.label}.** ${fate ? `~~${text}~~ ${fate}` : text}`;
}

function rulingItem(ruling: Ruling): string {
  const { entry, question } = ruling;
  const answers = question && holds(ruling) ? `\n  - Answers ${question.label}: ${inline(question.text)}` : "";
  return `${headOf(ruling)} (${inline(speakerOf(entry))}, ${turnLink(entry)})${answers}`;
}

function decisionItem(decision: RecordedDecision): string {
  const { why, rejected = [], entry } = decision;
  return [
    `${headOf(decision)} (@${entry.by}, ${turnLink(entry)})`,
    ...(why ? [`  - Why: ${inline(why)}`] : []),
    ...rejected.map((option) => `  - Rejected: ${inline(option)}`),
  ].join("\n");
}

function outcomeItem(session: Session, entry: Entry<"outcome">): string {
  const own = session.decisions.find((decision) => decision.entry === entry && isOutcome(decision));
  const fate = standingOutcomes(session).includes(entry) ? "" : ` ${(own && fateOf(own)) ?? "Since changed."}`;
  const head = `- **Caucus outcome** (${own ? `${own.label}, ` : ""}@${entry.by}, ${turnLink(entry)})${fate}`;
  return `${head}\n\n${indented(block(entry.body))}\n`;
}

/** A question that a ruling answers is told with the ruling. */
function closedItem({ label, text, answer }: Question): string[] {
  if (!answer || answer.kind === "ruling") return [];
  const who = inline(speakerOf(answer));
  const how =
    answer.kind === "dismissal"
      ? `Dismissed by ${who}: ${inline(answer.body)}`
      : answer.kind === "message"
        ? `Answered by ${who}`
        : `Marked as answered by ${who}`;
  return [`- **${label}.** ~~${inline(text)}~~ ${how} (${turnLink(answer)})`];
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

export function questionItem({ label, text, entry, recommended }: Question): string {
  const advice = recommended ? `\n  - @${recommended.by} recommends: ${inline(recommended.answer)}` : "";
  return `- **${label}.** ${inline(text)} (@${entry.by}, ${turnLink(entry)})${advice}`;
}
