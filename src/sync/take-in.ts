// Joins the remote's copy of a session with this one. The branch moves once, so a kill leaves it before or after.

import { plural } from "../base/text.ts";
import { planAuthor, wasRewritten } from "../git/history.ts";
import { readSession, type Snapshot, snapshotOf } from "../git/log.ts";
import type { Side, Three } from "../git/merge.ts";
import { readTree } from "../git/trees.ts";
import { notify } from "../session/context.ts";
import type { Join, Journal } from "../session/journal/journal.ts";
import { editEntry } from "../session/journal/plan-versions.ts";
import { stamp } from "../session/journal/stamp.ts";
import { BF, type Entry, USER } from "../transcript/entry.ts";
import { tidyPlan } from "../transcript/plan-hash.ts";
import { loggedPlan, replay } from "../transcript/replay.ts";
import type { Session } from "../transcript/session.ts";
import { ConflictFiles } from "./conflict.ts";
import { mergeFiles } from "./files.ts";
import { type MergedPlan, mergePlan, sharedSince } from "./plan.ts";
import { missingFrom, type RemoteSurvey } from "./survey.ts";

type Theirs = NonNullable<RemoteSurvey["theirs"]>;

/**
 * Merges the files, then the plan, adds an entry if the merged plan is not the log's, and moves the branch: straight to
 * their commit if that has everything, else to a new one. False if the branch moved meanwhile, and nothing was done.
 */
export async function takeIn(journal: Journal, found: RemoteSurvey, theirs: Theirs, prefer?: Side): Promise<boolean> {
  const { name, context, snapshot: ours } = journal;
  const { repo } = context;
  const base = await mergeBase(found, ours.commit, theirs);
  if (base === theirs.commit) return true;
  const sides = { base: base === undefined ? undefined : await readSession(repo, name, base), ours, theirs };
  const rewritten = await rewrittenSide(journal, base, sides);
  const options = { remote: found.link.name, prefer, rewritten };

  const behind = base === ours.commit;
  const commits = { base, ours: ours.commit, theirs: theirs.commit };
  const files = behind ? undefined : await mergeFiles(journal, commits, options);
  const plan = await mergePlan(journal, sides, options);
  // The remote's branch was rebased, and has all our turns. A merge would only publish the old commits again.
  const replaces = rewritten === "theirs" && files?.isTheirs === true;
  const merge = replaces ? undefined : files;

  const reading = { repo, beforeFiles: async () => {} };
  const { entries } = merge
    ? await snapshotOf(reading, { name, commit: theirs.commit, tree: await readTree(repo, merge.folder) })
    : theirs;
  const added: Entry[] = [];
  for (const version of plan.unmended ? [{ text: plan.unmended }, plan] : [plan]) {
    const made = await entryForPlan(journal, replay([...entries, ...added]), version, sides);
    if (made) added.push(made);
  }
  const logged = replay([...entries, ...added]).plan?.body;
  const planFileIsStale = tidyPlan(logged) !== tidyPlan(theirs.plan ?? logged);
  const sync = merge ? `merge ${theirs.branch}` : "record an edit of the plan";
  const addition = merge || added.length > 0 || planFileIsStale ? { entries: added, sync } : undefined;
  const parents: Join["parents"] = merge ? [ours.commit, theirs.commit] : [theirs.commit];
  if (!(await journal.join(ours.commit, { parents, onto: merge?.root, entries, replaces }, addition))) return false;

  new ConflictFiles(journal).clear(plan.mended);
  const { remote } = options;
  if (replaces && !theirs.merged) notify(context, `The branch was rewritten on ${remote}. Yours now follows it.`);
  if (rewritten === "ours") {
    notify(context, `You rewrote commits that ${remote} has. bf never forces a push, so both histories are kept.`);
  }
  const removed = missingFrom(journal.snapshot, ours).length;
  if (removed > 0) notify(context, `${plural(removed, "turn was", "turns were")} removed on ${remote}.`);
  return true;
}

/** Whose history was rebased or squashed, if either was. */
async function rewrittenSide(
  { context, branch }: Journal,
  base: string | undefined,
  sides: Three<Snapshot>,
): Promise<Side | undefined> {
  if (sharedSince(sides).length === 0) return undefined;
  return (await wasRewritten(context.repo, branch.branch, base, sides.theirs.commit)) ? "ours" : "theirs";
}

/** Deepens a shallow clone only as far as it must. Undefined if the two have no commit in common. */
async function mergeBase({ link }: RemoteSurvey, ours: string, theirs: Theirs): Promise<string | undefined> {
  const find = () => link.repo.lookUp(["merge-base", ours, theirs.commit]);
  let base = await find();
  for (const commits of [100, 2000, "all"] as const) {
    if (base !== undefined || !(await link.deepen([theirs.branch], commits))) break;
    base = await find();
  }
  return base;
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
