// The part of a prompt that brings a seat up to date with the plan.
import { fenced, part } from "../../base/text.ts";
import { shortDiff } from "../../plan/changes.ts";
import { BF } from "../../transcript/entry.ts";
import { isSameText } from "../../transcript/plan-hash.ts";
import type { PlanEntry, Session } from "../../transcript/session.ts";

/**
 * The whole plan, or the diffs since the version that the seat's chat has, whichever is shorter. `known` is that
 * version's hash. Empty if the chat has the current text.
 */
export function planPart(session: Session, known: string | undefined): string {
  const { plan, plans } = session;
  if (!plan || isSameText(session, plan.plan, known)) return "";
  const changes = part("Changes to the plan since you last saw it", ...diffsSince(session, known));
  // The search starts at 1: a plan from `bf review FILE` is stored as an `edit` too, but nobody edited it.
  const byHand = plans
    .slice(Math.max(1, plans.findLastIndex((entry) => entry.plan === known) + 1))
    .some(({ kind }) => kind === "edit");
  const whole = part(
    "The plan as it stands",
    fenced(plan.body, "markdown"),
    byHand ? "It has hand edits by the user." : "",
  );
  return changes !== "" && changes.length < whole.length ? changes : whole;
}

/** For a reviewer in a fresh chat, which is sent the whole plan and is asked to check what has changed. */
export function sinceReviewPart(session: Session, seat: string): string {
  const reviewed = session.reviews.findLast(({ by }) => by === seat)?.plan;
  const changes = part("Changes since your seat's last review", ...diffsSince(session, reviewed));
  return changes.length < (session.plan?.body.length ?? 0) ? changes : "";
}

/** The changes since the version with this `hash`. Successive versions by the same author share one diff. */
function diffsSince({ plans }: Session, hash: string | undefined): string[] {
  const from = plans.findLastIndex(({ plan }) => plan === hash);
  if (from < 0) return [];
  const ends = plans
    .slice(from)
    .filter((entry, at, all) => at === 0 || authorLabel(entry) !== authorLabel(all[at + 1]));
  return ends.slice(1).map((entry, at) => {
    const diff = shortDiff(ends[at]?.body ?? "", entry.body);
    return diff && `${authorLabel(entry)}:\n${fenced(diff, "diff")}`;
  });
}

function authorLabel(entry: PlanEntry | undefined): string | undefined {
  if (entry?.kind !== "edit") return entry && `By @${entry.by}`;
  return entry.by === BF ? "Merged from another clone" : "A hand edit by the user";
}
