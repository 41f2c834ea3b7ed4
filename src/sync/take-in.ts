// Joins the remote's copy of a session with this one. The branch moves once, so a kill leaves it before or after.

import { plural } from "../base/text.ts";
import { planAuthor, wasRewritten } from "../git/history.ts";
import { readSession, type Snapshot } from "../git/log.ts";
import type { Side, Three } from "../git/merge.ts";
import { mergeBase } from "../git/remote.ts";
import { notify } from "../session/context.ts";
import type { Join, Journal } from "../session/journal/journal.ts";
import { editEntry } from "../session/journal/plan-versions.ts";
import { stamp } from "../session/journal/stamp.ts";
import { BF, type Entry, USER } from "../transcript/entry.ts";
import { tidyPlan } from "../transcript/plan-hash.ts";
import { loggedPlan, replay } from "../transcript/replay.ts";
import type { Session } from "../transcript/session.ts";
import { ConflictFiles } from "./conflict.ts";
import { type MergeOptions, mergeFiles } from "./files.ts";
import { type MergedPlan, mergePlan, sharedSince } from "./plan.ts";
import { rebaseOnto } from "./rebase.ts";
import { missingFrom, type RemoteSurvey, turnsOf } from "./survey.ts";

type Theirs = NonNullable<RemoteSurvey["theirs"]>;

/**
 * Merges the files, then the plan, adds an entry if the merged plan is not the log's, and moves the branch: straight to
 * their commit if that has everything, else to a new one. False if the branch moved meanwhile, and nothing was done.
 */
export async function takeIn(journal: Journal, found: RemoteSurvey, theirs: Theirs, prefer?: Side): Promise<boolean> {
  const { name, context, snapshot: ours } = journal;
  const { repo } = context;
  const base = found.dropped?.commit ?? (await mergeBase(found.link, ours.commit, theirs));
  if (base === theirs.commit) return true;
  const sides = { base: base === undefined ? undefined : await readSession(repo, name, base), ours, theirs };
  const rewritten = found.dropped ? "theirs" : await rewrittenSide(journal, base, sides);
  const options = { remote: found.link.name, prefer, rewritten };

  const join = await joinFor(journal, found, { base, theirs }, options);
  const plan = await mergePlan(journal, sides, options);
  const { entries } = join;
  const added: Entry[] = [];
  for (const version of plan.unmended ? [{ text: plan.unmended }, plan] : [plan]) {
    const made = await entryForPlan(journal, replay([...entries, ...added]), version, sides);
    if (made) added.push(made);
  }
  const logged = replay([...entries, ...added]).plan?.body;
  const isMerge = join.parents.length > 1;
  const planFileIsStale = join.parents[0] === theirs.commit && tidyPlan(logged) !== tidyPlan(theirs.plan ?? logged);
  const sync = isMerge ? `merge ${theirs.branch}` : "record an edit of the plan";
  const addition = isMerge || added.length > 0 || planFileIsStale ? { entries: added, sync } : undefined;
  if (!(await journal.join(ours.commit, join, addition))) return false;

  new ConflictFiles(journal).clear(plan.mended);
  const { remote } = options;
  if (join.replaces && !theirs.merged) notify(context, `The branch was rewritten on ${remote}. Yours now follows it.`);
  if (rewritten === "ours") {
    notify(context, `You rewrote commits that ${remote} has. bf never forces a push, so both histories are kept.`);
  }
  const removed = missingFrom(journal.snapshot, ours).length;
  if (removed > 0) notify(context, `${plural(removed, "turn was", "turns were")} removed on ${remote}.`);
  return true;
}

/** Where the branch goes: to their commit, to our new commits made again on theirs, or to a merge of the two. */
async function joinFor(
  journal: Journal,
  found: RemoteSurvey,
  { base, theirs }: { base: string | undefined; theirs: Theirs },
  options: MergeOptions,
): Promise<Join> {
  const ours = journal.snapshot;
  if (found.dropped) {
    const { commit, entries } = await rebaseOnto(journal, found, { dropped: found.dropped, theirs }, options);
    return { parents: [commit], entries, replaces: true };
  }
  if (base === ours.commit) return { parents: [theirs.commit], entries: theirs.entries, replaces: false };
  const files = await mergeFiles(journal, { base, ours: ours.commit, theirs: theirs.commit }, options);
  // The remote's branch was rebased, and has all our turns. A merge would only publish the old commits again.
  if (options.rewritten === "theirs" && files.isTheirs) {
    return { parents: [theirs.commit], entries: theirs.entries, replaces: true };
  }
  return { parents: [ours.commit, theirs.commit], onto: files.root, entries: files.entries, replaces: false };
}

/** Whose history was rebased or squashed, if either was. */
async function rewrittenSide(
  { context, branch }: Journal,
  base: string | undefined,
  sides: Three<Snapshot>,
): Promise<Side | undefined> {
  // Two clones come by the same lines of a record without any rebase.
  const turns = { ...sides, ours: turnsOf(sides.ours), theirs: turnsOf(sides.theirs) };
  if (sharedSince(turns).length === 0) return undefined;
  return (await wasRewritten(context.repo, branch.branch, base, sides.theirs.commit)) ? "ours" : "theirs";
}

/** The entry that makes the merged text the log's plan. None if it is that already, so a second sync adds nothing. */
async function entryForPlan(
  { context, name }: Journal,
  session: Session,
  { text, chosen, mended }: MergedPlan,
  { theirs }: Three<Snapshot>,
): Promise<Entry | undefined> {
  const logged = tidyPlan(session.plan?.body);
  if (text === logged) return undefined;
  if (text === "") {
    const undoes = session.plans.map(({ id }) => id);
    return chosen ? stamp(context, { kind: "undo", undoes, body: "" }, session.nextSeq) : undefined;
  }
  const byHand = text === tidyPlan(theirs.plan) && text !== loggedPlan(theirs.entries);
  const entry = await editEntry(context, session, text, byHand || mended ? USER : BF);
  return byHand ? { ...entry, author: await planAuthor(context.repo, name, theirs.commit) } : entry;
}
