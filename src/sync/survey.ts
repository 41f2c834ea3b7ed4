// What the remote has of a session, and what it lacks.

import { BfError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { oneLine, plural, shellWord } from "../base/text.ts";
import { type CommitLine, commitsBeyond, commitsOutsideSession } from "../git/history.ts";
import { readSession, type Snapshot } from "../git/log.ts";
import { mergeTargets } from "../git/merged.ts";
import { RemoteConnection, type RemoteRefs } from "../git/remote.ts";
import type { Remote } from "../git/route.ts";
import { treeAt } from "../git/trees.ts";
import type { Journal } from "../session/journal/journal.ts";
import { sessionFolder } from "../transcript/entry.ts";
import { plainPlan } from "../transcript/plan-hash.ts";
import { replay } from "../transcript/replay.ts";
import { baseOn } from "./first-push.ts";

export interface RemoteSurvey {
  remote: Remote;
  link: RemoteConnection;
  listing: RemoteRefs;
  /**
   * The remote's copy of the session. If its own branch is gone, these are the turn files on the default branch,
   * and `merged` is true. `hasRecord` says that a pull request has put a record beside them.
   */
  theirs?: Snapshot & { branch: string; merged: boolean; hasRecord?: boolean };
  /** The session at a commit of ours that the remote once had and no longer has. See `findDropped`. */
  dropped?: Snapshot;
}

export const ATTEMPTS = 5;
const MOST_NAMED = 20;
const MOST_FETCHED = 20;
const DEEPER = 200;

/** `bf sync upstream --ours`, for a hint. The remote is left out if it is `origin`. */
export function syncCommand(remote: string, flag?: string): string {
  return bf(["sync", remote !== "origin" && shellWord(remote), flag].filter(Boolean).join(" "));
}

/** The first few `items`, each on a line of its own, to follow the colon of an error's message. */
export function indentedList(items: string[]): string {
  const more = items.length > MOST_NAMED ? [`and ${items.length - MOST_NAMED} more`] : [];
  return [...items.slice(0, MOST_NAMED), ...more].map((item) => `\n  ${oneLine(item)}`).join("");
}

export function keepsMoving({ name, branch }: RemoteConnection): BfError {
  return new BfError("remote-busy", `${branch} keeps changing on ${name}.`, {
    hint: "Wait a moment and try again. Nothing was lost: the session is safe on its branch.",
  });
}

/** Fetches the remote's copy of the session, and refuses one that cannot be merged with this one. */
export async function surveyRemote(journal: Journal, remote: Remote): Promise<RemoteSurvey> {
  const link = new RemoteConnection(journal.context.repo, remote, journal.context.signal);
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const found = await surveyOnce(journal, link);
    if (found) return { ...found, remote };
  }
  throw keepsMoving(link);
}

/** Undefined if a branch was rewritten between the listing and the fetch. */
async function surveyOnce(journal: Journal, link: RemoteConnection): Promise<Omit<RemoteSurvey, "remote"> | undefined> {
  const listing = await link.list();
  const merged = !listing.branches.has(link.branch);
  for (const branch of new Set(merged ? [baseOn(journal, listing), listing.main] : [link.branch])) {
    const tip = listing.branches.get(branch ?? "");
    if (branch === undefined || tip === undefined) continue;
    if (!(await link.fetch(listing, [branch]))) return undefined;
    const snapshot = await readSession(link.repo, journal.name, tip);
    if (!snapshot && merged) continue;
    if (snapshot && isSameSession(journal, snapshot)) {
      if (!merged) return { link, listing, theirs: { ...snapshot, branch, merged } };
      const turns = turnsOf(snapshot);
      const hasRecord = turns.entries.length < snapshot.entries.length;
      if (turns.entries.length === 0) continue;
      return { link, listing, theirs: { ...turns, branch, merged, hasRecord } };
    }
    const what = snapshot ? `a different session called ${journal.name}` : `a branch ${branch} without this session`;
    throw new BfError("different-session", `${link.name} has ${what}.`, {
      hint: `Give yours another name with ${bf("rename --name <name>")}, then sync again. Nothing was changed.`,
    });
  }
  return { link, listing };
}

export function isSameSession({ session, snapshot }: Journal, theirs: Snapshot): boolean {
  const { id } = replay(theirs.entries);
  if (id !== "" && session.id !== "") return id === session.id;
  // A damaged first entry has lost the session's id. Any entry in common then shows that they are the same.
  return missingFrom(theirs, snapshot).length < snapshot.entries.length;
}

