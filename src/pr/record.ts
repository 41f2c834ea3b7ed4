// Which words of a session go into its record. transcript/record.ts lists the fields that stay; this adds the bodies.

import { tasksOfVersion } from "../session/load/current-plan.ts";
import { isAmendment } from "../transcript/amendments.ts";
import { ownSummary } from "../transcript/describe.ts";
import type { Entry } from "../transcript/entry.ts";
import { hasTrait, type Kind } from "../transcript/kinds.ts";
import { ticklessHash } from "../transcript/plan-hash.ts";
import { abridge } from "../transcript/record.ts";
import type { PlanEntry, Session } from "../transcript/session.ts";
import { dissentOf, lastApproved } from "../transcript/standing.ts";
import { stubOf, unquoted } from "../transcript/withheld.ts";

/** decisions.md prints the bodies of these kinds, and also an amendment's report and any dissent. */
const QUOTED: Kind[] = ["ruling", "waiver", "dismissal", "comment", "outcome"];

/** Every entry, abridged. `title` replaces the session's own, which may be its first question. */
export function recordOf(session: Session, title: string): Entry[] {
  const dissent = new Set(dissentOf(session).map(({ entry, finding }) => (finding ? finding.upheld : entry)));
  const approved = lastApproved(session);
  const reworded = new Map(unquoted(session.entries, session.undone).map((entry) => [entry.id, entry]));
  const lineOf = (entry: Entry): Entry => {
    if (entry === session.plan) return abridge({ ...entry, tickless: undefined, approvedTasks: undefined }, entry.body);
    if (hasTrait(entry, "holdsPlan")) return earlierVersion(session, entry, entry === approved);
    if (hasTrait(entry, "titles")) return abridge({ ...entry, title });
    const isQuoted = QUOTED.includes(entry.kind) || isAmendment(entry) || dissent.has(entry);
    return abridge(reworded.get(entry.id) ?? entry, isQuoted ? entry.body || ownSummary(entry) : "");
  };
  return [...session.entries.map(lineOf), ...session.undone.map((entry) => abridge(stubOf(entry)))];
}

/** An earlier text may have a note that its author has since removed, so only hashes of it are published. */
function earlierVersion(session: Session, version: PlanEntry, isLastApproved: boolean): Entry {
  const hashes = {
    tickless: ticklessHash(version),
    approvedTasks: isLastApproved ? tasksOfVersion(session, version) : undefined,
  };
  return abridge({ ...version, ...hashes, cites: undefined, problems: undefined });
}
