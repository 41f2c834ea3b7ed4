// Exchanging a session with a remote. The caller holds the session's lock.

import { setTimeout as sleep } from "node:timers/promises";
import { BfError } from "../base/errors.ts";
import { type CommitLine, commitsBeyond } from "../git/history.ts";
import type { Side } from "../git/merge.ts";
import { chooseRemote, type Remote, remoteSettings } from "../git/route.ts";
import { notify } from "../session/context.ts";
import type { Journal } from "../session/journal/journal.ts";
import { refreshCheckpointCopy, settlePlan } from "../session/journal/plan-files.ts";
import { notePublished, trackedTips } from "../session/withhold/published.ts";
import { withholdTakenBack } from "../session/withhold/withhold.ts";
import { conflictOf } from "../transcript/describe.ts";
import type { Entry } from "../transcript/entry.ts";
import { findDropped, type LostTurnsChoice, stopForDeletedBranch, stopForLostTurns } from "./dropped.ts";
import {
  askToPublish,
  type Confirm,
  firstPushWarning,
  noteTalkShared,
  refuseEmptyRemote,
  sharesTalk,
} from "./first-push.ts";
import {
  ATTEMPTS,
  isLanded,
  keepsMoving,
  missingFrom,
  type RemoteSurvey,
  surveyRemote,
  turnsOf,
  unpublished,
} from "./survey.ts";
import { takeIn } from "./take-in.ts";

export interface SyncOptions {
  /** The side that wins where both changed the same lines of the plan. */
  prefer?: Side;
  lostTurns?: LostTurnsChoice;
  /** `--all`: also publish commits that are not the session's. */
  all?: boolean;
  confirm?: Confirm;
}

interface PullResult {
  /** The entries that came from the remote. */
  received: Entry[];
  /** How many commits came, whoever made them. */
  commits: number;
}

interface Pushed extends PullResult {
  /** How many commits were published. */
  pushed: number;
  /** The remote's branch, such as `main`, that has the whole session, if the session's own branch is gone. */
  mergedInto?: string;
}

/** Where the planning branch is pushed: to `wanted`, else to the user's private remote, else as git would. */
export async function remoteOf(
  { context, name, branch: { branch }, session }: Journal,
  wanted?: string,
): Promise<Remote> {
  const { repo, config } = context;
  const settings = await remoteSettings(repo);
  const named = settings.get("botference.syncremote")?.at(-1) ?? config.syncRemote;
  const usual = config.branchPrefix + name;
  const remote = await chooseRemote(repo, { name, branch, usual, base: session.base }, wanted ?? named);
  const privateNames = [named, settings.get(`branch.${branch}.pushremote`)?.at(-1)];
  return { ...remote, isPrivate: remote.name !== "origin" && privateNames.includes(remote.name) };
}

/** Fetches and merges. Afterwards the journal and the working copies are up to date. */
export async function pullSession(journal: Journal, remote: Remote): Promise<void> {
  for (const from of [remote.source, remote]) if (from) await pull(journal, await look(journal, remote, {}, from), {});
}

/** What a push would publish, oldest first. It moves no ref, and writes only objects. */
export async function outgoing(journal: Journal, remote: Remote, options: SyncOptions = {}): Promise<CommitLine[]> {
  const found = await look(journal, remote, options);
  if (!remote.source) stopForDeletedBranch(found);
  if (options.lostTurns !== "drop") await stopForLostTurns(journal, found);
  const commits = await unpublished(await withholdFrom(journal, found, true), found, options.all);
  await refuseEmptyRemote(journal, remote, found.listing);
  if (sharesTalk(journal, remote, found.theirs)) notify(journal.context, firstPushWarning(found.link));
  return commits;
}