/** The entries of `other` that `snapshot` does not have. */
export function missingFrom(snapshot: Snapshot | undefined, other: Snapshot): Snapshot["entries"] {
  const ids = new Set(snapshot?.entries.map(({ id }) => id));
  return other.entries.filter(({ id }) => !ids.has(id));
}

/** The snapshot without the lines of its record. */
export function turnsOf(snapshot: Snapshot): Snapshot {
  return { ...snapshot, entries: snapshot.entries.filter(({ abridged }) => !abridged) };
}

/** Whether the default branch has all of the session, so that pushing would only bring a deleted branch back. */
export function isLanded({ snapshot }: Journal, { theirs }: RemoteSurvey): boolean {
  if (!theirs?.merged) return false;
  const plan = plainPlan(theirs.plan ?? "");
  return missingFrom(theirs, turnsOf(snapshot)).every(
    (entry) => entry.kind === "edit" && (entry.landed || plainPlan(entry.body) === plan),
  );
}

/**
 * What a push would publish. It asks the remote itself, since remote-tracking branches may be stale. Without `all`, it
 * throws if a commit is not the session's.
 */
export async function unpublished(journal: Journal, found: RemoteSurvey, all = false): Promise<CommitLine[]> {
  const { link, listing } = found;
  const { repo } = link;
  if (isLanded(journal, found)) return [];
  // A private remote is sent the published history that the session starts from.
  const mainlines = found.remote.isPrivate
    ? await mergeTargets(repo, { name: journal.name, base: journal.session.base })
    : [];
  const history = mainlines.filter(({ remote }) => remote).map(({ commit }) => commit);
  const look = async () => {
    // In a dry run the branch still has the dropped commits, which a real run takes off it before it pushes.
    const others = [...listing.branches.values(), ...history, ...(found.dropped ? [found.dropped.commit] : [])];
    const commits = await commitsBeyond(repo, journal.snapshot.commit, others);
    return { commits, strays: await commitsOutsideSession(repo, journal.name, commits) };
  };
  let { commits, strays } = await look();
  if (all || strays[0] === undefined) return commits;

  // The strays may be published after all, on a branch whose new tip this clone has not fetched yet.
  const holders = await branchesWith(link, strays[0].commit, `refs/remotes/${link.name}/`);
  const likely = [...new Set([baseOn(journal, listing) ?? "", listing.main ?? "", ...holders])].filter((name) =>
    listing.branches.has(name),
  );
  await link.fetch(listing, likely.slice(0, MOST_FETCHED));
  ({ commits, strays } = await look());
  if (strays.length > 0 && (await link.deepen(likely.slice(0, MOST_FETCHED), DEEPER))) {
    ({ commits, strays } = await look());
  }
  if (strays.length > 0) throw await wouldPublish(journal, link, strays);
  return commits;
}

async function branchesWith({ repo }: RemoteConnection, commit: string, prefix: string): Promise<string[]> {
  const listed = await repo.query(["for-each-ref", "--format=%(refname)", "--contains", commit, prefix]);
  return listed.split("\n").flatMap((ref) => (ref === "" ? [] : [ref.slice(prefix.length)]));
}

async function wouldPublish(journal: Journal, link: RemoteConnection, strays: CommitLine[]): Promise<BfError> {
  const own = journal.branch.branch;
  const named = strays.toReversed().map(({ commit, subject }) => `${commit.slice(0, 8)} ${subject}`);
  const { branchPrefix } = journal.context.config;
  const holder = (await branchesWith(link, strays.at(-1)?.commit ?? own, "refs/heads/"))
    .filter((name) => name !== own && !name.startsWith(branchPrefix))
    .sort((a, b) => Number(/^(main|master)$/.test(b)) - Number(/^(main|master)$/.test(a)))[0];
  // A branch that has the session's turns is never one to push with git: it may hold some that were taken back.
  const isPlain =
    holder && !(await treeAt(link.repo, `refs/heads/${holder}`, `${sessionFolder(journal.name)}/turns/000`));
  const publish = isPlain
    ? `\`git push ${shellWord(link.name)} ${shellWord(holder)}\` and try again`
    : syncCommand(link.name, "--all");
  const count = plural(strays.length, "commit that is", "commits that are");
  return new BfError(
    "unpushed-commits",
    `Pushing ${own} would publish ${count} not the session's:${indentedList(named)}`,
    {
      hint: `If that work may be published, run ${publish}. If not, take it off ${own} with \`git rebase\`. Nothing was pushed.`,
    },
  );
}
