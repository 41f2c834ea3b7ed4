// Finds a session's review branch, and the pull requests that it has had.

import { BfError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import type { ForgeChoice } from "../forge/choose.ts";
import type { Pull, PullSearch } from "../forge/forge.ts";
import { reviewBranch, sideBranchOf } from "../git/branch-names.ts";
import { LocalState } from "../git/local.ts";
import { readSession } from "../git/log.ts";
import { RemoteConnection, type RemoteRefs } from "../git/remote.ts";
import { chooseRemote, type Remote } from "../git/route.ts";
import type { Context } from "../session/context.ts";
import { baseOn } from "../sync/first-push.ts";
import { missingFrom } from "../sync/survey.ts";
import { isAmendment } from "../transcript/amendments.ts";
import type { Session } from "../transcript/session.ts";
import { type ForgeRequest, forgeFor, searchFor } from "./request.ts";

/** A session, whether it was opened for writing or only loaded. `branch` is its planning branch. */
interface Proposed {
  name: string;
  branch: string;
  session: Session;
}

export interface BranchRequest {
  branch: string;
  pull: Pull;
}

export interface ReviewBranch {
  /** Where the next version of the plan goes. `remote.branch` need not exist yet. */
  remote: Remote;
  listing: RemoteRefs;
  choice: ForgeChoice;
  search: PullSearch;
  /** The open request from `remote.branch`. */
  open?: Pull;
  /** An open request from a planning branch, as release 0.2 made them. bf reads it, and never pushes to it. */
  old?: BranchRequest;
  /** The latest request that is closed or merged. */
  finished?: BranchRequest;
}

/**
 * Takes the remote's highest review branch, or the next one once that is merged or its request is closed. No counter is
 * stored, so every clone comes to the same answer.
 */
export async function findReviewBranch(
  context: Context,
  proposed: Proposed,
  wanted: { remote?: string; repo?: string },
): Promise<ReviewBranch> {
  const { repo, config, signal } = context;
  const { name, session } = proposed;
  const planning = config.branchPrefix + name;
  // The settings of the planning branch itself do not count, since they may name a private remote for the talk.
  const remoteFor = (number: number) => {
    const branch = reviewBranch(planning, number);
    return chooseRemote(repo, { name, branch, usual: branch }, wanted.remote);
  };
  const first = await remoteFor(1);
  const choice = await forgeFor(context, first);
  const search = await searchFor(context, choice, new LocalState(repo, name), wanted.repo);
  const link = new RemoteConnection(repo, first, signal);
  const listing = await link.list();
  const requestFrom = async (branch: string) => {
    const pull = await choice.forge?.findPull(branch, search);
    return pull && { branch, pull };
  };

  const stem = sideBranchOf(first.branch)?.planning;
  const sides = [...listing.branches.keys()].flatMap((branch) => sideBranchOf(branch) ?? []);
  const numbers = sides.filter((side) => side.kind === "review" && side.planning === stem).map(({ number }) => number);
  const found: ReviewBranch = { remote: first, listing, choice, search };
  for (let number = Math.max(1, ...numbers); ; number++) {
    found.remote = await remoteFor(number);
    const request = await requestFrom(found.remote.branch);
    if (request?.pull.state === "open") found.open = request.pull;
    else if (request) found.finished = request;
    if (request ? found.open : !(await isMerged(link, listing, proposed, found.remote.branch))) break;
  }

  const amendments = session.entries.filter(isAmendment).map((_, index) => `${stem}-amend-${index + 1}`);
  for (const branch of new Set([...amendments.toReversed(), proposed.branch, stem ?? planning])) {
    const isWorthAsking = listing.branches.has(branch) || !(found.open ?? found.finished);
    const request = isWorthAsking ? await requestFrom(branch) : undefined;
    if (request?.pull.state === "open") found.old ??= request;
    else found.finished ??= request;
  }
  return found;
}

/** Whether the base has every entry of the remote's `branch`. That is how a merge shows where there is no request. */
async function isMerged(link: RemoteConnection, listing: RemoteRefs, proposed: Proposed, branch: string) {
  const base = baseOn(proposed, listing) ?? "";
  const tips = [branch, base].flatMap((each) => listing.branches.get(each) ?? []);
  if (tips.length < 2 || !(await link.fetch(listing, [branch, base]))) return false;
  const [offered, merged] = await Promise.all(tips.map((tip) => readSession(link.repo, proposed.name, tip)));
  return offered !== undefined && missingFrom(merged, offered).length === 0;
}

/** The request that `bf pr pull`, `reply` and `status` are about: the open one, else the latest. */
export function requestOf({ choice, remote, open, old, finished }: ReviewBranch): ForgeRequest {
  const { forge } = choice;
  if (!forge) {
    throw new BfError("no-forge", choice.reason, {
      hint: choice.hint ?? `Name another remote with \`--remote\`. ${bf("pr")} brings in commits from any remote.`,
    });
  }
  const pull = open ?? (old ?? finished)?.pull;
  if (pull) return { forge, pull };
  throw new BfError("no-pull", `${forge.host} has no pull request for ${remote.branch}.`, {
    hint: `Open one with ${bf("pr")}.`,
  });
}
