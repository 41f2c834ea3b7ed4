// Takes a thread's changes out of a plan that later versions have built on, as `git revert` would.

import { readSession } from "../../git/log.ts";
import { mergeText } from "../../git/merge.ts";
import { type Entry, entryPath, sessionFolder } from "../../transcript/entry.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import { tidyPlan } from "../../transcript/plan-hash.ts";
import { requirePlanText } from "../../transcript/record.ts";
import { replay } from "../../transcript/replay.ts";
import type { PlanEntry, Session } from "../../transcript/session.ts";
import type { Journal } from "../journal/journal.ts";

/** The entries that the retries among `entries` discarded. */
export function discardedBy(entries: Entry[], { undone }: Session): Entry[] {
  const discards = entries.flatMap((entry) => (entry.kind === "retry" ? entry.discards : []));
  return undone.filter(({ id }) => discards.includes(id));
}

/**
 * The plan without what `entries` changed. Undefined if a later version has changed the same lines.
 * `stored` is the whole log, with any stub that the undo restores replaced.
 */
export async function planWithout(journal: Journal, entries: Entry[], stored: Entry[]): Promise<string | undefined> {
  const { session, context } = journal;
  // Taking a retry back also puts in again the changes of the versions that it discarded.
  const discarded = discardedBy(entries, replay(stored)).filter(({ withheld }) => !withheld);
  let text = tidyPlan(session.plan?.body);
  for (const version of [...entries.toReversed(), ...discarded].filter((entry) => hasTrait(entry, "holdsPlan"))) {
    requirePlanText(version);
    const [before, after] = [await planMadeFrom(journal, version, stored), tidyPlan(version.body)];
    const [base, theirs] = discarded.includes(version) ? [before, after] : [after, before];
    const merged = await mergeText(context.repo, { base, ours: text, theirs });
    if (!merged.clean) return undefined;
    text = merged.text;
  }
  return text;
}

/**
 * The plan that a version was made from. That need not be the version before it in the log, where a sync may have put
 * a teammate's, so it is found from the entries that the version's own commit had.
 */
async function planMadeFrom(journal: Journal, version: PlanEntry, stored: Entry[]): Promise<string> {
  const { context, name, snapshot } = journal;
  // The log stores no commit ids, because a rebase changes them.
  const path = `:(top,literal)${sessionFolder(name)}/${entryPath(version)}`;
  const plain = ["--format=%H", "--no-show-signature", "--no-follow", "--no-renames", "--no-patch"];
  const commit = await context.repo.query(["log", "-1", ...plain, snapshot.commit, "--", path]);
  const then = (commit && (await readSession(context.repo, name, commit))) || snapshot;
  const earlier = new Set(then.entries.filter(({ seq }) => seq < version.seq).map(({ id }) => id));
  // Read from today's log, so that nothing comes back that has since been undone, reverted or reworded.
  const { plan } = replay(stored.filter(({ id, kind }) => earlier.has(id) || kind === "undo"));
  requirePlanText(plan);
  return tidyPlan(plan?.body);
}
