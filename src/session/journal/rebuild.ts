// Making unpublished commits again with other contents, and moving the branch to the result.
// An undo, a retry, a sync and `bf rename --name` do this.

import { BfError } from "../../base/errors.ts";
import { SessionBranch } from "../../git/branch.ts";
import { buildCommit, type CommitPlan } from "../../git/commit.ts";
import { commitsBeyond } from "../../git/history.ts";
import { newNameOf, renameLocalState } from "../../git/leftovers.ts";
import { currentSession, setCurrentSession } from "../../git/local.ts";
import { readSession, sessionTree } from "../../git/log.ts";
import { withFolderRenamed } from "../../git/merge.ts";
import { moveBranch } from "../../git/move.ts";
import type { Repo } from "../../git/repo.ts";
import { readCommits, type StoredCommit } from "../../git/stored-commits.ts";
import { PLAN_FILE } from "../../transcript/entry.ts";
import type { Session } from "../../transcript/session.ts";
import { renderedFiles } from "./change.ts";
import { Journal } from "./journal.ts";
import { announce } from "./open.ts";

interface Rebuilt extends Omit<CommitPlan, "authorship"> {
  /** The log that the new commit has. The plan file and every page are rendered from it. */
  session: Session;
  /** The plan file's text, where it holds a hand edit that no entry has yet. */
  handEdit?: string;
}

/** Writes a commit in place of `original`, with its author and dates. It moves no ref. */
export async function rebuildCommit(repo: Repo, original: StoredCommit, rebuilt: Rebuilt): Promise<string> {
  const { session, handEdit, ...plan } = rebuilt;
  const files = { ...plan.files, ...(await renderedFiles(session)), ...(handEdit && { [PLAN_FILE]: handEdit }) };
  return buildCommit(repo, { ...plan, files, authorship: original.authorship });
}

/** Makes each of the session's commits again with its folder called `name`, and returns the last. It moves no ref. */
export async function historyUnder({ context: { repo }, name: oldName, branch, snapshot }: Journal, name: string) {
  const start = await branch.baseCommit();
  const ids = (await commitsBeyond(repo, snapshot.commit, start ? [start] : [])).map(({ commit }) => commit);
  const rebuilt = new Map<string, string>();
  for (const { id, parents, message, authorship } of await readCommits(repo, ids)) {
    if (!(await sessionTree(repo, oldName, id))) continue;
    const commit = await buildCommit(repo, {
      name,
      parents: parents.map((parent) => rebuilt.get(parent) ?? parent),
      onto: await withFolderRenamed(repo, id, oldName, name),
      files: {},
      message: message.replace(/^Botference-Session: .*$/m, `Botference-Session: ${name}`),
      authorship,
    });
    rebuilt.set(id, commit);
  }
  return rebuilt.get(snapshot.commit) ?? snapshot.commit;
}

/** The session as it will be once its branch is at `commit`, where its folder is called `name`. Nothing is moved. */
export async function journalAtCommit(journal: Journal, name: string, commit: string): Promise<Journal> {
  const { repo, config } = journal.context;
  const { branch } = journal.branch;
  // A branch that the user has renamed keeps its name. One that a killed `renameSession` has renamed does not count.
  const isUsual = [journal.name, newNameOf(repo, journal.name)].some((each) => branch === config.branchPrefix + each);
  const newBranch = isUsual && name !== journal.name ? config.branchPrefix + name : branch;
  const snapshot = await readSession(repo, name, commit);
  if (!snapshot) throw new Error(`The commit ${commit} does not hold the session.`);
  return new Journal(journal.context, new SessionBranch(repo, name, newBranch), snapshot);
}

/**
 * Moves the session from `old` to `renamed`, which `journalAtCommit` made. A kill at any point leaves one whole session:
 * a branch may have any name, and `findSession` follows the old name to the new one.
 */
export async function renameSession(old: Journal, renamed: Journal): Promise<void> {
  const { repo } = old.context;
  const { name, snapshot } = renamed;
  const { branch } = renamed.branch;
  const renameBranch = async (from: string, to: string) => from !== to && repo.git(["branch", "-m", "--", from, to]);
  const move = { name: old.name, branch, from: old.snapshot.commit, to: snapshot.commit, replaces: true };
  const moved = await renameLocalState(repo, { id: old.session.id, from: old.name, to: name }, async () => {
    await renameBranch(old.branch.branch, branch);
    let isMoved = false;
    try {
      isMoved = await moveBranch(repo, move);
      return isMoved;
    } finally {
      if (!isMoved) await renameBranch(branch, old.branch.branch);
    }
  });
  if (!moved) {
    throw new BfError("branch-busy", `Something else moved ${old.branch.branch} meanwhile.`, {
      hint: "Run the command again. Nothing was lost or pushed.",
    });
  }
  if (currentSession(repo)?.name === old.name) setCurrentSession(repo, { name, branch });
  await announce(renamed, false);
}
