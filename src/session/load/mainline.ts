// Once its pull request is merged, a session's folder is on two branches, and both can change:
//
//   plan/export   A──B──────────E     E: `bf verify` recorded evidence, or the council went on
//                     \
//   main        ───────M──C──D        C: a builder ticked T1.  D: a teammate's amendment was merged
//
// The "mainline" is the branch that the session was merged into, usually `main`. This file merges the two sides in
// memory. `loadSession` shows the result, and `journal/follow-merge.ts` commits it to the session's branch.
// A review branch, or an amendment's branch from release 0.2, is merged in the same way.

import { shortHash } from "../../base/ids.ts";
import type { Located } from "../../git/catalog.ts";
import { LocalState } from "../../git/local.ts";
import { readSession, type Snapshot } from "../../git/log.ts";
import { headBranch, type Mainline } from "../../git/mainline.ts";
import { mergeText } from "../../git/merge.ts";
import { mergeTargets } from "../../git/merged.ts";
import type { Repo } from "../../git/repo.ts";
import { countChanges } from "../../plan/changes.ts";
import type { Entry } from "../../transcript/entry.ts";
import { tidyPlan } from "../../transcript/plan-hash.ts";
import { bestCopies, lacksWords } from "../../transcript/record.ts";
import { replay } from "../../transcript/replay.ts";
import type { Session } from "../../transcript/session.ts";
import { checkedOutPlan, planTextOf } from "./plan-file.ts";

const LAST_IMPORT = "landed-edit";

/** One input of `mergeSides`, or its result. */
export interface MergeSide {
  entries: Entry[];
  /** The plan, as `tidyPlan` gives it. Empty if there is none. */
  text: string;
  /**
   * Only on the mainline's side. `entry` is the `edit` entry in which this clone last copied the mainline's text to
   * the session's branch, and `plan` is the id of the latest plan entry that the mainline had at that time.
   */
  lastImport?: { entry: string; plan?: string };
}

export interface MainlineSide extends MergeSide {
  /** The refs that were read, a remote's first: for example, `origin/main` and then `main`. */
  refs: [MainlineRef, ...MainlineRef[]];
  /** The key of `lastImport` in the clone's local state. */
  importKey: string;
}

type MainlineRef = Mainline & { snapshot: Snapshot };

export function sideOf(snapshot: Snapshot): MergeSide {
  return { entries: snapshot.entries, text: tidyPlan(planTextOf(snapshot, replay(snapshot.entries))) };
}

/**
 * The session as the mainline has it: `origin/main`, merged with the local `main`, which includes uncommitted edits of
 * the plan if `main` is checked out. Undefined if the session has never been merged.
 */
export async function readMainlineSide(
  repo: Repo,
  name: string,
  { id, base }: Session,
): Promise<MainlineSide | undefined> {
  const refs: MainlineRef[] = [];
  for (const ref of await mergeTargets(repo, { name, base })) {
    // Only one branch counts, with its remote copies: the first that holds the session.
    if (ref.branch !== (refs[0] ?? ref).branch) continue;
    const snapshot = await readSession(repo, name, ref.commit);
    // The folder could belong to another session that had the same name.
    if (snapshot && replay(snapshot.entries).id === id) refs.push({ ...ref, snapshot });
  }
  const [first, ...others] = refs;
  if (!first) return undefined;

  const checkedOut = (await headBranch(repo)) === first.branch ? tidyPlan(checkedOutPlan(repo, name)) : "";
  const sideOfRef = ({ snapshot, remote }: MainlineRef) => ({
    ...sideOf(snapshot),
    ...(!remote && checkedOut && { text: checkedOut }),
  });
  let merged = sideOfRef(first);
  for (const ref of others) {
    const side = sideOfRef(ref);
    const fork = side.text === merged.text ? undefined : await repo.lookUp(["merge-base", first.commit, ref.commit]);
    const atFork = fork === undefined ? undefined : await readSession(repo, name, fork);
    merged = await mergeSides(repo, merged, side, atFork && sideOf(atFork).text);
  }
  const lastImport = new LocalState(repo, name).read<MergeSide["lastImport"]>(LAST_IMPORT);
  return { entries: merged.entries, text: merged.text, lastImport, importKey: LAST_IMPORT, refs: [first, ...others] };
}

/** The session as one commit of `branch` has it, to be merged like the mainline's. */
export function sideOnBranch(repo: Repo, name: string, branch: string, snapshot: Snapshot): MainlineSide {
  const importKey = `${LAST_IMPORT}-${shortHash(branch)}`;
  const lastImport = new LocalState(repo, name).read<MergeSide["lastImport"]>(importKey);
  return { ...sideOf(snapshot), lastImport, importKey, refs: [{ branch, commit: snapshot.commit, snapshot }] };
}

