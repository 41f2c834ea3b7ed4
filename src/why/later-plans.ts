// A later plan, once it is merged, can replace this one's rulings, decisions and waivers. This session's log does not say so.

import { fenced, listOf, oneLine, part, quote } from "../base/text.ts";
import type { Context } from "../session/context.ts";
import type { Choice, Session } from "../transcript/session.ts";
import { mergedPlans } from "./past.ts";
import { type PastRecord, recordsAmong, stateOf, withSuccessors } from "./records.ts";

/** A record of this session, by its `label`, and the records of later plans that stand in its place. */
export interface Replaced {
  label: string;
  by: PastRecord[];
}

/** The session with only what still stands, for a reader who is to follow it. It must never be written from. */
export async function afterLaterPlans(
  context: Context,
  session: Session,
): Promise<{ session: Session; replaced: Replaced[] }> {
  const isOwn = ({ plan }: Pick<PastRecord, "plan">) => plan.id === session.id;
  const records = recordsAmong(await mergedPlans(context, session.base), ({ id }) => id === session.id);
  const byRef = new Map(
    records
      .filter(({ copies, replacedBy }) => copies.some(isOwn) && !replacedBy.every(isOwn))
      .map((record) => [record.item.ref, record]),
  );
  const replaced = [...session.rulings, ...session.decisions, ...session.findings].flatMap(({ ref, label }) => {
    const record = byRef.get(ref);
    const heirs = record && [...withSuccessors(new Map([[record, 0]])).keys()];
    return heirs ? [{ label, by: heirs.filter((heir) => stateOf(heir) === "stands" && !isOwn(heir)) }] : [];
  });

  const stands = ({ ref }: { ref: string }) => !byRef.has(ref);
  // An empty `replacedBy` takes a choice out of force, though nothing in this session replaced it.
  const retired = <T extends Choice>(choice: T): T => (stands(choice) ? choice : { replacedBy: [], ...choice });
  const standing = {
    ...session,
    rulings: session.rulings.map(retired),
    decisions: session.decisions.map(retired),
    findings: session.findings.filter(stands),
    conflicts: session.conflicts.map((choices) => choices.filter(stands)).filter(({ length }) => length > 1),
  };
  return { session: standing, replaced };
}

export function replacedCaution({ label, by }: Replaced): string {
  const heirs = listOf(by.map(({ item, plan }) => `${item.label} of ${plan.name}`));
  return `A later plan has replaced ${label}${heirs && `, with ${heirs}`}. Where this plan still follows ${label}, it is out of date.`;
}

/** For a prompt: the session that `afterLaterPlans` gives, and a section that says what holds instead. */
export async function laterPlansPrompt(context: Context, stored: Session): Promise<{ session: Session; text: string }> {
  const { session, replaced } = await afterLaterPlans(context, stored);
  const heirs = [...new Set(replaced.flatMap(({ by }) => by))].map(({ item, plan }) => {
    const asked = item.question ? `, in answer to "${oneLine(item.question, 300)}"` : "";
    return `${item.label} of ${plan.name}${asked}:\n${item.kind === "ruling" ? fenced(item.text) : quote(item.text)}`;
  });
  const text = part("No longer in force, whatever you were told before", ...replaced.map(replacedCaution), ...heirs);
  return { session: replaced.length > 0 ? session : stored, text };
}
