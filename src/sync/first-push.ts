// What must hold, and what the user must know, before a session is first published.

import { BfError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { shellWord } from "../base/text.ts";
import { sessionTree } from "../git/log.ts";
import { headBranch } from "../git/mainline.ts";
import { withSessionFolder } from "../git/merge.ts";
import type { RemoteConnection, RemoteRefs } from "../git/remote.ts";
import { isShallow } from "../git/shallow.ts";
import { findCommit, readTree } from "../git/trees.ts";
import { notify } from "../session/context.ts";
import type { Join, Journal } from "../session/journal/journal.ts";

/** Asks the person at the terminal. Without one, the command itself is the consent. */
export type Confirm = (question: string) => Promise<boolean>;

/** The branch of the remote that the session is to be merged into: the one it was planned against, else the default. */
export function baseOn({ session }: Journal, { branches, main }: RemoteRefs): string | undefined {
  return session.base !== undefined && branches.has(session.base) ? session.base : main;
}

/** A forge makes the first branch that is pushed to it the default branch, which must not be a planning branch. */
export async function refuseEmptyRemote(journal: Journal, link: RemoteConnection, listing: RemoteRefs): Promise<void> {
  if (listing.branches.size > 0) return;
  const { repo, config } = journal.context;
  const head = await headBranch(repo);
  const main = head === undefined || head.startsWith(config.branchPrefix) ? (journal.session.base ?? "main") : head;
  const commit = (await findCommit(repo, "HEAD")) ? "" : 'git commit --allow-empty -m "Start" && ';
  throw new BfError("empty-remote", `${link.name} is empty, so ${link.branch} would become its default branch.`, {
    hint: `Give it a branch to merge the plan into, with \`${commit}git push -u ${shellWord(link.name)} ${shellWord(main)}\`, then try again. Nothing was pushed.`,
  });
}

/**
 * A session begun before the project's first commit shares no history with the branch that it is meant for, and no
 * forge can compare the two. This merges that branch in. Any other session is left as it is.
 */
export async function joinUnrelated(journal: Journal, link: RemoteConnection, listing: RemoteRefs): Promise<void> {
  const { name, context } = journal;
  const { repo } = context;
  const ours = journal.snapshot.commit;
  const base = baseOn(journal, listing);
  const theirs = listing.branches.get(base ?? "");
  if (base === undefined || theirs === undefined || base === link.branch) return;
  if ((await readTree(repo, `${ours}^{tree}`)).items.some((item) => item.name !== ".botference")) return;
  if (!(await link.fetch(listing, [base])) || (await repo.lookUp(["merge-base", ours, theirs]))) return;
  // In a shallow clone the two may share an older commit. If there are commits before the session, the user must merge.
  const shallow = await isShallow(repo);
  const folder = await sessionTree(repo, name, ours);
  if (shallow || !folder || (await journal.branch.baseCommit())) return;

  const onto = await withSessionFolder(repo, theirs, name, folder.id);
  const merge: Join = { parents: [ours, theirs], onto, entries: journal.snapshot.entries, replaces: false };
  if (!(await journal.join(ours, merge, { entries: [], sync: `merge ${base}` }))) {
    await journal.refresh();
    return joinUnrelated(journal, link, listing);
  }
  notify(context, `The session began before the first commit of ${base}, so ${base} was merged into it.`);
}

export function firstPushWarning(link: RemoteConnection): string {
  return (
    `The first push publishes this session's whole conversation to ${link.name}, not only the plan: every message ` +
    `and reply that you have not taken back. ${bf("show transcript")} lets you read it first.`
  );
}

export async function announceFirstPush(
  journal: Journal,
  link: RemoteConnection,
  confirm: Confirm | undefined,
): Promise<void> {
  notify(journal.context, firstPushWarning(link));
  if (confirm && !(await confirm("Publish it?"))) {
    throw new BfError("declined", "Nothing was pushed or posted.", {
      hint: "Run the command again when you are ready.",
    });
  }
}
