import type { Entry, Skipped } from "./entry.ts";
import { hasTrait } from "./kinds.ts";

function bySeqThenId(a: Entry, b: Entry): number {
  return a.seq - b.seq || (a.id < b.id ? -1 : Number(a.id > b.id));
}

export function canBeUndone(entry: Entry): boolean {
  return !hasTrait(entry, "permanent");
}

/**
 * Puts whole threads in the order of their opening entries, so that a sync never interleaves two conversations.
 * A thread that has lost its opening entry stands where its first remaining one does.
 */
export function inReplayOrder(stored: readonly (Entry | Skipped)[]): { entries: Entry[]; undone: Entry[] } {
  const known = stored.filter((entry) => entry.kind !== "skipped").sort(bySeqThenId);
  const takenBack = new Set(known.flatMap((entry) => (entry.kind === "undo" ? entry.undoes : [])));
  // Undoing a retry brings back what it discarded.
  for (const entry of known) {
    if (entry.kind === "retry" && !takenBack.has(entry.id)) for (const id of entry.discards) takenBack.add(id);
  }
  const threads = new Map<string, Entry[]>();
  const undone: Entry[] = [];
  const ids = new Set<string>();
  for (const entry of known) {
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
