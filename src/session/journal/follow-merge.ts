// After a session is merged, people tick and edit its plan on `main`, and teammates merge more turns there. This brings
// those changes to the session's own branch. Only the session's folder is taken, since `main` may hold unpushed work.

import { bf } from "../../base/hints.ts";
import { deletedTurns, planAuthor } from "../../git/history.ts";
import { sessionTree, snapshotOf } from "../../git/log.ts";
import { mergeFolders, withSessionFolder } from "../../git/merge.ts";
import type { Repo } from "../../git/repo.ts";
import { readTree } from "../../git/trees.ts";
import { BF, type Entry, entryPath, RECORD_FILE, USER } from "../../transcript/entry.ts";
import { tickless, tidyPlan } from "../../transcript/plan-hash.ts";
import { bestCopies } from "../../transcript/record.ts";
import { loggedPlan, replay } from "../../transcript/replay.ts";
import { notify } from "../context.ts";
import type { MainlineSide, MergeSide } from "../load/mainline.ts";
import { commonAncestor, mergeSides, readMainlineSide, rememberImport, sideOf } from "../load/mainline.ts";
import type { Journal } from "./journal.ts";
import { settlePlan } from "./plan-files.ts";
import { editEntry } from "./plan-versions.ts";

/** Takes in what the default branch has changed in the session, if it was ever merged. The caller holds the lock. */
export async function followMerge(journal: Journal): Promise<boolean> {
  if (journal.leavesPlan) return true;
  const theirs = await readMainlineSide(journal.context.repo, journal.name, journal.session);
  if (!theirs) return true;
  const clean = await takeInSide(journal, theirs);
  await settlePlan(journal);
  return clean;
}

/** Merges `theirs` in, with one commit at most. False if both plans changed the same lines: then `theirs` wins. */
export async function takeInSide(journal: Journal, theirs: MainlineSide): Promise<boolean> {
  const { name, context, snapshot: tip } = journal;
  const { repo } = context;
  const [{ branch }] = theirs.refs;
  const ours = sideOf(tip);
  const { text, clean } = await mergeSides(repo, ours, theirs);

  const sources = theirs.refs.map(({ commit }) => commit);
  const folder = await withTurnsOf(repo, name, tip.commit, sources);
  const held = await snapshotOf({ repo }, { name, commit: tip.commit, tree: await readTree(repo, folder) });
  const lines = await linesToTake(journal, held.entries, theirs);
  const entries = bestCopies([...held.entries, ...lines]);
  const added = await editsFor(journal, entries, { ours, theirs, text });
  const gains = lines.length + added.length > 0 || folder !== (await sessionTree(repo, name, tip.commit))?.id;
  if (!gains && text === ours.text) return true;

  const onto = await withSessionFolder(repo, tip.commit, name, folder);
  const addition = { entries: added, sync: `take in the plan from ${branch}` };
  if (!(await journal.join(tip.commit, { parents: [tip.commit], onto, entries, replaces: false }, addition))) {
    await journal.refresh();
    return takeInSide(journal, theirs);
  }
  const recorded = added.find((entry) => entry.kind === "edit" && entry.landed);
  if (recorded) rememberImport(repo, name, theirs, recorded.id);
  if (!clean) {
    notify(
      context,
      `The same lines of the plan were changed on ${branch}. Those were kept; ${bf("diff")} shows yours.`,
    );
  } else if (tickless(text) !== tickless(ours.text)) {
    notify(context, `Took in what was changed in the plan on ${branch}.`);
  }
  return clean;
}

/** The lines of the record in `theirs` that add to `held`, except those of turns that the branch has deleted. */
async function linesToTake(
  { context, name, snapshot }: Journal,
  held: Entry[],
  theirs: MainlineSide,
): Promise<Entry[]> {
  const offered = new Set(theirs.entries.filter(({ abridged }) => abridged));
  const { entries, undone } = replay(bestCopies([...held, ...offered]));
  const lines = [...entries, ...undone].filter((entry) => offered.has(entry));
  if (lines.length === 0) return [];
  const deleted = await deletedTurns(context.repo, name, theirs.refs[0].commit, snapshot.commit);
  return lines.filter((line) => !deleted.has(entryPath(line)));
}

/** The session's folder at `tip`, with the turn files of `commits` added, except those that the branch has deleted. */
async function withTurnsOf(repo: Repo, name: string, tip: string, commits: string[]): Promise<string> {
  let folder = (await sessionTree(repo, name, tip))?.id;
  for (const commit of new Set(commits)) {
    const theirs = (await sessionTree(repo, name, commit))?.id;
    if (theirs === folder) continue;
    const deleted = await deletedTurns(repo, name, commit, tip);
    folder = await mergeFolders(
      repo,
      { base: undefined, ours: folder, theirs },
      {
        isRemoved: (path, holder) =>
          holder === "theirs" && (!path.startsWith("turns/") || path === RECORD_FILE || deleted.has(path)),
        settle: (_, items) => items.ours,
      },
    );
  }
  if (folder === undefined) throw new Error(`The commit ${tip} does not hold the session.`);
  return folder;
}

/**
 * The entries that make `text` the log's plan. A hand edit on the default branch is recorded as it stands there, so
 * that it is never merged a second time. If the log's plan had moved on, the merge of the two follows it.
 */
async function editsFor(
  { context, name }: Journal,
  entries: Entry[],
  { ours, theirs, text }: { ours: MergeSide; theirs: MainlineSide; text: string },
): Promise<Entry[]> {
  const known = [commonAncestor(ours, theirs), loggedPlan(theirs.entries)];
  const isReworded = !known.some((each) => tickless(each) === tickless(theirs.text));
  const added: Entry[] = [];
  for (const version of isReworded ? [theirs.text, text] : [text]) {
    const session = replay([...entries, ...added]);
    if (version === "" || version === tidyPlan(session.plan?.body)) continue;
    const entry = await editEntry(context, session, version, version === theirs.text ? USER : BF);
    if (version !== theirs.text) {
      added.push(entry);
      continue;
    }
    const ref = theirs.refs.find(({ snapshot }) => sideOf(snapshot).text === version);
    const author = ref ? await planAuthor(context.repo, name, ref.commit) : entry.author;
    added.push({ ...entry, author, landed: theirs.refs[0].branch } as Entry<"edit">);
  }
  return added;
}
