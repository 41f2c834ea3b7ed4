// Which repository a pull request is opened on, and which branch it is to be merged into.
import { BfError, usageError } from "../base/errors.ts";
import { oneLine, plural } from "../base/text.ts";
import type { Forge, Pull } from "../forge/forge.ts";
import { commitsBeyond } from "../git/history.ts";
import { isBranchName, nearestPublishedBranch } from "../git/mainline.ts";
import type { RemoteConnection, RemoteRefs } from "../git/remote.ts";
import { notify } from "../session/context.ts";
import type { Journal } from "../session/journal/journal.ts";

export interface PullTarget {
  /** `owner/name`. Null for a remote with no forge. */
  repository: string | null;
  base: string;
}

interface TargetFacts {
  link: RemoteConnection;
  listing: RemoteRefs;
  forge?: Forge;
  /** The request that is open already. */
  open?: Pull;
  /** The repository that the user has chosen, now or earlier. */
  into?: string;
  /** The value of `--base`. */
  base?: string;
}

/** An open request stays where it is. A new one goes to the chosen repository, else to a fork's parent. */
export async function targetOf(journal: Journal, given: TargetFacts): Promise<PullTarget> {
  const { link, listing, forge, open, into } = given;
  if (open && (given.base ?? open.base) === open.base) return { repository: open.repository, base: open.base };
  const own = await forge?.repository();
  const chosen = open?.repository ?? into;
  const destination = chosen === undefined ? (own?.parent ?? own) : await forge?.repository(chosen);
  const isOwnRepository = destination?.name === own?.name;
  const place = destination?.name ?? link.name;
  const fallback = destination?.defaultBranch ?? listing.main;
  const has = async (branch: string) => {
    if (!isBranchName(branch)) return false;
    if (isOwnRepository || !forge) return listing.branches.has(branch);
    return branch === fallback || forge.hasBranch(place, branch);
  };

  if (given.base !== undefined && !(await has(given.base))) {
    const message = `${place} has no branch ${JSON.stringify(oneLine(given.base, 80))}.`;
    throw usageError("unknown-base", message, "Name one that it has, or push that one first. Nothing was pushed.");
  }
  const planned = given.base ?? (await plannedBase(journal));
  const base = planned !== undefined && (await has(planned)) ? planned : fallback;
  if (base === undefined || (isOwnRepository && (base === link.branch || !listing.branches.has(base)))) {
    throw new BfError("no-base", `${place} has no branch that ${link.branch} could be merged into.`, {
      hint: "Push your main branch and make it the default, or name another with `--base`. Nothing was pushed.",
    });
  }
  if (planned !== undefined && planned !== base) {
    notify(journal.context, `This was planned against ${oneLine(planned, 80)}, which ${place} does not have.`);
  }
  if (isOwnRepository && base !== journal.session.base) await warnOfExtraCommits(journal, given, base);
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

/** Warns if the session began on commits that `base` lacks, since merging the request would merge those too. */
async function warnOfExtraCommits(journal: Journal, { link, listing }: TargetFacts, base: string): Promise<void> {
  const start = await journal.branch.baseCommit();
  if (start === undefined || !(await link.fetch(listing, [base]))) return;
  const { length } = await commitsBeyond(link.repo, start, [listing.branches.get(base) ?? start]);
  if (length === 0) return;
  const count = plural(length, "commit");
  notify(journal.context, `The session began on ${count} that ${base} lacks. The request will hold that work too.`);
}
