// The part of a prompt that brings a seat up to date with the plan.
import { fenced, part } from "../../base/text.ts";
import { shortDiff } from "../../plan/changes.ts";
import { BF } from "../../transcript/entry.ts";
import type { PlanEntry, Session } from "../../transcript/session.ts";

/** `known` is the hash of the text that the seat's native chat has. Empty if that is the text as it stands. */
export function planPart({ plan, plans }: Session, known: string | undefined): string {
  if (!plan || plan.plan === known) return "";
  const whole = part("The plan as it stands", fenced(plan.body, "markdown"));
  const from = plans.findLastIndex((entry) => entry.plan === known);
  if (from < 0) return whole;

  // One diff for each run of versions by the same hand.
  const ends = plans.slice(from).filter((entry, at, all) => at === 0 || sourceOf(entry) !== sourceOf(all[at + 1]));
  const diffs = ends.slice(1).map((entry, at) => {
    const diff = shortDiff(ends[at]?.body ?? "", entry.body);
    return { entry, text: diff && `${sourceOf(entry)}:\n${fenced(diff, "diff")}` };
  });
  const changes = part("Changes to the plan since you last saw it", ...diffs.map(({ text }) => text));
  if (changes.length < whole.length) return changes;
  const byHand = diffs.some(({ entry }) => entry.kind === "edit");
  return byHand ? `${whole}\n\nThe user has edited this text by hand.` : whole;
}

function sourceOf(entry: PlanEntry | undefined): string | undefined {
  if (entry?.kind !== "edit") return entry && `By @${entry.by}`;
  return entry.by === BF ? "Merged from another clone" : "A hand edit by the user";
}
