// Exchanging a session with a remote. The caller holds the session's lock.

import { setTimeout as sleep } from "node:timers/promises";
import { type CommitLine, commitsBeyond } from "../git/history.ts";
import type { Side } from "../git/merge.ts";
import { Link } from "../git/remote.ts";
import { chooseRemote, type Remote } from "../git/route.ts";
import { notify } from "../session/context.ts";
import type { Journal } from "../session/journal/journal.ts";
import { refreshCheckpointCopy, settlePlan } from "../session/journal/plan-files.ts";
import { conflictOf } from "../transcript/describe.ts";
import type { Entry } from "../transcript/entry.ts";
import { announceFirstPush, type Confirm, firstPushWarning, joinUnrelated, refuseEmptyRemote } from "./first-push.ts";
import {
  ATTEMPTS,
  isLanded,
  keepsMoving,
  missingFrom,
  type RemoteSurvey,
  surveyRemote,
  unpublished,
} from "./survey.ts";
import { takeIn } from "./take-in.ts";

export interface PullResult {
  /** The entries that came from the remote. */
  received: Entry[];
  /** How many commits came, whoever made them. */
  commits: number;
}

export interface Pushed extends PullResult {
  /** How many commits were published. */
  pushed: number;
  /** The branch of the remote that has all of the session and the session's own branch is gone. */
  mergedInto?: string;
}

export function remoteOf({ context, name, branch, session }: Journal, wanted?: string): Promise<Remote> {
  const usual = context.config.branchPrefix + name;
  return chooseRemote(context.repo, { name, branch: branch.branch, usual, base: session.base }, wanted);
}

/** Fetches and merges. Afterwards the journal and the working copies are up to date. */
export async function pullSession(journal: Journal, remote: Remote): Promise<void> {
  for (const each of [remote.source, remote]) if (each) await pull(journal, await look(journal, each));
}

/** What a push would publish, oldest first. It writes nothing but fetched objects. */
export async function outgoing(journal: Journal, remote: Remote): Promise<CommitLine[]> {
  const found = await look(journal, remote);
  const commits = await unpublished(journal, found);
  await refuseEmptyRemote(journal, found.link, found.listing);
  if (!found.theirs) notify(journal.context, firstPushWarning(journal, found.link));
  return commits;
}

/** Pushes the session's branch, never by force: whatever the remote has gained is pulled first. */
export async function pushSession(
  journal: Journal,
  remote: Remote,
  { prefer, confirm }: { prefer?: Side; confirm?: Confirm } = {},
): Promise<Pushed> {
  const total: PullResult = { received: [], commits: 0 };
  async function catchUpWith(from: Remote): Promise<RemoteSurvey> {
    const found = await look(journal, from);
    const { received, commits } = await pull(journal, found, prefer);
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

    await joinUnrelated(journal, link, listing);
    const tip = journal.snapshot.commit;
    if (listing.branches.get(link.branch) === tip) return { ...total, pushed: 0 };
    const pushed = (await unpublished(journal, found)).length;
    await refuseEmptyRemote(journal, link, listing);
    if (!found.theirs && attempt === 1) await announceFirstPush(journal, link, confirm);
    if (await link.push(tip)) {
      await link.track(tip);
      return { ...total, pushed };
    }
    if (attempt === ATTEMPTS) throw keepsMoving(link);
    await sleep(Math.random() * 100 * attempt);
  }
}

async function look(journal: Journal, remote: Remote): Promise<RemoteSurvey> {
  const { repo, signal } = journal.context;
  await journal.flush();
  return surveyRemote(journal, new Link(repo, remote, signal));
}

async function pull(journal: Journal, found: RemoteSurvey, prefer?: Side): Promise<PullResult> {
  const { link, listing, theirs } = found;
  await link.track(listing.branches.get(link.branch));
  const pulled: PullResult = { received: [], commits: 0 };
  for (let done = false; !done; ) {
    // The user may have saved the plan, or committed, while the remote was being asked.
    await journal.refresh();
    await settlePlan(journal);
    const before = journal.snapshot;
    if (!theirs || (isLanded(journal, found) && missingFrom(before, theirs).length === 0)) break;
    done = before.commit === theirs.commit || (await takeIn(journal, found, theirs, prefer));
    if (!done || journal.snapshot.commit === before.commit) continue;

    const kept = new Set(journal.snapshot.entries.map(({ id }) => id));
    pulled.received = missingFrom(before, theirs)
      .filter((entry): entry is Entry => entry.kind !== "skipped" && kept.has(entry.id))
      .sort((a, b) => a.seq - b.seq);
    pulled.commits = (await commitsBeyond(link.repo, theirs.commit, [before.commit])).length;
    for (const { path, problem } of journal.snapshot.damaged) {
      if (!before.damaged.some((old) => old.path === path)) notify(journal.context, `Skipped ${path}: ${problem}.`);
    }
    await settlePlan(journal);
  }
  await refreshCheckpointCopy(journal);
  if (pulled.commits > 0) for (const choices of journal.session.conflicts) notify(journal.context, conflictOf(choices));
  return pulled;
}
