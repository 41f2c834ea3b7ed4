// Reading a session. To change one, open its journal instead (`journal/open.ts`).
//
//   Which session?         find.ts          `locate`: the one that is named or current
//                          choose.ts        also, in a builder's or CI's checkout, the plans that HEAD holds
//   What does it hold?     load.ts          `loadSession` gives a `LoadedSession`
//                          mainline.ts      merges in what happened on `main` after the pull request
//   What is its plan now?  current-plan.ts  adds uncommitted edits and ticks, and gives each task its state

import type { Located } from "../../git/catalog.ts";
import { readSession, type Snapshot, sessionTree } from "../../git/log.ts";
import type { Repo } from "../../git/repo.ts";
import { findCommit } from "../../git/trees.ts";
import type { Entry } from "../../transcript/entry.ts";
import { hasTrait, isBesidePlan } from "../../transcript/kinds.ts";
import { hashIn, isSameText, tickless, tidyPlan } from "../../transcript/plan-hash.ts";
import { replay } from "../../transcript/replay.ts";
import type { Session } from "../../transcript/session.ts";
import type { Context } from "../context.ts";
import { rememberLabels } from "../shown-labels.ts";
import { noSession } from "./find.ts";
import { amendmentSides, type MergeSide, mergeSides, readMainlineSide } from "./mainline.ts";
import { checkedOutPlan, planTextOf } from "./plan-file.ts";

export interface LoadedSession {
  /** Its name, and the branch and commit that it was read from. */
  located: Located;
  /** Its files, decoded: the entries in no order, and the files that are damaged. */
  snapshot: Snapshot;
  /** `replay(snapshot.entries)`. */
  session: Session;
  /** The plan as it is stored. For the text with the working tree's edits and ticks, see `currentPlan`. */
  plan?: { text: string; hash: string };
  /** It was read from HEAD, so the working tree has the session's folder. */
  inHead: boolean;
}

/**
 * How many places to read a session from. Each value includes the one before it.
 *
 * - `branch`: the commit in `located`, which is usually the tip of the session's branch.
 * - `mainline`: also the branch that it was merged into, where a teammate may have ticked or amended the plan.
 * - `checkout`: also HEAD, where a builder ticks tasks on a feature branch. Commands about tasks use this.
 */
type Sources = "branch" | "mainline" | "checkout";

export async function loadSession(
  context: Context,
  located: Located,
  sources: Sources = "branch",
): Promise<LoadedSession> {
  const { repo } = context;
  const snapshot = await readSession(repo, located.name, located.commit);
  if (!snapshot) throw noSession();
  const session = replay(snapshot.entries);
  // A copy that is only in HEAD, or lacks its amendments, may number its unclaimed labels as the whole log does not.
  if (located.where !== "merged" && !located.amendments) rememberLabels(repo, session);
  const plan = withHash(session, planTextOf(snapshot, session));
  let merged: LoadedSession = { located, snapshot, session, plan, inHead: false };
  for (const side of await amendmentSides(repo, located, session)) merged = await withSide(repo, merged, side);
  if (sources === "branch") return merged;
  const mainline = await readMainlineSide(repo, located.name, session);
  if (mainline) merged = await withSide(repo, merged, mainline);
  const head = sources === "checkout" ? await loadSessionAt(context, located.name, "HEAD") : undefined;
  if (!head) return merged;
  return isOutOfDate(repo, head, merged) ? withEvidenceFrom(head, merged) : withEvidenceFrom(merged, head);
}

/** The session exactly as `rev` has it, such as `HEAD` or a pull request's base. Undefined if `rev` lacks its folder. */
export async function loadSessionAt(context: Context, name: string, rev: string): Promise<LoadedSession | undefined> {
  const commit = await findCommit(context.repo, rev);
  const tree = commit && (await sessionTree(context.repo, name, commit))?.id;
  if (!commit || !tree) return undefined;
  const branch = context.config.branchPrefix + name;
  const loaded = await loadSession(context, { name, branch, where: "merged", commit, tree, merged: true });
  return { ...loaded, inHead: rev === "HEAD" };
}

function withHash(session: Session, text: string | undefined): LoadedSession["plan"] {
  return text === undefined ? undefined : { text, hash: hashIn(session, text) };
}

async function withSide(repo: Repo, branch: LoadedSession, side: MergeSide): Promise<LoadedSession> {
  const { entries, text } = await mergeSides(repo, { ...branch.snapshot, text: tidyPlan(branch.plan?.text) }, side);
  const session = replay(entries);
  return { ...branch, snapshot: { ...branch.snapshot, entries }, session, plan: withHash(session, text || undefined) };
}

/**
 * Whether HEAD's copy of a session should give way to `latest`, which is its branch merged with the mainline.
 * HEAD's copy is preferred, as the builder's ticks are there. It gives way in two cases:
 *
 * 1. `latest` has planning entries that HEAD lacks, such as an amendment merged after the feature branch was cut.
 * 2. The plan was reworded by hand in `latest`, and HEAD has neither a hand edit nor an entry of its own to lose.
 */
function isOutOfDate(repo: Repo, head: LoadedSession, latest: LoadedSession): boolean {
  const { plan } = latest;
  if (entriesOnlyIn(latest, head).some((entry) => !isFromBuilding(entry))) return true;
  if (!plan) return false;
  const textsHere = [head.plan?.text ?? "", tidyPlan(checkedOutPlan(repo, latest.located.name))];
  const isReworded = textsHere.every((text) => tickless(text) !== tickless(plan.text));
  const headIsEdited = !isSameText(head.session, head.plan?.hash, head.session.plan?.plan);
  return isReworded && !headIsEdited && entriesOnlyIn(head, latest).length === 0;
}

/**
 * `loaded`, with the results of `bf verify` that only `other` has. Verify always writes on the session's branch, even
 * after the merge, so HEAD's copy and the branch can each have results that the other lacks.
 */
export function withEvidenceFrom(other: LoadedSession, loaded: LoadedSession): LoadedSession {
  const known = new Set(loaded.snapshot.entries.map(({ id }) => id));
  const evidence = other.session.entries.filter((entry) => !known.has(entry.id) && isFromBuilding(entry));
  if (evidence.length === 0 || other.session.id !== loaded.session.id) return loaded;
  const entries = [...loaded.snapshot.entries, ...evidence];
  return { ...loaded, snapshot: { ...loaded.snapshot, entries }, session: replay(entries) };
}

function entriesOnlyIn(one: LoadedSession, other: LoadedSession): Entry[] {
  const known = new Set(other.snapshot.entries.map(({ id }) => id));
  return one.snapshot.entries.filter(({ id }) => !known.has(id));
}

/** True for what is recorded while a plan is built: evidence, inspections, waivers about code, and imports from `main`. */
function isFromBuilding(entry: Entry): boolean {
  return isBesidePlan(entry) && !hasTrait(entry, "filing");
}

export function damageWarnings({ snapshot }: LoadedSession): string[] {
  return snapshot.damaged.map(({ path, problem }) => `Skipped ${path}: ${problem}. Restore it with git.`);
}

export function warnOfDamage(context: Context, loaded: LoadedSession): void {
  for (const warning of damageWarnings(loaded)) context.warn(warning);
}