/** Pushes the session's branch, never by force: whatever the remote has gained is pulled first. */
export async function pushSession(journal: Journal, remote: Remote, options: SyncOptions = {}): Promise<Pushed> {
  const total: PullResult = { received: [], commits: 0 };
  async function catchUpWith(from: Remote): Promise<RemoteSurvey> {
    const found = await look(journal, remote, options, from);
    const { received, commits } = await pull(journal, found, options);
    total.received.push(...received);
    total.commits += commits;
    return found;
  }

  const source = remote.source && (await catchUpWith(remote.source));
  for (let attempt = 1; ; attempt++) {
    const found = await catchUpWith(remote);
    const { link, listing } = found;
    // The branch that is pulled from may be a fork's parent, which has merged what the fork has not seen yet.
    const home = found.theirs || !source ? found : source;
    if (isLanded(journal, home)) return { ...total, pushed: 0, mergedInto: home.theirs?.branch };
    if (!home.theirs) stopForDeletedBranch(found);
    if (!found.theirs && turnsOf(journal.snapshot).entries.length === 0) return { ...total, pushed: 0 };

    if ((await withholdFrom(journal, found)) !== journal) throw renamedMeanwhile();
    const tip = journal.snapshot.commit;
    if (listing.branches.get(link.branch) === tip) return { ...total, pushed: 0 };
    const pushed = (await unpublished(journal, found, options.all)).length;
    await refuseEmptyRemote(journal, remote, listing);
    const isFirst = sharesTalk(journal, remote, found.theirs);
    if (isFirst && attempt === 1) await askToPublish(journal, firstPushWarning(link), options.confirm);
    if (await link.push(tip)) {
      if (isFirst) noteTalkShared(journal, remote);
      notePublished(journal, remote, tip);
      await link.track(tip);
      return { ...total, pushed };
    }
    if (attempt === ATTEMPTS) throw keepsMoving(link);
    await sleep(Math.random() * 100 * attempt);
  }
}

/** `withholdTakenBack` before a push. The remote itself says what it has. For any other, its remote-tracking branches do. */
export async function withholdFrom(journal: Journal, found: RemoteSurvey, dryRun = false): Promise<Journal> {
  const { link, listing, remote, theirs, dropped } = found;
  const tracked = await trackedTips(link.repo, remote.tracking);
  const commits = [...listing.branches.values(), ...tracked, ...(dropped ? [dropped.commit] : [])];
  const published = { commits, theirs, branches: [...listing.branches.keys()] };
  return withholdTakenBack(journal, published, dryRun ? "dry-run" : "push");
}

/** `openForPush` renames a session before its remote branch is chosen. It missed this one, as after a `git revert`. */
function renamedMeanwhile(): BfError {
  return new BfError("session-renamed", "The session has a new name, and so another branch on the remote.", {
    hint: "Run the command again. Nothing was pushed.",
  });
}

/** Surveys `from`, which is `remote` or the `source` that git would pull its branch from. */
export async function look(
  journal: Journal,
  remote: Remote,
  options: SyncOptions,
  from = remote,
): Promise<RemoteSurvey> {
  await journal.flush();
  const found = await surveyRemote(journal, from);
  if (options.lostTurns === "restore") return found;
  return { ...found, dropped: await findDropped(journal, found, remote.source?.tracking !== remote.tracking) };
}

async function pull(journal: Journal, found: RemoteSurvey, options: SyncOptions): Promise<PullResult> {
  const { remote, link, listing, theirs, dropped } = found;
  // The remote-tracking branch is about to move, and may be the only record of what the remote had.
  if (dropped) notePublished(journal, remote, dropped.commit);
  await link.track(listing.branches.get(link.branch));
  if (options.lostTurns !== "drop") await stopForLostTurns(journal, found, options.confirm);
  const pulled: PullResult = { received: [], commits: 0 };
  for (let done = false; !done; ) {
    // The user may have saved the plan, or committed, while the remote was being asked.
    await journal.refresh();
    await settlePlan(journal);
    const before = journal.snapshot;
    // A record on the default branch is taken in by `followMerge`, which knows the versions that it leaves out.
    if (!theirs || theirs.hasRecord || (isLanded(journal, found) && missingFrom(before, theirs).length === 0)) break;
    done = before.commit === theirs.commit || (await takeIn(journal, found, theirs, options.prefer));
    if (!done || journal.snapshot.commit === before.commit) continue;

    const kept = new Set(journal.snapshot.entries.map(({ id }) => id));
    pulled.received = missingFrom(turnsOf(before), turnsOf(theirs))
      .filter(({ id }) => kept.has(id))
      .sort((a, b) => a.seq - b.seq);
    pulled.commits = (await commitsBeyond(link.repo, theirs.commit, [before.commit])).length;
    for (const { path, problem } of journal.snapshot.damaged) {
      if (!before.damaged.some((old) => old.path === path)) notify(journal.context, `Skipped ${path}: ${problem}.`);
    }
    await settlePlan(journal);
  }
  if (theirs && !theirs.merged) notePublished(journal, remote, theirs.commit);
  await refreshCheckpointCopy(journal);
  if (pulled.commits > 0) for (const choices of journal.session.conflicts) notify(journal.context, conflictOf(choices));
  return pulled;
}
