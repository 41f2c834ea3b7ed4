// What stands across sessions. One plan overrules another only by being merged, which is a person's act: until then its
// decisions, and even its rulings, merely go against the old ones.
import { refIn } from "../transcript/entry.ts";
import type { Item } from "./digest.ts";
import type { PastPlan } from "./past.ts";

/** An item, once, however many forks and branches hold it. */
export interface PastRecord {
  item: Item;
  plan: PastPlan;
  /** Every copy of it, this one first. */
  copies: { item: Item; plan: PastPlan }[];
  replacedBy: PastRecord[];
  /** What would replace it, and has not. */
  opposedBy: PastRecord[];
}

/** The values are part of the `--json` output, in the order in which they are shown. */
export const RECORD_STATES = ["stands", "proposed", "replaced"] as const;

export function stateOf({ plan, replacedBy }: PastRecord): (typeof RECORD_STATES)[number] {
  if (replacedBy.length > 0) return "replaced";
  return plan.merged ? "stands" : "proposed";
}

/** People's words come before the seats'. */
export function rankOf({ item }: PastRecord): number {
  return ["ruling", "waived", "decision", "dissent"].indexOf(item.kind);
}

export function newestFirst(a: PastRecord, b: PastRecord): number {
  return Date.parse(b.item.at) - Date.parse(a.item.at);
}

/** The records of `some` of the plans, in the state that all of them give. Others may come with them. */
export function recordsAmong(plans: readonly PastPlan[], some: Iterable<PastPlan>): PastRecord[] {
  // A record can be copied or replaced only by a session that began with its own, or by one that overrules others.
  const starts = new Set([...some, ...plans.filter(({ overrules }) => overrules)].map(({ at }) => at));
  return recordsOf(plans.filter(({ at }) => starts.has(at)));
}

export function recordsOf(plans: readonly PastPlan[]): PastRecord[] {
  const records = new Map<string, PastRecord>();
  const byRef = new Map<string, PastRecord>();
  // A fork begins when its parent did, and has the same entries. Of the two, the record goes to the one that is merged.
  for (const plan of plans.toSorted(
    (a, b) => Number(b.merged) - Number(a.merged) || Number(a.forked) - Number(b.forked),
  )) {
    for (const item of plan.details().items) {
      const key = `${item.ref} ${item.at}`;
      const record = records.get(key) ?? { item, plan, copies: [], replacedBy: [], opposedBy: [] };
      record.copies.push({ item, plan });
      records.set(key, record);
      const ref = refIn(plan, item.ref);
      if (!byRef.has(ref)) byRef.set(ref, record);
    }
  }

  for (const record of records.values()) {
    for (const { item, plan } of record.copies) {
      for (const ref of item.replacedBy ?? []) {
        link(record, byRef.get(refIn(plan, ref)), plan.merged || plan === record.plan);
      }
      for (const ref of item.replaces ?? []) {
        const old = byRef.get(ref);
        // A person's ruling outlasts a seat's decision that its own plan went on to drop.
        const isDropped = item.replacedBy !== undefined && item.kind === "decision" && old?.item.kind === "ruling";
        if (!isDropped && (plan.merged || !item.replacedBy)) link(old, record, plan.merged);
      }
    }
  }
  return [...records.values()];
}

function link(old: PastRecord | undefined, next: PastRecord | undefined, takesEffect: boolean): void {
  if (!old || !next || old === next || old.replacedBy.includes(next) || old.opposedBy.includes(next)) return;
  (takesEffect ? old.replacedBy : old.opposedBy).push(next);
}

/** Adds whatever replaced a record or goes against it, with that record's score: new words need not repeat the old. */
export function withSuccessors(scores: ReadonlyMap<PastRecord, number>): Map<PastRecord, number> {
  const all = new Map(scores);
  for (const [{ replacedBy, opposedBy }, score] of all) {
    for (const next of [...replacedBy, ...opposedBy]) all.set(next, Math.max(score, all.get(next) ?? 0));
  }
  return all;
}
