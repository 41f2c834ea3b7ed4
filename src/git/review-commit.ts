// Builds the next commit of a review branch. It moves no ref: the commit is pushed, and no local branch has it.

import { BfError } from "../base/errors.ts";
import { listOf } from "../base/text.ts";
import { buildCommit, type CommitPlan } from "./commit.ts";
import { type CommitLine, commitsBeyond } from "./history.ts";
import { sessionTree } from "./log.ts";
import { mergeOutside } from "./merge.ts";
import { mergeBase, type RemoteConnection } from "./remote.ts";
import { readTree } from "./trees.ts";

interface BranchTip {
  branch: string;
  commit: string;
}

/** The commit goes on `tip`, or on `base` if there is no review branch yet. Undefined if it would change nothing. */
export async function buildReviewCommit(
  link: RemoteConnection,
  plan: Omit<CommitPlan, "parents">,
  { tip, base }: { tip?: BranchTip; base: BranchTip },
): Promise<CommitLine | undefined> {
  const { repo } = link;
  const start = tip ? await startOn(link, plan.name, tip, base) : { parents: [base.commit] };
  const commit = await buildCommit(repo, { ...plan, ...start });
  const [after, before] = await Promise.all([commit, ...start.parents].map((each) => readTree(repo, `${each}^{tree}`)));
  if (start.parents.length === 1 && after?.id === before?.id) return undefined;
  return (await commitsBeyond(repo, commit, start.parents)).at(-1);
}

/** If the session's folder has changed on the base, the base becomes a second parent, so the request has no conflict. */
async function startOn(link: RemoteConnection, name: string, tip: BranchTip, base: BranchTip) {
  const { repo } = link;
  const now = await sessionTree(repo, name, base.commit);
  const fork = now && (await mergeBase(link, base.commit, tip));
  const then = fork === undefined ? undefined : await sessionTree(repo, name, fork);
  if (now?.id === then?.id) return { parents: [tip.commit] };
  const { tree, conflicts } = await mergeOutside(repo, name, { ours: tip.commit, theirs: base.commit });
  if (conflicts.length === 0) return { parents: [tip.commit, base.commit], onto: tree };
  const files = listOf(conflicts.slice(0, 10));
  throw new BfError("file-conflict", `${tip.branch} and ${base.branch} both changed ${files}.`, {
    hint: `Merge ${base.branch} into ${tip.branch} with git, then run the command again. Nothing was pushed.`,
  });
}
