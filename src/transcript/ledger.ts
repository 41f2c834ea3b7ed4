// The ledger is a session's record: its findings, which are kept here, its choices (choices.ts) and its questions (questions.ts).
import { shortHash } from "../base/ids.ts";
import { oneLine } from "../base/text.ts";
import { ChoiceBuilder } from "./choices.ts";
import { type Entry, type EntryWith, refOf, type Seat } from "./entry.ts";
import { hasTrait } from "./kinds.ts";
import { assignLabels, unlabelled } from "./labels.ts";
import { precedentsIn } from "./precedent.ts";
import { QuestionBuilder } from "./questions.ts";
import { isSeated, reseated } from "./seating.ts";
import type { Finding, Ledger } from "./session.ts";

/** `log.entries` are in replay order. `founders` are the seats that the session began with. */
export function ledgerOf(log: { entries: Entry[]; undone: Entry[] }, founders: Seat[]): Ledger {
  const [raised, choices, asked] = [
    new FindingBuilder(founders),
    new ChoiceBuilder(log.undone),
    new QuestionBuilder(log),
  ];
  for (const entry of log.entries) for (const builder of [raised, choices, asked]) builder.add(entry);
  const { rulings, decisions } = choices;
  const conflicts = choices.conflicts(asked.finish(rulings));
  const heard = precedentsIn(log.entries);
  const ofKind = (kind: string) => new Map([...choices.byRef].filter(([, choice]) => choice.kind === kind));
  const letters = { F: raised.findingByRef, R: ofKind("ruling"), D: ofKind("decision"), Q: asked.byRef, P: heard };
  const claims = assignLabels([...log.entries, ...log.undone], letters);
  const precedents = [...heard.values()];
  return { findings: raised.findings, rulings, decisions, conflicts, questions: asked.questions, precedents, claims };
}

/**
 * A finding is `open` when raised, and `answered` once the lead responds. It is settled when its reviewer accepts that
 * (`closed`), or when the user overrules it (`waived`).
 */
class FindingBuilder {
  readonly findings: Finding[] = [];
  readonly findingByRef = new Map<string, Finding>();
  /** The findings that are pull-request comments, by the comment's id on its forge. */
  private readonly findingBySource = new Map<string, Finding>();
  /** For a comment that was reworded: how many of its `answers`, from the start, were to an earlier wording. */
  private readonly staleAnswers = new Map<Finding, number>();
  private readonly unsettled = new Set<Finding>();
  /** The council at the time of the entry that is being added. */
  private seats: Seat[];

  constructor(founders: Seat[]) {
    this.seats = founders;
  }

  add(entry: Entry): void {
    if (hasTrait(entry, "responds")) this.addAnswers(entry);
    else if (entry.kind === "seat") this.seats = reseated(this.seats, entry);
    else if (entry.kind === "review") this.addReview(entry);
    else if (entry.kind === "inspection") this.addInspection(entry);
    else if (entry.kind === "comment") this.addComment(entry);
    else if (entry.kind === "annotation") this.addUserComments(entry);
    else if (entry.kind === "waiver") {
      for (const ref of [entry.finding, ...(entry.also ?? [])])
        this.settle(this.findingByRef.get(ref), "waived", entry);
    }
  }

  private addAnswers(entry: EntryWith<"responds">): void {
    if (entry.kind === "answer" && entry.incomplete) return;
    for (const { finding: ref, action, why, words } of entry.responses ?? []) {
      const finding = this.findingByRef.get(ref);
      if (!finding || !this.unsettled.has(finding)) continue;
      // The lead may have answered a comment on one clone while another clone pulled a new wording of it. Such an answer
      // is kept in the history, but the finding stays open.
      if (words !== undefined && words !== shortHash(finding.raised.body)) {
        const stale = this.staleAnswers.get(finding) ?? 0;
        finding.answers.splice(stale, 0, { action, why, entry });
        this.staleAnswers.set(finding, stale + 1);
        continue;
      }
      finding.answers.push({ action, why, entry });
      finding.state = "answered";
      finding.upheld = undefined;
    }
  }

  private addReview(review: Entry<"review">): void {
    for (const finding of this.unsettled) {
      const { raised } = finding;
      // A review can settle only its own seat's findings, and those of a seat that has been removed.
      if (raised.kind !== "review" || (raised.by !== review.by && isSeated({ seats: this.seats }, raised.by))) continue;
      if (review.accept?.includes(finding.ref)) this.settle(finding, "closed", review);
      // A reviewer that saw the lead's answer and did not accept it upholds the finding. It did not see the answer if
      // the review was cold, or if the answer's `seq` is not lower: a sync can sort a review after a later answer.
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

  /**
   * A comment gets a new entry each time it is edited or resolved, and all of them are one finding. New words reopen
   * the finding, and the answers to the old words no longer count.
   */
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

  /** Each is a blocker, so that the plan is not final until the lead has answered it. */
  private addUserComments(raised: Entry<"annotation">): void {
    raised.comments.forEach((comment, index) => {
      const words = { title: oneLine(comment.text, 100), detail: comment.text };
      this.raise({ ...words, severity: "blocker", comment, ref: refOf(raised, index), raised });
    });
  }

  private raise(fields: Omit<Finding, "label" | "names" | "state" | "answers">): Finding {
    const finding: Finding = { ...fields, ...unlabelled(fields.ref), state: "open", answers: [] };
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
