// Finds amendments in a log. One is a `start-draft` entry with the key `amend`, and the turns that follow it.
// `bf amend` itself is in src/amend. These questions are here because decisions.md and the log's pages ask them too.
import { listOf } from "../base/text.ts";
import type { Entry, TaskChanges } from "./entry.ts";
import { hasTrait } from "./kinds.ts";
import type { PlanEntry, Session } from "./session.ts";

export type AmendmentEntry = Entry<"start-draft"> & Required<Pick<Entry<"start-draft">, "amend">>;

export function isAmendment(entry: Entry | undefined): entry is AmendmentEntry {
  return entry?.kind === "start-draft" && entry.amend !== undefined;
}

/** The amendment that has the floor, if the session's latest work is one. It may have run to its end. */
export function amendmentAtHand({ work }: Session): AmendmentEntry | undefined {
  return isAmendment(work?.opening) ? work.opening : undefined;
}

/** The plan as it was when the amendment was asked for. */
export function planBefore({ entries }: Session, amendment: Entry): PlanEntry | undefined {
  return entries.slice(0, entries.indexOf(amendment)).findLast((entry) => hasTrait(entry, "holdsPlan"));
}

/** The lead's last revision for the amendment, also after a `bf continue`. Undefined if it left the plan as it was. */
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

/** As in `["Changed: T2.", "Unchanged: T1 and T4."]`. */
export function changesInWords(changes: TaskChanges): string[] {
  return FATES.flatMap(([fate, words]) => {
    const ids = changes[fate];
    return ids ? `${words}: ${listOf(ids)}.` : [];
  });
}
