import { BfError, usageError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { oneLine } from "../base/text.ts";
import { refuseIfContested } from "../session/changes/labels.ts";
import type { Context } from "../session/context.ts";
import { refIn } from "../transcript/entry.ts";
import { everyPlan } from "./past.ts";
import { recordsOf } from "./records.ts";

/** Turns `chunked-export:R1`, as typed after `bf decide --replaces`, into the ref that an entry stores for it. */
export async function refOfRecord(context: Context, typed: string): Promise<string> {
  const [name = "", label = ""] = typed.split(":");
  const plans = (await everyPlan(context)).plans.filter(({ merged }) => merged);
  for (const { copies, replacedBy } of recordsOf(plans)) {
    const copy = copies.find(
      ({ item, plan }) => !item.isDetail && plan.name === name.toLowerCase() && item.label === label.toUpperCase(),
    );
    if (!copy) continue;
    const [next] = replacedBy;
    if (!next) return refIn(copy.plan, copy.item.ref);
    throw new BfError("ruling-replaced", `${oneLine(typed)} has already been replaced.`, {
      hint: `Use \`--replaces ${next.plan.name}:${next.item.label}\`. Nothing was changed.`,
    });
  }
  const items = plans.filter((plan) => plan.name === name.toLowerCase()).flatMap((plan) => plan.items);
  const known = items.map((item) => ({ name: `${name}:${item.label}`, text: item.text }));
  refuseIfContested(`${name}:${label.toUpperCase()}`, known);
  const hint = `${bf("why")} shows each record's session and label. Nothing was changed.`;
  throw usageError(
    "unknown-ruling",
    `No merged plan has a record "${oneLine(typed, 100)}" that a ruling could replace.`,
    hint,
  );
}
