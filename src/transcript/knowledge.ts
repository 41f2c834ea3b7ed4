// What the writer of an entry can be shown to have had. Replay order does not tell: a sync sorts in what it never saw.
import type { Entry } from "./entry.ts";

/**
 * Whether `earlier` was certainly in the log when `later` was written. `all` includes the entries that were undone.
 *
 * An entry's number is one more than the highest that its clone had, so that clone had an entry of every lower number.
 * It had this one if no other has the number, or if of those that do, only this one is its own author's.
 */
export function certaintyIn(all: readonly Entry[]): (earlier: Entry, later: Entry) => boolean {
  const bySeq = new Map<number, Entry[]>();
  const authors = new Map<string, string | undefined>();
  for (const entry of all) {
    bySeq.set(entry.seq, [...(bySeq.get(entry.seq) ?? []), entry]);
    if (entry.id === entry.thread) authors.set(entry.id, entry.author);
  }
  return (earlier, later) => {
    if (earlier.seq >= later.seq) return false;
    const twins = bySeq.get(earlier.seq) ?? [];
    if (twins.length <= 1 || earlier.thread === later.thread) return true;
    const own = twins.filter(({ thread }) => authors.get(thread) === authors.get(later.thread));
    return own.length === 1 && own[0] === earlier;
  };
}
