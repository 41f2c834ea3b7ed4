// decisions.md: what was ruled, decided, amended, objected to and left open, each linked to its turn.
import { listOf, mentions, oneLine } from "../../base/text.ts";
import { type AmendmentEntry, changesInWords, isAmendment, planBefore, revisionFor } from "../amendments.ts";
import { choiceText, holds, isOutcome } from "../choices.ts";
import { conflictOf, labelsOf, speakerOf } from "../describe.ts";
import type { Entry } from "../entry.ts";
import { gradeOf, historyOf, objectionOf, sentenceOf } from "../finding.ts";
import { departuresOf } from "../precedent.ts";
import type { Choice, Finding, Question, RecordedDecision, Ruling, Session } from "../session.ts";
import { type Dissent, dissentOf, openQuestions, raiserOf, signedOffBy, standingOutcomes } from "../standing.ts";
import { block, indented, inline, page, section, turnLink } from "./markdown.ts";

export function renderDecisions(session: Session): string {
  const decisions = session.decisions.filter((decision) => !isOutcome(decision)).map(decisionItem);
  const outcomes = session.entries
    .filter((entry) => entry.kind === "outcome")
    .map((entry) => outcomeItem(session, entry));
  const amendments = session.entries.filter(isAmendment).map((amendment) => amendmentItem(session, amendment));
  const closed = session.questions.flatMap(closedQuestionItem);
  return page([
    `# Decisions: ${inline(session.title)}`,
    conflictsSection(session),
    section("Rulings", session.rulings.map(rulingItem), "None."),
    section("The council's decisions", [...decisions, ...outcomes], "None recorded."),
    departuresSection(session),
    amendments.length > 0 && section("Amendments", amendments, ""),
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

/** Why a choice is not in force, as in `Replaced by R2.` Undefined if it is. */
function whyNotInForce(choice: Choice): string | undefined {
  if (choice.replacedBy) return `Replaced by ${labelsOf(choice.replacedBy)}.`;
  const ruling = choice.kind === "decision" && choice.against;
  return ruling ? `Never in force: a seat cannot replace ${ruling.label}.` : undefined;
}

/** The start of a choice's item. The text of one that is not in force is struck through. */
function choiceHead(choice: Choice): string {
  const [text, fate] = [inline(choiceText(choice)), whyNotInForce(choice)];
  return `- **${choice.label}.** ${fate ? `~~${text}~~ ${fate}` : text}`;
}

function rulingItem(ruling: Ruling): string {
  const { entry, question, asked } = ruling;
  const answers =
    asked && holds(ruling) ? `\n  - Answers${question ? ` ${question.label}` : ""}: ${inline(asked)}` : "";
  return `${choiceHead(ruling)} (${inline(speakerOf(entry))}, ${turnLink(entry)})${answers}`;
}

function decisionItem(decision: RecordedDecision): string {
  const { why, rejected = [], entry } = decision;
  return [
    `${choiceHead(decision)} (@${entry.by}, ${turnLink(entry)})`,
    ...(why ? [`  - Why: ${inline(why)}`] : []),
    ...rejected.map((option) => `  - Rejected: ${inline(option)}`),
  ].join("\n");
}

function outcomeItem(session: Session, entry: Entry<"outcome">): string {
  const own = session.decisions.find((decision) => decision.entry === entry && isOutcome(decision));
  const fate = standingOutcomes(session).includes(entry) ? "" : ` ${(own && whyNotInForce(own)) ?? "Since changed."}`;
  const head = `- **Caucus outcome** (${own ? `${own.label}, ` : ""}@${entry.by}, ${turnLink(entry)})${fate}`;
  return `${head}\n\n${indented(block(entry.body))}\n`;
}

/** The item for a closed question. One that a ruling answers has none, since it is shown under that ruling. */
function closedQuestionItem({ label, text, answer }: Question): string[] {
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
  const { label, state, raised } = finding;
  // Where a reviewer did not accept an answer, its words are a whole review. They are linked to, and not quoted.
  const history = historyOf(finding).map(
    (each) =>
      `${inline(each.entry.kind === "review" ? each.what.replace(/:$/, "") : sentenceOf(each))} (${turnLink(each.entry)})`,
  );
  const head = `- **${label}** (${gradeOf(finding)}, ${state}): ${inline(objectionOf(finding))} (${inline(raiserOf(finding))}, ${turnLink(raised)})`;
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

/** What was wrong, which tasks changed, and who signed off the old text and the change. */
function amendmentItem(session: Session, amendment: AmendmentEntry): string {
  const head = `- ${inline(amendment.body)} (${inline(speakerOf(amendment))}, ${turnLink(amendment)})`;
  const revision = revisionFor(session, amendment);
  if (!revision) return `${head}\n  - The plan was not changed.`;
  const { kept, ...changes } = revision.amended ?? {};
  const before = planBefore(session, amendment)?.plan;
  const signed = signedOffBy(session, before);
  const asTheyAre = kept?.length === 1 ? "as it is" : "as they are";
  const approval =
    signed.length > 0 ? `, and approved ${asTheyAre}: ${mentions(signed)} signed off text ${before}` : "";
  const checked = signedOffBy(session, revision.plan);
  const lines = [
    ...changesInWords(changes).map(inline),
    kept && inline(`${listOf(kept)} ${kept.length === 1 ? "is" : "are"} unchanged${approval}.`),
    `Written by @${revision.by} (${turnLink(revision)}). ${checked.length > 0 ? mentions(checked) : "Nobody"} signed off the change.`,
  ];
  return [head, ...lines.filter(Boolean)].join("\n  - ");
}
