import { oneLine } from "../base/text.ts";
import { type Entry, type EntryWith, refOf } from "./entry.ts";
import { hasTrait } from "./kinds.ts";
import type { Finding, Ledger, Question, Spoken } from "./session.ts";

/** Folds entries, in replay order, into the record of findings, rulings, questions and decisions. */
export class LedgerBuilder implements Ledger {
  readonly findings: Finding[] = [];
  readonly rulings: Ledger["rulings"] = [];
  readonly questions: Question[] = [];
  readonly decisions: Ledger["decisions"] = [];
  private readonly findingByRef = new Map<string, Finding>();
  private readonly findingBySource = new Map<string, Finding>();
  /** How many of a comment's answers were to words that it no longer has. */
  private readonly staleAnswers = new Map<Finding, number>();
  private readonly unsettled = new Set<Finding>();
  private readonly openQuestions = new Map<string, Question>();
  private readonly choices = new Set<string>();
  /** Questions that stopped the council. The user's next message is the answer to them. */
  private awaited: Question[] = [];
  /** As of the entry that is being added. */
  private readonly isSeated: (seat: string) => boolean;

  constructor(isSeated: (seat: string) => boolean) {
    this.isSeated = isSeated;
  }

  add(entry: Entry): void {
    if (hasTrait(entry, "spoken")) this.addSpoken(entry);
    if (hasTrait(entry, "responds")) this.addAnswers(entry);
    else if (entry.kind === "review") this.addReview(entry);
    else if (entry.kind === "inspection") this.addInspection(entry);
    else if (entry.kind === "comment") this.addComment(entry);
    else if (entry.kind === "ruling") this.addRuling(entry);
    else if (entry.kind === "waiver") {
      for (const ref of [entry.finding, ...(entry.also ?? [])])
        this.settle(this.findingByRef.get(ref), "waived", entry);
    } else if (entry.kind === "message") {
      for (const question of this.awaited) if (!question.answer) this.answer(question, entry);
      this.awaited = [];
    }
  }

  private addSpoken(entry: Spoken): void {
    for (const decision of entry.decisions ?? []) {
      if (this.choices.has(gist(decision.choice))) continue;
      this.choices.add(gist(decision.choice));
      this.decisions.push({ ...decision, entry });
    }
    entry.questions?.forEach((text, index) => {
      let question = this.openQuestions.get(gist(text));
      if (!question) {
        question = { ref: refOf(entry, index), label: `Q${this.questions.length + 1}`, text, entry };
        this.questions.push(question);
        this.openQuestions.set(gist(text), question);
      }
      if (entry.status === "blocked") this.awaited.push(question);
    });
  }

  private answer(question: Question, entry: Entry<"ruling" | "message">): void {
    if (!question.answer) this.openQuestions.delete(gist(question.text));
    question.answer = entry;
  }

  private addRuling(entry: Entry<"ruling">): void {
    const ruling = { ref: refOf(entry, 0), label: `R${this.rulings.length + 1}`, entry };
    const replaced = entry.supersedes && this.rulings.find((earlier) => earlier.entry.id === entry.supersedes);
    if (replaced) replaced.replacedBy = ruling;
    this.rulings.push(ruling);
    const question = this.questions.find(({ ref, answer }) =>
      entry.answers ? ref === entry.answers : replaced && answer === replaced.entry,
    );
    if (question) this.answer(question, entry);
  }

  private addAnswers(entry: EntryWith<"responds">): void {
    if (entry.kind === "answer" && entry.incomplete) return;
    for (const { finding: ref, action, why } of entry.responses ?? []) {
      const finding = this.findingByRef.get(ref);
      if (!finding || !this.unsettled.has(finding)) continue;
      finding.answers.push({ action, why, entry });
      finding.state = "answered";
      finding.upheld = undefined;
    }
  }

  private addReview(review: Entry<"review">): void {
    for (const finding of this.unsettled) {
      const { raised } = finding;
      if (raised.kind !== "review" || (raised.by !== review.by && this.isSeated(raised.by))) continue;
      if (review.accept?.includes(finding.ref)) this.settle(finding, "closed", review);
      // Not accepting an answer upholds the finding only if the reviewer saw it. A cold review is shown none, and a
      // sync can put a review after an answer that was written later, which their numbers reveal.
      const answer = finding.state === "answered" ? finding.answers.at(-1) : undefined;
      if (answer && answer.entry.seq < review.seq && review.status && !review.cold) finding.upheld = review;
    }
    review.findings?.forEach((raised, index) => {
      this.raise({ ...raised, ref: refOf(review, index), raised: review });
    });
  }

  private addInspection(inspection: Entry<"inspection">): void {
    for (const ref of inspection.accept ?? []) {
      const finding = this.findingByRef.get(ref);
      if (finding?.raised.kind === "inspection") this.settle(finding, "closed", inspection);
    }
    inspection.findings?.forEach((raised, index) => {
      this.raise({ ...raised, ref: refOf(inspection, index), raised: inspection });
    });
  }

  /** Every version of a comment is one finding. New words reopen it, and earlier answers no longer count. */
  private addComment(comment: Entry<"comment">): void {
    const text = {
      severity: comment.blocking ? ("blocker" as const) : ("minor" as const),
      title: oneLine(comment.body, 100),
      detail: comment.body,
      raised: comment,
    };
    const finding = this.findingBySource.get(comment.source) ?? this.raise({ ...text, ref: refOf(comment, 0) });
    this.findingBySource.set(comment.source, finding);
    this.findingByRef.set(refOf(comment, 0), finding);
    const reworded = finding.raised.body !== comment.body;
    Object.assign(finding, text);
    if (reworded) this.staleAnswers.set(finding, finding.answers.length);
    if (reworded || finding.state === "closed") {
      finding.state = finding.answers.length > (this.staleAnswers.get(finding) ?? 0) ? "answered" : "open";
      finding.settled = undefined;
      this.unsettled.add(finding);
    }
    if (comment.resolved) this.settle(finding, "closed", comment);
  }

  private raise(fields: Omit<Finding, "label" | "state" | "answers">): Finding {
    const finding: Finding = { ...fields, label: `F${this.findings.length + 1}`, state: "open", answers: [] };
    this.findings.push(finding);
    this.findingByRef.set(finding.ref, finding);
    this.unsettled.add(finding);
    return finding;
  }

  private settle(finding: Finding | undefined, state: "closed" | "waived", entry: Entry): void {
    if (!finding || !this.unsettled.delete(finding)) return;
    finding.state = state;
    finding.settled = entry;
  }
}

/** Seats repeat a question or decision from turn to turn; the same words count once. */
function gist(text: string): string {
  return text.toLowerCase().replace(/\s+/g, " ").trim().replace(/[.?]$/, "");
}
