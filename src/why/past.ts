// Finds the sessions that `bf why` and precedent search, and gives the digest of each.

import { BfError } from "../base/errors.ts";
import { isNamedFor } from "../git/branch-names.ts";
import { sessionsOnBranches } from "../git/catalog.ts";
import { sessionFolders } from "../git/log.ts";
import { copiesOf, defaultBranches, type Mainline } from "../git/mainline.ts";
import { mergedInto } from "../git/merged.ts";
import type { Repo } from "../git/repo.ts";
import { summarize } from "../git/summaries.ts";
import { findCommit } from "../git/trees.ts";
import { type Context, notify } from "../session/context.ts";
import type { Digest } from "./digest.ts";

/** Reading this many sessions takes about a second, so by then the user is told what the wait is for. */
const MANY_SESSIONS = 50;

/** One state of a session's folder. A plan that is being amended has two: the merged one, and that on its branch. */
interface SessionState {
  name: string;
  commit: string;
  tree: string;
  merged: boolean;
}

export type PastPlan = SessionState & Digest;

interface Past {
  plans: PastPlan[];
  /** A sentence for each session that could not be read in full. */
  problems: string[];
}

/**
 * The plans in the default branch or in `base`, with only what bears on a later plan: no tasks or fixed findings. It is
 * quicker than `everyPlan`, which looks at every branch.
 */
export async function mergedPlans(context: Context, base?: string): Promise<PastPlan[]> {
  const { repo } = context;
  const lines = await defaultBranches(repo);
  const bases =
    base === undefined || lines.some(({ branch }) => branch === base) ? [] : await copiesOf(repo, base, ["origin"]);
  const { plans } = await digestAll(context, await sessionsIn(repo, [...lines, ...bases]));
  return plans.map((plan) => ({ ...plan, items: plan.items.filter(({ isDetail }) => !isDetail) }));
}

/**
 * The merged plans, and those that are only proposed: on a planning branch, or in HEAD alone. `except` names a session
 * whose branch is not read. A running council passes its own, which would need a new digest after every turn.
 * With `onlyPublic`, a proposed plan is read only from its pull request's branch.
 */
export async function everyPlan(context: Context, except?: string, onlyPublic = false): Promise<Past> {
  const { repo, config } = context;
  const defaults = await defaultBranches(repo);
  const [merged, branches, inHead] = await Promise.all([
    sessionsIn(repo, defaults),
    sessionsOnBranches(repo, config.branchPrefix),
    onlyPublic ? [] : sessionsIn(repo, []),
  ]);
  const known = new Set(merged.map(({ tree }) => tree));
  // `sessionsOnBranches` lists a session's preferred branch first, and a Map keeps the last value of each key.
  const wanted = branches.filter(({ side }) => !onlyPublic || side?.kind === "review");
  const preferred = new Map(wanted.toReversed().map((copy) => [copy.name, copy]));
  if (except) preferred.delete(except);
  const others = distinct([...preferred.values(), ...inHead]).filter(({ tree }) => !known.has(tree));
  const judged = others.map(async ({ name, commit, tree }) => {
    return { name, commit, tree, merged: (await mergedInto(repo, { name, tree }, defaults)) !== undefined };
  });
  return digestAll(context, [...merged, ...(await Promise.all(judged))]);
}

/** The sessions in the tips of `lines`. With no lines, as in CI's checkout of one commit, those in HEAD. */
async function sessionsIn(repo: Repo, lines: readonly Mainline[]): Promise<SessionState[]> {
  const head = lines.length === 0 ? await findCommit(repo, "HEAD") : undefined;
  const tips = head ? [{ commit: head, branch: "" }] : new Map(lines.map((line) => [line.commit, line])).values();
  const copies = [...tips].map(async ({ commit, branch }) =>
    [...(await sessionFolders(repo, commit))]
      // A host makes the first branch pushed to it the default. If that was `plan/export`, `export` is still not merged.
      .filter(([name]) => !isNamedFor(branch, name))
      .map(([name, tree]) => ({ name, commit, tree, merged: true })),
  );
  return distinct((await Promise.all(copies)).flat());
}

function distinct<T extends { tree: string }>(copies: readonly T[]): T[] {
  return [...new Map(copies.map((copy) => [copy.tree, copy])).values()];
}

/** Gives at most two plans for a session: its latest merged state, and its latest state that is not merged. */
async function digestAll(context: Context, states: readonly SessionState[]): Promise<Past> {
  let made = 0;
  const digests = await summarize(context.repo, states, "digests", async (snapshot) => {
    if (++made === MANY_SESSIONS)
      notify(context, `Indexing ${states.length} sessions. Later commands will be quicker.`);
    // Imported here because it loads the Markdown parser, which a search of cached digests has no use for.
    return (await import("./digest.ts")).digestOf(snapshot);
  });
  const latest = new Map<string, PastPlan>();
  const problems = new Set<string>();
  for (const [index, state] of states.entries()) {
    const digest = digests[index];
    if (!digest || digest instanceof BfError) {
      const why = digest?.code === "newer-format" ? "It needs a newer bf." : digest?.message;
      problems.add(`The session ${state.name} is left out. ${why}`);
      continue;
    }
    const key = `${state.merged} ${state.name} ${digest.id}`;
    const known = latest.get(key);
    const later = known && known.entryCount >= digest.entryCount ? known : { ...digest, ...state };
    latest.set(key, known ? joined(later, [known, digest]) : later);
    for (const path of digest.damaged) problems.add(`Skipped ${path}, which is damaged.`);
  }
  // A merged plan that is archived still stands. An archived plan that was never merged has been given up.
  const plans = [...latest.values()].filter(({ merged, archived }) => merged || !archived);
  return { plans, problems: [...problems] };
}

/** The `later` of two `states` of one plan. The other may have a hand edit that names more files, or ticks more tasks. */
function joined(later: PastPlan, states: Digest[]): PastPlan {
  const built = new Set(states.flatMap(({ items }) => items.flatMap(({ ref, isBuilt }) => (isBuilt ? ref : []))));
  return {
    ...later,
    files: [...new Set(states.flatMap(({ files }) => files))],
    items: later.items.map((item) => (built.has(item.ref) ? { ...item, isBuilt: true } : item)),
  };
}
