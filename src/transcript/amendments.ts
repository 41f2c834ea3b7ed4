// An amendment is a `start-draft` with the key `amend`, so a release that has no `bf amend` reads it as a revision.
import { listOf } from "../base/text.ts";
import type { Entry, Skipped, TaskChanges } from "./entry.ts";
import { hasTrait } from "./kinds.ts";
import type { PlanEntry, Session } from "./session.ts";

export type AmendmentEntry = Entry<"start-draft"> & Required<Pick<Entry<"start-draft">, "amend">>;

export function isAmendment(entry: Entry | Skipped | undefined): entry is AmendmentEntry {
  return entry?.kind === "start-draft" && entry.amend !== undefined;
}

/** The amendment that the seats are working on, if that is what they are doing. */
export function amendmentAtHand({ work }: Session): AmendmentEntry | undefined {
  return isAmendment(work?.opening) ? work.opening : undefined;
}

/** The plan as it was when the amendment was asked for. */
export function planBefore({ entries }: Session, amendment: Entry): PlanEntry | undefined {
  return entries.slice(0, entries.indexOf(amendment)).findLast((entry) => hasTrait(entry, "holdsPlan"));
}

/** The last revision that the lead made for the amendment. */
export function revisionFor({ entries, byId }: Session, amendment: Entry): Entry<"revision"> | undefined {
  return entries
    .filter((entry) => entry.kind === "revision")
    .findLast(({ thread }) => {
      const opening = byId.get(thread);
      return (opening?.kind === "continue" ? opening.continues : thread) === amendment.id;
    });
}

const FATES = [
  ["changed", "Changed"],
  ["added", "Added"],
  ["removed", "Removed"],
  ["affected", "To be checked again, for depending on a change"],
  ["kept", "Unchanged"],
] as const;

/** One sentence for each thing that happened to some tasks. */
export function changesInWords(changes: TaskChanges): string[] {
  return FATES.flatMap(([fate, words]) => {
    const ids = changes[fate];
    return ids ? `${words}: ${listOf(ids)}.` : [];
  });
}
