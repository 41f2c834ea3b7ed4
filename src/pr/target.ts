// Which repository a pull request is opened on, and which branch it is to be merged into.
import { BfError, usageError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { isBranchName } from "../git/branch-names.ts";
import { nearestPublishedBranch } from "../git/mainline.ts";
import { notify } from "../session/context.ts";
import type { Journal } from "../session/journal/journal.ts";
import type { ReviewBranch } from "./find.ts";

export interface PullTarget {
  /** `owner/name`. Null for a remote with no forge. */
  repository: string | null;
  base: string;
}

/**
 * An open request stays where it is. A new one goes to the chosen repository, else to a fork's parent. `wanted` is the
 * value of `--base`.
 */
export async function targetOf(journal: Journal, review: ReviewBranch, wanted?: string): Promise<PullTarget> {
  const { remote, listing } = review;
  const { forge } = review.choice;
  const { into } = review.search;
  const open = review.open ?? review.old?.pull;
  if (open && (wanted ?? open.base) === open.base) return { repository: open.repository, base: open.base };
  const own = await forge?.repository();
  const chosen = open?.repository ?? into;
  const destination = chosen === undefined ? (own?.parent ?? own) : await forge?.repository(chosen);
  const isOwnRepository = destination?.name === own?.name;
  const place = destination?.name ?? remote.name;
  const fallback = destination?.defaultBranch ?? listing.main;
  const has = async (branch: string) => {
    if (!isBranchName(branch)) return false;
    if (isOwnRepository || !forge) return listing.branches.has(branch);
    return branch === fallback || forge.hasBranch(place, branch);
  };

  if (wanted !== undefined && !(await has(wanted))) {
    const message = `${place} has no branch ${JSON.stringify(oneLine(wanted, 80))}.`;
    throw usageError("unknown-base", message, "Name one that it has, or push that one first. Nothing was pushed.");
  }
  const planned = wanted ?? (await plannedBase(journal));
  const base = planned !== undefined && (await has(planned)) ? planned : fallback;
  if (base === undefined || (isOwnRepository && (base === remote.branch || !listing.branches.has(base)))) {
    throw new BfError("no-base", `${place} has no branch that ${remote.branch} could be merged into.`, {
      hint: "Push your main branch and make it the default, or name another with `--base`. Nothing was pushed.",
    });
  }
  if (planned !== undefined && planned !== base) {
    notify(journal.context, `This was planned against ${oneLine(planned, 80)}, which ${place} does not have.`);
  }
  if (review.open) {
    notify(
      journal.context,
      `${remote.branch} began on ${review.open.base}, so the request also holds whatever ${base} lacks of that.`,
    );
  }
  return { repository: destination?.name ?? null, base };
}

/**
 * The branch that the session was planned against. An old session may not record it. Then it is the nearest branch that
 * has the commit the session began on, and undefined if that is the default branch.
 */
async function plannedBase({ session, branch, context }: Journal): Promise<string | undefined> {
  if (session.base !== undefined) return session.base;
  const start = await branch.baseCommit();
  const line =
    start === undefined ? undefined : await nearestPublishedBranch(context.repo, start, context.config.branchPrefix);
  // With no `origin/HEAD`, this clone may take a stale `main` for the default. The forge knows better.
  return line?.isDefault ? undefined : line?.branch;
}
