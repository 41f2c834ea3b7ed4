// Works out which records still stand across sessions. A plan replaces another plan's record only once it is merged,
// since merging is a person's act. Until then the old record stands, and lists the new one under `opposedBy`.
import { refIn } from "../transcript/entry.ts";
import type { Item } from "./digest.ts";
import type { PastPlan } from "./past.ts";

/** One item of a plan, such as a ruling or a task. Forks and branches may each hold a copy of it. */
export interface PastRecord {
  item: Item;
  plan: PastPlan;
  /** The item's `at`, in milliseconds. */
  time: number;
  /** Every copy of it, this one first. */
  copies: { item: Item; plan: PastPlan }[];
  replacedBy: PastRecord[];
  /** Records of unmerged plans that will replace this one if they are merged. */
  opposedBy: PastRecord[];
}

/** The values are part of the `--json` output, in the order in which they are shown. */
export const RECORD_STATES = ["stands", "proposed", "replaced"] as const;

export function stateOf({ plan, replacedBy }: PastRecord): (typeof RECORD_STATES)[number] {
  if (replacedBy.length > 0) return "replaced";
  return plan.merged ? "stands" : "proposed";
}

/** In the order in which they are shown: what people said comes before what seats said. */
const ITEM_KINDS: Item["kind"][] = ["ruling", "waived", "decision", "dissent", "finding", "task"];

export function kindOrder({ item }: PastRecord): number {
  return ITEM_KINDS.indexOf(item.kind);
}

export function newestFirst(a: PastRecord, b: PastRecord): number {
  return b.time - a.time;
}

/**
 * Like `recordsOf(plans)`, but skips the plans that are not `wanted` and cannot change a wanted plan's records. With 500
 * plans and one match, that is nearly all of them. The result may still have records of some other plans.
 */
export function recordsAmong(plans: readonly PastPlan[], wanted: (plan: PastPlan) => boolean): PastRecord[] {
  // Another plan matters only if it replaces others' records, or is a fork, which has the same start time as its parent.
  const matters = (plan: PastPlan) => wanted(plan) || plan.items.some(({ replaces }) => replaces);
  const starts = new Set(plans.filter(matters).map(({ at }) => at));
  return recordsOf(plans.filter(({ at }) => starts.has(at)));
}

/** Every item of these plans, once, linked to the items that replace it. */
export function recordsOf(plans: readonly PastPlan[]): PastRecord[] {
  const records = new Map<string, PastRecord>();
  const byRef = new Map<string, PastRecord>();
  // A fork has copies of its parent's items. The record is credited to a merged plan first, and then to the parent.
  for (const plan of plans.toSorted(
    (a, b) => Number(b.merged) - Number(a.merged) || Number(a.forked) - Number(b.forked),
  )) {
    for (const item of plan.items) {
      const key = `${item.ref} ${item.at}`;
      const time = Date.parse(item.at);
      const record = records.get(key) ?? { item, plan, time, copies: [], replacedBy: [], opposedBy: [] };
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
        // Say D1 went against an old ruling, and D1's own plan then replaced D1. The old ruling still stands.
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

/**
 * Adds each record that replaces or opposes a scored one, with the same score. A search for "polling" then finds
 * "Use the socket", which replaced "Use polling" but has none of its words.
 */
export function withSuccessors(scores: ReadonlyMap<PastRecord, number>): Map<PastRecord, number> {
  const all = new Map(scores);
  for (const [{ replacedBy, opposedBy }, score] of all) {
    for (const next of [...replacedBy, ...opposedBy]) all.set(next, Math.max(score, all.get(next) ?? 0));
  }
  return all;
}
