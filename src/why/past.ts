// The record of every session in the repository. What is merged is in force; the rest is only proposed.

import { BfError } from "../base/errors.ts";
import { onBranches } from "../git/catalog.ts";
import { type Snapshot, sessionFolders } from "../git/log.ts";
import { copiesOf, defaultLines, type Mainline } from "../git/mainline.ts";
import { isNamedFor, mergedInto } from "../git/merged.ts";
import type { Repo } from "../git/repo.ts";
import { summarize } from "../git/summaries.ts";
import { findCommit } from "../git/trees.ts";
import type { Context } from "../session/context.ts";
import type { Details, Digest } from "./digest.ts";

/** Change it whenever `digestOf` would say something else of the same files. */
const DIGEST_VERSION = "5";

/** Loaded on demand: it takes a Markdown parser, and most runs find every digest in the cache. */
const digestOf = async (snapshot: Snapshot) => (await import("./digest.ts")).digestOf(snapshot);

/** One state of a session's folder. A plan that is being amended has two: the merged one, and that on its branch. */
interface SessionState {
  name: string;
  commit: string;
  tree: string;
  merged: boolean;
}

export type PastPlan = SessionState & Digest & { details(): Details };

export interface Past {
  plans: PastPlan[];
  /** A sentence for each session that could not be read in full. */
  problems: string[];
}

/** The plans in the default branch, or in `base`. Unlike `everyPlan`, it costs nothing for each branch. */
export async function mergedPlans({ repo }: Context, base?: string): Promise<Past> {
  const lines = await defaultLines(repo);
  const bases =
    base === undefined || lines.some(({ branch }) => branch === base) ? [] : await copiesOf(repo, base, ["origin"]);
  return read(repo, await copiesIn(repo, [...lines, ...bases]));
}

export async function everyPlan({ repo, config }: Context): Promise<Past> {
  const defaults = defaultLines(repo);
  const [merged, branches, inHead] = await Promise.all([
    defaults.then((lines) => copiesIn(repo, lines)),
    onBranches(repo, config.branchPrefix, defaults),
    copiesIn(repo, []),
  ]);
  const known = new Set(merged.map(({ tree }) => tree));
  // The first branch of each name is the preferred one.
  const preferred = new Map(branches.toReversed().map((copy) => [copy.name, copy]));
  const others = distinct([...preferred.values(), ...inHead]).filter(({ tree }) => !known.has(tree));
  const judged = others.map(async ({ name, commit, tree }) => {
    return { name, commit, tree, merged: (await mergedInto(repo, { name, tree }, defaults)) !== undefined };
  });
  return read(repo, [...merged, ...(await Promise.all(judged))]);
}

/** With no line to go by, as in a checkout of one commit, HEAD stands in. */
async function copiesIn(repo: Repo, lines: readonly Mainline[]): Promise<SessionState[]> {
  const head = lines.length === 0 ? await findCommit(repo, "HEAD") : undefined;
  const tips = head ? [{ commit: head, branch: "" }] : new Map(lines.map((line) => [line.commit, line])).values();
  const copies = [...tips].map(async ({ commit, branch }) =>
    [...(await sessionFolders(repo, commit))]
      // A session's own branch is a remote's default if it was the first pushed there. That does not make it merged.
      .filter(([name]) => !isNamedFor(branch, name))
      .map(([name, tree]) => ({ name, commit, tree, merged: true })),
  );
  return distinct((await Promise.all(copies)).flat());
}

function distinct<T extends { tree: string }>(copies: readonly T[]): T[] {
  return [...new Map(copies.map((copy) => [copy.tree, copy])).values()];
}

async function read(repo: Repo, copies: readonly SessionState[]): Promise<Past> {
  const byName = new Map<string, SessionState[]>();
  for (const copy of copies) byName.set(copy.name, [...(byName.get(copy.name) ?? []), copy]);
  const latest = new Map<string, PastPlan>();
  const problems = new Set<string>();
  // A cache holds one copy of each name, so second and third copies have caches of their own.
  for (let nth = 0; ; nth++) {
    const round = [...byName.values()].flatMap((each) => each[nth] ?? []);
    if (round.length === 0) break;
    const digests = await summarize(repo, round, DIGEST_VERSION, digestOf, `digests-${nth}`);
    for (const copy of round) {
      const digest = digests.get(copy.name);
      if (!digest || digest instanceof BfError) {
        const why = digest?.code === "newer-format" ? "It needs a newer bf." : digest?.message;
        problems.add(`The session ${copy.name} is left out. ${why}`);
        continue;
      }
      const key = `${copy.merged} ${copy.name} ${digest.id}`;
      const known = latest.get(key);
      const later = known && known.length >= digest.length ? known : planOf(copy, digest);
      // The branch may have more turns, and the merged copy a hand edit that names more files.
      latest.set(key, known ? { ...later, files: [...new Set([...known.files, ...digest.files])] } : later);
      for (const path of digest.damaged) problems.add(`Skipped ${path}, which is damaged.`);
    }
  }
  // To archive a merged plan only tidies the list. To archive any other gives it up.
  const plans = [...latest.values()].filter(({ merged, archived }) => merged || !archived);
  return { plans, problems: [...problems] };
}

function planOf(copy: SessionState, digest: Digest): PastPlan {
  let parsed: Details | undefined;
  const details = (): Details => {
    parsed ??= JSON.parse(digest.bulk.toString()) as Details;
    return parsed;
  };
  // A spread takes V8 several times as long, and there may be thousands.
  return Object.assign(digest, copy, { details });
}
