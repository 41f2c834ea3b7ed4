// Where a replayed session stands: who has signed off, what is open, what is in force, and whether the plan is final.

import { holds } from "./choices.ts";
import { type Content, type Entry, type EntryWith, userNameOf } from "./entry.ts";
import { hasTrait } from "./kinds.ts";
import { isSameText } from "./plan-hash.ts";
import { gistOf } from "./questions.ts";
import { isSeated } from "./seating.ts";
import type {
  Choice,
  Finding,
  PlanEntry,
  Question,
  RecordedDecision,
  Ruling,
  Session,
  UserComment,
} from "./session.ts";

/** Whether a review approves the plan: its footer says `converged`, and it raises only minor findings, if any. */
export function isSignOff(review: Pick<Entry<"review">, "status" | "findings">): boolean {
  return review.status === "converged" && (review.findings ?? []).every(({ severity }) => severity === "minor");
}

/** Every review of the plan text with this `hash`, oldest first. */
export function reviewsOf(session: Session, hash = session.plan?.plan): Entry<"review">[] {
  return session.reviews.filter(({ plan }) => isSameText(session, plan, hash));
}

/** The sign-offs of the plan text with this `hash`. Only a seat's last review of that text counts, even if the seat has since been removed. */
export function signOffsOf(session: Session, hash = session.plan?.plan): Entry<"review">[] {
  const last = new Map(reviewsOf(session, hash).map((review) => [review.by, review]));
  const names = new Set([...session.seats.map(({ name }) => name), ...last.keys()]);
  // A sign-off closes its seat's findings. If a serious one on this text is open all the same, the seat raised it on
  // another clone or an undo has reopened it, and the sign-off does not count. A cold one does: it was shown no findings.
  const stillObjects = (seat: string) =>
    openFindings(session).some(
      ({ raised, severity }) =>
        raised.kind === "review" &&
        raised.by === seat &&
        severity !== "minor" &&
        isSameText(session, raised.plan, hash),
    );
  const signOffs = [...names].flatMap((name) => last.get(name) ?? []).filter(isSignOff);
  return signOffs.filter(({ by, cold }) => cold || !stillObjects(by));
}

/** The names of the seats in `signOffsOf`. */
export function signedOffBy(session: Session, hash = session.plan?.plan): string[] {
  return signOffsOf(session, hash).map(({ by }) => by);
}

/** The latest version of the plan that was finalized or signed off. */
export function lastApproved(session: Session): PlanEntry | undefined {
  return session.plans.findLast(
    ({ plan }) => isSameText(session, plan, session.checkpoint?.plan) || signOffsOf(session, plan).length > 0,
  );
}

/** Whether a review by `seat` can close a finding: one that it raised itself, or one whose seat has been removed. */
export function isInCareOf(session: Session, { raised }: Finding, seat: string): boolean {
  return raised.kind === "review" && (raised.by === seat || !isSeated(session, raised.by));
}

/** The latest version of the plan that a lead wrote, as opposed to a person or a merge. */
export function lastWritten({ plans }: Session): EntryWith<"writesPlan"> | undefined {
  return plans.findLast((entry) => hasTrait(entry, "writesPlan"));
}

/** Whether a turn is a reply of the lead's that could be taken neither as a plan nor as an answer. */
export function isIncomplete(turn: Content | undefined): boolean {
  return turn?.kind === "answer" && turn.incomplete === true;
}

/** The seat that last wrote the plan. */
export function authorOf(session: Session): string | undefined {
  return lastWritten(session)?.by;
}

/** Whether a finding is still open. A seat's is until that seat closes it. A person's comment is only until it is answered. */
export function stands({ state, raised }: Finding): boolean {
  return state === "open" || (state === "answered" && raised.kind === "review");
}

/** Whether `bf verify` raised a finding. Such a one is for the builder: the lead owes it no answer, and it never blocks the plan. */
export function isAboutCode({ raised }: Finding): boolean {
  return raised.kind === "inspection";
}

/** Whether the lead has yet to answer a finding, or has to answer again because its reviewer did not accept the answer. */
export function needsAnswer(finding: Finding): boolean {
  const { state, upheld } = finding;
  return !isAboutCode(finding) && (state === "open" || (state === "answered" && upheld !== undefined));
}

export function openFindings(session: Session): Finding[] {
  return session.findings.filter(stands);
}

/** `openFindings` with the blockers first, for a list that may be cut short. */
export function worstFirst(session: Session): Finding[] {
  const findings = openFindings(session);
  return ["blocker", "major", "minor"].flatMap((grade) => findings.filter(({ severity }) => severity === grade));
}

export function isSerious({ severity }: Finding): boolean {
  return severity !== "minor";
}

