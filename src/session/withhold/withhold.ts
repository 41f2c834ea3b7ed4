// Keeps what was taken back from ever being pushed. The commits that no remote has are made again:
//
//     as written      session - ask - reply - ask* - reply* - undo - ask - reply       * is taken back
//     as rebuilt      session - ask - reply ----------------- undo - ask - reply
//
// Each turn that stands keeps its own commit. The undo's commit gains a stub for each turn that is left out (see
// `stubOf`), and the pages are rendered again. The branch then moves once, so a kill leaves it before or after.
// The original commits stay on the clone: see journal/originals.ts.
//
// `bf undo` and `bf retry` do this at once, so that a plain `git push` is safe. A sync does it again before it pushes,
// for what `git revert`, an older release or a killed command left on the branch.
// Commits that were made before `commit_prefix` or `commit_signoff` was set are reworded in the same pass.

import { BfError } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import { plural } from "../../base/text.ts";
import { findSessions } from "../../git/catalog.ts";
import { underRules } from "../../git/commit-rules.ts";
import { commitsBeyond } from "../../git/history.ts";
import { readSession, type Snapshot } from "../../git/log.ts";
import { withFolderRenamed } from "../../git/merge.ts";
import { mergeTargets } from "../../git/merged.ts";
import type { Repo } from "../../git/repo.ts";
import { readCommits, type StoredCommit } from "../../git/stored-commits.ts";
import { encodeEntry } from "../../transcript/codec.ts";
import { type Entry, entryPath, PLAN_FILE, USER } from "../../transcript/entry.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import { tidyPlan } from "../../transcript/plan-hash.ts";
import { replay } from "../../transcript/replay.ts";
import type { Session } from "../../transcript/session.ts";
import { stubOf } from "../../transcript/withheld.ts";
import { isNameKept } from "../changes/rename.ts";
import { notify } from "../context.ts";
import { commitMessage, DERIVED_FILES } from "../journal/change.ts";
import type { Journal } from "../journal/journal.ts";
import { nameFor } from "../journal/naming.ts";
import { keepOriginalCommits } from "../journal/originals.ts";
import { journalAtCommit, rebuildCommit, renameSession } from "../journal/rebuild.ts";
import { awaitTitle, changesInFolder, type Occasion, type PrivateTurns, privateTurnsIn } from "./private-turns.ts";
import { notedTips, type Published, trackedTips } from "./published.ts";

/** A key of the local state. It is set from the start of an undo or retry until the branch has been rebuilt. */
const DUE = "withholding-due";

/** Call this before anything is taken back, so that `finishWithholding` can make up for a kill. */
export function beginWithholding({ local }: Journal): void {
  local.write(DUE, true);
}

/** Does what a killed undo or retry left undone, when the council next runs. */
export async function finishWithholding(journal: Journal): Promise<void> {
  if (journal.local.read(DUE)) await withholdAtOnce(journal, "retry");
}

/**
 * `withholdTakenBack` for an undo or retry that has just been committed. It asks no remote, and goes by what this clone
 * knows of them. The command has done its work by now, so a failure is only reported.
 */
export async function withholdAtOnce(journal: Journal, occasion: "undo" | "retry"): Promise<Journal> {
  const { context, name, session, branch } = journal;
  try {
    // With no remote, these keep the project's own history, and whatever was merged into it, from being made again.
    const mainlines = (await mergeTargets(context.repo, { name, base: session.base })).map(({ commit }) => commit);
    const start = (await branch.baseCommit()) ?? [];
    const commits = mainlines.concat(start, await trackedTips(context.repo), Object.values(notedTips(journal)));
    const result = await withholdTakenBack(journal, { commits }, occasion);
    result.local.remove(DUE);
    return result;
  } catch (error) {
    if (!(error instanceof BfError)) throw error;
    const remedy = `Publish it only with ${bf("sync")}, which leaves that out.`;
    notify(context, `The commits of ${branch.branch} still hold what was taken back. ${error.message} ${remedy}`);
    return journal;
  }
}

/**
 * Returns the session as it may be pushed. That is `journal` itself, unless the session had to be given another name.
 * The caller holds the session's lock. A dry run needs none: it moves nothing, and returns what a push would make.
 */