/** The session on each of `located.amendments`. */
export async function amendmentSides(repo: Repo, located: Located, { id }: Session): Promise<MainlineSide[]> {
  const sides: MainlineSide[] = [];
  for (const { branch, commit } of located.amendments ?? []) {
    const snapshot = await readSession(repo, located.name, commit);
    if (snapshot && replay(snapshot.entries).id === id) sides.push(sideOnBranch(repo, located.name, branch, snapshot));
  }
  return sides;
}

/**
 * The entries of both sides, and a three-way merge of their plans. Where both changed the same lines, `theirs` wins and
 * `clean` is false. Pass `ancestor` if git knows the text that both started from.
 */
export async function mergeSides(
  repo: Repo,
  ours: MergeSide,
  theirs: MergeSide,
  ancestor?: string,
): Promise<MergeSide & { clean: boolean }> {
  const entries = bestCopies([...ours.entries, ...theirs.entries]);
  if (ours.text === theirs.text) return { entries, text: ours.text, clean: true };
  const base = ancestor ?? commonAncestor(ours, theirs);
  if (base === ours.text) return { entries, text: theirs.text, clean: true };
  // Loaded here because it needs the Markdown parser, and most commands have no two plans to merge.
  const { withTicksAgreed } = await import("../../plan/ticks.ts");
  const texts = withTicksAgreed({ base, ours: ours.text, theirs: theirs.text });
  const { text, clean } = await mergeText(repo, texts);
  return { entries, clean, text: clean ? text : (await mergeText(repo, texts, { prefer: "theirs" })).text };
}

/**
 * The plan text that both sides started from. After a squash merge the two branches share no commit that holds the
 * plan, so `git merge-base` cannot tell, and the answer comes from the logs:
 *
 * 1. `theirs` has an `edit` entry that `ours` lacks, and its body is `ours.text`. So our plan file was edited by hand,
 *    and they have recorded that edit and gone on from it. The ancestor is `ours.text`.
 * 2. Otherwise the candidates are the latest plan among the entries that both sides have, and our imports: the `edit`
 *    entries with `landed`, each of which copied the mainline's text to the session's branch. A teammate may have
 *    imported a state of `main` that this clone has not fetched, so the newest import may be ahead of `theirs`. The
 *    ancestor is the candidate that differs least from `theirs.text`.
 */
export function commonAncestor(ours: MergeSide, theirs: MergeSide): string {
  const [ourIds, theirIds] = [entryIds(ours), entryIds(theirs)];
  const theyRecordedOurText = theirs.entries.some(
    (entry) => !ourIds.has(entry.id) && entry.kind === "edit" && tidyPlan(entry.body) === ours.text,
  );
  if (theyRecordedOurText) return ours.text;

  const shared = bestCopies([...ours.entries, ...theirs.entries]).filter(
    ({ id }) => ourIds.has(id) && theirIds.has(id),
  );
  const sharedPlan = replay(shared).plans.findLast((version) => !lacksWords(version));
  const imports = ours.entries
    .flatMap((entry) => (entry.kind === "edit" && entry.landed && entry.body && !theirIds.has(entry.id) ? entry : []))
    .sort((a, b) => a.seq - b.seq);
  if (imports.length === 0) return tidyPlan(sharedPlan?.body);
  // Texts from before this clone's own last import are no candidates. If `main` now equals one of them, somebody has
  // reverted the plan there, and that revert is a change to merge.
  const { lastImport } = theirs;
  const own = imports.findIndex(({ id }) => id === lastImport?.entry && sharedPlan?.id === lastImport.plan);
  const candidates = (own < 0 ? [sharedPlan, ...imports] : imports.slice(own)).map((entry) => {
    const { added, removed } = countChanges(entry?.body ?? "", theirs.text);
    return { text: tidyPlan(entry?.body), distance: added + removed };
  });
  return candidates.reduce((best, each) => (each.distance < best.distance ? each : best)).text;
}

function entryIds({ entries }: MergeSide): Set<string> {
  return new Set(entries.map(({ id }) => id));
}

/** Saves `MergeSide.lastImport`. `entry` is the id of the `edit` entry that has just recorded the mainline's text. */
export function rememberImport(repo: Repo, name: string, { entries, importKey }: MainlineSide, entry: string): void {
  const lastImport: MergeSide["lastImport"] = { entry, plan: replay(entries).plan?.id };
  new LocalState(repo, name).write(importKey, lastImport);
}
