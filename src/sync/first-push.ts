// What must hold, and what the user must know, before a session is first published.

import { BfError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { shortHash } from "../base/ids.ts";
import { shellWord } from "../base/text.ts";
import type { Snapshot } from "../git/log.ts";
import { headBranch } from "../git/mainline.ts";
import type { RemoteConnection, RemoteRefs } from "../git/remote.ts";
import type { Remote } from "../git/route.ts";
import { findCommit } from "../git/trees.ts";
import { notify } from "../session/context.ts";
import type { Journal } from "../session/journal/journal.ts";

/** Asks the person at the terminal. Without one, the command itself is the consent. */
export type Confirm = (question: string) => Promise<boolean>;

/** The branch of the remote that the session is to be merged into: the one it was planned against, else the default. */
export function baseOn({ session }: Pick<Journal, "session">, { branches, main }: RemoteRefs): string | undefined {
  return session.base !== undefined && branches.has(session.base) ? session.base : main;
}

/** A forge makes the first branch that is pushed to it the default branch, which must not be a planning branch. */
export async function refuseEmptyRemote(journal: Journal, link: Remote, listing: RemoteRefs): Promise<void> {
  if (listing.branches.size > 0 || link.isPrivate) return;
  const { repo, config } = journal.context;
  const head = await headBranch(repo);
  const isPlanning = head === undefined || head === journal.branch.branch || head.startsWith(config.branchPrefix);
  const main = isPlanning ? (journal.session.base ?? "main") : head;
  const commit = (await findCommit(repo, "HEAD")) ? "" : 'git commit --allow-empty -m "Start" && ';
  throw new BfError("empty-remote", `${link.name} is empty, so ${link.branch} would become its default branch.`, {
    hint: `Give it a branch to merge the plan into, with \`${commit}git push -u ${shellWord(link.name)} ${shellWord(main)}\`, then try again. Nothing was pushed.`,
  });
}

/** A key of the local state, which is set once the remote has had turns from this clone. */
function sharedKey({ url }: Remote): string {
  return `talk-shared-${shortHash(url)}`;
}

/** Whether a push would be the first to give the remote turns of this clone's. A teammate's branch may be there already. */
export function sharesTalk(
  { local, snapshot }: Journal,
  remote: Remote,
  theirs?: Snapshot & { merged: boolean },
): boolean {
  if (theirs && !theirs.merged && local.read(sharedKey(remote))) return false;
  const theirTurns = new Set(theirs?.entries.filter(({ abridged }) => !abridged).map(({ id }) => id));
  return snapshot.entries.some(({ id, abridged }) => !abridged && !theirTurns.has(id));
}

export function noteTalkShared({ local }: Journal, remote: Remote): void {
  local.write(sharedKey(remote), true);
}

export function firstPushWarning(link: RemoteConnection): string {
  return (
    `The first push publishes this session's whole conversation to ${link.name}, not only the plan: every message ` +
    `and reply that you have not taken back. ${bf("show transcript")} lets you read it first.`
  );
}

/** Shows `warning`, and stops unless the person at the terminal, if there is one, agrees. */
export async function askToPublish({ context }: Journal, warning: string, confirm?: Confirm): Promise<void> {
  notify(context, warning);
  if (confirm && !(await confirm("Publish it?"))) {
    throw new BfError("declined", "Nothing was pushed or posted.", {
      hint: "Run the command again when you are ready.",
    });
  }
}