export async function withholdTakenBack(journal: Journal, published: Published, occasion: Occasion): Promise<Journal> {
  const { context, snapshot } = journal;
  const { repo } = context;
  const ids = (await commitsBeyond(repo, snapshot.commit, published.commits)).map(({ commit }) => commit);
  const commits = await readCommits(repo, ids);
  const turns = await privateTurnsIn(journal, commits, published.theirs, occasion);
  const obeysRules = commits.every((commit) => reworded(repo, commit) === commit.message);
  if (turns.takenBack.size + turns.changed.size === 0 && obeysRules) return journal;

  const title = titleToNameAfter(journal, turns);
  // The council goes on after a retry, under the name that it has. Only an earlier undo can have left a name to change.
  if (title !== undefined && occasion === "retry") return journal;
  const name = title === undefined ? journal.name : await freeName(journal, title, published);
  const dryRun = occasion === "dry-run";
  const rebuilt = await new HistoryRebuilder(journal, turns, name, dryRun).rebuild(commits);
  const tip = rebuilt.get(snapshot.commit) ?? snapshot.commit;
  const result = await journalAtCommit(journal, name, tip);
  if (dryRun) return result;

  const originals = commits.filter(({ id }) => rebuilt.has(id));
  await keepOriginalCommits(repo, journal.name, originals);
  if (title === "") awaitTitle(journal);
  if (name !== journal.name) {
    await renameSession(journal, result);
    notify(context, `The words that first named the session were taken back. It is now called ${name}.`);
  } else if (!(await journal.join(snapshot.commit, { parents: [tip], entries: [], replaces: true }))) {
    await journal.refresh();
    return withholdTakenBack(journal, published, occasion);
  }
  const { size } = turns.takenBack;
  if (occasion === "push" && size > 0) {
    const count = plural(size, "turn that was taken back stays", "turns that were taken back stay");
    notify(context, `${count} on this clone.`);
  }
  return name === journal.name ? journal : result;
}

/** `message` under the team's rules, if bf made the commit. A person's own commit keeps its words. */
function reworded({ commitRules }: Repo, { message: original, authorship }: StoredCommit, message = original): string {
  const author = { name: authorship.GIT_AUTHOR_NAME ?? "", email: authorship.GIT_AUTHOR_EMAIL ?? "" };
  return /^Botference-Session: /m.test(message) ? underRules(message, commitRules, author) : message;
}

/** A session is named after the title in its last `fork` entry, or else its `session` entry. This is that title, if it is new. */
function titleToNameAfter(journal: Journal, { changed }: PrivateTurns): string | undefined {
  const namer = journal.session.entries.filter((entry) => entry.kind === "session" || entry.kind === "fork").at(-1);
  const now = namer && changed.get(entryPath(namer));
  return hasTrait(now, "titles") && now.title !== namer?.title && !isNameKept(journal) ? now.title : undefined;
}

async function freeName({ context, name }: Journal, title: string, { branches = [] }: Published): Promise<string> {
  const { repo, config } = context;
  const here = (await findSessions(repo, config.branchPrefix)).map((each) => each.name);
  const there = branches.map((branch) => branch.replace(config.branchPrefix, ""));
  const taken = [...here, ...there].filter((each) => each !== name);
  return nameFor(title, taken, new Date());
}

/** Makes commits again, oldest first, without the private turns and with the session's folder called `name`. */
class HistoryRebuilder {
  readonly #journal: Journal;
  readonly #turns: PrivateTurns;
  readonly #name: string;
  readonly #dryRun: boolean;
  /** The entries that stand, by path. */
  readonly #standing: Map<string, Entry>;
  /** The paths that hold a stub by now. Before that, a taken-back turn is left out altogether. */
  readonly #stubbed: Set<string>;

  constructor(journal: Journal, turns: PrivateTurns, name: string, dryRun: boolean) {
    this.#journal = journal;
    this.#turns = turns;
    this.#name = name;
    this.#dryRun = dryRun;
    this.#standing = new Map(journal.session.entries.map((entry) => [entryPath(entry), entry]));
    this.#stubbed = new Set(turns.merges.keys());
  }

  /** The new id of each commit that had to change. One that is left out gets that of its parent. */
  async rebuild(commits: StoredCommit[]): Promise<Map<string, string>> {
    const rebuilt = new Map<string, string>();
    const beforeUndoneEdit = this.#commitsBeforeUndoneEdit(commits);
    for (const commit of commits) {
      const parents = [...new Set(commit.parents.map((parent) => rebuilt.get(parent) ?? parent))];
      const id = await this.#rebuildOne(commit, parents, beforeUndoneEdit.has(commit));
      if (id !== commit.id) rebuilt.set(commit.id, id);
    }
    return rebuilt;
  }

