// Whether whoever wrote one entry had seen another. Replay order does not tell: after a sync, a teammate's entry may be
// sorted before one of yours although you had not fetched it when you wrote yours.
import type { Entry } from "./entry.ts";

/**
 * Returns a test of whether `earlier` was certainly in the log when `later` was written. False means "not provably".
 * `all` is every entry of the session, including those that were undone.
 *
 * An entry's `seq` is one more than the highest on its clone. So the clone that wrote entry 7 had some entry 5. If the log
 * has only one entry 5, it had that one. If Ada and Bo each wrote an entry 5 before they synced, then Ada's entry 7
 * is known to follow only Ada's entry 5. An entry's author is that of its thread, since only an opening entry has one.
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
    const sameSeq = bySeq.get(earlier.seq) ?? [];
    if (sameSeq.length <= 1 || earlier.thread === later.thread) return true;
    const bySameAuthor = sameSeq.filter(({ thread }) => authors.get(thread) === authors.get(later.thread));
    return bySameAuthor.length === 1 && bySameAuthor[0] === earlier;
  };
}
