// Scores records by their words and their files together, for `bf why` and for precedent.

import type { Item } from "./digest.ts";
import type { FileMatch, FileSearch } from "./files.ts";
import type { PastPlan } from "./past.ts";
import { type PastRecord, recordsAmong } from "./records.ts";

/** Each record's score from `scoreByWords`, plus what `worthOf` gives for its files. One that scores 0 is left out. */
export function scoreRecords(
  plans: readonly PastPlan[],
  byWords: ReadonlyMap<Item, number>,
  byFiles: FileSearch | undefined,
  worthOf: (match: FileMatch) => number,
): Map<PastRecord, number> {
  const records = recordsAmong(plans, (plan) => byFiles?.has(plan) || plan.items.some((item) => byWords.has(item)));
  const matches = byFiles?.matching(records);
  const scores = new Map<PastRecord, number>();
  for (const record of records) {
    const match = matches?.get(record);
    const score = (byWords.get(record.item) ?? 0) + (match ? worthOf(match) : 0);
    if (score > 0) scores.set(record, score);
  }
  return scores;
}