  /**
   * A change of the plan file that somebody commits with git becomes the next `edit` entry of the user's. These are the
   * commits whose next such entry was taken back, so that a change of theirs to the plan file must go too.
   */
  #commitsBeforeUndoneEdit(commits: StoredCommit[]): Set<StoredCommit> {
    const isUsersEdit = (entry?: Entry) => entry?.kind === "edit" && entry.by === USER;
    const found = new Set<StoredCommit>();
    let isUndone = false;
    for (const commit of commits.toReversed()) {
      if (isUndone) found.add(commit);
      const paths = [...changesInFolder(this.#journal.name, commit).keys()];
      if (paths.some((path) => isUsersEdit(this.#standing.get(path)))) isUndone = false;
      if (paths.some((path) => isUsersEdit(this.#turns.takenBack.get(path)))) isUndone = true;
    }
    return found;
  }

  async #rebuildOne(commit: StoredCommit, parents: string[], beforeUndoneEdit: boolean): Promise<string> {
    const { context, name: oldName } = this.#journal;
    const { takenBack, merges, changed } = this.#turns;
    const changes = changesInFolder(oldName, commit);
    const paths = [...changes.keys()];
    const hasPrivateTurn = paths.some((path) => takenBack.has(path) || merges.has(path) || changed.has(path));
    const mayStay = parents.join() === commit.parents.join() && reworded(context.repo, commit) === commit.message;
    if (mayStay && !hasPrivateTurn && !(beforeUndoneEdit && changes.has(PLAN_FILE))) return commit.id;

    const empty: Snapshot = { commit: commit.id, entries: [], damaged: [], plan: undefined };
    const snapshot = (await readSession(context.repo, oldName, commit.id)) ?? empty;
    const then = replay(snapshot.entries);
    const handEdit = tidyPlan(snapshot.plan) === tidyPlan(then.plan?.body) ? undefined : snapshot.plan;
    const onPrivatePlan = then.plans.some((version) => takenBack.has(entryPath(version)));
    const dropsHandEdit = onPrivatePlan || (beforeUndoneEdit && handEdit !== undefined);
    const isPrivate = hasPrivateTurn || (dropsHandEdit && changes.has(PLAN_FILE));
    if (mayStay && !isPrivate) return commit.id;

    const { entries, files } = this.#turnsToPublish(snapshot, then, changes);
    const nothingElse =
      changes.size === commit.changes.size &&
      paths.every((path) => takenBack.has(path) || DERIVED_FILES.includes(path));
    if (isPrivate && nothingElse && parents.length === 1) return parents[0] ?? commit.id;

    const session = replay(entries);
    return rebuildCommit(context.repo, commit, {
      name: this.#name,
      parents,
      onto: this.#name === oldName ? commit.id : await withFolderRenamed(context.repo, commit.id, oldName, this.#name),
      files,
      session,
      handEdit: dropsHandEdit ? undefined : handEdit,
      message: reworded(context.repo, commit, this.#messageFor(commit, session, changes, isPrivate)),
      dryRun: this.#dryRun,
    });
  }

  /** The entries of one commit as they are published, and the turn files that differ from the original's. */
  #turnsToPublish(snapshot: Snapshot, then: Session, changes: Map<string, string>) {
    const { takenBack, merges, changed } = this.#turns;
    const atTip = new Set(this.#journal.snapshot.entries.map(({ id }) => id));
    const entries = new Map(snapshot.entries.map((entry) => [entry.id, entry]));
    const held = new Set(entries.keys());
    const files: Record<string, string | null> = {};
    for (const [path, entry] of [...takenBack, ...merges, ...changed].filter(([, { id }]) => held.has(id))) {
      // The status is `M` where an undo of a retry put the whole entry back over a stub that is published.
      if (atTip.has(entry.id) && (!then.byId.has(entry.id) || changes.get(path) === "M")) this.#stubbed.add(path);
      const published = changed.get(path) ?? (this.#stubbed.has(path) ? stubOf(entry) : undefined);
      files[path] = published ? encodeEntry(published) : null;
      if (published) entries.set(entry.id, published);
      else entries.delete(entry.id);
    }
    return { entries: [...entries.values()], files };
  }

  /** A subject quotes its turn, and a checkpoint's quotes the title. Any other message is kept as it was written. */
  #messageFor(commit: StoredCommit, session: Session, changes: Map<string, string>, isPrivate: boolean): string {
    const added = session.entries.filter((entry) => changes.has(entryPath(entry)));
    const { prefix } = this.#journal.context.repo.commitRules;
    const isJoin =
      commit.parents.length > 1 || ["sync: ", `${prefix}sync: `].some((start) => commit.message.startsWith(start));
    if (isJoin || !(isPrivate || added.some(({ kind }) => kind === "checkpoint"))) {
      return commit.message.replace(/^Botference-Session: .*$/m, `Botference-Session: ${this.#name}`);
    }
    const kind = /^Botference-Kind: (.*)$/m.exec(commit.message)?.[1];
    const described = added.findLast((entry) => entry.kind === kind) ?? added.at(-1);
    return commitMessage(
      this.#name,
      session,
      described,
      described ? undefined : "keep files that were changed by hand",
    );
  }
}
