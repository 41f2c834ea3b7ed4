// Questions about where a replayed session stands.

import type { Entry } from "./entry.ts";
import { hasTrait } from "./kinds.ts";
import { isSameText } from "./plan-hash.ts";
import type { Finding, Question, Ruling, Session } from "./session.ts";

export function isSignOff(review: Pick<Entry<"review">, "status" | "findings">): boolean {
  return review.status === "converged" && (review.findings ?? []).every(({ severity }) => severity === "minor");
}

/** The seats whose last word on this plan text was a sign-off. */
export function signedOffBy(session: Session, hash = session.plan?.plan): string[] {
  const last = new Map(
    session.reviews.filter(({ plan }) => isSameText(session, plan, hash)).map((review) => [review.by, review]),
  );
  return session.seats
    .map(({ name }) => name)
    .filter((name) => {
      const review = last.get(name);
      return review !== undefined && isSignOff(review);
    });
}

/** The seat that last wrote the plan. */
export function authorOf(session: Session): string | undefined {
  return session.plans.findLast((entry) => hasTrait(entry, "writesPlan"))?.by;
}

/** A seat's finding stands until that seat closes it. A person's comment stands until it is answered. */
export function stands({ state, raised }: Finding): boolean {
  return state === "open" || (state === "answered" && raised.kind === "review");
}

/** Such a finding is for the builder. The lead owes it no answer, and it never holds the plan up. */
export function isAboutCode({ raised }: Finding): boolean {
  return raised.kind === "inspection";
}

export function needsAnswer(finding: Finding): boolean {
  const { state, upheld } = finding;
  return !isAboutCode(finding) && (state === "open" || (state === "answered" && upheld !== undefined));
}

export function openFindings(session: Session): Finding[] {
  return session.findings.filter(stands);
}

export function openBlockers(session: Session): Finding[] {
  return openFindings(session).filter((finding) => finding.severity === "blocker" && !isAboutCode(finding));
}

export function openQuestions(session: Session): Question[] {
  return session.questions.filter(({ answer }) => !answer);
}

export function standingRulings(session: Session): Ruling[] {
  return session.rulings.filter(({ replacedBy }) => !replacedBy);
}

/** Finds a finding, ruling or question by a label as someone typed it: `F3`, `f3`. */
export function byLabel<T extends { label: string }>(items: readonly T[], label: string): T | undefined {
  return items.find((item) => item.label === label.trim().toUpperCase());
}

/** Who raised a finding. A person's login has no `@`, which is for seats. */
export function raiserOf({ raised }: Finding): string {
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

/** Objections that were heard and not met: findings disputed, upheld or overruled, and unconfirmed caucus outcomes. */
export function dissentOf(session: Session): Dissent[] {
  const findings = session.findings
    .filter(
      ({ state, answers, upheld }) =>
        state === "waived" || (state === "answered" && (upheld || answers.at(-1)?.action === "disputed")),
    )
    .map((finding) => {
      const { raised, title, detail, upheld } = finding;
      const said = raised.kind === "comment" ? [raised.body] : [title, detail, upheld?.body || upheld?.summary];
      return { by: raiserOf(finding), words: said.filter(Boolean).join("\n\n"), entry: upheld ?? raised, finding };
    });
  const verdicts = session.entries
    .filter((entry) => entry.kind === "verdict")
    .filter(({ status }) => status !== "converged")
    .map((entry) => ({ by: `@${entry.by}`, words: entry.body || (entry.summary ?? ""), entry }));
  return [...findings, ...verdicts];
}

export type Stage = "talking" | "drafted" | "finalized";

/** `hash` names the plan text to judge, which is the log's unless somebody has edited the file since. */
export function stageOf(session: Session, hash = session.plan?.plan): Stage {
  if (hash === undefined) return "talking";
  return isSameText(session, session.checkpoint?.plan, hash) ? "finalized" : "drafted";
}

export interface SeatUsage {
  turns: number;
  input: number;
  cached: number;
  output: number;
  cost?: number;
  context?: number;
  window?: number;
  model?: string;
}

/** What a seat has spent. Turns that were undone were paid for all the same. */
export function usageOf(session: Session, seat: string): SeatUsage {
  const total: SeatUsage = { turns: 0, input: 0, cached: 0, output: 0 };
  for (const entry of [...session.undone, ...session.entries]) {
    if (entry.by === seat && "usage" in entry && entry.usage) {
      const { input, cached, output, cost, context, window, model } = entry.usage;
      total.turns += 1;
      total.input += input;
      total.cached += cached;
      total.output += output;
      if (cost !== undefined) total.cost = (total.cost ?? 0) + cost;
      total.model = model ?? total.model;
      if (context !== undefined) Object.assign(total, { context, window });
    }
    if (entry.kind === "handoff" && entry.for === seat && entry.reason !== "adopt") total.context = undefined;
  }
  return total;
}
