// The order of a log. Several clones write to it apart, so `seq` alone does not give one.
import type { Entry } from "./entry.ts";
import { hasTrait } from "./kinds.ts";

export function bySeqThenId(a: Entry, b: Entry): number {
  return a.seq - b.seq || (a.id < b.id ? -1 : Number(a.id > b.id));
}

export function canBeUndone(entry: Entry): boolean {
  return !hasTrait(entry, "permanent");
}

/**
 * Sorts a log for replay, and sets apart the entries that were `undone`. Each thread stays whole, at the place of its
 * first entry. So if two clones each asked a question before they synced, the two conversations follow one another,
 * although their `seq` numbers alternate.
 */
export function inReplayOrder(stored: readonly Entry[]): { entries: Entry[]; undone: Entry[] } {
  const sorted = stored.toSorted(bySeqThenId);
  const takenBack = new Set(sorted.flatMap((entry) => (entry.kind === "undo" ? entry.undoes : [])));
  // A retry takes back the answer that it discards, unless the retry has itself been undone.
  for (const entry of sorted) {
    if (entry.kind === "retry" && !takenBack.has(entry.id)) for (const id of entry.discards) takenBack.add(id);
  }
  const threads = new Map<string, Entry[]>();
  const undone: Entry[] = [];
  const ids = new Set<string>();
  for (const entry of sorted) {
    // Two clones that pull the same comment give it the same id.
    if (ids.has(entry.id)) continue;
    ids.add(entry.id);
    const isTakenBack = entry.withheld || takenBack.has(entry.id) || takenBack.has(entry.thread);
    if (isTakenBack && canBeUndone(entry)) undone.push(entry);
    else if (threads.has(entry.thread)) threads.get(entry.thread)?.push(entry);
    else threads.set(entry.thread, [entry]);
  }
  return { entries: [...threads.values()].flat(), undone };
}