export function isUserComment(finding: Finding): finding is UserComment {
  return finding.comment !== undefined;
}

/** The user's comments that the lead has yet to answer. */
export function waitingComments(session: Session): UserComment[] {
  return openFindings(session).filter(isUserComment);
}

export function openBlockers(session: Session): Finding[] {
  return openFindings(session).filter((finding) => finding.severity === "blocker" && !isAboutCode(finding));
}

export function openQuestions(session: Session): Question[] {
  return session.questions.filter(({ answer }) => !answer);
}

/** The rulings and decisions that stand and came after the answer to `question` was recommended. They may have rejected it. */
export function decidedSince(session: Session, { text }: Pick<Question, "text">): Choice[] {
  const { entries } = session;
  const recommends = (entry: Entry) =>
    hasTrait(entry, "spoken") && entry.recommended?.some(({ question }) => gistOf(question) === gistOf(text));
  const at = entries.findLastIndex(recommends);
  const later = new Set(at < 0 ? [] : entries.slice(at + 1));
  return [...standingRulings(session), ...standingDecisions(session)].filter(({ entry }) => later.has(entry));
}

export function standingRulings(session: Session): Ruling[] {
  return session.rulings.filter(holds);
}

export function standingDecisions(session: Session): RecordedDecision[] {
  return session.decisions.filter(holds);
}

/** The caucus outcomes of which no decision has been replaced. The text of any other would tell a reader something outdated. */
export function standingOutcomes(session: Session): Entry<"outcome">[] {
  const retired = session.decisions.filter((decision) => !holds(decision));
  const isRetired = ({ id, decisions = [] }: Entry<"outcome">) =>
    retired.some(
      ({ entry, choice }) => entry.id === id || decisions.some((each) => gistOf(each.choice) === gistOf(choice)),
    );
  return session.entries.filter((entry) => entry.kind === "outcome").filter((outcome) => !isRetired(outcome));
}

/**
 * The findings that the plan goes ahead with: those that the user waived, and those that their reviewer closed after an
 * answer other than `fixed`. An answered comment is not among them: it may have been only a question.
 */
export function acceptedRisks(session: Session): Finding[] {
  return session.findings.filter(
    ({ state, raised, answers }) =>
      state === "waived" ||
      (state === "closed" && raised.kind === "review" && (answers.at(-1)?.action ?? "fixed") !== "fixed"),
  );
}

/** Finds an item of the record by a label as someone typed it: `F3`, `f3`. */
export function byLabel<T extends { names: string[] }>(items: readonly T[], label: string): T | undefined {
  return items.find((item) => item.names.includes(label.trim().toUpperCase()));
}

/** Who raised a finding: `@codex` for a seat, and a login with no `@` for a person on a pull request, or the user's name. */
export function raiserOf({ raised }: Finding): string {
  if (raised.kind === "annotation") return userNameOf(raised);
  return raised.kind === "comment" ? raised.login : `@${raised.by}`;
}

export interface Dissent {
  by: string;
  /** The dissenter's own words. */
  words: string;
  entry: Entry;
  /** The finding that it is about; none for dissent from a caucus outcome. */
  finding?: Finding;
}

/**
 * The disagreements that remain: findings that the user waived, that the lead disputed, or whose answer the reviewer
 * did not accept; and each seat's refusal to confirm a caucus outcome.
 */
export function dissentOf(session: Session): Dissent[] {
  const findings = session.findings
    .filter(
      ({ state, answers, upheld }) =>
        state === "waived" || (state === "answered" && (upheld || answers.at(-1)?.action === "disputed")),
    )
    .map((finding) => {
      const { raised, title, detail, upheld } = finding;
      const isComment = raised.kind === "comment" || raised.kind === "annotation";
      const said = isComment ? [detail] : [title, detail, upheld?.body || upheld?.summary];
      return { by: raiserOf(finding), words: said.filter(Boolean).join("\n\n"), entry: upheld ?? raised, finding };
    });
  const verdicts = session.entries
    .filter((entry) => entry.kind === "verdict")
    .filter(({ status }) => status !== "converged")
    .map((entry) => ({ by: `@${entry.by}`, words: entry.body || (entry.summary ?? ""), entry }));
  return [...findings, ...verdicts];
}

export type Stage = "talking" | "drafted" | "finalized";

/** Judges the log's plan. To judge a plan file that somebody has edited since, pass that text's `hash`. */
export function stageOf(session: Session, hash = session.plan?.plan): Stage {
  if (hash === undefined) return "talking";
  const isFinal = isSameText(session, session.checkpoint?.plan, hash) && openBlockers(session).length === 0;
  return isFinal ? "finalized" : "drafted";
}
