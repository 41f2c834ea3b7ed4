// What has been published of a session. Those commits are never made again: see withhold.ts.

import { shortHash } from "../../base/ids.ts";
import type { Snapshot } from "../../git/log.ts";
import type { Repo } from "../../git/repo.ts";
import type { Remote } from "../../git/route.ts";
import type { Journal } from "../journal/journal.ts";

export interface Published {
  /** These commits and their ancestors. */
  commits: string[];
  /** A remote's copy of the session, which may have our entries in commits that were rebased. */
  theirs?: Snapshot;
  /** The remote's branches, whose names a renamed session must not take. */
  branches?: string[];
}

/**
 * A key of the local state: the tip that each remote's planning branch had at the last sync. Unlike a remote-tracking
 * branch, it outlives `git fetch --prune` and an expired reflog.
 */
const TIPS = "published";

function keyOf({ url, branch }: Remote): string {
  return shortHash(`${url} ${branch}`);
}

export function notedTips({ local }: Journal): Record<string, string> {
  return local.read(TIPS) ?? {};
}

export function notePublished(journal: Journal, remote: Remote, commit: string): void {
  journal.local.write(TIPS, { ...notedTips(journal), [keyOf(remote)]: commit });
}

export function lastPublished(journal: Journal, remote: Remote): string | undefined {
  return notedTips(journal)[keyOf(remote)];
}

/** The tips of all remote-tracking branches, but for the ref `except`. */
export async function trackedTips(repo: Repo, except?: string): Promise<string[]> {
  const refs = await repo.query(["for-each-ref", "--format=%(objectname) %(refname)", "refs/remotes"]);
  return refs.split("\n").flatMap((line) => {
    const [commit, ref] = line.split(" ");
    return commit && ref !== except ? [commit] : [];
  });
}
